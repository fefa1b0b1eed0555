/* Which registers are scalars. Each has one shape throughout its function: the least that fits all its writes. */
#include "sim/jit/plan.h"

/* A guess that fails is off by 2^24 or more, which leaves these many low bits alone. */
enum { MAX_ZEROS = 16, MAX_GUESSED_STRIDE_BITS = 16, GUESSED_BITS_LEFT = 24 };

static const struct shape vector = {.kind = SHAPE_VECTOR};

static struct shape scalar(uint64_t stride, uint64_t zeros)
{
    return (struct shape){.kind = SHAPE_SCALAR, .zeros = min_u64(zeros, MAX_ZEROS), .stride = (int64_t)stride};
}

static uint32_t zeros_of(uint64_t value)
{
    return lowest_bit(value | bit(MAX_ZEROS));
}

static struct shape special_shape(const struct geometry *geometry, enum special id)
{
    uint32_t chunk_zeros = lowest_bit(geometry->chunk);
    switch (id) {
    case SPECIAL_laneid: return scalar(1, chunk_zeros);
    case SPECIAL_tid_x: return geometry->chunks_lie_in_rows ? scalar(1, chunk_zeros) : vector;
    case SPECIAL_tid_y:
    case SPECIAL_tid_z: return geometry->chunks_lie_in_rows ? scalar(0, 0) : vector;
    case SPECIAL_ntid_x: return scalar(0, geometry->rows_are_whole_chunks ? chunk_zeros : 0);
    default: return special_info[id].variance == VARIES_BY_LANE ? vector : scalar(0, 0);
    }
}

struct shape operand_shape(const struct plan *plan, uint32_t pc, uint32_t operand)
{
    const struct op *op = &plan->code->ops[pc];
    const struct operand *written = &op->instruction->operands[operand];
    if (written->kind == OPERAND_REGISTER)
        return registers_at(plan, pc)[written->index].shape;
    if (written->kind == OPERAND_SPECIAL)
        return special_shape(&plan->geometry, written->index);
    return scalar(0, zeros_of(constant_at(plan->code, op_places(op)[operand])));
}

/* An instruction with one result, and the shapes of its first sources. */
struct sum {
    const struct instruction *instruction;
    struct shape a, b, c;
    bool has_constant; /* b is one */
    uint64_t constant;
    uint32_t chunk;
};

static struct shape added(struct shape a, struct shape b, int64_t sign)
{
    if (a.kind == SHAPE_VECTOR)
        return a;
    struct shape result = scalar((uint64_t)a.stride + (uint64_t)sign * (uint64_t)b.stride, min_u64(a.zeros, b.zeros));
    result.is_guess = a.is_guess;
    return result;
}

/* For an operation that keeps equal steps except where `source` wraps round. */
static struct shape guessed(struct shape source, struct shape result, uint32_t scale_bits)
{
    int64_t stride = source.stride >> scale_bits, limit = (int64_t)bit(MAX_GUESSED_STRIDE_BITS);
    result.is_guess = source.stride != 0;
    return stride > -limit && stride < limit ? result : vector;
}

static struct shape product(const struct sum *s)
{
    enum modifier mode = modifier_of(s->instruction, GROUP_MODE);
    if (mode == MOD_hi || ((s->a.stride || s->b.stride) && !s->has_constant))
        return vector;
    bool is_signed = type_is_signed(s->instruction->type) && mode == MOD_wide;
    uint64_t factor = is_signed ? (uint64_t)sign_extend(s->constant, 32) : s->constant;
    struct shape result = scalar((uint64_t)s->a.stride * factor, s->a.zeros + s->b.zeros);
    return mode == MOD_wide ? guessed(s->a, result, 0) : result;
}

/* The low bits in which a chunk's lanes differ, if no carry leaves them; otherwise all bits. */
static uint64_t counting_bits(struct shape shape, uint32_t chunk)
{
    if (!shape.stride)
        return 0;
    if (shape.stride < 0 || (uint64_t)shape.stride >= bit(shape.zeros))
        return UINT64_MAX;
    uint32_t width = highest_bit((uint64_t)shape.stride * (chunk - 1)) + 1;
    return width <= shape.zeros ? low_bits(width) & ~low_bits(lowest_bit((uint64_t)shape.stride)) : UINT64_MAX;
}

static struct shape masked(const struct sum *s)
{
    uint64_t counting = counting_bits(s->a, s->chunk), stride = (uint64_t)s->a.stride;
    uint32_t zeros = max_u64(s->a.zeros, s->b.zeros);
    if (!(counting & s->constant))
        return scalar(0, zeros);
    if (!(counting & ~s->constant))
        return scalar(stride, zeros);
    return s->constant == UINT32_MAX ? guessed(s->a, scalar(stride, zeros), 0) : vector;
}

