#include "isa/contraction.h"

#include <math.h>
#include <string.h>

#include "isa/arith/evaluate.h"
#include "isa/arith/float.h"
#include "isa/dataflow.h"

/* What is known of an instruction's result. */
struct fact {
    uint32_t product; /* the multiplication or quotient that it is the result or a copy of; or NO_INDEX */
    bool negated;
    bool is_constant, is_fixed; /* the latter also if it is a word of the constant bank, which needs no register */
    uint64_t constant;
    uint32_t block; /* of the assembler's, which ends in more places than a chain does */
    /* Of a product */
    uint32_t uses, fused_uses;
    bool merges;
    bool stays_rounded; /* some use needs it so, and the assembler then fuses none of those that are left */
    /* Of an instruction that takes a product's factors */
    bool fuses;
    uint8_t fused_source;
};

struct pass {
    struct arena *arena;
    const struct module *module;
    struct function *function; /* the copy */
    struct instruction *code;
    struct dataflow dataflow;
    struct fact *facts;
    uint32_t *last_writers; /* by register, of the instructions that have been rewritten */
};

static const struct fact unknown = {.product = NO_INDEX};

static const struct fact *fact_of(const struct pass *pass, uint32_t index, uint32_t read)
{
    uint32_t writer = pass->dataflow.steps[index].reads[read].writer;
    return writer == NO_INDEX ? &unknown : &pass->facts[writer];
}

static bool source_is_constant(const struct pass *pass, uint32_t index, uint32_t source, uint64_t *value)
{
    const struct operand *operand = source_of(&pass->code[index], source);
    const struct fact *fact = fact_of(pass, index, source);
    bool is_immediate = operand->kind == OPERAND_IMMEDIATE;
    *value = ((is_immediate ? operand->value : fact->constant) ^ operand->negated) & low_bits(type_bits(operand->type));
    return is_immediate || fact->is_constant;
}

static bool fold_constant(const struct pass *pass, uint32_t index, uint64_t *value)
{
    const struct instruction *instruction = &pass->code[index];
    uint64_t sources[MAX_LANE_OPERANDS] = {0}, results[MAX_LANE_OPERANDS] = {0};
    bool is_arithmetic = kind_of(instruction) == KIND_FLOAT || kind_of(instruction) == KIND_CONVERT;
    if ((!is_arithmetic && instruction->op != OP_mov) || instruction->result_count != 1)
        return false;
    for (uint32_t i = 0; i < source_count(instruction); i++)
        if (!source_is_constant(pass, index, i, &sources[i]))
            return false;
    evaluate(instruction, sources, results);
    *value = results[0];
    return true;
}

static bool source_is_fixed(const struct pass *pass, uint32_t index, uint32_t source)
{
    const struct operand *operand = source_of(&pass->code[index], source);
    if (operand->kind == OPERAND_VARIABLE)
        return !pass->module->variables.items[operand->index]->in_frame;
    return operand->kind == OPERAND_IMMEDIATE || fact_of(pass, index, source)->is_fixed;
}

static bool result_is_fixed(const struct pass *pass, uint32_t index)
{
    const struct instruction *instruction = &pass->code[index];
    enum opcode op = instruction->op;
    bool reads_bank = op == OP_ld && (instruction->space == SPACE_CONST || instruction->space == SPACE_PARAM);
    bool copies = (op == OP_mov && source_count(instruction) == 1) || op == OP_fneg || op == OP_fabs;
    return (reads_bank || copies) && source_is_fixed(pass, index, 0);
}

static struct operand *replace_operands(struct pass *pass, uint32_t index, enum opcode op, uint32_t results,
                                        uint32_t sources)
{
    struct instruction *instruction = &pass->code[index];
    struct operand result = instruction->operands[0];
    instruction->op = op;
    instruction->result_count = results;
    instruction->operand_count = results + sources;
    instruction->operands = ARENA_NEW(pass->arena, struct operand, results + sources);
    instruction->operands[0] = result;
    return instruction->operands;
}

