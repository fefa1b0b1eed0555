/* dwarf.h: what the two parts of the DWARF reader share. Private to them. */
#ifndef SIM_DEBUG_DWARF_H
#define SIM_DEBUG_DWARF_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "sim/debug/symbols.h"

enum { MAX_DWARF_DEPTH = 400 };

struct dwarf_reader {
    struct arena *arena;
    struct symbols *symbols;
    Dwarf *dwarf;
    uint32_t file_base;
    struct table known_types; /* tagged by the entry's offset; values index `types` */
    LIST(const struct datatype *) types;
    uint32_t depth;
    uint32_t routine; /* in hand; NO_INDEX outside any */
};

#define FOR_EACH_CHILD(child, parent)                                                \
    for (Dwarf_Die child, *more = dwarf_child(parent, &child) ? NULL : &child; more; \
         more = dwarf_siblingof(&child, &child) ? NULL : more)

/* Each looks also at the entries that this one completes. */
uint64_t entry_number(Dwarf_Die *entry, uint32_t attribute, uint64_t otherwise);
const char *entry_name(struct dwarf_reader *r, Dwarf_Die *entry); /* a copy; or NULL */
enum space entry_space(Dwarf_Die *entry);
const struct datatype *entry_datatype(struct dwarf_reader *r, Dwarf_Die *entry);

#endif
