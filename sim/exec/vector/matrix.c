/* The arithmetic of a tensor core, as measured on the H100 and set out in docs/tensor.md.
 * Every float operation here is exact unless its comment says otherwise. Loops run over the 16 lines of a product. */
#include <math.h>

#include "sim/exec/tensor/tensor.h"
#include "sim/exec/vector/lanes.h"

#define FOR_LINES(i, count) INDEPENDENT for (size_t i = 0; i < (count); i++)
#define FOR_ALL_ROWS(i) FOR_LINES (i, PRODUCT_ROWS)

enum { MAX_FLOAT_K = 64, MAX_INTEGER_K = 128 };
enum { KEPT_BITS = 25, FP8_KEPT_BITS = 13, LOWEST_ALIGNMENT = -133, ZERO_EXPONENT = -1000 };
enum { F32_FRACTION_BITS = 23, F32_BIAS = 127, F32_INFINITY = 0x7f800000, F16_INFINITY = 0x7c00, F16_NAN = 0x7fff };

struct format {
    uint32_t exponent_bits, fraction_bits;
    uint32_t ignored_bits; /* below the fraction */
};

static struct format format_of(enum type type)
{
    switch (type) {
    case TYPE_e4m3: return (struct format){4, 3, 0};
    case TYPE_e5m2: return (struct format){5, 2, 0};
    case TYPE_f16: return (struct format){5, 10, 0};
    case TYPE_bf16: return (struct format){8, 7, 0};
    case TYPE_tf32: return (struct format){8, 10, 13};
    default: return (struct format){8, F32_FRACTION_BITS, 0};
    }
}

/* significand * 2^exponent, by k and then by line. A subnormal keeps its format's lowest exponent. */
struct floats {
    float significand[MAX_FLOAT_K][PRODUCT_ROWS];
    int32_t exponent[MAX_FLOAT_K][PRODUCT_ROWS];
    uint32_t count;
    bool has_specials; /* infinities and NaNs, which are their own significands */
};

ALWAYS_INLINE float power_of_two(int32_t exponent)
{
    return f32_from_bits((uint32_t)(exponent + F32_BIAS) << F32_FRACTION_BITS);
}

ALWAYS_INLINE int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

ALWAYS_INLINE void decode_lines(struct floats *restrict out, const uint32_t *restrict words, size_t lines,
                                enum type type, uint32_t count, bool negates)
{
    struct format format = format_of(type);
    uint32_t bits = type_bits(type), top = (1U << format.exponent_bits) - 1, one = 1U << format.fraction_bits;
    uint32_t first_special = type == TYPE_e4m3 ? top * one + one - 1 : top * one, flip = (uint32_t)negates << 31;
    uint32_t specials = 0;
    float unit = power_of_two(-(int32_t)format.fraction_bits);
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t *word = words + k * bits / 32 * lines;
        uint32_t raise = 32 - bits - k * bits % 32, lower = 33 - bits + format.ignored_bits;
        FOR_LINES (i, lines) {
            uint32_t raised = word[i] << raise, magnitude = raised << 1 >> lower;
            int32_t field = (int32_t)(magnitude >> format.fraction_bits);
            uint32_t is_special = -(uint32_t)((int32_t)magnitude >= (int32_t)first_special);
            uint32_t finite = f32_bits((float)(int32_t)((magnitude & (one - 1)) | (field ? one : 0)) * unit);
            uint32_t special = F32_INFINITY | (magnitude & (one - 1));
            out->significand[k][i] =
                f32_from_bits((finite & ~is_special) | (special & is_special) | ((raised ^ flip) & 0x80000000));
            out->exponent[k][i] = magnitude ? larger(field, 1) - (int32_t)(top / 2) : ZERO_EXPONENT;
            specials |= is_special;
        }
    }
    out->count = count;
    out->has_specials = specials;
}

static void decode_tall(struct floats *out, const uint32_t *words, enum type type, uint32_t count, bool negates)
{
    decode_lines(out, words, PRODUCT_ROWS, type, count, negates);
}

/* What widening e4m3 to f16 does to its subnormals. */
static void normalise(struct floats *values, uint32_t lines)
{
    for (uint32_t k = 0; k < values->count; k++) {
        for (uint32_t i = 0; i < lines; i++) {
            while (values->significand[k][i] != 0 && fabsf(values->significand[k][i]) < 1) {
                values->significand[k][i] *= 2;
                values->exponent[k][i]--;
            }
        }
    }
}

/* For each stored element of a sparse A, its k. */
typedef uint8_t sparse_places[MAX_INTEGER_K / 2][PRODUCT_ROWS];

