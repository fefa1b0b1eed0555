#include "sim/config/occupancy.h"

#include <inttypes.h>

#include "isa/bits.h"

static bool check_block(const struct config *config, struct block_needs needs, struct diag *diag)
{
    if (!needs.threads)
        return diag_fail(diag, DIAG_BAD_LAUNCH, "a block needs at least one thread");
    if (needs.threads > config->max_block_threads)
        return diag_fail(diag, DIAG_BAD_LAUNCH,
                         "a block of %u threads is too large: %s allows %" PRIu64 " (block.max_threads)", needs.threads,
                         config->name, config->max_block_threads);
    if (needs.registers > config->max_thread_registers)
        return diag_fail(diag, DIAG_BAD_LAUNCH,
                         "%u registers per thread are too many: %s allows %" PRIu64 " (registers.max_per_thread)",
                         needs.registers, config->name, config->max_thread_registers);
    uint64_t shared_limit = config_block_shared_limit(config);
    if (needs.shared_bytes > shared_limit)
        return diag_fail(diag, DIAG_BAD_LAUNCH,
                         "%" PRIu64 " bytes of shared memory per block are too many: %s allows %" PRIu64 " (%s)",
                         needs.shared_bytes, config->name, shared_limit,
                         shared_limit == config->max_block_shared ? "block.max_shared" : "shared.size");
    return true;
}

static uint64_t warps_that_registers_hold(const struct config *config, uint32_t registers)
{
    uint64_t per_warp = round_up(registers * config->warp_size, config->register_unit);
    return config->register_count / per_warp / config->register_warp_unit * config->register_warp_unit;
}

static bool fail_no_room(const struct config *config, struct block_needs needs, const struct occupancy *occupancy,
                         struct diag *diag)
{
    diag_fail(diag, DIAG_BAD_LAUNCH, "a block of %u threads does not fit an SM of %s, which has ", needs.threads,
              config->name);
    if (occupancy->limit == LIMIT_WARPS)
        diag_append(diag, "room for %" PRIu64 " warps (sm.max_warps); use smaller blocks", config->max_warps);
    else if (occupancy->limit == LIMIT_REGISTERS)
        diag_append(diag,
                    "%" PRIu64 " registers (registers.count): enough for %" PRIu64
                    " threads with %u each; use smaller blocks or fewer registers",
                    config->register_count, warps_that_registers_hold(config, needs.registers) * config->warp_size,
                    needs.registers);
    else
        diag_append(diag, "%" PRIu64 " bytes of shared memory (shared.size), where the block takes %" PRIu64,
                    config->shared_size, occupancy->shared_bytes_per_block);
    return false;
}

bool occupancy_compute(const struct config *config, struct block_needs needs, struct occupancy *out, struct diag *diag)
{
    if (!check_block(config, needs, diag))
        return false;
    uint64_t warps = divide_up(needs.threads, config->warp_size);
    uint64_t shared = round_up(needs.shared_bytes + config->shared_reserved, config->shared_unit);
    *out = (struct occupancy){.shared_bytes_per_block = shared};
    out->allowed[LIMIT_WARPS] = config->max_warps / warps;
    out->allowed[LIMIT_BLOCKS] = config->max_blocks;
    out->allowed[LIMIT_REGISTERS] =
        needs.registers ? warps_that_registers_hold(config, needs.registers) / warps : UINT32_MAX;
    out->allowed[LIMIT_SHARED] = shared ? config->shared_size / shared : UINT32_MAX;
    for (enum occupancy_limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (out->allowed[limit] < out->allowed[out->limit])
            out->limit = limit;
    out->blocks = out->allowed[out->limit];
    out->warps = out->blocks * warps;
    return out->blocks || fail_no_room(config, needs, out, diag);
}

uint32_t occupancy_register_budget(const struct config *config, uint32_t threads, uint32_t blocks)
{
    uint64_t warps = round_up(max_u64(divide_up(threads, config->warp_size) * blocks, 1), config->register_warp_unit);
    uint64_t per_warp = config->register_count / warps / config->register_unit * config->register_unit;
    return min_u64(per_warp / config->warp_size, config->max_thread_registers);
}
