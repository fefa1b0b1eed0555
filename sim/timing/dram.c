/* DRAM channels. Each serves the oldest request for an open row, or else the one whose bank can be ready first, and
 * does its writes in batches, since turning the bus around costs time. Time here is in picoseconds. */
#include <string.h>

#include "sim/timing/model.h"

enum { READS, WRITES };
enum { PICOSECONDS_PER_MICROSECOND = 1000000, SKIPS_PER_QUEUE_ENTRY = 4, LOAD_WINDOW = 1 << 19 };

static uint64_t to_picoseconds(const struct config *config, uint64_t cycle)
{
    return cycle * PICOSECONDS_PER_MICROSECOND / config->core_mhz;
}

static uint64_t to_cycle(const struct config *config, uint64_t picoseconds)
{
    return picoseconds * config->core_mhz / PICOSECONDS_PER_MICROSECOND;
}

void dram_create(struct model *model)
{
    model->channels = ARENA_NEW(&model->arena, struct channel, model->config->dram_channels);
    for (uint32_t i = 0; i < model->config->dram_channels; i++)
        model->channels[i].banks = ARENA_NEW(&model->arena, struct dram_bank, model->config->dram_banks);
}

static bool hits_open_row(const struct channel *channel, const struct dram_request *request)
{
    return channel->banks[request->bank].open_row == request->row + 1;
}

/* A controller prepares a bank while others use the bus, so this may lie in the past. */
static uint64_t opening_time(const struct config *config, const struct channel *channel,
                             const struct dram_request *request)
{
    const struct dram_bank *bank = &channel->banks[request->bank];
    if (!bank->open_row)
        return request->queued_at + config->dram_precharge;
    return max_u64(max_u64(request->queued_at, bank->used_until) + config->dram_precharge,
                   bank->opened_at + config->dram_row_cycle);
}

static struct dram_request take_best(const struct config *config, struct channel *channel, struct dram_queue *queue)
{
    struct dram_request *oldest = &queue->requests.items[queue->first], *best = oldest;
    uint64_t best_time = NEVER,
             window = channel->times_skipped < SKIPS_PER_QUEUE_ENTRY * config->dram_queue ? config->dram_queue : 1;
    const struct dram_request *end = oldest + min_u64(window, queue->requests.count - queue->first);
    for (struct dram_request *request = oldest; request < end && best_time; request++) {
        uint64_t time = hits_open_row(channel, request) ? 0 : opening_time(config, channel, request) + 1;
        best = time < best_time ? request : best;
        best_time = min_u64(best_time, time);
    }
    struct dram_request taken = *best;
    channel->times_skipped = best != oldest ? channel->times_skipped + 1 : 0;
    memmove(oldest + 1, oldest, (size_t)(best - oldest) * sizeof *best);
    queue->first++;
    return taken;
}

static void enqueue(struct model *model, struct dram_queue *queue, struct dram_request request)
{
    uint32_t waiting = queue->requests.count - queue->first;
    if (queue->first > waiting) {
        memcpy(queue->requests.items, queue->requests.items + queue->first, waiting * sizeof request);
        queue->requests.count = waiting;
        queue->first = 0;
    }
    *LIST_ADD(&model->arena, queue->requests) = request;
}

/* Reads come first, until a queue's worth of writes has gathered; after a batch of those, reads get one too. */
static bool should_write(const struct config *config, const struct channel *channel)
{
    if (!channel->waiting[READS] || !channel->waiting[WRITES])
        return channel->waiting[WRITES];
    if (channel->batch < config->dram_queue)
        return channel->writing;
    return !channel->writing && channel->waiting[WRITES] >= config->dram_queue;
}

static uint64_t transfer_time(const struct config *config, uint64_t bytes)
{
    uint64_t ecc_cost = config->dram_ecc ? config->dram_ecc_cost : 0;
    return divide_up(bytes * 8 * PICOSECONDS_PER_MICROSECOND * (100 + ecc_cost),
                     config->dram_bus_bits * config->dram_data_rate * (100 - config->dram_refresh));
}

