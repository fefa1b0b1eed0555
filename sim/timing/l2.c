/* The L2's slices. Each serves its requests in order of arrival, and stops while it has no MSHR for a miss or while
 * DRAM is behind with its write-backs. A write allocates without reading; an atomic is a read that leaves it dirty. */
#include "sim/timing/model.h"

enum { CONGESTION_RETRY_CYCLES = 16 };

void l2_create(struct model *model)
{
    const struct config *config = model->config;
    struct l2_contents *contents = model->launch->l2;
    model->slices = ARENA_NEW(&model->arena, struct slice, config->l2_slices);
    for (uint32_t i = 0; i < config->l2_slices; i++)
        model->slices[i].cache = &contents->slices[i];
}

static void allocate_contents(void *context)
{
    const struct timed_launch *launch = context;
    const struct config *config = launch->grid->config;
    struct cache_shape shape = {config->l2_size / config->l2_slices, config->l2_line, config->l2_ways,
                                launch->plugins->l2};
    struct cache *slices = ARENA_NEW(&launch->l2->arena, struct cache, config->l2_slices);
    for (uint32_t i = 0; i < config->l2_slices; i++)
        slices[i] = cache_create((struct plugin_setup){.told = {.sm = SIMTLAB_NONE, .index = i},
                                                       .arena = &launch->l2->arena,
                                                       .config = config},
                                 shape);
    launch->l2->slices = slices;
}

bool l2_prepare_contents(const struct timed_launch *launch)
{
    return launch->l2->slices || arena_run(&launch->l2->arena, launch->run->diag, allocate_contents, (void *)launch);
}

void l2_empty(struct l2_contents *contents)
{
    arena_free(&contents->arena);
    contents->slices = NULL;
}

/* An SM's lines may be shorter than ours. */
static uint64_t line_of(const struct config *config, const struct packet *packet)
{
    return packet->address & ~(config->l2_line - 1);
}

static sector_mask sectors_of(const struct config *config, const struct packet *packet)
{
    return (sector_mask)(packet->sectors << (packet->address & (config->l2_line - 1)) / SECTOR_BYTES);
}

static struct cache_request request_of(struct model *model, const struct packet *packet)
{
    const struct config *config = model->config;
    uint64_t line = line_of(config, packet);
    uint64_t number = address_within_part(config, line, config->l2_slices) >> lowest_bit(config->l2_line);
    return packet_cache_request(model, packet, line, number, sectors_of(config, packet));
}

static uint32_t index_of(const struct model *model, const struct slice *slice)
{
    return (uint32_t)(slice - model->slices);
}

static void write_back(struct model *model, struct slice *slice, struct cache_line line)
{
    if (!line.dirty)
        return;
    struct channel *channel = dram_submit(
        model, packet_create(model, PACKET_WRITE, line.address, line.dirty, index_of(model, slice), model->no_pc));
    if (dram_is_congested(model, channel))
        slice->congested = channel;
}

/* Only some ways can wait for the rest of a sector, so partial writes that are far apart in time each reach DRAM. */
static void store(struct model *model, struct slice *slice, const struct packet *packet)
{
    struct cache_request request = request_of(model, packet);
    write_back(model, slice, cache_store(slice->cache, &request, packet->kind != PACKET_READ));
    if (packet->kind == PACKET_WRITE && packet->rounds && model->config->l2_partial_ways < model->config->l2_ways)
        write_back(model, slice, cache_limit_dirty(slice->cache, request.access.set, model->config->l2_partial_ways));
}

/* SMs and slices lie round a ring, and the odd slices are the half of the L2 that is near the odd SMs. */
static uint64_t distance_cycles(const struct config *config, uint32_t sm, uint32_t slice, bool goes_home)
{
    uint64_t cycles = config->link_spread * ((sm + slice) % config->l2_slices) / config->l2_slices;
    return cycles + (goes_home && (sm ^ slice) & 1 ? config->l2_far_latency : 0);
}

static void reply(struct model *model, struct slice *slice, struct packet *packet, uint64_t at, bool missed)
{
    const struct config *config = model->config;
    at += distance_cycles(config, packet->source, index_of(model, slice), missed || packet->kind == PACKET_ATOMIC);
    if (packet->kind != PACKET_READ)
        store(model, slice, packet);
    send_to_sm(model, packet, at + config->l2_latency + config->link_latency);
}

