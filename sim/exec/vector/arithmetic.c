/* Vector handlers for the common arithmetic. Each must give exactly what evaluate() gives. */
#include <tgmath.h>

#include "sim/exec/vector/lanes.h"

typedef uint32_t u32;
typedef uint64_t u64;

/* An expression sees its sources, as bits, in a, b and c. */
#define SOURCES(A, B, C)                                                      \
    const A *in_a __attribute__((unused)) = place_data(lanes, op->places[1]); \
    const B *in_b __attribute__((unused)) = place_data(lanes, op->places[2]); \
    const C *in_c __attribute__((unused)) = place_data(lanes, op->places[3])
#define a in_a[i]
#define b in_b[i]
#define c in_c[i]

#define HANDLER(name, D, A, B, C, expression)                                 \
    static bool name(struct lanes *lanes, const struct op *op, uint32_t mask) \
    {                                                                         \
        SOURCES(A, B, C);                                                     \
        WRITE_LANES(D, place_data(lanes, op->places[0]), mask, expression);   \
        return true;                                                          \
    }
#define HANDLER32(name, expression) HANDLER(name, u32, u32, u32, u32, expression)
#define HANDLER64(name, expression) HANDLER(name, u64, u64, u64, u64, expression)

/* For results on which the host may differ in rare cases: if there is one, the reference does the whole warp. */
#define CAREFUL_HANDLER(name, D, A, expression, is_rare)                      \
    static bool name(struct lanes *lanes, const struct op *op, uint32_t mask) \
    {                                                                         \
        SOURCES(A, A, A);                                                     \
        D results[LANES], rare = 0;                                           \
        FOR_ALL_LANES (i) {                                                   \
            results[i] = expression;                                          \
            rare |= -(D)is_rare(results[i]) & (D)lane_is_set(mask, i);        \
        }                                                                     \
        if (rare)                                                             \
            return evaluate_by_lane(lanes, op, mask);                         \
        WRITE_LANES(D, place_data(lanes, op->places[0]), mask, results[i]);   \
        return true;                                                          \
    }

/* A careful handler that also gives its two sources as results. Any result may have the place of either source. */
#define KEEPING_HANDLER(name, D, expression, is_rare)                         \
    static bool name(struct lanes *lanes, const struct op *op, uint32_t mask) \
    {                                                                         \
        D in_a[LANES], in_b[LANES], results[LANES], rare = 0;                 \
        memcpy(in_a, place_data(lanes, op->places[3]), sizeof in_a);          \
        memcpy(in_b, place_data(lanes, op->places[4]), sizeof in_b);          \
        FOR_ALL_LANES (i) {                                                   \
            results[i] = expression;                                          \
            rare |= -(D)is_rare(results[i]) & (D)lane_is_set(mask, i);        \
        }                                                                     \
        if (rare)                                                             \
            return evaluate_by_lane(lanes, op, mask);                         \
        WRITE_LANES(D, place_data(lanes, op->places[0]), mask, results[i]);   \
        WRITE_LANES(D, place_data(lanes, op->places[1]), mask, a);            \
        WRITE_LANES(D, place_data(lanes, op->places[2]), mask, b);            \
        return true;                                                          \
    }
#define NEVER(bits) false

#define S16(x) ((int16_t)(x))
#define U16(x) ((uint16_t)(x))
#define S32(x) ((int32_t)(x))
#define S64(x) ((int64_t)(x))
#define WIDE(x) ((u64)(int64_t)(int32_t)(x))
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define F(x) f32_from_bits(x)
#define Z(x) f32_from_bits(flush_f32(x))
#define D(x) f64_from_bits(x)

ALWAYS_INLINE bool is_nan32(u32 bits)
{
    return isnan(F(bits));
}

ALWAYS_INLINE bool is_nan64(u64 bits)
{
    return isnan(D(bits));
}

