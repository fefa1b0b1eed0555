/* Data races. An access is compared with those that its word remembers, and replaces any that it makes redundant. */
#include <string.h>

#include "sim/check/state.h"
#include "sim/exec/access.h"

enum { MAX_DEFERRED_READS = 2048 };

/* One lane's access to one word, once it has met another that is not ordered before it. */
struct probe {
    const struct visit *visit;
    const struct touch *touch;
    uint32_t lane;
    uint64_t word; /* from the touch's base */
    struct record record;
    uint16_t site;
    struct plane **planes;
    uint32_t index; /* in each plane */
};

struct deferred_read {
    struct record record; /* of lane 0 */
    uint32_t lanes, used_bytes;
    uint16_t site;
    uint64_t offsets[LANES];
};

struct history *history_of(struct checked_launch *launch, const struct buffer *buffer)
{
    struct history *history = map_get(&launch->histories, (uintptr_t)buffer);
    if (!history) {
        history = ARENA_NEW(&launch->arena, struct history, 1);
        history->bytes = buffer->size;
        *map_place(&launch->arena, &launch->histories, (uintptr_t)buffer) = history;
    }
    return history;
}

static uint16_t short_site(const struct touch *touch)
{
    return touch->site->id <= UINT16_MAX ? (uint16_t)touch->site->id : 0;
}

ALWAYS_INLINE bool is_ordered(const struct visit *visit, struct record old, struct record added)
{
    const struct knowledge *knowledge = &visit->warp->knowledge;
    uint32_t lane = added.thread % LANES;
    if (old.block == added.block) {
        if (old.time <= visit->block->settled || old.thread == added.thread)
            return true;
        if (old.thread / LANES == added.thread / LANES &&
            (old.time <= knowledge->settled ||
             (knowledge->has_pairs && old.time <= knowledge->pairs[lane][old.thread % LANES])))
            return true;
    }
    return (visit->block->known || knowledge->acquired) &&
           is_ordered_by_flags(visit, lane, old.block, old.thread, old.time);
}

static const char *advice_for(struct record a, struct record b)
{
    static const char *const by_closeness[] = {
        ("blocks run in any order: use atomics, a __threadfence() before the flag that passes the data on, or two "
         "launches"),
        "nothing orders the two warps: is a __syncthreads() missing?",
        "lanes of a warp need not run in step: is a __syncwarp() or __syncthreads() missing?",
    };
    return a.strong && b.strong && !closeness(a, b)
               ? "an access with the scope of a block is not atomic for other blocks"
               : by_closeness[closeness(a, b)];
}

static void add_side(struct checked_launch *launch, struct draft *draft, struct record record, uint32_t site,
                     const char *lead)
{
    const struct instruction *instruction = site_instruction(launch, site);
    bool is_atomic = instruction && kind_of(instruction) == KIND_ATOMIC;
    finding_add_place(launch, draft, (struct actor){site, record.block, record.thread}, "%s%s", lead,
                      access_noun(is_atomic       ? KIND_ATOMIC
                                  : record.writes ? KIND_STORE
                                                  : KIND_LOAD));
}

static void report_race(const struct probe *probe, enum finding_kind kind, uint32_t plane)
{
    static const char *const parties[] = {"blocks", "warps", "lanes of a warp"};
    struct checked_launch *launch = probe->visit->launch;
    const struct touch *touch = probe->touch;
    struct record old = probe->planes[plane]->records[probe->index];
    uint32_t old_site = probe->planes[plane]->sites[probe->index];
    struct draft *draft = finding_begin(launch, kind, touch->site->id, old_site, 1);
    if (!draft)
        return;
    uint64_t address = touch->base + probe->word * WORD_BYTES + lowest_bit(old.bytes & probe->record.bytes);
    diag_append(&draft->message,
                kind == FINDING_RACE ? "data race in %s memory, between %s"
                                     : "the same value is written to %s memory by several %s",
                space_names[touch->space], parties[closeness(old, probe->record)]);
    add_side(launch, draft, probe->record, touch->site->id, "");
    add_side(launch, draft, old, old_site, "earlier ");
    finding_add_address(launch, draft, region_around(probe->visit, touch->space, address), address);
    draft->advice = kind == FINDING_RACE ? advice_for(old, probe->record) : NULL;
    finding_submit(launch, draft, probe->visit->warp, probe->lane);
}

/* `lane` counts within the wavefront. */
static uint8_t byte_to_store(const struct probe *probe, uint32_t lane, uint64_t offset)
{
    const struct visit *visit = probe->visit;
    struct lanes values = lanes_in(visit->warp->warp, visit->frame, lane / LANES);
    uint32_t size = type_bytes(visit->op->instruction->type);
    uint64_t within = probe->touch->base + offset - probe->touch->addresses[probe->lane];
    return (uint8_t)(read_lane(&values, op_places(visit->op)[1 + within / size], lane % LANES) >> 8 * (within % size));
}

