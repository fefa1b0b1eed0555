/* Runs a warp through compiled code, and passes it to and from the interpreter. */
#include <stdlib.h>

#include "sim/exec/access.h"
#include "sim/exec/stretch.h"
#include "sim/jit/translation.h"

enum { INTERPRETED_TURN = 512, REGION_ALIGNMENT = MAX_REGION_BYTES / 2 };

bool interpret_op(struct warp *warp, const struct op *op, lanemask enabled)
{
    for (uint32_t half = 0; half < warp->half_count; half++)
        if (half_of(enabled, half) && !op->run(&warp->halves[half], op, half_of(enabled, half)))
            return false;
    return true;
}

static struct cached_region region_around(const struct warp *warp, const struct op *op, uint32_t lane)
{
    const struct block *block = warp->block;
    struct address at = lane_address(&warp->halves[lane / LANES], op, lane % LANES);
    uint64_t window = op->space == SPACE_GENERIC ? window_of(at.space) : 0;
    bool stores = kind_of(op->instruction) == KIND_STORE;
    if (at.space == SPACE_SHARED)
        return (struct cached_region){window, block->grid->shared_bytes, block->shared};
    if (at.space == SPACE_PARAM)
        return (struct cached_region){window, stores ? 0 : block->grid->param_bytes, (char *)block->grid->params};
    const struct allocation *found = at.space == SPACE_LOCAL ? NULL : find_allocation(block, at.offset);
    if (!found || (stores && found->is_constant))
        return (struct cached_region){0};
    uint64_t inside = at.offset - found->address;
    uint64_t skipped = found->size > MAX_REGION_BYTES && inside > REGION_ALIGNMENT ? inside - REGION_ALIGNMENT : 0;
    return (struct cached_region){found->address + skipped, min_u64(found->size - skipped, MAX_REGION_BYTES),
                                  found->host + skipped};
}

static bool interpret_rest(struct warp *warp, const struct op *op, const struct op *end)
{
    for (; op < end && op->run; op++)
        if (!interpret_op(warp, op, enabled_lanes(warp, op, warp->current->mask)))
            return false;
    return true;
}

static void note_setback(const struct workspace *workspace)
{
    __atomic_fetch_add(workspace->setbacks, 1, __ATOMIC_RELAXED);
}

enum segment_end interpret_segment(struct warp *warp, const struct segment *segment, lanemask lanes)
{
    struct workspace *workspace = warp->block->workspace;
    const struct plan *plan = workspace->plan;
    const struct op *ops = plan->code->ops;
    note_setback(workspace);
    spread_scalars(plan, warp, segment->first, lanes);
    for (uint32_t pc = segment->first; pc < segment->end; pc++) {
        if (plan->ops[pc].region != NO_INDEX)
            workspace->regions[plan->ops[pc].region] = region_around(warp, &ops[pc], lowest_bit(lanes));
        if (!interpret_op(warp, &ops[pc], lanes))
            return SEGMENT_FAULT;
    }
    if (gather_scalars(plan, warp, segment->end, lanes))
        return SEGMENT_DONE;
    spread_scalars(plan, warp, segment->end, warp->current->mask & ~lanes);
    spread_warp(plan, warp, warp->current);
    bool has_run = interpret_rest(warp, ops + segment->end, ops + ops[segment->first].stretch_end);
    return has_run ? STRETCH_DONE : SEGMENT_FAULT;
}

static bool is_whole(const struct warp *warp)
{
    return !warp->path_count || (warp->path_count == 1 && !warp->paths->join);
}

static bool make_workspace(struct translation *translation, struct block *block)
{
    const struct plan *plan = translation->plan;
    size_t head = sizeof(struct workspace) + plan->region_count * sizeof(struct cached_region);
    if (!(block->workspace = calloc(1, head + (size_t)block->warp_count * plan->scalar_bytes)))
        return false;
    *block->workspace = (struct workspace){plan, &translation->setbacks};
    for (uint32_t w = 0; w < block->warp_count; w++) {
        block->warps[w].scalars = (char *)block->workspace + head + (size_t)w * plan->scalar_bytes;
        block->warps[w].scalar_bytes = plan->scalar_bytes;
    }
    return true;
}

/* A block that is cut short at the grid's edge has another geometry. */
static inline bool enter_compiled(struct translation *translation, struct warp *warp)
{
    const struct plan *plan = translation->plan;
    struct block *block = warp->block;
    const struct path *path = warp->current;
    if (!is_whole(warp) || path->frame->caller || block->size.x != block->grid->block_size.x ||
        !(block->workspace || make_workspace(translation, block)))
        return false;
    if (path->pc)
        note_setback(block->workspace);
    enter_frame(warp, path->frame);
    return warp->is_compiled =
               !plan->ops[path->pc].segment->scalars.count || gather_scalars(plan, warp, path->pc, path->mask);
}

/* Shapes hold only while the two sides of a branch run in their usual order, each to where they meet. */
static bool may_reorder(const struct warp *warp, const struct op *last, enum step step)
{
    enum op_kind kind = kind_of(last->instruction);
    bool waits = step == STEP_SPINNING || kind == KIND_BARRIER || kind == KIND_COLLECTIVE;
    for (const struct path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        waits |= warp->block->grid->code->ops[path->pc].needs_whole_warp;
    return waits;
}

static __attribute__((noinline)) enum step end_in_full(const struct translation *translation, struct warp *warp,
                                                       uint32_t last_pc)
{
    const struct op *ops = translation->code->ops, *last = &ops[last_pc];
    enum step step = end_stretch(warp, ops, last_pc, last->run ? 0 : enabled_lanes(warp, last, warp->current->mask));
    if (step != STEP_FAULT && !is_whole(warp) && warp->is_compiled && may_reorder(warp, last, step))
        spread_warp(translation->plan, warp, NULL);
    return step;
}

static inline enum step run_compiled(const struct translation *translation, struct warp *warp, uint32_t budget)
{
    const struct path *path = warp->current;
    uint64_t outcome =
        translation->units[path->pc](warp, path->pc, path->mask, path->join ? path->join->pc : NO_INDEX, budget);
    uint32_t last_pc = (uint32_t)outcome, executed = outcome >> 32;
    struct runner *runner = warp->block->runner;
    runner->warp_instructions += executed;
    runner->thread_instructions += (uint64_t)executed * lane_count(path->mask);
    if (last_pc == FAULT_PC)
        return STEP_FAULT;
    warp->clock += executed;
    return end_as_whole(warp, &translation->code->ops[last_pc], last_pc) ? STEP_RAN
                                                                         : end_in_full(translation, warp, last_pc);
}

enum step run_translated(void *translation, struct warp *warp, uint64_t budget)
{
    const struct runner *runner = warp->block->runner;
    uint64_t end = runner->warp_instructions + budget;
    for (;;) {
        enum step step = warp->is_compiled || enter_compiled(translation, warp)
                             ? run_compiled(translation, warp, min_u64(budget, INT32_MAX))
                             : warp_run(warp, min_u64(budget, INTERPRETED_TURN));
        if (!warp->current || step != STEP_RAN || runner->warp_instructions >= end)
            return step;
        budget = end - runner->warp_instructions;
    }
}

enum step run_untranslated(void *translation, struct warp *warp, uint64_t budget)
{
    if (warp->is_compiled)
        spread_warp(((struct translation *)translation)->plan, warp, NULL);
    return warp_run(warp, budget);
}
