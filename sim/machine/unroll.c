/* Unrolls a short loop of one region that counts its turns, as an assembler does unless the PTX forbids it.
 * The copies share one test and one step of each counter, and their loads can be scheduled together. */
#include "isa/bits.h"
#include "sim/machine/passes.h"

enum { MAX_BODY = 46 }; /* machine instructions */

/* In which copies of the body a node's work appears. */
enum presence { IN_EVERY_TURN, IN_FIRST_TURN, IN_LAST_TURN };

struct loop {
    struct lowering *lowering;
    uint32_t first, end, branch; /* nodes */
    enum presence presence[MAX_STRETCH];
};

static uint32_t result_of(const struct loop *loop, uint32_t index)
{
    const struct node *node = &loop->lowering->nodes[index];
    bool has_one = !node->dropped && node->instruction->result_count == 1;
    return has_one ? value_of(loop->lowering, node->instruction->operands[0]) : FOLDED;
}

static bool writes(const struct loop *loop, uint32_t index, uint32_t value)
{
    const struct instruction *instruction = loop->lowering->nodes[index].instruction;
    bool is_folded = loop->lowering->nodes[index].dropped && instruction->op != OP_ld;
    for (uint32_t i = 0; !is_folded && i < instruction->result_count; i++)
        if (value_of(loop->lowering, instruction->operands[i]) == value)
            return true;
    return false;
}

static bool reads(const struct node *node, uint32_t value)
{
    for (uint32_t i = 0; !node->dropped && i < node->source_count; i++)
        if (node->sources[i] == value)
            return true;
    return false;
}

/* The one node of the loop that writes it; NO_INDEX if none does, and the branch if several do. */
static uint32_t writer_of(const struct loop *loop, uint32_t value)
{
    uint32_t writer = NO_INDEX;
    for (uint32_t i = loop->first; i < loop->end; i++)
        if (writes(loop, i, value))
            writer = writer == NO_INDEX ? i : loop->branch;
    return writer;
}

static bool is_plain_addition(const struct node *node)
{
    return (node->instruction->op == OP_add || node->instruction->op == OP_sub) && node->guard == FOLDED;
}

/* Whether it adds a number that the PTX states to its own result. */
static bool steps_counter(const struct loop *loop, uint32_t index)
{
    const struct node *node = &loop->lowering->nodes[index];
    uint32_t counter = result_of(loop, index);
    return is_plain_addition(node) && node->source_count == 1 && node->sources[0] == counter &&
           source_of(node->instruction, 1)->kind == OPERAND_IMMEDIATE && writer_of(loop, counter) == index;
}

/* Whether its result differs by a known number from turn to turn: a counter, or a sum of one with fixed values. */
static bool moves_evenly(const struct loop *loop, uint32_t index)
{
    const struct node *node = &loop->lowering->nodes[index];
    if (steps_counter(loop, index))
        return true;
    uint32_t counters = 0;
    for (uint32_t i = 0; is_plain_addition(node) && i < node->source_count; i++) {
        uint32_t writer = writer_of(loop, node->sources[i]);
        if (writer != NO_INDEX && !steps_counter(loop, writer))
            return false;
        counters += writer != NO_INDEX;
    }
    return counters && result_of(loop, index) != FOLDED;
}

/* The step of the counter that the test compares with a fixed bound; or NO_INDEX. */
static uint32_t find_counter(const struct loop *loop, uint32_t test)
{
    const struct node *node = &loop->lowering->nodes[test];
    uint32_t counter = NO_INDEX;
    if (node->instruction->op != OP_setp || node->is_fused || type_is_float(node->instruction->type))
        return NO_INDEX;
    for (uint32_t i = 0; i < node->source_count; i++) {
        uint32_t writer = writer_of(loop, node->sources[i]);
        if (writer != NO_INDEX && (counter != NO_INDEX || !moves_evenly(loop, writer)))
            return NO_INDEX;
        counter = writer == NO_INDEX ? counter : writer;
    }
    return counter;
}

/* Whether all that read the result in the loop can take a later turn's from their offsets, or are not repeated. */
static bool folds_into_users(const struct loop *loop, uint32_t index)
{
    uint32_t value = result_of(loop, index);
    for (uint32_t i = loop->first; i < loop->end; i++) {
        const struct node *user = &loop->lowering->nodes[i];
        bool is_address = has_address(user->instruction) && user->source_count && user->sources[0] == value;
        if (i != index && reads(user, value) && !is_address && loop->presence[i - loop->first] == IN_EVERY_TURN)
            return false;
    }
    return true;
}

static void find_shared_work(struct loop *loop, uint32_t test)
{
    struct node *nodes = loop->lowering->nodes;
    loop->presence[test - loop->first] = loop->presence[loop->branch - loop->first] = IN_LAST_TURN;
    for (uint32_t i = loop->first; i < loop->end; i++)
        if (moves_evenly(loop, i) && !steps_counter(loop, i) && folds_into_users(loop, i))
            loop->presence[i - loop->first] = IN_FIRST_TURN;
    for (uint32_t i = loop->first; i < loop->end; i++) {
        if (steps_counter(loop, i) && folds_into_users(loop, i))
            loop->presence[i - loop->first] = IN_LAST_TURN;
        uint32_t writer = has_address(nodes[i].instruction) && nodes[i].source_count
                              ? writer_of(loop, nodes[i].sources[0])
                              : NO_INDEX;
        nodes[i].is_strided = writer != NO_INDEX && moves_evenly(loop, writer);
    }
}

