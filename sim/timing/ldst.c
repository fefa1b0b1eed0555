/* The load/store unit takes its instructions in order: shared memory a pass per cycle, then its lines of L1.
 * It stops when a miss finds no MSHR, or a write no slot. The constant cache has its own way in. */
#include <string.h>

#include "sim/timing/model.h"

struct operation *operation_create(struct model *model)
{
    struct operation *operation = model->part->spare_operations;
    if (operation) {
        model->part->spare_operations = operation->next;
    } else {
        operation = ARENA_NEW(&model->arena, struct operation, 1);
        operation->requests.items = operation->first_requests;
        operation->requests.capacity = COUNT_OF(operation->first_requests);
    }
    memset(operation, 0, offsetof(struct operation, requests));
    operation->requests.count = 0;
    return operation;
}

void operation_destroy(struct model *model, struct operation *operation)
{
    operation->next = model->part->spare_operations;
    model->part->spare_operations = operation;
}

static void operation_step_done(struct model *model, struct operation *operation, uint64_t at)
{
    operation->done_at = max_u64(operation->done_at, at);
    if (--operation->awaited)
        return;
    operation->done_at += operation->texture_delay;
    warp_complete_operation(model, operation);
    operation_destroy(model, operation);
}

void ldst_create(struct model *model, struct sm *sm)
{
    const struct config *config = model->config;
    struct ldst_unit *ldst = &sm->ldst;
    const struct occupancy *occupancy = &model->launch->occupancy;
    uint64_t unused_shared =
        config->shared_size - min_u64(occupancy->blocks * occupancy->shared_bytes_per_block, config->shared_size);
    uint64_t l1_size = config->l1_size + (config->l1_takes_unused_shared ? unused_shared : 0);
    const struct plugins *plugins = model->launch->plugins;
    struct plugin_setup setup = setup_for_launch(&model->arena, model->launch->grid, sm->index, 0);
    ldst->l1 = cache_create(setup, (struct cache_shape){l1_size, config->l1_line, config->l1_ways, plugins->l1});
    ldst->constants = cache_create(setup, (struct cache_shape){config->constant_size, config->constant_line,
                                                               config->constant_ways, plugins->constant});
    ldst->l1_misses = misses_create(&model->arena, config->l1_mshrs);
    ldst->constant_misses = misses_create(&model->arena, config->max_warps);
    ldst->wake = NEVER;
}

static uint64_t link_ticks(const struct config *config, uint64_t bytes)
{
    return bytes * TICKS_PER_CYCLE / config->link_width;
}

/* `delay` is the lookup that comes before. */
static void send(struct model *model, struct sm *sm, struct packet *packet, uint64_t delay)
{
    const struct config *config = model->config;
    uint64_t bytes = packet->kind == PACKET_READ ? config->link_header : packet_bytes(config, packet);
    port_occupy(&sm->ldst.to_l2, model->now, link_ticks(config, bytes) * 100 / config->link_sending);
    sm->ldst.packets_in_flight++;
    packet->sm = sm->index;
    if (packet->kind != PACKET_READ)
        sm->ldst.writes_in_flight++;
    else if (packet->fills != FILL_CONSTANT)
        sm->ldst.reads_in_flight++;
    send_to_l2(model, packet, port_free_cycle(&sm->ldst.to_l2) + delay + config->link_latency);
}

static struct packet *packet_for(struct model *model, const struct sm *sm, const struct operation *operation,
                                 const struct line_request *request, enum packet_kind kind)
{
    struct packet *packet =
        packet_create(model, kind, request->address, request->sectors, sm->index, operation->instruction->pc);
    packet->rounds = request->rounds;
    packet->bytes = request->bytes;
    packet->is_float = operation->is_float;
    packet->returns_data = operation->instruction->result_count;
    return packet;
}

static struct cache_request request_of(struct model *model, const struct sm *sm, const struct operation *operation,
                                       const struct line_request *request, uint64_t line_bytes)
{
    return (struct cache_request){.arena = &model->arena,
                                  .number = request->address >> lowest_bit(line_bytes),
                                  .sectors = request->sectors,
                                  .access = {.address = request->address,
                                             .cycle = model->now,
                                             .pc = operation->instruction->pc,
                                             .kind = operation->kind == KIND_STORE ? SIMTLAB_STORE : SIMTLAB_LOAD,
                                             .sm = sm->index,
                                             .is_read_only = operation->is_read_only}};
}

