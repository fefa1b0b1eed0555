#include "isa/matrix.h"

#include "isa/bits.h"

enum { WORD_BITS = 32, WARP_ROWS = 16, WMMA_F16_REGISTERS = 8, QUAD_PRODUCTS = 4 };

uint32_t matrix_multiply_adds(const struct matrix_form *form)
{
    const struct fragment *d = &form->parts[MATRIX_D];
    return d->lines * d->length * form->parts[MATRIX_A].length * (is_quad_product(form) ? QUAD_PRODUCTS : 1);
}

static void shape_fragment(struct fragment *fragment, uint32_t lines, uint32_t length, uint32_t run, bool is_tall)
{
    fragment->lines = lines;
    fragment->length = length;
    fragment->run = run;
    fragment->stack = is_tall && lines > TILE_LINES ? 2 : 1;
    fragment->tiles = lines / TILE_LINES * (length / (RUNS_PER_LINE * run));
    fragment->registers = distinct_registers(fragment);
}

static uint32_t elements_per_register(enum type type)
{
    return divide_up(WORD_BITS, type_bits(type));
}

/* The hardware multiplies 16 lines by 8, so it takes a product that is wider than tall as its transpose. */
void matrix_lay_out(struct matrix_form *form, enum opcode op)
{
    struct fragment *a = &form->parts[MATRIX_A], *b = &form->parts[MATRIX_B];
    uint32_t m = op == OP_wgmma ? WARP_ROWS : form->m;
    bool is_wide = m == TILE_LINES && form->n > m;
    shape_fragment(a, m, form->k >> form->is_sparse, elements_per_register(a->type), !is_wide);
    shape_fragment(b, form->n, form->k, elements_per_register(b->type), is_wide);
    b->lines_are_columns = true;
    for (enum matrix_role role = MATRIX_D; role <= MATRIX_C; role += MATRIX_C) {
        shape_fragment(&form->parts[role], is_wide ? form->n : m, is_wide ? m : form->n, 2, true);
        form->parts[role].lines_are_columns = is_wide;
        form->parts[role].registers *= is_quad_product(form) ? QUAD_PRODUCTS : 1;
    }
    if (a->type == TYPE_f16 && op != OP_mma && op != OP_wgmma)
        a->registers = b->registers = WMMA_F16_REGISTERS;
    if (is_quad_product(form))
        a->registers = b->registers = 2;
}

static bool is_fp8(enum type type)
{
    return type == TYPE_e4m3 || type == TYPE_e5m2;
}

static bool factors_match(enum type a, enum type b, enum opcode op)
{
    bool may_mix = op != OP_wmma_mma && type_bits(a) <= 8 && type_bits(a) == type_bits(b);
    return a == b || (may_mix && type_is_float(a) == type_is_float(b) && b != TYPE_b8);
}

static bool sums_into(enum type factor, enum type sum)
{
    switch (factor) {
    case TYPE_e4m3:
    case TYPE_e5m2:
    case TYPE_f16: return sum == TYPE_f16 || sum == TYPE_f32;
    case TYPE_bf16:
    case TYPE_tf32: return sum == TYPE_f32;
    case TYPE_f64: return sum == TYPE_f64;
    case TYPE_b1:
    case TYPE_u4:
    case TYPE_s4:
    case TYPE_u8:
    case TYPE_s8: return sum == TYPE_s32;
    default: return false;
    }
}

/* `bits` are those of one stored line of A. */
static bool mma_shape_exists(const struct matrix_form *form, enum type factor, uint32_t bits)
{
    if (form->n != 8 || (form->is_sparse && (form->m != 16 || factor == TYPE_f64 || factor == TYPE_b1)))
        return false;
    if (form->m == 8)
        return type_is_float(factor) ? form->k == 4 && (factor == TYPE_f16 || factor == TYPE_f64) : bits == 128;
    if (factor == TYPE_f64)
        return form->m == 16 && (form->k == 4 || form->k == 8 || form->k == 16);
    return form->m == 16 && (bits == 256 || (bits == 128 && !(form->is_sparse && is_fp8(factor))));
}

static bool wmma_shape_exists(const struct matrix_form *form, enum type factor, uint32_t bits)
{
    if (factor == TYPE_f64 || type_bits(factor) < 8)
        return form->m == 8 && form->n == 8 && bits == (factor == TYPE_f64 ? 256 : 128);
    if (factor == TYPE_tf32)
        return form->m == 16 && form->n == 16 && form->k == 8;
    return !is_fp8(factor) && form->k == 16 && form->m * form->n == 256 && form->m >= 8 && form->n >= 8;
}

static bool wgmma_shape_exists(const struct matrix_form *form, enum type factor, uint32_t bits)
{
    uint32_t step = type_is_float(factor) || form->n <= 32 ? 8 : 16;
    if (factor == TYPE_f64 || type_bits(factor) == 4 || (factor == TYPE_b1 && form->is_sparse))
        return false;
    return form->m == 64 && bits == 256 && form->n && form->n <= 256 && form->n % step == 0;
}

bool matrix_product_exists(const struct matrix_form *form, enum opcode op)
{
    enum type factor = form->parts[MATRIX_A].type, c = form->parts[MATRIX_C].type, d = form->parts[MATRIX_D].type;
    uint32_t bits = form->k * type_bits(factor);
    bool sums_may_differ = op == OP_wmma_mma || (is_quad_product(form) && d == TYPE_f32);
    if (!factors_match(factor, form->parts[MATRIX_B].type, op) || !sums_into(factor, c) || !sums_into(factor, d) ||
        (c != d && !sums_may_differ) || form->k % 2)
        return false;
    return (op == OP_mma     ? mma_shape_exists
            : op == OP_wgmma ? wgmma_shape_exists
                             : wmma_shape_exists)(form, factor, bits >> form->is_sparse);
}

uint32_t matrix_product_level(const struct matrix_form *form, enum opcode op)
{
    enum type factor = form->parts[MATRIX_A].type;
    if (is_fp8(factor))
        return 89;
    if (factor == TYPE_f64)
        return form->m == TILE_LINES ? 80 : 90;
    if (form->is_sparse || factor == TYPE_bf16 || factor == TYPE_tf32 ||
        (factor == TYPE_b1 && !form->counts_differences))
        return 80;
    if (factor == TYPE_f16)
        return op == OP_wmma_mma || form->k == 4 ? 70 : form->k == 8 ? 75 : 80;
    return op == OP_wmma_mma && type_bits(factor) == 8 ? 72 : form->m == TILE_LINES ? 75 : 80;
}
