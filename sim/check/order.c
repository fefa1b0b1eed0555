/* Happens-before. Each block has a time, which moves on whenever some of its threads synchronise, and an access is
 * stamped with it. Whole barriers and warp syncs only raise a mark up to which all is ordered. What passes through
 * fences, flags and named barriers travels in vector clocks, whose keys stand for a block, a warp or a thread.
 * A warp's lanes share their clocks as far as they can; where that blurs them, it hides a race and never invents one.
 */
#include <string.h>

#include "sim/check/state.h"

enum { FIRST_WARP_KEY = 1 << THREAD_BITS, BLOCK_KEY = 2 * FIRST_WARP_KEY - 1 };

static uint64_t key_of(uint32_t block, uint32_t member)
{
    return (uint64_t)block << (THREAD_BITS + 1) | member;
}

/* Returns a time that no access so far is after, and that every later one is, until the times run out. */
static uint32_t tick(struct checked_block *block)
{
    if (block->now == low_bits(TIME_BITS))
        return block->now;
    block->now += block->is_now_used;
    block->is_now_used = false;
    return block->now - 1;
}

static void forget_acquired(struct clock_pool *pool, struct knowledge *knowledge)
{
    clock_set(pool, &knowledge->known, NULL);
    clock_set(pool, &knowledge->acquired, NULL);
    knowledge->acquirers = 0;
}

static void reset_barrier(struct clock_pool *pool, struct checked_barrier *barrier)
{
    clock_set(pool, &barrier->arrived, NULL);
    clock_set(pool, &barrier->published, NULL);
    *barrier = (struct checked_barrier){0};
}

void order_start_block(struct checked_launch *launch, struct checked_block *block)
{
    struct clock_pool *pool = &launch->clocks;
    block->now = 1;
    block->settled = block->written_at = block->deferred.count = 0;
    block->is_now_used = block->has_polled = false;
    clock_set(pool, &block->known, NULL);
    for (uint32_t i = 0; block->flags.count && i < block->flags.capacity; i++)
        clock_set(pool, (struct clock **)&block->flags.entries[i].value, NULL);
    map_clear(&block->flags);
    for (uint32_t id = 0; id < BARRIER_COUNT; id++)
        reset_barrier(pool, &block->barriers[id]);
    for (struct checked_warp *warp = block->warps; warp < block->warps + launch->warp_count; warp++) {
        struct knowledge *knowledge = &warp->knowledge;
        forget_acquired(pool, knowledge);
        clock_set(pool, &knowledge->observed, NULL);
        clock_set(pool, &knowledge->fenced, NULL);
        clock_set(pool, &knowledge->published, NULL);
        knowledge->settled = 0;
        knowledge->has_pairs = false;
    }
}

static bool covers(const struct clock *clock, uint32_t block, uint32_t thread, uint32_t time)
{
    return clock && (time <= clock_time(clock, key_of(block, BLOCK_KEY)) ||
                     time <= clock_time(clock, key_of(block, FIRST_WARP_KEY + thread / LANES)) ||
                     time <= clock_time(clock, key_of(block, thread)));
}

static struct clock *clock_of_lanes(const struct knowledge *knowledge, uint32_t lanes)
{
    return lanes & knowledge->acquirers ? knowledge->acquired : knowledge->known;
}

bool is_ordered_by_flags(const struct visit *visit, uint32_t lane, uint32_t block, uint32_t thread, uint32_t time)
{
    return covers(visit->block->known, block, thread, time) ||
           covers(clock_of_lanes(&visit->warp->knowledge, 1U << lane), block, thread, time);
}

/* A look-back that compacts in place overwrites what earlier blocks have read, with flags but no fence between. That is
 * safe, since a read is over by the next barrier. The flag itself is not traced. */
bool is_read_over(const struct visit *visit, struct record read)
{
    return visit->block->has_polled && read.time <= clock_time(visit->launch->signalled, read.block);
}

static void acquire(struct clock_pool *pool, struct knowledge *knowledge, uint32_t lanes, struct clock *clock)
{
    if (!clock)
        return;
    if (knowledge->acquirers & ~lanes)
        clock_set(pool, &knowledge->known, knowledge->acquired);
    knowledge->acquirers = lanes;
    clock_join(pool, &knowledge->acquired, clock);
}

/* By lane, how far some of these lanes know of its accesses; their own are known up to `time`. */
static void pool_pairs(const struct knowledge *knowledge, uint32_t lanes, uint32_t time, uint32_t times[LANES])
{
    memset(times, 0, LANES * sizeof *times);
    FOR_EACH_BIT (lane, knowledge->has_pairs ? lanes : 0)
        for (uint32_t other = 0; other < LANES; other++)
            times[other] = knowledge->pairs[lane][other] > times[other] ? knowledge->pairs[lane][other] : times[other];
    FOR_EACH_BIT (lane, lanes)
        times[lane] = time;
}

void order_lanes(struct checked_launch *launch, struct checked_block *block, struct checked_warp *warp, uint32_t lanes)
{
    struct knowledge *knowledge = &warp->knowledge;
    uint32_t time = tick(block), times[LANES];
    if (lanes & knowledge->acquirers)
        knowledge->acquirers |= lanes;
    if (lanes == living_lanes(warp)) {
        knowledge->settled = time;
        return;
    }
    if (!knowledge->pairs)
        knowledge->pairs = arena_alloc(&launch->arena, LANES * sizeof *knowledge->pairs);
    if (!knowledge->has_pairs)
        memset(knowledge->pairs, 0, LANES * sizeof *knowledge->pairs);
    knowledge->has_pairs = true;
    pool_pairs(knowledge, lanes, time, times);
    FOR_EACH_BIT (lane, lanes)
        memcpy(knowledge->pairs[lane], times, sizeof times);
}

