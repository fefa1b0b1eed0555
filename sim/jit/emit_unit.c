/* A unit's function: its stretches, and the ways between them that need nothing of the interpreter. */
#include "sim/exec/control.h"
#include "sim/jit/emit.h"

struct function_writer {
    struct emitter *e;
    uint32_t first, end;
    ir_label *starts; /* by pc, less the first */
    bool *is_meeting; /* likewise: lanes may have to wait there */
    value mask, join_pc, budget;
    value executed;       /* points to the count */
    ir_label fault, stop; /* the latter is that of the stretch in hand */
};

static value enabled_lanes(const struct function_writer *writer, const struct op *op)
{
    const struct ir *ir = &writer->e->ir;
    const struct plan *plan = writer->e->plan;
    if (!op->guarded)
        return writer->mask;
    uint32_t half_bytes = plan->code->layouts[plan->code->program->sites[writer->first].routine].register_bytes;
    value truths = NULL;
    for (uint32_t half = 0; half < plan->geometry.warp_size / LANES; half++) {
        value word = ir_load_field(ir, 32, writer->e->frame, half * half_bytes + op->guard_offset);
        word = ir_resize(ir, ir_xor_by(ir, word, op->guard_flip), 64, false);
        truths = half ? ir_or(ir, truths, ir_shl_by(ir, word, LANES)) : word;
    }
    return ir_and(ir, writer->mask, truths);
}

static void emit_inline(const struct function_writer *writer, const struct segment *segment, value lanes,
                        ir_label after)
{
    struct emitter *e = writer->e;
    const struct ir *ir = &e->ir;
    e->slow = ir_new_label(ir);
    value left = emit_segment(e, segment, lanes);
    ir_jump(ir, after);
    ir_go_on_at(ir, e->slow);
    value end = ir_call(ir, interpret_segment, 32, (value[]){e->warp, ir_address(ir, segment), left}, 3);
    value choice = llvm.BuildSwitch(ir->builder, end, after, 2);
    llvm.AddCase(choice, ir_number(ir, 32, SEGMENT_FAULT), writer->fault);
    llvm.AddCase(choice, ir_number(ir, 32, STRETCH_DONE), writer->stop);
}

static void emit_handler_call(const struct function_writer *writer, const struct op *op, value lanes, ir_label after)
{
    const struct ir *ir = &writer->e->ir;
    value warp = writer->e->warp, half = ir_at_byte(ir, warp, offsetof(struct warp, halves));
    value ran = writer->e->plan->geometry.warp_size > LANES
                    ? ir_call(ir, interpret_op, 1, (value[]){warp, ir_address(ir, op), lanes}, 3)
                    : ir_call(ir, op->run, 1, (value[]){half, ir_address(ir, op), ir_resize(ir, lanes, 32, false)}, 3);
    ir_expect(ir, ran, writer->fault);
    ir_jump(ir, after);
}

static void emit_data_segment(const struct function_writer *writer, const struct segment *segment)
{
    const struct ir *ir = &writer->e->ir;
    const struct op *op = &writer->e->plan->code->ops[segment->first];
    ir_label body = ir_new_label(ir), after = ir_new_label(ir);
    note_line(writer->e, segment->first);
    value lanes = enabled_lanes(writer, op);
    ir_branch(ir, op->guarded ? ir_is_to(ir, lanes, LLVMIntNE, 0) : ir_number(ir, 1, true), body, after);
    ir_go_on_at(ir, body);
    if (segment->kind == SEGMENT_INLINE)
        emit_inline(writer, segment, lanes, after);
    else
        emit_handler_call(writer, op, lanes, after);
    ir_go_on_at(ir, after);
}

/* The warp's clock is brought up to date only outside. */
static bool can_go_to(const struct function_writer *writer, uint32_t pc)
{
    return pc >= writer->first && pc < writer->end && !reads_clock(writer->e->plan->code->ops[pc].instruction);
}

