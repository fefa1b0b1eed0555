/* runtime.h: what compiled code and the C around it agree on. */
#ifndef SIM_JIT_RUNTIME_H
#define SIM_JIT_RUNTIME_H

#include "sim/jit/plan.h"

/* Runs whole stretches of warp->current, whose lanes stay together, from its pc. It stops before the control
 * instruction of the last, or at its end if it has none, and returns that pc with the number of instructions above
 * it. It goes on only where the interpreter would have nothing to do but that, and while fewer than `budget` have run.
 */
typedef uint64_t compiled_unit(struct warp *warp, uint32_t pc, lanemask mask, uint32_t join_pc, uint32_t budget);

enum { FAULT_PC = UINT32_MAX };

/* A block's part, which outlasts any one of the grid's blocks. The warps' scalars follow the regions. */
struct workspace {
    const struct plan *plan;
    uint64_t *setbacks; /* counts the times that the interpreter had to step in, on any thread */
    struct cached_region regions[];
};

enum segment_end {
    SEGMENT_DONE,
    SEGMENT_FAULT,
    STRETCH_DONE, /* a scalar no longer fitted its shape, so the interpreter has taken the warp back */
};

/* For lanes that compiled code could not take through an inline segment. */
enum segment_end interpret_segment(struct warp *warp, const struct segment *segment, lanemask lanes);
bool interpret_op(struct warp *warp, const struct op *op, lanemask enabled);

/* scalars.c: between a scalar's two forms. */
void spread_scalars(const struct plan *plan, struct warp *warp, uint32_t pc, lanemask lanes);
bool gather_scalars(const struct plan *plan, struct warp *warp, uint32_t pc, lanemask lanes); /* if they all fit */
/* For the lanes of every path and join but `except`, each where it is now. */
void spread_warp(const struct plan *plan, struct warp *warp, const struct path *except);

#endif
