/* A block's storage, and the special registers that tell its threads who they are. */
#include <stdlib.h>
#include <string.h>

#include "sim/exec/control.h"
#include "sim/exec/observer.h"

enum { VECTOR_ALIGNMENT = 64, RESERVED_SHARED_END = 288 };
/* Compiled code moves whole rows of shared memory, even if the lanes that are switched off lie outside it. */
enum { SHARED_MARGIN = 16 * LANES };

struct dim3 thread_index(const struct warp *warp, uint32_t lane)
{
    return dim3_index(warp->index * warp->half_count * LANES + lane, warp->block->size);
}

static uint32_t component(struct dim3 vector, uint32_t axis)
{
    return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}

static uint64_t special_value(const struct lanes *lanes, enum special id, uint32_t lane)
{
    const struct warp *warp = lanes->warp;
    const struct grid *grid = warp->block->grid;
    uint64_t cycles = grid->start_cycle + warp->clock;
    switch (id) {
    case SPECIAL_tid_x ... SPECIAL_tid_z:
        return component(thread_index(warp, lanes->first_lane + lane), id - SPECIAL_tid_x);
    case SPECIAL_ntid_x ... SPECIAL_ntid_z: return component(grid->block_size, id - SPECIAL_ntid_x);
    case SPECIAL_ctaid_x ... SPECIAL_ctaid_z: return component(warp->block->index, id - SPECIAL_ctaid_x);
    case SPECIAL_nctaid_x ... SPECIAL_nctaid_z: return component(grid->size, id - SPECIAL_nctaid_x);
    case SPECIAL_laneid: return lane;
    case SPECIAL_lanemask_eq: return bit(lane);
    case SPECIAL_lanemask_lt: return low_bits(lane);
    case SPECIAL_lanemask_le: return low_bits(lane + 1);
    case SPECIAL_lanemask_gt: return ~low_bits(lane + 1);
    case SPECIAL_lanemask_ge: return ~low_bits(lane);
    case SPECIAL_warpid: return warp->slot * warp->half_count + lanes->first_lane / LANES;
    case SPECIAL_nwarpid: return grid->config->max_warps * warp->half_count;
    case SPECIAL_smid: return warp->block->sm;
    case SPECIAL_nsmid: return grid->config->sm_count;
    case SPECIAL_gridid: return grid->number;
    case SPECIAL_dynamic_smem_size: return grid->dynamic_shared_bytes;
    case SPECIAL_total_smem_size:
        return round_up(grid->shared_bytes - grid->code->program->reserved_shared_bytes, grid->config->shared_unit);
    case SPECIAL_aggr_smem_size: return grid->shared_bytes;
    case SPECIAL_reserved_smem_end: return RESERVED_SHARED_END;
    case SPECIAL_reserved_smem_cap: return grid->code->program->reserved_shared_bytes;
    case SPECIAL_reserved_smem_begin:
    case SPECIAL_current_graph_exec:
    case SPECIAL_pm0 ... SPECIAL_pm7_64:
    case SPECIAL_reserved_smem_0:
    case SPECIAL_reserved_smem_1: return 0;
    case SPECIAL_envreg0 ... SPECIAL_envreg15: return grid->environment[id - SPECIAL_envreg0];
    case SPECIAL_clock:
    case SPECIAL_clock64: return cycles;
    case SPECIAL_clock_hi: return cycles >> 32;
    case SPECIAL_globaltimer_hi: return cycles * 1000 / grid->config->core_mhz >> 32;
    default: return cycles * 1000 / grid->config->core_mhz;
    }
}

static inline void fill_with(const struct lanes *lanes, const struct special_slot *slot, uint64_t value)
{
    void *data = lanes->banks[BANK_SPECIALS] + slot->offset;
    if (special_info[slot->id].bits == 64)
        for (uint32_t lane = 0; lane < LANES; lane++)
            ((uint64_t *)data)[lane] = value;
    else
#pragma GCC unroll 32
        for (uint32_t lane = 0; lane < LANES; lane++)
            ((uint32_t *)data)[lane] = (uint32_t)value;
}

static inline void fill_specials(const struct lanes *lanes, enum variance variance)
{
    const struct code *code = lanes->warp->block->grid->code;
    for (uint32_t i = 0; i < code->specials[variance].count; i++) {
        const struct special_slot *slot = &code->specials[variance].items[i];
        if (variance != VARIES_BY_LANE)
            fill_with(lanes, slot, special_value(lanes, slot->id, 0));
        for (uint32_t lane = 0; variance == VARIES_BY_LANE && lane < LANES; lane++)
            ((uint32_t *)(lanes->banks[BANK_SPECIALS] + slot->offset))[lane] =
                (uint32_t)special_value(lanes, slot->id, lane);
    }
}

void refresh_clocks(struct lanes *lanes)
{
    fill_specials(lanes, VARIES_IN_TIME);
}

static bool create_warp(struct block *block, uint32_t index, char *specials)
{
    const struct grid *grid = block->grid;
    struct warp *warp = &block->warps[index];
    warp->block = block;
    warp->index = index;
    warp->half_count = grid->config->warp_size / LANES;
    warp->paths = malloc((grid->config->warp_size + 1) * sizeof *warp->paths);
    warp->kernel_frame = frame_create(warp, 0);
    uint32_t frame_bytes = grid->code->program->routines.items[0].function->frame_bytes;
    for (uint32_t half = 0; half < warp->half_count; half++) {
        warp->halves[half] = (struct lanes){
            .banks = {[BANK_CONSTANTS] = grid->code->constants,
                      [BANK_SPECIALS] = specials + half * grid->code->special_bytes},
            .shared = block->shared,
            .shared_bytes = grid->shared_bytes,
            .first_lane = half * LANES,
            .warp = warp,
        };
        fill_specials(&warp->halves[half], VARIES_BY_LAUNCH);
        fill_specials(&warp->halves[half], VARIES_BY_LANE);
    }
    if (!warp->paths || !warp->kernel_frame)
        return false;
    return reserve_local_memory(warp, frame_bytes);
}

