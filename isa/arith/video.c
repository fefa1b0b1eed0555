/* The video instructions: arithmetic on bytes and half-words, one, two or four at a time.
 * An H100 has none of the one-way forms, and the code that its assembler puts in their place departs from the manual.
 * These are the card's results; docs/instructions.md lists the differences. */
#include "isa/arith/families.h"

static int64_t selected_part(const struct video_operand *operand, uint32_t way, const uint64_t *in)
{
    uint32_t bits = type_bits(operand->type);
    return (int64_t)integer_value(operand->type,
                                  (in[1] << 32 | in[0]) >> (operand->parts[way] * bits) & low_bits(bits));
}

static bool holds(enum modifier relation, int64_t a, int64_t b)
{
    switch (relation) {
    case MOD_eq: return a == b;
    case MOD_ne: return a != b;
    case MOD_lt: return a < b;
    case MOD_le: return a <= b;
    case MOD_gt: return a > b;
    default: return a >= b;
    }
}

static uint32_t shift_count(const struct instruction *instruction, int64_t count)
{
    return (uint32_t)(modifier_of(instruction, GROUP_LIMIT) == MOD_wrap ? count & 31 : count > 32 ? 32 : count);
}

static int64_t operate(const struct instruction *instruction, int64_t a, int64_t b)
{
    switch (instruction->op) {
    case OP_vadd:
    case OP_vadd2:
    case OP_vadd4: return a + b;
    case OP_vsub:
    case OP_vsub2:
    case OP_vsub4: return a - b;
    case OP_vabsdiff:
    case OP_vabsdiff2:
    case OP_vabsdiff4: return a < b ? b - a : a - b;
    case OP_vmin:
    case OP_vmin2:
    case OP_vmin4: return a < b ? a : b;
    case OP_vmax:
    case OP_vmax2:
    case OP_vmax4: return a > b ? a : b;
    case OP_vavrg2:
    case OP_vavrg4: return (a + b + (a + b >= 0)) >> 1;
    case OP_vshl: return (int64_t)((uint64_t)a << shift_count(instruction, b));
    case OP_vshr: return a >> shift_count(instruction, b);
    default: return holds(modifier_of(instruction, GROUP_MODE), a, b);
    }
}

static uint64_t multiply_add(const struct instruction *instruction, const uint64_t *in)
{
    const struct video *video = instruction->video;
    const struct video_operand *a = &video->operands[1], *b = &video->operands[2];
    enum modifier scale = modifier_of(instruction, GROUP_MODE);
    bool is_signed =
        type_is_signed(a->type) || type_is_signed(b->type) || video->negates_product || video->negates_addend;
    int64_t product =
        sign_extend((uint64_t)selected_part(a, 0, in), 32) * sign_extend((uint64_t)selected_part(b, 0, in), 32);
    int64_t c = sign_extend(in[2], 32);
    int64_t sum = (video->negates_product ? -product : product) + (video->negates_addend ? -c : c) +
                  (modifier_of(instruction, GROUP_OPERATION) == MOD_po);
    uint32_t shift = scale == MOD_shr7 ? 7 : scale == MOD_shr15 ? 15 : 0;
    sum = is_signed ? sum >> shift : (int64_t)((uint64_t)sum >> shift);
    return (uint64_t)(video->saturates ? saturate(is_signed ? TYPE_s32 : TYPE_u32, sum) : sum);
}

static bool shifts(const struct instruction *instruction)
{
    return instruction->op == OP_vshl || instruction->op == OP_vshr;
}

static int64_t limit(const struct instruction *instruction, int64_t value)
{
    enum type type = instruction->video->operands[0].type;
    if (shifts(instruction))
        return (int64_t)saturate(type_is_signed(type) ? TYPE_s32 : TYPE_u32, sign_extend((uint64_t)value, 34));
    if (instruction->video->ways > 1 || type == TYPE_s32)
        return (int64_t)saturate(type, value);
    if (type == TYPE_u32)
        return value < 0 ? 0 : value;
    return (int64_t)min_u64((uint64_t)value, (uint64_t)saturate(type, INT64_MAX));
}

static uint64_t choose_extreme(const struct instruction *instruction, int64_t value, uint64_t c)
{
    const struct video_operand *operands = instruction->video->operands;
    bool is_signed = type_is_signed(operands[instruction->op == OP_vset].type);
    if (instruction->op == OP_vadd || instruction->op == OP_vsub ||
        (shifts(instruction) && instruction->video->saturates))
        value = sign_extend((uint64_t)value, 32);
    return combine_integers(modifier_of(instruction, GROUP_OPERATION), is_signed ? TYPE_s64 : TYPE_u64, (uint64_t)value,
                            is_signed ? (uint64_t)sign_extend(c, 32) : c);
}

/* Takes a way's result into what started as the third source. */
static uint64_t combine(const struct instruction *instruction, uint32_t way, int64_t value, uint64_t c)
{
    const struct video_operand *result = &instruction->video->operands[0];
    enum modifier operation = modifier_of(instruction, GROUP_OPERATION);
    if (operation)
        return operation == MOD_add ? (uint64_t)value + c : choose_extreme(instruction, value, c);
    uint32_t bits = type_bits(result->type), position = result->parts[way] * bits;
    uint64_t field = low_bits(bits) << position;
    bool stays_in_place = instruction->video->ways == 1 && bits == 16;
    return (c & ~field) | ((uint64_t)value << (stays_in_place ? 0 : position) & field);
}

uint64_t evaluate_video(const struct instruction *instruction, const uint64_t *in)
{
    const struct video *video = instruction->video;
    if (instruction->op == OP_vmad)
        return multiply_add(instruction, in);
    uint64_t result = in[2];
    FOR_EACH_BIT (way, video->written) {
        int64_t value = operate(instruction, selected_part(&video->operands[1], way, in),
                                selected_part(&video->operands[2], way, in));
        result = combine(instruction, way, video->saturates ? limit(instruction, value) : value, result);
    }
    return result;
}
