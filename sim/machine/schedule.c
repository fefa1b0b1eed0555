/* Reorders a region so that loads start early and independent work fills latencies, as an assembler does.
 * Moving a result up keeps it in a register for longer, so it is done only while registers are left. */
#include "isa/bits.h"
#include "sim/machine/passes.h"

enum { WINDOW = 64, ASSUMED_GLOBAL_LATENCY = 300 };

enum {
    HELD_WORDS = 4, /* addresses and data that accesses in flight have yet to read */
    LEAST_ROOM = 2, /* an assembler that is short of registers reorders and recomputes to find so many */
};

/* Bit d of a mask is the instruction d + 1 places earlier. */
struct entry {
    struct machine_instruction instruction;
    uint64_t after, needs; /* it must follow these; and waits for the results of these */
    uint32_t latency, height;
    uint32_t round;            /* the most loads from far memory that it waits for, one after another */
    int32_t words, live_words; /* that its results newly take; and all that are taken while it is the next in line */
    uint64_t done_at;
    bool placed;
};

/* Of a value that is read for the last time in this span: the readers that have not been placed, and the last. */
struct readers {
    uint32_t count, last;
};

struct scheduling {
    const struct lowering *lowering;
    const struct liveness *liveness;
    int32_t most_words, least_room, most_in_span;
    struct readers *readers; /* by value */
    struct entry *entries;
    bool was_held_back; /* a load, by the window */
};

static bool overlap(const uint32_t *a, uint32_t a_count, const uint32_t *b, uint32_t b_count)
{
    for (uint32_t i = 0; i < a_count; i++)
        for (uint32_t j = 0; j < b_count; j++)
            if (a[i] == b[j])
                return true;
    return false;
}

static const struct instruction *ptx_of(const struct lowering *lowering, const struct machine_instruction *instruction)
{
    return lowering->machine->program->sites[instruction->pc].instruction;
}

/* Anything that changed the register in between would keep them in order anyway. */
static bool share_base(const struct instruction *a, const struct instruction *b)
{
    return kind_of(a) <= KIND_STORE && kind_of(b) <= KIND_STORE && has_address(a) && has_address(b) &&
           source_of(a, 0)->kind == source_of(b, 0)->kind && source_of(a, 0)->index == source_of(b, 0)->index;
}

static bool lie_apart(const struct instruction *a, const struct instruction *b)
{
    int64_t distance = (int64_t)(source_of(b, 0)->value - source_of(a, 0)->value);
    return distance >= access_bytes(a) || distance <= -(int64_t)access_bytes(b);
}

static bool may_alias(const struct lowering *lowering, const struct machine_instruction *later,
                      const struct machine_instruction *earlier)
{
    if (later->spill_words || earlier->spill_words)
        return later->spill_words && earlier->spill_words && later->access == earlier->access;
    const struct instruction *a = ptx_of(lowering, later), *b = ptx_of(lowering, earlier);
    bool has_moved_on = later->turn != earlier->turn && node_of(lowering, later)->is_strided;
    if (kind_of(a) != kind_of(b) && share_base(a, b) && (has_moved_on || lie_apart(a, b)))
        return false;
    if ((kind_of(a) == KIND_LOAD && kind_of(b) == KIND_LOAD) || modifier_of(a, GROUP_READ_ONLY) ||
        modifier_of(b, GROUP_READ_ONLY))
        return false;
    return kind_of(a) == KIND_COPY || kind_of(b) == KIND_COPY || a->space == b->space || a->space == SPACE_GENERIC ||
           b->space == SPACE_GENERIC;
}

static bool must_follow(const struct lowering *lowering, const struct machine_instruction *later,
                        const struct machine_instruction *earlier)
{
    return later->jumps || earlier->jumps ||
           overlap(later->results, later->result_count, earlier->sources, earlier->source_count) ||
           overlap(later->results, later->result_count, earlier->results, earlier->result_count) ||
           (later->pc == earlier->pc && later->turn == earlier->turn && earlier->unit == UNIT_MEMORY &&
            !earlier->spill_words) ||
           (later->unit == UNIT_MEMORY && earlier->unit == UNIT_MEMORY && may_alias(lowering, later, earlier));
}

