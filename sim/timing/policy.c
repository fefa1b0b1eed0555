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

static uint32_t pick_loose_round_robin(void *state, const struct warp_choice *choice)
{
    return next_in_turn(state, choice->ready);
}

struct greedy_state {
    uint64_t age; /* tells the last warp from a new one in its slot */
    uint32_t warp;
};

static uint32_t pick_greedy_then_oldest(void *state, const struct warp_choice *choice)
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
    uint32_t turn, admission_turn;
};

/* Round robin within a small pool. A warp leaves it at a long wait, and the next ready one takes its place.
 * If no member is ready a ready outsider issues, so that a pool of spinning warps cannot starve the rest. */
static uint32_t pick_two_level(void *state, const struct warp_choice *choice)
{
    struct two_level_state *levels = state;
    levels->pool &= choice->resident & ~choice->long_wait;
    while (count_bits(levels->pool) < choice->pool_size && (choice->ready & ~levels->pool))
        levels->pool |= bit(next_in_turn(&levels->admission_turn, choice->ready & ~levels->pool));
    if (choice->ready & levels->pool)
        return next_in_turn(&levels->turn, choice->ready & levels->pool);
    return next_in_turn(&levels->admission_turn, choice->ready);
}

const struct scheduler_policy scheduler_policies[] = {
    {"lrr", sizeof(uint32_t), pick_loose_round_robin},
    {"gto", sizeof(struct greedy_state), pick_greedy_then_oldest},
    {"two-level", sizeof(struct two_level_state), pick_two_level},
    {0},
};

static uint32_t place_round_robin(const uint32_t *room, uint32_t sm_count, uint32_t previous)
{
    uint32_t sm = previous;
    do
        sm = sm + 1 == sm_count ? 0 : sm + 1;
    while (!room[sm]);
    return sm;
}

static uint32_t place_packed(const uint32_t *room, uint32_t sm_count, uint32_t previous)
{
    (void)previous;
    return place_round_robin(room, sm_count, sm_count - 1);
}

const struct placement_policy placement_policies[] = {
    {"round-robin", place_round_robin},
    {"packed", place_packed},
    {0},
};

static uint32_t index_linear(uint64_t number, uint32_t count)
{
    return number % count;
}

/* Each run starts at its own offset, so that power-of-two strides do not pile up. */
static uint32_t index_hashed(uint64_t number, uint32_t count)
{
    uint32_t offset = (uint32_t)((scramble(number / count) >> 32) * count >> 32);
    uint32_t index = number % count + offset;
    return index < count ? index : index - count;
}

const struct indexing_policy indexing_policies[] = {
    {"linear", index_linear},
    {"hash", index_hashed},
    {0},
};

static void stamp_every_use(uint64_t *stamp, uint64_t tick, bool inserted)
{
    (void)inserted;
    *stamp = tick;
}

static void stamp_insertion(uint64_t *stamp, uint64_t tick, bool inserted)
{
    if (inserted)
        *stamp = tick;
}

static uint32_t evict_oldest_stamp(const uint64_t *stamps, uint32_t ways, uint64_t tick)
{
    (void)tick;
    uint32_t victim = 0;
    for (uint32_t way = 1; way < ways; way++)
        if (stamps[way] < stamps[victim])
            victim = way;
    return victim;
}

static uint32_t evict_at_random(const uint64_t *stamps, uint32_t ways, uint64_t tick)
{
    (void)stamps;
    return scramble(tick) % ways;
}

const struct replacement_policy replacement_policies[] = {
    {"lru", stamp_every_use, evict_oldest_stamp},
    {"fifo", stamp_insertion, evict_oldest_stamp},
    {"random", stamp_insertion, evict_at_random},
    {0},
};

static bool skip_never(bool read_only)
{
    (void)read_only;
    return false;
}

static bool skip_unless_read_only(bool read_only)
{
    return !read_only;
}

static bool skip_always(bool read_only)
{
    (void)read_only;
    return true;
}

const struct bypass_policy bypass_policies[] = {
    {"none", skip_never},
    {"global", skip_unless_read_only},
    {"all", skip_always},
    {0},
};
