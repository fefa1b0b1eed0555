/* metrics.h: the rates and shares that follow from a launch's counters, so that text, JSON and the bottleneck agree.
 * Every figure is finite: one whose denominator is 0 is 0. Shares run from 0 to 1. */
#ifndef SIM_REPORT_METRICS_H
#define SIM_REPORT_METRICS_H

#include "sim/result.h"

/* What can be busy. From PART_LINK on, each SM has its own. */
enum part {
    PART_DRAM,
    PART_L2,
    PART_LINK,
    PART_LDST,
    PART_ALU,
    PART_INT,
    PART_FP64,
    PART_SFU,
    PART_TENSOR,
    PART_ISSUE,
    PART_COUNT
};

/* A part this busy sets the pace. */
#define SATURATED 0.6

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
    double working_cycles;   /* without the launch overhead */
    double working_sms;      /* that hold a block, as a mean over those cycles */
    double busy[PART_COUNT]; /* of those cycles; for a part of an SM, of the ones in which the SM holds a block */
    double block_rate;       /* the share of those cycles that placing the blocks takes */
};

struct metrics metrics_compute(const struct config *config, const struct launch_result *result);

enum part busiest_part(const struct metrics *metrics, bool chip_wide_only);

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* `name` is for JSON; `words` complete "limited by ..." or "stopped by ...". */
struct term {
    const char *name, *words;
};

extern const struct term limit_terms[LIMIT_COUNT], part_terms[PART_COUNT];
struct term outcome_term(enum diag_kind outcome);

#endif
