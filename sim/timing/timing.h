/* timing.h: runs a launch cycle by cycle. It is execution-driven: a warp executes each stretch of PTX as it issues the
 * stretch's first machine instruction. Parts with nothing to do sleep, and cycles are the same on every run and host.
 */
#ifndef SIM_TIMING_TIMING_H
#define SIM_TIMING_TIMING_H

#include "sim/exec/run.h"
#include "sim/timing/cache.h"
#include "sim/timing/watcher.h"

/* The L2's contents, which outlast a launch. All zero is an empty one. */
struct l2_contents {
    struct arena arena;
    struct cache *slices;
};

/* Also frees its memory. */
void l2_empty(struct l2_contents *contents);

/* A wave is as many blocks as the chip holds. */
struct sample {
    uint32_t waves;       /* to take the steady rate from; 0 times every block */
    struct tally *steady; /* what those added; zeroed, and as many as the launch's tallies */
    uint64_t steady_blocks, steady_instructions;
};

struct timed_launch {
    struct run *run;
    struct grid *grid; /* the run's; the model adds its observers while it runs */
    const struct machine *machine;
    const struct plugins *plugins;
    struct occupancy occupancy;
    struct l2_contents *l2;
    const struct timing_watcher *watcher; /* may be NULL */
    struct tally *tallies;                /* zeroed; one per pc, and a last one for what belongs to no instruction */
    struct sample *sample;
};

/* If blocks wait for others that the chip has no room for, it ends the launch functionally and sets the run's
 * exceeded_capacity; the tallies then mean nothing. */
bool run_timed(const struct timed_launch *launch);

/* A sampled launch ends with blocks left, from the run's next_block on. Once those have run, this adds an estimate for
 * them to the tallies. Returns their instructions per block, as a multiple of the sampled ones'. */
double sample_extrapolate(const struct timed_launch *launch, uint64_t blocks, uint64_t instructions);

#endif