/* Whether that is an earlier lane of this very store, whose value has not reached memory yet. */
static bool is_pending(const struct probe *probe, struct record old, uint32_t old_site)
{
    const struct warp *warp = probe->visit->warp->warp;
    uint32_t lane = old.thread - warp->index * warp->half_count * LANES;
    return old.block == probe->record.block && old_site == probe->site && old.thread < probe->record.thread &&
           lane < MAX_WARP_SIZE && warp->current->mask & bit(lane) &&
           lane_address(&warp->halves[lane / LANES], probe->visit->op, lane % LANES).offset ==
               probe->touch->addresses[probe->lane];
}

static bool writes_same_value(const struct probe *probe, struct record old, uint32_t old_site)
{
    const struct instruction *old_instruction = site_instruction(probe->visit->launch, old_site);
    if (probe->visit->op->instruction->op != OP_st || !old_instruction || old_instruction->op != OP_st)
        return false;
    uint32_t width = probe->visit->warp->warp->half_count * LANES;
    FOR_EACH_BIT (byte, old.bytes & probe->record.bytes) {
        uint64_t offset = probe->word * WORD_BYTES + byte;
        uint8_t theirs = is_pending(probe, old, old_site) ? byte_to_store(probe, old.thread % width, offset)
                                                          : (uint8_t)probe->touch->host[offset];
        if (byte_to_store(probe, probe->record.thread % width, offset) != theirs)
            return false;
    }
    return true;
}

/* Volatile accesses do not race, but lanes that swap values through them count on running in step. */
static bool counts_on_lock_step(const struct probe *probe, struct record old, uint32_t old_site)
{
    const struct touch *touch = probe->touch;
    if (!probe->visit->traits->exchanges_data || touch->space != SPACE_SHARED || closeness(old, probe->record) < 2)
        return false;
    const struct instruction *store = site_instruction(probe->visit->launch, old_site);
    return store && modifier_of(store, GROUP_ORDER) == MOD_volatile &&
           touch->addresses[lowest_bit(touch->lanes)] != touch->addresses[highest_bit(touch->lanes)];
}

static bool conflicts(const struct probe *probe, struct record old, uint32_t old_site)
{
    struct record added = probe->record;
    if (!old.strong || !added.strong)
        return old.writes || !is_read_over(probe->visit, old);
    return old.block == added.block ? counts_on_lock_step(probe, old, old_site) : old.narrow || added.narrow;
}

/* Threads that all write one value may also read it back, each after its own write. */
static void report_conflicts(struct probe *probe, uint32_t planes)
{
    uint32_t harmless = 0;
    FOR_EACH_BIT (p, planes) {
        struct record old = probe->planes[p]->records[probe->index];
        uint32_t site = probe->planes[p]->sites[probe->index];
        if (probe->record.writes && old.writes && writes_same_value(probe, old, site)) {
            report_race(probe, FINDING_SAME_VALUE, p);
            probe->record.repeated = true;
            harmless |= bit(p);
        } else if (!probe->record.writes && old.repeated &&
                   probe->visit->warp->stored[site % STORE_BUCKETS] & bit(probe->lane)) {
            harmless |= bit(p);
        }
    }
    FOR_EACH_BIT (p, planes & ~harmless)
        if (!probe->record.repeated || probe->planes[p]->records[probe->index].writes)
            report_race(probe, FINDING_RACE, p);
}

/* Whatever races with an earlier access that is no stronger also races with the later one. */
static bool outranks(struct record added, struct record old)
{
    return (added.writes || !old.writes) && (old.strong || !added.strong);
}

/* Takes the planes whose records are unordered, and not both reads. Returns the record to remember. */
static struct record judge(struct probe probe, uint32_t unordered)
{
    uint32_t conflicting = 0;
    FOR_EACH_BIT (p, unordered)
        if (conflicts(&probe, probe.planes[p]->records[probe.index], probe.planes[p]->sites[probe.index]))
            conflicting |= bit(p);
    report_conflicts(&probe, conflicting);
    FOR_EACH_BIT (p, unordered) {
        struct record *old = &probe.planes[p]->records[probe.index];
        /* To have seen a strong write is itself an order. */
        if (conflicting & bit(p) ? probe.record.writes && outranks(probe.record, *old)
                                 : old->writes && probe.visit->traits->observes)
            old->bytes &= ~probe.record.bytes;
    }
    return probe.record;
}

ALWAYS_INLINE void check_word(const struct visit *visit, const struct touch *touch, struct chunk *chunk, uint64_t word,
                              struct record added, uint16_t site)
{
    uint32_t index = word % CHUNK_WORDS, unordered = 0;
    for (uint32_t p = 0; p < PLANES && chunk->planes[p]; p++) {
        struct record old = chunk->planes[p]->records[index];
        if (!(old.bytes & added.bytes))
            continue;
        if (!is_ordered(visit, old, added)) {
            unordered |= (uint32_t)(old.writes || added.writes) << p;
        } else if (outranks(added, old)) {
            old.bytes &= ~added.bytes;
            chunk->planes[p]->records[index] = old;
        }
    }
    if (unordered)
        added = judge((struct probe){visit, touch, added.thread % LANES, word, added, site, chunk->planes, index},
                      unordered);
    chunk_remember(&visit->launch->arena, chunk, index, added, site);
}

