/* policy.h: the built-in policies, written against the same header as plug-ins. A config holds an index into each
 * list. */
#ifndef SIM_TIMING_POLICY_H
#define SIM_TIMING_POLICY_H

#include "sim/plugin/simtlab_plugin.h"

struct builtin_policy {
    const char *name;
    union {
        struct simtlab_warp_scheduler warps;
        struct simtlab_block_scheduler blocks;
        struct simtlab_cache_policy cache;
    };
};

/* Each list ends with a NULL name. */
extern const struct builtin_policy scheduler_policies[], placement_policies[];
extern const struct builtin_policy indexing_policies[], replacement_policies[], bypass_policies[];

/* Chooses a channel, slice or bank as l2.indexing says; by the hash if that is a plug-in, which chooses only sets.
 * Maps each aligned run of `count` consecutive numbers onto all of 0 to count - 1. */
uint32_t policy_spread(uint64_t indexing, uint64_t number, uint32_t count);

#endif
