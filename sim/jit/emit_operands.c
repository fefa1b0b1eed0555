/* A chunk's registers: read when first needed, kept in the host's, and written back when the segment ends. */
#include "isa/arith/float.h"
#include "isa/arith/sfu.h"
#include "sim/jit/emit.h"

static uint32_t slot_bits(struct place place)
{
    return place.class == SLOT_64 ? 64 : 32;
}

value truth_of(const struct emitter *e, value predicate)
{
    return ir_is_to(&e->ir, predicate, LLVMIntSLT, 0);
}

value predicate_of(const struct emitter *e, value truth)
{
    return ir_resize(&e->ir, truth, 32, true);
}

static value truths_of_bits(const struct emitter *e, value bits)
{
    const struct ir *ir = &e->ir;
    uint32_t chunk = e->plan->geometry.chunk;
    if (ir->has_mask_registers)
        return ir_cast(ir, LLVMBitCast, ir_resize(ir, bits, chunk, false), ir_integers(ir, 1, chunk));
    value to_sign = ir_add_by(ir, ir_steps(ir, 32, chunk, UINT64_MAX), 31);
    return truth_of(e, ir_shl(ir, ir_splat(ir, bits, chunk), to_sign));
}

value active_truths(struct emitter *e)
{
    return truths_of_bits(e, e->active);
}

void require(struct emitter *e, value condition)
{
    const struct ir *ir = &e->ir;
    if (ir_count(condition))
        condition = ir_is_to(ir, ir_and(ir, ir_not(ir, ir_pack_truths(ir, condition)), e->active), LLVMIntEQ, 0);
    ir_expect(ir, condition, e->slow);
}

value lanes_field(const struct emitter *e, uint32_t bits, size_t offset)
{
    value lanes = ir_at(&e->ir, e->warp, ir_mul_by(&e->ir, e->half, sizeof(struct lanes)));
    return ir_load_field(&e->ir, bits, lanes, offsetof(struct warp, halves) + offset);
}

static value lanes_in_bank(const struct emitter *e, value bank, struct place place)
{
    return ir_at_byte(&e->ir, ir_at(&e->ir, bank, ir_mul_by(&e->ir, e->lane, slot_bits(place) / 8)), place.offset);
}

static void load_lanes(const struct emitter *e, struct cell *cell, value bank, bool is_scalar)
{
    value_type type = ir_integers(&e->ir, slot_bits(cell->place), is_scalar ? 0 : e->plan->geometry.chunk);
    *(is_scalar ? &cell->scalar : &cell->vector) = ir_load(&e->ir, type, lanes_in_bank(e, bank, cell->place));
}

static void load_register(struct emitter *e, struct cell *cell, const struct register_plan *reg)
{
    const struct ir *ir = &e->ir;
    if (reg->scalar_offset != NO_INDEX) {
        cell->scalar = ir_load_field(ir, slot_bits(cell->place), e->chunk_scalars, reg->scalar_offset);
    } else if (cell->place.class != SLOT_PREDICATE) {
        load_lanes(e, cell, e->chunk_frame, false);
    } else {
        value word = ir_load_field(ir, 32, e->chunk_frame, cell->place.offset);
        value bits = ir_lshr(ir, word, ir_resize(ir, e->lane, 32, false));
        if (reg->shape.kind == SHAPE_SCALAR)
            cell->scalar = predicate_of(e, ir_is_to(ir, ir_and(ir, bits, e->active), LLVMIntNE, 0));
        else
            cell->vector = predicate_of(e, truths_of_bits(e, bits));
    }
}

/* `spare` serves for what is not a register. */
static struct cell *find_cell(struct emitter *e, uint32_t operand, struct cell *spare)
{
    const struct operand *written = &e->instruction->operands[operand];
    struct cell *cell = written->kind == OPERAND_REGISTER ? &e->cells[written->index] : spare;
    if (cell != spare && cell->segment == e->segment)
        return cell;
    *cell = (struct cell){.segment = e->segment, .place = op_places(e->op)[operand]};
    if (written->kind == OPERAND_REGISTER)
        load_register(e, cell, &registers_at(e->plan, e->pc)[written->index]);
    else if (written->kind == OPERAND_SPECIAL)
        load_lanes(e, cell, lanes_field(e, 0, offsetof(struct lanes, banks[BANK_SPECIALS])),
                   operand_shape(e->plan, e->pc, operand).kind == SHAPE_SCALAR);
    else
        cell->scalar = ir_number(&e->ir, slot_bits(cell->place), constant_at(e->plan->code, cell->place));
    return cell;
}

/* A float has one NaN. Which a double gets depends on the operands, and is the interpreter's business. */
static void settle(struct emitter *e, struct cell *cell)
{
    const struct ir *ir = &e->ir;
    if (!cell->is_raw)
        return;
    value *bits = cell->scalar ? &cell->scalar : &cell->vector, real = ir_as_float(ir, *bits);
    value is_number = ir_real_is(ir, real, LLVMRealORD, real);
    if (cell->place.class == SLOT_64)
        require(e, is_number);
    else
        *bits = ir_choose(ir, is_number, *bits, ir_like(*bits, F32_CANONICAL_NAN));
    cell->is_raw = false;
}

static value in_all_lanes(const struct emitter *e, const struct cell *cell, int64_t stride)
{
    uint32_t chunk = e->plan->geometry.chunk;
    if (cell->vector)
        return cell->vector;
    value base = ir_splat(&e->ir, cell->scalar, chunk);
    return stride ? ir_add(&e->ir, base, ir_steps(&e->ir, ir_bits(base), chunk, (uint64_t)stride)) : base;
}

