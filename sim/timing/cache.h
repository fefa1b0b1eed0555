/* cache.h: the tags of a set-associative cache with 32-byte sectors, and the calls to its policies. Holds no data. */
#ifndef SIM_TIMING_CACHE_H
#define SIM_TIMING_CACHE_H

#include "sim/plugin/setup.h"

enum { SECTOR_BYTES = 32 };

typedef uint8_t sector_mask; /* a line has at most 8 */

struct cache_line {
    uint64_t address;
    sector_mask valid, dirty; /* a line with no valid sector is free */
    bool is_copy;             /* of a line that the same cache may also hold */
    uint16_t lacking;         /* bytes of its dirty sectors that were neither read nor written */
};

struct cache_policy {
    const struct plugin *plugin;
    void *state;
    uint64_t *marks; /* by line */
};

struct cache {
    struct cache_line *lines;
    uint32_t sets, ways;
    uint64_t tick;
    struct cache_policy roles[CACHE_ROLES];
    uint32_t listeners; /* a bit for each role that is told what happens; one of those that share a file */
};

struct cache_shape {
    uint64_t size, line, ways;
    const struct plugin *roles;
};

struct cache cache_create(struct plugin_setup setup, struct cache_shape shape);

struct cache_request {
    struct arena *arena; /* whose job ends if a policy's choice is illegal */
    uint64_t number;     /* chooses the set: the line's number among those that this cache may be asked for */
    sector_mask sectors;
    struct simtlab_cache_access access; /* the cache sets its tick, set, ways and marks */
    bool is_copy;
    uint16_t bytes; /* that a write brings, if the line is to count what it lacks */
};

/* Has the host fetch the tags that a request will look at. */
void cache_prefetch(const struct cache *cache, uint64_t number);

/* Finding a line counts as using it, unless the request has no sectors. */
struct cache_line *cache_find(struct cache *cache, struct cache_request *request);

/* Brings in the request's sectors, unless the policy leaves a load's line out. Returns the line that it replaced,
 * which has no dirty sectors if there is nothing to write. */
struct cache_line cache_store(struct cache *cache, struct cache_request *request, bool dirty);

bool cache_is_bypassed(struct cache *cache, struct cache_request *request);

/* If the set has more than `most` dirty lines, cleans the one that the replacement policy has marked lowest, and
 * returns it as it was; with `lacking`, only lines that lack bytes count. Otherwise the result has no dirty sectors. */
struct cache_line cache_limit_dirty(struct cache *cache, uint32_t set, uint32_t most, bool lacking);

/* Every aligned group of `bytes` that has one of the sectors. */
sector_mask widen_sectors(sector_mask sectors, uint64_t bytes);

#endif
