/* The whole chip: handing out blocks, the loop over cycles, and the totals. */
#include <stdlib.h>

#include "sim/timing/model.h"

enum {
    VISITS_PER_PROGRESS_REPORT = 1 << 14,
    WATCH_CYCLES = 1 << 14, /* between two looks for a deadlock */
    STUCK_WATCHES = 3,
};

struct chip {
    struct model model;
    uint64_t block_count, next_placement, next_watch, ended_at_watch;
    uint32_t last_sm, stuck_watches, visits;
    uint32_t declined_room; /* the total room when the block scheduler last declined; 0 once it has placed a block */
    void *placement_state;
};

static void build(struct model *model)
{
    const struct config *config = model->config;
    model->sms = ARENA_NEW(&model->arena, struct sm *, config->sm_count);
    model->sm_wake = ARENA_NEW(&model->arena, uint64_t, config->sm_count);
    model->room = ARENA_NEW(&model->arena, uint32_t, config->sm_count);
    for (uint32_t i = 0; i < config->sm_count; i++) {
        model->sm_wake[i] = NEVER;
        model->total_room += model->room[i] = model->launch->occupancy.blocks;
    }
    units_configure(model);
    l2_create(model);
    dram_create(model);
}

static bool can_place(const struct chip *chip)
{
    return chip->model.total_room > chip->declined_room && chip->model.launch->run->next_block < chip->block_count;
}

static void place_block(struct chip *chip)
{
    struct model *model = &chip->model;
    struct run *run = model->launch->run;
    uint64_t block = run_block_at(run, run->next_block);
    uint32_t sm = choose_sm(model, chip->placement_state, block, chip->last_sm);
    chip->declined_room = sm == SIMTLAB_NONE ? model->total_room : 0;
    if (sm == SIMTLAB_NONE)
        return;
    run->next_block++;
    if (!model->sms[sm])
        model->sms[sm] = sm_create(model, sm);
    model->sms_in_use = max_u64(model->sms_in_use, sm + 1);
    chip->last_sm = sm;
    chip->next_placement = model->now + model->config->block_interval;
    sm_place_block(model, model->sms[sm], block);
}

/* Links the blocks that have not ended. With `taking`, the model gives them up. */
static struct block *list_resident_blocks(const struct model *model, bool taking)
{
    struct block *list = NULL;
    for (uint32_t i = model->sms_in_use; i-- > 0;) {
        for (uint32_t b = model->sms[i] ? model->launch->occupancy.blocks : 0; b-- > 0;) {
            struct timed_block *resident = &model->sms[i]->blocks[b];
            if (!resident->live_warps || block_is_done(resident->block))
                continue;
            resident->block->next = list;
            list = resident->block;
            if (taking)
                resident->block = NULL;
        }
    }
    return list;
}

static uint64_t count_blocks(const struct block *list)
{
    uint64_t blocks = 0;
    for (; list; list = list->next)
        blocks++;
    return blocks;
}

static bool is_stuck(struct chip *chip)
{
    struct block *blocks = list_resident_blocks(&chip->model, false);
    /* A block that has ended is not in the list to tell of its progress. */
    uint64_t ended = chip->model.launch->run->next_block - count_blocks(blocks);
    bool may_be_stuck = blocks && !can_place(chip) && ended == chip->ended_at_watch;
    chip->ended_at_watch = ended;
    chip->stuck_watches = may_be_stuck ? watch_for_stalemate(blocks, chip->stuck_watches) : 0;
    chip->next_watch = chip->model.now + WATCH_CYCLES;
    return chip->stuck_watches >= STUCK_WATCHES && !run_awaits_host(chip->model.launch->run, blocks);
}

/* Returns the next cycle in which something happens. */
static uint64_t run_cycle(struct chip *chip)
{
    struct model *model = &chip->model;
    uint64_t now = model->now, next = NEVER;
    calendar_run(&model->calendar, model, now);
    if (chip->next_placement <= now && can_place(chip))
        place_block(chip);
    for (uint32_t i = 0; i < model->sms_in_use; i++) {
        if (model->sm_wake[i] <= now) {
            sm_run_cycle(model, model->sms[i]);
            chip->visits++;
        }
        next = min_u64(next, model->sm_wake[i]);
    }
    if (can_place(chip))
        next = min_u64(next, max_u64(chip->next_placement, now + 1));
    return next == now + 1 ? next : min_u64(next, calendar_next(&model->calendar, now));
}

static bool has_work(const struct chip *chip)
{
    const struct model *model = &chip->model;
    if (model->resident_blocks || model->packets_in_flight || can_place(chip))
        return true;
    for (uint32_t i = 0; i < model->sms_in_use; i++)
        if (model->sms[i] && model->sms[i]->ldst.first)
            return true;
    return false;
}

static void simulate(void *context)
{
    struct chip *chip = context;
    struct model *model = &chip->model;
    struct run *run = model->launch->run;
    build(model);
    chip->placement_state = plugin_start(&model->launch->plugins->placement,
                                         setup_for_launch(&model->arena, model->launch->grid, SIMTLAB_NONE, 0));
    for (uint64_t next = run_cycle(chip); has_work(chip); next = run_cycle(chip)) {
        if (++chip->visits >= VISITS_PER_PROGRESS_REPORT) {
            chip->visits = 0;
            if (!run_report_progress(run, run->blocks_done, model->runner.warp_instructions, run->diag))
                arena_abandon(&model->arena);
        }
        if (next == NEVER || (model->now >= chip->next_watch && is_stuck(chip))) {
            run->exceeded_capacity = run->next_block < chip->block_count;
            if (run->exceeded_capacity)
                return;
            report_deadlock(list_resident_blocks(model, false), true, run->diag);
            arena_abandon(&model->arena);
        }
        model->now = next;
    }
}

