#include "sim/check/clock.h"

#include "isa/bits.h"

struct clock {
    uint64_t key;    /* any one below it */
    uint32_t height; /* its keys differ in only this many low bits; 0 in a leaf */
    uint32_t time;   /* of a leaf */
    uint64_t references;
    struct clock *sides[2]; /* by the highest of those bits; neither is empty */
};

static struct clock *retain(struct clock *clock)
{
    if (clock)
        clock->references++;
    return clock;
}

static void release(struct clock_pool *pool, struct clock *clock)
{
    if (!clock || --clock->references)
        return;
    release(pool, clock->sides[0]);
    release(pool, clock->sides[1]);
    clock->sides[0] = pool->spare;
    pool->spare = clock;
}

static struct clock *new_node(struct clock_pool *pool, struct clock contents)
{
    struct clock *node = pool->spare ? pool->spare : ARENA_NEW(pool->arena, struct clock, 1);
    pool->spare = node->sides[0];
    *node = contents;
    node->references = 1;
    return node;
}

/* Takes over both references. */
static struct clock *new_branch(struct clock_pool *pool, struct clock *a, struct clock *b)
{
    struct clock *low = a->key < b->key ? a : b, *high = low == a ? b : a;
    return new_node(pool, (struct clock){a->key, highest_bit(a->key ^ b->key) + 1, .sides = {low, high}});
}

static uint32_t side_of(const struct clock *branch, uint64_t key)
{
    return key >> (branch->height - 1) & 1;
}

uint32_t clock_time(const struct clock *clock, uint64_t key)
{
    while (clock && !((clock->key ^ key) >> clock->height)) {
        if (!clock->height)
            return clock->time;
        clock = clock->sides[side_of(clock, key)];
    }
    return 0;
}

/* What a clock has on one side of a branch that spans it. */
static struct clock *part_of(struct clock *clock, const struct clock *branch, uint32_t side)
{
    if (clock->height == branch->height)
        return clock->sides[side];
    return side_of(branch, clock->key) == side ? clock : NULL;
}

/* A new reference. Where the two agree it has b's nodes, so that all who learn from b come to share them. */
static struct clock *joined(struct clock_pool *pool, struct clock *a, struct clock *b)
{
    if (!a || !b || a == b)
        return retain(a ? a : b);
    const struct clock *taller = a->height > b->height ? a : b;
    if ((a->key ^ b->key) >> taller->height)
        return new_branch(pool, retain(a), retain(b));
    if (!taller->height)
        return retain(a->time > b->time ? a : b);
    struct clock *low = joined(pool, part_of(a, taller, 0), part_of(b, taller, 0));
    struct clock *high = joined(pool, part_of(a, taller, 1), part_of(b, taller, 1));
    struct clock *same = b->sides[0] == low && b->sides[1] == high   ? b
                         : a->sides[0] == low && a->sides[1] == high ? a
                                                                     : NULL;
    if (!same)
        return new_branch(pool, low, high);
    release(pool, low);
    release(pool, high);
    return retain(same);
}

static void replace(struct clock_pool *pool, struct clock **variable, struct clock *owned)
{
    release(pool, *variable);
    *variable = owned;
}

void clock_set(struct clock_pool *pool, struct clock **variable, struct clock *value)
{
    replace(pool, variable, retain(value));
}

void clock_join(struct clock_pool *pool, struct clock **variable, struct clock *other)
{
    if (other)
        replace(pool, variable, joined(pool, *variable, other));
}

void clock_advance(struct clock_pool *pool, struct clock **variable, uint64_t key, uint32_t time)
{
    if (time <= clock_time(*variable, key))
        return;
    struct clock *leaf = new_node(pool, (struct clock){key, .time = time});
    clock_join(pool, variable, leaf);
    release(pool, leaf);
}
