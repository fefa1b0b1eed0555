/* table.h: a hash table in an arena, from a run of bytes and a tag to a number. The bytes are not copied. */
#ifndef ISA_TABLE_H
#define ISA_TABLE_H

#include "isa/arena.h"

struct text {
    const char *start;
    size_t length;
};

struct table {
    struct table_entry *entries;
    uint32_t count, capacity;
};

/* NULL if the key is absent. The pointer holds until the next table_put. */
uint32_t *table_find(const struct table *table, struct text key, uint32_t tag);
void table_put(struct arena *arena, struct table *table, struct text key, uint32_t tag, uint32_t value);

#endif
