/* counters.h: what a launch counts. The rows are in counters.def and stalls.def; reports, JSON and docs walk them. */
#ifndef SIM_COUNTERS_H
#define SIM_COUNTERS_H

#include <stdbool.h>
#include <stdint.h>

enum counter {
#define COUNTER(name, ...) CTR_##name,
#include "sim/counters.def"
#undef COUNTER
    CTR_COUNT
};

enum stall {
#define STALL(name, ...) STALL_##name,
#include "sim/stalls.def"
#undef STALL
    STALL_COUNT
};

struct counter_info {
    const char *name, *unit;
    bool timed_only;
    const char *meaning;
};

struct stall_info {
    const char *name, *label, *meaning, *charged_to;
};

extern const struct counter_info counter_info[CTR_COUNT];
extern const struct stall_info stall_info[STALL_COUNT];

/* For a whole launch, the stalls add up to cycles x SMs x schedulers per SM. */
struct tally {
    uint64_t counters[CTR_COUNT];
    uint64_t stalls[STALL_COUNT];
};

void tally_add(struct tally *sum, const struct tally *part);

#endif
