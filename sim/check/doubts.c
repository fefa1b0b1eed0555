/* Undefined bits on their way through registers. Reading them is no error by itself, since compilers and libraries
 * load more than they use; it becomes one, at the read, when they decide what the kernel does or leaves behind. */
#include "isa/arith/evaluate.h"
#include "sim/check/state.h"

void marks_set_doubt(struct checked_launch *launch, struct marks *marks, uint32_t lane, struct doubt doubt)
{
    marks->doubtful &= ~(1U << lane);
    if (!doubt.bits)
        return;
    if (!marks->doubts)
        marks->doubts = ARENA_NEW(&launch->arena, struct doubt, LANES);
    marks->doubts[lane] = doubt;
    marks->doubtful |= 1U << lane;
}

void clear_results(const struct visit *visit, uint32_t lanes)
{
    for (uint32_t i = 0; i < visit->op->instruction->result_count; i++) {
        struct marks *marks = operand_marks(visit, i);
        if (marks) {
            marks->doubtful &= ~lanes;
            marks->pointers.lanes &= ~lanes;
        }
    }
}

static void describe_read(const struct visit *visit, struct draft *draft, struct origin origin)
{
    struct checked_launch *launch = visit->launch;
    const struct instruction *read = site_instruction(launch, origin.site);
    struct region region = region_around(visit, origin.space, origin.address);
    if (origin.array) {
        region = region_of_array(launch, (struct pointers){.array = origin.array});
        region.start = 0;
    }
    enum op_kind kind = kind_of(read) == KIND_ATOMIC ? KIND_ATOMIC : KIND_LOAD;
    diag_append(&draft->message, "%s %s uninitialised %s memory", access_noun(kind), kind == KIND_ATOMIC ? "on" : "of",
                space_names[origin.space]);
    finding_add_place(launch, draft, (struct actor){origin.site, visit->block->id, origin.thread}, "%s",
                      access_noun(kind));
    finding_add_address(launch, draft, region, origin.address);
    draft->advice = origin.space == SPACE_GLOBAL
                        ? "nothing has put a value there since it was allocated: is a memset, a copy or a fill missing?"
                    : origin.space == SPACE_SHARED ? "no thread has put a value there since the block started"
                                                   : "the thread has put no value there since its function was entered";
}

static void describe_shuffle(const struct visit *visit, struct draft *draft, struct origin origin)
{
    diag_append(&draft->message, "a shuffle reads from a lane that does not take part");
    finding_add_place(visit->launch, draft, (struct actor){origin.site, visit->block->id, origin.thread},
                      "shuffle from lane %u", (uint32_t)origin.address);
    draft->advice = "that lane is outside the mask, has exited or is elsewhere, so the result is undefined";
}

void report_doubt(const struct visit *visit, uint32_t lane, struct origin origin, const char *use)
{
    bool is_shuffle = origin.space == SPACE_GENERIC;
    struct draft *draft =
        finding_begin(visit->launch, is_shuffle ? FINDING_SYNC_MASK : FINDING_UNINITIALISED, origin.site, 0, 1);
    if (!draft)
        return;
    (is_shuffle ? describe_shuffle : describe_read)(visit, draft, origin);
    if (use)
        finding_add_place(visit->launch, draft, actor_of(visit, site_of(visit), lane), "the value %s", use);
    finding_submit(visit->launch, draft, visit->warp, lane);
}

void forbid_doubts(const struct visit *visit, const struct marks *marks, uint64_t bits, const char *use)
{
    FOR_EACH_BIT (lane, marks ? marks->doubtful & visit->lanes : 0)
        if (marks->doubts[lane].bits & bits)
            report_doubt(visit, lane, marks->doubts[lane].origin, use);
}

/* One lane's sources. */
struct inputs {
    uint64_t values[MAX_LANE_OPERANDS], undefined[MAX_LANE_OPERANDS];
    uint32_t doubtful; /* a bit per source */
};

static bool only_moves_bits(const struct instruction *instruction)
{
    switch (instruction->op) {
    case OP_and:
    case OP_or:
    case OP_xor:
    case OP_not:
    case OP_lop3:
    case OP_selp:
    case OP_shl:
    case OP_shr:
    case OP_shf:
    case OP_bfe:
    case OP_bfi:
    case OP_prmt:
    case OP_mov: return true;
    case OP_cvt_int: return !modifier_of(instruction, GROUP_LIMIT);
    default: return false;
    }
}

