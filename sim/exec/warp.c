/* The interpreter's loop, and branches. */
#include "sim/exec/warp.h"

#include "sim/exec/fault.h"
#include "sim/exec/observer.h"
#include "sim/exec/stretch.h"

/* The common case: 32 lanes that nobody watches. */
static inline bool run_ops(struct lanes *lanes, const struct op *op, const struct op *end, uint32_t active)
{
    for (; op < end; op++) {
        uint32_t mask = op->guarded ? active & guard_of(lanes, op) : active;
        if (mask && !op->run(lanes, op, mask))
            return false;
    }
    return true;
}

static void announce(struct warp *warp, const struct op *op, lanemask enabled, const struct access *access)
{
    const struct path *path = warp->current;
    uint32_t pc = (uint32_t)(op - warp->block->grid->code->ops);
    observe_instruction(&(struct instruction_event){warp, path->frame, op, pc, path->mask, enabled, access});
}

/* The halves of a wavefront take each instruction in lock step. */
static bool run_ops_in_full(struct warp *warp, const struct op *op, const struct op *end, lanemask active)
{
    const struct grid *grid = warp->block->grid;
    for (; op < end; op++) {
        lanemask enabled = enabled_lanes(warp, op, active);
        uint32_t pc = (uint32_t)(op - grid->code->ops);
        if (grid->gate && enabled)
            enabled = grid->gate->admit(grid->gate->context, &(struct instruction_event){warp, warp->current->frame, op,
                                                                                         pc, active, enabled, NULL});
        bool watched = grid->watchers && grid->watchers[pc];
        bool accesses = watched && accesses_memory(op->instruction);
        struct access access;
        if (accesses)
            observe_access(warp, op, enabled, &access);
        for (uint32_t half = 0; half < warp->half_count; half++)
            if (half_of(enabled, half) && !op->run(&warp->halves[half], op, half_of(enabled, half)))
                return false;
        if (watched)
            announce(warp, op, enabled, accesses ? &access : NULL);
    }
    return true;
}

/* 32 lanes with no gate, of whose instructions only some are watched. */
static bool run_ops_in_part(struct warp *warp, const struct op *op, const struct op *end, const uint8_t *watchers,
                            uint32_t active)
{
    for (; op < end; op++, watchers++)
        if (!(*watchers ? run_ops_in_full(warp, op, op + 1, active) : run_ops(warp->halves, op, op + 1, active)))
            return false;
    return true;
}

static bool diverge(struct warp *warp, struct path *path, const struct op *op)
{
    if (op->leaves_early && path->join)
        return true;
    return path_meet_at(warp, path, op->meeting);
}

static bool execute_branch(struct warp *warp, const struct op *op, lanemask taken)
{
    struct path *path = warp->current;
    if (!diverge(warp, path, op))
        return false;
    uint32_t next = path->pc + 1;
    /* Most often one side goes straight to the meeting, and needs no path. */
    bool skips = op->meeting == op->target, leaves_loop = op->meeting == next && !warp->polled;
    if (path->join && path->join->pc == op->meeting && path->join->frame == path->frame && skips != leaves_loop) {
        path->join->arrived |= skips ? taken : path->mask & ~taken;
        path->mask &= skips ? ~taken : taken;
        path->pc = skips ? next : op->target;
        return true;
    }
    path_split(warp, path, path->mask & ~taken)->pc++;
    path->pc = op->target;
    return true;
}

static bool execute_indexed_branch(struct warp *warp, const struct op *op, lanemask enabled)
{
    struct path *path = warp->current;
    const struct program *program = warp->block->grid->code->program;
    uint32_t first_pc = program->routines.items[path->frame->routine].first_pc, targets[MAX_WARP_SIZE] = {0};
    FOR_EACH_BIT (lane, path->mask) {
        const struct lanes *lanes = &warp->halves[lane / LANES];
        uint64_t index = read_lane(lanes, op->places[0], lane % LANES);
        if (!(enabled & bit(lane)))
            targets[lane] = path->pc + 1;
        else if (index + 1 < op->instruction->operand_count)
            targets[lane] = first_pc + op->instruction->operands[index + 1].index;
        else
            return report_fault(lanes, op, lane % LANES, DIAG_ILLEGAL_INSTRUCTION,
                                "branch index %u is past the end of a list of %u targets", (uint32_t)index,
                                op->instruction->operand_count - 1);
    }
    for (lanemask left = path->mask, same; left; left &= ~same) {
        uint32_t target = targets[lowest_bit(left)];
        same = 0;
        FOR_EACH_BIT (lane, left)
            same |= (lanemask)(targets[lane] == target) << lane;
        if (same != path->mask && !diverge(warp, path, op))
            return false;
        path_split(warp, path, same)->pc = target;
    }
    return true;
}

