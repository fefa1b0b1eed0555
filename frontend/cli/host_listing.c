#include "frontend/cli/host_listing.h"

#include <capstone.h>
#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <inttypes.h>

#include "sim/jit/jit.h"

enum { PTX_COLUMN = 60, TEXT_SIZE = 400 };

/* Linking capstone would add a millisecond to the start of every command. */
#define CAPSTONE(listing, function) ((__typeof__(function) *)dlsym((listing)->capstone, #function))

struct listing {
    void *capstone;
    const struct program *program;
    FILE *stream;
    csh disassembler;
    uint32_t functions;
};

static Elf_Data *find_code(Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR && header.sh_size)
            return elf_getdata(section, NULL);
    return NULL;
}

/* NO_INDEX for code that belongs to no one instruction. */
static uint32_t pc_at(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line = 0;
    if (row)
        dwarf_lineno(row, &line);
    return (uint32_t)line - 1;
}

/* Capstone 4 lacks many of AVX-512's instructions. What follows a VEX or EVEX prefix tells how long they are. */
static size_t skip_unknown(const uint8_t *code, size_t size, size_t offset, void *unused)
{
    enum { SHORT_VEX = 0xc5, LONG_VEX = 0xc4, EVEX = 0x62, READ_AHEAD = 7 };
    (void)unused;
    const uint8_t *at = code + offset;
    uint32_t prefix = *at == SHORT_VEX ? 2 : *at == LONG_VEX ? 3 : *at == EVEX ? 4 : 0;
    if (!prefix || size - offset < READ_AHEAD)
        return 1;
    uint32_t map = prefix == 2 ? 1 : at[1] & 7, opcode = at[prefix], mode = at[prefix + 1] >> 6,
             base = at[prefix + 1] & 7;
    bool has_index = mode != 3 && base == 4, has_no_base = mode == 0 && (has_index ? at[prefix + 2] & 7 : base) == 5;
    bool has_immediate = map == 3 || (map == 1 && ((opcode & 0xfc) == 0x70 || (opcode >= 0xc2 && opcode <= 0xc6)));
    return prefix + 2 + has_index + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0) + has_immediate;
}

static void print_function(struct listing *listing, const Elf_Data *code, Dwarf_Die *unit)
{
    cs_insn *instructions = NULL;
    size_t count = CAPSTONE(listing, cs_disasm)(listing->disassembler, code->d_buf, code->d_size, 0, 0, &instructions);
    uint32_t shown = NO_INDEX;
    fprintf(listing->stream, "host function %u: %zu bytes\n", listing->functions++, code->d_size);
    for (const cs_insn *host = instructions; host < instructions + count; host++) {
        uint32_t pc = pc_at(unit, host->address);
        int width = 0;
        if (pc != shown && pc < listing->program->size) {
            char text[TEXT_SIZE];
            const struct instruction *instruction = listing->program->sites[shown = pc].instruction;
            instruction_one_line(instruction, text, sizeof text);
            width = fprintf(listing->stream, "%6u  %s", instruction->line, text);
        }
        fprintf(listing->stream, "%*s | %5" PRIx64 "  %s%s%s\n", width < PTX_COLUMN ? PTX_COLUMN - width : 0, "",
                host->address, host->mnemonic, *host->op_str ? " " : "", host->op_str);
    }
    CAPSTONE(listing, cs_free)(instructions, count);
}

static bool print_object(void *context, const void *object, size_t size, struct diag *diag)
{
    Elf *elf = elf_memory((char *)object, size);
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Elf_Data *code = find_code(elf);
    Dwarf_CU *compiled;
    Dwarf_Die unit;
    bool is_readable = dwarf && code && dwarf_get_units(dwarf, NULL, &compiled, NULL, NULL, &unit, NULL) == 0;
    if (is_readable)
        print_function(context, code, &unit);
    dwarf_end(dwarf);
    elf_end(elf);
    return is_readable || diag_fail(diag, DIAG_UNSUPPORTED, "the JIT's code cannot be read: %s", dwarf_errmsg(-1));
}

bool list_host_code(const struct kernel *kernel, const struct host_target *target, FILE *stream, struct diag *diag)
{
    const struct code *code = kernel_code(kernel);
    char library[32];
    snprintf(library, sizeof library, "libcapstone.so.%d", CS_API_MAJOR);
    struct listing listing = {.capstone = dlopen(library, RTLD_LAZY), .program = code->program, .stream = stream};
    if (!listing.capstone)
        return diag_fail(diag, DIAG_UNSUPPORTED, "listing host code needs capstone: %s", dlerror());
    elf_version(EV_CURRENT);
    if (CAPSTONE(&listing, cs_open)(CS_ARCH_X86, CS_MODE_64, &listing.disassembler) != CS_ERR_OK)
        return diag_fail(diag, DIAG_UNSUPPORTED, "this build of capstone cannot read x86-64");
    CAPSTONE(&listing, cs_option)
    (listing.disassembler, CS_OPT_SKIPDATA_SETUP, (size_t) & (cs_opt_skipdata){".byte", skip_unknown, NULL});
    CAPSTONE(&listing, cs_option)(listing.disassembler, CS_OPT_SKIPDATA, CS_OPT_ON);
    fprintf(stream, "%s: %u PTX instructions, compiled for blocks of %u x %u x %u\n", kernel_info(kernel)->name,
            code->program->size, target->block.x, target->block.y, target->block.z);
    bool is_listed = jit_show(code, target->block, target->warp_size, target->backend, print_object, &listing, diag);
    CAPSTONE(&listing, cs_close)(&listing.disassembler);
    return is_listed;
}