/* A read meets anything from none to twice the mean, so that a block that waits for all of its warps sees the tail. */
static uint64_t delay_under_load(const struct config *config, struct channel *channel, const struct packet *packet,
                                 uint64_t idle, uint64_t busy)
{
    if (!config->dram_load_latency)
        return 0;
    channel->recently_busy = (channel->recently_busy + busy) * LOAD_WINDOW / (LOAD_WINDOW + idle + busy);
    uint64_t mean = config->dram_load_latency * channel->recently_busy / LOAD_WINDOW;
    return mean * (scramble(packet->address) >> 56) >> 7;
}

static uint64_t delay_for_refresh(const struct config *config, uint32_t channel, uint32_t bank, uint64_t at)
{
    if (!config->dram_bank_refresh)
        return 0;
    uint64_t into_period = (at + (uint32_t)scramble(channel * config->dram_banks + bank)) % DRAM_REFRESH_PERIOD;
    return config->dram_bank_refresh - min_u64(into_period, config->dram_bank_refresh);
}

static void transfer(struct model *model, struct channel *channel, struct dram_request request)
{
    struct packet *packet = request.packet;
    const struct config *config = model->config;
    struct dram_bank *bank = &channel->banks[request.bank];
    uint32_t index = (uint32_t)(channel - model->channels);
    uint64_t bytes = count_bits(widen_sectors(packet->sectors, config->dram_burst)) * SECTOR_BYTES;
    bool hit = hits_open_row(channel, &request);
    if (!hit) {
        bank->opened_at = opening_time(config, channel, &request);
        if (config->dram_row_interval)
            bank->opened_at = channel->opened_at =
                max_u64(bank->opened_at, channel->opened_at + config->dram_row_interval);
        bank->open_row = request.row + 1;
    }
    uint64_t start = max_u64(max_u64(channel->bus_free_at, request.queued_at), bank->opened_at + config->dram_activate);
    uint64_t duration = transfer_time(config, bytes);
    uint64_t latency = config->dram_latency +
                       delay_under_load(config, channel, packet, start - channel->bus_free_at, duration) +
                       delay_for_refresh(config, index, request.bank, start);
    bank->used_until = channel->bus_free_at = start + duration;
    channel->busy += duration;
    count(model, packet->pc, hit ? CTR_dram_row_hits : CTR_dram_row_misses, 1);
    count_traffic(model, packet->pc, channel->writing ? CTR_dram_write_bytes : CTR_dram_read_bytes, index, bytes);
    if (packet->kind != PACKET_READ)
        packet_destroy(model, packet);
    else
        post(model, &packet->event, max_u64(to_cycle(config, channel->bus_free_at + latency), model->now), l2_fill);
}

static void serve(struct model *model, struct event *event)
{
    struct channel *channel = (struct channel *)event;
    bool writing = should_write(model->config, channel);
    if (writing != channel->writing) {
        channel->writing = writing;
        channel->batch = 0;
        channel->bus_free_at += model->config->dram_turnaround;
    }
    channel->batch += channel->batch < UINT32_MAX;
    channel->waiting[writing]--;
    transfer(model, channel, take_best(model->config, channel, &channel->queues[writing]));
    channel->is_posted = channel->waiting[READS] || channel->waiting[WRITES];
    if (channel->is_posted)
        post(model, event, max_u64(to_cycle(model->config, channel->bus_free_at), model->now), serve);
}

struct channel *dram_submit(struct model *model, struct packet *packet)
{
    const struct config *config = model->config;
    struct channel *channel = &model->channels[part_of_address(config, packet->address, config->dram_channels)];
    uint32_t direction = packet->kind == PACKET_WRITE ? WRITES : READS;
    uint64_t row = address_within_part(config, packet->address, config->dram_channels) >> lowest_bit(config->dram_row);
    enqueue(model, &channel->queues[direction],
            (struct dram_request){row, to_picoseconds(config, model->now),
                                  policy_spread(config->l2_indexing, row, config->dram_banks), packet});
    channel->waiting[direction]++;
    if (!channel->is_posted)
        post(model, &channel->event, max_u64(to_cycle(config, channel->bus_free_at), model->now), serve);
    channel->is_posted = true;
    return channel;
}

bool dram_is_congested(const struct model *model, const struct channel *channel)
{
    return channel->waiting[WRITES] > 4 * model->config->dram_queue;
}

uint64_t dram_busy_cycles(const struct model *model)
{
    uint64_t busy = 0;
    for (uint32_t i = 0; i < model->config->dram_channels; i++)
        busy += model->channels[i].busy / model->config->dram_channels;
    return to_cycle(model->config, busy);
}
