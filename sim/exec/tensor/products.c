/* Cuts mma, wmma.mma and wgmma into products of 16 lines by 8: brings each its words and takes back its sums. */
#include <string.h>

#include "sim/exec/tensor/tensor.h"

enum { MAX_RESULTS = 128 };

/* Lane l's word goes to words[(l % 4) * spacing * pitch + l / 4]. */
static inline void spread_register(uint32_t *restrict words, uint32_t pitch, uint32_t spacing,
                                   const uint32_t *restrict lanes)
{
    for (uint32_t run = 0; run < RUNS_PER_LINE; run++)
        for (uint32_t line = 0; line < TILE_LINES; line++)
            words[run * spacing * pitch + line] = lanes[line * RUNS_PER_LINE + run];
}

static inline void collect_register(uint32_t *restrict lanes, const uint32_t *restrict words, uint32_t spacing)
{
    for (uint32_t run = 0; run < RUNS_PER_LINE; run++)
        for (uint32_t line = 0; line < TILE_LINES; line++)
            lanes[line * RUNS_PER_LINE + run] = words[run * spacing * PRODUCT_ROWS + line];
}

/* Takes the `slab`th stack of tiles, along all of K. */
static bool bring_factor(struct lanes *lanes, const struct op *op, const struct fragment *factor, uint32_t slab,
                         uint32_t *words, uint32_t pitch)
{
    uint32_t across = factor->length / (RUNS_PER_LINE * factor->run);
    for (uint32_t below = 0; below < factor->stack; below++) {
        uint32_t *lines = words + below * TILE_LINES, first = factor->first + slab * across * factor->stack + below;
        if (!factor->is_descriptor)
            for (uint32_t i = 0; i < across; i++)
                spread_register(lines + i * RUNS_PER_LINE * pitch, pitch, 1,
                                register_words(lanes, op, first + i * factor->stack));
        else if (!read_described_tile(lanes, op, factor, (slab * factor->stack + below) * TILE_LINES, lines, pitch))
            return false;
    }
    return true;
}

/* The selected lanes of each four describe lines g and g + 8: for wide elements, half a register each; for narrow
 * ones, a lane each. */
static void bring_metadata(const struct lanes *lanes, const struct op *op, struct product *product)
{
    const struct matrix_form *form = op->instruction->matrix;
    const struct fragment *c = &form->parts[MATRIX_C];
    const uint32_t *words = register_words(lanes, op, c->first + c->registers);
    bool is_wide = type_bits(product->tall->type) >= 16;
    uint32_t selected = product->tall->tiles / (is_wide ? 2 : 1);
    memset(product->metadata, 0, sizeof product->metadata);
    for (uint32_t line = 0; line < TILE_LINES; line++) {
        for (uint32_t i = 0; i < selected; i++) {
            uint64_t word = words[line * RUNS_PER_LINE + form->selector * selected + i];
            if (is_wide) {
                product->metadata[line] |= (word & 0xffff) << 16 * i;
                product->metadata[line + TILE_LINES] |= word >> 16 << 16 * i;
            } else {
                product->metadata[line + i % 2 * TILE_LINES] |= word << 32 * (i / 2);
            }
        }
    }
}

/* A tile of sums takes one register if they are f16, and otherwise two. */
static uint32_t registers_per_tile(const struct fragment *sums)
{
    return sums->type == TYPE_f16 ? 1 : 2;
}

static void bring_sums(const struct lanes *lanes, const struct op *op, uint32_t number, struct product *product)
{
    const struct fragment *c = &op->instruction->matrix->parts[MATRIX_C];
    uint32_t width = registers_per_tile(c), first = c->first + number * c->stack * width;
    for (uint32_t below = 0; below < c->stack; below++)
        for (uint32_t i = 0; i < width; i++)
            spread_register(&product->sums[i * PRODUCT_ROWS + below * TILE_LINES], PRODUCT_ROWS, width,
                            register_words(lanes, op, first + below * width + i));
}

static void take_sums(const struct product *product, uint32_t number, uint32_t results[][LANES])
{
    const struct fragment *d = &product->instruction->matrix->parts[MATRIX_D];
    uint32_t width = registers_per_tile(d), first = number * d->stack * width;
    for (uint32_t below = 0; below < d->stack; below++)
        for (uint32_t i = 0; i < width; i++)
            collect_register(results[first + below * width + i], &product->sums[i * PRODUCT_ROWS + below * TILE_LINES],
                             width);
}

static bool adds_to_c(const struct lanes *lanes, const struct op *op)
{
    return op->instruction->op != OP_wgmma || read_lane(lanes, op_places(op)[op->instruction->operand_count - 1], 0);
}

/* A result may have the place of a source, so none is written until all are known. */
bool execute_product(struct lanes *lanes, const struct op *op, uint32_t mask, multiplier *multiply)
{
    const struct matrix_form *form = op->instruction->matrix;
    const struct fragment *d = &form->parts[MATRIX_D];
    uint32_t results[MAX_RESULTS][LANES], number = 0;
    struct product product = {.instruction = op->instruction,
                              .tall = &form->parts[d->lines_are_columns ? MATRIX_B : MATRIX_A],
                              .flat = &form->parts[d->lines_are_columns ? MATRIX_A : MATRIX_B]};
    if (!require_whole_warp(lanes, op, mask))
        return false;
    if (form->is_sparse)
        bring_metadata(lanes, op, &product);
    for (uint32_t down = 0; down < divide_up(d->lines, PRODUCT_ROWS); down++) {
        if (!bring_factor(lanes, op, product.tall, down, product.tall_words, PRODUCT_ROWS))
            return false;
        for (uint32_t across = 0; across < d->length / PRODUCT_COLUMNS; across++, number++) {
            if (!bring_factor(lanes, op, product.flat, across, product.flat_words, PRODUCT_COLUMNS))
                return false;
            if (adds_to_c(lanes, op))
                bring_sums(lanes, op, number, &product);
            else
                memset(product.sums, 0, sizeof product.sums);
            multiply(&product);
            take_sums(&product, number, results);
        }
    }
    for (uint32_t r = 0; r < d->registers; r++)
        memcpy(register_words(lanes, op, r), results[r], sizeof results[r]);
    return true;
}
