/* Figures that follow from a config's keys. */
#include "isa/bits.h"
#include "sim/config/config.h"

enum { QUEUE_HOP_CYCLES = 4 }; /* what a read spends entering and leaving the queues between L1 and L2 */

double config_peak_flops(const struct config *config, enum unit unit)
{
    uint64_t operations =
        unit == UNIT_FP32 || unit == UNIT_FP64 || unit == UNIT_MULTIPLY || unit == UNIT_TENSOR ? 2 : 1;
    uint64_t per_cycle = config->sm_count * config->units[unit].lanes * config->alu_clock_ratio * operations;
    return (double)per_cycle * (double)config->core_mhz * 1e6;
}

double config_peak_dram_bytes(const struct config *config)
{
    return (double)(config->dram_channels * config->dram_bus_bits * config->dram_data_rate) / 8 * 1e6;
}

uint64_t config_block_shared_limit(const struct config *config)
{
    uint64_t allocatable = config->shared_size / config->shared_unit * config->shared_unit;
    return min_u64(config->max_block_shared, allocatable - min_u64(allocatable, config->shared_reserved));
}

uint64_t config_l2_hit_cycles(const struct config *config)
{
    return config->l1_latency + 2 * config->link_latency + config->link_spread / 2 + config->l2_latency +
           QUEUE_HOP_CYCLES;
}

uint64_t config_dram_read_cycles(const struct config *config)
{
    uint64_t picoseconds = config->dram_latency + config->dram_precharge + config->dram_activate +
                           config->dram_bank_refresh * config->dram_bank_refresh / DRAM_REFRESH_PERIOD / 2;
    return config_l2_hit_cycles(config) + config->l2_far_latency / 2 +
           divide_up(picoseconds * config->core_mhz, 1000000);
}

double config_host_link_bytes(const struct config *config)
{
    return (double)(config->host_lanes * config->host_data_rate * config->host_efficiency) * 1e6 / 8 / 100;
}
