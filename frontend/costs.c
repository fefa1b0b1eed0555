/* How long copies and launches occupy the device, for the queue's clock. */
#include "frontend/queue.h"
#include "isa/bits.h"

enum { PICOSECONDS_PER_NS = 1000 };

static uint64_t cycles_to_nanoseconds(const struct config *config, uint64_t cycles)
{
    return divide_up(cycles * 1000, config->core_mhz);
}

static uint64_t bytes_to_nanoseconds(uint64_t bytes, double bytes_per_second)
{
    return (uint64_t)((double)bytes * 1e9 / bytes_per_second);
}

struct task_cost transfer_cost(const struct config *config, enum transfer transfer, uint64_t bytes)
{
    if (transfer == TRANSFER_ON_DEVICE || transfer == TRANSFER_FILL) {
        double rate = config_peak_dram_bytes(config) * (double)(100 - config->dram_refresh) / 100;
        return (struct task_cost){ENGINE_SMS, config->sm_count,
                                  cycles_to_nanoseconds(config, config->launch_overhead) +
                                      bytes_to_nanoseconds(transfer == TRANSFER_FILL ? bytes : 2 * bytes, rate)};
    }
    if (transfer == TRANSFER_ON_HOST || config->host_shares_memory)
        return (struct task_cost){.engine = ENGINE_NONE};
    return (struct task_cost){transfer == TRANSFER_UPLOAD ? ENGINE_UPLOAD : ENGINE_DOWNLOAD, 0,
                              config->host_latency / PICOSECONDS_PER_NS +
                                  bytes_to_nanoseconds(bytes, config_host_link_bytes(config))};
}

struct task_cost launch_cost(const struct config *config, const struct launch_result *result)
{
    const uint64_t *counters = result->total.counters;
    uint64_t blocks = dim3_volume(result->grid), sms = min_u64(blocks, config->sm_count);
    uint64_t warps = blocks * divide_up(dim3_volume(result->block), config->warp_size);
    uint64_t issuing = max_u64(min_u64(warps, sms * config->schedulers), 1);
    uint64_t cycles =
        result->timed ? counters[CTR_cycles]
                      : config->launch_overhead + counters[CTR_warp_instructions] * config->issue_interval / issuing;
    return (struct task_cost){ENGINE_SMS, sms, cycles_to_nanoseconds(config, cycles)};
}