/* An approximate division by a constant is a multiplication by its reciprocal, if both are normal numbers. */
static void invert_constant_divisor(struct pass *pass, uint32_t index)
{
    uint64_t divisor;
    if (pass->code[index].op != OP_div_approx || !source_is_constant(pass, index, 1, &divisor))
        return;
    float reciprocal = 1 / f32_from_bits((uint32_t)divisor);
    if (!isnormal(reciprocal) || float_is_subnormal(TYPE_f32, divisor))
        return;
    struct operand dividend = *source_of(&pass->code[index], 0);
    struct operand *operands = replace_operands(pass, index, OP_fmul, 1, 2);
    operands[1] = dividend;
    operands[2] = (struct operand){OPERAND_IMMEDIATE, TYPE_f32, .value = f32_bits(reciprocal)};
    pass->code[index].modifiers[GROUP_ROUNDING] = MOD_NONE;
}

static void fold_approximation(struct pass *pass, uint32_t index)
{
    uint64_t operand, result;
    if (kind_of(&pass->code[index]) != KIND_SFU || !source_is_constant(pass, index, 0, &operand) ||
        !fold_approximate(&pass->code[index], operand, &result))
        return;
    replace_operands(pass, index, OP_mov, 1, 1)[1] = (struct operand){OPERAND_IMMEDIATE, TYPE_f32, .value = result};
    memset(pass->code[index].modifiers, 0, sizeof pass->code[index].modifiers);
}

static bool flushes(const struct instruction *instruction)
{
    return modifier_of(instruction, GROUP_FLUSH) != MOD_NONE;
}

static bool is_plain(const struct instruction *instruction)
{
    return !modifier_of(instruction, GROUP_ROUNDING) && !modifier_of(instruction, GROUP_LIMIT) &&
           !modifier_of(instruction, GROUP_RELU);
}

static bool is_plain_multiplication(const struct instruction *instruction)
{
    return instruction->op == OP_fmul && is_plain(instruction);
}

/* Approximate divisions end in a multiplication; so does a reciprocal whose operand may need scaling. */
static bool is_quotient(const struct instruction *instruction)
{
    return instruction->op == OP_div_approx ||
           (instruction->op == OP_rcp_approx && instruction->type == TYPE_f32 && !flushes(instruction));
}

static bool divides_unscaled(const struct instruction *instruction)
{
    return is_quotient(instruction) && flushes(instruction) && modifier_of(instruction, GROUP_ROUNDING) == MOD_approx;
}

static bool is_product(const struct pass *pass, uint32_t index)
{
    uint64_t dividend;
    if (divides_unscaled(&pass->code[index]) && source_is_constant(pass, index, 0, &dividend))
        return fabsf(f32_from_bits((uint32_t)dividend)) != 1;
    return is_plain_multiplication(&pass->code[index]) || is_quotient(&pass->code[index]);
}

static bool has_fixed_factor(const struct pass *pass, uint32_t product)
{
    if (is_quotient(&pass->code[product]))
        return divides_unscaled(&pass->code[product]) && source_is_fixed(pass, product, 0);
    return source_is_fixed(pass, product, 0) || source_is_fixed(pass, product, 1);
}

/* Of a multiplication by 1 or -1, the other source; otherwise NO_INDEX. */
static uint32_t beside_unit_factor(const struct pass *pass, uint32_t index, bool *negates)
{
    enum type type = pass->code[index].type, element = type_info[type].element;
    uint64_t each = type_is_pair(type) ? 0x10001 : 1, factor;
    for (uint32_t i = 0; is_plain_multiplication(&pass->code[index]) && i < 2; i++) {
        if (!source_is_constant(pass, index, i, &factor))
            continue;
        *negates = factor == (float_one(element) | float_sign(element)) * each;
        if (*negates || factor == float_one(element) * each)
            return 1 - i;
    }
    return NO_INDEX;
}

/* The source that its result is a copy of, but for the sign and flushing; or NO_INDEX. */
static uint32_t copied_source(const struct pass *pass, uint32_t index, bool *negates)
{
    const struct instruction *instruction = &pass->code[index];
    const struct read *reads = pass->dataflow.steps[index].reads;
    *negates = instruction->op == OP_fneg;
    switch (instruction->op) {
    case OP_mov: return instruction->elements == 1 ? 0 : NO_INDEX;
    case OP_fmin:
    case OP_fmax:
        return reads[0].reg == reads[1].reg && !type_is_pair(instruction->type) && !modifier_of(instruction, GROUP_MODE)
                   ? 0
                   : NO_INDEX;
    case OP_selp: return reads[0].reg == reads[1].reg ? 0 : NO_INDEX;
    case OP_cvt_float: return instruction->type == instruction->second_type && is_plain(instruction) ? 0 : NO_INDEX;
    /* These two have no machine instruction of their own. */
    case OP_fneg:
        return instruction->type == TYPE_bf16x2 || (instruction->type == TYPE_f16x2 && flushes(instruction)) ? NO_INDEX
                                                                                                             : 0;
    default: return beside_unit_factor(pass, index, negates);
    }
}

