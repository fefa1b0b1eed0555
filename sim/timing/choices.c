/* What the warp and block schedulers are shown, and the checks on what they choose. */
#include <inttypes.h>

#include "sim/timing/chip.h"

enum { MAX_DECLINED_TURNS = 1000000 };

struct warp_question {
    struct simtlab_warp_choice choice;
    struct model *model;
    const struct scheduler *scheduler;
};

static uint32_t count_waiting(const struct block *block)
{
    uint32_t waiting = 0;
    for (uint32_t w = 0; w < block->warp_count; w++)
        waiting += block->warps[w].alive && !block->warps[w].current;
    return waiting;
}

/* A warp executes a region's PTX as it enters it, so its lanes are remembered from then. */
static void show_next_instruction(const struct model *model, const struct timed_warp *warp, struct simtlab_warp *shown)
{
    const struct instruction *instruction = model->machine->program->sites[warp->next->pc].instruction;
    shown->pc = warp->next->pc;
    shown->lanes = warp->entered ? warp->region_lanes : warp->warp->current->mask;
    shown->kind = warp->next->unit <= UNIT_SCALAR ? SIMTLAB_ARITHMETIC : plugin_kind(kind_of(instruction));
    shown->uses_l1 = warp->next->unit == UNIT_MEMORY && instruction->space != SPACE_SHARED;
}

static const struct simtlab_warp *show_warp(const struct simtlab_warp_choice *choice, uint32_t index)
{
    const struct warp_question *question = (const struct warp_question *)choice;
    struct model *model = question->model;
    if (index >= MAX_SCHEDULER_WARPS || !(choice->resident & bit(index)))
        plugin_fail(&model->arena, &model->launch->plugins->scheduler, "asked about warp %u, which is not resident",
                    index);
    struct timed_warp *warp = question->scheduler->warps[index];
    warp->shown = (struct simtlab_warp){.block = warp->warp->block->number,
                                        .index = warp->warp->index,
                                        .block_warps = warp->block->live_warps,
                                        .block_waiting = count_waiting(warp->warp->block),
                                        .in_flight = warp->operations_in_flight,
                                        .placed_at = warp->placed_at,
                                        .ready_at = warp->wait.until,
                                        .issued = warp->issued,
                                        .pc = warp->wait.pc,
                                        .kind = SIMTLAB_BARRIER};
    if (warp->next)
        show_next_instruction(model, warp, &warp->shown);
    return &warp->shown;
}

uint32_t choose_warp(struct model *model, const struct sm *sm, struct scheduler *scheduler, uint64_t eligible)
{
    const struct plugin *plugin = &model->launch->plugins->scheduler;
    struct warp_question question = {
        {eligible, scheduler->resident, scheduler->long_wait, scheduler->age, model->now, show_warp}, model, scheduler};
    uint32_t warp = plugin->warps.pick(scheduler->policy_state, &question.choice);
    if (warp < MAX_SCHEDULER_WARPS && eligible & bit(warp))
        scheduler->declined_turns = 0;
    else if (warp != SIMTLAB_NONE)
        plugin_fail(&model->arena, plugin,
                    "chose warp %u, which is not ready: in cycle %" PRIu64 " the ready mask of scheduler %u of SM %u "
                    "was 0x%" PRIx64,
                    warp, model->now, scheduler->index, sm->index, eligible);
    else if (++scheduler->declined_turns == MAX_DECLINED_TURNS)
        plugin_fail(&model->arena, plugin,
                    "chose no warp in %d turns in a row on SM %u; it may be holding back a warp that the others wait "
                    "for, as at a barrier",
                    MAX_DECLINED_TURNS, sm->index);
    return warp;
}

uint32_t choose_sm(struct model *model, const struct placement *placement, uint64_t block)
{
    const struct plugin *plugin = &model->launch->plugins->placement;
    const struct simtlab_block_choice choice = {
        block,           model->now,        model->config->sm_count, model->launch->occupancy.blocks,
        placement->room, placement->last_sm};
    uint32_t sm = plugin->blocks.pick(placement->policy_state, &choice);
    if (sm == SIMTLAB_NONE) {
        if (placement->total_room == choice.sm_count * choice.capacity)
            plugin_fail(&model->arena, plugin, "chose no SM for block %" PRIu64 ", although the chip is empty", block);
    } else if (sm >= choice.sm_count) {
        plugin_fail(&model->arena, plugin, "chose SM %u, and the chip has SMs 0 to %u", sm, choice.sm_count - 1);
    } else if (!placement->room[sm]) {
        plugin_fail(&model->arena, plugin, "chose SM %u for block %" PRIu64 ", but that SM is full", sm, block);
    }
    return sm;
}
