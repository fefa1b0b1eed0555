/* Preloaded into every process under simtlab. nvcc links NVIDIA's runtime into a program by default, where no library
 * can take its place; so each of its entry points is overwritten with a jump to ours, before any of them is called.
 * The same is done to NVIDIA's shared runtime, if a program finds that by a path of its own. */
#include <capstone.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "frontend/cuda/include/cuda_linkage.h"

/* movabs rax, TARGET; jmp rax. No entry point is variadic, so rax is free. */
struct __attribute__((packed)) jump {
    uint8_t load[2];
    void *target;
    uint8_t go[2];
};

enum { MAX_INSTRUCTION_BYTES = 15 };

/* Only our own runtime has this function. */
#define OWN_RUNTIME_MARK "__cudaIsSimtlab"

/* One loaded file's symbols: all of them, or only the dynamic ones if it is stripped. */
struct symbols {
    Elf *elf;
    Elf_Data *table;
    size_t count, names_section;
};

static struct symbols read_symbols(Elf *elf)
{
    struct symbols symbols = {.elf = elf};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
        if (header.sh_entsize && (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !symbols.table)))
            symbols =
                (struct symbols){elf, elf_getdata(section, NULL), header.sh_size / header.sh_entsize, header.sh_link};
    return symbols;
}

/* The name of a function that the file defines and that could be the runtime's; otherwise NULL. */
static const char *entry_point(const struct symbols *symbols, size_t index, GElf_Sym *symbol)
{
    if (!gelf_getsym(symbols->table, (int)index, symbol) || GELF_ST_TYPE(symbol->st_info) != STT_FUNC ||
        symbol->st_shndx == SHN_UNDEF)
        return NULL;
    const char *name = elf_strptr(symbols->elf, symbols->names_section, symbol->st_name);
    return name && strncmp(name + strspn(name, "_"), "cuda", strlen("cuda")) == 0 ? name : NULL;
}

static bool defines(const struct symbols *symbols, const char *wanted)
{
    for (size_t i = 0; i < symbols->count; i++) {
        const char *name = entry_point(symbols, i, &(GElf_Sym){0});
        if (name && strcmp(name, wanted) == 0)
            return true;
    }
    return false;
}

/* A function shorter than the jump must be followed by padding. */
static bool has_room(csh decoder, const uint8_t *code, size_t size)
{
    cs_insn *instructions;
    size_t count = cs_disasm(decoder, code, sizeof(struct jump) + MAX_INSTRUCTION_BYTES, 0, 0, &instructions), room = 0;
    for (size_t i = 0;
         i < count && (room < size || instructions[i].id == X86_INS_NOP || instructions[i].id == X86_INS_INT3); i++)
        room += instructions[i].size;
    cs_free(instructions, count);
    return room >= sizeof(struct jump);
}

static bool write_jump(uint8_t *code, void *target)
{
    uint8_t *page = code - (uintptr_t)code % (uintptr_t)getpagesize();
    size_t length = (size_t)(code - page) + sizeof(struct jump);
    if (mprotect(page, length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    memcpy(code, &(struct jump){{0x48, 0xb8}, target, {0xff, 0xe0}}, sizeof(struct jump));
    return mprotect(page, length, PROT_READ | PROT_EXEC) == 0;
}

/* Returns why it could not be done, or NULL. */
static const char *redirect_all(const struct symbols *symbols, uintptr_t base, void *runtime)
{
    csh decoder;
    if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) != CS_ERR_OK)
        return "capstone cannot decode x86-64";
    const char *problem = NULL;
    for (size_t i = 0; !problem && i < symbols->count; i++) {
        GElf_Sym symbol;
        const char *name = entry_point(symbols, i, &symbol);
        void *ours = name ? dlsym(runtime, name) : NULL;
        uint8_t *theirs = (uint8_t *)(base + symbol.st_value); // NOLINT(performance-no-int-to-ptr): where it was loaded
        if (ours && !has_room(decoder, theirs, symbol.st_size))
            problem = "one of its functions is too short for a jump";
        else if (ours && !write_jump(theirs, ours))
            problem = "its code cannot be written to";
    }
    cs_close(&decoder);
    return problem;
}

static void *open_runtime(int32_t release)
{
    Dl_info self;
    char path[PATH_MAX];
    dladdr((void *)open_runtime, &self);
    snprintf(path, sizeof path, "%.*s/libcudart.so.%d", (int)(strrchr(self.dli_fname, '/') - self.dli_fname),
             self.dli_fname, release);
    return dlopen(path, RTLD_NOW);
}

static void replace_runtime(const struct symbols *symbols, const struct link_map *file)
{
    if (!defines(symbols, "__cudaRegisterFatBinary") || defines(symbols, OWN_RUNTIME_MARK))
        return;
    int32_t release = defines(symbols, "cudaGetDeviceProperties_v2") ? 12
                      : defines(symbols, "__cudaGetKernel")          ? 13
                                                                     : 0;
    void *runtime = release ? open_runtime(release) : NULL;
    const char *problem = !release   ? "it is older than CUDA 12"
                          : !runtime ? dlerror()
                                     : redirect_all(symbols, file->l_addr, runtime);
    if (problem)
        fprintf(stderr,
                "simtlab: error: cannot replace the CUDA runtime in %s: %s; link with '-cudart shared', using CUDA 12 "
                "or 13\n",
                *file->l_name ? file->l_name : "the program", problem);
}

static void examine(const struct link_map *file)
{
    int descriptor = open(*file->l_name ? file->l_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    const struct symbols symbols = read_symbols(elf);
    replace_runtime(&symbols, file);
    elf_end(elf);
    close(descriptor);
}

/* The start-up code of every program and library calls this, if it exists, just before its own constructors. That is
 * the only moment that comes early enough for libraries too, including those that are opened later. */
void before_constructors(void) SIMTLAB_SYMBOL("__gmon_start__");
void before_constructors(void)
{
    Dl_info place;
    struct link_map *file;
    if (dladdr1(__builtin_return_address(0), &place, (void **)&file, RTLD_DL_LINKMAP))
        examine(file);
}

/* AddressSanitizer would otherwise refuse to start, because it is not the first library. */
const char *sanitizer_options(void) SIMTLAB_SYMBOL("__asan_default_options");
const char *sanitizer_options(void)
{
    return "verify_asan_link_order=0";
}
