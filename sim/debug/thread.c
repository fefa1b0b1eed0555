#include "sim/debug/thread.h"

#include <stdlib.h>
#include <string.h>

#include "sim/exec/access.h"

/* A warp's `owner`. Lanes that are in different calls at one depth share a row, each using its own bit. */
struct marks {
    uint32_t depths;
    lanemask rows[];
};

static lanemask *marks_at(const struct warp *warp, uint32_t depth)
{
    struct marks *marks = warp->owner;
    return marks && depth < marks->depths ? marks->rows + (size_t)depth * symbols_in(warp)->most_marks : NULL;
}

static lanemask *make_marks(struct warp *warp, uint32_t depth)
{
    struct marks *marks = warp->owner;
    uint32_t old = marks ? marks->depths : 0, depths = 2 * depth + 1;
    size_t row_bytes = symbols_in(warp)->most_marks * sizeof(lanemask);
    if (depth >= old) {
        if (!(marks = realloc(marks, sizeof *marks + depths * row_bytes)))
            return NULL;
        memset((char *)marks->rows + old * row_bytes, 0, (depths - old) * row_bytes);
        marks->depths = depths;
        warp->owner = marks;
    }
    return marks_at(warp, depth);
}

static void drop_marks(struct warp *warp)
{
    free(warp->owner);
    warp->owner = NULL;
}

void forget_marks(struct block *block)
{
    for (uint32_t w = 0; w < block->warp_count; w++)
        drop_marks(&block->warps[w]);
}

static void mark_registers(lanemask *marks, const struct operand *operands, uint32_t count, lanemask lanes)
{
    for (uint32_t i = 0; i < count; i++)
        if (operands[i].kind == OPERAND_REGISTER)
            marks[operands[i].index] |= lanes;
}

static void mark_moves(lanemask *marks, const struct code_point *point, lanemask lanes)
{
    for (const struct move *move = point->moves.items; move != point->moves.items + point->moves.count; move++) {
        lanemask *homes = marks + move->variable->first_mark;
        for (uint32_t i = 0; i < move->variable->homes.count; i++)
            homes[i] &= ~lanes;
        homes[move->home] |= lanes;
    }
}

/* Lanes may have entered different functions, through a pointer. */
static bool mark_entries(struct warp *warp, uint32_t depth, lanemask callers)
{
    const struct symbols *symbols = symbols_in(warp);
    lanemask *marks = make_marks(warp, depth);
    for (const struct path *path = warp->paths; marks && path < warp->paths + warp->path_count; path++) {
        const struct function *callee = symbols->program->routines.items[path->frame->routine].function;
        lanemask lanes = path->frame->depth == depth ? path->mask & callers : 0;
        for (uint32_t i = 0; lanes && i < symbols->routines[path->frame->routine].mark_count; i++)
            marks[i] &= ~lanes;
        if (lanes)
            mark_registers(marks, callee->params.items, callee->params.count, lanes);
    }
    return marks;
}

lanemask enabled_in(const struct warp *warp)
{
    const struct path *path = warp->current;
    const struct op *op = &warp->block->grid->code->ops[path->pc];
    lanemask guard = op->guarded ? 0 : UINT64_MAX;
    for (uint32_t half = 0; op->guarded && half < warp->half_count; half++)
        guard |= (lanemask)(*(const uint32_t *)(path->frame->registers[half] + op->guard_offset) ^ op->guard_flip)
                 << half * LANES;
    return path->mask & guard;
}

static enum step out_of_memory(const struct warp *warp)
{
    diag_no_memory(&warp->block->runner->fault);
    return STEP_FAULT;
}

enum step execute_one(struct warp *warp)
{
    const struct symbols *symbols = symbols_in(warp);
    const struct path *path = warp->current;
    const struct instruction *instruction = symbols->program->sites[path->pc].instruction;
    uint32_t depth = path->frame->depth;
    lanemask enabled = enabled_in(warp), *marks = make_marks(warp, depth);
    if (!marks)
        return out_of_memory(warp);
    if (symbols->points[path->pc].moves.count)
        mark_moves(marks, &symbols->points[path->pc], path->mask);
    enum step step = warp_run(warp, 1);
    if (step == STEP_FAULT)
        return step;
    mark_registers(marks, instruction->operands, instruction->result_count, enabled);
    if (instruction->op == OP_call && !mark_entries(warp, depth + 1, enabled))
        return out_of_memory(warp);
    if (!warp->alive)
        drop_marks(warp);
    return step;
}

const struct path *thread_path(struct thread thread)
{
    for (uint32_t i = 0; i < thread.warp->path_count; i++)
        if (thread.warp->paths[i].mask & bit(thread.lane))
            return &thread.warp->paths[i];
    return NULL;
}