/* Finds the bits of the results that change as each source's undefined bits go from all 0 to all 1, which is exact for
 * instructions that only move bits. Returns a source that matters. */
static uint32_t try_extremes(const struct instruction *instruction, const struct inputs *inputs, uint64_t *undefined)
{
    uint64_t base[MAX_LANE_OPERANDS] = {0};
    uint32_t culprits = 0, ones = 0;
    do {
        uint64_t values[MAX_LANE_OPERANDS], results[MAX_LANE_OPERANDS] = {0};
        for (uint32_t i = 0; i < MAX_LANE_OPERANDS; i++)
            values[i] =
                ones & bit(i) ? inputs->values[i] | inputs->undefined[i] : inputs->values[i] & ~inputs->undefined[i];
        evaluate(instruction, values, ones ? results : base);
        for (uint32_t i = 0; ones && i < instruction->result_count; i++) {
            undefined[i] |= results[i] ^ base[i];
            culprits = !culprits && undefined[i] ? ones : culprits;
        }
        ones = (ones - inputs->doubtful) & inputs->doubtful;
    } while (ones);
    return lowest_bit(culprits ? culprits : inputs->doubtful);
}

/* Returns the source to blame. */
static uint32_t spread(const struct instruction *instruction, const struct inputs *inputs, uint64_t *undefined)
{
    if (only_moves_bits(instruction))
        return try_extremes(instruction, inputs, undefined);
    bool is_plain_integer = !type_is_pair(instruction->type) && !modifier_of(instruction, GROUP_LIMIT);
    uint64_t any = 0;
    if (is_plain_integer && (instruction->op == OP_mul || instruction->op == OP_mad)) {
        /* A product with 0 is defined. */
        try_extremes(instruction, inputs, &any);
        any = any != 0;
    } else if (is_plain_integer && (instruction->op == OP_add || instruction->op == OP_sub)) {
        any = inputs->undefined[0] | inputs->undefined[1];
    } else {
        any = 1;
    }
    /* Carries only go up. */
    for (uint32_t i = 0; i < instruction->result_count; i++)
        undefined[i] = any | -any;
    return lowest_bit(inputs->doubtful);
}

static void follow_lane(const struct visit *visit, const struct lanes *values, uint32_t lane)
{
    const struct instruction *instruction = visit->op->instruction;
    uint32_t results = instruction->result_count;
    struct inputs inputs = {0};
    for (uint32_t i = 0; i < source_count(instruction); i++) {
        const struct marks *marks = operand_marks(visit, results + i);
        uint64_t bits = low_bits(type_bits(source_of(instruction, i)->type));
        inputs.values[i] = read_lane(values, op_places(visit->op)[results + i], lane) & bits;
        inputs.undefined[i] = marks && marks->doubtful & bit(lane) ? marks->doubts[lane].bits & bits : 0;
        inputs.doubtful |= (uint32_t)(inputs.undefined[i] != 0) << i;
    }
    uint64_t undefined[MAX_LANE_OPERANDS] = {0};
    struct origin origin = {0};
    if (inputs.doubtful) {
        origin = operand_marks(visit, results + spread(instruction, &inputs, undefined))->doubts[lane].origin;
        origin.is_computed |= !only_moves_bits(instruction);
    }
    for (uint32_t i = 0; i < results; i++) {
        uint64_t bits = op_places(visit->op)[i].class == SLOT_PREDICATE ? 1 : UINT64_MAX;
        marks_set_doubt(visit->launch, operand_marks(visit, i), lane, (struct doubt){undefined[i] & bits, origin});
    }
}

void follow_doubts(const struct visit *visit)
{
    struct lanes values = values_of(visit);
    FOR_EACH_BIT (lane, visit->lanes)
        follow_lane(visit, &values, lane);
}

void follow_matrix_doubts(const struct visit *visit)
{
    const struct instruction *instruction = visit->op->instruction;
    struct doubt doubt = {0};
    for (uint32_t i = instruction->result_count; i < instruction->operand_count; i++) {
        const struct marks *marks = operand_marks(visit, i);
        if (marks && marks->doubtful == ALL_LANES)
            doubt = (struct doubt){UINT64_MAX, marks->doubts[0].origin};
    }
    doubt.origin.is_computed = true;
    clear_results(visit, visit->lanes);
    for (uint32_t i = 0; doubt.bits && i < instruction->result_count; i++)
        FOR_EACH_BIT (lane, visit->lanes)
            marks_set_doubt(visit->launch, operand_marks(visit, i), lane, doubt);
}
