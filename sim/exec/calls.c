/* Calls, returns and the frames and local memory that they use. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/exec/control.h"
#include "sim/exec/fault.h"
#include "sim/exec/observer.h"

enum { REGISTER_ALIGNMENT = 64, MAX_BUILTIN_ARGUMENTS = 10 /* of 8 bytes; a larger one takes two */ };

struct frame *frame_create(const struct warp *warp, uint32_t routine)
{
    size_t bytes = warp->block->grid->code->layouts[routine].register_bytes;
    struct frame *frame = calloc(1, sizeof *frame + REGISTER_ALIGNMENT + bytes * warp->half_count);
    if (!frame)
        return NULL;
    char *registers = (char *)(frame + 1) + -(uintptr_t)(frame + 1) % REGISTER_ALIGNMENT;
    frame->routine = routine;
    for (uint32_t half = 0; half < warp->half_count; half++)
        frame->registers[half] = registers + half * bytes;
    return frame;
}

void frame_leave(struct frame *frame, lanemask lanes)
{
    frame->lanes &= ~lanes;
    if (!frame->lanes)
        free(frame);
}

/* What a thread has not yet used is zero, whichever block had the memory before. */
bool reserve_local_memory(struct warp *warp, uint32_t bytes)
{
    if (bytes <= warp->local_used)
        return true;
    uint32_t capacity = bytes > warp->local_capacity ? max_u64(bytes, 2 * warp->local_capacity) : warp->local_capacity;
    for (uint32_t half = 0; half < warp->half_count; half++) {
        char *local = warp->halves[half].local;
        if (capacity != warp->local_capacity && !(local = realloc(local, (size_t)capacity * LANES)))
            return false;
        memset(local + (size_t)warp->local_used * LANES, 0, (size_t)(bytes - warp->local_used) * LANES);
        warp->halves[half].local = local;
    }
    warp->local_capacity = capacity;
    warp->local_used = bytes;
    return true;
}

/* A lane's stack pointer is where its last allocation ends, and 0 before the first. The frame grows to the highest. */
bool allocate_on_stack(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    enum { POINTER, NEW_TOP, OLD_TOP, SIZE, ALIGNMENT, LEAST_ALIGNMENT = 16 };
    struct warp *warp = lanes->warp;
    struct frame *frame = warp->current->frame;
    const struct routine *routine = &warp->block->grid->code->program->routines.items[frame->routine];
    uint64_t floor = frame->local_base + routine->function->frame_bytes;
    FOR_EACH_BIT (lane, mask) {
        uint64_t asked = op->instruction->operand_count > ALIGNMENT ? read_lane(lanes, op->places[ALIGNMENT], lane) : 0;
        uint64_t start =
            round_up(max_u64(floor, read_lane(lanes, op->places[OLD_TOP], lane)), max_u64(asked, LEAST_ALIGNMENT));
        uint64_t top = start + min_u64(read_lane(lanes, op->places[SIZE], lane), UINT32_MAX);
        if (top > MAX_LOCAL_BYTES)
            return report_fault(lanes, op, lane, DIAG_STACK_OVERFLOW,
                                "stack overflow: alloca takes this thread past 512 KiB; allocate less");
        frame->local_top = max_u64(frame->local_top, round_up(top, sizeof(uint32_t)));
        write_lane(lanes, op->places[POINTER], lane, start);
        write_lane(lanes, op->places[NEW_TOP], lane, top);
    }
    for (uint32_t half = 0; half < warp->half_count; half++)
        warp->halves[half].local_top = frame->local_top;
    return reserve_local_memory(warp, frame->local_top) || diag_no_memory(&warp->block->runner->fault);
}

/* An argument, parameter or result in one frame: a register, an immediate or a .param variable. */
struct value {
    struct lanes lanes;
    struct place place;
    uint32_t words;
};

static struct value value_in(const struct warp *warp, const struct frame *frame, uint32_t half, struct place place,
                             struct operand operand)
{
    const struct module *module = warp->block->grid->code->program->module;
    uint64_t bytes = place.bank == BANK_LOCAL ? module->variables.items[operand.index]->size
                     : place.class == SLOT_64 ? 8
                                              : 4;
    return (struct value){lanes_in(warp, frame, half), place, (uint32_t)divide_up(bytes, 4)};
}

