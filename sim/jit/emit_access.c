/* Loads and stores. Addresses are checked against the region that the instruction last used; whatever does not fit,
 * and so every fault, goes to the interpreter. */
#include "sim/jit/emit.h"

enum { LOCAL_ROW_BYTES = 4 * LANES, MAX_PIECES = 4, MAX_LANE_BYTES = 16 };

/* What one lane moves. A value of 8 bytes in local memory is two pieces. */
struct pieces {
    uint32_t count, bits, pitch;
};

bool translates_access(const struct op *op)
{
    const struct instruction *instruction = op->instruction;
    if ((instruction->op != OP_ld && instruction->op != OP_ldu && instruction->op != OP_st) ||
        is_strong_access(instruction) || access_bytes(instruction) > MAX_LANE_BYTES)
        return false;
    if (op->space == SPACE_GENERIC)
        return op_places(op)[instruction->result_count].class == SLOT_64;
    return op->space != SPACE_LOCAL || type_bytes(instruction->type) >= 4;
}

static struct pieces pieces_of(const struct emitter *e)
{
    if (e->op->space == SPACE_LOCAL)
        return (struct pieces){access_bytes(e->instruction) / 4, 32, LOCAL_ROW_BYTES};
    return (struct pieces){e->instruction->elements, type_bits(e->instruction->type), type_bytes(e->instruction->type)};
}

static uint32_t chunk_of(const struct emitter *e)
{
    return e->plan->geometry.chunk;
}

static value is_full(const struct emitter *e)
{
    return ir_is_to(&e->ir, e->active, LLVMIntEQ, low_bits(chunk_of(e)));
}

static value alike(const struct emitter *e, value model, value scalar)
{
    scalar = ir_resize(&e->ir, scalar, ir_bits(model), false);
    return ir_count(model) ? ir_splat(&e->ir, scalar, ir_count(model)) : scalar;
}

struct bounds {
    value host, size; /* 64 bits */
    value offset;     /* of the group's first byte, in the width of the address */
};

static struct bounds find_bounds(const struct emitter *e, value address)
{
    const struct ir *ir = &e->ir;
    const struct op_plan *group = &e->plan->ops[e->pc];
    value offset = ir_add_by(ir, address, (uint64_t)group->below);
    if (group->region == NO_INDEX) {
        bool is_shared = e->op->space == SPACE_SHARED;
        value size =
            lanes_field(e, 32, is_shared ? offsetof(struct lanes, shared_bytes) : offsetof(struct lanes, local_top));
        return (struct bounds){
            lanes_field(e, 0, is_shared ? offsetof(struct lanes, shared) : offsetof(struct lanes, local)),
            ir_resize(ir, size, 64, false), offset};
    }
    value block = ir_load_field(ir, 0, e->warp, offsetof(struct warp, block));
    value region = ir_at_byte(ir, ir_load_field(ir, 0, block, offsetof(struct block, workspace)),
                              offsetof(struct workspace, regions) + group->region * sizeof(struct cached_region));
    value start = ir_load_field(ir, 64, region, offsetof(struct cached_region, start));
    return (struct bounds){ir_load_field(ir, 0, region, offsetof(struct cached_region, host)),
                           ir_load_field(ir, 64, region, offsetof(struct cached_region, size)),
                           ir_sub(ir, offset, alike(e, offset, start))};
}

/* As lane_address. */
static value address_of(struct emitter *e, bool as_vector)
{
    const struct ir *ir = &e->ir;
    uint32_t scalar_lane = e->scalar_lane;
    e->scalar_lane = as_vector ? VECTOR_LANE : 0;
    value base = raw_source(e, 0);
    e->scalar_lane = scalar_lane;
    value address = ir_add_by(ir, window_of(e->op->space) ? ir_resize(ir, base, 32, false) : base, e->op->offset);
    if (!e->op->frame_relative)
        return address;
    return ir_add(ir, address, alike(e, address, lanes_field(e, 32, offsetof(struct lanes, local_base))));
}