/* The metadata has two bits for each 16 bits of tf32, each f16 or byte, and each pair of nibbles. */
static void find_places(const struct product *product, sparse_places places)
{
    uint32_t bits = type_bits(product->tall->type);
    for (uint32_t stored = 0; stored < product->tall->length; stored++) {
        uint32_t field = bits == 32 ? 2 * stored : bits == 4 ? stored / 2 : stored;
        for (uint32_t i = 0; i < PRODUCT_ROWS; i++) {
            uint32_t place = field / 2 * 4 + (product->metadata[i] >> 2 * field & 3);
            places[stored][i] = (uint8_t)(bits == 32 ? place / 2 : bits == 4 ? 2 * place + stored % 2 : place);
        }
    }
}

/* One pass through the adder. */
struct pass {
    const struct floats *a, *b;
    uint8_t (*places)[PRODUCT_ROWS]; /* NULL unless A is sparse */
    uint64_t ks;                     /* which of A's elements it takes */
    int32_t kept_bits;
    enum type result;
};

/* A term that is shifted out altogether gives 0. */
ALWAYS_INLINE int32_t aligned(float significand, int32_t shift)
{
    return (int32_t)(significand * power_of_two(larger(shift, -64)));
}

#define B_OF(member) pass->b->member[is_sparse ? pass->places[k][i] : k][column]

ALWAYS_INLINE void add_column(const struct pass *pass, const struct floats *c, uint32_t column, bool is_sparse,
                              double *restrict sums)
{
    int32_t unit[PRODUCT_ROWS], total[PRODUCT_ROWS] = {0};
    FOR_ALL_ROWS (i)
        unit[i] = larger(c->exponent[column][i], LOWEST_ALIGNMENT);
    FOR_EACH_BIT (k, pass->ks)
        FOR_ALL_ROWS (i)
            unit[i] = larger(unit[i], pass->a->exponent[k][i] + B_OF(exponent));
    FOR_ALL_ROWS (i)
        unit[i] -= pass->kept_bits;
    FOR_EACH_BIT (k, pass->ks)
        FOR_ALL_ROWS (i)
            total[i] += aligned(pass->a->significand[k][i] * B_OF(significand),
                                pass->a->exponent[k][i] + B_OF(exponent) - unit[i]);
    FOR_ALL_ROWS (i) {
        double sum = (double)total[i] + aligned(c->significand[column][i], c->exponent[column][i] - unit[i]);
        sums[i] = sum * f64_from_bits((uint64_t)(unit[i] + 1023) << 52);
    }
}

/* Towards zero, but to infinity from 2^128 up. */
ALWAYS_INLINE uint32_t truncate_to_f32(double value, uint32_t kept)
{
    float nearest = (float)value;
    uint32_t bits = f32_bits(nearest) - ((fabs((double)nearest) > fabs(value)) & (fabs(value) < 0x1p128));
    return bits << 1 ? bits & kept : 0;
}

/* To nearest. Adding a power of two that is large enough rounds, and leaves the significand in the low bits. */
ALWAYS_INLINE uint32_t round_to_f16(double value)
{
    uint32_t high = (uint32_t)(f64_bits(value) >> 32);
    int32_t field = larger((int32_t)(high >> 20 & 0x7ff) - 1023 + 15, 1);
    double rounder = f64_from_bits((uint64_t)(field - 15 + 1023 + 42) << 52);
    int32_t bits = ((field - 1) << 10) + (int32_t)(f64_bits(fabs(value) + rounder) & 0xfff);
    return (uint32_t)(bits < F16_INFINITY ? bits : F16_INFINITY) | (high >> 16 & 0x8000);
}

/* Results have one word each here, whatever their type. */
typedef uint32_t results[PRODUCT_COLUMNS][PRODUCT_ROWS];

static void add_finite(const struct pass *pass, const struct floats *c, results out)
{
    uint32_t kept =
        pass->kept_bits < F32_FRACTION_BITS ? UINT32_MAX << (F32_FRACTION_BITS - pass->kept_bits) : UINT32_MAX;
    for (uint32_t column = 0; column < PRODUCT_COLUMNS; column++) {
        double sums[PRODUCT_ROWS];
        if (pass->places)
            add_column(pass, c, column, true, sums);
        else
            add_column(pass, c, column, false, sums);
        if (pass->result == TYPE_f16)
            FOR_ALL_ROWS (i) {
                uint32_t bits = round_to_f16(sums[i]);
                out[column][i] = bits & 0x7fff ? bits : 0;
            }
        else
            FOR_ALL_ROWS (i)
                out[column][i] = truncate_to_f32(sums[i], kept);
    }
}

