/* metrics.h: the rates and shares that follow from a launch's counters, so that text, JSON and the bottleneck agree.
 * Every figure is finite: one whose denominator is 0 is 0. Shares run from 0 to 1. */
#ifndef SIM_REPORT_METRICS_H
#define SIM_REPORT_METRICS_H

#include "sim/result.h"

struct metrics {
    uint64_t grid_blocks;
    uint64_t chip_blocks; /* that can be resident at once, over all SMs */
    double theoretical_occupancy;
    double lane_utilisation;
    /* The rest mean something only for a timed launch. */
    double seconds;
    double ipc; /* machine instructions per cycle of an SM that holds a block */
    double achieved_occupancy;
    double load_efficiency, store_efficiency; /* sectors needed over sectors touched */
    double dram_bytes_per_second;
    double stall_shares[STALL_COUNT];
};

struct metrics metrics_compute(const struct config *config, const struct launch_result *result);

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* `name` is for JSON; `words` complete "limited by ..." or "stopped by ...". */
struct term {
    const char *name, *words;
};

extern const struct term limit_terms[LIMIT_COUNT];
struct term outcome_term(enum diag_kind outcome);

#endif
