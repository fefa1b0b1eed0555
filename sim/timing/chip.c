/* A launch from its first window to its last, and the watch for a deadlock. */
#include "sim/timing/chip.h"

#include <stdlib.h>

enum {
    VISITS_PER_PROGRESS_REPORT = 1 << 14,
    WATCH_CYCLES = 1 << 14, /* between two looks for a deadlock */
    STUCK_WATCHES = 3,
};

static void build(struct chip *chip)
{
    struct model *model = &chip->model;
    const struct config *config = model->config;
    model->partitions = config->l2_slices == config->dram_channels ? config->l2_slices : 1;
    uint32_t parts = model->partitions + config->sm_count;
    model->sms = ARENA_NEW(&model->arena, struct sm *, config->sm_count);
    model->parts = ARENA_NEW(&model->arena, struct part *, parts);
    model->wakes = ARENA_NEW(&model->arena, uint64_t, parts);
    for (uint32_t i = 0; i < parts; i++)
        model->wakes[i] = NEVER;
    if (!chip->is_in_lock_step)
        model->is_ordered = find_ordered_regions(&model->arena, model->launch->grid->code, model->machine);
    units_configure(model);
    l2_create(model);
    dram_create(model);
    placement_create(chip);
    sampling_start(chip);
    windows_configure(chip);
}

/* Links the blocks that have not ended. With `taking`, the model gives them up. */
static struct block *list_resident_blocks(const struct model *model, bool taking)
{
    struct block *list = NULL;
    for (uint32_t i = model->config->sm_count; i-- > 0;) {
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

static void start_placed_blocks(struct model *model)
{
    for (uint32_t i = 0; i < model->config->sm_count; i++)
        for (uint32_t b = 0; model->sms[i] && b < model->launch->occupancy.blocks; b++)
            if (model->sms[i]->blocks[b].is_unstarted)
                sm_start_block(model, &model->sms[i]->blocks[b]);
}

static bool is_stuck(struct chip *chip)
{
    start_placed_blocks(&chip->model);
    struct block *blocks = list_resident_blocks(&chip->model, false);
    /* A block that has ended is not in the list to tell of its progress. */
    uint64_t ended = chip->model.launch->run->next_block - count_blocks(blocks);
    bool may_be_stuck = blocks && next_placement(chip) == NEVER && ended == chip->ended_at_watch;
    chip->ended_at_watch = ended;
    chip->stuck_watches = may_be_stuck ? watch_for_stalemate(blocks, chip->stuck_watches) : 0;
    chip->next_watch = chip->window.end + WATCH_CYCLES;
    return chip->stuck_watches >= STUCK_WATCHES && !run_awaits_host(chip->model.launch->run, blocks);
}

static bool has_work(const struct chip *chip)
{
    const struct run *run = chip->model.launch->run;
    return chip->busy_sms || run->blocks_done < run->next_block || has_blocks_to_place(chip);
}

static void check_in_with_host(struct chip *chip)
{
    struct model *model = &chip->model;
    const struct run *run = model->launch->run;
    if (!run_check_limit(run, chip->warp_instructions, NULL, run->diag)) {
        const struct block *running = list_resident_blocks(model, false);
        if (running)
            describe_running(running, run->diag);
        arena_abandon(&model->arena);
    }
    if (chip->visits < chip->next_report)
        return;
    chip->next_report = chip->visits + VISITS_PER_PROGRESS_REPORT;
    if (!run_report_progress(run, run->blocks_done, chip->warp_instructions, run->diag))
        arena_abandon(&model->arena);
}

static void simulate(void *context)
{
    struct chip *chip = context;
    struct model *model = &chip->model;
    struct run *run = model->launch->run;
    build(chip);
    while (has_work(chip)) {
        if ((chip->window.end > chip->next_watch && is_stuck(chip)) || !window_open(chip)) {
            chip->stuck_watches = 0;
            if (sampling_give_up(chip))
                continue;
            run->exceeded_capacity = has_blocks_to_place(chip);
            if (run->exceeded_capacity)
                return;
            report_deadlock(list_resident_blocks(model, false), true, run->diag);
            arena_abandon(&model->arena);
        }
        place_blocks(chip, chip->window.start);
        window_run(chip);
        sampling_follow(chip);
        check_in_with_host(chip);
    }
    finish_partitions(chip);
}

static void destroy_blocks(const struct model *model)
{
    for (uint32_t i = 0; model->sms && i < model->config->sm_count; i++)
        for (uint32_t b = 0; model->sms[i] && b < model->launch->occupancy.blocks; b++)
            if (model->sms[i]->blocks[b].block)
                block_destroy(model->sms[i]->blocks[b].block);
}

/* The model's observers want only instructions, which reach them through the watchers. Left out of the count, they keep
 * none of the interpreter's short cuts from being taken. */
static void subscribe(struct grid *grid, const struct machine *machine)
{
    uint32_t footprints = grid->observer_count;
    grid->observers[grid->observer_count++] = &footprint_observer;
    grid->observers[grid->observer_count++] = &counting_observer;
    grid->observers[grid->observer_count++] = &copies_observer;
    observers_subscribe(grid);
    grid->observer_count = footprints;
    for (uint32_t pc = 0; pc < machine->program->size; pc++)
        if (machine->sites[pc].unit != UNIT_MEMORY && machine->sites[pc].unit != UNIT_CONSTANT)
            grid->watchers[pc] &= ~bit(footprints);
}

static bool run_chip(struct chip *chip)
{
    struct model *model = &chip->model;
    struct run *run = model->launch->run;
    struct grid *grid = model->launch->grid;
    subscribe(grid, model->machine);
    if (model->watcher)
        model->watcher->started(model->watcher->context, grid, model->machine, &model->launch->occupancy);
    bool finished = arena_run(&model->arena, run->diag, simulate, chip);
    dismiss_helpers(chip);
    model->now = last_cycle(chip);
    if (model->watcher)
        model->watcher->ended(model->watcher->context, model->now);
    observers_subscribe(grid);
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
    struct chip *chip = calloc(1, sizeof *chip);
    if (!chip)
        return diag_no_memory(launch->run->diag);
    chip->is_in_lock_step = launch->watcher || launch->grid->observer_count || launch->run->options->shuffles;
    chip->threads = chip->is_in_lock_step ? 1 : run_thread_count(launch->run);
    chip->next_watch = WATCH_CYCLES;
    chip->next_report = VISITS_PER_PROGRESS_REPORT;
    chip->model.launch = launch;
    chip->model.config = launch->grid->config;
    chip->model.machine = launch->machine;
    chip->model.watcher = launch->watcher;
    chip->model.tallies = launch->tallies;
    chip->model.no_pc = launch->machine->program->size;
    bool finished = l2_prepare_contents(launch) && run_chip(chip);
    destroy_blocks(&chip->model);
    for (uint32_t i = 1; i < chip->model_count; i++)
        arena_free(&chip->models[i]->arena);
    arena_free(&chip->model.arena);
    free(chip);
    return finished;
}
