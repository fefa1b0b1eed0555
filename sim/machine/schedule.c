/* Reorders a region so that loads start early and independent work fills latencies, as an assembler does.
 * Moving a result up keeps it in a register for longer, so only a few may be ahead of their place at a time. */
#include "isa/bits.h"
#include "sim/machine/passes.h"

enum { WINDOW = 64, MAX_WORDS_AHEAD = 12, MAX_WORDS_AHEAD_FOR_LOADS = 16, ASSUMED_GLOBAL_LATENCY = 300 };

/* Bit d of a mask is the instruction d + 1 places earlier. */
struct entry {
    struct machine_instruction instruction;
    uint64_t after, needs; /* it must follow these; and waits for the results of these */
    uint32_t latency, height, words, waiting_users;
    uint64_t done_at;
    bool placed;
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

/* At different offsets from one register. Anything that changed it in between would keep them in order anyway. */
static bool lie_apart(const struct instruction *a, const struct instruction *b)
{
    if (kind_of(a) > KIND_STORE || kind_of(b) > KIND_STORE || !has_address(a) || !has_address(b))
        return false;
    const struct operand *first = source_of(a, 0), *second = source_of(b, 0);
    int64_t distance = (int64_t)(second->value - first->value);
    return first->kind == second->kind && first->index == second->index &&
           (distance >= access_bytes(a) || distance <= -(int64_t)access_bytes(b));
}

static bool may_alias(const struct instruction *a, const struct instruction *b)
{
    if (kind_of(a) != kind_of(b) && lie_apart(a, b))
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
           (later->pc == earlier->pc && earlier->unit == UNIT_MEMORY) ||
           (later->unit == UNIT_MEMORY && earlier->unit == UNIT_MEMORY &&
            may_alias(ptx_of(lowering, later), ptx_of(lowering, earlier)));
}

static uint32_t latency_of(const struct lowering *lowering, const struct machine_instruction *instruction)
{
    const struct config *config = lowering->config;
    if (instruction->unit < ARITHMETIC_UNITS) {
        bool sets_predicate = instruction->result_count && !lowering->values.items[instruction->results[0]].words;
        return config->units[instruction->unit].latency + (sets_predicate ? config->guard_latency : 0);
    }
    if (instruction->unit == UNIT_SCALAR)
        return config->scalar_latency;
    bool goes_far = instruction->unit == UNIT_MEMORY && ptx_of(lowering, instruction)->space != SPACE_SHARED;
    return !instruction->result_count ? 1 : goes_far ? ASSUMED_GLOBAL_LATENCY : config->shared_latency;
}

static void find_dependences(const struct lowering *lowering, struct entry *entries, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        struct entry *entry = &entries[i];
        const struct machine_instruction *later = &entry->instruction;
        entry->height = entry->latency = latency_of(lowering, later);
        for (uint32_t r = 0; r < later->result_count; r++)
            entry->words += lowering->values.items[later->results[r]].words;
        for (uint32_t d = 0; d < WINDOW && d < i; d++) {
            const struct machine_instruction *earlier = &entries[i - 1 - d].instruction;
            if (overlap(later->sources, later->source_count, earlier->results, earlier->result_count))
                entry->needs |= bit(d);
            else if (must_follow(lowering, later, earlier))
                entry->after |= bit(d);
        }
    }
    for (uint32_t i = count; i-- > 0;) {
        FOR_EACH_BIT (d, entries[i].needs) {
            struct entry *producer = &entries[i - 1 - d];
            producer->waiting_users++;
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

/* The one that can start first; of several, the one with the longest chain behind it. */
static uint32_t choose(const struct entry *entries, uint32_t first, uint32_t end, uint64_t now)
{
    uint32_t best = first, words_ahead = 0;
    uint64_t best_start = start_time(entries, first, now);
    for (uint32_t i = first; i < end; i++)
        words_ahead += entries[i].placed ? entries[i].words : 0;
    for (uint32_t i = first + 1; i < end; i++) {
        uint32_t most = entries[i].height >= ASSUMED_GLOBAL_LATENCY ? MAX_WORDS_AHEAD_FOR_LOADS : MAX_WORDS_AHEAD;
        if (entries[i].placed || words_ahead + entries[i].words > most)
            continue;
        uint64_t start = start_time(entries, i, now);
        if (start < best_start || (start == best_start && entries[i].height > entries[best].height)) {
            best = i;
            best_start = start;
        }
    }
    return best;
}

/* A result whose users have all been placed no longer holds its registers. */
static void release_operands(struct entry *entries, uint32_t user)
{
    FOR_EACH_BIT (d, entries[user].needs)
        if (--entries[user - 1 - d].waiting_users == 0)
            entries[user - 1 - d].words = 0;
}

void schedule_region(struct lowering *lowering, struct machine_instruction *code, uint32_t count)
{
    /* What ends the region stays at its end. */
    while (count && kind_of(ptx_of(lowering, &code[count - 1])) >= KIND_COLLECTIVE)
        count--;
    if (count < 2)
        return;
    struct entry *entries = ARENA_NEW(lowering->arena, struct entry, count);
    for (uint32_t i = 0; i < count; i++)
        entries[i].instruction = code[i];
    find_dependences(lowering, entries, count);
    uint64_t now = 0;
    for (uint32_t placed = 0, first = 0; placed < count; placed++) {
        while (entries[first].placed)
            first++;
        uint32_t next = choose(entries, first, min_u64(count, first + WINDOW), now);
        now = start_time(entries, next, now) + 1;
        entries[next].done_at = now - 1 + entries[next].latency;
        entries[next].placed = true;
        release_operands(entries, next);
        code[placed] = entries[next].instruction;
    }
}