/* Of two zeros, the negative one is the lesser. */
ALWAYS_INLINE u32 lesser32(u32 x, u32 y)
{
    u32 chosen = F(x) < F(y) || is_nan32(y) ? x : y;
    return result32(F(F(x) == F(y) ? x | y : chosen));
}

ALWAYS_INLINE u32 greater32(u32 x, u32 y)
{
    u32 chosen = F(x) > F(y) || is_nan32(y) ? x : y;
    return result32(F(F(x) == F(y) ? x & y : chosen));
}

ALWAYS_INLINE u64 lesser64(u64 x, u64 y)
{
    return D(x) == D(y) ? x | y : D(x) < D(y) || is_nan64(y) ? x : y;
}

ALWAYS_INLINE u64 greater64(u64 x, u64 y)
{
    return D(x) == D(y) ? x & y : D(x) > D(y) || is_nan64(y) ? x : y;
}

ALWAYS_INLINE u32 saturate_s32(float whole)
{
    float held = whole >= -0x1p31F && whole < 0x1p31F ? whole : 0;
    return whole >= 0x1p31F ? INT32_MAX : whole < -0x1p31F ? (u32)INT32_MIN : (u32)(int32_t)held;
}

ALWAYS_INLINE u32 saturate_u32(float whole)
{
    return whole >= 0x1p32F ? UINT32_MAX : (u32)(whole > 0 && whole < 0x1p32F ? whole : 0);
}

ALWAYS_INLINE u32 field_mask(u32 length)
{
    return (length & 0xff) < 32 ? (1U << (length & 31)) - 1 : UINT32_MAX;
}

ALWAYS_INLINE u32 shift_left(u32 value, u32 count)
{
    return count < 32 ? value << (count & 31) : 0;
}

ALWAYS_INLINE u32 shift_right(u32 value, u32 count)
{
    return count < 32 ? value >> (count & 31) : 0;
}

ALWAYS_INLINE u32 signed_field(u32 value, u32 position, u32 length)
{
    u32 mask = field_mask(length), sign = mask ^ mask >> 1;
    return (((u32)(S32(value) >> MIN(position & 0xff, 31)) & mask) ^ sign) - sign;
}

ALWAYS_INLINE u32 reversed(u32 bits)
{
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return __builtin_bswap32((bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f));
}

