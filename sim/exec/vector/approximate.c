/* Vector handlers for the approximate instructions. Each must give exactly what evaluate() gives, and leaves to it
 * the warps in which an operand must be scaled for the special function unit. */
#include "isa/arith/sfu.h"
#include "sim/exec/vector/lanes.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* What the interpolator needs, for a warp. */
struct terms {
    _Alignas(64) uint32_t positions[LANES];
    uint32_t c0[LANES], c2_c1[LANES];
    int32_t squares[LANES];
};

/* Compilers make slow code of the next two steps, which are most of the work, so AVX2 has them spelt out. */
#ifdef __AVX2__
/* A position that is just some bits of the operand is quicker to work out again than to wait for. */
ALWAYS_INLINE bool starts_from_operand(enum sfu_function function)
{
    enum sfu_function table = sfu_table_of(function);
    return table != SFU_EX2 && table != SFU_SIN && table != SFU_TANH;
}

/* Reading a lane from memory (hence volatile) is quicker than picking it out of a vector, and than a gather. */
ALWAYS_INLINE __m256d load_row(enum sfu_function function, const volatile uint32_t *words, size_t lane)
{
    uint32_t word = words[lane], position = starts_from_operand(function) ? sfu_position(function, word) : word;
    return _mm256_broadcast_sd((const double *)sfu_row_at(function, position));
}

ALWAYS_INLINE __m256 load_four_rows(enum sfu_function function, const uint32_t *words, size_t lane)
{
    __m256d low = _mm256_blend_pd(load_row(function, words, lane), load_row(function, words, lane + 1), 0x2);
    __m256d high = _mm256_blend_pd(load_row(function, words, lane + 4), load_row(function, words, lane + 5), 0x8);
    return _mm256_castpd_ps(_mm256_blend_pd(low, high, 0xc));
}

ALWAYS_INLINE void fetch_rows(enum sfu_function function, const uint32_t *operands, struct terms *terms)
{
    const uint32_t *words = starts_from_operand(function) ? operands : terms->positions;
    for (size_t i = 0; i < LANES; i += 8) {
        __m256 x = load_four_rows(function, words, i), y = load_four_rows(function, words, i + 2);
        _mm256_store_ps((float *)&terms->c0[i], _mm256_shuffle_ps(x, y, _MM_SHUFFLE(2, 0, 2, 0)));
        _mm256_store_ps((float *)&terms->c2_c1[i], _mm256_shuffle_ps(x, y, _MM_SHUFFLE(3, 1, 3, 1)));
    }
}

/* sfu_square, with two lanes in each word. The upper half of a product with one bit is a shift, or nothing. */
ALWAYS_INLINE void square_positions(struct terms *terms)
{
    const __m256i *positions = (const __m256i *)terms->positions;
    __m256i *squares = (__m256i *)terms->squares;
    for (size_t i = 0; i < LANES / 8; i += 2) {
        __m256i x =
            _mm256_blend_epi16(_mm256_srli_epi32(positions[i], 1), _mm256_slli_epi32(positions[i + 1], 15), 0xaa);
        __m256i upper = _mm256_srli_epi16(x, 8), lower = _mm256_and_si256(x, _mm256_set1_epi16(0xff));
        __m256i sum = _mm256_srli_epi16(_mm256_mullo_epi16(upper, upper), 1);
#pragma GCC unroll 7
        for (uint32_t row = 0; row < SFU_SQUARER_ROWS; row++) {
            __m256i one_bit = _mm256_and_si256(x, _mm256_set1_epi16((int16_t)(0x8000 >> row)));
            sum = _mm256_add_epi16(sum, _mm256_mulhi_epu16(one_bit, lower));
        }
        squares[i] = _mm256_blend_epi16(sum, _mm256_setzero_si256(), 0xaa);
        squares[i + 1] = _mm256_srli_epi32(sum, 16);
    }
}
#else
ALWAYS_INLINE void fetch_rows(enum sfu_function function, const uint32_t *operands, struct terms *terms)
{
    (void)operands;
    FOR_ALL_LANES (i) {
        struct sfu_row row = *sfu_row_at(function, terms->positions[i]);
        terms->c0[i] = row.c0;
        terms->c2_c1[i] = row.c2_c1;
    }
}

ALWAYS_INLINE void square_positions(struct terms *terms)
{
    FOR_ALL_LANES (i)
        terms->squares[i] = sfu_square(terms->positions[i]);
}
#endif

typedef bool bits_test(uint32_t bits);