/* Shared memory has a margin, so only its active lanes need to fit. */
static struct located locate_evenly(struct emitter *e, struct shape shape)
{
    const struct ir *ir = &e->ir;
    const struct op_plan *group = &e->plan->ops[e->pc];
    uint32_t bytes = access_bytes(e->instruction), stride = (uint32_t)shape.stride;
    value address = address_of(e, false);
    struct bounds bounds = find_bounds(e, address);
    value before = ir_number(ir, 32, 0), reach = ir_number(ir, 32, stride * (chunk_of(e) - 1));
    if (stride && e->op->space == SPACE_SHARED) {
        before = ir_mul_by(ir, ir_first_bit(ir, e->active), stride);
        reach = ir_sub(ir, ir_mul_by(ir, ir_last_bit(ir, e->active), stride), before);
    }
    value offset = ir_resize(ir, ir_add(ir, bounds.offset, alike(e, bounds.offset, before)), 64, false);
    value end = ir_add_by(ir, ir_add(ir, offset, alike(e, offset, reach)), (uint64_t)(group->end - group->below));
    if (ir_bits(address) == 64)
        require(e, ir_is(ir, offset, LLVMIntULT, bounds.size));
    require(e, ir_is(ir, end, LLVMIntULE, bounds.size));
    if (bytes > bit(shape.zeros) || e->op->offset % bytes || e->op->frame_relative)
        require(e, ir_is_to(ir, ir_and_by(ir, address, bytes - 1), LLVMIntEQ, 0));
    offset = ir_sub_by(ir, ir_sub(ir, offset, alike(e, offset, before)), (uint64_t)group->below);
    if (e->op->space != SPACE_LOCAL)
        return (struct located){.host = ir_at(ir, bounds.host, offset), .stride = stride};
    value row = ir_add(ir, ir_mul_by(ir, offset, LANES), ir_mul_by(ir, e->lane, 4));
    return (struct located){.host = ir_at(ir, bounds.host, row), .stride = 4};
}

static struct located locate_by_lane(struct emitter *e, struct shape shape)
{
    const struct ir *ir = &e->ir;
    const struct op_plan *group = &e->plan->ops[e->pc];
    uint32_t bytes = access_bytes(e->instruction);
    value address = address_of(e, true);
    struct bounds bounds = find_bounds(e, address);
    value last = ir_sub_by(ir, bounds.size, (uint64_t)(group->end - group->below));
    require(e, ir_is_to(ir, last, LLVMIntSGE, 0));
    value offsets = ir_resize(ir, bounds.offset, 32, false);
    value stray_bits = ir_and_by(ir, ir_resize(ir, address, 32, false), bytes - 1);
    if (ir_bits(address) == 64)
        stray_bits = ir_or(ir, stray_bits, ir_resize(ir, ir_lshr_by(ir, bounds.offset, 32), 32, false));
    require(
        e, ir_and(ir, ir_is(ir, offsets, LLVMIntULE, alike(e, offsets, last)), ir_is_to(ir, stray_bits, LLVMIntEQ, 0)));
    struct located at = {.offsets = ir_sub_by(ir, offsets, (uint64_t)group->below), .host = bounds.host};
    if (e->op->space == SPACE_LOCAL) {
        at.host = ir_at(ir, at.host, ir_mul_by(ir, e->lane, 4));
        at.offsets = ir_add(ir, ir_mul_by(ir, at.offsets, LANES), ir_steps(ir, 32, chunk_of(e), 4));
    } else if (shape.kind == SHAPE_VECTOR) {
        value first = alike(e, offsets, ir_element(ir, offsets, ir_number(ir, 32, 0)));
        value in_row = ir_is(ir, offsets, LLVMIntEQ, ir_add(ir, first, ir_steps(ir, 32, chunk_of(e), bytes)));
        at.is_row = ir_is_to(ir, ir_and(ir, ir_pack_truths(ir, in_row), e->active), LLVMIntEQ, low_bits(chunk_of(e)));
    }
    return at;
}

static struct located locate(struct emitter *e)
{
    uint32_t leader = e->plan->ops[e->pc].leader;
    struct located *group = &e->located[leader - e->segment->first];
    if (leader == e->pc) {
        struct shape shape = operand_shape(e->plan, e->pc, e->instruction->result_count);
        bool is_row = shape.kind == SHAPE_SCALAR && shape.stride == access_bytes(e->instruction);
        bool is_even = is_uniform(shape) || (is_row && e->op->space != SPACE_LOCAL);
        *group = is_even ? locate_evenly(e, shape) : locate_by_lane(e, shape);
    }
    struct located at = *group;
    uint64_t distance = e->op->offset - e->plan->code->ops[leader].offset;
    at.host = ir_at_byte(&e->ir, at.host, e->op->space == SPACE_LOCAL ? distance * LANES : distance);
    return at;
}

static value start_of_row(const struct emitter *e, struct located at)
{
    return ir_at(&e->ir, at.host, ir_element(&e->ir, at.offsets, ir_number(&e->ir, 32, 0)));
}

