/* Vector handlers for setp. Every comparison is one of a few, with its operands swapped or its answer inverted. */
#include <math.h>

#include "sim/exec/vector/lanes.h"

static inline bool deliver(struct lanes *lanes, const struct op *op, uint32_t mask, uint32_t truths)
{
    uint32_t first = truths ^ -(uint32_t)op->inverts, second = ~first;
    if (op->instruction->operand_count > 4) {
        uint32_t other = read_predicate(lanes, op->places[4]);
        enum modifier operation = modifier_of(op->instruction, GROUP_OPERATION);
        first = operation == MOD_and ? first & other : operation == MOD_or ? first | other : first ^ other;
        second = operation == MOD_and ? second & other : operation == MOD_or ? second | other : second ^ other;
    }
    write_predicate(lanes, op->places[0], mask, first);
    write_predicate(lanes, op->places[1], mask, second);
    return true;
}

#define COMPARISON(name, slot, type, decode, test)                            \
    static bool name(struct lanes *lanes, const struct op *op, uint32_t mask) \
    {                                                                         \
        const slot *left = place_data(lanes, op->places[2 + op->swaps]);      \
        const slot *right = place_data(lanes, op->places[3 - op->swaps]);     \
        uint32_t truths = 0;                                                  \
        FOR_ALL_LANES (i) {                                                   \
            type a = decode(left[i]), b = decode(right[i]);                   \
            truths |= -(uint32_t)(test)&lane_bits[i];                         \
        }                                                                     \
        return deliver(lanes, op, mask, truths);                              \
    }

enum test { TEST_EQUAL, TEST_LESS, TEST_LESS_OR_EQUAL, TEST_DIFFERENT, TEST_UNORDERED, TEST_COUNT };

#define INTEGER_TESTS(name, slot, type)                  \
    COMPARISON(name##_equal, slot, type, (type), a == b) \
    COMPARISON(name##_less, slot, type, (type), a < b)   \
    static handler *const name##_tests[TEST_COUNT] = {name##_equal, name##_less};

#define FLOAT_TESTS(name, slot, type, decode)                                                          \
    COMPARISON(name##_equal, slot, type, decode, a == b)                                               \
    COMPARISON(name##_less, slot, type, decode, a < b)                                                 \
    COMPARISON(name##_less_or_equal, slot, type, decode, a <= b)                                       \
    COMPARISON(name##_different, slot, type, decode, (a < b) | (a > b))                                \
    COMPARISON(name##_unordered, slot, type, decode, isunordered(a, b))                                \
    static handler *const name##_tests[TEST_COUNT] = {name##_equal, name##_less, name##_less_or_equal, \
                                                      name##_different, name##_unordered};

#define FLUSHED(bits) f32_from_bits(flush_f32(bits))

INTEGER_TESTS(u16, uint32_t, uint16_t)
INTEGER_TESTS(s16, uint32_t, int16_t)
INTEGER_TESTS(u32, uint32_t, uint32_t)
INTEGER_TESTS(s32, uint32_t, int32_t)
INTEGER_TESTS(u64, uint64_t, uint64_t)
INTEGER_TESTS(s64, uint64_t, int64_t)
FLOAT_TESTS(f32, uint32_t, float, f32_from_bits)
FLOAT_TESTS(ftz, uint32_t, float, FLUSHED)
FLOAT_TESTS(f64, uint64_t, double, f64_from_bits)

static handler *const *const tests_by_type[TYPE_COUNT] = {
    [TYPE_b16] = u16_tests, [TYPE_u16] = u16_tests, [TYPE_s16] = s16_tests, [TYPE_b32] = u32_tests,
    [TYPE_u32] = u32_tests, [TYPE_s32] = s32_tests, [TYPE_b64] = u64_tests, [TYPE_u64] = u64_tests,
    [TYPE_s64] = s64_tests, [TYPE_f32] = f32_tests, [TYPE_f64] = f64_tests,
};

static const struct recipe {
    enum test test;
    bool swaps, inverts;
} float_recipes[MOD_COUNT] = {
    [MOD_eq] = {TEST_EQUAL, false, false},         [MOD_neu] = {TEST_EQUAL, false, true},
    [MOD_lt] = {TEST_LESS, false, false},          [MOD_geu] = {TEST_LESS, false, true},
    [MOD_gt] = {TEST_LESS, true, false},           [MOD_leu] = {TEST_LESS, true, true},
    [MOD_le] = {TEST_LESS_OR_EQUAL, false, false}, [MOD_gtu] = {TEST_LESS_OR_EQUAL, false, true},
    [MOD_ge] = {TEST_LESS_OR_EQUAL, true, false},  [MOD_ltu] = {TEST_LESS_OR_EQUAL, true, true},
    [MOD_ne] = {TEST_DIFFERENT, false, false},     [MOD_equ] = {TEST_DIFFERENT, false, true},
    [MOD_nan] = {TEST_UNORDERED, false, false},    [MOD_num] = {TEST_UNORDERED, false, true},
};

/* Integers are never unordered, so either float comparison of a pair will do: the one made of "equal" or "less". */
static const enum modifier as_float_comparison[MOD_COUNT] = {
    [MOD_eq] = MOD_eq, [MOD_ne] = MOD_neu, [MOD_lt] = MOD_lt,  [MOD_lo] = MOD_lt,  [MOD_gt] = MOD_gt,
    [MOD_hi] = MOD_gt, [MOD_le] = MOD_leu, [MOD_ls] = MOD_leu, [MOD_ge] = MOD_geu, [MOD_hs] = MOD_geu,
};

handler *FOR_BACKEND(choose_comparison)(struct op *op)
{
    enum type type = op->instruction->type;
    enum modifier mode = modifier_of(op->instruction, GROUP_MODE);
    bool flushes = type == TYPE_f32 && modifier_of(op->instruction, GROUP_FLUSH);
    handler *const *tests = flushes ? ftz_tests : tests_by_type[type];
    if (!tests || op->places[2].class != slot_class_of(type) || op->places[3].class != slot_class_of(type))
        return NULL;
    struct recipe recipe = float_recipes[type_is_float(type) ? mode : as_float_comparison[mode]];
    op->swaps = recipe.swaps;
    op->inverts = recipe.inverts;
    return tests[recipe.test];
}
