/* An inline segment: a loop that takes each chunk with an active lane through all of it. */
#include "sim/jit/emit.h"

static op_emitter *choose_emitter(const struct op *op)
{
    const struct instruction *instruction = op->instruction;
    if (kind_of(instruction) > KIND_MOVE || reads_clock(instruction) || instruction->result_count > MAX_RESULTS ||
        modifier_of(instruction, GROUP_RELU) || type_is_pair(instruction->type))
        return NULL;
    op_emitter *emit = choose_integer_emitter(op);
    return emit ? emit : choose_float_emitter(op);
}

bool translates_arithmetic(const struct op *op)
{
    return choose_emitter(op);
}

void note_line(const struct emitter *e, uint32_t pc)
{
    if (e->lines)
        llvm.SetCurrentDebugLocation2(e->ir.builder,
                                      llvm.DIBuilderCreateDebugLocation(e->ir.context, pc + 1, 0, e->lines, NULL));
}

/* If the last lane is where the stride says, so are those between. */
static void emit_guess(struct emitter *e, op_emitter *emit, struct shape shape)
{
    const struct ir *ir = &e->ir;
    uint32_t last_lane = e->plan->geometry.chunk - 1;
    e->scalar_lane = last_lane;
    emit(e);
    value last = e->results[0].scalar;
    e->scalar_lane = 0;
    emit(e);
    require(e, ir_is_to(ir, ir_sub(ir, last, e->results[0].scalar), LLVMIntEQ, (uint64_t)shape.stride * last_lane));
}

static void emit_instruction(struct emitter *e, uint32_t pc)
{
    struct shape shape = result_shape(e->plan, pc);
    e->pc = pc;
    e->op = &e->plan->code->ops[pc];
    e->instruction = e->op->instruction;
    e->scalar_lane = shape.kind == SHAPE_SCALAR ? 0 : VECTOR_LANE;
    note_line(e, pc);
    op_emitter *emit = accesses_memory(e->instruction) ? emit_access : choose_emitter(e->op);
    if (shape.is_guess)
        emit_guess(e, emit, shape);
    else
        emit(e);
    define_results(e, shape);
}

/* Returns the lanes that are left after it. */
static value start_chunk(struct emitter *e, value left)
{
    const struct ir *ir = &e->ir;
    const struct geometry *geometry = &e->plan->geometry;
    const struct code *code = e->plan->code;
    bool is_whole = geometry->chunk == geometry->warp_size, has_halves = geometry->warp_size > LANES;
    value first = is_whole ? ir_like(left, 0) : ir_and_by(ir, ir_first_bit(ir, left), -(uint64_t)geometry->chunk);
    value chunk_mask = ir_like(left, low_bits(geometry->chunk));
    e->half = has_halves ? ir_lshr_by(ir, first, lowest_bit(LANES)) : ir_like(left, 0);
    e->lane = has_halves ? ir_and_by(ir, first, LANES - 1) : first;
    e->active = ir_resize(ir, ir_and(ir, ir_lshr(ir, left, first), chunk_mask), 32, false);
    uint32_t half_bytes = code->layouts[code->program->sites[e->segment->first].routine].register_bytes;
    e->chunk_frame = ir_at(ir, e->frame, ir_mul_by(ir, e->half, half_bytes));
    e->chunk_scalars = ir_at(ir, e->scalars, ir_lshr_by(ir, first, lowest_bit(geometry->chunk / sizeof(uint64_t))));
    return is_whole ? ir_like(left, 0) : ir_and(ir, left, ir_not(ir, ir_shl(ir, chunk_mask, first)));
}

value emit_segment(struct emitter *e, const struct segment *segment, value lanes)
{
    const struct ir *ir = &e->ir;
    ir_label before = ir_here(ir), loop = ir_new_label(ir);
    ir_jump(ir, loop);
    ir_go_on_at(ir, loop);
    e->segment = segment;
    value left = ir_phi(ir, lanes, before), left_after = start_chunk(e, left);
    for (uint32_t pc = segment->first; pc < segment->end; pc++)
        emit_instruction(e, pc);
    settle_kept_results(e);
    write_kept_results(e);
    ir_label after = ir_new_label(ir);
    ir_add_incoming(left, left_after, ir_here(ir));
    ir_branch(ir, ir_is_to(ir, left_after, LLVMIntNE, 0), loop, after);
    ir_go_on_at(ir, after);
    return left;
}
