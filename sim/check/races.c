/* Data races. Each word remembers up to three accesses, which is enough for a write and two reads that are far apart.
 * A new access is compared with them, and replaces those that it makes redundant, or else the one most like it.
 * The three are in separate planes, made as they are needed: 2.5 bytes of shadow for each byte, and at most 7.5. */
#include <string.h>

#include "sim/check/state.h"
#include "sim/exec/access.h"

enum { PLANES = 3, CHUNK_WORDS = 64, TABLE_CHUNKS = 256, TABLE_WORDS = TABLE_CHUNKS * CHUNK_WORDS };

struct record {
    uint64_t bytes : WORD_BYTES; /* a bit each; 0 if there is no record */
    uint64_t writes : 1, strong : 1, narrow : 1;
    uint64_t repeated : 1; /* another thread has written the same value */
    uint64_t thread : THREAD_BITS, time : TIME_BITS, block : BLOCK_ID_BITS;
};

struct plane {
    struct record records[CHUNK_WORDS];
    uint16_t sites[CHUNK_WORDS]; /* 0 if the id is too large */
};

struct chunk {
    struct plane *planes[PLANES];
};

/* One lane's access to one word. */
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

struct history *history_of(struct checked_launch *launch, const struct buffer *buffer)
{
    void **history = map_place(&launch->arena, &launch->histories, (uintptr_t)buffer);
    if (!*history) {
        *history = ARENA_NEW(&launch->arena, struct history, 1);
        ((struct history *)*history)->bytes = buffer->size;
    }
    return *history;
}

static struct chunk *chunk_at(struct arena *arena, struct history *history, uint64_t word)
{
    uint64_t words = divide_up(history->bytes, WORD_BYTES);
    if (!history->tables)
        history->tables = ARENA_NEW(arena, struct chunk *, divide_up(words, TABLE_WORDS));
    struct chunk **table = &history->tables[word / TABLE_WORDS];
    if (!*table)
        *table = ARENA_NEW(arena, struct chunk, min_u64(divide_up(words, CHUNK_WORDS), TABLE_CHUNKS));
    return &(*table)[word / CHUNK_WORDS % TABLE_CHUNKS];
}

void history_forget(struct history *history, uint64_t offset, uint64_t bytes)
{
    uint64_t end = divide_up(offset + bytes, WORD_BYTES);
    for (uint64_t word = offset / WORD_BYTES, count; history->tables && word < end; word += count) {
        const struct chunk *table = history->tables[word / TABLE_WORDS];
        count = min_u64(end - word, CHUNK_WORDS - word % CHUNK_WORDS);
        for (uint32_t p = 0; table && p < PLANES; p++) {
            struct plane *plane = table[word / CHUNK_WORDS % TABLE_CHUNKS].planes[p];
            if (plane)
                memset(&plane->records[word % CHUNK_WORDS], 0, count * sizeof(struct record));
        }
    }
}

static inline bool is_ordered(const struct probe *probe, struct record old)
{
    const struct visit *visit = probe->visit;
    const struct knowledge *knowledge = &visit->warp->knowledge;
    if (old.block == probe->record.block) {
        if (old.time <= visit->block->settled || old.thread == probe->record.thread)
            return true;
        if (old.thread / LANES == visit->warp->index &&
            (old.time <= knowledge->settled ||
             (knowledge->has_pairs && old.time <= knowledge->pairs[probe->lane][old.thread % LANES])))
            return true;
    }
    return (visit->block->known || knowledge->acquired) &&
           is_ordered_by_flags(visit, probe->lane, old.block, old.thread, old.time);
}

/* 0 for threads of different blocks, 1 for different warps, and 2 within a warp. */
static uint32_t closeness(struct record a, struct record b)
{
    return a.block != b.block ? 0 : 1 + (a.thread / LANES == b.thread / LANES);
}

