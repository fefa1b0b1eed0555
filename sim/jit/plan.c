/* Liveness, and from it which registers are stored where. */
#include "sim/jit/plan.h"

#include <string.h>

static void set_add(uint64_t *set, struct operand operand)
{
    if (operand.kind == OPERAND_REGISTER)
        set[operand.index / 64] |= bit(operand.index % 64);
}

static void step_back(const struct function *function, const struct instruction *instruction, uint64_t *live)
{
    for (uint32_t i = 0; !is_guarded(instruction) && i < instruction->result_count; i++)
        if (instruction->operands[i].kind == OPERAND_REGISTER)
            live[instruction->operands[i].index / 64] &= ~bit(instruction->operands[i].index % 64);
    for (uint32_t i = 0; i < source_count(instruction); i++)
        set_add(live, *source_of(instruction, i));
    for (uint32_t i = 0; instruction->op == OP_ret && i < function->results.count; i++)
        set_add(live, function->results.items[i]);
    set_add(live, instruction->guard);
}

static void find_live_out(const struct routine_planner *planner, const struct basic_block *block, uint64_t *live)
{
    memset(live, 0, planner->set_words * sizeof *live);
    for (uint32_t s = 0; s < block->successors.count; s++)
        for (uint32_t w = 0; w < planner->set_words; w++)
            live[w] |= live_into(planner, block->successors.items[s])[w];
}

static void find_liveness(struct routine_planner *planner, uint64_t *live)
{
    const struct function *function = planner->routine->function;
    const struct flow *flow = &planner->routine->flow;
    size_t set_bytes = planner->set_words * sizeof *live;
    planner->live_in = arena_alloc(planner->arena, flow->block_count * set_bytes);
    uint64_t steps = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = flow->block_count; b-- > 0;) {
            find_live_out(planner, &flow->blocks[b], live);
            for (uint32_t i = flow->blocks[b].end; i-- > flow->blocks[b].first;)
                step_back(function, &function->code.items[i], live);
            changed |= memcmp(live, live_into(planner, b), set_bytes) != 0;
            memcpy(planner->live_in + (size_t)b * planner->set_words, live, set_bytes);
        }
        flow_limit_work(planner->arena, flow, steps += function->code.count + flow->block_count * set_bytes / 8);
    }
}

static void mark_kept_results(struct plan *plan, const struct segment *segment, const uint64_t *live)
{
    for (uint32_t pc = segment->first; segment->kind == SEGMENT_INLINE && pc < segment->end; pc++) {
        const struct instruction *instruction = plan->code->ops[pc].instruction;
        for (uint32_t i = 0; i < instruction->result_count; i++)
            if (instruction->operands[i].kind == OPERAND_REGISTER && set_has(live, instruction->operands[i].index))
                plan->ops[pc].kept |= bit(i);
    }
}

typedef void live_visitor(const struct routine_planner *planner, struct segment *segment, uint32_t reg);

/* Visits each register that is live at the start of each segment. */
static void walk_segments(const struct routine_planner *planner, uint64_t *live, live_visitor *visit)
{
    const struct routine *routine = planner->routine;
    for (const struct basic_block *block = routine->flow.blocks;
         block < routine->flow.blocks + routine->flow.block_count; block++) {
        find_live_out(planner, block, live);
        for (uint32_t pc = routine->first_pc + block->end; pc > routine->first_pc + block->first;) {
            struct segment *segment = (struct segment *)planner->plan->ops[pc - 1].segment;
            mark_kept_results(planner->plan, segment, live);
            while (pc > segment->first)
                step_back(routine->function, planner->plan->code->ops[--pc].instruction, live);
            for (uint32_t w = 0; w < planner->set_words; w++)
                FOR_EACH_BIT (low, live[w])
                    visit(planner, segment, 64 * w + low);
        }
    }
}

static void keep_in_frame(const struct routine_planner *planner, struct segment *segment, uint32_t reg)
{
    (void)segment;
    planner->registers[reg].shape.kind = SHAPE_VECTOR;
}

/* A predicate is one word whatever its shape, and stays in the frame. */
static void store_if_scalar(const struct routine_planner *planner, struct segment *segment, uint32_t reg)
{
    struct plan *plan = planner->plan;
    struct register_plan *own = &planner->registers[reg];
    if (own->shape.kind != SHAPE_SCALAR)
        return;
    if (own->scalar_offset == NO_INDEX && own->place.class != SLOT_PREDICATE) {
        own->scalar_offset = plan->scalar_bytes;
        plan->scalar_bytes += plan->geometry.warp_size / plan->geometry.chunk * sizeof(uint64_t);
    }
    *LIST_ADD(planner->arena, segment->scalars) = reg;
}

static void describe_registers(const struct routine_planner *planner)
{
    const struct function *function = planner->routine->function;
    for (uint32_t r = 0; r < function->registers.count; r++)
        planner->registers[r] = (struct register_plan){.place.class = slot_class_of(function->registers.items[r].type),
                                                       .scalar_offset = NO_INDEX};
    for (uint32_t pc = planner->routine->first_pc; pc < planner->routine->first_pc + function->code.count; pc++) {
        const struct op *op = &planner->plan->code->ops[pc];
        if (op->guarded)
            planner->registers[op->instruction->guard.index].place.offset = op->guard_offset;
        for (uint32_t i = 0; i < op->instruction->operand_count; i++) {
            if (op->instruction->operands[i].kind != OPERAND_REGISTER)
                continue;
            struct register_plan *reg = &planner->registers[op->instruction->operands[i].index];
            reg->place = op_places(op)[i];
            reg->is_mirrored |= planner->plan->ops[pc].segment->kind != SEGMENT_INLINE;
        }
    }
}

/* A function may be in several frames at once, and a warp has one set of scalars. */
static void plan_routine(struct arena *arena, struct plan *plan, uint32_t index)
{
    const struct routine *routine = &plan->code->program->routines.items[index];
    uint32_t count = routine->function->registers.count;
    struct routine_planner planner = {.arena = arena, .plan = plan, .routine = routine, .set_words = count / 64 + 1};
    planner.registers = plan->registers[index] = ARENA_NEW(arena, struct register_plan, count);
    uint64_t *live = ARENA_NEW(arena, uint64_t, planner.set_words);
    divide_into_segments(&planner);
    describe_registers(&planner);
    find_liveness(&planner, live);
    if (index)
        walk_segments(&planner, live, keep_in_frame);
    find_shapes(&planner);
    if (!index)
        walk_segments(&planner, live, store_if_scalar);
}

const struct plan *plan_make(struct arena *arena, const struct code *code, struct geometry geometry)
{
    const struct program *program = code->program;
    struct plan *plan = ARENA_NEW(arena, struct plan, 1);
    *plan = (struct plan){.code = code, .geometry = geometry};
    plan->ops = ARENA_NEW(arena, struct op_plan, program->size);
    plan->registers = ARENA_NEW(arena, struct register_plan *, program->routines.count);
    for (uint32_t r = 0; r < program->routines.count; r++)
        plan_routine(arena, plan, r);
    return plan;
}
