/* plan.h: what the compiler knows of a kernel before it writes any code. Needs no LLVM; read-only once made.
 *
 * Compiled code takes a warp in chunks of 8 to 32 lanes. A register whose lanes count up evenly within each chunk, as
 * uniform values and most addresses do, is a scalar: only its value in each chunk's first lane is computed and stored.
 * Other registers stay where the interpreter has them. Between two segments nothing is in the host's registers, so the
 * interpreter can take over any segment for any chunk. */
#ifndef SIM_JIT_PLAN_H
#define SIM_JIT_PLAN_H

#include "sim/exec/warp.h"

/* What the code depends on besides the kernel. */
struct geometry {
    uint32_t chunk, warp_size; /* lanes */
    bool chunks_lie_in_rows;   /* so %tid.x counts up within one, and %tid.y and %tid.z stay the same */
    bool rows_are_whole_chunks;
};

enum shape_kind { SHAPE_UNSEEN, SHAPE_SCALAR, SHAPE_VECTOR };

struct shape {
    enum shape_kind kind : 8;
    uint8_t zeros;  /* low bits that are 0 in a chunk's first lane */
    bool is_guess;  /* of a result: it holds unless an operand wraps round within the chunk */
    int64_t stride; /* from one lane to the next */
};

struct register_plan {
    struct shape shape;
    struct place place;
    uint32_t scalar_offset; /* among the warp's scalars, which have 8 bytes for each chunk; or NO_INDEX */
    bool is_mirrored;       /* the interpreter reads it, so its lanes are kept up to date too */
};

enum segment_kind { SEGMENT_INLINE, SEGMENT_HANDLER, SEGMENT_CONTROL };

/* Instructions with one guard, through which each chunk can go by itself. Only inline ones have more than one. */
struct segment {
    enum segment_kind kind;
    uint32_t first, end; /* pcs */
    index_list scalars;  /* those of the kernel's own that are live at its start */
};

struct op_plan {
    const struct segment *segment;
    uint8_t kept; /* a bit for each result that is live when the segment ends */
    /* Accesses at fixed distances from one address share the bounds check of the first, their leader. */
    uint32_t leader;
    uint32_t region;    /* a leader's, among the block's; NO_INDEX if its space needs none */
    int64_t below, end; /* a leader's: what its group covers, from its own address */
};

/* A piece of memory that an instruction has used, and will probably use again. */
struct cached_region {
    uint64_t start, size;
    char *host;
};

enum { MAX_REGION_BYTES = 1 << 30 };

struct plan {
    const struct code *code;
    struct geometry geometry;
    struct op_plan *ops;              /* by pc */
    struct register_plan **registers; /* by routine; only the kernel's own have a scalar_offset */
    uint32_t scalar_bytes, region_count;
};

const struct plan *plan_make(struct arena *arena, const struct code *code, struct geometry geometry);

static inline bool is_uniform(struct shape shape)
{
    return shape.kind == SHAPE_SCALAR && !shape.stride;
}

static inline const struct register_plan *registers_at(const struct plan *plan, uint32_t pc)
{
    return plan->registers[plan->code->program->sites[pc].routine];
}

static inline uint64_t constant_at(const struct code *code, struct place place)
{
    const char *data = code->constants + place.offset;
    return place.class == SLOT_64 ? *(const uint64_t *)data : *(const uint32_t *)data;
}

/* A kernel parameter at a fixed place, which needs no check at run time. */
bool reads_parameter(const struct code *code, const struct op *op);

/* shapes.c */
struct shape operand_shape(const struct plan *plan, uint32_t pc, uint32_t operand);
struct shape result_shape(const struct plan *plan, uint32_t pc); /* of each result, the guard aside */

/* The steps of plan_make. */
struct routine_planner {
    struct arena *arena;
    struct plan *plan;
    const struct routine *routine;
    struct register_plan *registers;
    uint32_t set_words;
    uint64_t *live_in; /* a set of registers for each basic block */
};

static inline bool set_has(const uint64_t *set, uint32_t index)
{
    return set[index / 64] >> index % 64 & 1;
}

static inline const uint64_t *live_into(const struct routine_planner *planner, uint32_t block)
{
    return planner->live_in + (size_t)block * planner->set_words;
}

void divide_into_segments(const struct routine_planner *planner);
void find_shapes(const struct routine_planner *planner);

/* From the emitters: whether they can write code for an op. */
bool translates_arithmetic(const struct op *op);
bool translates_access(const struct op *op);

#endif
