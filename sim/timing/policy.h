/* policy.h: the choices that a chip makes, each a small named struct. A config holds an index into each list.
 * A policy sees only what it needs in order to choose, and keeps its state in memory that the model gives it. */
#ifndef SIM_TIMING_POLICY_H
#define SIM_TIMING_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One scheduler's warps. Bit i of a mask is its warp i. */
struct warp_choice {
    uint64_t ready;      /* can issue now; never 0 */
    uint64_t resident;   /* ready or not */
    uint64_t long_wait;  /* waiting for global memory or at a barrier */
    const uint64_t *age; /* by warp; lower is older */
    uint32_t pool_size;  /* sm.active_warps */
};

struct scheduler_policy {
    const char *name;
    size_t state_size; /* zeroed at each launch, one per scheduler */
    uint32_t (*pick)(void *state, const struct warp_choice *choice);
};

struct placement_policy {
    const char *name;
    /* room[i] is the number of further blocks that SM i can take; at least one is not 0. */
    uint32_t (*pick)(const uint32_t *room, uint32_t sm_count, uint32_t previous);
};

struct indexing_policy {
    const char *name;
    /* Maps each aligned run of `count` consecutive numbers onto all of 0 to count - 1. */
    uint32_t (*index)(uint64_t number, uint32_t count);
};

/* Each line of a set has a stamp that only the policy interprets. `tick` grows with every access to the cache. */
struct replacement_policy {
    const char *name;
    void (*touch)(uint64_t *stamp, uint64_t tick, bool inserted);
    uint32_t (*victim)(const uint64_t *stamps, uint32_t ways, uint64_t tick);
};

struct bypass_policy {
    const char *name;
    bool (*skips_l1)(bool read_only); /* asked for each global load */
};

/* Each list ends with a NULL name. */
extern const struct scheduler_policy scheduler_policies[];
extern const struct placement_policy placement_policies[];
extern const struct indexing_policy indexing_policies[];
extern const struct replacement_policy replacement_policies[];
extern const struct bypass_policy bypass_policies[];

#endif