static void stop_unless_free_to_enter(const struct function_writer *writer, uint32_t pc, value executed)
{
    const struct ir *ir = &writer->e->ir;
    ir_expect(ir, ir_is(ir, executed, LLVMIntULT, writer->budget), writer->stop);
    if (writer->is_meeting[pc - writer->first])
        ir_expect(ir, ir_is_to(ir, writer->join_pc, LLVMIntNE, pc), writer->stop);
    if (writer->e->plan->code->ops[pc].needs_whole_warp)
        ir_expect(
            ir,
            ir_is(ir, writer->mask, LLVMIntEQ, ir_load_field(ir, 64, writer->e->warp, offsetof(struct warp, alive))),
            writer->stop);
}

/* As is_due_for_check, which is left to say yes itself. */
static void count_loop(const struct function_writer *writer)
{
    const struct ir *ir = &writer->e->ir;
    value counter = ir_at_byte(ir, writer->e->warp, offsetof(struct warp, loops));
    value loops = ir_add_by(ir, ir_load_field(ir, 32, counter, 0), 1);
    value polled = ir_load_field(ir, 8, writer->e->warp, offsetof(struct warp, polled));
    ir_expect(ir, ir_is_to(ir, polled, LLVMIntEQ, 0), writer->stop);
    ir_expect(ir, ir_is_to(ir, ir_and_by(ir, loops, LOOPS_PER_CHECK - 1), LLVMIntNE, 0), writer->stop);
    ir_store(ir, counter, loops);
}

static void emit_transfer(const struct function_writer *writer, const struct op *last, uint32_t to, value executed)
{
    const struct ir *ir = &writer->e->ir;
    if (!can_go_to(writer, to)) {
        ir_jump(ir, writer->stop);
        return;
    }
    stop_unless_free_to_enter(writer, to, executed);
    if (to < last->stretch_end)
        count_loop(writer);
    ir_jump(ir, writer->starts[to - writer->first]);
}

static void emit_collective(const struct function_writer *writer, const struct op *op, value enabled, value executed)
{
    const struct ir *ir = &writer->e->ir;
    stop_unless_free_to_enter(writer, op->stretch_end, executed);
    ir_expect(ir, ir_call(ir, collective_run_alone, 1, (value[]){writer->e->warp, ir_address(ir, op), enabled}, 3),
              writer->stop);
    ir_jump(ir, writer->starts[op->stretch_end - writer->first]);
}

static void emit_ending(const struct function_writer *writer, const struct op *last, value executed)
{
    const struct ir *ir = &writer->e->ir;
    if (last->run) {
        emit_transfer(writer, last, last->stretch_end, executed);
        return;
    }
    value enabled = enabled_lanes(writer, last);
    if (last->guarded) {
        ir_label skipped = ir_new_label(ir), taken = ir_new_label(ir);
        ir_branch(ir, ir_is_to(ir, enabled, LLVMIntEQ, 0), skipped, taken);
        ir_go_on_at(ir, skipped);
        emit_transfer(writer, last, last->stretch_end, executed);
        ir_go_on_at(ir, taken);
    }
    if (last->target != NO_INDEX) {
        if (last->guarded)
            ir_expect(ir, ir_is(ir, enabled, LLVMIntEQ, writer->mask), writer->stop);
        emit_transfer(writer, last, last->target, executed);
    } else if (kind_of(last->instruction) == KIND_COLLECTIVE && can_go_to(writer, last->stretch_end)) {
        emit_collective(writer, last, enabled, executed);
    } else {
        ir_jump(ir, writer->stop);
    }
}

static void emit_return(const struct function_writer *writer, uint32_t pc)
{
    const struct ir *ir = &writer->e->ir;
    value executed = ir_resize(ir, ir_load_field(ir, 32, writer->executed, 0), 64, false);
    llvm.BuildRet(ir->builder, ir_or_by(ir, ir_shl_by(ir, executed, 32), pc));
}