static value read_cell(const struct emitter *e, const struct cell *cell, uint32_t operand)
{
    const struct ir *ir = &e->ir;
    int64_t stride = operand_shape(e->plan, e->pc, operand).stride;
    value bits = e->scalar_lane == VECTOR_LANE ? in_all_lanes(e, cell, stride)
                 : e->scalar_lane              ? ir_add_by(ir, cell->scalar, (uint64_t)stride * e->scalar_lane)
                                               : cell->scalar;
    return op_places(e->op)[operand].negated && cell->place.class == SLOT_PREDICATE ? ir_not(ir, bits) : bits;
}

value raw_source(struct emitter *e, uint32_t index)
{
    struct cell spare, *cell = find_cell(e, e->instruction->result_count + index, &spare);
    settle(e, cell);
    return read_cell(e, cell, e->instruction->result_count + index);
}

value source(struct emitter *e, uint32_t index)
{
    return ir_resize(&e->ir, raw_source(e, index), type_bits(source_of(e->instruction, index)->type) == 64 ? 64 : 32,
                     false);
}

value integer_source(struct emitter *e, uint32_t index)
{
    enum type type = source_of(e->instruction, index)->type;
    return ir_extend_low(&e->ir, source(e, index), type_bits(type), type_is_signed(type));
}

value flushed(const struct emitter *e, value bits)
{
    const struct ir *ir = &e->ir;
    value is_small = ir_is_to(ir, ir_and_by(ir, bits, F32_INFINITY), LLVMIntEQ, 0);
    return ir_choose(ir, is_small, ir_and_by(ir, bits, ~(uint64_t)F32_MAGNITUDE), bits);
}

value float_source(struct emitter *e, uint32_t index)
{
    uint32_t operand = e->instruction->result_count + index, width = type_bits(e->instruction->operands[operand].type);
    struct cell spare, *cell = find_cell(e, operand, &spare);
    value bits = width == slot_bits(cell->place) ? read_cell(e, cell, operand) : source(e, index);
    return ir_as_float(&e->ir, width == 32 && flushes(e->instruction) && !cell->is_flushed ? flushed(e, bits) : bits);
}

void give(struct emitter *e, uint32_t index, value bits)
{
    e->results[index] = (struct cell){.segment = e->segment, .place = op_places(e->op)[index]};
    bits = ir_resize(&e->ir, bits, slot_bits(e->results[index].place), type_is_signed(e->instruction->type));
    if (e->results[index].place.class != SLOT_PREDICATE)
        bits = ir_fence_logic(&e->ir, bits);
    *(ir_count(bits) ? &e->results[index].vector : &e->results[index].scalar) = bits;
}

void define_results(struct emitter *e, struct shape shape)
{
    for (uint32_t i = 0; i < e->instruction->result_count; i++) {
        const struct operand *result = &e->instruction->operands[i];
        if (result->kind != OPERAND_REGISTER)
            continue;
        struct cell *cell = &e->cells[result->index];
        *cell = e->results[i];
        if (registers_at(e->plan, e->pc)[result->index].shape.kind == SHAPE_VECTOR) {
            cell->vector = in_all_lanes(e, cell, shape.stride);
            cell->scalar = NULL;
        }
    }
}

typedef void kept_visitor(struct emitter *e, struct cell *cell, const struct register_plan *reg);

static void visit_kept_results(struct emitter *e, kept_visitor *visit)
{
    for (uint32_t pc = e->segment->first; pc < e->segment->end; pc++) {
        FOR_EACH_BIT (i, e->plan->ops[pc].kept) {
            uint32_t reg = e->plan->code->ops[pc].instruction->operands[i].index;
            if (e->cells[reg].segment)
                visit(e, &e->cells[reg], &registers_at(e->plan, pc)[reg]);
        }
    }
}

static void settle_result(struct emitter *e, struct cell *cell, const struct register_plan *reg)
{
    (void)reg;
    settle(e, cell);
}

void settle_kept_results(struct emitter *e)
{
    visit_kept_results(e, settle_result);
}

static void write_predicate_bits(struct emitter *e, const struct cell *cell)
{
    const struct ir *ir = &e->ir;
    value shift = ir_resize(ir, e->lane, 32, false), word = ir_at_byte(ir, e->chunk_frame, cell->place.offset);
    value bits = cell->scalar ? cell->scalar : ir_pack_truths(ir, truth_of(e, cell->vector));
    value others = ir_and(ir, ir_load_field(ir, 32, word, 0), ir_not(ir, ir_shl(ir, e->active, shift)));
    ir_store(ir, word, ir_or(ir, others, ir_shl(ir, ir_and(ir, bits, e->active), shift)));
}

void blend_into(struct emitter *e, value pointer, value vector)
{
    const struct ir *ir = &e->ir;
    ir_store(ir, pointer, ir_choose(ir, active_truths(e), vector, ir_load(ir, llvm.TypeOf(vector), pointer)));
}

static void write_result(struct emitter *e, struct cell *cell, const struct register_plan *reg)
{
    if (reg->scalar_offset != NO_INDEX)
        ir_store(&e->ir, ir_at_byte(&e->ir, e->chunk_scalars, reg->scalar_offset), cell->scalar);
    if (cell->place.class == SLOT_PREDICATE)
        write_predicate_bits(e, cell);
    else if (reg->scalar_offset == NO_INDEX || reg->is_mirrored)
        blend_into(e, lanes_in_bank(e, e->chunk_frame, cell->place), in_all_lanes(e, cell, reg->shape.stride));
    cell->segment = NULL;
}

void write_kept_results(struct emitter *e)
{
    visit_kept_results(e, write_result);
}
