#include "sim/timing/cache.h"

#include "isa/bits.h"
#include "sim/timing/crew.h"

static bool listens(const struct simtlab_cache_policy *policy)
{
    return policy->hit || policy->extended || policy->evicted || policy->inserted;
}

static void start_policy(struct cache *cache, enum cache_role role, const struct plugin *plugin,
                         struct plugin_setup setup)
{
    for (enum cache_role earlier = 0; plugin->library && earlier < role; earlier++) {
        if (cache->roles[earlier].plugin->library == plugin->library) {
            cache->roles[role] = cache->roles[earlier];
            cache->roles[role].plugin = plugin;
            return;
        }
    }
    cache->roles[role] = (struct cache_policy){plugin, plugin_start(plugin, setup), NULL};
    if (plugin->library || role == ROLE_REPLACEMENT)
        cache->roles[role].marks = ARENA_NEW(setup.arena, uint64_t, (size_t)cache->sets * cache->ways);
    cache->listeners |= (uint32_t)listens(&plugin->cache) << role;
}

struct cache cache_create(struct plugin_setup setup, struct cache_shape shape)
{
    struct cache cache = {.sets = max_u64(shape.size / shape.line / shape.ways, 1), .ways = shape.ways};
    cache.lines = ARENA_NEW(setup.arena, struct cache_line, (size_t)cache.sets * cache.ways);
    setup.told.sets = cache.sets;
    setup.told.ways = cache.ways;
    for (enum cache_role role = 0; role < CACHE_ROLES; role++)
        start_policy(&cache, role, &shape.roles[role], setup);
    return cache;
}

/* Returns the set's first line. */
static struct cache_line *find_set(const struct cache *cache, struct cache_request *request)
{
    const struct cache_policy *indexing = &cache->roles[ROLE_INDEXING];
    uint32_t set = indexing->plugin->cache.index(indexing->state, request->number, cache->sets);
    if (set >= cache->sets)
        plugin_fail(request->arena, indexing->plugin, "chose set %u, and the cache has sets 0 to %u", set,
                    cache->sets - 1);
    request->access.set = set;
    request->access.ways = cache->ways;
    request->access.tick = cache->tick;
    return &cache->lines[(size_t)set * cache->ways];
}

static void prefetch_bytes(const void *start, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += HOST_LINE)
        __builtin_prefetch((const char *)start + at);
}

/* A plug-in would notice the extra question. */
void cache_prefetch(const struct cache *cache, uint64_t number)
{
    const struct plugin *indexing = cache->roles[ROLE_INDEXING].plugin;
    if (indexing->library)
        return;
    size_t first = (size_t)indexing->cache.index(NULL, number, cache->sets) * cache->ways;
    prefetch_bytes(&cache->lines[first], cache->ways * sizeof *cache->lines);
    prefetch_bytes(&cache->roles[ROLE_REPLACEMENT].marks[first], cache->ways * sizeof(uint64_t));
}

static const struct simtlab_cache_access *shown_to(const struct cache_policy *policy, struct cache_request *request)
{
    request->access.marks = policy->marks + (size_t)request->access.set * request->access.ways;
    return &request->access;
}

#define TELL_POLICIES(tags, event, request, ...)                                                      \
    FOR_EACH_BIT (role, (tags)->listeners) {                                                          \
        const struct cache_policy *listener = &(tags)->roles[role];                                   \
        if (listener->plugin->cache.event)                                                            \
            listener->plugin->cache.event(listener->state, shown_to(listener, request), __VA_ARGS__); \
    }

struct cache_line *cache_find(struct cache *cache, struct cache_request *request)
{
    cache->tick++;
    struct cache_line *set = find_set(cache, request);
    for (uint32_t way = 0; way < cache->ways; way++) {
        if (set[way].address != request->access.address || !set[way].valid || set[way].is_copy != request->is_copy)
            continue;
        if (request->sectors & ~set[way].valid) {
            TELL_POLICIES(cache, extended, request, way)
        } else if (request->sectors) {
            TELL_POLICIES(cache, hit, request, way)
        }
        return &set[way];
    }
    return NULL;
}

static uint32_t choose_victim(const struct cache *cache, struct cache_request *request)
{
    const struct cache_policy *policy = &cache->roles[ROLE_REPLACEMENT];
    uint32_t way = policy->plugin->cache.victim(policy->state, shown_to(policy, request));
    if (way == SIMTLAB_NONE && request->access.kind != SIMTLAB_LOAD)
        plugin_fail(request->arena, policy->plugin, "chose no way for a write; only a load's line can be left out");
    if (way != SIMTLAB_NONE && way >= cache->ways)
        plugin_fail(request->arena, policy->plugin, "chose way %u, and the cache has ways 0 to %u", way,
                    cache->ways - 1);
    return way;
}

static struct cache_line *insert(struct cache *cache, struct cache_request *request, struct cache_line *evicted)
{
    struct cache_line *set = &cache->lines[(size_t)request->access.set * cache->ways];
    uint32_t way = 0;
    while (way < cache->ways && set[way].valid)
        way++;
    if (way == cache->ways) {
        way = choose_victim(cache, request);
        if (way == SIMTLAB_NONE)
            return NULL;
        *evicted = set[way];
        TELL_POLICIES(cache, evicted, request, way, set[way].address)
    }
    set[way] = (struct cache_line){.address = request->access.address, .is_copy = request->is_copy};
    TELL_POLICIES(cache, inserted, request, way)
    return &set[way];
}

struct cache_line cache_store(struct cache *cache, struct cache_request *request, bool dirty)
{
    struct cache_line evicted = {0}, *line = cache_find(cache, request);
    if (line || (line = insert(cache, request, &evicted))) {
        if (request->bytes) {
            uint32_t lacking = line->lacking + count_bits(request->sectors & ~line->valid) * SECTOR_BYTES;
            line->lacking = (uint16_t)(lacking - min_u64(lacking, request->bytes));
        }
        line->valid |= request->sectors;
        line->dirty |= dirty ? request->sectors : 0;
    }
    return evicted;
}

/* The built-in ones do not look at the set, so it is not worked out for them. */
bool cache_is_bypassed(struct cache *cache, struct cache_request *request)
{
    const struct cache_policy *policy = &cache->roles[ROLE_BYPASS];
    if (policy->marks) {
        find_set(cache, request);
        shown_to(policy, request);
    }
    return policy->plugin->cache.bypass(policy->state, &request->access);
}

struct cache_line cache_limit_dirty(struct cache *cache, uint32_t set, uint32_t most, bool lacking)
{
    const uint64_t *marks = cache->roles[ROLE_REPLACEMENT].marks;
    size_t first = (size_t)set * cache->ways, oldest = first;
    uint32_t dirty = 0;
    for (size_t way = first; way < first + cache->ways; way++)
        if ((lacking ? cache->lines[way].lacking : cache->lines[way].dirty) && (!dirty++ || marks[way] < marks[oldest]))
            oldest = way;
    if (dirty <= most)
        return (struct cache_line){0};
    struct cache_line cleaned = cache->lines[oldest];
    cache->lines[oldest].dirty = 0;
    cache->lines[oldest].lacking = 0;
    return cleaned;
}

sector_mask widen_sectors(sector_mask sectors, uint64_t bytes)
{
    uint32_t group = bytes / SECTOR_BYTES, widened = 0;
    FOR_EACH_BIT (sector, sectors)
        widened |= low_bits(group) << (sector & ~(group - 1));
    return (sector_mask)widened;
}
