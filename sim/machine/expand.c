/* Turns each PTX instruction that is left into the machine instructions that would do its work.
 * A recipe has a letter for each: f is fp32, i int, m multiply, s shift, c convert, d fp64 and u the SFU.
 * A b is the branch round a slow path, which nothing is scheduled across.
 * A small letter waits for the step before it; a capital works beside it, on the original sources. */
#include <string.h>

#include "isa/bits.h"
#include "isa/matrix.h"
#include "sim/machine/passes.h"

static const char unit_letters[ARITHMETIC_UNITS + 1] = "fimscdu";

static bool is_immediate(const struct instruction *instruction, uint32_t source)
{
    return source_of(instruction, source)->kind == OPERAND_IMMEDIATE;
}

static bool is_power_of_two_immediate(const struct instruction *instruction, uint32_t source)
{
    return is_immediate(instruction, source) && is_power_of_two(source_of(instruction, source)->value);
}

/* Division is a reciprocal and Newton steps, or a multiplication if the divisor is known. */
static const char *division_recipe(const struct instruction *instruction, bool wide)
{
    if (instruction->op == OP_fdiv)
        return wide ? "iuddddddddiib" : "uffffffIb";
    if (instruction->op == OP_rcp)
        return wide ? "udddddIb" : "iiufffb";
    if (type_is_float(instruction->type))
        return wide ? "iudddddddDIb" : "iiufffFb";
    if (is_immediate(instruction, 1))
        return wide ? "mMmmiiss" : instruction->op == OP_rem ? "msim" : "msi";
    if (wide)
        return "cufcmmMmmmimmMmmmimmMmmmimmiiIiiiIiiiIiii";
    return type_is_signed(instruction->type) ? "iIcuicmmmmiiIiiIi" : "cuicmmmmiiIii";
}

static const char *sfu_recipe(const struct instruction *instruction, bool wide)
{
    bool flushes = modifier_of(instruction, GROUP_FLUSH);
    if (wide)
        return flushes ? "u" : "udddddI";
    if (instruction->op == OP_sin || instruction->op == OP_cos)
        return "fu";
    if (instruction->is_absorbed)
        return flushes ? "u" : "ifFu";
    if (instruction->op == OP_div_approx || instruction->op == OP_div_keeping)
        return flushes ? "uf" : "ifFuf";
    /* Without .ftz, subnormals are scaled into the unit's range and back. */
    return flushes || instruction->op == OP_tanh ? "u" : "ifuf";
}

static const char *multiply_recipe(const struct lowering *lowering, const struct instruction *instruction, bool wide)
{
    bool widens = modifier_of(instruction, GROUP_MODE) == MOD_wide && type_bits(instruction->type) == 32;
    if (wide)
        return modifier_of(instruction, GROUP_MODE) == MOD_hi ? "mMmmii" : "mMmi";
    if (widens)
        return lowering->config->wide_multiply ? "m" : "mM";
    if (instruction->op == OP_mad && !lowering->config->integer_mad)
        return is_power_of_two_immediate(instruction, 1) ? "si" : "mi";
    if (instruction->op == OP_mul24 || instruction->op == OP_mad24)
        return "m";
    return is_power_of_two_immediate(instruction, 1) ? "s" : "m";
}

static const char *recipe_for(const struct lowering *lowering, const struct node *node)
{
    const struct instruction *instruction = node->instruction;
    bool wide = type_bits(instruction->type) == 64;
    bool doubles = instruction->type == TYPE_f64 || instruction->second_type == TYPE_f64;
    if (node->scales_address)
        return lowering->config->wide_multiply ? "m" : "si";
    switch (kind_of(instruction)) {
    case KIND_MULTIPLY: return multiply_recipe(lowering, instruction, wide);
    case KIND_SHIFT: return wide ? "sS" : "s";
    case KIND_CONVERT: return doubles ? "d" : "c";
    case KIND_FLOAT: return wide ? "d" : "f";
    case KIND_DIVIDE: return division_recipe(instruction, wide);
    case KIND_SFU: return sfu_recipe(instruction, wide);
    case KIND_COMPARE: return doubles ? "d" : wide ? "ii" : "i";
    default: return !wide ? "i" : instruction->op == OP_add || instruction->op == OP_sub ? "ii" : "iI";
    }
}

static struct machine_instruction *emit(struct lowering *lowering, uint32_t index, uint8_t unit, bool reads_sources)
{
    const struct node *node = &lowering->nodes[index];
    struct machine_instruction *out = LIST_ADD(lowering->arena, lowering->machine->code);
    out->pc = lowering->routine->first_pc + index;
    out->unit = unit;
    if (reads_sources) {
        out->source_count = (uint8_t)node->source_count;
        memcpy(out->sources, node->sources, sizeof node->sources);
        for (uint32_t i = 0; i < node->source_count; i++)
            if (node->sources[i] == node->guard)
                out->guard = (uint8_t)(i + 1);
    }
    return out;
}

static void write_results(const struct lowering *lowering, const struct instruction *instruction,
                          struct machine_instruction *out)
{
    for (uint32_t i = 0; i < instruction->result_count && out->result_count < MAX_MACHINE_RESULTS; i++) {
        uint32_t value = value_of(lowering, instruction->operands[i]);
        if (value != FOLDED)
            out->results[out->result_count++] = value;
    }
}