static const char *advice_for(struct record a, struct record b)
{
    static const char *const by_closeness[] = {
        "blocks run in any order: use atomics, a __threadfence() before the flag that passes the data on, or two "
        "launches",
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
    struct record new = probe->record;
    if (!old.strong || !new.strong)
        return true;
    return old.block == new.block ? counts_on_lock_step(probe, old, old_site) : old.narrow || new.narrow;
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

static uint32_t plane_to_evict(const struct probe *probe)
{
    uint32_t best = 0, best_score = 0;
    for (uint32_t p = 0; p < PLANES; p++) {
        struct record old = probe->planes[p]->records[probe->index], new = probe->record;
        bool is_alike = old.writes == new.writes &&old.strong == new.strong;
        uint32_t score = 8 * is_alike + 4 * !old.writes + closeness(old, new);
        if (score >= best_score) {
            best = p;
            best_score = score;
        }
    }
    return best;
}

static inline void remember(const struct probe *probe)
{
    uint32_t p = 0;
    while (p < PLANES && probe->planes[p] && probe->planes[p]->records[probe->index].bytes)
        p++;
    if (p == PLANES)
        p = plane_to_evict(probe);
    else if (!probe->planes[p])
        probe->planes[p] = ARENA_NEW(&probe->visit->launch->arena, struct plane, 1);
    probe->planes[p]->records[probe->index] = probe->record;
    probe->planes[p]->sites[probe->index] = probe->site;
}

static inline void check_word(struct probe *probe)
{
    struct record new = probe->record;
    uint32_t conflicting = 0, redundant = 0;
    for (uint32_t p = 0; p < PLANES && probe->planes[p]; p++) {
        struct record old = probe->planes[p]->records[probe->index];
        if (!(old.bytes & new.bytes))
            continue;
        /* Whatever races with an earlier access that is no stronger also races with this one. */
        bool outranks = (new.writes || !old.writes) && (old.strong || !new.strong);
        if (is_ordered(probe, old)) {
            redundant |= (uint32_t)outranks << p;
        } else if ((old.writes || new.writes) && conflicts(probe, old, probe->planes[p]->sites[probe->index])) {
            conflicting |= 1U << p;
            redundant |= (uint32_t)(new.writes &&outranks) << p;
        } else if (old.writes && probe->visit->traits->observes) {
            /* Having seen a strong write is itself an order. */
            redundant |= 1U << p;
        }
    }
    if (conflicting)
        report_conflicts(probe, conflicting);
    FOR_EACH_BIT (p, redundant)
        probe->planes[p]->records[probe->index].bytes &= ~new.bytes;
    remember(probe);
}

/* Of many lanes that read one address, the first and the last stand for all. */
static uint32_t lanes_worth_checking(const struct touch *touch)
{
    uint32_t like_next = 0;
    if (touch->kind != KIND_LOAD)
        return touch->lanes;
    FOR_EACH_BIT (lane, touch->lanes & touch->lanes >> 1)
        like_next |= (uint32_t)(touch->addresses[lane] == touch->addresses[lane + 1]) << lane;
    return touch->lanes & ~(like_next & like_next << 1);
}

/* `bytes` has a bit for each byte from the offset on. */
static inline void check_bytes(struct probe *probe, struct history *history, uint64_t offset, uint64_t bytes)
{
    struct record record = probe->record;
    uint64_t word = offset / WORD_BYTES;
    for (bytes <<= offset % WORD_BYTES; bytes; bytes >>= WORD_BYTES, word++) {
        if (!(record.bytes = bytes & low_bits(WORD_BYTES)))
            continue;
        if (!probe->planes || word / CHUNK_WORDS != probe->word / CHUNK_WORDS)
            probe->planes = chunk_at(&probe->visit->launch->arena, history, word)->planes;
        probe->word = word;
        probe->index = word % CHUNK_WORDS;
        probe->record = record;
        check_word(probe);
    }
    probe->record = record;
}

void check_races(const struct visit *visit, const struct touch *touch)
{
    struct history *history = touch->buffer ? history_of(visit->launch, touch->buffer) : &visit->block->history;
    struct record record = {.writes = touch->kind != KIND_LOAD,
                            .strong = touch->is_strong,
                            .narrow = visit->traits->narrow,
                            .time = visit->block->now,
                            .block = visit->block->id};
    struct probe probe = {visit, touch, .site = touch->site->id <= UINT16_MAX ? touch->site->id : 0};
    uint32_t used = touch->cargo ? UINT32_MAX : visit->traits->used_bytes;
    visit->block->is_now_used = true;
    if (record.writes)
        visit->warp->stored[probe.site % STORE_BUCKETS] |= touch->lanes;
    FOR_EACH_BIT (lane, lanes_worth_checking(touch)) {
        record.thread = thread_of(visit->warp, lane);
        probe.record = record;
        probe.lane = lane;
        for (uint32_t at = 0; at < touch->bytes; at += MAX_ACCESS_BYTES)
            check_bytes(&probe, history, touch->addresses[lane] - touch->base + at, used & low_bits(touch->bytes - at));
    }
}
