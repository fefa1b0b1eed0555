#include "isa/dataflow.h"

#define UNSETTLED (NO_INDEX - 1)

struct analysis {
    struct arena *arena;
    const struct function *function;
    const struct flow *flow;
    struct dataflow result;
    index_list heads;    /* by chain: its first block */
    bool *is_head;       /* by block */
    index_list *writers; /* by register: its last write in each chain that has one, in the order of the chains */
    /* The searches */
    index_list instructions, registers; /* still to be followed */
    index_list *readers;                /* by register: who reads it from outside their chain, still to be followed */
    uint32_t *visited;                  /* by chain: the register that was last followed through it, plus one */
    uint32_t *origins;                  /* by chain: the write that that register comes in from */
    index_list walked;
    uint64_t work;
};

static bool continues_chain(const struct analysis *a, uint32_t b)
{
    const struct basic_block *block = &a->flow->blocks[b];
    if (!b || block->predecessors.count != 1)
        return false;
    const struct basic_block *before = &a->flow->blocks[block->predecessors.items[0]];
    return before->successors.count == 1 && kind_of(&a->function->code.items[before->end - 1]) != KIND_LEAVE;
}

static uint32_t *write_in_chain(const struct analysis *a, uint32_t reg, uint32_t chain)
{
    const index_list *writers = &a->writers[reg];
    uint32_t low = 0, high = writers->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2, found = a->result.steps[writers->items[middle]].chain;
        if (found == chain)
            return &writers->items[middle];
        if (found < chain)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static void note_reads(const struct analysis *a, struct step *step, const struct operand *operands, uint32_t count)
{
    for (const struct operand *operand = operands; operand < operands + count; operand++) {
        bool is_register = operand->kind == OPERAND_REGISTER;
        const uint32_t *writer = is_register ? write_in_chain(a, operand->index, step->chain) : NULL;
        step->reads[step->read_count++] =
            (struct read){is_register ? operand->index : NO_INDEX, writer ? *writer : NO_INDEX};
    }
}

static void add_step(struct analysis *a, uint32_t index, uint32_t chain)
{
    const struct instruction *instruction = &a->function->code.items[index];
    uint32_t returned = instruction->op == OP_ret ? a->function->results.count : 0;
    struct step *step = &a->result.steps[index];
    *LIST_ADD(a->arena, a->result.order) = index;
    *step = (struct step){ARENA_NEW(a->arena, struct read, instruction->operand_count + 1 + returned), .chain = chain};
    note_reads(a, step, source_of(instruction, 0), source_count(instruction));
    if (is_guarded(instruction)) {
        note_reads(a, step, &instruction->guard, 1);
        note_reads(a, step, instruction->operands, instruction->result_count);
    }
    if (returned)
        note_reads(a, step, a->function->results.items, returned);
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        uint32_t reg = instruction->operands[i].index;
        if (instruction->operands[i].kind != OPERAND_REGISTER)
            continue;
        uint32_t *writer = write_in_chain(a, reg, chain);
        *(writer ? writer : LIST_ADD(a->arena, a->writers[reg])) = index;
        a->result.write_count[reg]++;
    }
}

static void find_head(struct analysis *a, uint32_t block)
{
    if (!a->is_head[block])
        *LIST_ADD(a->arena, a->heads) = block;
    a->is_head[block] = true;
}

static void add_chain(struct analysis *a, uint32_t chain)
{
    const struct basic_block *block = &a->flow->blocks[a->heads.items[chain]];
    for (;; block = &a->flow->blocks[*block->successors.items]) {
        for (uint32_t i = block->first; i < block->end; i++)
            add_step(a, i, chain);
        if (!block->successors.count || !continues_chain(a, *block->successors.items))
            break;
    }
    for (uint32_t i = 0; i < block->successors.count; i++)
        find_head(a, block->successors.items[i]);
}

/* The blocks before a chain. */
static const index_list *ways_into(struct analysis *a, uint32_t chain)
{
    const index_list *predecessors = &a->flow->blocks[a->heads.items[chain]].predecessors;
    flow_limit_work(a->arena, a->flow, a->work += predecessors->count);
    return predecessors;
}

/* NO_INDEX if control never comes to the block. */
static uint32_t chain_of(const struct analysis *a, uint32_t block)
{
    const struct step *step = &a->result.steps[a->flow->blocks[block].first];
    return step->reads ? step->chain : NO_INDEX;
}

static void need(struct analysis *a, uint32_t index)
{
    if (!a->result.steps[index].is_needed)
        *LIST_ADD(a->arena, a->instructions) = index;
    a->result.steps[index].is_needed = true;
}

static void follow_instruction(struct analysis *a, const struct step *step)
{
    for (const struct read *read = step->reads; read < step->reads + step->read_count; read++) {
        if (read->writer != NO_INDEX) {
            need(a, read->writer);
        } else if (read->reg != NO_INDEX && a->writers[read->reg].count == 1) {
            need(a, *a->writers[read->reg].items);
        } else if (read->reg != NO_INDEX && a->writers[read->reg].count) {
            if (!a->readers[read->reg].count)
                *LIST_ADD(a->arena, a->registers) = read->reg;
            *LIST_ADD(a->arena, a->readers[read->reg]) = step->chain;
        }
    }
}

