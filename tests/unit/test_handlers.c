/* Every vector back end against the per-lane rules, for each form that ops.def accepts and a handler exists for. */
#include <math.h>
#include <stdio.h>

#include "isa/arith/evaluate.h"
#include "isa/arith/float.h"
#include "sim/exec/handlers.h"
#include "tests/unit/support.h"

enum { TRIALS = 12, SLOT_BYTES = 8 * LANES };

static uint64_t random_operand(uint64_t *seed, enum type type)
{
    uint64_t bits = next_random(seed), choice = next_random(seed) % 8;
    if (type != TYPE_f32 && type != TYPE_f64)
        return choice < 3 ? bits % 70 : choice < 5 ? (bit(bits % 64) - choice % 2) : choice == 5 ? -(bits % 3) : bits;
    uint64_t one = float_one(type), smallest_normal = (float_largest(type) + 1) & -(float_largest(type) + 1);
    const uint64_t edges[] = {0, one, one - 1, smallest_normal, float_largest(type), float_largest(type) + 1};
    uint64_t sign = bits & float_sign(type);
    return choice < 3   ? sign | (edges[bits % COUNT_OF(edges)] + (choice == 2))
           : choice < 6 ? sign | (one - 4 * smallest_normal + bits % (40 * smallest_normal))
                        : bits;
}

/* Each operand has a slot of its own, and starts random: results too, so that lanes outside the mask are checked. */
static void compare_with_rules(const struct op *op, uint64_t *seed)
{
    const struct instruction *instruction = op->instruction;
    _Alignas(64) char fast[OP_PLACES * SLOT_BYTES] = {0}, slow[sizeof fast];
    struct lanes fast_lanes = {.banks = {fast}}, slow_lanes = {.banks = {slow}};
    uint32_t mask = next_random(seed) % 2 ? ALL_LANES : (uint32_t)next_random(seed) | 1;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        for (uint32_t lane = 0; lane < LANES; lane++)
            write_lane(&fast_lanes, op->places[i], lane, random_operand(seed, instruction->operands[i].type));
    /* Contraction makes this instruction only with a power of two. */
    for (uint32_t lane = 0; instruction->op == OP_fmul_scaled && lane < LANES; lane++)
        write_lane(&fast_lanes, op->places[3], lane, read_lane(&fast_lanes, op->places[3], lane) & 0xff800000);
    memcpy(slow, fast, sizeof fast);
    assert_true(op->run(&fast_lanes, op, mask));
    assert_true(evaluate_by_lane(&slow_lanes, op, mask));
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        uint64_t kept = low_bits(type_bits(instruction->operands[i].type));
        for (uint32_t lane = 0; lane < LANES; lane++)
            if ((read_lane(&fast_lanes, op->places[i], lane) ^ read_lane(&slow_lanes, op->places[i], lane)) & kept)
                fail_msg("opcode %d, %s.%s.%s, differs in lane %u", instruction->op, op_info[instruction->op].spelling,
                         type_info[instruction->type].name, type_info[instruction->second_type].name, lane);
    }
}

static void lay_out_operands(struct instruction *instruction, struct op *op)
{
    bool wide = modifier_of(instruction, GROUP_MODE) == MOD_wide;
    instruction->operand_count = instruction->result_count = 0;
    for (const char *code = op_info[instruction->op].operands; *code && *code != '?'; code++) {
        enum type type = strchr("PpQKk", *code) ? TYPE_pred
                         : strchr("Uu", *code)  ? TYPE_u32
                         : strchr("Ssr", *code) ? instruction->second_type
                         : strchr("Ww", *code)  ? instruction->type + wide
                                                : instruction->type;
        op->places[instruction->operand_count] =
            (struct place){instruction->operand_count * SLOT_BYTES, BANK_FRAME, slot_class_of(type), false};
        instruction->operands[instruction->operand_count++] = (struct operand){OPERAND_REGISTER, type, .index = 0};
        instruction->result_count += *code <= 'Z';
    }
}