static void load_apart(const struct emitter *e, value host, struct pieces pieces, uint32_t lanes, value *data)
{
    for (uint32_t i = 0; i < pieces.count; i++)
        data[i] = ir_load(&e->ir, ir_integers(&e->ir, pieces.bits, lanes), ir_at_byte(&e->ir, host, i * pieces.pitch));
}

static void load_row(const struct emitter *e, value host, struct pieces pieces, value *data)
{
    const struct ir *ir = &e->ir;
    value row = ir_load(ir, ir_integers(ir, pieces.bits, pieces.count * chunk_of(e)), host);
    for (uint32_t i = 0; i < pieces.count; i++)
        data[i] = ir_shuffle(ir, row, row, ir_add_by(ir, ir_steps(ir, 32, chunk_of(e), pieces.count), i));
}

/* The host gathers nothing under 4 bytes. The aligned word around a piece is always on the same page. */
static value gather(struct emitter *e, value host, value offsets, uint32_t bits)
{
    const struct ir *ir = &e->ir;
    value shifts = NULL;
    if (bits < 32) {
        value skew = ir_and_by(ir, ir_cast(ir, LLVMPtrToInt, host, ir_integers(ir, 64, 0)), 3);
        host = ir_at(ir, host, ir_sub(ir, ir_like(skew, 0), skew));
        offsets = ir_add(ir, offsets, alike(e, offsets, skew));
        shifts = ir_shl_by(ir, ir_and_by(ir, offsets, 3), 3);
        offsets = ir_and_by(ir, offsets, ~(uint64_t)3);
    }
    value none = ir_steps(ir, max_u64(bits, 32), chunk_of(e), 0), pointers = ir_at(ir, host, offsets);
    value data = ir_overloaded(ir, "llvm.masked.gather", (value_type[]){llvm.TypeOf(none), llvm.TypeOf(pointers)}, 2,
                               (value[]){pointers, ir_number(ir, 32, 1), active_truths(e), none}, 4);
    return shifts ? ir_resize(ir, ir_lshr(ir, data, shifts), bits, false) : data;
}

static void load_scattered(struct emitter *e, struct located at, struct pieces pieces, value *data)
{
    const struct ir *ir = &e->ir;
    value in_row[MAX_PIECES];
    ir_label row = NULL, after = NULL;
    if (at.is_row) {
        ir_label apart = ir_new_label(ir);
        ir_branch(ir, at.is_row, row = ir_new_label(ir), apart);
        ir_go_on_at(ir, row);
        load_row(e, start_of_row(e, at), pieces, in_row);
        ir_jump(ir, after = ir_new_label(ir));
        ir_go_on_at(ir, apart);
    }
    for (uint32_t i = 0; i < pieces.count; i++)
        data[i] = gather(e, ir_at_byte(ir, at.host, i * pieces.pitch), at.offsets, pieces.bits);
    if (!at.is_row)
        return;
    ir_label apart = ir_here(ir);
    ir_jump(ir, after);
    ir_go_on_at(ir, after);
    for (uint32_t i = 0; i < pieces.count; i++) {
        data[i] = ir_phi(ir, data[i], apart);
        ir_add_incoming(data[i], in_row[i], row);
    }
}

static value parameters(const struct emitter *e)
{
    value block = ir_load_field(&e->ir, 0, e->warp, offsetof(struct warp, block));
    value grid = ir_load_field(&e->ir, 0, block, offsetof(struct block, grid));
    return ir_load_field(&e->ir, 0, grid, offsetof(struct grid, params));
}

static void emit_load(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    struct pieces pieces = pieces_of(e);
    struct located at = reads_parameter(e->plan->code, e->op)
                            ? (struct located){.host = ir_at_byte(ir, parameters(e), e->op->offset)}
                            : locate(e);
    value data[MAX_PIECES] = {0};
    if (at.offsets)
        load_scattered(e, at, pieces, data);
    else if (at.stride && e->op->space != SPACE_LOCAL)
        load_row(e, at.host, pieces, data);
    else
        load_apart(e, at.host, pieces, at.stride ? chunk_of(e) : 0, data);
    for (uint32_t i = 0; i < e->instruction->elements; i++) {
        if (pieces.count == e->instruction->elements)
            give(e, i, data[i]);
        else
            give(e, i,
                 ir_or(ir, ir_resize(ir, data[2 * i], 64, false),
                       ir_shl_by(ir, ir_resize(ir, data[2 * i + 1], 64, false), 32)));
    }
}

