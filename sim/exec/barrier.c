/* Block barriers. Lanes may arrive one by one; a PTX warp counts as 32 threads once all its living lanes have. */
#include "isa/matrix.h"
#include "sim/exec/control.h"
#include "sim/exec/fault.h"
#include "sim/exec/observer.h"

static lanemask lanes_of_half(uint32_t half)
{
    return half ? (lanemask)ALL_LANES << LANES : ALL_LANES;
}

static const struct op *op_at(const struct warp *warp, const struct path *path)
{
    return &warp->block->grid->code->ops[path->pc];
}

static bool waits_at(const struct path *path, uint32_t id)
{
    return path->mask && path->state == PATH_AT_BARRIER && path->barrier == id;
}

static void deliver_reduction(struct warp *warp, const struct path *path, const struct barrier *barrier)
{
    const struct op *op = op_at(warp, path);
    enum modifier operation = modifier_of(op->instruction, GROUP_OPERATION);
    uint32_t result = operation == MOD_popc  ? barrier->ayes
                      : operation == MOD_and ? barrier->ayes == barrier->votes
                                             : barrier->ayes != 0;
    for (uint32_t half = 0; half < warp->half_count; half++) {
        struct lanes lanes = lanes_in(warp, path->frame, half);
        FOR_EACH_BIT (lane, half_of(path->mask, half))
            write_lane(&lanes, op->places[0], lane, result);
    }
}

static void let_pass(struct warp *warp, struct path *path, lanemask lanes)
{
    path = path_split(warp, path, lanes);
    if (op_at(warp, path)->instruction->result_count)
        deliver_reduction(warp, path, &warp->block->barriers[path->barrier]);
    warp->counted &= ~lanes;
    path->state = PATH_READY;
    path->pc++;
}

/* The usual case, which needs none of the work on paths. */
static inline bool is_whole_at_plain_barrier(const struct warp *warp, uint32_t id)
{
    const struct path *path = warp->paths;
    return warp->path_count == 1 && !path->join && waits_at(path, id) && path->only_waits;
}

/* The running warp is settled by its own loop. */
void barrier_open_if_complete(struct warp *running, uint32_t id)
{
    struct block *block = running->block;
    struct barrier *barrier = &block->barriers[id];
    if (!barrier->arrived || barrier->arrived < (barrier->expected ? barrier->expected : LANES * block->live_halves))
        return;
    uint32_t woken = 0;
    for (uint32_t w = 0, count = block->warp_count; w < count; w++) {
        struct warp *warp = &block->warps[w];
        struct path *only = warp->paths;
        lanemask waiting = warp->counted;
        if (is_whole_at_plain_barrier(warp, id) && waiting == warp->alive) {
            only->state = PATH_READY;
            only->pc++;
            warp->counted = 0;
            warp->current = only;
            woken |= bit(w);
            continue;
        }
        for (uint32_t i = 0; warp->counted && i < warp->path_count; i++)
            if (waits_at(&warp->paths[i], id) && (warp->paths[i].mask & warp->counted))
                let_pass(warp, &warp->paths[i], warp->paths[i].mask & warp->counted);
        if (waiting == warp->counted)
            continue;
        woken |= bit(w);
        warp_merge_paths(warp);
        if (warp != running)
            warp_settle(warp);
    }
    block->woken |= woken;
    *barrier = (struct barrier){0};
    NOTIFY(block->grid, barrier_released, block, id);
}

static void count_half(struct warp *warp, uint32_t half, uint32_t id)
{
    struct barrier *barrier = &warp->block->barriers[id];
    barrier->arrived += LANES;
    warp->counted |= warp->alive & lanes_of_half(half);
    for (uint32_t i = 0; i < warp->path_count; i++) {
        struct path *path = &warp->paths[i];
        if (!waits_at(path, id) || !half_of(path->mask, half))
            continue;
        const struct op *op = op_at(warp, path);
        if (op->instruction->result_count) {
            struct lanes lanes = lanes_in(warp, path->frame, half);
            uint32_t truths = read_predicate(&lanes, op->places[op->instruction->operand_count - 1]);
            barrier->votes += count_bits(half_of(path->mask, half));
            barrier->ayes += count_bits(half_of(path->mask, half) & truths);
        }
        if (op->instruction->op == OP_bar_arrive)
            let_pass(warp, path, path->mask & lanes_of_half(half));
    }
    barrier_open_if_complete(warp, id);
}