struct block *block_create(const struct grid *grid)
{
    uint32_t warp_count = divide_up(dim3_volume(grid->block_size), grid->config->warp_size);
    size_t header_bytes = sizeof(struct block) + warp_count * sizeof(struct warp) + SHARED_MARGIN;
    size_t shared_bytes = round_up(grid->shared_bytes, VECTOR_ALIGNMENT) + SHARED_MARGIN;
    size_t special_bytes = grid->code->special_bytes * (grid->config->warp_size / LANES);
    struct block *block = calloc(1, header_bytes + VECTOR_ALIGNMENT + shared_bytes + warp_count * special_bytes);
    if (!block)
        return NULL;
    char *after_header = (char *)block + header_bytes;
    block->grid = grid;
    block->size = grid->block_size;
    block->warp_count = warp_count;
    block->shared = after_header + -(uintptr_t)after_header % VECTOR_ALIGNMENT;
    for (uint32_t w = 0; w < warp_count; w++) {
        if (!create_warp(block, w, block->shared + shared_bytes + w * special_bytes)) {
            block_destroy(block);
            return NULL;
        }
    }
    return block;
}

void block_destroy(struct block *block)
{
    for (struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        warp_abandon(warp);
        for (uint32_t half = 0; half < MAX_HALVES; half++)
            free(warp->halves[half].local);
        free(warp->kernel_frame);
        free(warp->paths);
    }
    free(block->workspace);
    free(block);
}

static void start_warp(struct warp *warp, uint64_t threads_left, uint32_t frame_bytes)
{
    warp->alive = low_bits(min_u64(threads_left, warp->half_count * LANES));
    warp->paths[0] = (struct path){.mask = warp->alive, .frame = warp->kernel_frame};
    warp->current = warp->alive ? warp->paths : NULL;
    warp->path_count = warp->alive != 0;
    warp->counted = warp->awaiting_lanes = warp->clock = 0;
    warp->loops = warp->futile_checks = warp->local_used = 0;
    warp->polled = warp->wrote = warp->is_compiled = false;
    warp->kernel_frame->local_top = frame_bytes;
}

/* What most kernels need none of. */
static void clear_warp(struct warp *warp)
{
    const struct frame_layout *layout = warp->block->grid->code->layouts;
    memset(warp->last_errors, 0, sizeof warp->last_errors);
    /* This only clears: the room was made with the block. */
    reserve_local_memory(warp, warp->kernel_frame->local_top);
    for (uint32_t half = 0; half < warp->half_count; half++) {
        if (layout->needs_clearing)
            memset(warp->kernel_frame->registers[half], 0, layout->register_bytes);
        fill_specials(&warp->halves[half], VARIES_BY_WARP);
    }
}

static void start_warps(struct block *block, const uint32_t *slots)
{
    const struct code *code = block->grid->code;
    uint32_t frame_bytes = code->program->routines.items[0].function->frame_bytes;
    bool clears =
        frame_bytes || code->program->builtins || code->layouts->needs_clearing || code->specials[VARIES_BY_WARP].count;
    uint64_t threads = dim3_volume(block->size), warp_size = block->grid->config->warp_size;
    block->live_halves = divide_up(threads, LANES);
    for (uint32_t w = 0; w < block->warp_count; w++) {
        block->warps[w].slot = slots ? slots[w] : w;
        start_warp(&block->warps[w], threads - min_u64(threads, w * warp_size), frame_bytes);
        if (clears)
            clear_warp(&block->warps[w]);
    }
    for (uint32_t i = 0; i < code->specials[VARIES_BY_BLOCK].count; i++) {
        const struct special_slot *slot = &code->specials[VARIES_BY_BLOCK].items[i];
        uint64_t value = special_value(block->warps->halves, slot->id, 0);
        for (const struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
            for (uint32_t half = 0; half < warp->half_count; half++)
                fill_with(&warp->halves[half], slot, value);
    }
}

/* A short block's threads are packed into its first warps, and the others have nothing to do. */
static void fit_to_edge(struct block *block)
{
    const struct grid *grid = block->grid;
    const uint32_t *shortfall = grid->environment + ENV_SHORTFALL;
    struct dim3 size = {grid->block_size.x - (block->index.x + 1 == grid->size.x ? shortfall[0] : 0),
                        grid->block_size.y - (block->index.y + 1 == grid->size.y ? shortfall[1] : 0),
                        grid->block_size.z - (block->index.z + 1 == grid->size.z ? shortfall[2] : 0)};
    if (size.x == block->size.x && size.y == block->size.y && size.z == block->size.z)
        return;
    block->size = size;
    for (struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
        for (uint32_t half = 0; half < warp->half_count; half++)
            fill_specials(&warp->halves[half], VARIES_BY_LANE);
}

/* Whatever a thread reads before writing is zero, so that results do not depend on which block ran before. */
void block_start(struct block *block, struct runner *runner, uint64_t number, uint32_t sm, const uint32_t *slots)
{
    const struct grid *grid = block->grid;
    block->runner = runner;
    block->number = number;
    block->index = dim3_index(number, grid->size);
    block->sm = sm;
    fit_to_edge(block);
    block->woken = 0;
    block->progressed = true;
    FOR_EACH_BIT (id, block->barriers_used)
        block->barriers[id] = (struct barrier){0};
    memset(block->shared, 0, grid->shared_bytes);
    start_warps(block, slots);
    NOTIFY(grid, block_started, block);
}
