/* stretch.h: what happens before and after a stretch's data instructions, for the interpreter and the JIT alike. */
#ifndef SIM_EXEC_STRETCH_H
#define SIM_EXEC_STRETCH_H

#include "sim/exec/control.h"

static inline void enter_frame(struct warp *warp, const struct frame *frame)
{
    for (uint32_t half = 0; half < warp->half_count; half++) {
        warp->halves[half].banks[BANK_FRAME] = frame->registers[half];
        warp->halves[half].local_base = frame->local_base;
        warp->halves[half].local_top = frame->local_top;
    }
}

static inline uint32_t guard_of(const struct lanes *lanes, const struct op *op)
{
    return *(const uint32_t *)(lanes->banks[BANK_FRAME] + op->guard_offset) ^ op->guard_flip;
}

static inline lanemask enabled_lanes(const struct warp *warp, const struct op *op, lanemask active)
{
    if (!op->guarded)
        return active;
    lanemask upper = active >> LANES ? (lanemask)guard_of(&warp->halves[1], op) << LANES : 0;
    return active & (upper | guard_of(&warp->halves[0], op));
}

static inline uint32_t lane_count(lanemask lanes)
{
    return lanes == ALL_LANES ? LANES : count_bits(lanes);
}

/* Lanes leave a loop one by one, so a warp that spins is noticed when its turn of the loop ends. */
static inline bool is_due_for_check(struct warp *warp)
{
    return warp->polled || ++warp->loops % LOOPS_PER_CHECK == 0;
}

static inline uint32_t living_halves(const struct warp *warp)
{
    return !!half_of(warp->alive, 0) + !!half_of(warp->alive, 1);
}

/* What execute_barrier and warp_settle come to in the usual case. */
static inline void wait_whole(struct warp *warp, struct path *path, uint32_t id)
{
    struct block *block = warp->block;
    struct barrier *barrier = &block->barriers[id];
    path->state = PATH_AT_BARRIER;
    path->barrier = (uint8_t)id;
    path->only_waits = block->progressed = true;
    block->barriers_used |= bit(id);
    warp->counted = warp->alive;
    warp->current = NULL;
    barrier->expected = 0;
    barrier->arrived += LANES * living_halves(warp);
    if (barrier->arrived >= LANES * block->live_halves)
        barrier_open_if_complete(warp, id);
}

/* What path_exit and warp_settle come to in the usual case. */
static inline void exit_whole(struct warp *warp)
{
    struct block *block = warp->block;
    block->live_halves -= living_halves(warp);
    block->progressed = block->runner->saw_work = true;
    warp->alive = warp->path_count = 0;
    warp->current = NULL;
    if (block->barriers_used)
        barrier_recount(warp);
}

/* A short cut past end_stretch, for a warp that nobody observes. Returns false unless the stretch has one of the two
 * endings that short warps spend their time on. */
static inline bool end_as_whole(struct warp *warp, const struct op *last, uint32_t last_pc)
{
    struct path *path = warp->paths;
    if (!(last->plain_barrier || last->plain_exit) || warp->path_count != 1 || path->join)
        return false;
    path->pc = last_pc;
    if (last->plain_barrier)
        wait_whole(warp, path, last->plain_barrier - 1);
    else
        exit_whole(warp);
    return true;
}

/* Takes warp->current past `last`, for which `enabled` is 0 unless it is a control instruction, and chooses the path
 * that runs next. */
ALWAYS_INLINE enum step end_stretch(struct warp *warp, const struct op *ops, uint32_t last_pc, lanemask enabled)
{
    struct path *path = warp->current;
    const struct op *last = &ops[last_pc];
    lanemask active = path->mask;
    bool stays_whole = !enabled || (enabled == active && last->target != NO_INDEX);
    path->pc = !stays_whole ? last_pc : enabled ? last->target : last_pc + 1;
    if (!stays_whole && !execute_control(warp, last, enabled))
        return STEP_FAULT;
    bool loops = enabled && (last->target <= last_pc || last->instruction->op == OP_brx);
    bool spins = loops && is_due_for_check(warp) && check_progress(warp);
    if (!stays_whole || spins || (path->join && path->join->pc == path->pc) ||
        (active != warp->alive && ops[path->pc].needs_whole_warp)) {
        warp_settle(warp);
        if (warp->current)
            enter_frame(warp, warp->current->frame);
    }
    return spins ? STEP_SPINNING : STEP_RAN;
}

#endif
