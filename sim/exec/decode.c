/* Gives every operand a place and every instruction a handler. */
#include "sim/exec/handlers.h"

enum { BYTES_32 = 4 * LANES, BYTES_64 = 8 * LANES, FRAME_ALIGNMENT = 64 };

struct decoder {
    struct arena *arena;
    struct code *code;
    const struct program *program;
    const uint64_t *addresses;
    LIST(uint64_t) constants;
    struct table constant_offsets; /* by value, tagged by class */
    /* Of the routine in hand */
    const struct routine *routine;
    struct slots slots;
    uint32_t class_start[SLOT_CLASSES], discard_offset;
};

uint64_t symbol_address(struct operand symbol, const uint64_t *addresses)
{
    if (symbol.kind == OPERAND_FUNCTION)
        return FUNCTION_WINDOW + (uint64_t)symbol.index * FUNCTION_SPACING + symbol.value;
    return addresses[symbol.index] + symbol.value;
}

static struct place constant_place(struct decoder *d, enum slot_class class, uint64_t value)
{
    uint64_t pair = class == SLOT_64 ? value : class == SLOT_32 ? (value << 32 | (uint32_t)value) : -value;
    struct text key = {(const char *)&pair, sizeof pair};
    const uint32_t *known = table_find(&d->constant_offsets, key, class);
    struct place place = {known ? *known : d->constants.count * sizeof pair, BANK_CONSTANTS, class, false};
    if (!known) {
        key.start = arena_text(d->arena, key.start, key.length);
        table_put(d->arena, &d->constant_offsets, key, class, place.offset);
        for (uint32_t i = 0; i < (class == SLOT_64 ? LANES : LANES / 2); i++)
            *LIST_ADD(d->arena, d->constants) = pair;
    }
    return place;
}

static struct place special_place(struct decoder *d, enum special id)
{
    struct code *code = d->code;
    uint32_t i = 0;
    enum variance variance = special_info[id].variance;
    bool wide = special_info[id].bits == 64;
    while (i < code->specials[variance].count && code->specials[variance].items[i].id != id)
        i++;
    if (i == code->specials[variance].count) {
        *LIST_ADD(d->arena, code->specials[variance]) = (struct special_slot){id, code->special_bytes};
        code->special_bytes += wide ? BYTES_64 : BYTES_32;
    }
    return (struct place){code->specials[variance].items[i].offset, BANK_SPECIALS, wide ? SLOT_64 : SLOT_32, false};
}

static struct place register_place(const struct decoder *d, uint32_t index)
{
    static const uint32_t slot_bytes[SLOT_CLASSES] = {sizeof(uint32_t), BYTES_32, BYTES_64};
    enum slot_class class = slot_class_of(d->routine->function->registers.items[index].type);
    return (struct place){d->class_start[class] + d->slots.slot[index] * slot_bytes[class], BANK_FRAME, class, false};
}

static const struct variable *variable_of(const struct decoder *d, struct operand operand)
{
    return d->program->module->variables.items[operand.index];
}

/* In the variable's own space; for one in a frame, from the frame's start. */
static uint64_t variable_address(const struct decoder *d, struct operand operand)
{
    const struct variable *variable = variable_of(d, operand);
    if (variable->space == SPACE_GLOBAL || variable->space == SPACE_CONST)
        return symbol_address(operand, d->addresses);
    return (variable->space == SPACE_SHARED ? program_shared_offset(d->program, operand.index) : variable->offset) +
           operand.value;
}

/* A function's parameters are in its frame, like its local variables. */
static enum space storage_of(const struct variable *variable)
{
    return variable->in_frame ? SPACE_LOCAL : variable->space;
}