/* Only local memory is ever dirty in L1. */
static void store_in_l1(struct model *model, struct sm *sm, struct cache_request request, bool dirty)
{
    struct cache_line evicted = cache_store(&sm->ldst.l1, &request, dirty);
    if (evicted.dirty)
        send(model, sm, packet_create(model, PACKET_WRITE, evicted.address, evicted.dirty, sm->index, model->no_pc), 0);
}

static void tell_scheduler(const struct model *model, const struct operation *operation, uint64_t address, bool hit)
{
    const struct simtlab_warp_scheduler *policy = &model->launch->plugins->scheduler.warps;
    const struct timed_warp *warp = operation->warp;
    if (policy->loaded && warp->number == operation->warp_number)
        policy->loaded(warp->scheduler->policy_state, warp->index, address, hit);
}

static bool load_through_l1(struct model *model, struct sm *sm, struct operation *operation,
                            const struct line_request *request)
{
    const struct config *config = model->config;
    struct ldst_unit *ldst = &sm->ldst;
    struct cache_request lookup = request_of(model, sm, operation, request, config->l1_line);
    const struct cache_line *line = cache_find(&ldst->l1, &lookup);
    sector_mask valid = line ? line->valid : 0, missing = request->sectors & ~valid;
    sector_mask coming = missing ? misses_cover(&ldst->l1_misses, request->address) : 0, absent = missing & ~coming;
    if (absent) {
        if (ldst->reads_in_flight >= config->l1_mshrs)
            return false;
        struct packet *packet = packet_for(model, sm, operation, request, PACKET_READ);
        packet->sectors = widen_sectors(absent, config->l1_fill) & ~coming & ~valid;
        packet->fills = FILL_L1;
        misses_add(&ldst->l1_misses, packet);
        send(model, sm, packet, config->l1_latency);
    }
    if (missing)
        operation->awaited += misses_join(model, &ldst->l1_misses, request->address, missing, operation);
    count_traffic(model, operation->instruction->pc, CTR_l1_hits, sm->index, count_bits(request->sectors & ~absent));
    count_traffic(model, operation->instruction->pc, CTR_l1_misses, sm->index, count_bits(absent));
    tell_scheduler(model, operation, request->address, !absent);
    return true;
}

static bool go_to_l2(struct model *model, struct sm *sm, struct operation *operation,
                     const struct line_request *request)
{
    const struct config *config = model->config;
    enum packet_kind kind = operation->kind == KIND_LOAD    ? PACKET_READ
                            : operation->kind == KIND_STORE ? PACKET_WRITE
                                                            : PACKET_ATOMIC;
    if (kind == PACKET_READ ? sm->ldst.reads_in_flight >= config->l1_mshrs
                            : sm->ldst.writes_in_flight >= config->l1_write_slots)
        return false;
    if (kind == PACKET_ATOMIC || (kind == PACKET_WRITE && config->l1_store_evicts)) {
        struct cache_request lookup = request_of(model, sm, operation, request, config->l1_line);
        lookup.sectors = 0;
        struct cache_line *stale = cache_find(&sm->ldst.l1, &lookup);
        if (stale)
            stale->valid = 0;
    }
    if (kind == PACKET_WRITE && config->l1_store_allocates && !config->l1_store_evicts && !request->rounds &&
        !request->is_local && !operation->skips_l1)
        store_in_l1(model, sm, request_of(model, sm, operation, request, config->l1_line), false);
    struct packet *packet = packet_for(model, sm, operation, request, kind);
    packet_add_waiter(model, packet, operation);
    operation->awaited++;
    send(model, sm, packet, config->l1_latency);
    return true;
}

static bool load_skips_l1(struct model *model, struct sm *sm, const struct operation *operation,
                          struct line_request *request)
{
    if (request->route == ROUTE_UNDECIDED) {
        struct cache_request asked = request_of(model, sm, operation, request, model->config->l1_line);
        request->route = operation->skips_l1 || cache_is_bypassed(&sm->ldst.l1, &asked) ? ROUTE_L2 : ROUTE_L1;
    }
    return request->route == ROUTE_L2;
}