static bool keeps_value_of(const struct instruction *copy, const struct instruction *product)
{
    return copy->op == OP_mov || copy->op == OP_selp ||
           (copy->type == product->type && (!flushes(copy) || flushes(product)));
}

/* Returns whether it passes a product on. A copy is never a product of its own. */
static bool follow_copy(struct pass *pass, uint32_t index)
{
    struct fact *fact = &pass->facts[index];
    bool negates;
    uint32_t source = copied_source(pass, index, &negates);
    if (source == NO_INDEX) {
        fact->product = is_product(pass, index) ? index : NO_INDEX;
        return false;
    }
    const struct fact *copied = fact_of(pass, index, source);
    if (copied->product == NO_INDEX || !keeps_value_of(&pass->code[index], &pass->code[copied->product]))
        return false;
    fact->product = copied->product;
    fact->negated = copied->negated != negates;
    return true;
}

static bool can_fuse(const struct pass *pass, uint32_t index, uint32_t read, uint32_t product)
{
    const struct instruction *sum = &pass->code[index];
    /* With a fixed factor, no more registers are live on the way than the product would take. */
    bool in_reach = pass->facts[index].block == pass->facts[product].block || has_fixed_factor(pass, product);
    return (sum->op == OP_fadd || sum->op == OP_fsub) && !modifier_of(sum, GROUP_ROUNDING) && read < 2 &&
           sum->type == pass->code[product].type && flushes(sum) == flushes(&pass->code[product]) && in_reach &&
           fact_of(pass, index, 1 - read)->product != product;
}

static void count_uses(struct pass *pass, uint32_t index)
{
    for (uint32_t read = 0; read < pass->dataflow.steps[index].read_count; read++) {
        uint32_t product = fact_of(pass, index, read)->product;
        if (product == NO_INDEX)
            continue;
        pass->facts[product].uses++;
        pass->facts[product].stays_rounded |= !can_fuse(pass, index, read, product);
    }
}

/* The assembler has made branches or calls of these by the time that it fuses. */
static bool ends_block(const struct instruction *instruction)
{
    switch (kind_of(instruction)) {
    case KIND_DIVIDE: return instruction->type != TYPE_u32;
    case KIND_SFU: return instruction->type == TYPE_f64 && !flushes(instruction);
    case KIND_FENCE:
    case KIND_CALL: return true;
    case KIND_BRANCH: return false;
    default: return instruction->op == OP_pmevent || (kind_of(instruction) > KIND_MOVE && is_guarded(instruction));
    }
}

static void gather_facts(struct pass *pass)
{
    for (uint32_t i = 0, block = 0, chain = 0; i < pass->dataflow.order.count; i++) {
        uint32_t index = pass->dataflow.order.items[i];
        const struct step *step = &pass->dataflow.steps[index];
        struct fact *fact = &pass->facts[index];
        bool always_runs = !is_guarded(&pass->code[index]);
        block += step->chain != chain || ends_block(&pass->code[index]);
        chain = step->chain;
        invert_constant_divisor(pass, index);
        fold_approximation(pass, index);
        *fact = (struct fact){.product = NO_INDEX, .block = block};
        fact->is_constant = always_runs && fold_constant(pass, index, &fact->constant);
        fact->is_fixed = fact->is_constant || (always_runs && result_is_fixed(pass, index));
        if (!step->is_needed || fact->is_constant)
            continue;
        if (!always_runs || !follow_copy(pass, index))
            count_uses(pass, index);
        if (step->merges && fact->product != NO_INDEX)
            pass->facts[fact->product].merges = pass->facts[fact->product].stays_rounded = true;
    }
}

static void fuse(struct pass *pass, uint32_t index, uint32_t source)
{
    pass->facts[index].fuses = true;
    pass->facts[index].fused_source = (uint8_t)source;
    pass->facts[fact_of(pass, index, source)->product].fused_uses++;
}

