/* map.h: a hash table in an arena, from a number to a pointer. All zero is an empty one. */
#ifndef SIM_CHECK_MAP_H
#define SIM_CHECK_MAP_H

#include "isa/arena.h"

struct map_entry {
    uint64_t key; /* plus one, so that 0 is a free entry */
    void *value;
};

struct map {
    struct map_entry *entries;
    uint32_t count, capacity;
};

/* NULL if the key is absent. No key may be UINT64_MAX. */
void *map_get(const struct map *map, uint64_t key);

/* Where the key's value is kept, which is NULL at first. Holds until the next call. */
void **map_place(struct arena *arena, struct map *map, uint64_t key);

void map_clear(struct map *map);

#endif
