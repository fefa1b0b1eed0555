/* Where more values are live than there are registers, some go to the thread's stack in local memory: each is stored
 * after it is written, and loaded again before it is read. One that a single cheap instruction makes is made again
 * instead. Those that wait longest for the fewest uses go first. */
#include "isa/bits.h"
#include "sim/machine/passes.h"

enum {
    TURNS_ASSUMED_LOG2 = 3, /* for each loop round a use */
    DEEPEST_LOOP = 8,
    REMAKING_GAIN = 16,      /* how much cheaper than a load and a store */
    NEAR = 12,               /* instructions, for which a loaded value stays in its register */
    MAX_STACK_WORDS = 16384, /* past this, and past the next, the rest stay in registers */
    MAX_SEARCH_STEPS = 1 << 26,
};

struct candidate {
    uint64_t cost;
    const struct machine_instruction *maker; /* if it can be made again */
    uint32_t place;                          /* its first word on the stack, if it has no maker */
    uint32_t copy, copy_until;               /* the value that holds it for now */
    bool is_fixed, is_chosen;
};

struct spilling {
    struct lowering *lowering;
    struct candidate *candidates; /* by value, for the first `count` */
    uint32_t count;
    bool may_store;
};

/* From nothing but one value, which never changes. */
static bool is_cheap_to_repeat(const struct lowering *lowering, const struct machine_instruction *instruction)
{
    const struct value *values = lowering->values.items;
    const struct node *node = node_of(lowering, instruction);
    return instruction->unit < ARITHMETIC_UNITS && kind_of(node->instruction) <= KIND_SHIFT && !instruction->guard &&
           instruction->result_count == 1 && values[instruction->results[0]].definitions == 1 &&
           instruction->source_count == 1 && values[instruction->sources[0]].definitions == 1;
}

/* It frees a register only if its source is live anyway, or is shared with others like it. */
static void find_makers(const struct spilling *spilling, const struct lifetime *lifetimes)
{
    const struct lowering *lowering = spilling->lowering;
    for (const struct machine_instruction *instruction = lowering->code.items;
         instruction < lowering->code.items + lowering->code.count; instruction++) {
        if (!is_cheap_to_repeat(lowering, instruction))
            continue;
        uint32_t source = instruction->sources[0], result = instruction->results[0];
        if (lowering->values.items[source].uses > 2 || lifetimes[source].end >= lifetimes[result].end)
            spilling->candidates[result].maker = instruction;
    }
}

static bool can_choose(const struct spilling *spilling, uint32_t value)
{
    const struct candidate *candidate = &spilling->candidates[value];
    return !candidate->is_chosen && !candidate->is_fixed && spilling->lowering->values.items[value].words &&
           (candidate->maker ? !spilling->candidates[candidate->maker->sources[0]].is_chosen : spilling->may_store);
}

static void choose(const struct spilling *spilling, uint32_t value)
{
    struct candidate *candidate = &spilling->candidates[value];
    struct machine *machine = spilling->lowering->machine;
    candidate->is_chosen = true;
    if (candidate->maker) {
        spilling->candidates[candidate->maker->sources[0]].is_fixed = true;
    } else {
        candidate->place = machine->spilled_words;
        machine->spilled_words += spilling->lowering->values.items[value].words;
    }
}

static void weigh_uses(const struct spilling *spilling)
{
    const struct lowering *lowering = spilling->lowering;
    for (const struct machine_instruction *instruction = lowering->code.items;
         instruction < lowering->code.items + lowering->code.count; instruction++) {
        uint64_t cost = bit(TURNS_ASSUMED_LOG2 * min_u64(node_of(lowering, instruction)->loop_depth, DEEPEST_LOOP));
        for (uint32_t i = 0; i < instruction->source_count + instruction->result_count; i++) {
            uint32_t value = i < instruction->source_count ? instruction->sources[i]
                                                           : instruction->results[i - instruction->source_count];
            spilling->candidates[value].cost += cost;
            spilling->candidates[value].is_fixed |= instruction->spill_words > 0;
        }
    }
}

/* Of the values that are live at this time; or NO_INDEX. */
static uint32_t choose_victim(const struct spilling *spilling, const struct lifetime *lifetimes, const uint32_t *values,
                              uint32_t count, uint32_t time)
{
    uint32_t best = NO_INDEX;
    double best_gain = 0;
    for (const uint32_t *value = values; value < values + count; value++) {
        const struct candidate *candidate = &spilling->candidates[*value];
        uint32_t length = lifetimes[*value].end - lifetimes[*value].start;
        if (!can_choose(spilling, *value) || lifetimes[*value].end <= time + 1 || length <= 2 * NEAR)
            continue;
        double gain = (double)length * (candidate->maker ? REMAKING_GAIN : 1) / (double)candidate->cost;
        if (gain > best_gain) {
            best = *value;
            best_gain = gain;
        }
    }
    return best;
}