static value interleaved(const struct emitter *e, const value *data, uint32_t count)
{
    if (count == 1)
        return data[0];
    uint32_t half = count / 2, lanes = chunk_of(e);
    uint64_t indexes[MAX_VECTOR_ELEMENTS];
    for (uint32_t i = 0; i < count * lanes; i++)
        indexes[i] = i / count * half + i % half + (i % count < half ? 0 : half * lanes);
    return ir_shuffle(&e->ir, interleaved(e, data, half), interleaved(e, data + half, half),
                      ir_numbers(&e->ir, 32, count * lanes, indexes));
}

/* In the order of the lanes, since two may have the same address. */
static void store_by_lane(struct emitter *e, struct located at, struct pieces pieces, const value *data, ir_label after)
{
    const struct ir *ir = &e->ir;
    uint32_t vector_bytes = chunk_of(e) * pieces.bits / 8;
    value saved = ir_at_byte(ir, e->scratch, chunk_of(e) * sizeof(uint32_t));
    if (at.offsets)
        ir_store(ir, e->scratch, at.offsets);
    for (uint32_t i = 0; i < pieces.count; i++)
        ir_store(ir, ir_at_byte(ir, saved, i * vector_bytes), data[i]);
    ir_label before = ir_here(ir), loop = ir_new_label(ir);
    ir_jump(ir, loop);
    ir_go_on_at(ir, loop);
    value left = ir_phi(ir, e->active, before), lane = ir_resize(ir, ir_first_bit(ir, left), 64, false);
    value offset = at.offsets ? ir_load_field(ir, 32, ir_at(ir, e->scratch, ir_mul_by(ir, lane, sizeof(uint32_t))), 0)
                              : ir_mul_by(ir, lane, at.stride);
    value from = ir_at(ir, saved, ir_mul_by(ir, lane, pieces.bits / 8)), to = ir_at(ir, at.host, offset);
    for (uint32_t i = 0; i < pieces.count; i++)
        ir_store(ir, ir_at_byte(ir, to, i * pieces.pitch), ir_load_field(ir, pieces.bits, from, i * vector_bytes));
    value rest = ir_and(ir, left, ir_sub_by(ir, left, 1));
    ir_add_incoming(left, rest, loop);
    ir_branch(ir, ir_is_to(ir, rest, LLVMIntNE, 0), loop, after);
}

static void store_anywhere(struct emitter *e, struct located at, struct pieces pieces, const value *data)
{
    const struct ir *ir = &e->ir;
    value is_row = at.stride ? is_full(e) : at.is_row;
    ir_label after = ir_new_label(ir);
    if (is_row) {
        ir_label row = ir_new_label(ir), apart = ir_new_label(ir);
        ir_branch(ir, is_row, row, apart);
        ir_go_on_at(ir, row);
        ir_store(ir, at.offsets ? start_of_row(e, at) : at.host, interleaved(e, data, pieces.count));
        ir_jump(ir, after);
        ir_go_on_at(ir, apart);
    }
    store_by_lane(e, at, pieces, data, after);
    ir_go_on_at(ir, after);
}

static void emit_store(struct emitter *e)
{
    const struct ir *ir = &e->ir;
    struct pieces pieces = pieces_of(e);
    uint32_t per_value = pieces.count / e->instruction->elements;
    value data[MAX_PIECES] = {0};
    e->scalar_lane = VECTOR_LANE;
    for (uint32_t i = 0; i < pieces.count; i++) {
        value whole = source(e, 1 + i / per_value);
        data[i] = ir_resize(ir, i % per_value ? ir_lshr_by(ir, whole, 32) : whole, pieces.bits, false);
    }
    struct located at = locate(e);
    settle_kept_results(e);
    if (e->op->space != SPACE_LOCAL)
        ir_store(ir, ir_at_byte(ir, e->warp, offsetof(struct warp, wrote)), ir_number(ir, 8, true));
    if (at.stride && (e->op->space == SPACE_LOCAL || (e->op->space == SPACE_SHARED && pieces.count == 1)))
        for (uint32_t i = 0; i < pieces.count; i++)
            blend_into(e, ir_at_byte(ir, at.host, i * pieces.pitch), data[i]);
    else
        store_anywhere(e, at, pieces, data);
}

void emit_access(struct emitter *e)
{
    (kind_of(e->instruction) == KIND_STORE ? emit_store : emit_load)(e);
}