const struct join *thread_join(struct thread thread)
{
    for (uint32_t i = 0; i < thread.warp->path_count; i++)
        for (const struct join *join = thread.warp->paths[i].join; join; join = join->outer)
            if (join->arrived & bit(thread.lane))
                return join;
    return NULL;
}

struct level level_at(const struct symbols *symbols, const struct frame *frame, uint32_t pc)
{
    return (struct level){frame, pc, symbols->points[pc].scope,
                          line_of_instruction(symbols->program->sites[pc].instruction)};
}

bool level_go_out(const struct symbols *symbols, struct level *level)
{
    const struct source_scope *function = level->scope->function;
    if (function->outer)
        *level = (struct level){level->frame, level->pc, function->outer, function->call_site};
    else if (level->frame && level->frame->caller)
        *level = level_at(symbols, level->frame->caller, level->frame->call_pc);
    else
        return false;
    return true;
}

bool thread_level(struct thread thread, level_rank most, struct level *level)
{
    if (!thread.warp || !(thread.warp->alive & bit(thread.lane)))
        return false;
    const struct symbols *symbols = symbols_in(thread.warp);
    const struct path *path = thread_path(thread);
    const struct join *join = path ? NULL : thread_join(thread);
    if (!path && !join)
        return false;
    *level = path ? level_at(symbols, path->frame, path->pc) : level_at(symbols, join->frame, join->pc);
    while (rank_of(level) > most && level_go_out(symbols, level))
        continue;
    return true;
}

static bool is_marked(struct thread thread, const struct frame *frame, uint32_t mark)
{
    const lanemask *marks = marks_at(thread.warp, frame->depth);
    return marks && marks[mark] & bit(thread.lane);
}

/* An instruction's results are marked as it is issued, but those of a call or a collective come later. */
static bool awaits_result(struct thread thread, const struct frame *frame, uint32_t index)
{
    struct level level, innermost;
    const struct path *path = thread_path(thread);
    if (!thread_level(thread, INNERMOST_RANK, &innermost) || !thread_level(thread, innermost_rank_in(frame), &level) ||
        (innermost.frame == frame && (!path || path->state == PATH_READY)))
        return false;
    const struct instruction *pending = symbols_in(thread.warp)->program->sites[level.pc].instruction;
    for (uint32_t i = 0; i < pending->result_count; i++)
        if (pending->operands[i].kind == OPERAND_REGISTER && pending->operands[i].index == index)
            return true;
    return false;
}

bool thread_register(struct thread thread, const struct frame *frame, uint32_t index, uint64_t *bits)
{
    struct lanes lanes = lanes_in(thread.warp, frame, thread.lane / LANES);
    *bits = read_lane(&lanes, thread.warp->block->grid->code->layouts[frame->routine].registers[index],
                      thread.lane % LANES);
    /* Registers start as zero, so any other value has been written. */
    return is_marked(thread, frame, index) && (*bits || !awaits_result(thread, frame, index));
}

const struct home *thread_home(struct thread thread, const struct level *level, const struct source_variable *variable)
{
    static const struct home none = {0};
    const struct home *homes = variable->homes.items, *reached = NULL;
    bool is_anywhere = false;
    for (uint32_t i = 0; i < variable->homes.count; i++) {
        is_anywhere |= homes[i].first_pc <= level->pc && level->pc < homes[i].end_pc;
        if (homes[i].first_pc == level->pc ||
            ((!reached || reached->first_pc != level->pc) && is_marked(thread, level->frame, variable->first_mark + i)))
            reached = &homes[i];
    }
    return reached && !is_anywhere ? &none : reached;
}

static bool read_local(struct thread thread, uint64_t offset, char *bytes, uint64_t size)
{
    if (offset + size > thread.warp->local_used)
        return false;
    for (uint32_t i = 0; i < size; i++)
        bytes[i] = *local_byte(&thread.warp->halves[thread.lane / LANES], thread.lane % LANES, (uint32_t)offset + i);
    return true;
}

static bool read_within(const char *start, uint64_t limit, uint64_t offset, void *bytes, uint64_t size)
{
    if (offset > limit || size > limit - offset)
        return false;
    memcpy(bytes, start + offset, size);
    return true;
}

bool thread_read(const struct grid *grid, struct thread thread, uint64_t address, void *bytes, uint64_t size)
{
    struct address at = resolve_generic(address);
    if (at.space == SPACE_LOCAL)
        return thread.warp && read_local(thread, at.offset, bytes, size);
    if (at.space == SPACE_SHARED)
        return thread.warp && read_within(thread.warp->block->shared, grid->shared_bytes, at.offset, bytes, size);
    if (at.space == SPACE_PARAM)
        return read_within(grid->params, grid->param_bytes, at.offset, bytes, size);
    const struct allocation *allocation = memory_find(grid->memory, address);
    return allocation && read_within(allocation->host, allocation->size, address - allocation->address, bytes, size);
}
