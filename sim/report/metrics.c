#include "sim/report/metrics.h"

#include <math.h>

#include "isa/bits.h"

const struct term limit_terms[LIMIT_COUNT] = {
    [LIMIT_WARPS] = {"warps", "warp slots"},
    [LIMIT_BLOCKS] = {"blocks", "block slots"},
    [LIMIT_REGISTERS] = {"registers", "registers"},
    [LIMIT_SHARED] = {"shared", "shared memory"},
};

const struct term part_terms[PART_COUNT] = {
    [PART_DRAM] = {"dram", "DRAM"},
    [PART_L2] = {"l2", "the busiest L2 slice"},
    [PART_LINK] = {"interconnect", "the link to L2"},
    [PART_LDST] = {"load_store", "the load/store unit"},
    [PART_ALU] = {"alu", "the main ALU"},
    [PART_INT] = {"int", "the integer pipe"},
    [PART_FP64] = {"fp64", "the FP64 pipe"},
    [PART_SFU] = {"sfu", "the special-function pipe"},
    [PART_TENSOR] = {"tensor", "the tensor cores"},
    [PART_ISSUE] = {"issue", "instruction issue"},
};

struct term outcome_term(enum diag_kind outcome)
{
    switch (outcome) {
    case DIAG_NONE: return (struct term){"completed", "its own end"};
    case DIAG_BAD_ADDRESS: return (struct term){"bad_address", "a bad address"};
    case DIAG_MISALIGNED: return (struct term){"misaligned", "a misaligned access"};
    case DIAG_STACK_OVERFLOW: return (struct term){"stack_overflow", "a stack overflow"};
    case DIAG_ILLEGAL_INSTRUCTION: return (struct term){"illegal_instruction", "an illegal instruction"};
    case DIAG_ASSERT: return (struct term){"assert", "a failed assertion"};
    case DIAG_TRAP: return (struct term){"trap", "a trap"};
    case DIAG_DEADLOCK: return (struct term){"deadlock", "a deadlock"};
    case DIAG_INSTRUCTION_LIMIT: return (struct term){"instruction_limit", "the instruction limit"};
    case DIAG_INTERRUPTED: return (struct term){"interrupted", "an interrupt"};
    default: return (struct term){"error", "an error"};
    }
}

static void compute_stall_shares(const uint64_t *stalls, double *shares)
{
    double total = 0;
    for (uint32_t i = 0; i < STALL_COUNT; i++)
        total += (double)stalls[i];
    for (uint32_t i = 0; i < STALL_COUNT; i++)
        shares[i] = ratio(stalls[i], total);
}

static void compute_busy(const struct config *config, const struct tally *total, struct metrics *metrics)
{
    static const enum counter busy_cycles[PART_ISSUE] = {
        [PART_DRAM] = CTR_dram_busy_cycles,         [PART_L2] = CTR_l2_busy_cycles,
        [PART_LINK] = CTR_interconnect_busy_cycles, [PART_LDST] = CTR_ldst_busy_cycles,
        [PART_ALU] = CTR_alu_busy_cycles,           [PART_INT] = CTR_int_busy_cycles,
        [PART_FP64] = CTR_fp64_busy_cycles,         [PART_SFU] = CTR_sfu_busy_cycles,
        [PART_TENSOR] = CTR_tensor_busy_cycles,
    };
    const uint64_t *count = total->counters;
    metrics->working_cycles = count[CTR_cycles] - min_u64(count[CTR_cycles], config->launch_overhead);
    metrics->working_sms = ratio(count[CTR_sm_active_cycles_sum], metrics->working_cycles);
    for (enum part part = 0; part < PART_COUNT; part++) {
        double busy = part == PART_ISSUE ? ratio(total->stalls[STALL_issued], config->sm_count * config->schedulers)
                                         : (double)count[busy_cycles[part]];
        double present = part >= PART_LINK ? metrics->working_sms / config->sm_count : 1;
        metrics->busy[part] = fmin(ratio(busy, metrics->working_cycles * present), 1);
    }
}

enum part busiest_part(const struct metrics *metrics, bool chip_wide_only)
{
    enum part busiest = PART_DRAM;
    for (enum part part = 0; part < (chip_wide_only ? PART_LINK : PART_COUNT); part++)
        if (metrics->busy[part] > metrics->busy[busiest])
            busiest = part;
    return busiest;
}

struct metrics metrics_compute(const struct config *config, const struct launch_result *result)
{
    const uint64_t *count = result->total.counters;
    double sm_cycles = count[CTR_sm_active_cycles_sum];
    struct metrics metrics = {
        .grid_blocks = dim3_volume(result->grid),
        .chip_blocks = config->sm_count * result->occupancy.blocks,
        .theoretical_occupancy = ratio(result->occupancy.warps, config->max_warps),
        .lane_utilisation = ratio(count[CTR_thread_instructions], count[CTR_warp_instructions]) / config->warp_size,
        .seconds = ratio(count[CTR_cycles], config->core_mhz * 1e6),
        .ipc = ratio(count[CTR_machine_instructions], sm_cycles),
        .achieved_occupancy = ratio(count[CTR_resident_warp_cycles], sm_cycles * config->max_warps),
        .load_efficiency = fmin(ratio(count[CTR_global_load_ideal_sectors], count[CTR_global_load_sectors]), 1),
        .store_efficiency = fmin(ratio(count[CTR_global_store_ideal_sectors], count[CTR_global_store_sectors]), 1),
    };
    metrics.dram_bytes_per_second = ratio(count[CTR_dram_read_bytes] + count[CTR_dram_write_bytes], metrics.seconds);
    compute_stall_shares(result->total.stalls, metrics.stall_shares);
    compute_busy(config, &result->total, &metrics);
    metrics.block_rate =
        ratio(count[CTR_blocks] * (double)config->block_interval * 100 / (double)config->block_efficiency,
              metrics.working_cycles);
    return metrics;
}