static bool choose_victims(const struct spilling *spilling, const struct liveness *liveness, uint32_t most_words)
{
    struct lowering *lowering = spilling->lowering;
    const struct lifetime *lifetimes = liveness->registers;
    struct lifetime_order order = lifetime_order(lowering->arena, lifetimes, spilling->count);
    uint32_t times = 2 * lowering->code.count, chosen = 0;
    uint32_t *returning = ARENA_NEW(lowering->arena, uint32_t, times + 1), relief = 0, oldest = 0, begun = 0;
    for (uint32_t time = 0, steps = 0; time < times; time++) {
        relief -= returning[time];
        while (begun < order.count && lifetimes[order.by_start[begun]].start < time)
            begun++;
        while (oldest < begun && lifetimes[order.by_start[oldest]].end <= time)
            oldest++;
        while ((uint32_t)liveness->weight[time] > most_words + relief && steps < MAX_SEARCH_STEPS &&
               lowering->machine->spilled_words < MAX_STACK_WORDS) {
            uint32_t victim = choose_victim(spilling, lifetimes, order.by_start + oldest, begun - oldest, time);
            steps += begun - oldest;
            if (victim == NO_INDEX)
                break;
            uint32_t words = lowering->values.items[victim].words;
            choose(spilling, victim);
            chosen++;
            relief += words;
            returning[lifetimes[victim].end] += words;
        }
    }
    return chosen;
}

static struct candidate *spilled(const struct spilling *spilling, uint32_t value)
{
    return value < spilling->count && spilling->candidates[value].is_chosen ? &spilling->candidates[value] : NULL;
}

static struct machine_instruction transfer(const struct spilling *spilling, const struct machine_instruction *beside,
                                           const struct candidate *candidate)
{
    return (struct machine_instruction){.pc = beside->pc,
                                        .unit = UNIT_MEMORY,
                                        .turn = beside->turn,
                                        .spill_words = spilling->lowering->values.items[candidate->copy].words,
                                        .access = (uint16_t)candidate->place};
}

static void take_copy(const struct spilling *spilling, struct candidate *candidate, uint32_t value, uint32_t until)
{
    candidate->copy = new_temporary(spilling->lowering, spilling->lowering->values.items[value].words);
    candidate->copy_until = until;
}

/* `until` is the first instruction, in the old code, that can no longer use what this one has in registers. */
static void rewrite(const struct spilling *spilling, struct machine_instruction instruction, uint32_t at,
                    uint32_t until)
{
    struct lowering *lowering = spilling->lowering;
    struct machine_instruction stores[MAX_MACHINE_RESULTS];
    uint32_t store_count = 0;
    for (uint32_t i = 0; i < instruction.source_count; i++) {
        struct candidate *candidate = spilled(spilling, instruction.sources[i]);
        if (candidate && at >= candidate->copy_until) {
            take_copy(spilling, candidate, instruction.sources[i], until);
            struct machine_instruction load = transfer(spilling, &instruction, candidate);
            if (candidate->maker)
                load =
                    (struct machine_instruction){instruction.pc, candidate->maker->unit, .source_count = 1,
                                                 .turn = instruction.turn, .sources = {candidate->maker->sources[0]}};
            load.results[load.result_count++] = candidate->copy;
            *LIST_ADD(lowering->arena, lowering->code) = load;
        }
        instruction.sources[i] = candidate ? candidate->copy : instruction.sources[i];
    }
    for (uint32_t i = 0; i < instruction.result_count; i++) {
        struct candidate *candidate = spilled(spilling, instruction.results[i]);
        if (!candidate)
            continue;
        take_copy(spilling, candidate, instruction.results[i], until);
        instruction.results[i] = candidate->copy;
        if (candidate->maker)
            continue;
        struct machine_instruction *store = &stores[store_count++];
        *store = transfer(spilling, &instruction, candidate);
        store->sources[store->source_count++] = candidate->copy;
    }
    *LIST_ADD(lowering->arena, lowering->code) = instruction;
    for (uint32_t i = 0; i < store_count; i++)
        *LIST_ADD(lowering->arena, lowering->code) = stores[i];
}

bool spill_values(struct lowering *lowering, const struct liveness *liveness, uint32_t most_words, bool may_store)
{
    const struct spilling spilling = {lowering, ARENA_NEW(lowering->arena, struct candidate, lowering->values.count),
                                      lowering->values.count, may_store};
    find_makers(&spilling, liveness->registers);
    weigh_uses(&spilling);
    if (!choose_victims(&spilling, liveness, most_words))
        return false;
    const struct machine_instruction *old = lowering->code.items;
    lowering->code.items = NULL;
    lowering->code.count = lowering->code.capacity = 0;
    for (struct span *span = lowering->spans.items; span < lowering->spans.items + lowering->spans.count; span++) {
        uint32_t first = lowering->code.count, end = span->first + span->count;
        for (uint32_t at = span->first; at < end; at++)
            rewrite(&spilling, old[at], at, min_u64(at + NEAR, end));
        span->first = first;
        span->count = lowering->code.count - first;
    }
    return true;
}