void order_arrive(struct checked_launch *launch, struct checked_block *block, const struct checked_warp *warp,
                  struct checked_barrier *barrier)
{
    clock_advance(&launch->clocks, &barrier->arrived, key_of(block->id, FIRST_WARP_KEY + warp->index), tick(block));
    clock_join(&launch->clocks, &barrier->arrived, warp->knowledge.acquired);
    clock_join(&launch->clocks, &barrier->published, warp->knowledge.published);
}

static void order_whole_block(struct checked_launch *launch, struct checked_block *block,
                              struct checked_barrier *barrier)
{
    block->settled = tick(block);
    block->deferred.count = 0;
    for (struct checked_warp *warp = block->warps; warp < block->warps + launch->warp_count; warp++) {
        if (warp->knowledge.acquired) {
            clock_join(&launch->clocks, &block->known, warp->knowledge.acquired);
            forget_acquired(&launch->clocks, &warp->knowledge);
        }
        clock_join(&launch->clocks, &barrier->published, warp->knowledge.published);
    }
}

/* What one thread has fenced, another may announce after a barrier. */
void order_barrier(struct checked_launch *launch, struct checked_block *block, struct checked_barrier *barrier)
{
    if (!barrier->is_counted || count_bits(barrier->waiting) == launch->warp_count)
        order_whole_block(launch, block, barrier);
    else
        FOR_EACH_BIT (index, barrier->waiting)
            order_arrive(launch, block, &block->warps[index], barrier);
    FOR_EACH_BIT (index, barrier->arrived || barrier->published ? barrier->waiting : 0) {
        struct knowledge *knowledge = &block->warps[index].knowledge;
        acquire(&launch->clocks, knowledge, ALL_LANES, barrier->arrived);
        clock_join(&launch->clocks, &knowledge->published, barrier->published);
    }
    reset_barrier(&launch->clocks, barrier);
}

void order_fence(const struct visit *visit)
{
    struct clock_pool *pool = &visit->launch->clocks;
    struct checked_block *block = visit->block;
    struct knowledge *knowledge = &visit->warp->knowledge;
    acquire(pool, knowledge, visit->lanes, knowledge->observed);
    clock_set(pool, &knowledge->observed, NULL);
    bool is_whole = visit->lanes == living_lanes(visit->warp);
    uint32_t time = tick(block), times[LANES];
    clock_join(pool, &knowledge->fenced, block->known);
    clock_join(pool, &knowledge->fenced, clock_of_lanes(knowledge, visit->lanes));
    clock_advance(pool, &knowledge->fenced, key_of(block->id, BLOCK_KEY), block->settled);
    clock_advance(pool, &knowledge->fenced, key_of(block->id, FIRST_WARP_KEY + visit->warp->index),
                  is_whole ? time : knowledge->settled);
    pool_pairs(knowledge, is_whole ? 0 : visit->lanes, time, times);
    for (uint32_t lane = 0; lane < LANES; lane++)
        if (times[lane] > max_u64(knowledge->settled, block->settled))
            clock_advance(pool, &knowledge->fenced, key_of(block->id, thread_of(visit->warp, lane)), times[lane]);
    if (visit->traits->narrow)
        return;
    clock_join(pool, &knowledge->published, knowledge->fenced);
    clock_set(pool, &knowledge->fenced, knowledge->published);
}

static void take_from(const struct visit *visit, const struct map *flags, uint64_t key, uint32_t lanes)
{
    struct knowledge *knowledge = &visit->warp->knowledge;
    if (visit->traits->awaits_fence)
        clock_join(&visit->launch->clocks, &knowledge->observed, map_get(flags, key));
    else
        acquire(&visit->launch->clocks, knowledge, lanes, map_get(flags, key));
}

static void pass_to(struct checked_launch *launch, struct map *flags, uint64_t key, struct clock *clock)
{
    if (clock)
        clock_join(&launch->clocks, (struct clock **)map_place(&launch->arena, flags, key), clock);
}

/* A strong read learns all that was fenced before any strong write to its address. */
void order_flags(const struct visit *visit, const struct touch *touch)
{
    struct checked_launch *launch = visit->launch;
    const struct knowledge *knowledge = &visit->warp->knowledge;
    bool takes = visit->traits->observes && (launch->flags.count || visit->block->flags.count);
    bool passes = touch->kind != KIND_LOAD && (knowledge->fenced || knowledge->published);
    uint64_t previous = UINT64_MAX;
    visit->block->has_polled |= touch->buffer && touch->kind == KIND_LOAD && visit->traits->observes;
    if (touch->buffer && touch->kind == KIND_STORE)
        clock_advance(&launch->clocks, &launch->signalled, visit->block->id, visit->block->settled);
    FOR_EACH_BIT (lane, takes || passes ? touch->lanes : 0) {
        uint64_t key = window_of(touch->space) + touch->addresses[lane];
        if (key == previous)
            continue;
        previous = key;
        if (takes) {
            take_from(visit, &launch->flags, key, touch->lanes);
            take_from(visit, &visit->block->flags, key, touch->lanes);
        }
        if (passes)
            pass_to(launch, touch->buffer ? &launch->flags : &visit->block->flags, key, knowledge->published);
        if (passes && knowledge->fenced != knowledge->published)
            pass_to(launch, &visit->block->flags, key, knowledge->fenced);
    }
}