/* name, opcode, types, second types, mode, rounding, flushes; then how the handler is made */
// clang-format off
#define FORMS(X)                                                                                                       \
    X(mov32, mov, NARROW, ANY, NONE, NONE, 0, HANDLER32, a)                                                            \
    X(mov64, mov, BITS64, ANY, NONE, NONE, 0, HANDLER64, a)                                                            \
    X(add32, add, NARROW, ANY, NONE, NONE, 0, HANDLER32, a + b)                                                        \
    X(add64, add, BITS64, ANY, NONE, NONE, 0, HANDLER64, a + b)                                                        \
    X(sub32, sub, NARROW, ANY, NONE, NONE, 0, HANDLER32, a - b)                                                        \
    X(sub64, sub, BITS64, ANY, NONE, NONE, 0, HANDLER64, a - b)                                                        \
    X(neg32, neg, NARROW, ANY, NONE, NONE, 0, HANDLER32, -a)                                                           \
    X(neg64, neg, BITS64, ANY, NONE, NONE, 0, HANDLER64, -a)                                                           \
    X(abs32, abs, T(s32), ANY, NONE, NONE, 0, HANDLER32, S32(a) < 0 ? -a : a)                                          \
    X(mul32, mul, NARROW, ANY, lo, NONE, 0, HANDLER32, a * b)                                                          \
    X(mul64, mul, BITS64, ANY, lo, NONE, 0, HANDLER64, a * b)                                                          \
    X(mad32, mad, NARROW, ANY, lo, NONE, 0, HANDLER32, a * b + c)                                                      \
    X(mad64, mad, BITS64, ANY, lo, NONE, 0, HANDLER64, a * b + c)                                                      \
    X(mul_hi_u32, mul, T(u32), ANY, hi, NONE, 0, HANDLER32, (u64)a * b >> 32)                                          \
    X(mul_hi_s32, mul, T(s32), ANY, hi, NONE, 0, HANDLER32, WIDE(a) * WIDE(b) >> 32)                                   \
    X(mul_hi_u64, mul, T(u64), ANY, hi, NONE, 0, HANDLER64, (u64)((uint128)a * b >> 64))                               \
    X(mul_wide_u16, mul, T(u16), ANY, wide, NONE, 0, HANDLER32, (a & 0xffff) * (b & 0xffff))                           \
    X(mul_wide_s16, mul, T(s16), ANY, wide, NONE, 0, HANDLER32, (u32)(S16(a) * S16(b)))                                \
    X(mul_wide_u32, mul, T(u32), ANY, wide, NONE, 0, HANDLER, u64, u32, u32, u32, (u64)a * b)                          \
    X(mul_wide_s32, mul, T(s32), ANY, wide, NONE, 0, HANDLER, u64, u32, u32, u32, (u64)(S64(S32(a)) * S32(b)))         \
    X(mad_wide_u32, mad, T(u32), ANY, wide, NONE, 0, HANDLER, u64, u32, u32, u64, (u64)a * b + c)                      \
    X(mad_wide_s32, mad, T(s32), ANY, wide, NONE, 0, HANDLER, u64, u32, u32, u64, (u64)(S64(S32(a)) * S32(b)) + c)     \
    X(div_u32, div, T(u32), ANY, NONE, NONE, 0, HANDLER32, b ? a / b : UINT32_MAX)                                     \
    X(rem_u32, rem, T(u32), ANY, NONE, NONE, 0, HANDLER32, b ? a % b : UINT32_MAX)                                     \
    X(div_s32, div, T(s32), ANY, NONE, NONE, 0, HANDLER32, b ? (u32)(S64(S32(a)) / S32(b)) : UINT32_MAX)               \
    X(rem_s32, rem, T(s32), ANY, NONE, NONE, 0, HANDLER32, b ? (u32)(S64(S32(a)) % S32(b)) : UINT32_MAX)               \
    X(div_u64, div, T(u64), ANY, NONE, NONE, 0, HANDLER64, b ? a / b : UINT64_MAX)                                     \
    X(rem_u64, rem, T(u64), ANY, NONE, NONE, 0, HANDLER64, b ? a % b : UINT64_MAX)                                     \
    X(min_u32, min, T(u32), ANY, NONE, NONE, 0, HANDLER32, MIN(a, b))                                                  \
    X(max_u32, max, T(u32), ANY, NONE, NONE, 0, HANDLER32, MAX(a, b))                                                  \
    X(min_s32, min, T(s32), ANY, NONE, NONE, 0, HANDLER32, (u32)MIN(S32(a), S32(b)))                                   \
    X(max_s32, max, T(s32), ANY, NONE, NONE, 0, HANDLER32, (u32)MAX(S32(a), S32(b)))                                   \
    X(min_u64, min, T(u64), ANY, NONE, NONE, 0, HANDLER64, MIN(a, b))                                                  \
    X(max_u64, max, T(u64), ANY, NONE, NONE, 0, HANDLER64, MAX(a, b))                                                  \
    X(min_s64, min, T(s64), ANY, NONE, NONE, 0, HANDLER64, (u64)MIN(S64(a), S64(b)))                                   \
    X(max_s64, max, T(s64), ANY, NONE, NONE, 0, HANDLER64, (u64)MAX(S64(a), S64(b)))                                   \
    X(and32, and, NARROW, ANY, NONE, NONE, 0, HANDLER32, a & b)                                                        \
    X(and64, and, BITS64, ANY, NONE, NONE, 0, HANDLER64, a & b)                                                        \
    X(or32, or, NARROW, ANY, NONE, NONE, 0, HANDLER32, a | b)                                                          \
    X(or64, or, BITS64, ANY, NONE, NONE, 0, HANDLER64, a | b)                                                          \
    X(xor32, xor, NARROW, ANY, NONE, NONE, 0, HANDLER32, a ^ b)                                                        \
    X(xor64, xor, BITS64, ANY, NONE, NONE, 0, HANDLER64, a ^ b)                                                        \
    X(not32, not, NARROW, ANY, NONE, NONE, 0, HANDLER32, ~a)                                                           \
    X(not64, not, BITS64, ANY, NONE, NONE, 0, HANDLER64, ~a)                                                           \
    X(shl32, shl, NARROW, ANY, NONE, NONE, 0, HANDLER32, shift_left(a, b))                                             \
    X(shl64, shl, BITS64, ANY, NONE, NONE, 0, HANDLER, u64, u64, u32, u32, (a << ((u64)b & 63)) & -(u64)(b < 64))      \
    X(shr_u16, shr, T(u16) | T(b16), ANY, NONE, NONE, 0, HANDLER32, shift_right(a & 0xffff, b))                        \
    X(shr_u32, shr, T(u32) | T(b32), ANY, NONE, NONE, 0, HANDLER32, shift_right(a, b))                                 \
    X(shr_s32, shr, T(s32), ANY, NONE, NONE, 0, HANDLER32, (u32)(S32(a) >> MIN(b, 31)))                                \
    X(shr_u64, shr, T(u64) | T(b64), ANY, NONE, NONE, 0, HANDLER, u64, u64, u32, u32,                                  \
      (a >> ((u64)b & 63)) & -(u64)(b < 64))                                                                           \
    X(shr_s64, shr, T(s64), ANY, NONE, NONE, 0, HANDLER, u64, u64, u32, u32, (u64)(S64(a) >> MIN(b, 63)))              \
    X(bfe_u32, bfe, T(u32), ANY, NONE, NONE, 0, HANDLER32, shift_right(a, b & 0xff) & field_mask(c))                   \
    X(popc32, popc, T(b32), ANY, NONE, NONE, 0, HANDLER32, count_bits(a))                                              \
    X(clz32, clz, T(b32), ANY, NONE, NONE, 0, HANDLER32, a ? 31 - highest_bit(a) : 32)                                 \
    X(popc64, popc, T(b64), ANY, NONE, NONE, 0, HANDLER, u32, u64, u32, u32, count_bits(a))                            \
    X(clz64, clz, T(b64), ANY, NONE, NONE, 0, HANDLER, u32, u64, u32, u32, a ? 63 - highest_bit(a) : 64)               \
    X(bfind32, bfind, T(u32), ANY, NONE, NONE, 0, HANDLER32, a ? highest_bit(a) : UINT32_MAX)                          \
    X(bfind_shift32, bfind, T(u32), ANY, shiftamt, NONE, 0, HANDLER32, a ? 31 - highest_bit(a) : UINT32_MAX)           \
    X(brev32, brev, T(b32), ANY, NONE, NONE, 0, HANDLER32, reversed(a))                                                \
    X(bfe_s32, bfe, T(s32), ANY, NONE, NONE, 0, HANDLER32, signed_field(a, b, c))                                      \
    X(min_u16, min, T(u16), ANY, NONE, NONE, 0, HANDLER32, MIN(U16(a), U16(b)))                                        \
    X(max_u16, max, T(u16), ANY, NONE, NONE, 0, HANDLER32, MAX(U16(a), U16(b)))                                        \
    X(from_u8, cvt_int, INT16 | INT32, T(u8), NONE, NONE, 0, HANDLER32, a & 0xff)                                      \
    X(from_s8, cvt_int, T(s16) | INT32, T(s8), NONE, NONE, 0, HANDLER32, (u32)(int8_t)a)                               \
    X(from_u16, cvt_int, INT32, T(u16), NONE, NONE, 0, HANDLER32, a & 0xffff)                                          \
    X(from_s16, cvt_int, INT32, T(s16), NONE, NONE, 0, HANDLER32, (u32)S16(a))                                         \
    X(to_u16, cvt_int, T(u16), INT32, NONE, NONE, 0, HANDLER32, a & 0xffff)                                            \
    X(from_u32, cvt_int, BITS64, T(u32), NONE, NONE, 0, HANDLER, u64, u32, u32, u32, a)                                \
    X(from_s32, cvt_int, BITS64, T(s32), NONE, NONE, 0, HANDLER, u64, u32, u32, u32, WIDE(a))                          \
    X(from_64, cvt_int, INT32, BITS64, NONE, NONE, 0, HANDLER, u32, u64, u32, u32, (u32)a)                             \
    X(s32_to_f32, cvt_from_int, T(f32), T(s32), NONE, rn, 0, HANDLER32, f32_bits((float)S32(a)))                       \
    X(u32_to_f32, cvt_from_int, T(f32), T(u32), NONE, rn, 0, HANDLER32, f32_bits((float)a))                            \
    X(u16_to_f32, cvt_from_int, T(f32), T(u16), NONE, rn, 0, HANDLER32, f32_bits((float)U16(a)))                       \
    X(s32_to_f64, cvt_from_int, T(f64), T(s32), NONE, rn, 0, HANDLER, u64, u32, u32, u32, f64_bits(S32(a)))            \
    X(u32_to_f64, cvt_from_int, T(f64), T(u32), NONE, rn, 0, HANDLER, u64, u32, u32, u32, f64_bits(a))                 \
    X(f32_to_s32, cvt_to_int, T(s32), T(f32), NONE, rzi, 0, HANDLER32, saturate_s32(F(a)))                             \
    X(f32_to_u32, cvt_to_int, T(u32), T(f32), NONE, rzi, 0, HANDLER32, saturate_u32(F(a)))                             \
    X(f32_round_s32, cvt_to_int, T(s32), T(f32), NONE, rni, 0, HANDLER32, saturate_s32(rintf(F(a))))                   \
    X(nearest32, cvt_float, T(f32), T(f32), NONE, rni, 0, HANDLER32, result32(rintf(F(a))))                            \
    X(truncate32, cvt_float, T(f32), T(f32), NONE, rzi, 0, HANDLER32, result32(truncf(F(a))))                          \
    X(floor32, cvt_float, T(f32), T(f32), NONE, rmi, 0, HANDLER32, result32(floorf(F(a))))                             \
    X(widen, cvt_float, T(f64), T(f32), NONE, NONE, 0, CAREFUL_HANDLER, u64, u32, f64_bits(F(a)), is_nan64)            \
    X(narrow, cvt_float, T(f32), T(f64), NONE, rn, 0, CAREFUL_HANDLER, u32, u64, f32_bits((float)D(a)), is_nan32)      \
    FLOAT_FORMS(X, fadd, rn, SUM)                                                                                      \
    FLOAT_FORMS(X, fsub, rn, DIFFERENCE)                                                                               \
    FLOAT_FORMS(X, fmul, rn, PRODUCT)                                                                                  \
    FLOAT_FORMS(X, fdiv, rn, QUOTIENT)                                                                                 \
    FLOAT_FORMS(X, rcp, rn, RECIPROCAL)                                                                                \
    FLOAT_FORMS(X, fma, rn, fma)                                                                                       \
    FLOAT_FORMS(X, fused_add, rn, fma)                                                                                 \
    FLOAT_FORMS(X, fused_sub, rn, PRODUCT_MINUS)                                                                       \
    FLOAT_FORMS(X, fused_nadd, rn, NEGATED_PLUS)                                                                       \
    FLOAT_FORMS(X, fused_nsub, rn, NEGATED_MINUS)                                                                      \
    SINGLE_FORMS(X, fmul_scaled, rn, SCALED_PRODUCT)                                                                   \
    X(keeping_f32, fmul_keeping, T(f32), ANY, NONE, rn, 0, KEEPING_HANDLER, u32, result32(F(a) * F(b)), NEVER)         \
    X(keeping_ftz, fmul_keeping, T(f32), ANY, NONE, rn, 1, KEEPING_HANDLER, u32, flushed32(Z(a) * Z(b)),               \
      is_smallest_normal)                                                                                              \
    X(keeping_f64, fmul_keeping, T(f64), ANY, NONE, rn, 0, KEEPING_HANDLER, u64, f64_bits(D(a) * D(b)), is_nan64)      \
    FLOAT_FORMS(X, sqrt, rn, ROOT)                                                                                     \
    FLOAT_FORMS(X, fabs, NONE, MAGNITUDE)                                                                              \
    FLOAT_FORMS(X, fneg, NONE, NEGATION)                                                                               \
    X(fmin32, fmin, T(f32), ANY, NONE, NONE, 0, HANDLER32, lesser32(a, b))                                             \
    X(fmax32, fmax, T(f32), ANY, NONE, NONE, 0, HANDLER32, greater32(a, b))                                            \
    X(fmin32_ftz, fmin, T(f32), ANY, NONE, NONE, 1, HANDLER32, lesser32(flush_f32(a), flush_f32(b)))                   \
    X(fmax32_ftz, fmax, T(f32), ANY, NONE, NONE, 1, HANDLER32, greater32(flush_f32(a), flush_f32(b)))                  \
    X(fmin64, fmin, T(f64), ANY, NONE, NONE, 0, CAREFUL_HANDLER, u64, u64, lesser64(a, b), is_nan64)                   \
    X(fmax64, fmax, T(f64), ANY, NONE, NONE, 0, CAREFUL_HANDLER, u64, u64, greater64(a, b), is_nan64)                  \
    X(copysign32, copysign, T(f32), ANY, NONE, NONE, 0, HANDLER32, (a & 0x80000000) | (b & 0x7fffffff))

