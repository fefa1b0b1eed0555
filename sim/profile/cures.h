/* cures.h: the words for each habit: what is wrong at its worst instruction, and what to do about it. */
#ifndef SIM_PROFILE_CURES_H
#define SIM_PROFILE_CURES_H

#include "sim/profile/advice.h"

typedef void describer(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                       struct finding *finding);

describer describe_uncoalesced, describe_conflicts, describe_atomics, describe_local, describe_constants,
    describe_divergence, describe_partial_warps, describe_fp64, describe_division, describe_sfu, describe_barriers,
    describe_fences, describe_load_latency, describe_dependencies;

/* The share of its warps' lanes that the block's size fills. */
double block_fill(const struct kernel_profile *kernel);

/* The share of those that sat instructions out. */
double idle_lanes(const struct kernel_profile *kernel);

#endif
