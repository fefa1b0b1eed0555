#include "sim/timing/cache.h"

#include "isa/bits.h"

struct cache cache_create(struct arena *arena, struct cache_shape shape)
{
    uint64_t sets = max_u64(shape.size / shape.line / shape.ways, 1);
    return (struct cache){
        .lines = ARENA_NEW(arena, struct cache_line, sets * shape.ways),
        .stamps = ARENA_NEW(arena, uint64_t, sets * shape.ways),
        .sets = sets,
        .ways = shape.ways,
        .indexing = &indexing_policies[shape.indexing],
        .replacement = &replacement_policies[shape.replacement],
    };
}

static size_t first_way(const struct cache *cache, uint64_t number)
{
    return (size_t)cache->indexing->index(number, cache->sets) * cache->ways;
}

static struct cache_line *find_in_set(struct cache *cache, size_t first, uint64_t address)
{
    cache->tick++;
    for (size_t way = first; way < first + cache->ways; way++) {
        if (cache->lines[way].address == address && cache->lines[way].valid) {
            cache->replacement->touch(&cache->stamps[way], cache->tick, false);
            return &cache->lines[way];
        }
    }
    return NULL;
}

struct cache_line *cache_find(struct cache *cache, uint64_t number, uint64_t address)
{
    return find_in_set(cache, first_way(cache, number), address);
}

struct cache_line *cache_claim(struct cache *cache, uint64_t number, uint64_t address, struct cache_line *evicted)
{
    size_t first = first_way(cache, number), way = first;
    struct cache_line *present = find_in_set(cache, first, address);
    *evicted = (struct cache_line){0};
    if (present)
        return present;
    while (way < first + cache->ways && cache->lines[way].valid)
        way++;
    if (way == first + cache->ways) {
        way = first + cache->replacement->victim(&cache->stamps[first], cache->ways, cache->tick);
        *evicted = cache->lines[way];
    }
    cache->lines[way] = (struct cache_line){.address = address};
    cache->replacement->touch(&cache->stamps[way], cache->tick, true);
    return &cache->lines[way];
}

sector_mask widen_sectors(sector_mask sectors, uint64_t bytes)
{
    uint32_t group = bytes / SECTOR_BYTES, widened = 0;
    FOR_EACH_BIT (sector, sectors)
        widened |= low_bits(group) << (sector & ~(group - 1));
    return (sector_mask)widened;
}
