/* Cuts stretches into segments, and groups the accesses of each that can share a bounds check. */
#include "sim/jit/plan.h"

enum { MAX_GROUP_DISTANCE = 1 << 24, LOCAL_POINTER_PASSES = 2 };

bool reads_parameter(const struct code *code, const struct op *op)
{
    uint32_t bytes = access_bytes(op->instruction), size = code->program->routines.items[0].function->param_bytes;
    return op->space == SPACE_PARAM && kind_of(op->instruction) == KIND_LOAD &&
           source_of(op->instruction, 0)->kind == OPERAND_VARIABLE && op->offset % bytes == 0 && op->offset < size &&
           op->offset + bytes <= size;
}

static bool is_marked(const bool *marks, const struct operand *operand)
{
    return operand->kind == OPERAND_REGISTER && marks[operand->index];
}

/* Compiled code reaches local memory only by name, so it leaves generic pointers into it to the handlers. */
static const bool *find_local_pointers(const struct routine_planner *planner)
{
    const struct function *function = planner->routine->function;
    bool *is_local = ARENA_NEW(planner->arena, bool, function->registers.count);
    for (uint32_t i = 0; i < LOCAL_POINTER_PASSES * function->code.count; i++) {
        const struct instruction *instruction = &function->code.items[i % function->code.count];
        if (kind_of(instruction) > KIND_MOVE || instruction->operands[0].kind != OPERAND_REGISTER)
            continue;
        bool *result = &is_local[instruction->operands[0].index];
        *result |= instruction->op == OP_cvta && instruction->space == SPACE_LOCAL;
        for (uint32_t s = 0; s < source_count(instruction); s++)
            *result |= is_marked(is_local, source_of(instruction, s));
    }
    return is_local;
}

static enum segment_kind kind_for(const struct op *op, const bool *local_pointers)
{
    const struct instruction *instruction = op->instruction;
    if (!op->run)
        return SEGMENT_CONTROL;
    if (!accesses_memory(instruction))
        return translates_arithmetic(op) ? SEGMENT_INLINE : SEGMENT_HANDLER;
    bool is_inline =
        translates_access(op) && !(op->space == SPACE_GENERIC && is_marked(local_pointers, source_of(instruction, 0)));
    return is_inline ? SEGMENT_INLINE : SEGMENT_HANDLER;
}

static bool writes(const struct instruction *instruction, const struct operand *operand)
{
    for (uint32_t i = 0; operand->kind == OPERAND_REGISTER && i < instruction->result_count; i++)
        if (instruction->operands[i].kind == OPERAND_REGISTER && instruction->operands[i].index == operand->index)
            return true;
    return false;
}

/* One chunk stores before the next has loaded. That must not show, in what is loaded or in what a fault leaves. */
static bool may_store_after(enum space space, uint32_t spaces_loaded)
{
    if (space == SPACE_LOCAL)
        return true;
    return !(space == SPACE_SHARED ? spaces_loaded & (bit(SPACE_SHARED) | bit(SPACE_GENERIC)) : spaces_loaded);
}

/* Nothing may follow a store: a chunk that fails a check goes through the segment again. */
static bool continues(const struct op *before, const struct op *op, uint32_t spaces_loaded)
{
    const struct operand *guard = &op->instruction->guard, *last_guard = &before->instruction->guard;
    bool same_guard = op->guarded == before->guarded && op->guard_flip == before->guard_flip &&
                      (!op->guarded || guard->index == last_guard->index) && !writes(before->instruction, guard);
    return same_guard && op->stretch_end == before->stretch_end && kind_of(before->instruction) != KIND_STORE &&
           (kind_of(op->instruction) != KIND_STORE || may_store_after(op->space, spaces_loaded));
}

static bool is_alike(const struct op *a, const struct op *b)
{
    const struct operand *x = source_of(a->instruction, 0), *y = source_of(b->instruction, 0);
    int64_t distance = (int64_t)(b->offset - a->offset), bytes = access_bytes(a->instruction);
    return kind_of(a->instruction) == KIND_LOAD && kind_of(b->instruction) == KIND_LOAD && a->space == b->space &&
           x->kind == y->kind && x->index == y->index && bytes == access_bytes(b->instruction) &&
           distance % bytes == 0 && distance > -MAX_GROUP_DISTANCE && distance < MAX_GROUP_DISTANCE;
}

static void join_group(struct plan *plan, const struct segment *segment, uint32_t pc)
{
    const struct op *ops = plan->code->ops, *op = &ops[pc];
    uint32_t leader = pc;
    for (uint32_t other = pc; leader == pc && other-- > segment->first;) {
        if (writes(ops[other].instruction, source_of(op->instruction, 0)))
            break;
        if (plan->ops[other].leader == other && is_alike(&ops[other], op))
            leader = other;
    }
    struct op_plan *group = &plan->ops[leader];
    int64_t start = (int64_t)(op->offset - ops[leader].offset), end = start + access_bytes(op->instruction);
    group->below = start < group->below ? start : group->below;
    group->end = end > group->end ? end : group->end;
    plan->ops[pc].leader = leader;
    if (leader == pc && op->space != SPACE_SHARED && op->space != SPACE_LOCAL)
        group->region = plan->region_count++;
}

void divide_into_segments(const struct routine_planner *planner)
{
    struct plan *plan = planner->plan;
    const bool *local_pointers = find_local_pointers(planner);
    struct segment *segment = NULL;
    uint32_t spaces_loaded = 0, first_pc = planner->routine->first_pc;
    for (uint32_t pc = first_pc; pc < first_pc + planner->routine->function->code.count; pc++) {
        const struct op *op = &plan->code->ops[pc];
        enum segment_kind kind = kind_for(op, local_pointers);
        if (!segment || kind != SEGMENT_INLINE || kind != segment->kind || !continues(op - 1, op, spaces_loaded)) {
            segment = ARENA_NEW(planner->arena, struct segment, 1);
            *segment = (struct segment){.kind = kind, .first = pc};
            spaces_loaded = 0;
        }
        segment->end = pc + 1;
        plan->ops[pc] = (struct op_plan){.segment = segment, .leader = NO_INDEX, .region = NO_INDEX};
        if (kind == SEGMENT_INLINE && accesses_memory(op->instruction) && !reads_parameter(plan->code, op)) {
            join_group(plan, segment, pc);
            spaces_loaded |= bit(op->space);
        }
    }
}
