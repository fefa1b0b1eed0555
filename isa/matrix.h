/* matrix.h: what a matrix instruction works on, and which lane holds which element. Knows no values.
 * The layouts of wmma, which PTX leaves open, are the H100's. */
#ifndef ISA_MATRIX_H
#define ISA_MATRIX_H

#include "isa/module.h"

enum matrix_role { MATRIX_D, MATRIX_A, MATRIX_B, MATRIX_C, MATRIX_ROLES };

/* A warp holds a matrix as tiles of 8 lines. Lane l has line l / 4 of each, and the (l % 4)th run of that line. */
enum { TILE_LINES = 8, RUNS_PER_LINE = 4, WARPGROUP_WARPS = 4 };

/* A warp's part of one matrix. The lines of A and B run along K. */
struct fragment {
    enum type type;
    uint32_t lines, length; /* elements */
    uint32_t run;           /* elements */
    uint32_t stack;         /* tiles that lie one below the other before the next lies beside them */
    uint32_t tiles;
    uint32_t first, registers; /* operands; those of wmma's f16 factors repeat */
    bool lines_are_columns;
    bool is_transposed; /* in memory, its lines run across the consecutive addresses */
    bool is_descriptor, is_negated;
};

struct matrix_form {
    uint32_t m, n, k;
    struct fragment parts[MATRIX_ROLES]; /* a load or store has its one matrix in D */
    bool is_sparse, counts_differences;  /* .xor.popc */
    uint32_t selector;                   /* of the lanes with a sparse A's metadata */
};

/* Tile t starts at this line, and this many runs along it. */
struct tile_position {
    uint32_t line, run;
};

static inline struct tile_position tile_position(const struct fragment *fragment, uint32_t tile)
{
    uint32_t stack = fragment->stack, across = fragment->length / (RUNS_PER_LINE * fragment->run);
    return (struct tile_position){(tile % stack + tile / (stack * across) * stack) * TILE_LINES,
                                  tile / stack % across * RUNS_PER_LINE};
}

static inline uint32_t register_bytes_of(const struct fragment *fragment)
{
    return fragment->type == TYPE_f64 ? 8 : 4;
}

/* Without repeats. */
static inline uint32_t distinct_registers(const struct fragment *fragment)
{
    return fragment->tiles * fragment->run * type_bits(fragment->type) / (8 * register_bytes_of(fragment));
}

static inline bool is_product(const struct instruction *instruction)
{
    return instruction->op == OP_mma || instruction->op == OP_wmma_mma || instruction->op == OP_wgmma;
}

/* mma.m8n8k4 on f16 makes four products, each among eight lanes, and has layouts of its own. */
static inline bool is_quad_product(const struct matrix_form *form)
{
    return form->k == 4 && form->parts[MATRIX_A].type == TYPE_f16;
}

/* Those of one warp, the zeros of a sparse A left out. */
uint32_t matrix_multiply_adds(const struct matrix_form *form);

/* Fills in the fragments from the shape, the types and is_sparse. */
void matrix_lay_out(struct matrix_form *form, enum opcode op);

/* Whether PTX has a product with this shape and these types. */
bool matrix_product_exists(const struct matrix_form *form, enum opcode op);

/* The first compute capability that has it, as major * 10 + minor. */
uint32_t matrix_product_level(const struct matrix_form *form, enum opcode op);

#endif
