/* A block on its way to an SM: it is placed, its threads get their state, and its warps join their schedulers. */
#include <string.h>

#include "sim/timing/model.h"

struct sm *sm_create(struct model *model, uint32_t index)
{
    const struct occupancy *occupancy = &model->launch->occupancy;
    struct sm *sm = ARENA_NEW(&model->arena, struct sm, 1);
    sm->index = index;
    sm->wake = NEVER;
    part_create(model, &sm->part, model->partitions + index);
    if (model->machine->program->routines.items[0].function->params.count)
        sm->parameters_at = model->now + model->config->parameter_latency;
    sm->schedulers = ARENA_NEW(&model->arena, struct scheduler, model->config->schedulers);
    sm->warps = ARENA_NEW(&model->arena, struct timed_warp, occupancy->warps);
    sm->blocks = ARENA_NEW(&model->arena, struct timed_block, occupancy->blocks);
    for (uint32_t s = 0; s < model->config->schedulers; s++)
        scheduler_create(model, sm, s);
    ldst_create(model, sm);
    return sm;
}

enum { MAX_SHUFFLED_DELAY = 1024 }; /* cycles; enough for one warp to be a memory access ahead of another */

static void start_warp(struct model *model, struct timed_block *block, struct warp *state)
{
    struct sm *sm = block->sm;
    struct timed_warp *warp = &sm->warps[state->slot];
    uint64_t shuffled_delay =
        run_permute(model->launch->run, block->position * block->live_warps + state->index, 0, MAX_SHUFFLED_DELAY);
    struct wait start = {max_u64(block->arrival.at, sm->parameters_at) + shuffled_delay, model->no_pc, STALL_idle};
    if (!warp->scoreboard) {
        warp->scoreboard = ARENA_NEW(&model->arena, struct wait, model->machine->scoreboard_size);
        warp->accesses = ARENA_NEW(&model->arena, struct recorded_access, model->machine->most_accesses);
    }
    memset(warp->scoreboard, 0, model->machine->scoreboard_size * sizeof *warp->scoreboard);
    *warp = (struct timed_warp){
        .warp = state,
        .sm = sm,
        .scheduler = &sm->schedulers[state->slot % model->config->schedulers],
        .block = block,
        .index = state->slot / model->config->schedulers,
        .placed_at = block->placed_at,
        .earliest = start,
        .wait = start,
        .scoreboard = warp->scoreboard,
        .accesses = warp->accesses,
    };
    state->owner = warp;
}

void sm_start_block(struct model *model, struct timed_block *block)
{
    uint32_t slots[LANES];
    if (!block->block && !(block->block = block_create(model->launch->grid))) {
        diag_no_memory(&model->runner.fault);
        stop_at_fault(model);
    }
    block->is_unstarted = false;
    block->live_warps = block->block->warp_count;
    for (uint32_t w = 0; w < block->live_warps; w++)
        slots[w] = (uint32_t)(block - block->sm->blocks) * block->live_warps + w;
    block_start(block->block, &model->runner, run_block_at(model->launch->run, block->position), block->sm->index,
                slots);
    if (model->watcher)
        model->watcher->block_placed(model->watcher->context, block->placed_at, block->block);
    for (uint32_t w = 0; w < block->live_warps; w++)
        start_warp(model, block, &block->block->warps[w]);
}

static void admit_warp(struct model *model, struct timed_warp *warp)
{
    const struct simtlab_warp_scheduler *policy = &model->launch->plugins->scheduler.warps;
    struct scheduler *scheduler = warp->scheduler;
    scheduler_settle(model, warp->sm, scheduler, warp->placed_at);
    scheduler->warps[warp->index] = warp;
    scheduler->age[warp->index] = warp->number = ++warp->sm->next_age;
    scheduler->resident |= bit(warp->index);
    if (model->config->warp_interval)
        warp->earliest.until +=
            port_occupy(&warp->sm->warp_starts, model->now, model->config->warp_interval * TICKS_PER_CYCLE) -
            model->now;
    if (policy->placed)
        policy->placed(scheduler->policy_state, warp->index);
    warp_fetch(model, warp);
}

static void admit_block(struct model *model, struct event *arrival)
{
    struct timed_block *block = (struct timed_block *)arrival;
    struct sm *sm = block->sm;
    if (block->is_unstarted)
        sm_start_block(model, block);
    if (sm->block_count++ == 0)
        sm->counted_until = max_u64(sm->counted_until, block->placed_at);
    model->newly_busy_sms += !sm->is_busy;
    sm->is_busy = true;
    for (uint32_t w = 0; w < block->block->warp_count; w++)
        admit_warp(model, block->block->warps[w].owner);
}

struct timed_block *sm_place_block(struct model *model, struct sm *sm, uint64_t position)
{
    struct timed_block *block = sm->blocks;
    while (block->is_taken)
        block++;
    *block = (struct timed_block){
        .arrival = {NULL, model->now + model->config->block_latency, order_of(model->now, 0), admit_block},
        .sm = sm,
        .block = block->block,
        .position = position,
        .placed_at = model->now,
        .is_taken = true,
        .is_unstarted = true,
    };
    calendar_add(&sm->part.calendar, &block->arrival);
    model->wakes[sm->part.number] = min_u64(model->wakes[sm->part.number], block->arrival.at);
    return block;
}
