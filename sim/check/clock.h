/* clock.h: vector clocks for a whole grid. A clock maps keys, which stand for threads or groups of them, to times.
 * It is an immutable radix tree, so that the many clocks of a launch share nearly all their nodes, and joining two
 * costs only as much as they differ. NULL is the empty clock. Each variable that holds a clock owns one reference. */
#ifndef SIM_CHECK_CLOCK_H
#define SIM_CHECK_CLOCK_H

#include "isa/arena.h"

struct clock;

struct clock_pool {
    struct arena *arena;
    struct clock *spare;
};

/* 0 if the key is absent. Keys are below 2^63. */
uint32_t clock_time(const struct clock *clock, uint64_t key);

/* Each replaces the clock in `*variable`. */
void clock_set(struct clock_pool *pool, struct clock **variable, struct clock *value);
void clock_join(struct clock_pool *pool, struct clock **variable, struct clock *other);
void clock_advance(struct clock_pool *pool, struct clock **variable, uint64_t key, uint32_t time);

#endif
