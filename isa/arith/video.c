/* The video instructions: arithmetic on bytes and half-words, one, two or four at a time. */
#include "isa/arith/families.h"

static int128 selected_part(const struct video_operand *operand, uint32_t way, const uint64_t *in)
{
    uint32_t bits = type_bits(operand->type);
    return integer_value(operand->type, (in[1] << 32 | in[0]) >> (operand->parts[way] * bits) & low_bits(bits));
}

static bool holds(enum modifier relation, int128 a, int128 b)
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

static uint32_t shift_count(const struct instruction *instruction, int128 count)
{
    return (uint32_t)(modifier_of(instruction, GROUP_LIMIT) == MOD_wrap ? count & 31 : count > 32 ? 32 : count);
}

static int128 operate(const struct instruction *instruction, int128 a, int128 b)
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
    case OP_vshl: return a * ((int128)1 << shift_count(instruction, b));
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
    enum type type = is_signed ? TYPE_s32 : TYPE_u32;
    int128 product = selected_part(a, 0, in) * selected_part(b, 0, in), c = integer_value(type, in[2]);
    int128 sum = (video->negates_product ? -product : product) + (video->negates_addend ? -c : c) +
                 (modifier_of(instruction, GROUP_OPERATION) == MOD_po);
    sum >>= scale == MOD_shr7 ? 7 : scale == MOD_shr15 ? 15 : 0;
    return (uint64_t)(video->saturates ? saturate(type, sum) : sum);
}

/* Takes a way's result into what started as the third source. */
static uint64_t combine(const struct instruction *instruction, uint32_t way, int128 value, uint64_t c)
{
    const struct video_operand *result = &instruction->video->operands[0];
    int128 other = integer_value(type_is_signed(result->type) ? TYPE_s32 : TYPE_u32, (uint32_t)c);
    uint32_t bits = type_bits(result->type), position = result->parts[way] * bits;
    switch (modifier_of(instruction, GROUP_OPERATION)) {
    case MOD_add: return (uint64_t)(value + other);
    case MOD_min: return (uint64_t)(value < other ? value : other);
    case MOD_max: return (uint64_t)(value > other ? value : other);
    default: return (c & ~(low_bits(bits) << position)) | ((uint64_t)value & low_bits(bits)) << position;
    }
}

uint64_t evaluate_video(const struct instruction *instruction, const uint64_t *in)
{
    const struct video *video = instruction->video;
    if (instruction->op == OP_vmad)
        return multiply_add(instruction, in);
    uint64_t result = in[2];
    FOR_EACH_BIT (way, video->written) {
        int128 value = operate(instruction, selected_part(&video->operands[1], way, in),
                               selected_part(&video->operands[2], way, in));
        result = combine(instruction, way, video->saturates ? saturate(video->operands[0].type, value) : value, result);
    }
    return result;
}
