#include "sim/debug/sections.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"

/* Not 0, with which a list of locations ends. */
enum { UNLINKED_ADDRESS = 1 };

struct assembler {
    struct arena *arena;
    struct assembly *assembly;
    struct assembled_section *section;
    const char *cursor, *end;
};

static void define(struct assembler *a, struct text name, uint64_t address)
{
    table_put(a->arena, &a->assembly->addresses, name, (uint32_t)(address >> 32), (uint32_t)address);
}

static uint64_t address_of(const struct assembly *assembly, struct text name)
{
    for (uint64_t upper = 0; upper <= VARIABLE_ADDRESS >> 32; upper++) {
        const uint32_t *lower = table_find(&assembly->addresses, name, (uint32_t)upper);
        if (lower)
            return upper << 32 | *lower;
    }
    return *name.start == '.' ? 0 : UNLINKED_ADDRESS;
}

static void define_program(struct assembler *a, const struct program *program)
{
    for (uint32_t v = 0; v < program->module->variables.count; v++) {
        const struct variable *variable = program->module->variables.items[v];
        struct text name = {variable->name, strlen(variable->name)};
        if (assembly_covers(a->assembly, variable->at) || address_of(a->assembly, name) == UNLINKED_ADDRESS)
            define(a, name, VARIABLE_ADDRESS + v);
    }
    for (uint32_t r = 0; r < program->routines.count; r++) {
        const struct routine *routine = &program->routines.items[r];
        for (uint32_t i = 0; assembly_covers(a->assembly, routine->function->at) && i < routine->function->labels.count;
             i++) {
            const struct label *label = &routine->function->labels.items[i];
            define(a, label->name, CODE_ADDRESS + routine->first_pc + label->instruction);
        }
    }
}

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '.';
}

/* A word or one sign; empty at the end. The parser has seen that comments are closed. */
static struct text next_word(struct assembler *a)
{
    for (const char *c = a->cursor; c < a->end;) {
        if (c[0] == '/' && c[1] == '/') {
            c += strcspn(c, "\r\n");
        } else if (c[0] == '/' && c[1] == '*' && strstr(c + 2, "*/")) {
            c = strstr(c + 2, "*/") + 2;
        } else if (isspace((unsigned char)*c)) {
            c++;
        } else {
            for (a->cursor = c + 1; is_word_part(*c) && is_word_part(*a->cursor);)
                a->cursor++;
            return (struct text){c, (size_t)(a->cursor - c)};
        }
    }
    return (struct text){"", 0};
}

static uint64_t parse_sum(struct assembler *a, struct text *word)
{
    uint64_t sum = 0;
    do {
        bool subtracts = *word->start == '-';
        if (subtracts || *word->start == '+')
            *word = next_word(a);
        uint64_t term =
            isdigit((unsigned char)*word->start) ? strtoull(word->start, NULL, 0) : address_of(a->assembly, *word);
        sum += subtracts ? -term : term;
        *word = next_word(a);
    } while (*word->start == '+' || *word->start == '-');
    return sum;
}

static void assemble_body(struct assembler *a)
{
    for (struct text word = next_word(a); word.length;) {
        struct text first = word;
        word = next_word(a);
        if (*word.start == ':')
            define(a, first, a->section->bytes.count);
        if (strncmp(first.start, ".b", 2) != 0)
            continue;
        uint64_t bytes = min_u64(strtoul(first.start + 2, NULL, 10) / 8, sizeof(uint64_t));
        for (bool more = true; more; word = more ? next_word(a) : word) {
            uint64_t value = parse_sum(a, &word);
            for (uint32_t i = 0; i < bytes; i++)
                *LIST_ADD(a->arena, a->section->bytes) = (char)(value >> 8 * i);
            more = *word.start == ',';
        }
    }
}

static struct assembled_section *find_section(const struct assembly *assembly, struct text name)
{
    for (uint32_t i = 0; i < assembly->sections.count; i++) {
        struct assembled_section *section = &assembly->sections.items[i];
        if (section->name.length == name.length && !memcmp(section->name.start, name.start, name.length))
            return section;
    }
    return NULL;
}

struct assembly sections_assemble(struct arena *arena, const struct program *program, const struct section *first)
{
    struct assembly assembly = {.last = first};
    const struct section *end = program->module->sections.items + program->module->sections.count;
    while (assembly.last + 1 < end && assembly.last[1].unit_line == first->unit_line)
        assembly.last++;
    struct assembler a = {.arena = arena, .assembly = &assembly};
    define_program(&a, program);
    /* The first pass finds the sections' own labels. */
    for (uint32_t pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < assembly.sections.count; i++)
            assembly.sections.items[i].bytes.count = 0;
        for (const struct section *source = first; source <= assembly.last; source++) {
            if (!(a.section = find_section(&assembly, source->name)))
                (a.section = LIST_ADD(arena, assembly.sections))->name = source->name;
            a.cursor = source->body.start;
            a.end = a.cursor + source->body.length;
            assemble_body(&a);
        }
    }
    return assembly;
}

const char *sections_string(const struct assembly *assembly, struct text label, uint32_t offset)
{
    const struct assembled_section *strings = find_section(assembly, (struct text){".debug_str", strlen(".debug_str")});
    const uint32_t *start = table_find(&assembly->addresses, label, 0);
    if (!strings || !start || (uint64_t)*start + offset >= strings->bytes.count)
        return NULL;
    const char *text = strings->bytes.items + *start + offset;
    return memchr(text, '\0', strings->bytes.count - *start - offset) ? text : NULL;
}

/* The header, the table of sections, and then each one's name and bytes. The table of names is the whole file. */
struct text sections_as_elf(struct arena *arena, const struct assembly *assembly)
{
    enum { NAMES_SECTION = 1, FIRST_SECTION };
    uint32_t count = min_u64(assembly->sections.count, SHN_LORESERVE - 1 - FIRST_SECTION);
    size_t at = sizeof(Elf64_Ehdr) + (FIRST_SECTION + count) * sizeof(Elf64_Shdr), size = at + 1;
    for (uint32_t i = 0; i < count; i++)
        size += assembly->sections.items[i].name.length + 1 + assembly->sections.items[i].bytes.count;
    char *image = arena_alloc(arena, size);
    *(Elf64_Ehdr *)image = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_version = EV_CURRENT,
        .e_shoff = sizeof(Elf64_Ehdr),
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = FIRST_SECTION + count,
        .e_shstrndx = NAMES_SECTION,
    };
    Elf64_Shdr *headers = (Elf64_Shdr *)(image + sizeof(Elf64_Ehdr));
    headers[NAMES_SECTION] = (Elf64_Shdr){.sh_name = size - 1, .sh_type = SHT_STRTAB, .sh_size = size};
    for (uint32_t i = 0; i < count; i++) {
        const struct assembled_section *section = &assembly->sections.items[i];
        size_t start = at + section->name.length + 1;
        headers[FIRST_SECTION + i] =
            (Elf64_Shdr){at, SHT_PROGBITS, .sh_offset = start, .sh_size = section->bytes.count};
        memcpy(image + at, section->name.start, section->name.length);
        if (section->bytes.count)
            memcpy(image + start, section->bytes.items, section->bytes.count);
        at = start + section->bytes.count;
    }
    return (struct text){image, size};
}
