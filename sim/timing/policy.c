#include "sim/timing/policy.h"

#include "isa/bits.h"

static uint32_t next_in_turn(uint32_t *turn, uint64_t ready)
{
    uint64_t ahead = ready & (UINT64_MAX << *turn);
    uint32_t warp = lowest_bit(ahead ? ahead : ready);
    *turn = (warp + 1) % 64;
    return warp;
}

static uint32_t oldest(uint64_t warps, const uint64_t *age)
{
    uint32_t best = lowest_bit(warps);
    FOR_EACH_BIT (warp, warps & (warps - 1))
        if (age[warp] < age[best])
            best = warp;
    return best;
}

static uint32_t pick_loose_round_robin(void *state, const struct simtlab_warp_choice *choice)
{
    return next_in_turn(state, choice->ready);
}

struct greedy_state {
    uint64_t age; /* tells the last warp from a new one in its slot */
    uint32_t warp;
};

static uint32_t pick_greedy_then_oldest(void *state, const struct simtlab_warp_choice *choice)
{
    struct greedy_state *last = state;
    if (!(choice->ready & bit(last->warp)) || choice->age[last->warp] != last->age) {
        last->warp = oldest(choice->ready, choice->age);
        last->age = choice->age[last->warp];
    }
    return last->warp;
}

struct two_level_state {
    uint64_t pool;
    uint32_t pool_size, turn, admission_turn;
};

static void start_two_level(void *state, const struct simtlab_setup *setup)
{
    ((struct two_level_state *)state)->pool_size = setup->config(setup, "sm.active_warps");
}

/* Round robin within a small pool. A warp leaves it at a long wait, and the next ready one takes its place.
 * If no member is ready a ready outsider issues, so that a pool of spinning warps cannot starve the rest. */
static uint32_t pick_two_level(void *state, const struct simtlab_warp_choice *choice)
{
    struct two_level_state *levels = state;
    levels->pool &= choice->resident & ~choice->long_wait;
    while (count_bits(levels->pool) < levels->pool_size && (choice->ready & ~levels->pool))
        levels->pool |= bit(next_in_turn(&levels->admission_turn, choice->ready & ~levels->pool));
    if (choice->ready & levels->pool)
        return next_in_turn(&levels->turn, choice->ready & levels->pool);
    return next_in_turn(&levels->admission_turn, choice->ready);
}

const struct builtin_policy scheduler_policies[] = {
    {"lrr", .warps = {.state_size = sizeof(uint32_t), .pick = pick_loose_round_robin}},
    {"gto", .warps = {.state_size = sizeof(struct greedy_state), .pick = pick_greedy_then_oldest}},
    {"two-level",
     .warps = {.state_size = sizeof(struct two_level_state), .start = start_two_level, .pick = pick_two_level}},
    {0},
};

static uint32_t next_with_room(const struct simtlab_block_choice *choice, uint32_t sm)
{
    do
        sm = sm + 1 == choice->sm_count ? 0 : sm + 1;
    while (!choice->room[sm]);
    return sm;
}

static uint32_t place_round_robin(void *state, const struct simtlab_block_choice *choice)
{
    (void)state;
    return next_with_room(choice, choice->previous);
}

static uint32_t place_packed(void *state, const struct simtlab_block_choice *choice)
{
    (void)state;
    return next_with_room(choice, choice->sm_count - 1);
}

const struct builtin_policy placement_policies[] = {
    {"round-robin", .blocks.pick = place_round_robin},
    {"packed", .blocks.pick = place_packed},
    {0},
};

static uint32_t index_linear(void *state, uint64_t number, uint32_t count)
{
    (void)state;
    return number % count;
}

/* Each run starts at its own offset, so that power-of-two strides do not pile up. */
static uint32_t index_hashed(void *state, uint64_t number, uint32_t count)
{
    (void)state;
    uint32_t offset = (uint32_t)((scramble(number / count) >> 32) * count >> 32);
    uint32_t index = number % count + offset;
    return index < count ? index : index - count;
}

const struct builtin_policy indexing_policies[] = {
    {"linear", .cache.index = index_linear},
    {"hash", .cache.index = index_hashed},
    {0},
};

uint32_t policy_spread(uint64_t indexing, uint64_t number, uint32_t count)
{
    bool is_builtin = indexing < COUNT_OF(indexing_policies) - 1;
    return (is_builtin ? indexing_policies[indexing].cache.index : index_hashed)(NULL, number, count);
}

static void mark_time(void *state, const struct simtlab_cache_access *access, uint32_t way)
{
    (void)state;
    access->marks[way] = access->tick;
}

static uint32_t evict_oldest_mark(void *state, const struct simtlab_cache_access *access)
{
    (void)state;
    uint32_t victim = 0;
    for (uint32_t way = 1; way < access->ways; way++)
        if (access->marks[way] < access->marks[victim])
            victim = way;
    return victim;
}

static uint32_t evict_at_random(void *state, const struct simtlab_cache_access *access)
{
    (void)state;
    return scramble(access->tick) % access->ways;
}

const struct builtin_policy replacement_policies[] = {
    {"lru", .cache = {.victim = evict_oldest_mark, .hit = mark_time, .extended = mark_time, .inserted = mark_time}},
    {"fifo", .cache = {.victim = evict_oldest_mark, .inserted = mark_time}},
    {"random", .cache.victim = evict_at_random},
    {0},
};

static bool skip_never(void *state, const struct simtlab_cache_access *access)
{
    (void)state;
    (void)access;
    return false;
}

static bool skip_unless_read_only(void *state, const struct simtlab_cache_access *access)
{
    (void)state;
    return !access->is_read_only;
}

static bool skip_always(void *state, const struct simtlab_cache_access *access)
{
    (void)state;
    (void)access;
    return true;
}

const struct builtin_policy bypass_policies[] = {
    {"none", .cache.bypass = skip_never},
    {"global", .cache.bypass = skip_unless_read_only},
    {"all", .cache.bypass = skip_always},
    {0},
};