static uint32_t latency_of(const struct lowering *lowering, const struct machine_instruction *instruction)
{
    const struct config *config = lowering->config;
    if (instruction->unit < ARITHMETIC_UNITS) {
        bool sets_predicate = instruction->result_count && !lowering->values.items[instruction->results[0]].words;
        return config->units[instruction->unit].latency *
                   (instruction->unit == UNIT_MULTIPLY ? 1 + instruction->repeats : 1) +
               (sets_predicate ? config->guard_latency : 0);
    }
    if (instruction->unit == UNIT_SCALAR)
        return config->scalar_latency;
    if (instruction->spill_words)
        return config->l1_latency;
    bool goes_far = instruction->unit == UNIT_MEMORY && ptx_of(lowering, instruction)->space != SPACE_SHARED;
    return !instruction->result_count ? 1 : goes_far ? ASSUMED_GLOBAL_LATENCY : config->shared_latency;
}

static bool is_far_load(const struct entry *entry)
{
    return entry->latency == ASSUMED_GLOBAL_LATENCY;
}

/* Registers go to the loads that are needed soonest, so those that could be in flight together keep their order. */
static void order_far_loads(struct entry *entries, uint32_t i)
{
    struct entry *entry = &entries[i];
    FOR_EACH_BIT (d, entry->needs | entry->after) {
        const struct entry *earlier = &entries[i - 1 - d];
        entry->round = max_u64(entry->round, earlier->round + (entry->needs & bit(d) && is_far_load(earlier)));
    }
    for (uint32_t d = 0; is_far_load(entry) && d < WINDOW && d < i; d++)
        if (is_far_load(&entries[i - 1 - d]) && entries[i - 1 - d].round == entry->round)
            entry->after |= bit(d);
}

static void find_dependences(const struct lowering *lowering, struct entry *entries, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        struct entry *entry = &entries[i];
        const struct machine_instruction *later = &entry->instruction;
        entry->height = entry->latency = latency_of(lowering, later);
        for (uint32_t r = 0; r < later->result_count; r++)
            if (!overlap(&later->results[r], 1, later->sources, later->source_count))
                entry->words += lowering->values.items[later->results[r]].words;
        for (uint32_t d = 0; d < WINDOW && d < i; d++) {
            const struct machine_instruction *earlier = &entries[i - 1 - d].instruction;
            if (overlap(later->sources, later->source_count, earlier->results, earlier->result_count))
                entry->needs |= bit(d);
            else if (must_follow(lowering, later, earlier))
                entry->after |= bit(d);
        }
        order_far_loads(entries, i);
    }
    for (uint32_t i = count; i-- > 0;) {
        FOR_EACH_BIT (d, entries[i].needs) {
            struct entry *producer = &entries[i - 1 - d];
            producer->height = max_u64(producer->height, producer->latency + entries[i].height);
        }
    }
}

/* When it could start; UINT64_MAX if something that it must follow has not been placed. */
static uint64_t start_time(const struct entry *entries, uint32_t i, uint64_t now)
{
    FOR_EACH_BIT (d, entries[i].after | entries[i].needs) {
        const struct entry *earlier = &entries[i - 1 - d];
        if (!earlier->placed)
            return UINT64_MAX;
        if (entries[i].needs & bit(d))
            now = max_u64(now, earlier->done_at);
    }
    return now;
}

static void find_last_readers(struct scheduling *scheduling, const struct span *span, uint32_t count)
{
    scheduling->most_in_span = scheduling->most_words;
    for (uint32_t i = 0; i < count; i++) {
        const struct machine_instruction *instruction = &scheduling->entries[i].instruction;
        int32_t live_words = scheduling->entries[i].live_words =
            scheduling->liveness->weight[2 * (span->first + i) + 1];
        if (live_words + scheduling->least_room > scheduling->most_in_span)
            scheduling->most_in_span = live_words + scheduling->least_room;
        for (uint32_t s = 0; s < instruction->source_count; s++) {
            uint32_t value = instruction->sources[s];
            if (scheduling->liveness->registers[value].end < 2 * (span->first + count) - 1)
                scheduling->readers[value] = (struct readers){scheduling->readers[value].count + 1, i};
        }
    }
}

