/* habits.h: the faults that can be pinned on lines of code. Each finding covers all the lines that share the fault. */
#ifndef SIM_PROFILE_HABITS_H
#define SIM_PROFILE_HABITS_H

#include "sim/profile/advice.h"

enum habit_id {
    HABIT_LOADS,
    HABIT_STORES,
    HABIT_CONFLICTS,
    HABIT_ATOMICS,
    HABIT_LOCAL,
    HABIT_CONSTANTS,
    HABIT_DIVERGENCE,
    HABIT_PARTIAL_WARPS,
    HABIT_FP64,
    HABIT_DIVISION,
    HABIT_SFU,
    /* From here on they are waits, which the faults above also cause. */
    HABIT_FIRST_WAIT,
    HABIT_BARRIERS = HABIT_FIRST_WAIT,
    HABIT_FENCES,
    HABIT_LOAD_LATENCY,
    HABIT_DEPENDENCIES,
    HABIT_COUNT
};

/* The saving is 0 if the kernel does not have the habit. */
void habit_assess(const struct kernel_profile *kernel, enum habit_id id, struct finding *finding);

#endif