/* False if it must wait for an MSHR. */
static bool look_up(struct model *model, struct slice *slice, struct packet *packet)
{
    const struct config *config = model->config;
    struct cache_request request = request_of(model, packet);
    uint64_t address = request.access.address;
    const struct cache_line *line = cache_find(slice->cache, &request);
    sector_mask valid = line ? line->valid : 0, wanted = request.sectors, missing = wanted & ~valid;
    sector_mask coming = missing ? misses_cover(&slice->misses, address) : 0, absent = missing & ~coming;
    if (absent) {
        if (slice->misses.count >= config->l2_mshrs)
            return false;
        sector_mask fetched = widen_sectors(absent, max_u64(config->l2_fill, config->dram_burst)) & ~coming & ~valid;
        struct packet *read = packet_create(model, PACKET_READ, address, fetched, index_of(model, slice), packet->pc);
        read->sm = packet->sm;
        misses_add(&slice->misses, read);
        dram_submit(model, read);
    }
    packet->awaited = missing ? misses_join(model, &slice->misses, address, missing, packet) : 0;
    count_traffic(model, packet->pc, CTR_l2_read_hits, index_of(model, slice), count_bits(wanted & ~absent));
    count_traffic(model, packet->pc, CTR_l2_read_misses, index_of(model, slice), count_bits(absent));
    return true;
}

static uint64_t service_ticks(const struct config *config, const struct packet *packet)
{
    uint64_t clocks = max_u64(packet->kind == PACKET_WRITE ? packet->rounds * config->l2_partial_write_clocks : 0, 1);
    uint64_t bytes = packet_bytes(config, packet);
    uint64_t ticks = packet->kind == PACKET_ATOMIC
                         ? packet->rounds * config->l2_atomic_clocks * TICKS_PER_CYCLE
                         : max_u64(clocks * TICKS_PER_CYCLE, bytes * TICKS_PER_CYCLE / config->l2_width);
    if (packet->kind != PACKET_READ)
        ticks += ticks * config->l2_write_cost / 100;
    return ticks * config->core_mhz / config->l2_mhz;
}

static void serve(struct model *model, struct event *event);

static void wake(struct model *model, struct slice *slice, uint64_t at)
{
    if (slice->is_posted || !slice->arrived.first)
        return;
    slice->is_posted = true;
    post(model, &slice->event, max_u64(at, port_free_cycle(&slice->port)), serve);
}

static void serve(struct model *model, struct event *event)
{
    struct slice *slice = (struct slice *)event;
    struct packet *packet = (struct packet *)slice->arrived.first;
    slice->is_posted = false;
    if (slice->congested && dram_is_congested(model, slice->congested)) {
        wake(model, slice, model->now + CONGESTION_RETRY_CYCLES);
        return;
    }
    slice->congested = NULL;
    if (packet->kind == PACKET_WRITE)
        count_traffic(model, packet->pc, CTR_l2_write_sectors, index_of(model, slice), count_bits(packet->sectors));
    else if (!look_up(model, slice, packet))
        return;
    queue_pop(&slice->arrived);
    port_occupy(&slice->port, model->now, service_ticks(model->config, packet));
    if (!packet->awaited)
        reply(model, slice, packet, packet->kind == PACKET_ATOMIC ? port_free_cycle(&slice->port) : model->now, false);
    wake(model, slice, model->now);
}

void l2_receive(struct model *model, struct event *request)
{
    struct slice *slice = &model->slices[((struct packet *)request)->slice];
    queue_push(&slice->arrived, request);
    wake(model, slice, model->now);
}

void l2_fill(struct model *model, struct event *read)
{
    struct packet *filled = (struct packet *)read;
    struct slice *slice = &model->slices[filled->source];
    store(model, slice, filled);
    misses_remove(&slice->misses, filled);
    for (struct packet *waiting; (waiting = packet_take_waiter(model, filled));)
        if (--waiting->awaited == 0)
            reply(model, slice, waiting, model->now, true);
    packet_destroy(model, filled);
    wake(model, slice, model->now);
}
