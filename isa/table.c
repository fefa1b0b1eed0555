#include "isa/table.h"

#include <string.h>

#include "isa/bits.h"

struct table_entry {
    struct text key;
    uint32_t tag, value;
};

static struct table_entry *slot_for(const struct table *table, struct text key, uint32_t tag)
{
    uint64_t hash = tag;
    for (size_t i = 0; i < key.length; i++)
        hash = hash * 0x100000001b3U + (uint8_t)key.start[i];
    for (uint64_t at = scramble(hash);; at++) {
        struct table_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->key.start ||
            (entry->tag == tag && entry->key.length == key.length && !memcmp(entry->key.start, key.start, key.length)))
            return entry;
    }
}

uint32_t *table_find(const struct table *table, struct text key, uint32_t tag)
{
    if (!table->count)
        return NULL;
    struct table_entry *entry = slot_for(table, key, tag);
    return entry->key.start ? &entry->value : NULL;
}

void table_put(struct arena *arena, struct table *table, struct text key, uint32_t tag, uint32_t value)
{
    if (2 * table->count >= table->capacity) {
        struct table old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : 64;
        table->entries = ARENA_NEW(arena, struct table_entry, table->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key.start)
                *slot_for(table, old.entries[i].key, old.entries[i].tag) = old.entries[i];
    }
    struct table_entry *entry = slot_for(table, key, tag);
    table->count += !entry->key.start;
    *entry = (struct table_entry){key, tag, value};
}
