#include "sim/profile/estimate.h"

#include <math.h>

#include "isa/bits.h"

enum { SECTOR_BYTES = 32 };

uint64_t sectors_touched(const struct tally *tally)
{
    const uint64_t *count = tally->counters;
    return count[CTR_global_load_sectors] + count[CTR_global_store_sectors] + count[CTR_global_atomic_sectors] +
           count[CTR_local_sectors];
}

/* Packed sectors share a line's look-up; scattered ones mostly have a line each. */
static double line_lookups(const struct config *config, const struct tally *tally)
{
    const uint64_t *count = tally->counters;
    double packed = (double)(count[CTR_global_load_ideal_sectors] + count[CTR_global_store_ideal_sectors] +
                             count[CTR_local_sectors]);
    return packed * SECTOR_BYTES / (double)config->l1_line + ((double)sectors_touched(tally) - packed);
}

static double alu_cost(const struct config *config, const struct profiled_instruction *instruction)
{
    const struct unit_config *fp64 = &config->units[UNIT_FP64];
    if (!instruction->is_fp64)
        return instruction->kind <= KIND_MOVE;
    return fp64->pipe == PIPE_ALU ? ratio(config->units[UNIT_FP32].lanes, fp64->lanes) : 0;
}

/* Busy cycles are not counted by instruction, so each part has a stand-in that is roughly in proportion to them. */
static double work_of(const struct config *config, const struct profiled_instruction *instruction, enum part part)
{
    const uint64_t *count = instruction->tally.counters;
    double issued = (double)count[CTR_machine_instructions];
    /* Local stores reach the L2 when they are evicted, which is counted against no instruction. */
    double evicted = instruction->kind == KIND_STORE ? (double)count[CTR_local_sectors] : 0;
    double to_l2 =
        (double)(count[CTR_l2_read_hits] + count[CTR_l2_read_misses] + count[CTR_l2_write_sectors]) + evicted;
    bool uses_sfu = instruction->kind == KIND_SFU || instruction->kind == KIND_DIVIDE;
    switch (part) {
    case PART_DRAM: return (double)(count[CTR_l2_read_misses] + count[CTR_global_store_ideal_sectors]) + evicted;
    case PART_L2: return to_l2 + (count[CTR_global_atomic_requests] ? (double)count[CTR_atomic_collisions] : 0);
    case PART_LINK: return to_l2;
    case PART_LDST: return (double)count[CTR_shared_passes] + line_lookups(config, &instruction->tally);
    case PART_ALU: return issued * alu_cost(config, instruction);
    case PART_INT: return instruction->kind == KIND_FLOAT || instruction->kind > KIND_MOVE ? 0 : issued;
    case PART_FP64: return instruction->is_fp64 ? issued : 0;
    case PART_SFU: return uses_sfu || instruction->kind == KIND_CONVERT ? (double)count[CTR_warp_instructions] : 0;
    case PART_TENSOR: return (double)count[CTR_tensor_operations];
    default: return issued;
    }
}

void relief_add(struct relief *relief, const struct config *config, const struct profiled_instruction *instruction,
                double share, uint32_t parts)
{
    const struct tally *tally = &instruction->tally;
    FOR_EACH_BIT (part, parts) {
        double work = work_of(config, instruction, part), removed = share * work;
        /* Caches may already have absorbed the waste; the sectors that remain still have to come from somewhere. */
        if (part < PART_LDST && !tally->counters[CTR_global_atomic_requests])
            removed = fmin(removed, fmax(work - (1 - share) * (double)sectors_touched(tally), 0));
        relief->work[part] += removed;
    }
}

void relief_shares(const struct kernel_profile *kernel, const struct relief *relief, double shares[PART_COUNT])
{
    for (enum part part = 0; part < PART_COUNT; part++) {
        double whole = 0;
        for (uint32_t pc = 0; pc < kernel->code.count; pc++)
            whole += work_of(&kernel->config, &kernel->code.items[pc], part);
        shares[part] = ratio(relief->work[part], whole);
    }
}

double relief_saving(const struct kernel_profile *kernel, const struct relief *relief)
{
    double shares[PART_COUNT], busiest_before = 0, busiest_after = 0;
    relief_shares(kernel, relief, shares);
    for (enum part part = 0; part < PART_COUNT; part++) {
        busiest_before = fmax(busiest_before, kernel->metrics.busy[part]);
        busiest_after = fmax(busiest_after, kernel->metrics.busy[part] * (1 - shares[part]));
    }
    double by_stalls = ratio(relief->cycles, charged_cycles(&kernel->in_code));
    return fmin(fmax(by_stalls, busiest_before - busiest_after), 1 - busiest_after);
}
