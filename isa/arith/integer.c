/* Integer arithmetic and bit manipulation. Results may have stray bits above their type. */
#include "isa/arith/families.h"

/* The half or whole of a product that .lo, .hi or .wide selects. */
static int128 product_part(const struct instruction *instruction, enum type type, int128 a, int128 b)
{
    int128 product = (int128)((uint128)a * (uint128)b);
    return modifier_of(instruction, GROUP_MODE) == MOD_hi ? product >> type_bits(type) : product;
}

static int128 product24_part(const struct instruction *instruction, enum type type, const uint64_t *in)
{
    int64_t product = type_is_signed(type) ? sign_extend(in[0], 24) * sign_extend(in[1], 24)
                                           : (int64_t)((in[0] & low_bits(24)) * (in[1] & low_bits(24)));
    return modifier_of(instruction, GROUP_MODE) == MOD_hi ? product >> 16 : product;
}

static int64_t field_of(uint64_t word, uint32_t index, uint32_t bits, enum type type)
{
    uint64_t field = word >> (index * bits) & low_bits(bits);
    return type_is_signed(type) ? sign_extend(field, bits) : (int64_t)field;
}

static uint64_t dot_product(const struct instruction *instruction, const uint64_t *in)
{
    uint32_t count = instruction->op == OP_dp4a ? 4 : 2, first = modifier_of(instruction, GROUP_MODE) == MOD_hi ? 2 : 0;
    int64_t sum = (int64_t)in[2];
    for (uint32_t i = 0; i < count; i++)
        sum +=
            field_of(in[0], i, 32 / count, instruction->type) * field_of(in[1], first + i, 8, instruction->second_type);
    return (uint64_t)sum;
}

/* The flag after a subtraction is the carry out of a + ~b + 1, so it is set when nothing was borrowed. */
static uint64_t add_with_carry(enum type type, uint64_t a, uint64_t b, uint64_t carry_in, uint64_t *carry)
{
    uint64_t mask = low_bits(type_bits(type));
    uint128 sum = (uint128)(a & mask) + (b & mask) + carry_in;
    *carry = sum > mask;
    return (uint64_t)sum;
}

uint64_t evaluate_integer(const struct instruction *instruction, enum type type, const uint64_t *in, uint64_t *carry)
{
    int128 a = integer_value(type, in[0]), b = integer_value(type, in[1]), result;
    int128 c = modifier_of(instruction, GROUP_LIMIT) ? integer_value(type, in[2]) : (int128)in[2];
    switch (instruction->op) {
    case OP_add: result = a + b; break;
    case OP_sub: result = a - b; break;
    case OP_mul: return (uint64_t)product_part(instruction, type, a, b);
    case OP_mad: result = (int128)((uint128)product_part(instruction, type, a, b) + (uint128)c); break;
    case OP_mul24: return (uint64_t)product24_part(instruction, type, in);
    case OP_mad24: result = product24_part(instruction, type, in) + c; break;
    case OP_sad: return (uint64_t)(c + (a < b ? b - a : a - b));
    /* The manual leaves division by zero open; an H100 answers with all ones. */
    case OP_div: return b ? (uint64_t)(a / b) : UINT64_MAX;
    case OP_rem: return b ? (uint64_t)(a % b) : UINT64_MAX;
    case OP_abs: return (uint64_t)(a < 0 ? -a : a);
    case OP_neg: return (uint64_t)-a;
    case OP_min: result = a < b ? a : b; break;
    case OP_max: result = a > b ? a : b; break;
    case OP_dp4a:
    case OP_dp2a: return dot_product(instruction, in);
    case OP_add_cc:
    case OP_addc: return add_with_carry(type, in[0], in[1], in[2], carry);
    case OP_sub_cc: return add_with_carry(type, in[0], ~in[1], 1, carry);
    case OP_subc: return add_with_carry(type, in[0], ~in[1], in[2], carry);
    default: return add_with_carry(type, (uint64_t)product_part(instruction, type, a, b), in[2], in[3], carry);
    }
    if (modifier_of(instruction, GROUP_RELU) && result < 0)
        return 0;
    return (uint64_t)(modifier_of(instruction, GROUP_LIMIT) ? saturate(type, result) : result);
}

static uint64_t look_up_truth_table(const uint64_t *in)
{
    uint64_t result = 0;
    FOR_EACH_BIT (row, in[3] & 0xff)
        result |= (row & 4 ? in[0] : ~in[0]) & (row & 2 ? in[1] : ~in[1]) & (row & 1 ? in[2] : ~in[2]);
    return result;
}

static uint64_t limited_count(const struct instruction *instruction, uint64_t count)
{
    return modifier_of(instruction, GROUP_LIMIT) == MOD_clamp ? min_u64(count, 32) : count % 32;
}

static uint64_t funnel_shift(const struct instruction *instruction, const uint64_t *in)
{
    uint64_t both = in[1] << 32 | in[0], count = limited_count(instruction, in[2]);
    return modifier_of(instruction, GROUP_MODE) == MOD_l ? both << count >> 32 : both >> count;
}

/* The manual takes a field's position and length modulo 256; an H100 does that only for 32-bit types. */
static uint64_t field_operand(enum type type, uint64_t value)
{
    return type_bits(type) == 32 ? value & 0xff : value;
}