static struct shape with_bits_set(const struct sum *s)
{
    uint64_t always_zero = low_bits(min_u64(s->a.zeros, zeros_of((uint64_t)s->a.stride)));
    bool adds = !(counting_bits(s->a, s->chunk) & s->constant) || !(s->constant & ~always_zero);
    return adds ? added(s->a, s->b, 1) : vector;
}

static struct shape shifted_right(const struct sum *s)
{
    uint32_t count = s->constant, bits = type_bits(s->instruction->type);
    uint32_t zeros = s->a.zeros > count ? s->a.zeros - count : 0;
    if (!(counting_bits(s->a, s->chunk) >> count))
        return scalar(0, zeros);
    if ((uint64_t)s->a.stride & low_bits(count) || count + GUESSED_BITS_LEFT > bits)
        return vector;
    return guessed(s->a, scalar((uint64_t)(s->a.stride >> count), zeros), count);
}

static struct shape converted(const struct sum *s)
{
    uint32_t to = type_bits(s->instruction->type), from = type_bits(s->instruction->second_type);
    return from < 32 ? vector : to > from ? guessed(s->a, s->a, 0) : s->a;
}

static struct shape counted(const struct sum *s, const struct op *op)
{
    bool is_shift = s->has_constant && s->constant < type_bits(s->instruction->type);
    switch (s->instruction->op) {
    case OP_mov:
    case OP_cvta:
    case OP_cvta_to: return added(s->a, scalar(0, op->frame_relative ? 0 : zeros_of(op->offset)), 1);
    case OP_add: return added(s->a, s->b, 1);
    case OP_sub: return added(s->a, s->b, -1);
    case OP_neg: return added(scalar(0, MAX_ZEROS), s->a, -1);
    case OP_not: return added(scalar(0, 0), s->a, -1);
    case OP_mul: return product(s);
    case OP_mad: return added(product(s), s->c, 1);
    case OP_shl: return is_shift ? scalar((uint64_t)s->a.stride << s->constant, s->a.zeros + s->constant) : vector;
    case OP_shr: return is_shift ? shifted_right(s) : vector;
    case OP_and: return s->has_constant ? masked(s) : vector;
    case OP_or:
    case OP_xor: return s->has_constant ? with_bits_set(s) : vector;
    case OP_cvt_int: return converted(s);
    case OP_selp: return s->a.stride == s->b.stride ? added(s->a, scalar(0, s->b.zeros), 1) : vector;
    default: return vector;
    }
}

/* Integers of 32 or 64 bits, each in a register of its own size. */
static bool can_count(const struct op *op)
{
    const struct instruction *instruction = op->instruction;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (op_places(op)[i].class != slot_class_of(instruction->operands[i].type))
            return false;
    return instruction->result_count == 1 && instruction->elements == 1 && type_bits(instruction->type) >= 32 &&
           !type_is_float(instruction->type);
}

static struct shape counted_result(const struct plan *plan, uint32_t pc)
{
    const struct op *op = &plan->code->ops[pc];
    uint32_t sources = source_count(op->instruction);
    struct sum sum = {.instruction = op->instruction, .a = operand_shape(plan, pc, 1), .chunk = plan->geometry.chunk};
    sum.b = sources > 1 ? operand_shape(plan, pc, 2) : sum.a;
    sum.c = sources > 2 ? operand_shape(plan, pc, 3) : sum.a;
    sum.has_constant = sources > 1 && op->places[2].bank == BANK_CONSTANTS;
    sum.constant = sum.has_constant ? constant_at(plan->code, op->places[2]) : 0;
    struct shape result = counted(&sum, op);
    result.stride = sign_extend((uint64_t)result.stride, op->places[0].class == SLOT_64 ? 64 : 32);
    return result;
}

struct shape result_shape(const struct plan *plan, uint32_t pc)
{
    const struct op *op = &plan->code->ops[pc];
    if (plan->ops[pc].segment->kind != SEGMENT_INLINE || (accesses_memory(op->instruction) && op->space == SPACE_LOCAL))
        return vector;
    bool all_uniform = true, all_seen = true;
    for (uint32_t i = op->instruction->result_count; i < op->instruction->operand_count; i++) {
        struct shape source = operand_shape(plan, pc, i);
        if (source.kind == SHAPE_VECTOR)
            return vector;
        all_seen &= source.kind != SHAPE_UNSEEN;
        all_uniform &= !source.stride;
    }
    if (!all_seen)
        return (struct shape){.kind = SHAPE_UNSEEN};
    struct shape result = can_count(op) ? counted_result(plan, pc) : vector;
    return result.kind == SHAPE_VECTOR && all_uniform ? scalar(0, 0) : result;
}

/* Returns whether that changed it. */
static bool widen_shape(struct shape *shape, struct shape other)
{
    struct shape before = *shape;
    if (other.kind == SHAPE_UNSEEN || shape->kind == SHAPE_VECTOR)
        return false;
    if (other.kind == SHAPE_VECTOR || (shape->kind == SHAPE_SCALAR && shape->stride != other.stride))
        *shape = vector;
    else
        *shape = scalar((uint64_t)other.stride, min_u64(other.zeros, shape->kind ? shape->zeros : MAX_ZEROS));
    return shape->kind != before.kind || shape->zeros != before.zeros;
}

