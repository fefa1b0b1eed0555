/* Turns each PTX instruction that is left into the machine instructions that would do its work.
 * A recipe has a letter for each: f is fp32, i int, m multiply, s shift, c convert, d fp64 and u the SFU.
 * A w is a multiplication with a wide product, and a p a comparison that guards the next step.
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

static bool divides_by_reciprocal(const struct instruction *instruction)
{
    return (instruction->op == OP_div || instruction->op == OP_rem) && type_bits(instruction->type) < 64 &&
           !is_immediate(instruction, 1);
}

/* Division is a reciprocal and Newton steps, or a multiplication if the divisor is known. */
static const char *division_recipe(const struct instruction *instruction, bool wide)
{
    if (instruction->op == OP_fdiv)
        return wide ? "iuddddddddiiIb" : "ufffffib";
    if (instruction->op == OP_rcp)
        return wide ? "uiddddIdb" : "iiiufffb";
    if (type_is_float(instruction->type))
        return wide ? "iudddddddDIIb" : "iiufffFb";
    if (is_immediate(instruction, 1))
        return wide ? "wWwwiiss" : instruction->op == OP_rem ? "wsim" : "wsi";
    if (wide)
        return "iIbcuicwmIwMmIwWwiIiwmIwMiwWwWiIiwiwWwWiIwiMmIiiIiIiiIiIiIiIiIb";
    if (type_is_signed(instruction->type))
        return instruction->op == OP_rem ? "wIImmpipIii" : "wIIImmpiIIpiii";
    return instruction->op == OP_rem ? "wImmpipii" : "wImmpiIpii";
}

/* Where the integer unit has conversions of its own, it does those that are exact or only round, and no others. */
static const char *conversion_recipe(const struct config *config, const struct instruction *instruction, bool doubles)
{
    if (!config->quick_conversions)
        return doubles ? "d" : "c";
    enum modifier rounding = modifier_of(instruction, GROUP_ROUNDING);
    if (instruction->op == OP_cvt_from_int)
        return instruction->type == TYPE_f32 && type_bits(instruction->second_type) == 32 &&
                       (rounding == MOD_rn || rounding == MOD_rz)
                   ? "i"
                   : "c";
    if (instruction->op == OP_cvt_float && !doubles && !rounding)
        return "f";
    return instruction->op == OP_cvt_pair || (instruction->op == OP_cvt_float && !doubles && rounding == MOD_rn) ? "i"
                                                                                                                 : "c";
}

static const char *sfu_recipe(const struct instruction *instruction, bool wide)
{
    bool flushes = modifier_of(instruction, GROUP_FLUSH);
    if (wide)
        return flushes ? "u" : "udddddI";
    if (instruction->op == OP_sin || instruction->op == OP_cos)
        return "fu";
    if (instruction->is_absorbed)
        return flushes ? "u" : "pfFu";
    if (instruction->op == OP_div_approx || instruction->op == OP_div_keeping)
        return flushes ? "uf" : "pfFuf";
    /* Without .ftz, subnormals are scaled into the unit's range and back. */
    return flushes || instruction->op == OP_tanh ? "u" : "pfuf";
}

static const char *multiply_recipe(const struct lowering *lowering, const struct instruction *instruction, bool wide)
{
    bool widens = modifier_of(instruction, GROUP_MODE) == MOD_wide && type_bits(instruction->type) == 32;
    if (wide)
        return modifier_of(instruction, GROUP_MODE) == MOD_hi ? "wWwwii" : "mWmi";
    if (widens)
        return lowering->config->wide_multiply ? "w" : "mM";
    if (modifier_of(instruction, GROUP_MODE) == MOD_hi)
        return "w";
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
        return lowering->config->wide_multiply ? "w" : "si";
    switch (kind_of(instruction)) {
    case KIND_MULTIPLY: return multiply_recipe(lowering, instruction, wide);
    case KIND_SHIFT: return wide ? "sS" : "s";
    case KIND_CONVERT: return conversion_recipe(lowering->config, instruction, doubles);
    case KIND_FLOAT: return wide ? "d" : "f";
    case KIND_DIVIDE: return division_recipe(instruction, wide);
    case KIND_SFU: return sfu_recipe(instruction, wide);
    case KIND_COMPARE: return doubles ? "d" : wide ? "ii" : "i";
    default:
        return !wide || instruction->op == OP_cvt_int                   ? "i"
               : instruction->op == OP_add || instruction->op == OP_sub ? "ii"
                                                                        : "iI";
    }
}

