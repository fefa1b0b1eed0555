/* image.h: the operands of texture and surface instructions. Whatever the geometry and whichever operands are written
 * out, the parser leaves them in one order, with zeros for those that are absent. */
#ifndef ISA_IMAGE_H
#define ISA_IMAGE_H

#include "isa/module.h"

enum { AXES = 3, CHANNELS = 4 };

/* Positions among the sources. A fetch's results are its values and then the predicate that says "resident". */
enum {
    IMAGE_HANDLE,
    IMAGE_QUERIED_LEVEL,                  /* txq, suq */
    IMAGE_LAYER = IMAGE_QUERIED_LEVEL,    /* the others */
    IMAGE_POSITION,                       /* one for each axis */
    IMAGE_VALUES = IMAGE_POSITION + AXES, /* sust, sured */
    IMAGE_OFFSETS = IMAGE_VALUES,         /* tex, tld4: one for each axis */
    IMAGE_DETAIL = IMAGE_OFFSETS + AXES,  /* tex.level: one; tex.grad: two for each axis */
};

static inline bool uses_image(const struct instruction *instruction)
{
    return instruction->op >= OP_tex && instruction->op <= OP_sured;
}

static inline bool is_fetch(const struct instruction *instruction)
{
    return instruction->op >= OP_tex && instruction->op <= OP_tld4;
}

static inline bool is_image_query(const struct instruction *instruction)
{
    return instruction->op == OP_txq || instruction->op == OP_suq;
}

static inline bool geometry_is_layered(enum modifier geometry)
{
    return geometry == MOD_a1d || geometry == MOD_a2d || geometry == MOD_acube;
}

static inline bool geometry_is_cube(enum modifier geometry)
{
    return geometry == MOD_cube || geometry == MOD_acube;
}

static inline uint32_t geometry_axes(enum modifier geometry)
{
    return geometry == MOD_1d || geometry == MOD_a1d ? 1 : geometry == MOD_2d || geometry == MOD_a2d ? 2 : AXES;
}

#endif