/* Of two products, the one with fewer uses is fused, or else the first. */
static void choose_products(struct pass *pass, uint32_t most_uses)
{
    for (uint32_t index = 0, uses[2]; index < pass->function->code.count; index++) {
        enum opcode op = pass->code[index].op;
        if ((op != OP_fadd && op != OP_fsub) || !pass->dataflow.steps[index].is_needed || pass->facts[index].fuses)
            continue;
        for (uint32_t source = 0; source < 2; source++) {
            uint32_t product = fact_of(pass, index, source)->product;
            uses[source] =
                product == NO_INDEX || pass->facts[product].stays_rounded ? UINT32_MAX : pass->facts[product].uses;
        }
        uint32_t chosen = uses[1] < uses[0], addend = fact_of(pass, index, 1 - chosen)->product;
        if (uses[chosen] > most_uses)
            continue;
        fuse(pass, index, chosen);
        if (addend != NO_INDEX)
            pass->facts[addend].stays_rounded = true;
    }
}

static bool is_absorbed(const struct pass *pass, uint32_t product)
{
    const struct fact *fact = &pass->facts[product];
    return fact->fused_uses && fact->fused_uses == fact->uses;
}

static bool can_scale(const struct pass *pass, uint32_t index, uint32_t source)
{
    const struct fact *term = fact_of(pass, index, source);
    uint64_t bits;
    if (term->product == NO_INDEX || !source_is_constant(pass, index, 1 - source, &bits))
        return false;
    const struct fact *product = &pass->facts[term->product];
    float scale = f32_from_bits((uint32_t)bits) * (term->negated ? -1.0F : 1.0F);
    bool is_offered = scale == 2 || scale == 4 || scale == 8 || scale == 0.5F || scale == 0.25F || scale == 0.125F;
    return is_offered && pass->code[term->product].type == TYPE_f32 && product->uses == 1 && !product->merges &&
           !product->fuses;
}

/* The multiplier can scale its result by 2, 4 or 8 either way before it rounds. */
static void choose_scalings(struct pass *pass)
{
    for (uint32_t i = 0; i < pass->dataflow.order.count; i++) {
        uint32_t index = pass->dataflow.order.items[i];
        const struct instruction *instruction = &pass->code[index];
        const struct fact *fact = &pass->facts[index];
        bool is_copy = fact->product != NO_INDEX && fact->product != index;
        if (instruction->op != OP_fmul || instruction->type != TYPE_f32 || !pass->dataflow.steps[index].is_needed ||
            modifier_of(instruction, GROUP_ROUNDING) > MOD_rn || is_copy || fact->fused_uses)
            continue;
        for (uint32_t source = 0; source < 2; source++)
            if (can_scale(pass, index, source))
                fuse(pass, index, source);
    }
}

/* Makes a product save its factors in two new registers. */
static void keep_factors(struct pass *pass, uint32_t product)
{
    static const char *const names[] = {"first factor", "second factor"};
    const struct instruction written = pass->code[product];
    const struct operand one = {OPERAND_IMMEDIATE, TYPE_f32, .value = float_one(TYPE_f32)};
    bool is_reciprocal = written.op == OP_rcp_approx;
    struct operand *operands =
        replace_operands(pass, product, is_quotient(&written) ? OP_div_keeping : OP_fmul_keeping, 3, 2);
    operands[3] = is_reciprocal ? one : *source_of(&written, 0);
    operands[4] = *source_of(&written, !is_reciprocal);
    if (is_reciprocal)
        pass->code[product].modifiers[GROUP_ROUNDING] = MOD_full;
    for (uint32_t i = 0; i < 2; i++) {
        operands[1 + i] = (struct operand){OPERAND_REGISTER, written.type, .index = pass->function->registers.count};
        *LIST_ADD(pass->arena, pass->function->registers) = (struct reg){names[i], written.type};
    }
}

/* Whether a register that the product read still holds that value at the user. */
static bool still_holds(const struct pass *pass, const struct read *read, uint32_t product, uint32_t user)
{
    const struct step *steps = pass->dataflow.steps;
    if (read->reg == NO_INDEX || (pass->dataflow.write_count[read->reg] == 1 && read->writer != NO_INDEX))
        return true;
    uint32_t last = pass->last_writers[read->reg];
    return steps[product].chain == steps[user].chain &&
           (last == NO_INDEX || last == read->writer || steps[last].chain != steps[user].chain);
}

