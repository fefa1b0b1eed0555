/* Calls: a new frame's local memory is undefined, and arguments and results carry their marks with them. */
#include <string.h>

#include "sim/check/state.h"

static void *enlarged(struct arena *arena, const void *items, size_t old_bytes, size_t bytes)
{
    void *larger = arena_alloc(arena, bytes);
    return items ? memcpy(larger, items, old_bytes) : larger;
}

void frame_reserve(struct checked_launch *launch, struct checked_warp *warp, const struct frame *frame)
{
    struct arena *arena = &launch->arena;
    struct scratch *local = &warp->local;
    size_t old = local->words, rows = divide_up(frame->local_top, WORD_BYTES);
    if (rows * LANES <= old)
        return;
    size_t words = max_u64(rows * LANES, 2 * old);
    local->undefined = enlarged(arena, local->undefined, old * sizeof(uint32_t), words * sizeof(uint32_t));
    if (local->origins)
        local->origins = enlarged(arena, local->origins, old * sizeof(struct origin), words * sizeof(struct origin));
    warp->local_pointers = enlarged(arena, warp->local_pointers, old / LANES * sizeof(struct pointers),
                                    words / LANES * sizeof(struct pointers));
    local->words = words;
}

void frame_prepare(struct checked_launch *launch, struct checked_warp *warp, const struct frame *frame, uint32_t lanes)
{
    if (frame->depth == warp->frames.count) {
        struct marks *registers = ARENA_NEW(&launch->arena, struct marks, launch->most_marks);
        LIST_ADD(&launch->arena, warp->frames)->registers = registers;
    }
    struct marks *registers = warp->frames.items[frame->depth].registers;
    for (struct marks *marks = registers + launch->mark_counts[frame->routine]; marks-- > registers;) {
        marks->doubtful &= ~lanes;
        marks->pointers.lanes &= ~lanes;
    }
    size_t end = divide_up(frame->local_top, WORD_BYTES);
    frame_reserve(launch, warp, frame);
    for (size_t row = divide_up(frame->local_base, WORD_BYTES); row < end; row++) {
        warp->local_pointers[row].lanes &= ~lanes;
        FOR_EACH_BIT (lane, lanes == ALL_LANES ? 1 : lanes)
            scratch_forget(&warp->local, row * LANES + lane, lanes == ALL_LANES ? LANES : 1);
    }
}

/* An argument, parameter or result in one frame: an immediate, a register, or words of local memory. */
struct value {
    struct checked_warp *warp;
    struct marks *marks;
    bool is_local;
    uint32_t row, words;
};

static struct value value_in(const struct checked_launch *launch, struct checked_warp *warp, const struct frame *frame,
                             struct place place, struct operand operand)
{
    if (place.bank != BANK_LOCAL) {
        bool has_marks = mark_index(place) < launch->mark_counts[frame->routine];
        return (struct value){warp, has_marks ? marks_at(warp->frames.items[frame->depth].registers, place) : NULL,
                              .words = place.class == SLOT_64 ? 2 : 1};
    }
    uint64_t bytes = launch->program->module->variables.items[operand.index]->size;
    return (struct value){warp, NULL, true, (frame->local_base + place.offset) / WORD_BYTES,
                          divide_up(bytes, WORD_BYTES)};
}

static struct doubt doubt_in(const struct value *value, uint32_t lane, uint32_t word)
{
    if (word < value->words && value->is_local)
        return scratch_get(&value->warp->local, (size_t)(value->row + word) * LANES + lane);
    if (word >= value->words || !value->marks || !(value->marks->doubtful & bit(lane)))
        return (struct doubt){0};
    return (struct doubt){(uint32_t)(value->marks->doubts[lane].bits >> 32 * word), value->marks->doubts[lane].origin};
}

static struct pointers *pointers_in(const struct value *value, uint32_t word)
{
    if (value->is_local)
        return word < value->words ? &value->warp->local_pointers[value->row + word] : NULL;
    return value->marks && !word ? &value->marks->pointers : NULL;
}