/* False if it has to wait for a reply to free what it needs. */
static bool serve_line(struct model *model, struct sm *sm, struct operation *operation, struct line_request *request)
{
    if (operation->kind == KIND_LOAD && (request->is_local || !load_skips_l1(model, sm, operation, request)))
        return load_through_l1(model, sm, operation, request);
    if (!request->is_local)
        return go_to_l2(model, sm, operation, request);
    bool keeps = model->config->l1_keeps_local;
    if (keeps ? sm->ldst.writes_in_flight >= model->config->l1_write_slots : !go_to_l2(model, sm, operation, request))
        return false;
    store_in_l1(model, sm, request_of(model, sm, operation, request, model->config->l1_line), keeps);
    return true;
}

static void serve_shared(struct model *model, struct ldst_unit *ldst, struct operation *operation)
{
    const struct config *config = model->config;
    uint64_t start = port_occupy(&ldst->port, model->now, (uint64_t)operation->shared_passes * TICKS_PER_CYCLE);
    operation->done_at = start + config->shared_latency + (operation->shared_passes - 1 - operation->shared_conflicts) +
                         operation->shared_conflicts * config->shared_conflict_latency;
    operation->shared_passes = 0;
}

static void prefetch_line(const struct model *model, const struct ldst_unit *ldst, uint64_t address)
{
    cache_prefetch(&ldst->l1, address >> lowest_bit(model->config->l1_line));
    misses_prefetch(&ldst->l1_misses, address);
}

/* False if it is held up. */
static bool serve_next_part(struct model *model, struct sm *sm, struct operation *operation)
{
    struct ldst_unit *ldst = &sm->ldst;
    if (operation->shared_passes) {
        serve_shared(model, ldst, operation);
    } else if (operation->requests_sent < operation->requests.count) {
        for (uint32_t i = 1; model->prefetches && !operation->requests_sent && i < operation->requests.count; i++)
            prefetch_line(model, ldst, operation->requests.items[i].address);
        if (!serve_line(model, sm, operation, &operation->requests.items[operation->requests_sent]))
            return false;
        /* Addresses are worked out and words are read while the lines are looked up, so the slowest sets the pace. */
        uint64_t ticks = max_u64(operation->address_ticks, (uint64_t)operation->l1_passes * TICKS_PER_CYCLE);
        port_occupy(&ldst->port, model->now,
                    max_u64(TICKS_PER_CYCLE / model->config->l1_lookups, ticks / operation->requests.count));
        operation->done_at = max_u64(operation->done_at, model->now + model->config->l1_latency);
        operation->requests_sent++;
    }
    return true;
}

void ldst_run_cycle(struct model *model, struct sm *sm)
{
    struct ldst_unit *ldst = &sm->ldst;
    ldst->wake = NEVER;
    while (ldst->first && port_free_cycle(&ldst->port) <= model->now) {
        struct operation *operation = ldst->first;
        if (!serve_next_part(model, sm, operation))
            return;
        if (operation->requests_sent < operation->requests.count)
            continue;
        ldst->first = operation->next;
        if (ldst->length-- == model->config->ldst_queue)
            for (uint32_t s = 0; s < model->config->schedulers; s++)
                if (sm->schedulers[s].ready & sm->schedulers[s].wants[PIPE_LDST])
                    sm->schedulers[s].wake = model->now;
        operation_step_done(model, operation, model->now);
    }
    if (ldst->first)
        ldst->wake = port_free_cycle(&ldst->port);
}

static void fetch_constants(struct model *model, struct sm *sm, const struct operation *operation,
                            struct line_request request)
{
    const struct config *config = model->config;
    uint64_t bytes = config->constant_fetch * config->constant_line, start = request.address / bytes * bytes;
    for (request.address = start; request.address < start + bytes; request.address += config->constant_line) {
        if (misses_cover(&sm->ldst.constant_misses, request.address))
            continue;
        struct packet *packet = packet_for(model, sm, operation, &request, PACKET_READ);
        packet->fills = FILL_CONSTANT;
        misses_add(&sm->ldst.constant_misses, packet);
        send(model, sm, packet, config->constant_latency);
    }
}

