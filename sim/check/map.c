#include "sim/check/map.h"

#include <string.h>

#include "isa/bits.h"

static struct map_entry *entry_for(const struct map *map, uint64_t stored_key)
{
    for (uint64_t at = scramble(stored_key);; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || entry->key == stored_key)
            return entry;
    }
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? entry_for(map, key + 1)->value : NULL;
}

static void grow(struct arena *arena, struct map *map)
{
    struct map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    larger.entries = ARENA_NEW(arena, struct map_entry, larger.capacity);
    for (uint32_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *entry_for(&larger, map->entries[i].key) = map->entries[i];
    *map = larger;
}

void **map_place(struct arena *arena, struct map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    struct map_entry *entry = entry_for(map, key + 1);
    map->count += !entry->key;
    entry->key = key + 1;
    return &entry->value;
}

void map_clear(struct map *map)
{
    if (map->count)
        memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}
