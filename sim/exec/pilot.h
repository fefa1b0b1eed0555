/* pilot.h: a debugger's hold on functional mode. The scheduler still says which warp is due, starts blocks and finds
 * deadlocks; the pilot executes the instructions, and may pause or move other warps meanwhile. Needs one host thread.
 */
#ifndef SIM_EXEC_PILOT_H
#define SIM_EXEC_PILOT_H

#include "sim/exec/warp.h"

struct worker;

struct pilot {
    void *context;
    /* In place of warp_run. */
    enum step (*run_warp)(void *context, struct worker *worker, struct warp *due, uint64_t budget);
    /* While the launch's blocks still exist. `fault` is NULL if it finished. */
    void (*launch_ended)(void *context, struct worker *worker, const struct diag *fault);
};

/* Those that have started, linked by `next`. Some may be done. */
struct block *worker_blocks(const struct worker *worker);

/* Starts the grid's next block early. False if there is none. */
bool worker_add_block(struct worker *worker);

#endif