static uint32_t *word_of(const struct value *value, uint32_t lane, uint32_t word)
{
    return (uint32_t *)local_byte(&value->lanes, lane, value->lanes.local_base + value->place.offset + 4 * word);
}

static uint64_t read_scalar(const struct value *value, uint32_t lane)
{
    if (value->place.bank != BANK_LOCAL)
        return read_lane(&value->lanes, value->place, lane);
    return (value->words > 0 ? *word_of(value, lane, 0) : 0) |
           (uint64_t)(value->words > 1 ? *word_of(value, lane, 1) : 0) << 32;
}

static void write_scalar(struct value *value, uint32_t lane, uint64_t bits)
{
    if (value->place.bank != BANK_LOCAL)
        write_lane(&value->lanes, value->place, lane, bits);
    else
        for (uint32_t word = 0; word < value->words && word < 2; word++)
            *word_of(value, lane, word) = (uint32_t)(bits >> 32 * word);
}

static void copy_value(struct value to, struct value from, uint32_t mask)
{
    if (to.place.bank != BANK_LOCAL || from.place.bank != BANK_LOCAL) {
        FOR_EACH_BIT (lane, mask)
            write_scalar(&to, lane, read_scalar(&from, lane));
        return;
    }
    for (uint32_t word = 0; word < to.words && word < from.words; word++) {
        uint32_t *to_row = word_of(&to, 0, word), *from_row = word_of(&from, 0, word);
        FOR_EACH_BIT (lane, mask)
            to_row[lane] = from_row[lane];
    }
}

/* Arguments go from the caller's operands to the callee's parameters, and results the other way. */
static void exchange(const struct warp *warp, const struct frame *callee, lanemask lanes, bool returning)
{
    const struct code *code = warp->block->grid->code;
    const struct op *call = &code->ops[callee->call_pc];
    const struct function *function = code->program->routines.items[callee->routine].function;
    const struct frame_layout *layout = &code->layouts[callee->routine];
    const struct operand *formals = returning ? function->results.items : function->params.items;
    const struct place *places = returning ? layout->results : layout->params;
    uint32_t results = call->instruction->result_count;
    uint32_t first = returning ? 0 : results + 1, count = returning ? results : function->params.count;
    for (uint32_t half = 0; half < warp->half_count; half++) {
        for (uint32_t i = 0; i < count; i++) {
            struct value outer =
                value_in(warp, callee->caller, half, call->extra[first + i], call->instruction->operands[first + i]);
            struct value inner = value_in(warp, callee, half, places[i], formals[i]);
            copy_value(returning ? outer : inner, returning ? inner : outer, half_of(lanes, half));
        }
    }
}

static bool call_builtin(struct warp *warp, const struct op *op, lanemask enabled, enum builtin builtin)
{
    const struct instruction *call = op->instruction;
    const struct frame *frame = warp->current->frame;
    FOR_EACH_BIT (each, enabled) {
        uint32_t half = each / LANES, lane = each % LANES;
        uint64_t arguments[MAX_BUILTIN_ARGUMENTS] = {0}, result = 0;
        for (uint32_t i = 0, at = call->result_count + 1; at < call->operand_count; i++, at++) {
            struct value argument = value_in(warp, frame, half, op->extra[at], call->operands[at]);
            arguments[i] = read_scalar(&argument, lane);
            if (argument.words > 2)
                arguments[++i] = *word_of(&argument, lane, 2);
        }
        if (!execute_builtin(&warp->halves[half], op, lane, builtin, arguments, &result))
            return false;
        if (call->result_count) {
            struct value target = value_in(warp, frame, half, op->extra[0], call->operands[0]);
            write_scalar(&target, lane, result);
        }
    }
    warp->current->pc++;
    return true;
}

