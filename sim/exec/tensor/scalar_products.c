/* The products that are made of ordinary IEEE operations. */
#include <math.h>
#include <string.h>

#include "isa/arith/float.h"
#include "sim/exec/tensor/tensor.h"

enum { MAX_DOUBLE_K = 16, QUAD_K = 4, QUAD_RESULTS = 8, UPPER_LANES = 16 };

static void bring_doubles(const struct lanes *lanes, const struct op *op, const struct fragment *factor,
                          double lines[][MAX_DOUBLE_K])
{
    for (uint32_t t = 0; t < factor->tiles; t++) {
        struct tile_position tile = tile_position(factor, t);
        const double *values = place_data(lanes, op_places(op)[factor->first + t]);
        for (uint32_t lane = 0; lane < LANES; lane++)
            lines[tile.line + lane / RUNS_PER_LINE][tile.run + lane % RUNS_PER_LINE] = values[lane];
    }
}

/* Of several NaNs, B's comes out before C's, and that before A's. */
static double multiply_add(double a, double b, double c)
{
    const uint64_t quiet = bit(51);
    double sum = fma(a, b, c), given = isnan(b) ? b : isnan(c) ? c : a;
    return !isnan(sum) ? sum : f64_from_bits(isnan(given) ? f64_bits(given) | quiet : F64_DEFAULT_NAN);
}

/* One fused multiply-add for each k, in order. */
bool multiply_doubles(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const struct matrix_form *form = op->instruction->matrix;
    double a[PRODUCT_ROWS][MAX_DOUBLE_K] = {0}, b[PRODUCT_COLUMNS][MAX_DOUBLE_K] = {0}, results[4][LANES];
    uint32_t count = form->parts[MATRIX_D].registers;
    if (!require_whole_warp(lanes, op, mask))
        return false;
    bring_doubles(lanes, op, &form->parts[MATRIX_A], a);
    bring_doubles(lanes, op, &form->parts[MATRIX_B], b);
    for (uint32_t r = 0; r < count; r++) {
        const double *c = place_data(lanes, op_places(op)[form->parts[MATRIX_C].first + r]);
        for (uint32_t lane = 0; lane < LANES; lane++) {
            const double *row = a[r / 2 * TILE_LINES + lane / RUNS_PER_LINE];
            const double *column = b[lane % RUNS_PER_LINE * 2 + r % 2];
            double sum = c[lane];
            for (uint32_t k = 0; k < form->k; k++)
                sum = multiply_add(row[k], column[k], sum);
            results[r][lane] = sum;
        }
    }
    for (uint32_t r = 0; r < count; r++)
        memcpy(place_data(lanes, op_places(op)[r]), results[r], sizeof results[r]);
    return true;
}

/* Which lane of a product's eight has an element, and as which of its own. */
struct holder {
    uint32_t lane, index;
};

static struct holder factor_holder(const struct fragment *factor, uint32_t line, uint32_t k)
{
    uint32_t upper = line / 4 * UPPER_LANES;
    return factor->is_transposed ? (struct holder){upper + k, line % 4} : (struct holder){upper + line % 4, k};
}

static struct holder sum_holder(const struct fragment *sums, uint32_t row, uint32_t column)
{
    uint32_t upper = row / 4 * UPPER_LANES;
    if (sums->type == TYPE_f16)
        return (struct holder){upper + row % 4, column};
    return (struct holder){upper + (column & 2) + (row & 1), (column & 5) + (row & 2)};
}

static float read_element(const struct lanes *lanes, const struct op *op, const struct fragment *fragment,
                          uint32_t first_lane, struct holder holder)
{
    uint32_t lane = first_lane + holder.lane;
    if (fragment->type == TYPE_f32)
        return f32_from_bits(register_words(lanes, op, fragment->first + holder.index)[lane]);
    uint32_t pair = register_words(lanes, op, fragment->first + holder.index / 2)[lane];
    return (float)float_to_double(TYPE_f16, pair >> holder.index % 2 * 16 & 0xffff);
}

/* The products of halves are exact in f32. */
static uint32_t quad_result(const struct lanes *lanes, const struct op *op, uint32_t first_lane, uint32_t row,
                            uint32_t column)
{
    const struct fragment *parts = op->instruction->matrix->parts, *a = &parts[MATRIX_A], *b = &parts[MATRIX_B];
    float c = read_element(lanes, op, &parts[MATRIX_C], first_lane, sum_holder(&parts[MATRIX_C], row, column));
    float p[QUAD_K];
    for (uint32_t k = 0; k < QUAD_K; k++)
        p[k] = read_element(lanes, op, a, first_lane, factor_holder(a, row, k)) *
               read_element(lanes, op, b, first_lane, factor_holder(b, column, k));
    enum type type = parts[MATRIX_D].type;
    float sum = type == TYPE_f16 ? c + (p[0] + p[1]) + (p[2] + p[3]) : 0.0F + p[0] + p[1] + p[2] + p[3] + c;
    return (uint32_t)(isnan(sum) ? float_nan(type)
                                 : float_round(type, float_decode(TYPE_f32, f32_bits(sum)), ROUND_NEAREST_EVEN));
}

/* After sm_70 the assembler builds mma.m8n8k4 from shuffles and f32 arithmetic, in the order above. */
bool multiply_in_quads(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const struct fragment *d = &op->instruction->matrix->parts[MATRIX_D];
    uint32_t results[QUAD_RESULTS][LANES] = {0}, per_register = d->type == TYPE_f16 ? 2 : 1;
    if (!require_whole_warp(lanes, op, mask))
        return false;
    for (uint32_t first_lane = 0; first_lane < UPPER_LANES; first_lane += 4) {
        for (uint32_t cell = 0; cell < TILE_LINES * TILE_LINES; cell++) {
            uint32_t row = cell / TILE_LINES, column = cell % TILE_LINES;
            struct holder to = sum_holder(d, row, column);
            results[to.index / per_register][first_lane + to.lane] |= quad_result(lanes, op, first_lane, row, column)
                                                                      << to.index % per_register * 16;
        }
    }
    for (uint32_t r = 0; r < d->registers; r++)
        memcpy(register_words(lanes, op, r), results[r], sizeof results[r]);
    return true;
}