/* A counter that starts from a stated number and runs to another leaves no turns to test for. */
static bool has_known_length(const struct loop *loop, uint32_t test, uint32_t step)
{
    const struct node *nodes = loop->lowering->nodes;
    if (source_of(nodes[test].instruction, 1)->kind != OPERAND_IMMEDIATE)
        return false;
    for (uint32_t i = loop->first; i-- > 0 && loop->first - i < MAX_STRETCH;)
        if (writes(loop, i, result_of(loop, step)))
            return nodes[i].instruction->op == OP_mov && !nodes[i].source_count &&
                   source_of(nodes[i].instruction, 0)->kind != OPERAND_SPECIAL;
    return false;
}

struct renaming {
    uint32_t count, from[MAX_BODY * MAX_MACHINE_RESULTS], to[MAX_BODY * MAX_MACHINE_RESULTS];
};

static uint32_t *name_of(struct renaming *renaming, uint32_t value)
{
    for (uint32_t i = 0; i < renaming->count; i++)
        if (renaming->from[i] == value)
            return &renaming->to[i];
    return NULL;
}

/* Each copy has results of its own, but for the last writes of what lives on from turn to turn. */
static void copy_instruction(struct lowering *lowering, struct machine_instruction copy, struct renaming *renaming,
                             bool is_last)
{
    for (uint32_t i = 0; i < copy.source_count; i++) {
        const uint32_t *name = name_of(renaming, copy.sources[i]);
        copy.sources[i] = name ? *name : copy.sources[i];
    }
    for (uint32_t i = 0; i < copy.result_count; i++) {
        uint32_t *name = name_of(renaming, copy.results[i]);
        const struct value old = lowering->values.items[copy.results[i]];
        if (!name) {
            renaming->from[renaming->count] = copy.results[i];
            name = &renaming->to[renaming->count++];
        }
        if (old.definitions == 1 || (!is_last && !copy.guard))
            copy.results[i] = new_temporary(lowering, old.words);
        *name = copy.results[i];
    }
    *LIST_ADD(lowering->arena, lowering->code) = copy;
}

static void add_run(const struct loop *loop, struct span body, uint32_t turns, uint32_t accesses)
{
    struct lowering *lowering = loop->lowering;
    struct renaming renaming = {0};
    struct span run = {body.node, turns, lowering->code.count, .exit_length = body.exit_length};
    for (uint32_t turn = 0; turn < turns; turn++) {
        bool is_last = turn + 1 == turns;
        for (uint32_t i = 0; i < body.count - (is_last ? 0 : body.exit_length); i++) {
            struct machine_instruction copy = lowering->code.items[body.first + i];
            enum presence presence = loop->presence[copy.pc - lowering->routine->first_pc - loop->first];
            if ((presence == IN_FIRST_TURN && turn) || (presence == IN_LAST_TURN && !is_last))
                continue;
            copy.turn = (uint8_t)turn;
            copy.access += turn * accesses;
            copy_instruction(lowering, copy, &renaming, is_last);
        }
    }
    run.count = lowering->code.count - run.first;
    *LIST_ADD(lowering->arena, lowering->spans) = run;
}

/* It is one stretch that ends in a branch to its start, or in one that is turned round. */
static bool find_loop(struct loop *loop, const struct span *span)
{
    const struct lowering *lowering = loop->lowering;
    loop->first = span->node;
    loop->end = stretch_end(lowering, span->node);
    loop->branch = loop->end - 1;
    uint32_t region_end = site_at(lowering, span->node)->region_end - lowering->routine->first_pc;
    const struct instruction *last = lowering->nodes[region_end - 1].instruction;
    if (span->count > MAX_BODY || lowering->nodes[loop->first].keeps_rolled ||
        lowering->routine->function->keeps_rolled || last->op != OP_bra || last->operands[0].index != loop->first ||
        region_end > loop->end + 1 || lowering->nodes[loop->branch].instruction->op != OP_bra ||
        lowering->nodes[loop->branch].guard == FOLDED)
        return false;
    for (uint32_t i = 0; i < span->count; i++)
        if (lowering->code.items[span->first + i].jumps)
            return false;
    return true;
}

void unroll_loop(struct lowering *lowering)
{
    struct machine *machine = lowering->machine;
    struct span *span = &lowering->spans.items[lowering->spans.count - 1];
    struct loop loop = {.lowering = lowering};
    if (!find_loop(&loop, span))
        return;
    uint32_t test = writer_of(&loop, lowering->nodes[loop.branch].guard);
    uint32_t step = test == NO_INDEX ? NO_INDEX : find_counter(&loop, test), accesses = 0;
    if (step == NO_INDEX)
        return;
    find_shared_work(&loop, test);
    for (uint32_t i = span->first; i < lowering->code.count; i++)
        accesses += lowering->code.items[i].unit == UNIT_MEMORY || lowering->code.items[i].unit == UNIT_CONSTANT;
    if (!has_known_length(&loop, test, step))
        expand_loop_exit(lowering, loop.branch);
    span->exit_length = lowering->code.count - span->first - span->count;
    span->count += span->exit_length;
    const struct span body = *span;
    *LIST_ADD(lowering->arena, machine->loops) = (struct machine_loop){.exit_length = body.exit_length, accesses};
    site_at(lowering, loop.first)->loop = machine->loops.count;
    machine->most_accesses = max_u64(machine->most_accesses, (uint64_t)MAX_TURNS * accesses);
    for (uint32_t turns = 2; turns <= MAX_TURNS; turns++)
        add_run(&loop, body, turns, accesses);
}
