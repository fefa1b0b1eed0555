/* What is counted once the last cycle is known. */
#include <assert.h>

#include "sim/timing/chip.h"

/* The last cycle ends when the last scheduler's turn does. */
static uint64_t settle_schedulers(struct model *model)
{
    const struct config *config = model->config;
    uint64_t end = model->now + 1, idle_sms = config->sm_count;
    for (uint32_t i = 0; i < config->sm_count; i++)
        for (uint32_t s = 0; model->sms[i] && s < config->schedulers; s++)
            end = max_u64(end, model->sms[i]->schedulers[s].charged_until);
    for (uint32_t i = 0; i < config->sm_count; i++) {
        idle_sms -= model->sms[i] != NULL;
        for (uint32_t s = 0; model->sms[i] && s < config->schedulers; s++)
            scheduler_settle(model, model->sms[i], &model->sms[i]->schedulers[s], end);
    }
    model->tallies[model->no_pc].stalls[STALL_idle] += end * idle_sms * config->schedulers;
    model->tallies[model->no_pc].stalls[STALL_launch] = config->launch_overhead * config->sm_count * config->schedulers;
    return end;
}

static void add_up_sm(const struct model *model, const struct sm *sm, uint64_t end, uint64_t *counters)
{
    uint64_t active = sm->active_cycles + (sm->block_count ? end - sm->counted_until : 0);
    counters[CTR_active_cycles] = max_u64(counters[CTR_active_cycles], active);
    counters[CTR_sm_active_cycles_sum] += active;
    counters[CTR_ldst_busy_cycles] += sm->ldst.port.busy / TICKS_PER_CYCLE;
    counters[CTR_interconnect_busy_cycles] += max_u64(sm->ldst.to_l2.busy, sm->ldst.from_l2.busy) / TICKS_PER_CYCLE;
    for (uint32_t w = 0; w < model->launch->occupancy.warps; w++)
        if (sm->warps[w].number)
            counters[CTR_resident_warp_cycles] += end - sm->warps[w].placed_at;
}

void add_up_to(const struct model *model, uint64_t end, struct tally *tallies)
{
    const struct config *config = model->config;
    uint64_t *counters = tallies[model->no_pc].counters;
    assert(config->sm_count);
    count_from_stretches(model->machine->program, tallies);
    for (uint32_t i = 0; i < config->sm_count; i++)
        if (model->sms[i])
            add_up_sm(model, model->sms[i], end, counters);
    counters[CTR_ldst_busy_cycles] /= config->sm_count;
    counters[CTR_interconnect_busy_cycles] /= config->sm_count;
    counters[CTR_alu_busy_cycles] = pipe_busy_cycles(model, PIPE_ALU);
    counters[CTR_int_busy_cycles] = pipe_busy_cycles(model, PIPE_INT);
    counters[CTR_fp64_busy_cycles] = pipe_busy_cycles(model, PIPE_FP64);
    counters[CTR_sfu_busy_cycles] = pipe_busy_cycles(model, PIPE_SFU);
    counters[CTR_tensor_busy_cycles] = pipe_busy_cycles(model, PIPE_TENSOR);
    counters[CTR_dram_busy_cycles] = min_u64(dram_busy_cycles(model), end - 1);
    for (uint32_t i = 0; i < config->l2_slices; i++)
        counters[CTR_l2_busy_cycles] =
            max_u64(counters[CTR_l2_busy_cycles], model->slices[i].port.busy / TICKS_PER_CYCLE);
}

void add_up(struct model *model)
{
    model->tallies[model->no_pc].counters[CTR_cycles] = settle_schedulers(model) + model->config->launch_overhead;
    add_up_to(model, model->now + 1, model->tallies);
}
