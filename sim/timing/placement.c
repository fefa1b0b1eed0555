/* Hands out blocks. The SMs tell when each block ended, and its successor is placed, as of then, before the next
 * window; that is early enough, since it cannot issue before block.latency has passed. */
#include "sim/timing/chip.h"

void placement_create(struct chip *chip)
{
    struct model *model = &chip->model;
    struct placement *placement = &chip->placement;
    placement->room = ARENA_NEW(&model->arena, uint32_t, model->config->sm_count);
    placement->last_sm = model->config->sm_count - 1;
    for (uint32_t i = 0; i < model->config->sm_count; i++)
        placement->total_room += placement->room[i] = model->launch->occupancy.blocks;
    placement->policy_state = plugin_start(&model->launch->plugins->placement,
                                           setup_for_launch(&model->arena, model->launch->grid, SIMTLAB_NONE, 0));
}

bool has_blocks_to_place(const struct chip *chip)
{
    return chip->model.launch->run->next_block < chip->placement.end;
}

uint64_t next_placement(const struct chip *chip)
{
    const struct placement *placement = &chip->placement;
    uint32_t known = placement->vacancies.count;
    bool has_room = placement->total_room > placement->declined_room;
    if (!has_blocks_to_place(chip) || (!has_room && !known))
        return NEVER;
    return max_u64(port_free_cycle(&placement->port), has_room ? 0 : placement->vacancies.items[known - 1].from);
}

static void count_room(struct placement *placement, uint64_t now)
{
    for (; placement->vacancies.count; placement->vacancies.count--) {
        const struct vacancy *first = &placement->vacancies.items[placement->vacancies.count - 1];
        if (first->from > now)
            return;
        first->block->is_taken = false;
        placement->room[first->sm]++;
        placement->total_room++;
    }
}

static void place_block(struct chip *chip, uint64_t now)
{
    struct model *model = &chip->model;
    struct placement *placement = &chip->placement;
    struct run *run = model->launch->run;
    count_room(placement, now);
    model->now = now;
    uint32_t sm = choose_sm(model, placement, run_block_at(run, run->next_block));
    placement->declined_room = sm == SIMTLAB_NONE ? placement->total_room : 0;
    if (sm == SIMTLAB_NONE)
        return;
    if (!model->sms[sm])
        model->sms[sm] = sm_create(model, sm);
    chip->sms_in_use = max_u64(chip->sms_in_use, sm + 1);
    placement->room[sm]--;
    placement->total_room--;
    placement->last_sm = sm;
    const struct config *config = model->config;
    port_occupy(&placement->port, now, config->block_interval * TICKS_PER_CYCLE * 100 / config->block_efficiency);
    struct timed_block *block = sm_place_block(model, model->sms[sm], run->next_block++);
    if (chip->is_in_lock_step)
        sm_start_block(model, block);
}

void place_blocks(struct chip *chip, uint64_t through)
{
    for (uint64_t now; (now = next_placement(chip)) <= through;)
        place_block(chip, now);
}

void take_vacancies(struct chip *chip, struct model *from)
{
    struct placement *placement = &chip->placement;
    struct run *run = chip->model.launch->run;
    run->blocks_done += from->vacancies.count;
    for (uint32_t i = 0; i < from->vacancies.count && run->next_block < dim3_volume(run->grid->size); i++) {
        struct vacancy *at = LIST_ADD(&chip->model.arena, placement->vacancies);
        for (; at > placement->vacancies.items && at[-1].from < from->vacancies.items[i].from; at--)
            *at = at[-1];
        *at = from->vacancies.items[i];
    }
    from->vacancies.count = 0;
}