ALWAYS_INLINE bool any_lane(const uint32_t *words, uint32_t mask, bits_test *test)
{
    uint32_t found = 0;
    FOR_ALL_LANES (i)
        found |= -(uint32_t)test(words[i]) & lane_bits[i];
    return found & mask;
}

ALWAYS_INLINE void run_tables(enum sfu_function function, const uint32_t *operands, uint32_t *results)
{
    struct terms terms;
    FOR_ALL_LANES (i)
        terms.positions[i] = sfu_position(function, operands[i]);
    square_positions(&terms);
    fetch_rows(function, operands, &terms);
    /* Clang 14 would carry the first position over in a register, and then not vectorise. */
    __asm__("" : "+m"(terms.positions));
    FOR_ALL_LANES (i) {
        struct sfu_row row = {terms.c0[i], terms.c2_c1[i]};
        struct sfu_sum sum = sfu_interpolate(function, terms.positions[i], row, terms.squares[i]);
        results[i] = sfu_result(function, operands[i], terms.positions[i], sum);
    }
}

/* Returns whether any operand was off the table. */
ALWAYS_INLINE bool run_unit(enum sfu_function function, const uint32_t *operands, uint32_t mask, uint32_t *results)
{
    uint32_t off_table = 0;
    FOR_ALL_LANES (i)
        off_table |= -(uint32_t)sfu_is_off_table(function, operands[i]) & lane_bits[i];
    run_tables(function, operands, results);
    if (!(off_table & mask))
        return false;
    FOR_ALL_LANES (i)
        results[i] ^= (results[i] ^ sfu_off_table_result(function, operands[i])) & (uint32_t)lane_is_set(off_table, i);
    return true;
}

ALWAYS_INLINE bool is_subnormal(uint32_t bits)
{
    return (uint32_t)sfu_magnitude(bits) - 1 < F32_SMALLEST_NORMAL - 1;
}

/* It or its reciprocal is subnormal. */
ALWAYS_INLINE bool is_extreme(uint32_t bits)
{
    float magnitude = fabsf(f32_from_bits(bits));
    return is_subnormal(bits) | ((magnitude > 0x1p126F) & (magnitude < INFINITY));
}

/* `scales` is for the functions of positive numbers, whose subnormal operands are off the table. */
ALWAYS_INLINE bool apply(struct lanes *lanes, const struct op *op, uint32_t mask, enum sfu_function function,
                         bool scales)
{
    const uint32_t *operands = place_data(lanes, op->places[1]);
    uint32_t results[LANES];
    if (run_unit(function, operands, mask, results) && scales && any_lane(operands, mask, is_subnormal))
        return evaluate_by_lane(lanes, op, mask);
    WRITE_LANES(uint32_t, place_data(lanes, op->places[0]), mask, results[i]);
    return true;
}

ALWAYS_INLINE bool divide(struct lanes *lanes, const struct op *op, uint32_t mask, bool flushes, bool keeps_factors)
{
    const struct place *sources = op->places + (keeps_factors ? 3 : 1);
    const uint32_t *dividends = place_data(lanes, sources[0]), *divisors = place_data(lanes, sources[1]);
    uint32_t factors[LANES], reciprocals[LANES], results[LANES];
    run_unit(SFU_RCP, divisors, mask, reciprocals);
    FOR_ALL_LANES (i) {
        factors[i] = flushes ? flush_f32(dividends[i]) : dividends[i];
        float product = f32_from_bits(factors[i]) * f32_from_bits(reciprocals[i]);
        results[i] = flushes ? flushed32(product) : result32(product);
    }
    if (any_lane(divisors, mask, is_extreme) || (flushes && any_lane(results, mask, is_smallest_normal)))
        return evaluate_by_lane(lanes, op, mask);
    WRITE_LANES(uint32_t, place_data(lanes, op->places[0]), mask, results[i]);
    if (keeps_factors) {
        WRITE_LANES(uint32_t, place_data(lanes, op->places[1]), mask, factors[i]);
        WRITE_LANES(uint32_t, place_data(lanes, op->places[2]), mask, reciprocals[i]);
    }
    return true;
}

/* Results that underflow are too common to leave to the reference. */
static bool ex2_f32(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const float *operands = place_data(lanes, op->places[1]);
    uint32_t halved[LANES], results[LANES];
    FOR_ALL_LANES (i)
        halved[i] = f32_bits(operands[i]) - (operands[i] < -126 ? F32_SMALLEST_NORMAL : 0);
    run_unit(SFU_EX2, halved, mask, results);
    FOR_ALL_LANES (i)
        results[i] = result32(f32_from_bits(results[i]) * (operands[i] < -126 ? f32_from_bits(results[i]) : 1));
    WRITE_LANES(uint32_t, place_data(lanes, op->places[0]), mask, results[i]);
    return true;
}

