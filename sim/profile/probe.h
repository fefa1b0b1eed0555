/* probe.h: watches a launch for what counters cannot tell: how each access's addresses lie across a warp.
 * Keeps a small sample per instruction, chosen alike on every run. */
#ifndef SIM_PROFILE_PROBE_H
#define SIM_PROFILE_PROBE_H

#include "sim/exec/observer.h"
#include "sim/profile/pattern.h"

struct probe {
    struct observer observer;
    const struct program *program;
    struct samples *by_pc;
};

/* The probe must not move while its observer is in use. */
void probe_start(struct probe *probe, struct arena *arena, const struct program *program);

/* The array's name holds until the device's memory or modules change. */
struct pattern probe_pattern(const struct probe *probe, uint32_t pc);

#endif