static uint64_t extract_field(enum type type, const uint64_t *in)
{
    uint64_t position = min_u64(field_operand(type, in[1]), 64), length = min_u64(field_operand(type, in[2]), 64);
    uint64_t field = (uint64_t)(integer_value(type, in[0]) >> position) & low_bits(length);
    return type_is_signed(type) ? (uint64_t)sign_extend(field, (uint32_t)length) : field;
}

static uint64_t insert_field(enum type type, const uint64_t *in)
{
    uint64_t position = field_operand(type, in[2]);
    if (position >= 64)
        return in[1];
    uint64_t mask = low_bits(field_operand(type, in[3])) << position;
    return (in[1] & ~mask) | (in[0] << position & mask);
}

static uint64_t permute_bytes(enum modifier mode, const uint64_t *in)
{
    uint64_t bytes = in[1] << 32 | in[0], choice = in[2] & 3, result = 0;
    for (uint64_t i = 0; i < 4; i++) {
        uint64_t selector;
        switch (mode) {
        case MOD_f4e: selector = choice + i; break;
        case MOD_b4e: selector = (choice - i) & 7; break;
        case MOD_rc8: selector = choice; break;
        case MOD_ecl: selector = max_u64(choice, i); break;
        case MOD_ecr: selector = min_u64(choice, i); break;
        case MOD_rc16: selector = (choice & 1) * 2 + (i & 1); break;
        default: selector = in[2] >> 4 * i & 15;
        }
        uint64_t byte = bytes >> 8 * (selector & 7) & 0xff;
        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static uint64_t find_top_bit(const struct instruction *instruction, uint64_t bits)
{
    int128 value = integer_value(instruction->type, bits);
    uint64_t differing = (uint64_t)(value < 0 ? ~value : value);
    if (!differing)
        return UINT32_MAX;
    uint32_t position = highest_bit(differing);
    return modifier_of(instruction, GROUP_MODE) == MOD_shiftamt ? type_bits(instruction->type) - 1 - position
                                                                : position;
}

static uint64_t reverse_bits(uint64_t bits)
{
    bits = (bits & 0x5555555555555555U) << 1 | (bits >> 1 & 0x5555555555555555U);
    bits = (bits & 0x3333333333333333U) << 2 | (bits >> 2 & 0x3333333333333333U);
    bits = (bits & 0x0f0f0f0f0f0f0f0fU) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0fU);
    return __builtin_bswap64(bits);
}

static uint64_t find_nth_set(const uint64_t *in)
{
    int64_t offset = sign_extend(in[2], 32), wanted = offset < 0 ? -offset : offset;
    if (!offset)
        return in[1] < 32 && in[0] & bit(in[1]) ? in[1] : UINT32_MAX;
    for (uint64_t position = in[1]; position < 32; position += offset < 0 ? UINT64_MAX : 1)
        if (in[0] & bit(position) && --wanted == 0)
            return position;
    return UINT32_MAX;
}

static uint64_t extend_field(const struct instruction *instruction, const uint64_t *in)
{
    uint32_t length = (uint32_t)limited_count(instruction, in[1]);
    return type_is_signed(instruction->type) ? (uint64_t)sign_extend(in[0], length) : in[0] & low_bits(length);
}

uint64_t evaluate_bits(const struct instruction *instruction, const uint64_t *in)
{
    enum type type = instruction->type;
    uint32_t width = type_bits(type);
    switch (instruction->op) {
    case OP_and: return in[0] & in[1];
    case OP_or: return in[0] | in[1];
    case OP_xor: return in[0] ^ in[1];
    case OP_not: return ~in[0];
    case OP_cnot: return !in[0];
    case OP_lop3:
    case OP_lop3_test: return look_up_truth_table(in);
    case OP_shl: return in[1] < width ? in[0] << in[1] : 0;
    case OP_shr: return (uint64_t)(integer_value(type, in[0]) >> min_u64(in[1], width));
    case OP_shf: return funnel_shift(instruction, in);
    case OP_bfe: return extract_field(type, in);
    case OP_bfi: return insert_field(type, in);
    case OP_bmsk: return low_bits(limited_count(instruction, in[1])) << limited_count(instruction, in[0]);
    case OP_szext: return extend_field(instruction, in);
    case OP_prmt: return permute_bytes(modifier_of(instruction, GROUP_MODE), in);
    case OP_popc: return count_bits(in[0]);
    case OP_clz: return in[0] ? width - 1 - highest_bit(in[0]) : width;
    case OP_bfind: return find_top_bit(instruction, in[0]);
    case OP_brev: return reverse_bits(in[0]) >> (64 - width);
    default: return find_nth_set(in);
    }
}

uint64_t combine_integers(enum modifier operation, enum type type, uint64_t a, uint64_t b)
{
    switch (operation) {
    case MOD_min: return integer_value(type, a) < integer_value(type, b) ? a : b;
    case MOD_max: return integer_value(type, a) > integer_value(type, b) ? a : b;
    case MOD_and: return a & b;
    case MOD_or: return a | b;
    case MOD_xor: return a ^ b;
    default: return (a + b) & low_bits(type_bits(type));
    }
}
