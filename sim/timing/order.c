/* Which instructions let one SM see another, so that the whole chip must take them in order of cycle and SM. */
#include "sim/timing/chip.h"

static bool calls_device(const struct program *program, const struct instruction *instruction)
{
    const struct operand *callee = kind_of(instruction) == KIND_CALL ? source_of(instruction, 0) : NULL;
    return callee && callee->kind == OPERAND_FUNCTION && builtin_of(program->module->functions.items[callee->index]);
}

static bool is_seen_by_other_sms(const struct program *program, const struct op *op)
{
    const struct instruction *instruction = op->instruction;
    bool stays_on_sm = op->space == SPACE_SHARED || op->space == SPACE_LOCAL || is_mbarrier_access(instruction);
    return (is_strong_access(instruction) && !stays_on_sm) || calls_device(program, instruction);
}

/* Updates of one kind whose results nobody reads leave the same integers in any order. */
static bool commutes_with(const struct op *op, const struct instruction *other)
{
    const struct instruction *instruction = op->instruction;
    enum modifier operation = modifier_of(instruction, GROUP_OPERATION);
    bool is_commutative = operation == MOD_add || operation == MOD_min || operation == MOD_max ||
                          operation == MOD_and || operation == MOD_or || operation == MOD_xor;
    return kind_of(instruction) == KIND_ATOMIC && is_commutative && !op->polls && !type_is_float(instruction->type) &&
           instruction->type == other->type && operation == modifier_of(other, GROUP_OPERATION);
}

const bool *find_ordered_regions(struct arena *arena, const struct code *code, const struct machine *machine)
{
    const struct program *program = code->program;
    const struct instruction *first = NULL;
    bool *is_ordered = ARENA_NEW(arena, bool, program->size), order_matters = false;
    for (uint32_t pc = 0; pc < program->size; pc++) {
        if (!is_seen_by_other_sms(program, &code->ops[pc]))
            continue;
        first = first ? first : code->ops[pc].instruction;
        order_matters |= !commutes_with(&code->ops[pc], first);
        is_ordered[machine->sites[pc].region_start] = true;
    }
    return order_matters ? is_ordered : NULL;
}