static bool has_varying_guard(const struct routine_planner *planner, const struct instruction *instruction)
{
    return is_guarded(instruction) && planner->registers[instruction->guard.index].shape.kind == SHAPE_VECTOR;
}

static bool widen_results(const struct routine_planner *planner, const struct instruction *instruction,
                          struct shape shape, const uint64_t *only)
{
    bool changed = false;
    for (const struct operand *result = instruction->operands; result < source_of(instruction, 0); result++)
        if (result->kind == OPERAND_REGISTER && (!only || set_has(only, result->index)))
            changed |= widen_shape(&planner->registers[result->index].shape, shape);
    return changed;
}

struct search {
    const struct routine_planner *planner;
    uint32_t *seen, mark, *stack;
    bool *has_parted; /* by block */
    uint64_t steps;
};

/* While some lanes of a chunk wait at a block, the others may run any code from `start` up to `meeting`. What they
 * write there cannot be a scalar if those that wait still need it. */
static void protect_waiting(struct search *search, uint32_t waiting, uint32_t start, uint32_t meeting)
{
    const struct routine *routine = search->planner->routine;
    uint32_t depth = 0;
    search->seen[start] = ++search->mark;
    search->stack[depth++] = start;
    while (depth) {
        uint32_t b = search->stack[--depth];
        const struct basic_block *block = &routine->flow.blocks[b];
        if (b == meeting)
            continue;
        for (uint32_t i = block->first; i < block->end; i++, search->steps++)
            widen_results(search->planner, &routine->function->code.items[i], vector,
                          live_into(search->planner, waiting));
        for (uint32_t s = 0; s < block->successors.count; s++) {
            if (search->seen[block->successors.items[s]] != search->mark)
                search->stack[depth++] = block->successors.items[s];
            search->seen[block->successors.items[s]] = search->mark;
        }
    }
    flow_limit_work(search->planner->arena, &routine->flow, search->steps);
}

/* At a bra, the lanes that do not jump run first. */
static void part_lanes(struct search *search, uint32_t b, bool in_any_order)
{
    const struct basic_block *block = &search->planner->routine->flow.blocks[b];
    const uint32_t *sides = block->successors.items;
    for (uint32_t s = 0; s < block->successors.count; s++) {
        if (block->meeting != NO_INDEX)
            protect_waiting(search, block->meeting, sides[s], block->meeting);
        for (uint32_t other = 0; other < block->successors.count; other++)
            if (other != s && (in_any_order || sides[s] == b + 1))
                protect_waiting(search, sides[other], sides[s], block->meeting);
    }
}

static bool follow_block(struct search *search, uint32_t b)
{
    const struct routine_planner *planner = search->planner;
    const struct basic_block *block = &planner->routine->flow.blocks[b];
    const struct instruction *code = planner->routine->function->code.items, *last = &code[block->end - 1];
    bool changed = false;
    for (uint32_t i = block->first; i < block->end; i++, search->steps++) {
        struct shape shape = result_shape(planner->plan, planner->routine->first_pc + i);
        changed |= widen_results(planner, &code[i], has_varying_guard(planner, &code[i]) ? vector : shape, NULL);
    }
    if (search->has_parted[b] || !(last->op == OP_brx || (last->op == OP_bra && has_varying_guard(planner, last))))
        return changed;
    part_lanes(search, b, last->op == OP_brx);
    return search->has_parted[b] = true;
}

/* Only code that cannot be reached leaves any. */
static bool give_up_unseen(const struct routine_planner *planner)
{
    bool changed = false;
    for (uint32_t r = 0; r < planner->routine->function->registers.count; r++)
        if (planner->registers[r].shape.kind == SHAPE_UNSEEN)
            changed |= widen_shape(&planner->registers[r].shape, vector);
    return changed;
}

void find_shapes(const struct routine_planner *planner)
{
    const struct flow *flow = &planner->routine->flow;
    struct search search = {.planner = planner,
                            .seen = ARENA_NEW(planner->arena, uint32_t, flow->block_count),
                            .stack = ARENA_NEW(planner->arena, uint32_t, flow->block_count),
                            .has_parted = ARENA_NEW(planner->arena, bool, flow->block_count)};
    /* What is read before it is written is 0. */
    for (uint32_t r = 0; r < planner->routine->function->registers.count; r++)
        if (set_has(live_into(planner, 0), r))
            widen_shape(&planner->registers[r].shape, scalar(0, MAX_ZEROS));
    for (bool changed = true; changed; changed = changed || give_up_unseen(planner)) {
        changed = false;
        for (uint32_t b = 0; b < flow->block_count; b++)
            changed |= follow_block(&search, b);
        flow_limit_work(planner->arena, flow, search.steps);
    }
}