/* What placing it now would add to the registers that are taken. */
static int32_t growth(const struct scheduling *scheduling, const struct entry *entry)
{
    int32_t words = entry->words;
    for (uint32_t s = 0; s < entry->instruction.source_count; s++)
        if (scheduling->readers[entry->instruction.sources[s]].count == 1)
            words -= scheduling->lowering->values.items[entry->instruction.sources[s]].words;
    return words;
}

/* The one that can start first; of several, the one with the longest chain behind it. */
static uint32_t choose(const struct scheduling *scheduling, uint32_t first, uint32_t end, uint64_t now)
{
    const struct entry *entries = scheduling->entries;
    uint32_t best = first;
    uint64_t best_start = start_time(entries, first, now);
    int32_t passed_words = entries[first].live_words;
    for (uint32_t i = first + 1; i < end; i++) {
        if (entries[i].placed)
            continue;
        uint64_t start = start_time(entries, i, now);
        if (start < best_start || (start == best_start && entries[i].height > entries[best].height)) {
            int32_t words = growth(scheduling, &entries[i]);
            if (words <= 0 || passed_words + words <= scheduling->most_in_span) {
                best = i;
                best_start = start;
            }
        }
        passed_words = entries[i].live_words > passed_words ? entries[i].live_words : passed_words;
    }
    return best;
}

/* Its results are live across all that it has passed, and a value that it was the last to read is not. */
static void move_up(struct scheduling *scheduling, uint32_t first, uint32_t moved)
{
    struct entry *entries = scheduling->entries;
    const struct machine_instruction *instruction = &entries[moved].instruction;
    entries[moved].placed = true;
    for (uint32_t i = first; i < moved; i++)
        entries[i].live_words += entries[moved].words;
    for (uint32_t s = 0; s < instruction->source_count; s++) {
        const uint32_t *value = &instruction->sources[s];
        struct readers *readers = &scheduling->readers[*value];
        if (!readers->count)
            continue;
        readers->count--;
        for (uint32_t i = moved; readers->last == moved && i-- > first;) {
            entries[i].live_words -= scheduling->lowering->values.items[*value].words;
            if (!entries[i].placed &&
                overlap(value, 1, entries[i].instruction.sources, entries[i].instruction.source_count))
                readers->last = i;
        }
    }
}

static void schedule_span(struct scheduling *scheduling, const struct span *span)
{
    const struct lowering *lowering = scheduling->lowering;
    struct machine_instruction *code = lowering->code.items + span->first;
    uint32_t count = span->count - span->exit_length;
    /* What ends the region stays at its end. */
    while (count && kind_of(ptx_of(lowering, &code[count - 1])) >= KIND_COLLECTIVE)
        count--;
    if (count < 2)
        return;
    struct entry *entries = scheduling->entries = ARENA_NEW(lowering->arena, struct entry, count);
    for (uint32_t i = 0; i < count; i++)
        entries[i].instruction = code[i];
    find_dependences(lowering, entries, count);
    find_last_readers(scheduling, span, count);
    uint64_t now = 0;
    for (uint32_t placed = 0, first = 0; placed < count; placed++) {
        while (entries[first].placed)
            first++;
        uint32_t next = choose(scheduling, first, min_u64(count, first + WINDOW), now);
        now = start_time(entries, next, now) + 1;
        entries[next].done_at = now - 1 + entries[next].latency;
        scheduling->was_held_back |= is_far_load(&entries[next]) && next >= WINDOW && next - first > WINDOW / 2;
        move_up(scheduling, first, next);
        code[placed] = entries[next].instruction;
    }
}

bool schedule_spans(struct lowering *lowering, const struct liveness *liveness, uint32_t most_words, bool is_first_pass)
{
    struct scheduling scheduling = {lowering, liveness, (int32_t)most_words - HELD_WORDS,
                                    is_first_pass ? LEAST_ROOM : 0,
                                    .readers = ARENA_NEW(lowering->arena, struct readers, lowering->values.count)};
    for (uint32_t s = 0; s < lowering->spans.count; s++)
        schedule_span(&scheduling, &lowering->spans.items[s]);
    return scheduling.was_held_back;
}
