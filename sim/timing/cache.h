/* cache.h: the tags of a set-associative cache with 32-byte sectors. Holds no data and knows no time. */
#ifndef SIM_TIMING_CACHE_H
#define SIM_TIMING_CACHE_H

#include "isa/arena.h"
#include "sim/timing/policy.h"

enum { SECTOR_BYTES = 32 };

typedef uint8_t sector_mask; /* a line has at most 8 */

struct cache_line {
    uint64_t address;
    sector_mask valid, dirty; /* a line with no valid sector is free */
};

struct cache {
    struct cache_line *lines;
    uint64_t *stamps;
    uint32_t sets, ways;
    uint64_t tick;
    const struct indexing_policy *indexing;
    const struct replacement_policy *replacement;
};

struct cache_shape {
    uint64_t size, line, ways;
    uint64_t indexing, replacement; /* as in the config */
};

struct cache cache_create(struct arena *arena, struct cache_shape shape);

/* `number` chooses the set: it is the line's number among those that this cache may be asked for.
 * Finding a line counts as using it. */
struct cache_line *cache_find(struct cache *cache, uint64_t number, uint64_t address);

/* Finds or makes the line. `evicted` gets what it replaced, which has no dirty sectors if there is nothing to write. */
struct cache_line *cache_claim(struct cache *cache, uint64_t number, uint64_t address, struct cache_line *evicted);

/* Every aligned group of `bytes` that has one of the sectors. */
sector_mask widen_sectors(sector_mask sectors, uint64_t bytes);

#endif
