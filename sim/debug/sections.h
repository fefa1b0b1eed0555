/* sections.h: a module's .section blocks as the bytes that an assembler would make of them for one program.
 * PTX has no addresses, so labels and variables get made-up ones that lead back to them. */
#ifndef SIM_DEBUG_SECTIONS_H
#define SIM_DEBUG_SECTIONS_H

#include "isa/program.h"

/* A label is at CODE_ADDRESS plus its pc, and variable v at VARIABLE_ADDRESS plus v. All else is below both. */
#define CODE_ADDRESS ((uint64_t)1 << 32)
#define VARIABLE_ADDRESS ((uint64_t)2 << 32)

struct assembled_section {
    struct text name;
    LIST(char) bytes;
};

/* Of one of the PTX files that a module was linked from. */
struct assembly {
    const struct section *last; /* of its sections, in the module */
    LIST(struct assembled_section) sections;
    struct table addresses; /* by name; tagged by the upper half of the address */
};

/* Takes the module's sections from `first` on, as far as they belong to one file. */
struct assembly sections_assemble(struct arena *arena, const struct program *program, const struct section *first);

static inline bool assembly_covers(const struct assembly *assembly, struct location at)
{
    return assembly->last->unit_line <= at.line && at.line <= assembly->last->line;
}

/* The string at a label of .debug_str; or NULL. */
const char *sections_string(const struct assembly *assembly, struct text label, uint32_t offset);

/* The sections in an ELF file, which is how libdw takes them. */
struct text sections_as_elf(struct arena *arena, const struct assembly *assembly);

#endif