static struct machine_instruction *emit(struct lowering *lowering, uint32_t index, uint8_t unit, bool reads_sources)
{
    const struct node *node = &lowering->nodes[index];
    struct machine_instruction *out = LIST_ADD(lowering->arena, lowering->code);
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

static void write_results(const struct lowering *lowering, const struct node *node, struct machine_instruction *out)
{
    for (; node; node = node->merged ? &lowering->nodes[node->merged - 1] : NULL) {
        for (uint32_t i = 0; i < node->instruction->result_count && out->result_count < MAX_MACHINE_RESULTS; i++) {
            uint32_t value = value_of(lowering, node->instruction->operands[i]);
            /* An atomic whose result is not used asks for no reply. */
            if (value != FOLDED && (kind_of(node->instruction) != KIND_ATOMIC || lowering->values.items[value].uses))
                out->results[out->result_count++] = value;
        }
    }
}

/* Work that costs its turns of a unit, and that nothing waits for. */
static void emit_overhead(struct lowering *lowering, uint32_t index, uint8_t unit, uint32_t count)
{
    while (count--)
        emit(lowering, index, unit, false);
}

static uint8_t unit_of_step(char letter)
{
    if (letter == 'b')
        return UNIT_CONTROL;
    return letter == 'w'   ? UNIT_MULTIPLY
           : letter == 'p' ? UNIT_INT
                           : (uint8_t)(strchr(unit_letters, letter) - unit_letters);
}

/* Returns the last step, whose results are left to the caller. */
static struct machine_instruction *follow_recipe(struct lowering *lowering, uint32_t index, const char *recipe)
{
    const struct node *node = &lowering->nodes[index];
    uint32_t waiting[MAX_MACHINE_SOURCES], waiting_count = 0, guard = 0;
    for (const char *step = recipe;; step++) {
        char letter = (char)(*step | ('a' - 'A'));
        bool beside = step == recipe || *step != letter;
        uint8_t unit = unit_of_step(letter);
        struct machine_instruction *out = emit(lowering, index, node->is_scalar ? UNIT_SCALAR : unit, beside);
        out->jumps = letter == 'b';
        out->repeats = letter == 'w' && lowering->config->wide_multiply && !node->is_scalar;
        if (!beside) {
            out->source_count = (uint8_t)waiting_count;
            out->guard = (uint8_t)guard;
            memcpy(out->sources, waiting, waiting_count * sizeof *waiting);
            waiting_count = guard = 0;
        }
        if (!step[1])
            return out;
        uint8_t words = node->is_scalar ? 0 : unit == UNIT_FP64 ? 2 : 1;
        waiting[waiting_count++] = out->results[out->result_count++] = new_temporary(lowering, words);
        if (letter == 'p')
            guard = waiting_count;
    }
}

/* It depends on the divisor alone, so it can start early, and divisions that follow each other share it. */
static void take_reciprocal(struct lowering *lowering, uint32_t index)
{
    struct node *node = &lowering->nodes[index], whole = *node;
    struct reciprocal *known = &lowering->reciprocal;
    uint32_t divisor = value_of(lowering, *source_of(node->instruction, 1));
    uint32_t region = site_at(lowering, index)->region_end;
    if (known->region != region || known->divisor != divisor ||
        (divisor != FOLDED && lowering->values.items[divisor].definitions > 1)) {
        node->source_count = 0;
        add_source(lowering, node, divisor);
        const char *recipe = type_is_signed(node->instruction->type) ? "icuicMmmw" : "cuicMmmw";
        struct machine_instruction *last = follow_recipe(lowering, index, recipe);
        *known = (struct reciprocal){region, divisor, new_temporary(lowering, !node->is_scalar)};
        last->results[last->result_count++] = known->value;
        *node = whole;
    }
    add_source(lowering, node, known->value);
}

static void expand_arithmetic(struct lowering *lowering, uint32_t index)
{
    const struct node *node = &lowering->nodes[index];
    const struct instruction *instruction = node->instruction;
    const char *recipe = recipe_for(lowering, node);
    if (divides_by_reciprocal(instruction))
        take_reciprocal(lowering, index);
    for (uint32_t i = 0; instruction->op != OP_mov && i < source_count(instruction); i++)
        emit_overhead(lowering, index, UNIT_SCALAR, needs_loading(lowering->config, source_of(instruction, i)) ? 2 : 0);
    if (node->varies && strchr(recipe, 'b'))
        emit_overhead(lowering, index, UNIT_CONTROL, lowering->config->reconvergence_markers);
    write_results(lowering, node, follow_recipe(lowering, index, recipe));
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

/* If all lanes add integers to one word, the assembler has them elect one to add the total. */
static bool is_aggregated(const struct lowering *lowering, const struct instruction *instruction)
{
    if ((instruction->op != OP_atom && instruction->op != OP_red) || instruction->space != SPACE_GLOBAL ||
        !lowering->config->uniform_datapath || lowering->routine->function->is_debug)
        return false;
    enum modifier operation = modifier_of(instruction, GROUP_OPERATION);
    uint32_t address = value_of(lowering, *source_of(instruction, 0));
    return (operation == MOD_add ||
            (type_bits(instruction->type) == 32 && (operation == MOD_min || operation == MOD_max))) &&
           (address == FOLDED || !lowering->values.items[address].varies);
}

static void expand_aggregated_atomic(struct lowering *lowering, uint32_t index)
{
    const struct node *node = &lowering->nodes[index];
    site_at(lowering, index)->is_aggregated = true;
    struct machine_instruction *atomic = emit(lowering, index, UNIT_MEMORY, true);
    write_results(lowering, node, atomic);
    emit_overhead(lowering, index, UNIT_INT, node->instruction->result_count ? 10 : 5);
}

void expand_node(struct lowering *lowering, uint32_t index)
{
    const struct node *node = &lowering->nodes[index];
    emit_overhead(lowering, index, UNIT_CONTROL, node->markers);
    if (node->dropped)
        return;
    if (kind_of(node->instruction) == KIND_WARPGROUP)
        emit(lowering, index, UNIT_MEMORY, true)->source_count = (uint8_t)min_u64(node->source_count, 2);
    if (kind_of(node->instruction) <= KIND_MOVE)
        expand_arithmetic(lowering, index);
    else if (is_product(node->instruction))
        expand_product(lowering, index);
    else if (is_aggregated(lowering, node->instruction))
        expand_aggregated_atomic(lowering, index);
    else
        write_results(lowering, node, emit(lowering, index, unit_for(lowering, node), true));
}

/* A kernel loads its stack pointer and the descriptor of global memory, and works out where its shared memory is. */
void expand_prologue(struct lowering *lowering)
{
    const struct program *program = lowering->machine->program;
    if (!lowering->config->uniform_datapath || lowering->routine != program->routines.items ||
        kind_of(lowering->nodes[0].instruction) > KIND_LOAD)
        return;
    bool uses_shared = false;
    for (uint32_t pc = 0; pc < program->size; pc++)
        uses_shared |= program->sites[pc].instruction->space == SPACE_SHARED;
    emit_overhead(lowering, 0, UNIT_SCALAR, uses_shared ? 5 : 2);
}

/* The tests before and after an unrolled loop that pick the code for the turns that are left over. */
void expand_loop_exit(struct lowering *lowering, uint32_t branch)
{
    struct node *node = &lowering->nodes[branch], whole = *node;
    node->source_count = 0;
    follow_recipe(lowering, branch, "pIbpIbpb");
    *node = whole;
}

/* A multiply-add can do this too: x * 1 + y, or x * 2^n. */
static bool suits_multiplier(const struct lowering *lowering, const struct machine_instruction *step)
{
    const struct node *node = node_of(lowering, step);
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
            load[units[code[i].unit].pipe] += (uint64_t)SCALE * (1 + code[i].repeats) / units[code[i].unit].lanes;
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