/* The last cycle ends when the last scheduler's turn does. */
static uint64_t settle_schedulers(struct model *model)
{
    const struct config *config = model->config;
    uint64_t end = model->now + 1, idle_sms = config->sm_count;
    for (uint32_t i = 0; i < model->sms_in_use; i++)
        for (uint32_t s = 0; model->sms[i] && s < config->schedulers; s++)
            end = max_u64(end, model->sms[i]->schedulers[s].charged_until);
    for (uint32_t i = 0; i < model->sms_in_use; i++) {
        idle_sms -= model->sms[i] != NULL;
        for (uint32_t s = 0; model->sms[i] && s < config->schedulers; s++)
            scheduler_settle(model, model->sms[i], &model->sms[i]->schedulers[s], end);
    }
    model->tallies[model->no_pc].stalls[STALL_idle] += end * idle_sms * config->schedulers;
    model->tallies[model->no_pc].stalls[STALL_launch] = config->launch_overhead * config->sm_count * config->schedulers;
    return end;
}

static void add_up_sm(const struct model *model, const struct sm *sm, uint64_t *counters)
{
    uint64_t active = sm->active_cycles + (sm->block_count ? model->now + 1 - sm->active_since : 0);
    counters[CTR_active_cycles] = max_u64(counters[CTR_active_cycles], active);
    counters[CTR_sm_active_cycles_sum] += active;
    counters[CTR_ldst_busy_cycles] += sm->ldst.port.busy / TICKS_PER_CYCLE;
    counters[CTR_interconnect_busy_cycles] += max_u64(sm->ldst.to_l2.busy, sm->ldst.from_l2.busy) / TICKS_PER_CYCLE;
    for (uint32_t w = 0; w < model->launch->occupancy.warps; w++)
        if (sm->warps[w].number)
            counters[CTR_resident_warp_cycles] += model->now + 1 - sm->warps[w].placed_at;
}

static void add_up(struct model *model)
{
    const struct config *config = model->config;
    uint64_t *counters = model->tallies[model->no_pc].counters;
    counters[CTR_cycles] = settle_schedulers(model) + config->launch_overhead;
    for (uint32_t i = 0; i < model->sms_in_use; i++)
        if (model->sms[i])
            add_up_sm(model, model->sms[i], counters);
    counters[CTR_ldst_busy_cycles] /= config->sm_count;
    counters[CTR_interconnect_busy_cycles] /= config->sm_count;
    counters[CTR_alu_busy_cycles] = pipe_busy_cycles(model, PIPE_ALU);
    counters[CTR_int_busy_cycles] = pipe_busy_cycles(model, PIPE_INT);
    counters[CTR_fp64_busy_cycles] = pipe_busy_cycles(model, PIPE_FP64);
    counters[CTR_sfu_busy_cycles] = pipe_busy_cycles(model, PIPE_SFU);
    counters[CTR_tensor_busy_cycles] = pipe_busy_cycles(model, PIPE_TENSOR);
    counters[CTR_dram_busy_cycles] = dram_busy_cycles(model);
    for (uint32_t i = 0; i < config->l2_slices; i++)
        counters[CTR_l2_busy_cycles] =
            max_u64(counters[CTR_l2_busy_cycles], model->slices[i].port.busy / TICKS_PER_CYCLE);
}

static void destroy_blocks(const struct model *model)
{
    for (uint32_t i = 0; i < model->sms_in_use; i++)
        for (uint32_t b = 0; model->sms[i] && b < model->launch->occupancy.blocks; b++)
            if (model->sms[i]->blocks[b].block)
                block_destroy(model->sms[i]->blocks[b].block);
}

static bool run_chip(struct chip *chip)
{
    struct model *model = &chip->model;
    struct run *run = model->launch->run;
    struct grid *grid = model->launch->grid;
    const struct observer footprints = footprint_observer(model), counting = counting_observer(model),
                          copies = copies_observer(model);
    grid->observers[grid->observer_count++] = &footprints;
    grid->observers[grid->observer_count++] = &counting;
    grid->observers[grid->observer_count++] = &copies;
    observers_subscribe(grid);
    if (model->watcher)
        model->watcher->started(model->watcher->context, grid, model->machine, &model->launch->occupancy);
    bool finished = arena_run(&model->arena, run->diag, simulate, chip);
    if (model->watcher)
        model->watcher->ended(model->watcher->context, model->now);
    grid->observer_count -= 3;
    observers_subscribe(grid);
    run_collect(run, &model->runner);
    if (run->exceeded_capacity) {

        struct block *blocks = list_resident_blocks(model, true);
        run->blocks_done = run->next_block - count_blocks(blocks);
        return run_functionally(run, blocks);
    }
    if (finished || diag_stopped_kernel(run->diag->kind))
        add_up(model);
    return finished;
}

bool run_timed(const struct timed_launch *launch)
{
    const struct config *config = launch->grid->config;
    struct chip *chip = calloc(1, sizeof *chip);
    if (!chip)
        return diag_no_memory(launch->run->diag);
    chip->block_count = dim3_volume(launch->grid->size);
    chip->last_sm = config->sm_count - 1;
    chip->next_watch = WATCH_CYCLES;
    chip->model.launch = launch;
    chip->model.config = config;
    chip->model.machine = launch->machine;
    chip->model.watcher = launch->watcher;
    chip->model.tallies = launch->tallies;
    chip->model.no_pc = launch->machine->program->size;
    bool finished = l2_prepare_contents(launch) && run_chip(chip);
    destroy_blocks(&chip->model);
    arena_free(&chip->model.arena);
    free(chip);
    return finished;
}