/* A register's doubt needs an origin, so one that has none is dropped. */
static void copy_to_register(struct checked_launch *launch, struct marks *to, const struct value *from, uint32_t lane)
{
    struct doubt low = doubt_in(from, lane, 0), high = doubt_in(from, lane, 1);
    struct origin origin = low.bits ? low.origin : high.origin;
    marks_set_doubt(launch, to, lane, (struct doubt){origin.site ? high.bits << 32 | low.bits : 0, origin});
}

static void copy_marks(struct checked_launch *launch, struct value to, struct value from, uint32_t lanes)
{
    for (uint32_t word = 0; word < to.words; word++) {
        const struct pointers *pointers = pointers_in(&from, word);
        if (pointers_in(&to, word))
            pointers_assign(pointers_in(&to, word), pointers ? *pointers : (struct pointers){0}, lanes);
        FOR_EACH_BIT (lane, to.is_local ? lanes : 0)
            scratch_put(launch, &to.warp->local, (size_t)(to.row + word) * LANES + lane, UINT32_MAX,
                        doubt_in(&from, lane, word));
    }
    FOR_EACH_BIT (lane, to.marks ? lanes : 0)
        copy_to_register(launch, to.marks, &from, lane);
}

static struct value operand_of_call(const struct checked_launch *launch, struct checked_warp *warp,
                                    const struct frame *frame, const struct op *call, uint32_t operand)
{
    return value_in(launch, warp, frame, call->extra[operand], call->instruction->operands[operand]);
}

void frame_exchange(struct checked_launch *launch, struct checked_warp *warp, const struct frame *callee,
                    uint32_t lanes, bool returning)
{
    const struct op *call = &launch->grid->code->ops[callee->call_pc];
    const struct frame_layout *layout = &launch->grid->code->layouts[callee->routine];
    const struct function *function = launch->program->routines.items[callee->routine].function;
    uint32_t results = call->instruction->result_count;
    for (uint32_t i = 0; returning && i < results; i++)
        copy_marks(launch, operand_of_call(launch, warp, callee->caller, call, i),
                   value_in(launch, warp, callee, layout->results[i], function->results.items[i]), lanes);
    for (uint32_t i = 0; !returning && i < function->params.count; i++)
        copy_marks(launch, value_in(launch, warp, callee, layout->params[i], function->params.items[i]),
                   operand_of_call(launch, warp, callee->caller, call, results + 1 + i), lanes);
}

/* The values are in a local array, among gaps that nothing has written and that so have no origin. */
static void check_printed_values(const struct visit *visit, struct value argument)
{
    const struct pointers *pointers = pointers_in(&argument, 0);
    if (!pointers || pointers->array >= visit->launch->arrays.count)
        return;
    const struct declared_array *array = &visit->launch->arrays.items[pointers->array];
    struct value values = {visit->warp, NULL, true, (pointers->frame_base + array->start) / WORD_BYTES,
                           array->space == SPACE_LOCAL ? array->size / WORD_BYTES : 0};
    FOR_EACH_BIT (lane, pointers->lanes & visit->lanes) {
        for (uint32_t word = 0; word < values.words; word++) {
            struct doubt doubt = doubt_in(&values, lane, word);
            if (doubt.bits && doubt.origin.site)
                report_doubt(visit, lane, doubt.origin, "is printed");
        }
    }
}

void check_call(const struct visit *visit)
{
    struct checked_launch *launch = visit->launch;
    const struct instruction *call = visit->op->instruction;
    const struct operand *callee = source_of(call, 0);
    forbid_doubts(visit, operand_marks(visit, call->result_count), UINT64_MAX, "is called");
    enum builtin builtin = callee->kind == OPERAND_FUNCTION
                               ? builtin_of(launch->program->module->functions.items[callee->index])
                               : BUILTIN_NONE;
    if (builtin == BUILTIN_PRINTF || builtin == BUILTIN_OPENCL_PRINTF)
        check_printed_values(visit,
                             operand_of_call(launch, visit->warp, visit->frame, visit->op, call->result_count + 2));
    for (uint32_t i = 0; builtin && i < call->result_count; i++)
        copy_marks(launch, operand_of_call(launch, visit->warp, visit->frame, visit->op, i), (struct value){0},
                   visit->lanes);
}
