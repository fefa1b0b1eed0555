/* The L2's slices. Each serves its requests in order of arrival, and stops while it has no MSHR for a miss or while
 * DRAM is behind with its write-backs. A write allocates without reading; an atomic is a read that leaves it dirty.
 * The copy that the other half keeps of a line lies in the line's own slice: the room and the latency are the same. */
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

static uint64_t number_of(const struct config *config, uint64_t line)
{
    return address_within_part(config, line, config->l2_slices) >> lowest_bit(config->l2_line);
}

static struct cache_request request_of(struct model *model, const struct packet *packet)
{
    const struct config *config = model->config;
    uint64_t line = line_of(config, packet);
    return packet_cache_request(model, packet, line, number_of(config, line), sectors_of(config, packet));
}

static uint32_t index_of(const struct model *model, const struct slice *slice)
{
    return (uint32_t)(slice - model->slices);
}

static void write_back(struct model *model, struct slice *slice, struct cache_line line)
{
    if (!line.dirty)
        return;
    if (line.lacking)
        dram_submit(model,
                    packet_create(model, PACKET_MERGE, line.address, line.dirty, index_of(model, slice), model->no_pc));
    struct channel *channel = dram_submit(
        model, packet_create(model, PACKET_WRITE, line.address, line.dirty, index_of(model, slice), model->no_pc));
    if (dram_is_congested(model, channel))
        slice->congested = channel;
}

/* Only some ways can wait for the rest of a sector, so partial writes that are far apart in time each reach DRAM. */
static void store(struct model *model, struct slice *slice, const struct packet *packet)
{
    const struct config *config = model->config;
    struct cache_request request = request_of(model, packet);
    request.bytes = config->l2_partial_fills ? packet->bytes : 0;
    write_back(model, slice, cache_store(slice->cache, &request, packet->kind != PACKET_READ));
    if (packet->kind == PACKET_WRITE && packet->rounds && config->l2_partial_ways < config->l2_ways)
        write_back(
            model, slice,
            cache_limit_dirty(slice->cache, request.access.set, config->l2_partial_ways, config->l2_partial_fills));
}

static void keep_copy(struct model *model, struct slice *slice, const struct packet *packet)
{
    struct cache_request request = request_of(model, packet);
    request.is_copy = true;
    write_back(model, slice, cache_store(slice->cache, &request, false));
}

/* SMs and slices lie round a ring, and the odd slices are the half of the L2 that is near the odd SMs. */
static bool is_in_other_half(const struct packet *packet)
{
    return (packet->source ^ packet->slice) & 1;
}

static void reply(struct model *model, struct slice *slice, struct packet *packet, uint64_t at, bool missed)
{
    const struct config *config = model->config;
    bool crosses = packet->lacks_copy || (is_in_other_half(packet) && (missed || packet->kind == PACKET_ATOMIC));
    at += config->link_spread * ((packet->source + packet->slice) % config->l2_slices) / config->l2_slices;
    if (packet->kind != PACKET_READ)
        store(model, slice, packet);
    if (packet->lacks_copy ||
        (config->l2_far_copies && is_in_other_half(packet) && packet->kind == PACKET_WRITE && !packet->rounds))
        keep_copy(model, slice, packet);
    send_to_sm(model, packet, at + (crosses ? config->l2_far_latency : 0) + config->l2_latency + config->link_latency);
}

static bool finds_copy(struct slice *slice, struct packet *packet, struct cache_request *request)
{
    request->is_copy = true;
    const struct cache_line *copy = cache_find(slice->cache, request);
    request->is_copy = false;
    packet->lacks_copy = !copy || request->sectors & ~copy->valid;
    return !packet->lacks_copy;
}

/* False if it must wait for an MSHR. */
static bool look_up(struct model *model, struct slice *slice, struct packet *packet)
{
    const struct config *config = model->config;
    if (!slice->misses.buckets)
        slice->misses = misses_create(&model->arena, config->l2_mshrs);
    struct cache_request request = request_of(model, packet);
    uint64_t address = request.access.address;
    if (config->l2_far_copies && packet->kind == PACKET_READ && is_in_other_half(packet) &&
        finds_copy(slice, packet, &request)) {
        count_traffic(model, packet->pc, CTR_l2_read_hits, index_of(model, slice), count_bits(request.sectors));
        return true;
    }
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

static uint64_t service_ticks(const struct config *config, struct slice *slice, const struct packet *packet)
{
    uint64_t clocks = max_u64(packet->kind == PACKET_WRITE ? packet->rounds * config->l2_partial_write_clocks : 0, 1);
    uint64_t bytes = packet_bytes(config, packet);
    uint64_t width = packet->kind == PACKET_WRITE && config->l2_write_width ? config->l2_write_width : config->l2_width;
    uint64_t ticks = packet->kind == PACKET_ATOMIC ? packet->rounds * config->l2_atomic_clocks * TICKS_PER_CYCLE
                                                   : max_u64(clocks * TICKS_PER_CYCLE, bytes * TICKS_PER_CYCLE / width);
    if (packet->kind != PACKET_READ)
        ticks += ticks * config->l2_write_cost / 100;
    if (packet->is_float) {
        uint64_t first = packet->address + lowest_bit(packet->sectors) * SECTOR_BYTES;
        uint64_t waits =
            packet->rounds - min_u64(packet->rounds, count_bits(packet->sectors)) + (first == slice->last_float_atomic);
        ticks = max_u64(ticks, waits * config->l2_float_atomic_clocks * TICKS_PER_CYCLE);
        slice->last_float_atomic = first;
    }
    return ticks * config->core_mhz / config->l2_mhz;
}

/* Whether it gets its data from an access that was made while it waited. If not, it becomes such an access. */
static bool shares_access(const struct model *model, struct slice *slice, const struct packet *read)
{
    struct recent_read *recent = &slice->recent[(read->address >> lowest_bit(model->config->l1_line)) % RECENT_READS];
    if (recent->room && recent->address == read->address && !(read->sectors & ~recent->sectors) &&
        read->event.at <= recent->at) {
        recent->room--;
        return true;
    }
    *recent =
        (struct recent_read){read->address, model->now, read->sectors, (uint16_t)(model->config->l2_multicast - 1)};
    return false;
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
    if (packet->kind != PACKET_READ || !shares_access(model, slice, packet))
        port_occupy(&slice->port, model->now, service_ticks(model->config, slice, packet));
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

static void prefetch_line(const struct model *model, const struct slice *slice, const struct packet *packet)
{
    uint64_t line = line_of(model->config, packet);
    cache_prefetch(slice->cache, number_of(model->config, line));
    misses_prefetch(&slice->misses, line);
    __builtin_prefetch(packet->waiters);
}

void l2_prefetch(const struct model *model, const struct event *event)
{
    const struct packet *packet = (const struct packet *)event;
    if (event->happen == l2_receive)
        prefetch_line(model, &model->slices[packet->slice], packet);
    else if (event->happen == l2_fill)
        prefetch_line(model, &model->slices[packet->source], packet);
}
