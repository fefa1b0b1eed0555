/* All four kinds. With plugin.parameter 0 they choose as lrr, round-robin, linear, lru and none do, and stop the
 * process if what they are shown contradicts itself. Other values make one mistake each. */
#include <assert.h>
#include <string.h>

#include "version-1.h"

enum mode {
    SOUND,
    UNREADY_WARP,
    NO_WARP,
    ABSENT_WARP,
    FULL_SM,
    ABSENT_SM,
    NO_SM,
    ABSENT_SET,
    ABSENT_WAY,
    NO_WAY,
    BAD_KEY,
    ONE_BLOCK,
    BYPASS_ALL,
    OLDEST_ONLY
};

struct state {
    enum mode mode;
    uint32_t turn, instructions, sets, line, sm;
    uint64_t issued[64], *lines;
};

static void start(void *state, const struct simtlab_setup *setup)
{
    struct state *own = state;
    own->mode = setup->config(setup, "plugin.parameter");
    own->line = setup->config(setup, own->mode == BAD_KEY ? "l1.lime" : "l1.line");
    own->instructions = setup->instructions;
    own->sets = setup->sets;
    own->sm = setup->sm;
    own->lines = setup->allocate(setup, sizeof *own->lines * setup->sets * setup->ways);
}

static uint32_t pick_oldest_only(const struct simtlab_warp_choice *choice)
{
    uint32_t oldest = __builtin_ctzll(choice->resident);
    SIMTLAB_FOR_EACH (warp, choice->resident)
        if (choice->age[warp] < choice->age[oldest])
            oldest = warp;
    return choice->ready >> oldest & 1 ? oldest : SIMTLAB_NONE;
}

static uint32_t pick_warp(void *state, const struct simtlab_warp_choice *choice)
{
    struct state *own = state;
    if (own->mode == OLDEST_ONLY)
        return pick_oldest_only(choice);
    uint64_t ahead = choice->ready & UINT64_MAX << own->turn;
    uint32_t warp = __builtin_ctzll(ahead ? ahead : choice->ready);
    const struct simtlab_warp *shown = choice->warp(choice, own->mode == ABSENT_WARP ? 63 : warp);
    assert(shown->ready_at <= choice->cycle && shown->placed_at < choice->cycle && shown->lanes);
    assert(shown->pc < own->instructions && shown->block_waiting < shown->block_warps);
    assert(own->mode == NO_WARP || shown->issued >= own->issued[warp]++);
    own->turn = (warp + 1) % 64;
    return own->mode == UNREADY_WARP ? (uint32_t)__builtin_ctzll(~choice->ready)
           : own->mode == NO_WARP    ? SIMTLAB_NONE
                                     : warp;
}

static void placed(void *state, uint32_t warp)
{
    ((struct state *)state)->issued[warp] = 0;
}

static void loaded(void *state, uint32_t warp, uint64_t address, bool hit)
{
    const struct state *own = state;
    assert(address % own->line == 0 && (own->issued[warp] || own->mode == OLDEST_ONLY));
}

SIMTLAB_WARP_SCHEDULER(.state_size = sizeof(struct state), .start = start, .pick = pick_warp, .placed = placed,
                       .loaded = loaded);

static uint32_t pick_sm(void *state, const struct simtlab_block_choice *choice)
{
    uint32_t sm = choice->previous;
    switch (((struct state *)state)->mode) {
    case FULL_SM: return 0;
    case ABSENT_SM: return choice->sm_count;
    case NO_SM: return SIMTLAB_NONE;
    case ONE_BLOCK: return choice->room[0] == choice->capacity ? 0 : SIMTLAB_NONE;
    default:
        while (!choice->room[sm = (sm + 1) % choice->sm_count])
            ;
        return sm;
    }
}

SIMTLAB_BLOCK_SCHEDULER(.state_size = sizeof(struct state), .start = start, .pick = pick_sm);

static uint32_t index_linear(void *state, uint64_t line, uint32_t sets)
{
    return ((struct state *)state)->mode == ABSENT_SET ? sets : line % sets;
}

static uint64_t *line_at(void *state, const struct simtlab_cache_access *access, uint32_t way)
{
    const struct state *own = state;
    assert(access->set < own->sets && way < access->ways && (own->sm == SIMTLAB_NONE || own->sm == access->sm));
    return &own->lines[access->set * access->ways + way];
}

static void used(void *state, const struct simtlab_cache_access *access, uint32_t way)
{
    assert(*line_at(state, access, way) == access->address);
    access->marks[way] = access->tick;
}

static void inserted(void *state, const struct simtlab_cache_access *access, uint32_t way)
{
    *line_at(state, access, way) = access->address;
    used(state, access, way);
}

static void evicted(void *state, const struct simtlab_cache_access *access, uint32_t way, uint64_t address)
{
    assert(*line_at(state, access, way) == address);
}

static uint32_t victim(void *state, const struct simtlab_cache_access *access)
{
    enum mode mode = ((struct state *)state)->mode;
    uint32_t oldest = 0;
    for (uint32_t way = 1; way < access->ways; way++)
        if (access->marks[way] < access->marks[oldest])
            oldest = way;
    return mode == ABSENT_WAY ? access->ways : mode == NO_WAY ? SIMTLAB_NONE : oldest;
}

static bool bypass(void *state, const struct simtlab_cache_access *access)
{
    const struct state *own = state;
    assert(access->pc < own->instructions && line_at(state, access, 0));
    return own->mode == BYPASS_ALL;
}

SIMTLAB_CACHE_POLICY(.state_size = sizeof(struct state), .start = start, .index = index_linear, .victim = victim,
                     .bypass = bypass, .hit = used, .extended = used, .evicted = evicted, .inserted = inserted);

enum { WARPS, THREADS, SHARED_BYTES, FUSED, FINISHES };

static void executed(void *state, const struct simtlab_event *event, uint64_t *counters)
{
    counters[WARPS]++;
    counters[THREADS] += __builtin_popcountll(event->active);
    counters[SHARED_BYTES] += event->bytes * __builtin_popcountll(event->shared);
    counters[FUSED] += strncmp(event->instruction->text, "fma", 3) == 0;
}

static void finish(void *state, uint64_t *counters)
{
    counters[FINISHES]++;
}

SIMTLAB_OBSERVER(.counters = {"warps", "threads", "shared_bytes", "fused", "finishes"}, .executed = executed,
                 .finish = finish);
