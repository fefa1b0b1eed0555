/* control.h: what the parts of the interpreter that move lanes around share. Private to sim/exec and sim/jit.
 * Functions that execute an instruction take warp->current with its pc still at that instruction, and the lanes
 * whose guard is true, of which there is at least one. They return false after a fault. */
#ifndef SIM_EXEC_CONTROL_H
#define SIM_EXEC_CONTROL_H

#include "sim/exec/warp.h"

/* warp.c */
bool execute_control(struct warp *warp, const struct op *op, lanemask enabled);

/* paths.c */
/* Moves some of a path's lanes to a new path like it, which will run first. Others' pointers stay valid. */
struct path *path_split(struct warp *warp, struct path *path, lanemask lanes);
/* Makes the path's lanes wait for each other at `pc`; NO_INDEX means on returning from the function. */
bool path_meet_at(struct warp *warp, struct path *path, uint32_t pc);
void path_exit(struct warp *warp, struct path *path);
/* Lets the lanes at the innermost of the path's joins go on without the rest. False if none wait. */
bool path_release_join(struct warp *warp, const struct path *path);
/* Drops empty paths, completes joins, and chooses warp->current. */
void warp_settle(struct warp *warp);
/* Those of its lanes that wait, before a matrix instruction, for the rest of their PTX warp. */
lanemask path_short_of_lanes(const struct warp *warp, const struct path *path);
/* Joins ready paths that have come to the same place. */
void warp_merge_paths(struct warp *warp);
void warp_abandon(struct warp *warp);

/* calls.c */
struct frame *frame_create(const struct warp *warp, uint32_t routine);
bool execute_call(struct warp *warp, const struct op *op, lanemask enabled);
void execute_return(struct warp *warp, struct path *path);
void frame_leave(struct frame *frame, lanemask lanes);
bool reserve_local_memory(struct warp *warp, uint32_t bytes);
handler allocate_on_stack;

/* builtins.c */
bool execute_builtin(struct lanes *lanes, const struct op *op, uint32_t lane, enum builtin builtin,
                     const uint64_t *arguments, uint64_t *result);

/* runtime_calls.c: CUDA's device runtime. The codes are cudaError_t's. */
enum device_error {
    DEVICE_SUCCESS,
    DEVICE_OUT_OF_MEMORY = 2,
    DEVICE_BAD_CONFIGURATION = 9,
    DEVICE_TOO_MANY_LAUNCHES = 69
};
bool execute_runtime_call(struct lanes *lanes, const struct op *op, uint32_t lane, enum builtin builtin,
                          const uint64_t *arguments, uint64_t *result);

/* barrier.c */
bool execute_barrier(struct warp *warp, const struct op *op, lanemask enabled);
void barrier_open_if_complete(struct warp *running, uint32_t id);
/* After lanes have arrived at a barrier or exited. */
void barrier_recount(struct warp *warp);

/* collective.c */
bool execute_collective(struct warp *warp, const struct op *op, lanemask enabled);
/* Gives the lanes their results and moves no path; or returns false, if they have to wait for others. */
bool collective_run_alone(struct warp *warp, const struct op *op, lanemask enabled);
void collective_retry(struct warp *warp);

/* progress.c: at a backward branch of warp->current. Returns whether the warp should let others run. */
bool check_progress(struct warp *warp);
enum { LOOPS_PER_CHECK = 1 << 16 }; /* of those that watch no memory */

/* block.c */
void refresh_clocks(struct lanes *lanes);

#endif
