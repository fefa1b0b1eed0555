#include "sim/report/metrics.h"

#include <math.h>

const struct term limit_terms[LIMIT_COUNT] = {
    [LIMIT_WARPS] = {"warps", "warp slots"},
    [LIMIT_BLOCKS] = {"blocks", "block slots"},
    [LIMIT_REGISTERS] = {"registers", "registers"},
    [LIMIT_SHARED] = {"shared", "shared memory"},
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
    return metrics;
}