static struct place place_of(struct decoder *d, struct operand operand)
{
    enum slot_class class = slot_class_of(operand.type);
    struct place place;
    switch (operand.kind) {
    case OPERAND_REGISTER: place = register_place(d, operand.index); break;
    case OPERAND_SPECIAL: place = special_place(d, operand.index); break;
    case OPERAND_IMMEDIATE: place = constant_place(d, class, operand.value); break;
    case OPERAND_VARIABLE: place = constant_place(d, class, variable_address(d, operand)); break;
    case OPERAND_FUNCTION: place = constant_place(d, class, symbol_address(operand, d->addresses)); break;
    default: place = (struct place){d->discard_offset, BANK_FRAME, class, false};
    }
    place.negated = operand.negated;
    return place;
}

/* In calls and parameter lists a variable stands for its contents. */
static const struct place *value_places(struct decoder *d, const struct operand *operands, uint32_t count)
{
    struct place *places = ARENA_NEW(d->arena, struct place, count);
    for (uint32_t i = 0; i < count; i++)
        places[i] = operands[i].kind == OPERAND_VARIABLE
                        ? (struct place){.offset = variable_of(d, operands[i])->offset, .bank = BANK_LOCAL}
                        : place_of(d, operands[i]);
    return places;
}

/* An address becomes a base, which is zero unless it is a register, and op->offset. */
static struct place decode_address(struct decoder *d, struct op *op, struct operand address)
{
    op->space = op->instruction->space;
    op->offset = address.value;
    if (address.kind == OPERAND_VARIABLE) {
        op->space = storage_of(variable_of(d, address));
        op->offset = variable_address(d, address);
        op->frame_relative = variable_of(d, address)->in_frame;
    } else if (op->space == SPACE_PARAM && !d->routine->function->is_kernel) {
        op->space = SPACE_LOCAL;
    }
    if (address.kind == OPERAND_REGISTER)
        return register_place(d, address.index);
    return constant_place(d, op->space == SPACE_SHARED || op->space == SPACE_LOCAL ? SLOT_32 : SLOT_64, 0);
}

static void decode_move(struct decoder *d, struct op *op)
{
    const struct instruction *instruction = op->instruction;
    const struct operand *source = source_of(instruction, 0);
    enum space space = instruction->space;
    if (source->kind == OPERAND_VARIABLE) {
        op->frame_relative = variable_of(d, *source)->in_frame;
        space = storage_of(variable_of(d, *source));
    }
    if (instruction->op != OP_mov)
        op->offset = instruction->op == OP_cvta ? window_of(space) : -window_of(space);
}

static bool polls(const struct decoder *d, const struct instruction *instruction)
{
    if (instruction->op == OP_nanosleep)
        return true;
    if (!is_strong_access(instruction) || !instruction->result_count)
        return false;
    const struct operand *result = instruction->operands;
    return instruction->elements > 1 || (result->kind == OPERAND_REGISTER && d->slots.lifetimes[result->index].is_read);
}

static void decode_flow(const struct decoder *d, struct op *op, uint32_t index)
{
    const struct flow *flow = &d->routine->flow;
    const struct basic_block *block = &flow->blocks[flow->block_of[index]];
    uint32_t first_pc = d->routine->first_pc;
    op->stretch_end = d->program->sites[first_pc + index].stretch_end;
    op->target = op->instruction->op == OP_bra ? first_pc + op->instruction->operands[0].index : NO_INDEX;
    op->meeting = block->meeting == NO_INDEX ? NO_INDEX : first_pc + flow->blocks[block->meeting].first;
    op->leaves_early = block->leaves_early;
}

static void decode_operands(struct decoder *d, struct op *op)
{
    const struct instruction *instruction = op->instruction;
    struct place *places = op->places;
    if (instruction->operand_count > OP_PLACES)
        op->extra = places = ARENA_NEW(d->arena, struct place, instruction->operand_count);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        bool is_address = has_address(instruction) && i == instruction->result_count;
        places[i] =
            is_address ? decode_address(d, op, instruction->operands[i]) : place_of(d, instruction->operands[i]);
        if (i < OP_PLACES)
            op->places[i] = places[i];
    }
}

/* Lanes can wait for each other only between stretches. */
static void mark_stretch_up_to(const struct op *ops, struct op *op)
{
    for (; op > ops && op[-1].stretch_end == op->stretch_end; op--)
        op->needs_whole_warp = true;
    op->needs_whole_warp = true;
}