ALWAYS_INLINE double refine_rsqrt(double operand, double estimate)
{
    double error = fma(operand, -(estimate * estimate), 1);
    return fma(fma(error, 0.375, 0.5), estimate * error, estimate);
}

ALWAYS_INLINE bool apply_to_doubles(struct lanes *lanes, const struct op *op, uint32_t mask, enum sfu_function function,
                                    bool refines)
{
    const uint64_t *operands = place_data(lanes, op->places[1]);
    uint32_t uppers[LANES], estimates[LANES];
    uint64_t results[LANES];
    FOR_ALL_LANES (i)
        uppers[i] = (uint32_t)(operands[i] >> 32);
    if (run_unit(function, uppers, mask, estimates) && refines)
        return evaluate_by_lane(lanes, op, mask);
    FOR_ALL_LANES (i) {
        uint64_t estimate = (uint64_t)estimates[i] << 32;
        results[i] = refines ? f64_bits(refine_rsqrt(f64_from_bits(operands[i]), f64_from_bits(estimate))) : estimate;
    }
    WRITE_LANES(uint64_t, place_data(lanes, op->places[0]), mask, results[i]);
    return true;
}

#define HANDLER(name, how, ...)                                               \
    static bool name(struct lanes *lanes, const struct op *op, uint32_t mask) \
    {                                                                         \
        return how(lanes, op, mask, __VA_ARGS__);                             \
    }
HANDLER(div_f32, divide, false, false)
HANDLER(div_ftz, divide, true, false)
HANDLER(div_keeping_f32, divide, false, true)
HANDLER(div_keeping_ftz, divide, true, true)
HANDLER(rcp_ftz, apply, SFU_RCP, false)
HANDLER(rsqrt_f32, apply, SFU_RSQRT, true)
HANDLER(rsqrt_ftz, apply, SFU_RSQRT, false)
HANDLER(sqrt_f32, apply, SFU_SQRT, true)
HANDLER(sqrt_ftz, apply, SFU_SQRT, false)
HANDLER(lg2_f32, apply, SFU_LG2, true)
HANDLER(lg2_ftz, apply, SFU_LG2, false)
HANDLER(ex2_ftz, apply, SFU_EX2, false)
HANDLER(sin_f32, apply, SFU_SIN, false)
HANDLER(cos_f32, apply, SFU_COS, false)
HANDLER(tanh_f32, apply, SFU_TANH, false)
HANDLER(rcp_f64_ftz, apply_to_doubles, SFU_RCP_UPPER, false)
HANDLER(rsqrt_f64_ftz, apply_to_doubles, SFU_RSQRT_UPPER, false)
HANDLER(rsqrt_f64, apply_to_doubles, SFU_RSQRT_UPPER, true)

static bool rcp_f32(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    bool scales = any_lane(place_data(lanes, op->places[1]), mask, is_extreme);
    return scales ? evaluate_by_lane(lanes, op, mask) : rcp_ftz(lanes, op, mask);
}

/* Without .ftz, then with it. */
static const struct {
    handler *singles[2], *doubles[2];
} handlers[OP_COUNT] = {
    [OP_div_approx] = {.singles = {div_f32, div_ftz}},
    [OP_div_keeping] = {.singles = {div_keeping_f32, div_keeping_ftz}},
    [OP_rcp_approx] = {.singles = {rcp_f32, rcp_ftz}, .doubles = {NULL, rcp_f64_ftz}},
    [OP_rsqrt] = {.singles = {rsqrt_f32, rsqrt_ftz}, .doubles = {rsqrt_f64, rsqrt_f64_ftz}},
    [OP_sqrt_approx] = {.singles = {sqrt_f32, sqrt_ftz}},
    [OP_lg2] = {.singles = {lg2_f32, lg2_ftz}},
    [OP_ex2] = {.singles = {ex2_f32, ex2_ftz}},
    [OP_sin] = {.singles = {sin_f32, sin_f32}},
    [OP_cos] = {.singles = {cos_f32, cos_f32}},
    [OP_tanh] = {.singles = {tanh_f32}},
};

handler *FOR_BACKEND(choose_approximate)(struct op *op)
{
    const struct instruction *instruction = op->instruction;
    bool flushes = modifier_of(instruction, GROUP_FLUSH) != MOD_NONE;
    if (instruction->type == TYPE_f64)
        return handlers[instruction->op].doubles[flushes];
    return instruction->type == TYPE_f32 ? handlers[instruction->op].singles[flushes] : NULL;
}