static const struct floats *without_specials(struct floats *copy, const struct floats *values, uint32_t lines)
{
    for (uint32_t k = 0; k < values->count; k++) {
        for (uint32_t i = 0; i < lines; i++) {
            copy->significand[k][i] = isfinite(values->significand[k][i]) ? values->significand[k][i] : 0;
            copy->exponent[k][i] = values->exponent[k][i];
        }
    }
    return copy;
}

/* Infinities and NaNs follow IEEE's rules, for which the significands are enough. */
static void add_with_specials(const struct pass *pass, const struct floats *c, results out)
{
    struct floats copies[3] = {0};
    struct pass finite = *pass;
    bool is_sparse = pass->places, is_half = pass->result == TYPE_f16;
    finite.a = without_specials(&copies[0], pass->a, PRODUCT_ROWS);
    finite.b = without_specials(&copies[1], pass->b, PRODUCT_COLUMNS);
    add_finite(&finite, without_specials(&copies[2], c, PRODUCT_ROWS), out);
    for (uint32_t column = 0; column < PRODUCT_COLUMNS; column++) {
        for (uint32_t i = 0; i < PRODUCT_ROWS; i++) {
            float sum = c->significand[column][i];
            FOR_EACH_BIT (k, pass->ks)
                sum += pass->a->significand[k][i] * B_OF(significand);
            if (isnan(sum))
                out[column][i] = is_half ? F16_NAN : F32_CANONICAL_NAN;
            else if (isinf(sum))
                out[column][i] = is_half ? round_to_f16(sum) : f32_bits(sum);
        }
    }
}

static void pack_results(uint32_t *restrict sums, results out, enum type type)
{
    if (type != TYPE_f16) {
        memcpy(sums, out, sizeof(results));
        return;
    }
    for (size_t word = 0; word < PRODUCT_COLUMNS / 2; word++)
        FOR_ALL_ROWS (i)
            sums[word * PRODUCT_ROWS + i] = out[2 * word][i] | out[2 * word + 1][i] << 16;
}

/* `sums` come in as `type`, and leave as the pass's result. */
static void make_pass(const struct pass *pass, uint32_t *sums, enum type type)
{
    struct floats c;
    results out;
    decode_tall(&c, sums, type, PRODUCT_COLUMNS, false);
    (pass->a->has_specials || pass->b->has_specials || c.has_specials ? add_with_specials : add_finite)(pass, &c, out);
    pack_results(sums, out, pass->result);
}

static double value_of(const struct floats *values, uint32_t column, uint32_t i)
{
    return ldexp(values->significand[column][i], values->exponent[column][i]);
}

/* An ordinary addition or conversion, to nearest, as the assembler puts after the tensor core. */
static void round_sums(uint32_t *sums, enum type from, const struct floats *addends, enum type to)
{
    struct floats values;
    results out;
    decode_tall(&values, sums, from, PRODUCT_COLUMNS, false);
    for (uint32_t column = 0; column < PRODUCT_COLUMNS; column++) {
        for (uint32_t i = 0; i < PRODUCT_ROWS; i++) {
            double sum = value_of(&values, column, i) + (addends ? value_of(addends, column, i) : -0.0);
            out[column][i] = isnan(sum)       ? (uint32_t)float_nan(to)
                             : to == TYPE_f16 ? round_to_f16(sum)
                                              : f32_bits((float)sum);
        }
    }
    pack_results(sums, out, to);
}

/* mma has no fp8 hardware: the low and the high half of each word are multiplied as f16, and C is added afterwards. */
static void multiply_fp8_as_f16(struct product *product, struct pass pass, struct floats *a, struct floats *b)
{
    const uint64_t low_halves = 0x3333333333333333U, all = pass.ks;
    struct floats c;
    if (product->tall->type == TYPE_e4m3)
        normalise(a, PRODUCT_ROWS);
    if (product->flat->type == TYPE_e4m3)
        normalise(b, PRODUCT_COLUMNS);
    decode_tall(&c, product->sums, pass.result, PRODUCT_COLUMNS, false);
    memset(product->sums, 0, sizeof product->sums);
    for (uint32_t half = 0; half < 2; half++) {
        pass.ks = all & low_halves << 2 * half;
        make_pass(&pass, product->sums, pass.result);
    }
    round_sums(product->sums, pass.result, &c, pass.result);
}