static bool execute_leave(struct warp *warp, const struct op *op, lanemask enabled)
{
    struct path *path = warp->current;
    bool returns = op->instruction->op == OP_ret && path->frame->caller;
    if (op->instruction->op == OP_trap) {
        uint32_t lane = lowest_bit(enabled);
        return report_fault(&warp->halves[lane / LANES], op, lane % LANES, DIAG_TRAP, "the kernel executed a trap");
    }
    if (enabled != path->mask) {
        if (returns && !path_meet_at(warp, path, NO_INDEX))
            return false;
        path_split(warp, path, path->mask & ~enabled)->pc++;
    }
    (returns ? execute_return : path_exit)(warp, path);
    return true;
}

static void execute_sleep(struct warp *warp, const struct op *op, lanemask enabled)
{
    enum { LONGEST_SLEEP_NS = 1000000 };
    uint32_t lane = lowest_bit(enabled);
    uint64_t ns = min_u64(read_lane(&warp->halves[lane / LANES], op->places[0], lane % LANES), LONGEST_SLEEP_NS);
    warp->clock += ns * warp->block->grid->config->core_mhz / 1000;
    warp->current->pc++;
}

bool execute_control(struct warp *warp, const struct op *op, lanemask enabled)
{
    switch (kind_of(op->instruction)) {
    case KIND_COLLECTIVE: return execute_collective(warp, op, enabled);
    case KIND_BARRIER: return execute_barrier(warp, op, enabled);
    case KIND_CALL: return execute_call(warp, op, enabled);
    case KIND_LEAVE: return execute_leave(warp, op, enabled);
    case KIND_SLEEP: execute_sleep(warp, op, enabled); return true;
    default: return (op->instruction->op == OP_bra ? execute_branch : execute_indexed_branch)(warp, op, enabled);
    }
}

enum step warp_run(struct warp *warp, uint64_t budget)
{
    const struct grid *grid = warp->block->grid;
    const struct op *ops = grid->code->ops;
    bool plain = !grid->watchers && warp->half_count == 1, ungated = !grid->gate && warp->half_count == 1;
    uint64_t executed = 0, by_threads = 0;
    enum step step = STEP_RAN;
    enter_frame(warp, warp->current->frame);
    do {
        struct path *path = warp->current;
        const struct op *first = ops + path->pc, *last = ops + first->stretch_end - 1;
        const struct op *data_end = last->run ? last + 1 : last;
        uint32_t length = first->stretch_end - path->pc, last_pc = first->stretch_end - 1;
        lanemask active = path->mask;
        executed += length;
        by_threads += length * lane_count(active);
        warp->polled |= first->polls;
        if (!(plain     ? run_ops(warp->halves, first, data_end, (uint32_t)active)
              : ungated ? run_ops_in_part(warp, first, data_end, grid->watchers + path->pc, (uint32_t)active)
                        : run_ops_in_full(warp, first, data_end, active))) {
            step = STEP_FAULT;
            break;
        }
        warp->clock += length;
        path->pc = last_pc;
        lanemask enabled = last->run ? 0 : enabled_lanes(warp, last, active);
        if (!plain && !last->run && grid->watchers && grid->watchers[last_pc])
            announce(warp, last, enabled, NULL);
        if (grid->observer_count || !end_as_whole(warp, last, last_pc))
            step = end_stretch(warp, ops, last_pc, enabled);
    } while (executed < budget && step == STEP_RAN && warp->current);
    warp->block->runner->warp_instructions += executed;
    warp->block->runner->thread_instructions += by_threads;
    return step;
}