/* Each request is one distinct address. */
static void read_constants(struct model *model, struct sm *sm, struct operation *operation)
{
    const struct config *config = model->config;
    struct ldst_unit *ldst = &sm->ldst;
    uint64_t done =
        model->now + config->constant_latency + (max_u64(operation->requests.count, 1) - 1) * config->constant_interval;
    for (uint32_t i = 0; i < operation->requests.count; i++) {
        const struct line_request *request = &operation->requests.items[i];
        struct cache_request lookup = request_of(model, sm, operation, request, config->constant_line);
        if (cache_find(&ldst->constants, &lookup))
            continue;
        if (!misses_cover(&ldst->constant_misses, request->address))
            fetch_constants(model, sm, operation, *request);
        operation->awaited += misses_join(model, &ldst->constant_misses, request->address, request->sectors, operation);
        count(model, operation->instruction->pc, CTR_constant_misses, 1);
    }
    operation_step_done(model, operation, done);
}

void ldst_accept(struct model *model, struct sm *sm, struct operation *operation)
{
    struct ldst_unit *ldst = &sm->ldst;
    operation->awaited = 1;
    if (operation->instruction->unit == UNIT_CONSTANT) {
        read_constants(model, sm, operation);
        return;
    }
    if (operation->texture_ticks)
        operation->texture_delay += port_occupy(&ldst->textures, model->now, operation->texture_ticks) - model->now;
    operation->next = NULL;
    if (ldst->first) {
        ldst->last->next = operation;
    } else {
        ldst->first = operation;
        ldst->wake = max_u64(model->now, port_free_cycle(&ldst->port));
    }
    ldst->last = operation;
    ldst->length++;
}

static void fill(struct model *model, struct sm *sm, const struct packet *packet)
{
    struct ldst_unit *ldst = &sm->ldst;
    if (packet->fills == FILL_NOTHING)
        return;
    uint64_t line_bytes = packet->fills == FILL_L1 ? model->config->l1_line : model->config->constant_line;
    struct cache_request request = packet_cache_request(model, packet, packet->address,
                                                        packet->address >> lowest_bit(line_bytes), packet->sectors);
    if (packet->fills == FILL_L1) {
        misses_remove(&ldst->l1_misses, packet);
        store_in_l1(model, sm, request, false);
    } else {
        misses_remove(&ldst->constant_misses, packet);
        cache_store(&ldst->constants, &request, false);
    }
}

static void deliver(struct model *model, struct event *reply)
{
    struct packet *packet = (struct packet *)reply;
    struct sm *sm = model->sms[packet->source];
    struct ldst_unit *ldst = &sm->ldst;
    ldst->packets_in_flight--;
    if (packet->kind != PACKET_READ)
        ldst->writes_in_flight--;
    else if (packet->fills != FILL_CONSTANT)
        ldst->reads_in_flight--;
    /* An SM is active until its stores are done, even if their blocks have ended. */
    if (packet->kind == PACKET_WRITE && !sm->block_count && sm->counted_until < model->now) {
        sm->active_cycles += model->now - sm->counted_until;
        sm->counted_until = model->now;
    }
    fill(model, sm, packet);
    for (struct operation *operation; (operation = packet_take_waiter(model, packet));)
        operation_step_done(model, operation, model->now);
    packet_destroy(model, packet);
    if (ldst->first && ldst->wake == NEVER) {
        ldst->wake = model->now;
        wake_sm(sm, model->now);
    }
}

void ldst_receive(struct model *model, struct event *reply)
{
    const struct packet *packet = (const struct packet *)reply;
    struct port *link = &model->sms[packet->source]->ldst.from_l2;
    if (packet->kind == PACKET_READ || packet->returns_data) {
        port_occupy(link, model->now, link_ticks(model->config, packet_bytes(model->config, packet)));
        post(model, reply, port_free_cycle(link), deliver);
    } else {
        deliver(model, reply);
    }
}

void ldst_prefetch(const struct model *model, const struct sm *sm, const struct event *event)
{
    const struct packet *packet = (const struct packet *)event;
    if (event->happen != ldst_receive && event->happen != deliver)
        return;
    __builtin_prefetch(packet->waiters);
    if (packet->fills == FILL_L1)
        prefetch_line(model, &sm->ldst, packet->address);
}