/* Of many lanes that read one address, the first and the last stand for all. */
static uint32_t lanes_worth_checking(const struct touch *touch)
{
    uint32_t like_next = 0;
    if (touch->kind != KIND_LOAD || !(touch->lanes & (touch->lanes - 1)))
        return touch->lanes;
    if (touch->lowest == touch->highest)
        return (uint32_t)(bit(lowest_bit(touch->lanes)) | bit(highest_bit(touch->lanes)));
    FOR_EACH_BIT (lane, touch->lanes & touch->lanes >> 1)
        like_next |= (uint32_t)(touch->addresses[lane] == touch->addresses[lane + 1]) << lane;
    return touch->lanes & ~(like_next & like_next << 1);
}

/* `bytes` has a bit for each that the lanes access, counted from `skipped` bytes after their addresses. */
static void check_lanes(const struct visit *visit, const struct touch *touch, struct record record, uint32_t skipped,
                        uint64_t bytes)
{
    struct history *history = touch->buffer ? history_of(visit->launch, touch->buffer) : &visit->block->history;
    uint32_t first_thread = record.thread;
    uint16_t site = short_site(touch);
    uint64_t chunk_number = UINT64_MAX;
    struct chunk *chunk = NULL;
    FOR_EACH_BIT (lane, lanes_worth_checking(touch)) {
        uint64_t offset = touch->addresses[lane] - touch->base + skipped, word = offset / WORD_BYTES;
        record.thread = first_thread + lane;
        for (uint64_t left = bytes << offset % WORD_BYTES; left; left >>= WORD_BYTES, word++) {
            if (!chunk || word / CHUNK_WORDS != chunk_number) {
                chunk_number = word / CHUNK_WORDS;
                chunk = history_chunk(&visit->launch->arena, history, word);
            }
            record.bytes = left & low_bits(WORD_BYTES);
            if (record.bytes)
                check_word(visit, touch, chunk, word, record, site);
        }
    }
}

/* While no write to shared memory has followed the last barrier, no read there can race with an earlier access. Such
 * reads are only listed, and mostly the next barrier comes before anything needs them. */

static void remember_read(struct checked_launch *launch, struct checked_block *block, const struct deferred_read *read,
                          uint32_t lane)
{
    struct record record = read->record;
    uint64_t word = read->offsets[lane] / WORD_BYTES;
    record.thread += lane;
    for (uint64_t left = (uint64_t)read->used_bytes << read->offsets[lane] % WORD_BYTES; left;
         left >>= WORD_BYTES, word++) {
        struct chunk *chunk = history_chunk(&launch->arena, &block->history, word);
        record.bytes = left & low_bits(WORD_BYTES);
        for (uint32_t p = 0; p < PLANES && chunk->planes[p]; p++) {
            struct record *old = &chunk->planes[p]->records[word % CHUNK_WORDS];
            if (old->time <= block->settled)
                *old = (struct record){0};
        }
        if (record.bytes)
            chunk_remember(&launch->arena, chunk, word % CHUNK_WORDS, record, read->site);
    }
}

static void remember_deferred_reads(struct checked_launch *launch, struct checked_block *block)
{
    for (uint32_t i = 0; i < block->deferred.count; i++)
        FOR_EACH_BIT (lane, block->deferred.items[i].lanes)
            remember_read(launch, block, &block->deferred.items[i], lane);
    block->deferred.count = 0;
}

static void defer_read(const struct visit *visit, const struct touch *touch, struct record record, uint32_t used_bytes)
{
    struct checked_block *block = visit->block;
    if (block->deferred.count == MAX_DEFERRED_READS)
        remember_deferred_reads(visit->launch, block);
    struct deferred_read *read = LIST_ADD(&visit->launch->arena, block->deferred);
    read->record = record;
    read->lanes = touch->lowest == touch->highest ? lanes_worth_checking(touch) : touch->lanes;
    read->used_bytes = used_bytes;
    read->site = short_site(touch);
    memcpy(read->offsets, touch->addresses, sizeof read->offsets);
}

void check_races(const struct visit *visit, const struct touch *touch)
{
    struct checked_block *block = visit->block;
    struct record record = {.writes = touch->kind != KIND_LOAD,
                            .strong = touch->is_strong,
                            .narrow = visit->traits->narrow,
                            .thread = thread_of(visit->warp, 0),
                            .time = block->now,
                            .block = block->id};
    uint32_t used = touch->cargo ? UINT32_MAX : visit->traits->used_bytes;
    block->is_now_used = true;
    if (!touch->buffer && !record.writes && block->written_at <= block->settled && touch->bytes <= MAX_ACCESS_BYTES) {
        defer_read(visit, touch, record, used & low_bits(touch->bytes));
        return;
    }
    if (record.writes)
        visit->warp->stored[short_site(touch) % STORE_BUCKETS] |= touch->lanes;
    if (record.writes && !touch->buffer) {
        remember_deferred_reads(visit->launch, block);
        block->written_at = block->now;
    }
    for (uint32_t at = 0; at < touch->bytes; at += MAX_ACCESS_BYTES)
        check_lanes(visit, touch, record, at, used & low_bits(touch->bytes - at));
}
