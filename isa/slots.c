#include "isa/slots.h"

static void note_uses(struct arena *arena, struct code_uses *code, const struct operand *operands, uint32_t count,
                      uint32_t instruction, enum use_kind kind)
{
    for (uint32_t i = 0; i < count; i++)
        if (operands[i].kind == OPERAND_REGISTER)
            *LIST_ADD(arena, code->uses) = (struct register_use){operands[i].index, instruction, kind};
}

static struct lifetime *find_lifetimes(struct arena *arena, const struct function *function, const struct flow *flow)
{
    uint32_t *block_start = ARENA_NEW(arena, uint32_t, flow->block_count + 1);
    for (uint32_t b = 0; b < flow->block_count; b++)
        block_start[b + 1] = flow->blocks[b].end;
    struct code_uses code = {flow, block_start, .register_count = function->registers.count};
    for (uint32_t i = 0; i < function->code.count; i++) {
        const struct instruction *instruction = &function->code.items[i];
        note_uses(arena, &code, &instruction->guard, 1, i, USE_READ);
        note_uses(arena, &code, source_of(instruction, 0), source_count(instruction), i, USE_READ);
        if (instruction->op == OP_ret)
            note_uses(arena, &code, function->results.items, function->results.count, i, USE_READ);
        note_uses(arena, &code, instruction->operands, instruction->result_count, i,
                  is_guarded(instruction) ? USE_GUARDED_WRITE : USE_WRITE);
    }
    struct lifetime *lifetimes = liveness_analyse(arena, &code).registers;
    /* The caller writes every register parameter, whether or not it is read. */
    for (uint32_t i = 0; i < function->params.count; i++)
        if (function->params.items[i].kind == OPERAND_REGISTER)
            lifetimes[function->params.items[i].index].start = 0;
    return lifetimes;
}

struct slots slots_allocate(struct arena *arena, const struct function *function, const struct flow *flow)
{
    const struct reg *registers = function->registers.items;
    struct slots slots = {.slot = ARENA_NEW(arena, uint32_t, function->registers.count),
                          .lifetimes = find_lifetimes(arena, function, flow)};
    struct lifetime_order order = lifetime_order(arena, slots.lifetimes, function->registers.count);
    index_list vacant[SLOT_CLASSES] = {0};
    for (uint32_t i = 0, expired = 0; i < order.count; i++) {
        uint32_t r = order.by_start[i];
        for (; slots.lifetimes[order.by_end[expired]].end < slots.lifetimes[r].start; expired++) {
            uint32_t old = order.by_end[expired];
            index_list *list = &vacant[slot_class_of(registers[old].type)];
            *LIST_ADD(arena, *list) = slots.slot[old];
        }
        enum slot_class class = slot_class_of(registers[r].type);
        slots.slot[r] = vacant[class].count ? vacant[class].items[--vacant[class].count] : slots.count[class]++;
    }
    return slots;
}

void slots_separate(struct slots *slots, const struct function *function)
{
    for (enum slot_class class = 0; class < SLOT_CLASSES; class ++)
        slots->count[class] = 0;
    for (uint32_t r = 0; r < function->registers.count; r++)
        slots->slot[r] = slots->count[slot_class_of(function->registers.items[r].type)]++;
}
