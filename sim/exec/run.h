/* run.h: one launch as the functional and the timed scheduler both see it, and the functional scheduler itself. */
#ifndef SIM_EXEC_RUN_H
#define SIM_EXEC_RUN_H

#include "sim/exec/warp.h"

typedef enum step warp_runner(void *context, struct warp *warp, uint64_t budget);

/* Runs functional mode's warps in place of warp_run, with the same effect. */
struct accelerator {
    warp_runner *run_warp; /* on any host thread */
    void *context;
    /* Called often, on the launching thread. It may store another run_warp. */
    void (*review)(struct accelerator *accelerator, uint64_t blocks_done, uint64_t warp_instructions);
};

struct run {
    const struct grid *grid;
    const struct device_options *options;
    uint64_t capacity; /* blocks that the chip holds at once */
    uint64_t next_block, blocks_done;
    uint64_t warp_instructions, thread_instructions, forced_switches;
    bool needed_independent_threads;
    bool exceeded_capacity; /* blocks waited for others that the chip had no room to start */
    struct diag *diag;
    struct accelerator *accelerator; /* may be NULL */
};

/* The host threads that it may use. */
uint32_t run_thread_count(const struct run *run);

/* Adds a runner's counts to the run's, and clears them. */
void run_collect(struct run *run, struct runner *runner);

/* Fails if the launch has passed its instruction limit or the user has stopped it. `running` may be NULL. */
bool run_check_limit(const struct run *run, uint64_t warp_instructions, const struct block *running, struct diag *diag);
bool run_report_progress(const struct run *run, uint64_t blocks_done, uint64_t warp_instructions, struct diag *diag);

/* At a stalemate of the blocks, linked by `next`: whether the host may still end it, so that they should go on. */
bool run_awaits_host(const struct run *run, const struct block *blocks);

/* The block that starts in this place of the order. */
uint64_t run_block_at(const struct run *run, uint64_t position);
/* Where --shuffle puts `index` among `count` things, in an order of its own for each `occasion`; otherwise `index`. */
uint64_t run_permute(const struct run *run, uint64_t occasion, uint64_t index, uint64_t count);

/* Runs the rest of the grid without timing, on as many host threads as the options allow.
 * `started` lists blocks that have already begun, linked by `next`; they are destroyed. */
bool run_functionally(struct run *run, struct block *started);

#endif
