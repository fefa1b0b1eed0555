#include "isa/contraction.h"

#include <string.h>

#include "isa/arith/evaluate.h"
#include "isa/arith/float.h"
#include "isa/dataflow.h"

/* What is known of an instruction's result. */
struct fact {
    uint32_t product; /* the multiplication that it is the result or a copy of; or NO_INDEX */
    bool negated;
    bool is_constant;
    uint64_t constant;
    uint32_t block; /* of the assembler's, which ends in more places than a chain does */
    /* Of a product */
    uint32_t uses, fused_uses;
    bool stays_rounded; /* some use needs it so, and the assembler then fuses none of those that are left */
    /* Of an instruction that takes a product's factors */
    bool fuses;
    uint8_t fused_source;
};

struct pass {
    struct arena *arena;
    const struct instruction *code; /* as written */
    struct dataflow dataflow;
    struct fact *facts;
    struct function *rewritten;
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
    if (operand->kind == OPERAND_REGISTER && pass->dataflow.write_count[operand->index] == 1 &&
        pass->dataflow.writers[operand->index].count)
        fact = &pass->facts[*pass->dataflow.writers[operand->index].items];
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
        fact->product = is_plain_multiplication(&pass->code[index]) ? index : NO_INDEX;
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
    return (sum->op == OP_fadd || sum->op == OP_fsub) && !modifier_of(sum, GROUP_ROUNDING) && read < 2 &&
           sum->type == pass->code[product].type && flushes(sum) == flushes(&pass->code[product]) &&
           pass->facts[index].block == pass->facts[product].block && fact_of(pass, index, 1 - read)->product != product;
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
    for (uint32_t i = 0, block = 0; i < pass->dataflow.order.count; i++) {
        uint32_t index = pass->dataflow.order.items[i];
        const struct step *step = &pass->dataflow.steps[index];
        struct fact *fact = &pass->facts[index];
        bool always_runs = !is_guarded(&pass->code[index]);
        block += ends_block(&pass->code[index]);
        *fact = (struct fact){.product = NO_INDEX, .block = block};
        fact->is_constant = always_runs && fold_constant(pass, index, &fact->constant);
        if (!step->is_needed || fact->is_constant)
            continue;
        if (!always_runs || !follow_copy(pass, index))
            count_uses(pass, index);
        if (step->escapes && fact->product != NO_INDEX)
            pass->facts[fact->product].stays_rounded = true;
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
    for (uint32_t i = 0; i < pass->dataflow.order.count; i++) {
        uint32_t index = pass->dataflow.order.items[i], uses[2];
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

static struct operand *replace_operands(struct pass *pass, uint32_t index, enum opcode op, uint32_t results,
                                        uint32_t sources)
{
    struct instruction *instruction = &pass->rewritten->code.items[index];
    instruction->op = op;
    instruction->result_count = results;
    instruction->operand_count = results + sources;
    instruction->operands = ARENA_NEW(pass->arena, struct operand, results + sources);
    instruction->operands[0] = pass->code[index].operands[0];
    return instruction->operands;
}

/* Makes a multiplication save its factors in two new registers. */
static void keep_factors(struct pass *pass, uint32_t product)
{
    static const char *const names[] = {"first factor", "second factor"};
    const struct instruction *written = &pass->code[product];
    struct operand *operands = replace_operands(pass, product, OP_fmul_keeping, 3, 2);
    for (uint32_t i = 0; i < 2; i++) {
        operands[1 + i] = (struct operand){OPERAND_REGISTER, written->type, .index = pass->rewritten->registers.count};
        operands[3 + i] = *source_of(written, i);
        *LIST_ADD(pass->arena, pass->rewritten->registers) = (struct reg){names[i], written->type};
    }
}

/* `last_writers` holds, by register, the last instruction in the order of the chains that wrote it so far. */
static const struct operand *factors_of(struct pass *pass, uint32_t product, const uint32_t *last_writers)
{
    const struct step *step = &pass->dataflow.steps[product];
    const struct instruction *multiplication = &pass->rewritten->code.items[product];
    for (const struct read *read = step->reads; multiplication->result_count == 1 && read < step->reads + 2; read++) {
        uint32_t writer = read->reg == NO_INDEX ? NO_INDEX : last_writers[read->reg];
        if (writer != NO_INDEX && writer != read->writer && pass->dataflow.steps[writer].chain == step->chain)
            keep_factors(pass, product);
    }
    return multiplication->operands + 1;
}

static void rewrite_sum(struct pass *pass, uint32_t index, const uint32_t *last_writers)
{
    static const enum opcode by_signs[2][2] = {{OP_fused_add, OP_fused_sub}, {OP_fused_nadd, OP_fused_nsub}};
    uint32_t source = pass->facts[index].fused_source;
    const struct fact *term = fact_of(pass, index, source);
    bool subtracts = pass->code[index].op == OP_fsub;
    enum opcode op = by_signs[term->negated != (subtracts && source == 1)][subtracts && source == 0];
    struct operand *operands = replace_operands(pass, index, op, 1, 3);
    memcpy(operands + 1, factors_of(pass, term->product, last_writers), 2 * sizeof *operands);
    operands[3] = *source_of(&pass->code[index], 1 - source);
}

/* x * 1 is x, even if that is a NaN. */
static void drop_unit_factor(struct pass *pass, uint32_t index)
{
    bool negates;
    uint32_t source = beside_unit_factor(pass, index, &negates);
    if (source != NO_INDEX && !negates && !flushes(&pass->code[index]))
        replace_operands(pass, index, OP_mov, 1, 1)[1] = *source_of(&pass->code[index], source);
}

static void rewrite(struct pass *pass)
{
    uint32_t *last_writers = ARENA_NEW(pass->arena, uint32_t, pass->rewritten->registers.count);
    for (uint32_t r = 0; r < pass->rewritten->registers.count; r++)
        last_writers[r] = NO_INDEX;
    for (uint32_t i = 0; i < pass->dataflow.order.count; i++) {
        uint32_t index = pass->dataflow.order.items[i], product = pass->facts[index].product;
        const struct instruction *written = &pass->code[index];
        if (pass->facts[index].fuses)
            rewrite_sum(pass, index, last_writers);
        else
            drop_unit_factor(pass, index);
        pass->rewritten->code.items[index].is_absorbed = product != NO_INDEX && is_absorbed(pass, product);
        for (uint32_t j = 0; j < written->result_count; j++)
            if (written->operands[j].kind == OPERAND_REGISTER)
                last_writers[written->operands[j].index] = index;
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

static bool multiplies(const struct function *function)
{
    for (uint32_t i = 0; i < function->code.count; i++)
        if (is_plain_multiplication(&function->code.items[i]))
            return true;
    return false;
}

const struct function *contract(struct arena *arena, const struct function *function, const struct flow *flow)
{
    if (function->is_debug || !multiplies(function))
        return function;
    struct pass pass = {arena, function->code.items, dataflow_analyse(arena, function, flow),
                        ARENA_NEW(arena, struct fact, function->code.count), copy_function(arena, function)};
    gather_facts(&pass);
    choose_products(&pass, 1);
    choose_products(&pass, UINT32_MAX - 1);
    rewrite(&pass);
    return pass.rewritten;
}
