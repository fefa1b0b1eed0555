/* layout.h: where a lane's address falls: on which shared-memory bank and row, and where in its warp's local memory.
 * The timing model counts passes and sectors by these rules, and the viewer draws by them. */
#ifndef SIM_TIMING_LAYOUT_H
#define SIM_TIMING_LAYOUT_H

#include "isa/bits.h"
#include "sim/exec/code.h"

/* Lanes go in groups that fill one row of the banks; within a group, lanes on one row are served together.
 * An aligned access that is wider than a bank takes an aligned run of banks, which counts as one. */
struct bank_rule {
    uint32_t banks, bank_shift, row_shift;
    uint32_t group, passes_per_row;
};

static inline struct bank_rule bank_rule_for(const struct config *config, uint32_t bytes_per_lane)
{
    uint64_t unit = max_u64(bytes_per_lane, config->shared_interleave), bytes = max_u64(bytes_per_lane, 4);
    uint64_t row_bytes = config->shared_banks * config->shared_bank_width;
    return (struct bank_rule){.banks = max_u64(config->shared_banks * config->shared_interleave / unit, 1),
                              .bank_shift = lowest_bit(unit),
                              .row_shift = lowest_bit(row_bytes),
                              .group = min_u64(max_u64(row_bytes / bytes, 1), LANES),
                              .passes_per_row = divide_up(bytes, row_bytes)};
}

static inline bool lanes_pair_up(const uint64_t *addresses, lanemask lanes, uint32_t distance)
{
    FOR_EACH_BIT (lane, lanes)
        if (lanes & bit(lane ^ distance) && addresses[lane] != addresses[lane ^ distance])
            return false;
    return true;
}

/* For a load: two lanes that want the same data can share their way out of the banks. */
static inline void pair_lanes(struct bank_rule *rule, const struct config *config, const uint64_t *addresses,
                              lanemask lanes)
{
    if (config->shared_pairs && rule->group < LANES &&
        (lanes_pair_up(addresses, lanes, 1) || lanes_pair_up(addresses, lanes, 2)))
        rule->group *= 2;
}

static inline uint32_t bank_of(struct bank_rule rule, uint64_t address)
{
    return address >> rule.bank_shift & (rule.banks - 1);
}

static inline uint32_t bank_row_of(struct bank_rule rule, uint64_t address)
{
    return address >> rule.row_shift;
}

/* The same word of each lane lies side by side, so that a warp at one offset is coalesced. */
static inline uint64_t local_word_offset(const struct config *config, uint64_t word, uint32_t lane)
{
    return (word * config->warp_size + lane) * 4;
}

#endif