static const struct operand *factors_of(struct pass *pass, uint32_t product, uint32_t user)
{
    const struct read *reads = pass->dataflow.steps[product].reads;
    if (is_quotient(&pass->code[product]) ||
        (pass->code[product].op == OP_fmul &&
         !(still_holds(pass, &reads[0], product, user) && still_holds(pass, &reads[1], product, user))))
        keep_factors(pass, product);
    return pass->code[product].operands + 1;
}

static void take_factors(struct pass *pass, uint32_t index)
{
    static const enum opcode sums[2][2] = {{OP_fused_add, OP_fused_sub}, {OP_fused_nadd, OP_fused_nsub}};
    uint32_t source = pass->facts[index].fused_source;
    const struct fact *term = fact_of(pass, index, source);
    struct operand other = *source_of(&pass->code[index], 1 - source);
    bool subtracts = pass->code[index].op == OP_fsub;
    enum opcode op = sums[term->negated != (subtracts && source == 1)][subtracts && source == 0];
    if (pass->code[index].op == OP_fmul) {
        op = OP_fmul_scaled;
        source_is_constant(pass, index, 1 - source, &other.value);
        other = (struct operand){OPERAND_IMMEDIATE, TYPE_f32, .value = other.value & ~float_sign(TYPE_f32)};
    }
    struct operand *operands = replace_operands(pass, index, op, 1, 3);
    memcpy(operands + 1, factors_of(pass, term->product, index), 2 * sizeof *operands);
    operands[3] = other;
}

/* x * 1 is x, even if that is a NaN. */
static void drop_unit_factor(struct pass *pass, uint32_t index)
{
    bool negates;
    uint32_t source = beside_unit_factor(pass, index, &negates);
    if (source == NO_INDEX || negates || flushes(&pass->code[index]))
        return;
    struct operand other = *source_of(&pass->code[index], source);
    replace_operands(pass, index, OP_mov, 1, 1)[1] = other;
}

static void rewrite(struct pass *pass)
{
    pass->last_writers = ARENA_NEW(pass->arena, uint32_t, pass->function->registers.count);
    for (uint32_t r = 0; r < pass->function->registers.count; r++)
        pass->last_writers[r] = NO_INDEX;
    for (uint32_t i = 0; i < pass->dataflow.order.count; i++) {
        uint32_t index = pass->dataflow.order.items[i], product = pass->facts[index].product;
        struct instruction *instruction = &pass->code[index];
        if (pass->facts[index].fuses)
            take_factors(pass, index);
        else
            drop_unit_factor(pass, index);
        instruction->is_absorbed = product != NO_INDEX && is_absorbed(pass, product);
        for (uint32_t j = 0; j < instruction->result_count; j++)
            if (instruction->operands[j].kind == OPERAND_REGISTER)
                pass->last_writers[instruction->operands[j].index] = index;
    }
}

static struct function *copy_function(struct arena *arena, const struct function *function)
{
    struct function *copy = ARENA_NEW(arena, struct function, 1);
    *copy = *function;
    copy->code.items = ARENA_NEW(arena, struct instruction, function->code.count);
    copy->code.capacity = function->code.count;
    memcpy(copy->code.items, function->code.items, function->code.count * sizeof *copy->code.items);
    /* A full list moves when it grows, which leaves the original alone. */
    copy->registers.capacity = function->registers.count;
    return copy;
}

static bool may_change(const struct function *function)
{
    for (uint32_t i = 0; i < function->code.count; i++)
        if (is_plain_multiplication(&function->code.items[i]) || kind_of(&function->code.items[i]) == KIND_SFU)
            return true;
    return false;
}

const struct function *contract(struct arena *arena, const struct module *module, const struct function *function,
                                const struct flow *flow)
{
    if (function->is_debug || !may_change(function))
        return function;
    struct function *copy = copy_function(arena, function);
    struct pass pass = {arena,
                        module,
                        copy,
                        copy->code.items,
                        dataflow_analyse(arena, function, flow),
                        .facts = ARENA_NEW(arena, struct fact, function->code.count)};
    gather_facts(&pass);
    choose_products(&pass, 1);
    choose_products(&pass, UINT32_MAX - 1);
    choose_scalings(&pass);
    rewrite(&pass);
    return copy;
}
