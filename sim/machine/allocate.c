/* Gives each value a scoreboard entry and a bank, keeping values that are read together in different banks. */
#include "isa/bits.h"
#include "sim/machine/passes.h"

enum { MAX_NEIGHBOURS = 32, PLENTY_OF_ENTRIES = 512 };

struct allocator {
    struct lowering *lowering;
    struct machine_instruction *code, *end;
    index_list *neighbours; /* by value: those that some instruction reads along with it */
    uint32_t *entry;        /* by value, plus one; entry e is in bank e modulo the number of banks */
    index_list vacant[MAX_REGISTER_BANKS];
    uint32_t taken[MAX_REGISTER_BANKS];
};

/* A region's code belongs to the block in which it starts. */
static const uint32_t *find_block_starts(const struct lowering *lowering)
{
    const struct flow *flow = &lowering->routine->flow;
    uint32_t *block_start = ARENA_NEW(lowering->arena, uint32_t, flow->block_count + 1);
    for (uint32_t s = 0; s < lowering->spans.count; s++)
        block_start[flow->block_of[lowering->spans.items[s].node] + 1] += lowering->spans.items[s].count;
    for (uint32_t b = 0; b < flow->block_count; b++)
        block_start[b + 1] += block_start[b];
    return block_start;
}

struct liveness find_lifetimes(struct lowering *lowering)
{
    uint8_t *weights = ARENA_NEW(lowering->arena, uint8_t, lowering->values.count);
    for (uint32_t v = 0; v < lowering->values.count; v++)
        weights[v] = lowering->values.items[v].words;
    struct code_uses code = {&lowering->routine->flow, find_block_starts(lowering),
                             .register_count = lowering->values.count, .weights = weights};
    for (uint32_t at = 0; at < lowering->code.count; at++) {
        const struct machine_instruction *instruction = &lowering->code.items[at];
        bool guarded = node_of(lowering, instruction)->guard != FOLDED;
        for (uint32_t i = 0; i < instruction->source_count; i++)
            *LIST_ADD(lowering->arena, code.uses) = (struct register_use){instruction->sources[i], at, USE_READ};
        for (uint32_t i = 0; i < instruction->result_count; i++) {
            bool keeps_old = guarded && lowering->values.items[instruction->results[i]].definitions > 1;
            *LIST_ADD(lowering->arena, code.uses) =
                (struct register_use){instruction->results[i], at, keeps_old ? USE_GUARDED_WRITE : USE_WRITE};
        }
    }
    return liveness_analyse(lowering->arena, &code);
}

static void find_neighbours(struct allocator *allocator)
{
    for (const struct machine_instruction *instruction = allocator->code; instruction < allocator->end; instruction++)
        for (uint32_t i = 0; i < instruction->source_count; i++)
            for (uint32_t j = 0; j < instruction->source_count; j++)
                if (i != j && allocator->neighbours[instruction->sources[i]].count < MAX_NEIGHBOURS)
                    *LIST_ADD(allocator->lowering->arena, allocator->neighbours[instruction->sources[i]]) =
                        instruction->sources[j];
}

/* Of the banks that its neighbours use least, the one with the fewest live values. */
static uint32_t choose_bank(const struct allocator *allocator, uint32_t value)
{
    const struct value *values = allocator->lowering->values.items;
    uint32_t banks = allocator->lowering->config->register_banks, clashes[MAX_REGISTER_BANKS] = {0}, best = 0;
    uint64_t best_cost = UINT64_MAX;
    for (uint32_t i = 0; i < allocator->neighbours[value].count; i++) {
        uint32_t other = allocator->neighbours[value].items[i];
        for (uint32_t word = 0; allocator->entry[other] && word < values[other].words; word++)
            clashes[(allocator->entry[other] - 1 + word) % banks]++;
    }
    for (uint32_t bank = 0; bank < banks; bank++) {
        uint64_t cost = allocator->taken[bank] - allocator->vacant[bank].count;
        for (uint32_t word = 0; word < values[value].words; word++)
            cost += (uint64_t)clashes[(bank + word) % banks] << 32;
        if (cost < best_cost) {
            best = bank;
            best_cost = cost;
        }
    }
    return best;
}

static void assign_entries(struct allocator *allocator, const struct lifetime *lifetimes)
{
    struct lowering *lowering = allocator->lowering;
    uint32_t banks = lowering->config->register_banks;
    struct lifetime_order order = lifetime_order(lowering->arena, lifetimes, lowering->values.count);
    for (uint32_t i = 0, expired = 0; i < order.count; i++) {
        uint32_t value = order.by_start[i];
        for (; lifetimes[order.by_end[expired]].end < lifetimes[value].start; expired++) {
            uint32_t old = order.by_end[expired], entry = allocator->entry[old] - 1;
            /* Reusing the entry of a result that nobody waits for would make its next owner wait instead. */
            if (lifetimes[old].is_read || entry >= PLENTY_OF_ENTRIES)
                *LIST_ADD(lowering->arena, allocator->vacant[entry % banks]) = entry;
        }
        uint32_t bank = choose_bank(allocator, value);
        index_list *vacant = &allocator->vacant[bank];
        uint32_t entry = vacant->count ? vacant->items[--vacant->count] : allocator->taken[bank]++ * banks + bank;
        allocator->entry[value] = entry + 1;
        lowering->machine->scoreboard_size = max_u64(lowering->machine->scoreboard_size, entry + 1);
    }
}

static void rewrite(const struct allocator *allocator, struct machine_instruction *instruction)
{
    const struct lowering *lowering = allocator->lowering;
    /* The steps of a 64-bit integer operation each read one half. */
    uint32_t most_words = instruction->unit < ARITHMETIC_UNITS && instruction->unit != UNIT_FP64 ? 1 : 2;
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        uint32_t value = instruction->sources[i], words = min_u64(lowering->values.items[value].words, most_words);
        instruction->sources[i] = allocator->entry[value] - 1;
        for (uint32_t word = 0; word < words && instruction->bank_read_count < MAX_BANK_READS; word++)
            instruction->banks[instruction->bank_read_count++] =
                (instruction->sources[i] + word) % lowering->config->register_banks;
    }
    for (uint32_t i = 0; i < instruction->result_count; i++)
        instruction->results[i] = allocator->entry[instruction->results[i]] - 1;
}

void allocate_registers(struct lowering *lowering, const struct lifetime *lifetimes)
{
    struct allocator allocator = {
        .lowering = lowering,
        .code = lowering->code.items,
        .end = lowering->code.items + lowering->code.count,
        .neighbours = ARENA_NEW(lowering->arena, index_list, lowering->values.count),
        .entry = ARENA_NEW(lowering->arena, uint32_t, lowering->values.count),
    };
    find_neighbours(&allocator);
    assign_entries(&allocator, lifetimes);
    for (struct machine_instruction *instruction = allocator.code; instruction < allocator.end; instruction++)
        rewrite(&allocator, instruction);
}
