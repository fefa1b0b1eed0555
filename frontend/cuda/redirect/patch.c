#include "frontend/cuda/redirect/patch.h"

#include <capstone.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* movabs rax, TARGET; jmp rax. No function that we divert is variadic, so rax is free. */
struct __attribute__((packed)) jump {
    uint8_t load[2];
    void *target;
    uint8_t go[2];
};

enum { MAX_INSTRUCTION_BYTES = 15 };

struct loaded_file file_describe(Elf *elf, const char *name, uintptr_t base)
{
    struct loaded_file file = {name, base, .elf = elf};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
        if (header.sh_entsize && (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !file.symbols)))
            file = (struct loaded_file){
                name, base, elf, elf_getdata(section, NULL), header.sh_size / header.sh_entsize, header.sh_link};
    return file;
}

struct file_function function_at(const struct loaded_file *file, size_t index)
{
    GElf_Sym symbol;
    if (!gelf_getsym(file->symbols, (int)index, &symbol) || GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
        symbol.st_shndx == SHN_UNDEF)
        return (struct file_function){0};
    const char *name = elf_strptr(file->elf, file->names_section, symbol.st_name);
    uint8_t *code = (uint8_t *)(file->base + symbol.st_value); // NOLINT(performance-no-int-to-ptr): where it was loaded
    return (struct file_function){name, name ? code : NULL, symbol.st_size};
}

struct file_function function_named(const struct loaded_file *file, const char *name)
{
    for (size_t i = 0; i < file->symbol_count; i++) {
        struct file_function function = function_at(file, i);
        if (function.code && strcmp(function.name, name) == 0)
            return function;
    }
    return (struct file_function){0};
}

/* A function shorter than the jump must be followed by padding. */
static bool has_room(struct file_function function)
{
    csh decoder;
    cs_insn *decoded = NULL;
    if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) != CS_ERR_OK)
        return false;
    size_t count = cs_disasm(decoder, function.code, sizeof(struct jump) + MAX_INSTRUCTION_BYTES, 0, 0, &decoded),
           room = 0;
    for (size_t i = 0;
         i < count && (room < function.size || decoded[i].id == X86_INS_NOP || decoded[i].id == X86_INS_INT3); i++)
        room += decoded[i].size;
    cs_free(decoded, count);
    cs_close(&decoder);
    return room >= sizeof(struct jump);
}

const char *function_divert(struct file_function function, void *target)
{
    uint8_t *page = function.code - (uintptr_t)function.code % (uintptr_t)getpagesize();
    size_t length = (size_t)(function.code - page) + sizeof(struct jump);
    if (function.size < sizeof(struct jump) && !has_room(function))
        return "one of its functions is too short for a jump";
    if (mprotect(page, length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return "its code cannot be written to";
    memcpy(function.code, &(struct jump){{0x48, 0xb8}, target, {0xff, 0xe0}}, sizeof(struct jump));
    mprotect(page, length, PROT_READ | PROT_EXEC);
    return NULL;
}