static void emit_stretch(struct function_writer *writer, uint32_t first)
{
    const struct ir *ir = &writer->e->ir;
    const struct plan *plan = writer->e->plan;
    uint32_t end = plan->code->ops[first].stretch_end;
    writer->stop = ir_new_label(ir);
    ir_go_on_at(ir, writer->starts[first - writer->first]);
    note_line(writer->e, first);
    value executed = ir_add_by(ir, ir_load_field(ir, 32, writer->executed, 0), end - first);
    ir_store(ir, writer->executed, executed);
    if (plan->code->ops[first].polls)
        ir_store(ir, ir_at_byte(ir, writer->e->warp, offsetof(struct warp, polled)), ir_number(ir, 8, true));
    for (uint32_t pc = first; pc < end && plan->code->ops[pc].run; pc = plan->ops[pc].segment->end)
        emit_data_segment(writer, plan->ops[pc].segment);
    note_line(writer->e, end - 1);
    emit_ending(writer, &plan->code->ops[end - 1], executed);
    ir_go_on_at(ir, writer->stop);
    emit_return(writer, end - 1);
}

static void emit_entry(struct function_writer *writer)
{
    struct emitter *e = writer->e;
    const struct ir *ir = &e->ir;
    ir_go_on_at(ir, ir_new_label(ir));
    e->warp = llvm.GetParam(ir->function, 0);
    writer->mask = llvm.GetParam(ir->function, 2);
    writer->join_pc = llvm.GetParam(ir->function, 3);
    writer->budget = llvm.GetParam(ir->function, 4);
    writer->executed = llvm.BuildAlloca(ir->builder, ir_integers(ir, 32, 0), "");
    e->scratch = llvm.BuildAlloca(ir->builder, ir_integers(ir, 8, SCRATCH_BYTES), "");
    llvm.SetAlignment(e->scratch, 16);
    ir_store(ir, writer->executed, ir_number(ir, 32, 0));
    e->frame = ir_load_field(ir, 0, e->warp, offsetof(struct warp, halves[0].banks[BANK_FRAME]));
    e->scalars = ir_load_field(ir, 0, e->warp, offsetof(struct warp, scalars));
    ir_label nowhere = ir_new_label(ir);
    value choice = llvm.BuildSwitch(ir->builder, llvm.GetParam(ir->function, 1), nowhere, 0);
    for (uint32_t pc = writer->first; pc < writer->end; pc = e->plan->code->ops[pc].stretch_end)
        llvm.AddCase(choice, ir_number(ir, 32, pc), writer->starts[pc - writer->first] = ir_new_label(ir));
    ir_go_on_at(ir, nowhere);
    llvm.BuildUnreachable(ir->builder);
    ir_go_on_at(ir, writer->fault = ir_new_label(ir));
    emit_return(writer, FAULT_PC);
}

void emit_unit(struct emitter *e, struct arena *arena, uint32_t first, uint32_t end)
{
    const struct code *code = e->plan->code;
    const struct routine *routine = &code->program->routines.items[code->program->sites[first].routine];
    struct function_writer writer = {.e = e, .first = first, .end = end};
    writer.starts = ARENA_NEW(arena, ir_label, end - first);
    writer.is_meeting = ARENA_NEW(arena, bool, end - first + 1);
    e->cells = ARENA_NEW(arena, struct cell, routine->function->registers.count);
    e->located = ARENA_NEW(arena, struct located, MAX_STRETCH);
    for (uint32_t pc = routine->first_pc; pc < routine->first_pc + routine->function->code.count; pc++) {
        uint32_t meeting = code->ops[pc].instruction->op == OP_call ? pc + 1 : code->ops[pc].meeting;
        if (meeting >= first && meeting < end)
            writer.is_meeting[meeting - first] = true;
    }
    emit_entry(&writer);
    for (uint32_t pc = first; pc < end; pc = code->ops[pc].stretch_end)
        emit_stretch(&writer, pc);
}