static void multiply_floats(struct product *product)
{
    const struct fragment *tall = product->tall, *flat = product->flat;
    const struct matrix_form *form = product->instruction->matrix;
    enum type c = form->parts[MATRIX_C].type, d = form->parts[MATRIX_D].type;
    enum opcode op = product->instruction->op;
    bool is_fp8 = type_bits(tall->type) == 8;
    struct floats a, b;
    sparse_places places;
    struct pass pass = {&a,
                        &b,
                        form->is_sparse ? places : NULL,
                        low_bits(tall->length),
                        is_fp8 && op == OP_wgmma ? FP8_KEPT_BITS : KEPT_BITS,
                        c == d ? d : TYPE_f32};
    decode_tall(&a, product->tall_words, tall->type, tall->length, tall->is_negated);
    decode_lines(&b, product->flat_words, PRODUCT_COLUMNS, flat->type, flat->length, flat->is_negated);
    if (form->is_sparse)
        find_places(product, places);
    if (is_fp8 && op == OP_mma) {
        multiply_fp8_as_f16(product, pass, &a, &b);
        return;
    }
    if (c != pass.result)
        round_sums(product->sums, c, NULL, pass.result);
    if (tall->type == TYPE_tf32 && op == OP_wmma_mma) {
        pass.ks = 0x0f;
        make_pass(&pass, product->sums, pass.result);
        pass.ks = 0xf0;
    }
    make_pass(&pass, product->sums, pass.result);
    if (d != pass.result)
        round_sums(product->sums, pass.result, NULL, d);
}

ALWAYS_INLINE void decode_integers(int32_t (*restrict out)[PRODUCT_ROWS], const uint32_t *restrict words, size_t lines,
                                   const struct fragment *factor)
{
    uint32_t bits = type_bits(factor->type), sign = type_is_signed(factor->type) ? 1U << (bits - 1) : 0;
    for (uint32_t k = 0; k < factor->length; k++)
        for (size_t i = 0; i < lines; i++)
            out[k][i] = (int32_t)((words[k * bits / 32 * lines + i] >> k * bits % 32 & ((1U << bits) - 1)) ^ sign) -
                        (int32_t)sign;
}

/* The products are summed exactly, so only the last addition can overflow. */
static void multiply_integers(struct product *product)
{
    bool is_sparse = product->instruction->matrix->is_sparse,
         saturates = modifier_of(product->instruction, GROUP_LIMIT);
    int32_t a[MAX_INTEGER_K][PRODUCT_ROWS], b[MAX_INTEGER_K][PRODUCT_ROWS];
    sparse_places places;
    decode_integers(a, product->tall_words, PRODUCT_ROWS, product->tall);
    decode_integers(b, product->flat_words, PRODUCT_COLUMNS, product->flat);
    if (is_sparse)
        find_places(product, places);
    for (uint32_t column = 0; column < PRODUCT_COLUMNS; column++) {
        int32_t total[PRODUCT_ROWS] = {0};
        for (uint32_t k = 0; k < product->tall->length; k++) {
            if (is_sparse)
                FOR_ALL_ROWS (i)
                    total[i] += a[k][i] * b[places[k][i]][column];
            else
                FOR_ALL_ROWS (i)
                    total[i] += a[k][i] * b[k][column];
        }
        FOR_ALL_ROWS (i) {
            int64_t sum = (int64_t)total[i] + (int32_t)product->sums[column * PRODUCT_ROWS + i];
            int64_t limited = sum > INT32_MAX ? INT32_MAX : sum < INT32_MIN ? INT32_MIN : sum;
            product->sums[column * PRODUCT_ROWS + i] = (uint32_t)(saturates ? limited : sum);
        }
    }
}

static void multiply_bits(struct product *product)
{
    bool differences = product->instruction->matrix->counts_differences;
    for (uint32_t column = 0; column < PRODUCT_COLUMNS; column++) {
        for (uint32_t word = 0; word < product->tall->length / 32; word++) {
            for (uint32_t i = 0; i < PRODUCT_ROWS; i++) {
                uint32_t a = product->tall_words[word * PRODUCT_ROWS + i],
                         b = product->flat_words[word * PRODUCT_COLUMNS + column];
                product->sums[column * PRODUCT_ROWS + i] += count_bits(differences ? a ^ b : a & b);
            }
        }
    }
}

static bool multiply(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    enum type factor = op->instruction->second_type;
    return execute_product(lanes, op, mask,
                           type_is_float(factor) ? multiply_floats
                           : factor == TYPE_b1   ? multiply_bits
                                                 : multiply_integers);
}

handler *FOR_BACKEND(choose_product)(struct op *op)
{
    if (op->instruction->type == TYPE_f64)
        return multiply_doubles;
    return is_quad_product(op->instruction->matrix) ? multiply_in_quads : multiply;
}