static void decode_instruction(struct decoder *d, uint32_t index, enum vector_backend backend)
{
    const struct instruction *instruction = &d->routine->function->code.items[index];
    struct op *op = &d->code->ops[d->routine->first_pc + index];
    *op = (struct op){.instruction = instruction, .guarded = is_guarded(instruction), .polls = polls(d, instruction)};
    decode_flow(d, op, index);
    if (instruction->matrix)
        mark_stretch_up_to(d->code->ops, op);
    if (op->guarded) {
        op->guard_offset = register_place(d, instruction->guard.index).offset;
        op->guard_flip = instruction->guard.negated ? ALL_LANES : 0;
    }
    if (instruction->op == OP_call) {
        op->extra = value_places(d, instruction->operands, instruction->operand_count);
        return;
    }
    decode_operands(d, op);
    if (kind_of(instruction) == KIND_MOVE && source_count(instruction))
        decode_move(d, op);
    if (kind_of(instruction) <= KIND_COLLECTIVE)
        choose_handler(op, backend);
    op->plain_exit = instruction->op == OP_ret && !op->guarded && d->routine->function->is_kernel;
    if (instruction->op == OP_bar_sync && instruction->operand_count == 1 && !op->guarded &&
        instruction->operands[0].kind == OPERAND_IMMEDIATE && instruction->operands[0].value < CLUSTER_BARRIER)
        op->plain_barrier = (uint8_t)(instruction->operands[0].value + 1);
}

static void lay_out_frame(struct decoder *d, struct frame_layout *layout)
{
    const struct function *function = d->routine->function;
    d->slots = slots_allocate(d->arena, function, &d->routine->flow);
    if (d->program->stepping)
        slots_separate(&d->slots, function);
    d->class_start[SLOT_PREDICATE] = 0;
    d->class_start[SLOT_32] = round_up(d->slots.count[SLOT_PREDICATE] * sizeof(uint32_t), FRAME_ALIGNMENT);
    d->class_start[SLOT_64] = d->class_start[SLOT_32] + d->slots.count[SLOT_32] * BYTES_32;
    d->discard_offset = d->class_start[SLOT_64] + d->slots.count[SLOT_64] * BYTES_64;
    layout->register_bytes = d->discard_offset + BYTES_64;
    layout->params = value_places(d, function->params.items, function->params.count);
    layout->results = value_places(d, function->results.items, function->results.count);
    for (uint32_t r = 0; r < function->registers.count; r++)
        layout->needs_clearing |= d->slots.lifetimes[r].live_at_entry;
}

/* A replay must see the same bytes, even in registers that nothing has written. */
static void publish_registers(struct decoder *d, struct frame_layout *layout)
{
    uint32_t count = d->routine->function->registers.count;
    struct place *places = ARENA_NEW(d->arena, struct place, count);
    for (uint32_t r = 0; r < count; r++)
        places[r] = register_place(d, r);
    layout->registers = places;
    layout->needs_clearing = true;
}

struct code *code_decode(struct arena *arena, const struct program *program, const uint64_t *addresses,
                         enum vector_backend backend)
{
    struct code *code = ARENA_NEW(arena, struct code, 1);
    struct decoder d = {.arena = arena, .code = code, .program = program, .addresses = addresses};
    code->program = program;
    code->addresses = addresses;
    code->ops = ARENA_NEW(arena, struct op, program->size);
    code->layouts = ARENA_NEW(arena, struct frame_layout, program->routines.count);
    for (uint32_t r = 0; r < program->routines.count; r++) {
        d.routine = &program->routines.items[r];
        lay_out_frame(&d, &code->layouts[r]);
        if (program->stepping)
            publish_registers(&d, &code->layouts[r]);
        for (uint32_t i = 0; i < d.routine->function->code.count; i++)
            decode_instruction(&d, i, backend);
    }
    code->constants = (char *)d.constants.items;
    return code;
}