static uint32_t new_temporary(struct lowering *lowering, uint8_t words)
{
    uint32_t id = lowering->values.count;
    *LIST_ADD(lowering->arena, lowering->values) = (struct value){.definitions = 1, .alias = id, .words = words};
    return id;
}

static void follow_recipe(struct lowering *lowering, uint32_t index, const char *recipe)
{
    const struct node *node = &lowering->nodes[index];
    uint32_t waiting[MAX_MACHINE_SOURCES], waiting_count = 0;
    for (const char *step = recipe; *step; step++) {
        bool beside = step == recipe || *step < 'a';
        uint8_t unit = *step == 'b' ? UNIT_CONTROL : (uint8_t)(strchr(unit_letters, *step | 0x20) - unit_letters);
        struct machine_instruction *out = emit(lowering, index, node->is_scalar ? UNIT_SCALAR : unit, beside);
        out->jumps = *step == 'b';
        if (!beside) {
            out->source_count = (uint8_t)waiting_count;
            memcpy(out->sources, waiting, waiting_count * sizeof *waiting);
            waiting_count = 0;
        }
        if (step[1]) {
            out->results[out->result_count++] = new_temporary(lowering, node->is_scalar     ? 0
                                                                        : unit == UNIT_FP64 ? 2
                                                                                            : 1);
            waiting[waiting_count++] = out->results[0];
        } else {
            write_results(lowering, node->instruction, out);
        }
    }
}

static uint8_t unit_for(const struct lowering *lowering, const struct node *node)
{
    const struct instruction *instruction = node->instruction;
    switch (kind_of(instruction)) {
    case KIND_LOAD:
    case KIND_STORE:
    case KIND_ATOMIC:
        if (is_call_parameter(lowering, instruction))
            return UNIT_INT;
        if (instruction->space == SPACE_PARAM && source_of(instruction, 0)->kind != OPERAND_REGISTER)
            return node->is_scalar ? UNIT_SCALAR : UNIT_INT;
        return node->is_scalar || instruction->space == SPACE_CONST || instruction->space == SPACE_PARAM ? UNIT_CONSTANT
                                                                                                         : UNIT_MEMORY;
    case KIND_COPY: return UNIT_MEMORY;
    case KIND_MATRIX: return UNIT_SHUFFLE;
    case KIND_QUERY: return UNIT_INT;
    case KIND_FENCE: return UNIT_FENCE;
    case KIND_COLLECTIVE:
        return instruction->op == OP_bar_warp                                                             ? UNIT_CONTROL
               : instruction->op == OP_shfl || instruction->op == OP_match || instruction->op == OP_redux ? UNIT_SHUFFLE
                                                                                                          : UNIT_INT;
    default: return UNIT_CONTROL;
    }
}

void expand_node(struct lowering *lowering, uint32_t index)
{
    const struct node *node = &lowering->nodes[index];
    if (node->dropped)
        return;
    if (kind_of(node->instruction) == KIND_WARPGROUP)
        emit(lowering, index, UNIT_MEMORY, true)->source_count = (uint8_t)min_u64(node->source_count, 2);
    if (kind_of(node->instruction) <= KIND_MOVE)
        follow_recipe(lowering, index, recipe_for(lowering, node));
    else if (is_product(node->instruction))
        expand_product(lowering, index);
    else
        write_results(lowering, node->instruction, emit(lowering, index, unit_for(lowering, node), true));
}

/* A multiply-add can do this too: x * 1 + y, or x * 2^n. */
static bool suits_multiplier(const struct lowering *lowering, const struct machine_instruction *step)
{
    const struct node *node = &lowering->nodes[step->pc - lowering->routine->first_pc];
    const struct instruction *instruction = node->instruction;
    if ((step->unit != UNIT_INT && step->unit != UNIT_SHIFT) || node->source_count > 2 ||
        type_bits(instruction->type) != 32)
        return false;
    return instruction->op == OP_add || instruction->op == OP_sub ||
           (instruction->op == OP_mov && source_of(instruction, 0)->kind != OPERAND_SPECIAL) ||
           (instruction->op == OP_shl && is_immediate(instruction, 1));
}

/* Where the multiplier has another pipe than the integer unit, it takes work from that one while it has less. */
void balance_pipes(const struct lowering *lowering, struct machine_instruction *code, uint32_t count)
{
    enum { SCALE = 1 << 16 };
    const struct unit_config *units = lowering->config->units, *multiplier = &units[UNIT_MULTIPLY];
    uint64_t load[ARITHMETIC_PIPES] = {0};
    for (uint32_t i = 0; i < count; i++)
        if (code[i].unit < ARITHMETIC_UNITS)
            load[units[code[i].unit].pipe] += SCALE / units[code[i].unit].lanes;
    for (uint32_t i = 0; i < count; i++) {
        if (!suits_multiplier(lowering, &code[i]))
            continue;
        const struct unit_config *unit = &units[code[i].unit];
        if (load[multiplier->pipe] + SCALE / multiplier->lanes >= load[unit->pipe])
            continue;
        load[unit->pipe] -= SCALE / unit->lanes;
        load[multiplier->pipe] += SCALE / multiplier->lanes;
        code[i].unit = UNIT_MULTIPLY;
    }
}