/* Returns whether the back end has a handler of its own for it. */
static bool check_form(struct instruction instruction, enum vector_backend backend, uint64_t *seed)
{
    struct operand operands[OP_PLACES];
    struct op op = {.instruction = &instruction};
    instruction.operands = operands;
    lay_out_operands(&instruction, &op);
    choose_handler(&op, backend);
    for (uint32_t trial = 0; op.run != evaluate_by_lane && trial < TRIALS; trial++)
        compare_with_rules(&op, seed);
    return op.run != evaluate_by_lane;
}

/* Takes the row's pattern one group of choices at a time. */
static uint32_t check_choices(struct instruction form, const char *pattern, enum vector_backend backend, uint64_t *seed)
{
    if (!*pattern)
        return !instruction_flaw(&form) && check_form(form, backend, seed);
    const char *end = pattern + strcspn(pattern, " "), *rest = end + (*end == ' ');
    uint32_t checked = *pattern == '[' ? check_choices(form, rest, backend, seed) : 0;
    for (const char *word = pattern + (*pattern == '['); word < end; word += strcspn(word, "|] ") + 1) {
        for (enum modifier m = MOD_NONE + 1; m < MOD_COUNT; m++) {
            size_t length = strlen(modifier_info[m].spelling);
            if (length != strcspn(word, "|] ") || strncmp(word, modifier_info[m].spelling, length) != 0 ||
                modifier_info[m].group == GROUP_OPERATION)
                continue;
            struct instruction chosen = form;
            chosen.modifiers[modifier_info[m].group] = (uint8_t)m;
            checked += check_choices(chosen, rest, backend, seed);
        }
    }
    return checked;
}

static void check_backend(enum vector_backend backend)
{
    uint64_t seed = 1;
    uint32_t checked = 0;
    if (!vector_backend_available(backend))
        skip();
    for (enum opcode op = 0; op < OP_COUNT; op++) {
        if (op_info[op].kind > KIND_MOVE || op == OP_cvta || op == OP_cvta_to)
            continue;
        FOR_EACH_BIT (type, op_info[op].types)
            FOR_EACH_BIT (second, op_info[op].second_types ? op_info[op].second_types : 1)
                checked +=
                    check_choices((struct instruction){.op = op, .type = type, .second_type = second, .elements = 1},
                                  op_info[op].modifiers, backend, &seed);
    }
    assert_in_range(checked, 400, 4000);
}

static void portable_handlers_follow_the_rules(void **state)
{
    (void)state;
    check_backend(BACKEND_PORTABLE);
}

static void avx2_handlers_follow_the_rules(void **state)
{
    (void)state;
    check_backend(BACKEND_AVX2);
}

static void avx512_handlers_follow_the_rules(void **state)
{
    (void)state;
    check_backend(BACKEND_AVX512);
}

static void fast_division_by_the_largest_floats_gives_zero_as_the_manual_says(void **state)
{
    struct instruction instruction = {.op = OP_div_approx, .type = TYPE_f32, .modifiers[GROUP_ROUNDING] = MOD_approx};
    uint64_t out[MAX_LANE_OPERANDS];
    (void)state;
    evaluate(&instruction, (const uint64_t[MAX_LANE_OPERANDS]){f32_bits(8), f32_bits(0x1p127F)}, out);
    assert_int_equal(out[0], 0);
    evaluate(&instruction, (const uint64_t[MAX_LANE_OPERANDS]){f32_bits(INFINITY), f32_bits(0x1p127F)}, out);
    assert_int_equal(out[0], F32_CANONICAL_NAN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portable_handlers_follow_the_rules),
        cmocka_unit_test(avx2_handlers_follow_the_rules),
        cmocka_unit_test(avx512_handlers_follow_the_rules),
        cmocka_unit_test(fast_division_by_the_largest_floats_gives_zero_as_the_manual_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
