/* Sends each instruction to its family, and holds the comparisons, moves and atomics. */
#include "isa/arith/families.h"

enum relation { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static const uint8_t relations_accepted[MOD_COUNT] = {
    [MOD_eq] = EQUAL,
    [MOD_ne] = LESS | GREATER,
    [MOD_lt] = LESS,
    [MOD_le] = LESS | EQUAL,
    [MOD_gt] = GREATER,
    [MOD_ge] = GREATER | EQUAL,
    [MOD_lo] = LESS,
    [MOD_ls] = LESS | EQUAL,
    [MOD_hi] = GREATER,
    [MOD_hs] = GREATER | EQUAL,
    [MOD_equ] = UNORDERED | EQUAL,
    [MOD_neu] = UNORDERED | LESS | GREATER,
    [MOD_ltu] = UNORDERED | LESS,
    [MOD_leu] = UNORDERED | LESS | EQUAL,
    [MOD_gtu] = UNORDERED | GREATER,
    [MOD_geu] = UNORDERED | GREATER | EQUAL,
    [MOD_num] = LESS | EQUAL | GREATER,
    [MOD_nan] = UNORDERED,
};

static enum relation relate(const struct instruction *instruction, enum type type, uint64_t a, uint64_t b)
{
    if (!type_is_float(type))
        return a == b ? EQUAL : integer_value(type, a) < integer_value(type, b) ? LESS : GREATER;
    double x = float_to_double(type, flush_if_asked(instruction, type, a));
    double y = float_to_double(type, flush_if_asked(instruction, type, b));
    return x == y ? EQUAL : x < y ? LESS : x > y ? GREATER : UNORDERED;
}

static uint64_t element_of(enum type type, uint64_t bits, uint32_t index)
{
    uint32_t width = type_bits(type_info[type].element);
    return bits >> (index * width) & low_bits(width);
}

/* The second result is the comparison of the upper halves of a pair, and otherwise the opposite of the first. */
static void compare(const struct instruction *instruction, enum type type, const uint64_t *in, uint64_t truths[2])
{
    uint32_t accepted = relations_accepted[modifier_of(instruction, GROUP_MODE)];
    enum modifier operation = modifier_of(instruction, GROUP_OPERATION);
    for (uint32_t i = 0; i <= type_is_pair(type); i++) {
        uint64_t a = element_of(type, in[0], i), b = element_of(type, in[1], i);
        truths[i] = (relate(instruction, type_info[type].element, a, b) & accepted) != 0;
    }
    if (!type_is_pair(type))
        truths[1] = !truths[0];
    for (uint32_t i = 0; operation && i < 2; i++)
        truths[i] = combine_integers(operation, TYPE_pred, truths[i], in[2]);
}

static uint64_t set_by_comparison(const struct instruction *instruction, const uint64_t *in)
{
    uint64_t truths[2];
    compare(instruction, instruction->second_type, in, truths);
    uint64_t yes = type_is_float(instruction->type) ? float_one(type_info[instruction->type].element) : UINT64_MAX;
    if (!type_is_pair(instruction->second_type))
        return truths[0] * yes;
    return (truths[1] << 16 | truths[0]) * (yes & 0xffff);
}

static bool test_property(const struct instruction *instruction, uint64_t bits)
{
    enum real_class class = float_decode(instruction->type, bits).class;
    bool subnormal = float_is_subnormal(instruction->type, bits);
    switch (modifier_of(instruction, GROUP_MODE)) {
    case MOD_finite: return class <= REAL_FINITE;
    case MOD_infinite: return class == REAL_INFINITE;
    case MOD_number: return class != REAL_NAN;
    case MOD_notanumber: return class == REAL_NAN;
    case MOD_normal: return class <= REAL_FINITE && !subnormal;
    default: return subnormal;
    }
}

static void move(const struct instruction *instruction, const uint64_t *in, uint64_t *out)
{
    uint32_t bits = type_bits(instruction->type), sources = source_count(instruction);
    uint128 whole = 0;
    for (uint32_t i = 0; i < sources; i++)
        whole |= (uint128)in[i] << (i * bits / sources);
    for (uint32_t i = 0; i < instruction->result_count; i++)
        out[i] = (uint64_t)(whole >> (i * bits / instruction->result_count));
}

static uint64_t evaluate_element(const struct instruction *instruction, enum type type, const uint64_t *in,
                                 uint64_t *carry)
{
    return type_is_float(type) ? evaluate_float(instruction, type, in) : evaluate_integer(instruction, type, in, carry);
}

static uint64_t evaluate_elements(const struct instruction *instruction, const uint64_t *in, uint64_t *carry)
{
    enum type type = instruction->type;
    if (!type_is_pair(type))
        return evaluate_element(instruction, type, in, carry);
    uint64_t result = 0;
    for (uint32_t half = 0; half < 2; half++) {
        uint64_t parts[MAX_LANE_OPERANDS];
        for (uint32_t i = 0; i < MAX_LANE_OPERANDS; i++)
            parts[i] = element_of(type, in[i], half);
        result |= (evaluate_element(instruction, type_info[type].element, parts, carry) & 0xffff) << 16 * half;
    }
    return result;
}

void evaluate(const struct instruction *instruction, const uint64_t sources[MAX_LANE_OPERANDS],
              uint64_t results[MAX_LANE_OPERANDS])
{
    enum opcode op = instruction->op;
    switch (op) {
    case OP_setp: compare(instruction, instruction->type, sources, results); break;
    case OP_set: results[0] = set_by_comparison(instruction, sources); break;
    case OP_testp: results[0] = test_property(instruction, sources[0]); break;
    case OP_selp: results[0] = sources[2] ? sources[0] : sources[1]; break;
    case OP_slct:
        results[0] = sources[relate(instruction, instruction->second_type, sources[2], 0) & (EQUAL | GREATER) ? 0 : 1];
        break;
    case OP_div_keeping: evaluate_quotient(instruction, sources[0], sources[1], results); break;
    case OP_fmul_keeping:
        results[0] = evaluate_elements(instruction, sources, NULL);
        memcpy(results + 1, sources, 2 * sizeof *sources);
        break;
    case OP_mov: move(instruction, sources, results); break;
    case OP_lop3_test:
        results[0] = (uint32_t)evaluate_bits(instruction, sources);
        results[1] =
            combine_integers(modifier_of(instruction, GROUP_OPERATION), TYPE_pred, results[0] != 0, sources[4]);
        break;
    case OP_vadd ... OP_vset4: results[0] = evaluate_video(instruction, sources); break;
    /* A cache policy is opaque, and no access heeds it. */
    case OP_policy_range ... OP_policy_convert:
    case OP_stacksave:
    case OP_stackrestore: results[0] = sources[0]; break;
    default:
        if (op >= OP_cvt_int && op <= OP_cvt_pack)
            results[0] = evaluate_conversion(instruction, sources);
        else if (op >= OP_and && op <= OP_fns)
            results[0] = evaluate_bits(instruction, sources);
        else
            results[0] = evaluate_elements(instruction, sources, &results[1]);
    }
}

/* The L2's f32 adder flushes subnormals; in shared memory the SM's own adder keeps them. */
static uint64_t combine_floats(enum modifier operation, enum type type, enum space space, uint64_t old, uint64_t b)
{
    struct instruction form = {.op = operation == MOD_min   ? OP_fmin
                                     : operation == MOD_max ? OP_fmax
                                                            : OP_fadd,
                               .type = type};
    if (type == TYPE_f32 && space != SPACE_SHARED)
        form.modifiers[GROUP_FLUSH] = MOD_ftz;
    return evaluate_elements(&form, (const uint64_t[MAX_LANE_OPERANDS]){old, b}, NULL);
}

uint64_t evaluate_atomic(const struct instruction *instruction, enum space space, uint64_t old, uint64_t b, uint64_t c)
{
    enum modifier operation = modifier_of(instruction, GROUP_OPERATION);
    if (type_is_float(instruction->type))
        return combine_floats(operation, instruction->type, space, old, b);
    switch (operation) {
    case MOD_inc: return old >= b ? 0 : old + 1;
    case MOD_dec: return old == 0 || old > b ? b : old - 1;
    case MOD_exch: return b;
    case MOD_cas: return old == b ? c : old;
    default: return combine_integers(operation, instruction->type, old, b);
    }
}
