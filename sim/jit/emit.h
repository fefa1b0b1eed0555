/* emit.h: writing the code of one unit, a run of stretches that becomes one host function.
 * Every value is an integer of its slot's size; a predicate is 32 bits, all set or all clear. */
#ifndef SIM_JIT_EMIT_H
#define SIM_JIT_EMIT_H

#include "sim/jit/ir.h"
#include "sim/jit/runtime.h"

/* A register, within one segment. */
struct cell {
    const struct segment *segment; /* for any other, it is empty */
    value scalar, vector;          /* either may be NULL */
    struct place place;
    bool is_raw;     /* a NaN in it may not have the GPU's bits yet */
    bool is_flushed; /* it is no subnormal float */
};

/* Where the accesses of a group are, once they have been checked. */
struct located {
    value host;    /* of the chunk's first lane; or what `offsets` count from */
    value offsets; /* NULL if the lanes are evenly spaced, by `stride` */
    value is_row;  /* with offsets: all lanes are active and next to each other; NULL if that cannot be */
    uint32_t stride;
};

enum { MAX_RESULTS = 4, VECTOR_LANE = UINT32_MAX };

struct emitter {
    struct ir ir;
    const struct plan *plan;
    struct cell *cells;      /* by register */
    struct located *located; /* by pc, less the segment's first */
    LLVMMetadataRef lines;   /* the function, if each instruction is to note its pc plus one as its line */
    value warp, frame, scalars, scratch;
    /* The chunk in hand */
    const struct segment *segment;
    ir_label slow;    /* hands it and the later ones to the interpreter */
    value half, lane; /* where it starts: which half, and where in that; 64 bits */
    value active;     /* its enabled lanes, as 32 bits from 0 */
    value chunk_frame, chunk_scalars;
    /* The instruction in hand */
    uint32_t pc;
    const struct op *op;
    const struct instruction *instruction;
    uint32_t scalar_lane; /* which lane is being computed; VECTOR_LANE for all */
    struct cell results[MAX_RESULTS];
};

enum { SCRATCH_BYTES = 1024 };

/* emit_unit.c */
void emit_unit(struct emitter *e, struct arena *arena, uint32_t first, uint32_t end);

/* emit_segment.c. Writes the loop over the chunks of `lanes`, and goes on after it. Returns what that failed to take,
 * as it is at e->slow. */
value emit_segment(struct emitter *e, const struct segment *segment, value lanes);
void note_line(const struct emitter *e, uint32_t pc);

/* emit_operands.c */
value raw_source(struct emitter *e, uint32_t index);     /* as wide as its register */
value source(struct emitter *e, uint32_t index);         /* its bits above the type are not defined */
value integer_source(struct emitter *e, uint32_t index); /* extended as its type says */
value float_source(struct emitter *e, uint32_t index);   /* flushed if asked; a NaN may have any bits */
value truth_of(const struct emitter *e, value predicate);
value predicate_of(const struct emitter *e, value truth);
value flushed(const struct emitter *e, value bits);
value active_truths(struct emitter *e);
value lanes_field(const struct emitter *e, uint32_t bits, size_t offset); /* of the chunk's struct lanes */
void require(struct emitter *e, value condition);                         /* in every active lane */
void blend_into(struct emitter *e, value pointer, value vector); /* for memory that no other host thread uses */
void give(struct emitter *e, uint32_t index, value bits);        /* a result, which is extended as its type says */
void define_results(struct emitter *e, struct shape shape);
void settle_kept_results(struct emitter *e); /* after this they can be written without a check */
void write_kept_results(struct emitter *e);

static inline bool flushes(const struct instruction *instruction)
{
    return modifier_of(instruction, GROUP_FLUSH) != MOD_NONE;
}

/* These fill e->results. Each chooser returns NULL if it has nothing for the op. */
typedef void op_emitter(struct emitter *e);
op_emitter *choose_integer_emitter(const struct op *op);
op_emitter *choose_float_emitter(const struct op *op);
op_emitter emit_access;
void give_comparison(struct emitter *e, value truth); /* the results of a setp */

#endif