/* Walks back from the chains that read it to those that write it. */
static void follow_register(struct analysis *a, uint32_t reg)
{
    for (index_list *chains = &a->readers[reg]; chains->count;) {
        const index_list *ways = ways_into(a, chains->items[--chains->count]);
        for (uint32_t i = 0; i < ways->count; i++) {
            uint32_t chain = chain_of(a, ways->items[i]);
            if (chain == NO_INDEX || a->visited[chain] == reg + 1)
                continue;
            a->visited[chain] = reg + 1;
            const uint32_t *writer = write_in_chain(a, reg, chain);
            if (writer)
                need(a, *writer);
            else
                *LIST_ADD(a->arena, *chains) = chain;
        }
    }
}

static void find_needed(struct analysis *a)
{
    a->readers = ARENA_NEW(a->arena, index_list, a->function->registers.count);
    a->visited = ARENA_NEW(a->arena, uint32_t, a->heads.count);
    for (uint32_t i = 0; i < a->result.order.count; i++)
        if (kind_of(&a->function->code.items[a->result.order.items[i]]) > KIND_MOVE)
            need(a, a->result.order.items[i]);
    for (uint32_t followed = 0; a->instructions.count || followed < a->registers.count;) {
        if (a->instructions.count)
            follow_instruction(a, &a->result.steps[a->instructions.items[--a->instructions.count]]);
        else
            follow_register(a, a->registers.items[followed++]);
    }
}

static void meet(struct analysis *a, uint32_t *origin, uint32_t other)
{
    if (other == UNSETTLED || other == *origin)
        return;
    if (*origin != UNSETTLED && *origin != NO_INDEX)
        a->result.steps[*origin].merges = true;
    if (*origin != UNSETTLED && other != NO_INDEX)
        a->result.steps[other].merges = true;
    *origin = *origin == UNSETTLED ? other : NO_INDEX;
}

static void walk_to(struct analysis *a, uint32_t reg, uint32_t chain)
{
    a->visited[chain] = reg + 1;
    a->origins[chain] = UNSETTLED;
    *LIST_ADD(a->arena, a->walked) = chain;
}

/* Sets the origin of every chain that the register passes through on its way into this one. */
static void trace_back(struct analysis *a, uint32_t reg, uint32_t reader)
{
    uint32_t origin = UNSETTLED;
    a->walked.count = 0;
    walk_to(a, reg, reader);
    for (uint32_t next = 0; next < a->walked.count; next++) {
        const index_list *ways = ways_into(a, a->walked.items[next]);
        if (!a->walked.items[next])
            meet(a, &origin, NO_INDEX);
        for (uint32_t i = 0; i < ways->count; i++) {
            uint32_t chain = chain_of(a, ways->items[i]);
            const uint32_t *writer = write_in_chain(a, reg, chain);
            if (writer)
                meet(a, &origin, *writer);
            else if (chain != NO_INDEX && a->visited[chain] == reg + 1)
                meet(a, &origin, a->origins[chain]);
            else if (chain != NO_INDEX)
                walk_to(a, reg, chain);
        }
    }
    for (uint32_t i = 0; i < a->walked.count; i++)
        a->origins[a->walked.items[i]] = origin;
}

static void resolve_register(struct analysis *a, uint32_t reg)
{
    for (uint32_t i = 0; i < a->readers[reg].count; i++) {
        const struct step *step = &a->result.steps[a->readers[reg].items[i]];
        if (a->visited[step->chain] != reg + 1)
            trace_back(a, reg, step->chain);
        for (struct read *read = step->reads; read < step->reads + step->read_count; read++)
            if (read->reg == reg)
                read->writer = a->origins[step->chain];
    }
}

/* Finds writers for the needed reads that have none in their own chain. */
static void resolve_reads(struct analysis *a)
{
    a->visited = ARENA_NEW(a->arena, uint32_t, a->heads.count);
    a->origins = ARENA_NEW(a->arena, uint32_t, a->heads.count);
    for (uint32_t index = 0; index < a->function->code.count; index++) {
        const struct step *step = &a->result.steps[index];
        for (uint32_t i = 0; step->is_needed && i < step->read_count; i++)
            if (step->reads[i].reg != NO_INDEX && step->reads[i].writer == NO_INDEX)
                *LIST_ADD(a->arena, a->readers[step->reads[i].reg]) = index;
    }
    for (uint32_t reg = 0; reg < a->function->registers.count; reg++)
        resolve_register(a, reg);
}

struct dataflow dataflow_analyse(struct arena *arena, const struct function *function, const struct flow *flow)
{
    struct analysis a = {.arena = arena, .function = function, .flow = flow};
    a.result.steps = ARENA_NEW(arena, struct step, function->code.count);
    a.result.write_count = ARENA_NEW(arena, uint32_t, function->registers.count);
    a.writers = ARENA_NEW(arena, index_list, function->registers.count);
    a.is_head = ARENA_NEW(arena, bool, flow->block_count);
    find_head(&a, 0);
    for (uint32_t chain = 0; chain < a.heads.count; chain++)
        add_chain(&a, chain);
    find_needed(&a);
    resolve_reads(&a);
    return a.result;
}
