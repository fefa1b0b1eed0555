#include "isa/dataflow.h"

struct analysis {
    struct arena *arena;
    const struct function *function;
    const struct flow *flow;
    struct dataflow result;
    index_list heads; /* by chain: its first block */
    /* The search for what is needed */
    index_list instructions, registers; /* still to be followed */
    index_list *readers;                /* by register: chains that read it from outside, still to be followed */
    uint32_t *visited;                  /* by chain: the register that was last followed through it, plus one */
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
    const index_list *writers = &a->result.writers[reg];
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
        *(writer ? writer : LIST_ADD(a->arena, a->result.writers[reg])) = index;
        a->result.write_count[reg]++;
    }
}

static void add_chain(struct analysis *a, uint32_t head)
{
    uint32_t chain = a->heads.count;
    *LIST_ADD(a->arena, a->heads) = head;
    for (const struct basic_block *block = &a->flow->blocks[head];;
         block = &a->flow->blocks[*block->successors.items]) {
        for (uint32_t i = block->first; i < block->end; i++)
            add_step(a, i, chain);
        if (!block->successors.count || !continues_chain(a, *block->successors.items))
            return;
    }
}

static void need(struct analysis *a, uint32_t index)
{
    if (!a->result.steps[index].is_needed)
        *LIST_ADD(a->arena, a->instructions) = index;
    a->result.steps[index].is_needed = true;
}

static void need_later(struct analysis *a, uint32_t index)
{
    a->result.steps[index].escapes = true;
    need(a, index);
}

static void follow_instruction(struct analysis *a, const struct step *step)
{
    for (const struct read *read = step->reads; read < step->reads + step->read_count; read++) {
        if (read->writer != NO_INDEX) {
            need(a, read->writer);
        } else if (read->reg != NO_INDEX && a->result.writers[read->reg].count == 1) {
            need_later(a, *a->result.writers[read->reg].items);
        } else if (read->reg != NO_INDEX && a->result.writers[read->reg].count) {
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
        const index_list *predecessors = &a->flow->blocks[a->heads.items[chains->items[--chains->count]]].predecessors;
        flow_limit_work(a->arena, a->flow, a->work += predecessors->count);
        for (uint32_t i = 0; i < predecessors->count; i++) {
            uint32_t chain = a->result.steps[a->flow->blocks[predecessors->items[i]].first].chain;
            if (a->visited[chain] == reg + 1)
                continue;
            a->visited[chain] = reg + 1;
            const uint32_t *writer = write_in_chain(a, reg, chain);
            if (writer)
                need_later(a, *writer);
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

struct dataflow dataflow_analyse(struct arena *arena, const struct function *function, const struct flow *flow)
{
    struct analysis a = {.arena = arena, .function = function, .flow = flow};
    a.result.steps = ARENA_NEW(arena, struct step, function->code.count);
    a.result.writers = ARENA_NEW(arena, index_list, function->registers.count);
    a.result.write_count = ARENA_NEW(arena, uint32_t, function->registers.count);
    for (uint32_t i = 0; i < function->params.count; i++)
        if (function->params.items[i].kind == OPERAND_REGISTER)
            a.result.write_count[function->params.items[i].index]++;
    for (uint32_t b = 0; b < flow->block_count; b++)
        if (!continues_chain(&a, b))
            add_chain(&a, b);
    find_needed(&a);
    return a.result;
}