#define SUM(x, y, z) (x + y)
#define DIFFERENCE(x, y, z) (x - y)
#define PRODUCT(x, y, z) (x * y)
#define PRODUCT_MINUS(x, y, z) fma(x, y, -z)
#define NEGATED_PLUS(x, y, z) fma(-x, y, z)
#define NEGATED_MINUS(x, y, z) fma(-x, y, -z)
#define SCALED_PRODUCT(x, y, z) (float)((double)x * (double)y * (double)z)
#define QUOTIENT(x, y, z) (x / y)
#define RECIPROCAL(x, y, z) (1 / x)
#define ROOT(x, y, z) sqrt(x)
#define MAGNITUDE(x, y, z) fabs(x)
#define NEGATION(x, y, z) (-x)

#define SINGLE_FORMS(X, op, rounding, function)                                                                        \
    X(op##_f32, op, T(f32), ANY, NONE, rounding, 0, HANDLER32, result32(function(F(a), F(b), F(c))))                   \
    X(op##_ftz, op, T(f32), ANY, NONE, rounding, 1, CAREFUL_HANDLER, u32, u32,                                         \
      flushed32(function(Z(a), Z(b), Z(c))), is_smallest_normal)
#define FLOAT_FORMS(X, op, rounding, function)                                                                         \
    SINGLE_FORMS(X, op, rounding, function)                                                                            \
    X(op##_f64, op, T(f64), ANY, NONE, rounding, 0, CAREFUL_HANDLER, u64, u64,                                         \
      f64_bits(function(D(a), D(b), D(c))), is_nan64)
// clang-format on

#define AS_HANDLER(name, op, types, second_types, mode, rounding, flushes, make, ...) make(vector_##name, __VA_ARGS__)
FORMS(AS_HANDLER)

/* NaN becomes 0. */
HANDLER32(saturate32, F(a) > 0 ? f32_bits(F(a) < 1 ? F(a) : 1) : 0)

#undef a
#undef b
#undef c

#define T(name) ((uint64_t)1 << TYPE_##name)
#define ANY UINT64_MAX
#define INT16 (T(u16) | T(s16))
#define INT32 (T(u32) | T(s32))
#define NARROW (INT16 | INT32 | T(b16) | T(b32) | T(f32))
#define BITS64 (T(u64) | T(s64) | T(b64) | T(f64))

static const struct form {
    enum opcode op;
    uint64_t types, second_types;
    enum modifier mode, rounding;
    bool flushes;
    handler *run;
} forms[] = {
#define AS_ROW(name, op, types, second_types, mode, rounding, flushes, ...) \
    {OP_##op, types, second_types, MOD_##mode, MOD_##rounding, flushes, vector_##name},
    FORMS(AS_ROW)};

#define SELECT(name, type)                                                                       \
    static bool name(struct lanes *lanes, const struct op *op, uint32_t mask)                    \
    {                                                                                            \
        const type *x = place_data(lanes, op->places[1]), *y = place_data(lanes, op->places[2]); \
        uint32_t choice = read_predicate(lanes, op->places[3]);                                  \
        WRITE_LANES(type, place_data(lanes, op->places[0]), mask,                                \
                    y[i] ^ ((x[i] ^ y[i]) & (type)lane_is_set(choice, i)));                      \
        return true;                                                                             \
    }
SELECT(select32, u32)
SELECT(select64, u64)

static bool offset64(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const u64 *addresses = place_data(lanes, op->places[1]);
    u64 offset = op->offset + (op->frame_relative ? lanes->local_base : 0);
    WRITE_LANES(u64, place_data(lanes, op->places[0]), mask, addresses[i] + offset);
    return true;
}

static bool pack64(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const u32 *low = place_data(lanes, op->places[1]), *high = place_data(lanes, op->places[2]);
    WRITE_LANES(u64, place_data(lanes, op->places[0]), mask, (u64)high[i] << 32 | low[i]);
    return true;
}

static bool unpack64(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const u64 *whole = place_data(lanes, op->places[2]);
    WRITE_LANES(u32, place_data(lanes, op->places[0]), mask, (u32)whole[i]);
    WRITE_LANES(u32, place_data(lanes, op->places[1]), mask, (u32)(whole[i] >> 32));
    return true;
}

static bool funnel_wrapping(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const u32 *low = place_data(lanes, op->places[1]), *high = place_data(lanes, op->places[2]);
    const u32 *count = place_data(lanes, op->places[3]);
    if (modifier_of(op->instruction, GROUP_MODE) == MOD_l)
        WRITE_LANES(u32, place_data(lanes, op->places[0]), mask,
                    high[i] << (count[i] & 31) | low[i] >> 1 >> (~count[i] & 31));
    else
        WRITE_LANES(u32, place_data(lanes, op->places[0]), mask,
                    low[i] >> (count[i] & 31) | high[i] << 1 << (~count[i] & 31));
    return true;
}

/* Only a 32-bit field has its position and length taken modulo 256. */
#define INSERT(name, type, bits, kept)                                                                            \
    static bool name(struct lanes *lanes, const struct op *op, uint32_t mask)                                     \
    {                                                                                                             \
        const type *field = place_data(lanes, op->places[1]), *rest = place_data(lanes, op->places[2]);           \
        const u32 *position = place_data(lanes, op->places[3]), *length = place_data(lanes, op->places[4]);       \
        type results[LANES];                                                                                      \
        FOR_ALL_LANES (i) {                                                                                       \
            type at = position[i] & (kept), count = length[i] & (kept);                                           \
            type ones = count < (bits) ? ((type)1 << count % (bits)) - 1 : ~(type)0;                              \
            results[i] = rest[i] ^ (at < (bits) ? (rest[i] ^ field[i] << at % (bits)) & ones << at % (bits) : 0); \
        }                                                                                                         \
        WRITE_LANES(type, place_data(lanes, op->places[0]), mask, results[i]);                                    \
        return true;                                                                                              \
    }
INSERT(insert32, u32, 32, UINT8_MAX)
INSERT(insert64, u64, 64, UINT32_MAX)

static bool sum_differences(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const u32 *x = place_data(lanes, op->places[1]), *y = place_data(lanes, op->places[2]);
    u32 sums[LANES];
    memcpy(sums, place_data(lanes, op->places[3]), sizeof sums);
    for (uint32_t shift = 0; shift < 32; shift += 8)
        FOR_ALL_LANES (i)
            sums[i] +=
                MAX(x[i] >> shift & 0xff, y[i] >> shift & 0xff) - MIN(x[i] >> shift & 0xff, y[i] >> shift & 0xff);
    WRITE_LANES(u32, place_data(lanes, op->places[0]), mask, sums[i]);
    return true;
}

/* The form of vabsdiff4 that image code uses. */
static bool sums_plain_bytes(const struct instruction *instruction)
{
    static const struct video_operand plain[] = {{TYPE_u8, {0, 1, 2, 3}}, {TYPE_u8, {4, 5, 6, 7}}};
    return modifier_of(instruction, GROUP_OPERATION) == MOD_add && instruction->video->written == 0xf &&
           !memcmp(&instruction->video->operands[1], plain, sizeof plain);
}

/* A row for .rn also serves instructions that round so by default, and the directed roundings; but not of integers,
 * which a compiler may convert in several steps that are right only when rounding to nearest. */
static bool matches(const struct form *form, const struct instruction *instruction)
{
    enum modifier rounding = modifier_of(instruction, GROUP_ROUNDING);
    return form->op == (instruction->op == OP_fmad ? OP_fma : instruction->op) &&
           form->types & bit(instruction->type) && form->second_types & bit(instruction->second_type) &&
           form->mode == modifier_of(instruction, GROUP_MODE) &&
           form->flushes == (modifier_of(instruction, GROUP_FLUSH) != MOD_NONE) &&
           (form->rounding == MOD_rn && form->op != OP_cvt_from_int ? rounding <= MOD_rp : form->rounding == rounding);
}

handler *FOR_BACKEND(choose_arithmetic)(struct op *op)
{
    const struct instruction *instruction = op->instruction;
    bool wide = type_bits(instruction->type) == 64;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (op_places(op)[i].class != slot_class_of(instruction->operands[i].type))
            return NULL;
    if (instruction->op == OP_vabsdiff4)
        return sums_plain_bytes(instruction) ? sum_differences : NULL;
    if (kind_of(instruction) == KIND_SFU)
        return FOR_BACKEND(choose_approximate)(op);
    if (instruction->op == OP_bfi)
        return wide ? insert64 : insert32;
    if (instruction->op == OP_selp)
        return wide ? select64 : select32;
    if (instruction->op == OP_cvta || instruction->op == OP_cvta_to || op->frame_relative)
        return wide ? offset64 : NULL;
    if (instruction->elements > 1)
        return !wide || instruction->elements != 2 ? NULL : instruction->result_count == 1 ? pack64 : unpack64;
    if (instruction->op == OP_shf)
        return modifier_of(instruction, GROUP_LIMIT) == MOD_wrap ? funnel_wrapping : NULL;
    if (instruction->op == OP_cvt_float && instruction->type == TYPE_f32 && instruction->second_type == TYPE_f32 &&
        modifier_of(instruction, GROUP_LIMIT) == MOD_sat && !modifier_of(instruction, GROUP_ROUNDING) &&
        !modifier_of(instruction, GROUP_FLUSH) && !modifier_of(instruction, GROUP_RELU))
        return saturate32;
    if (modifier_of(instruction, GROUP_LIMIT) || modifier_of(instruction, GROUP_RELU) ||
        modifier_of(instruction, GROUP_NAN))
        return NULL;
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++)
        if (matches(form, instruction))
            return form->run;
    return NULL;
}