/* NO_INDEX after reporting a fault. */
static uint32_t find_routine(const struct lanes *lanes, const struct op *op, uint32_t lane, uint64_t address)
{
    const struct program *program = lanes->warp->block->grid->code->program;
    uint64_t index = (address - FUNCTION_WINDOW) / FUNCTION_SPACING;
    if (address % FUNCTION_SPACING || index >= program->module->functions.count) {
        report_fault(lanes, op, lane, DIAG_ILLEGAL_INSTRUCTION, "call to 0x%" PRIx64 ", which is not a function",
                     address);
        return NO_INDEX;
    }
    const struct function *function = program->module->functions.items[index];
    const struct instruction *call = op->instruction;
    uint32_t routine = program_routine_of(program, (uint32_t)index);
    if (routine == NO_INDEX || function->is_kernel)
        report_fault(lanes, op, lane, DIAG_ILLEGAL_INSTRUCTION, "'%s' cannot be called through a pointer: %s",
                     function->name, function->problem ? function->problem : "it is not a device function with a body");
    else if (function->params.count != source_count(call) - 1 || function->results.count < call->result_count)
        report_fault(lanes, op, lane, DIAG_ILLEGAL_INSTRUCTION, "the call does not match the parameters of '%s'",
                     function->name);
    else
        return routine;
    return NO_INDEX;
}

static bool enter(struct warp *warp, const struct op *op, struct path *path, uint32_t routine)
{
    const struct routine *callee = &warp->block->grid->code->program->routines.items[routine];
    struct frame *caller = path->frame;
    uint32_t base = round_up(caller->local_top, callee->function->frame_alignment);
    uint32_t top = base + callee->function->frame_bytes, lane = lowest_bit(path->mask);
    if (top > MAX_LOCAL_BYTES || caller->depth == MAX_CALL_DEPTH)
        return report_fault(&warp->halves[lane / LANES], op, lane % LANES, DIAG_STACK_OVERFLOW,
                            "stack overflow: a thread may nest %d calls, in 512 KiB; is a recursion endless?",
                            MAX_CALL_DEPTH);
    struct frame *frame = reserve_local_memory(warp, top) ? frame_create(warp, routine) : NULL;
    if (!frame)
        return diag_no_memory(&warp->block->runner->fault);
    frame->caller = caller;
    frame->call_pc = path->pc;
    frame->depth = caller->depth + 1;
    frame->local_base = base;
    frame->local_top = top;
    frame->lanes = path->mask;
    exchange(warp, frame, path->mask, false);
    NOTIFY(warp->block->grid, frame_entered, warp, frame);
    path->frame = frame;
    path->pc = callee->first_pc;
    return true;
}

bool execute_call(struct warp *warp, const struct op *op, lanemask enabled)
{
    const struct operand *callee = source_of(op->instruction, 0);
    struct place pointer = op->extra[op->instruction->result_count];
    struct path *path = warp->current;
    if (callee->kind == OPERAND_FUNCTION) {
        enum builtin builtin = builtin_of(warp->block->grid->code->program->module->functions.items[callee->index]);
        if (builtin)
            return call_builtin(warp, op, enabled, builtin);
    }
    for (lanemask left = enabled, same; left; left &= ~same) {
        uint32_t first = lowest_bit(left);
        uint64_t address = read_lane(&warp->halves[first / LANES], pointer, first % LANES);
        same = callee->kind == OPERAND_FUNCTION ? left : 0;
        FOR_EACH_BIT (lane, left & ~same)
            same |= (lanemask)(read_lane(&warp->halves[lane / LANES], pointer, lane % LANES) == address) << lane;
        uint32_t routine = find_routine(&warp->halves[first / LANES], op, first % LANES, address);
        bool whole = same == path->mask;
        if (routine == NO_INDEX || (!whole && !path_meet_at(warp, path, path->pc + 1)) ||
            !enter(warp, op, path_split(warp, path, same), routine))
            return false;
        if (whole)
            return true;
    }
    path->pc++;
    return true;
}

void execute_return(struct warp *warp, struct path *path)
{
    struct frame *frame = path->frame;
    exchange(warp, frame, path->mask, true);
    path->frame = frame->caller;
    path->pc = frame->call_pc + 1;
    frame_leave(frame, path->mask);
}
