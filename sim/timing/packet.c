/* Packets, who waits for them, and the tables of those in flight. */
#include "sim/timing/model.h"

struct packet *packet_create(struct model *model, enum packet_kind kind, uint64_t address, sector_mask sectors,
                             uint32_t source, uint32_t pc)
{
    struct packet *packet = (struct packet *)model->part->spare_packets;
    if (packet)
        model->part->spare_packets = packet->event.next;
    else
        packet = ARENA_NEW(&model->arena, struct packet, 1);
    *packet = (struct packet){.address = address, .sectors = sectors, .kind = kind, .source = source, .pc = pc};
    return packet;
}

void packet_destroy(struct model *model, struct packet *packet)
{
    packet->event.next = model->part->spare_packets;
    model->part->spare_packets = &packet->event;
}

/* The list is a ring and the packet points at its newest member, so that waiters are served in order. */
void packet_add_waiter(struct model *model, struct packet *packet, void *who)
{
    struct waiter *waiter = model->part->spare_waiters, *newest = packet->waiters;
    if (waiter)
        model->part->spare_waiters = waiter->next;
    else
        waiter = ARENA_NEW(&model->arena, struct waiter, 1);
    *waiter = (struct waiter){newest ? newest->next : waiter, who};
    if (newest)
        newest->next = waiter;
    packet->waiters = waiter;
}

void *packet_take_waiter(struct model *model, struct packet *packet)
{
    if (!packet->waiters)
        return NULL;
    struct waiter *oldest = packet->waiters->next;
    packet->waiters->next = oldest->next;
    if (oldest == packet->waiters)
        packet->waiters = NULL;
    oldest->next = model->part->spare_waiters;
    model->part->spare_waiters = oldest;
    return oldest->who;
}

/* Few share a bucket, since each packet that is looked at is likely to miss the host's cache. */
struct misses misses_create(struct arena *arena, uint64_t expected)
{
    uint32_t bits = highest_bit(expected) + 2;
    return (struct misses){ARENA_NEW(arena, struct packet *, bit(bits)), 64 - bits, 0};
}

static struct packet **bucket_of(const struct misses *misses, uint64_t address)
{
    return &misses->buckets[address / SECTOR_BYTES * 0x9e3779b97f4a7c15U >> misses->shift];
}

void misses_add(struct misses *misses, struct packet *packet)
{
    struct packet **bucket = bucket_of(misses, packet->address);
    packet->next_miss = *bucket;
    *bucket = packet;
    misses->count++;
}

void misses_remove(struct misses *misses, const struct packet *packet)
{
    struct packet **link = bucket_of(misses, packet->address);
    while (*link != packet)
        link = &(*link)->next_miss;
    *link = packet->next_miss;
    misses->count--;
}

void misses_prefetch(const struct misses *misses, uint64_t address)
{
    if (misses->buckets)
        __builtin_prefetch(bucket_of(misses, address));
}

sector_mask misses_cover(const struct misses *misses, uint64_t address)
{
    sector_mask covered = 0;
    for (const struct packet *miss = *bucket_of(misses, address); miss; miss = miss->next_miss)
        if (miss->address == address)
            covered |= miss->sectors;
    return covered;
}

uint32_t misses_join(struct model *model, struct misses *misses, uint64_t address, sector_mask sectors, void *who)
{
    uint32_t joined = 0;
    for (struct packet *miss = *bucket_of(misses, address); miss; miss = miss->next_miss) {
        if (miss->address == address && miss->sectors & sectors) {
            packet_add_waiter(model, miss, who);
            joined++;
        }
    }
    return joined;
}

struct cache_request packet_cache_request(struct model *model, const struct packet *packet, uint64_t address,
                                          uint64_t number, sector_mask sectors)
{
    static const enum simtlab_kind kinds[] = {
        [PACKET_READ] = SIMTLAB_LOAD, [PACKET_WRITE] = SIMTLAB_STORE, [PACKET_ATOMIC] = SIMTLAB_ATOMIC};
    return (struct cache_request){.arena = &model->arena,
                                  .number = number,
                                  .sectors = sectors,
                                  .access = {.address = address,
                                             .cycle = model->now,
                                             .pc = packet->pc == model->no_pc ? SIMTLAB_NONE : packet->pc,
                                             .kind = kinds[packet->kind],
                                             .sm = packet->sm}};
}