static void count_arrivals(struct warp *warp)
{
    for (uint32_t half = 0; half < warp->half_count; half++) {
        uint32_t missing = half_of(warp->alive, half), id = BARRIER_COUNT;
        if (!missing || half_of(warp->counted, half))
            continue;
        for (const struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            if (!half_of(path->mask, half) || path->state != PATH_AT_BARRIER ||
                (id < BARRIER_COUNT && path->barrier != id))
                continue;
            id = path->barrier;
            missing &= ~half_of(path->mask, half);
        }
        if (!missing)
            count_half(warp, half, id);
    }
    if (warp->path_count > 1)
        warp_merge_paths(warp);
}

void barrier_recount(struct warp *warp)
{
    if (warp->alive)
        count_arrivals(warp);
    FOR_EACH_BIT (id, warp->block->barriers_used)
        barrier_open_if_complete(warp, id);
}

/* Programs rely on one warp's wgmma being complete only when that of its whole warpgroup is, so a commit is a barrier.
 */
static bool name_barrier(const struct lanes *lanes, const struct op *op, uint32_t lane, uint32_t *id,
                         uint32_t *expected)
{
    const struct instruction *instruction = op->instruction;
    const struct place *sources = op->places + instruction->result_count;
    uint32_t first_thread = lanes->warp->index * lanes->warp->half_count * LANES + lanes->first_lane;
    if (instruction->op == OP_cluster_wait || instruction->op == OP_wgmma_commit) {
        *expected = instruction->op == OP_wgmma_commit ? WARPGROUP_WARPS * LANES : 0;
        *id = *expected ? FIRST_WARPGROUP_BARRIER + first_thread / *expected : CLUSTER_BARRIER;
        return true;
    }
    *id = (uint32_t)read_lane(lanes, sources[0], lane);
    *expected =
        source_count(instruction) - instruction->result_count == 2 ? (uint32_t)read_lane(lanes, sources[1], lane) : 0;
    return (*id < CLUSTER_BARRIER && *expected % LANES == 0) ||
           report_fault(lanes, op, lane, DIAG_ILLEGAL_INSTRUCTION,
                        "barrier %u with %u threads: barriers are 0 to 15, and counts are multiples of 32", *id,
                        *expected);
}

bool execute_barrier(struct warp *warp, const struct op *op, lanemask enabled)
{
    struct path *path = warp->current;
    if (enabled != path->mask)
        path_split(warp, path, path->mask & ~enabled)->pc++;
    warp->block->progressed = true;
    /* The halves of a wavefront are different PTX warps, and may name different barriers. */
    for (uint32_t half = 0; half < warp->half_count; half++) {
        if (!half_of(enabled, half))
            continue;
        uint32_t id, expected;
        if (!name_barrier(&warp->halves[half], op, lowest_bit(half_of(enabled, half)), &id, &expected))
            return false;
        if (path->state == PATH_AT_BARRIER && path->barrier != id)
            path = path_split(warp, path, enabled & lanes_of_half(half));
        path->state = PATH_AT_BARRIER;
        path->barrier = (uint8_t)id;
        path->only_waits = op->instruction->op == OP_bar_sync;
        warp->block->barriers[id].expected = expected;
        warp->block->barriers_used |= bit(id);
        NOTIFY(warp->block->grid, barrier_reached, warp, enabled & lanes_of_half(half), id);
    }
    if (warp->half_count == 1 && is_whole_at_plain_barrier(warp, path->barrier)) {
        warp->counted = warp->alive;
        warp->block->barriers[path->barrier].arrived += LANES;
        barrier_open_if_complete(warp, path->barrier);
    } else {
        count_arrivals(warp);
    }
    return true;
}
