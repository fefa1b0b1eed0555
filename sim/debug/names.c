/* What a name means to a thread: first the source's variables, then CUDA's own, then the PTX's, then the buffers. */
#include "isa/names.h"

#include <string.h>

#include "sim/debug/value.h"

#define NOT_SET "not set yet"

enum { MAX_BASE_DEPTH = 8 };

static const struct program *program_of(const struct viewpoint *view)
{
    return view->grid->code->program;
}

static const struct symbols *symbols_for(const struct viewpoint *view)
{
    return program_of(view)->stepping->symbols;
}

static const struct function *function_of(const struct viewpoint *view)
{
    return program_of(view)->routines.items[view->level.frame->routine].function;
}

static struct value in_register(const struct viewpoint *view, uint32_t index, const struct datatype *type)
{
    struct value value = {.type = type};
    if (!thread_register(view->thread, view->level.frame, index, value.held))
        value.missing = NOT_SET;
    return value;
}

/* Compilers declare their integer registers as bits; in C most of them are signed. */
struct value value_of_register(const struct viewpoint *view, uint32_t index)
{
    enum type type = function_of(view)->registers.items[index].type;
    if (type == TYPE_b64)
        return in_register(view, index, number_datatype(TYPE_u64));
    return in_register(view, index,
                       type_info[type].class == CLASS_BITS ? integer_datatype(type_bytes(type), true)
                                                           : number_datatype(type));
}

static bool names_variable(const struct program *program, uint32_t index)
{
    for (uint32_t pc = 0; pc < program->size; pc++) {
        const struct instruction *instruction = program->sites[pc].instruction;
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            if (instruction->operands[i].kind == OPERAND_VARIABLE && instruction->operands[i].index == index)
                return true;
    }
    return false;
}

/* An array of unknown size in shared memory has what the launch gave it. */
static struct value in_variable(const struct viewpoint *view, uint32_t index, const struct datatype *type)
{
    const struct variable *variable = program_of(view)->module->variables.items[index];
    if (variable->in_frame && !view->level.frame)
        return (struct value){type, .missing = "gone with its thread"};
    if (variable->in_frame)
        return value_at(type, LOCAL_WINDOW + view->level.frame->local_base + variable->offset);
    if (variable->space == SPACE_PARAM)
        return value_at(type, PARAM_WINDOW + variable->offset);
    if (variable->space != SPACE_SHARED)
        return value_at(type, view->grid->code->addresses[index]);
    if (variable->is_extern && type->kind == DATA_ARRAY && type->target->size)
        type = array_datatype(view->arena, type->target, view->grid->dynamic_shared_bytes / type->target->size);
    uint32_t offset = program_shared_offset(program_of(view), index);
    if (!offset && !variable->is_extern && !names_variable(program_of(view), index))
        return (struct value){type, .missing = "not used by this kernel"};
    return value_at(type, SHARED_WINDOW + offset);
}

struct value value_of_ptx_variable(const struct viewpoint *view, uint32_t index)
{
    const struct variable *variable = program_of(view)->module->variables.items[index];
    const struct datatype *type = number_datatype(variable->type);
    bool is_array = variable->is_array || variable->size > type->size;
    return in_variable(view, index, is_array ? array_datatype(view->arena, type, variable->size / type->size) : type);
}

static struct value at_home(const struct viewpoint *view, const struct source_variable *variable,
                            const struct home *home)
{
    struct value value;
    switch (home->kind) {
    case HOME_CONSTANT: return value_of(variable->type, home->number);
    case HOME_REGISTER: return in_register(view, home->index, variable->type);
    case HOME_AT_REGISTER:
        value = in_register(view, home->index, variable->type);
        return value.missing ? value
                             : value_at(variable->type, window_of(variable->space) + value.held[0] + home->number);
    case HOME_AT_VARIABLE:
        value = in_variable(view, home->index, variable->type);
        value.address += home->number;
        /* Until the prologue has run, this is what some earlier call left. */
        if (value.in_memory && program_of(view)->module->variables.items[home->index]->space == SPACE_LOCAL &&
            view->level.pc < symbols_for(view)->routines[view->level.frame->routine].body_pc)
            value.missing = NOT_SET;
        return value;
    default: return (struct value){variable->type, .missing = "optimized out"};
    }
}

struct value value_of_variable(const struct viewpoint *view, const struct source_variable *variable)
{
    if (!variable->moves)
        return at_home(view, variable, variable->homes.count ? variable->homes.items : &(struct home){0});
    const struct home *home = thread_home(view->thread, &view->level, variable);
    return home ? at_home(view, variable, home) : (struct value){variable->type, .missing = NOT_SET};
}

static bool find_member_within(const struct viewpoint *view, struct value record, const char *name, uint32_t depth,
                               struct value *found)
{
    for (uint32_t i = 0; depth && record.type->kind == DATA_RECORD && i < record.type->members.count; i++) {
        const struct member *member = &record.type->members.items[record.type->members.count - 1 - i];
        *found = value_member(view, record, member);
        if (member->name ? !strcmp(member->name, name) : find_member_within(view, *found, name, depth - 1, found))
            return true;
    }
    return false;
}

bool find_member(const struct viewpoint *view, struct value record, const char *name, struct value *found)
{
    return find_member_within(view, record, name, MAX_BASE_DEPTH, found);
}

/* Of two that have the name, the one with a home. */
static bool find_in_scope(const struct viewpoint *view, const struct source_scope *scope, const char *name,
                          struct value *found)
{
    const struct source_variable *best = NULL;
    for (uint32_t i = 0; i < scope->variables.count; i++)
        if ((!best || !best->homes.count) && !strcmp(scope->variables.items[i]->name, name))
            best = scope->variables.items[i];
    if (best)
        *found = value_of_variable(view, best);
    return best;
}

static bool find_local(const struct viewpoint *view, const char *name, struct value *found)
{
    if (!view->level.frame)
        return false;
    for (const struct source_scope *scope = view->level.scope; scope; scope = scope->name ? NULL : scope->outer)
        if (find_in_scope(view, scope, name, found))
            return true;
    return false;
}

static bool find_in_this(const struct viewpoint *view, const char *name, struct value *found)
{
    struct value this;
    if (!find_local(view, "this", &this) || this.type->kind != DATA_POINTER)
        return false;
    struct datatype reference = *this.type;
    reference.kind = DATA_REFERENCE;
    this.type = &reference;
    return find_member(view, value_behind(view, this), name, found);
}

static bool find_global(const struct viewpoint *view, const char *name, struct value *found)
{
    const struct symbols *symbols = symbols_for(view);
    if (find_in_scope(view, &symbols->globals, name, found))
        return true;
    for (uint32_t t = 0; t < symbols->named_types.count; t++) {
        const struct datatype *type = symbols->named_types.items[t];
        for (uint32_t i = 0; type->kind == DATA_NUMBER && i < type->members.count; i++) {
            *found = value_of(type, type->members.items[i].offset);
            if (!strcmp(type->members.items[i].name, name))
                return true;
        }
    }
    return false;
}

static struct value index_value(struct dim3 index)
{
    return (struct value){&index_datatype, .held = {(uint64_t)index.y << 32 | index.x, index.z}};
}

static bool find_builtin(const struct viewpoint *view, const char *name, struct value *found)
{
    const struct warp *warp = view->thread.warp;
    const struct datatype *integer = number_datatype(TYPE_s32);
    if (!strcmp(name, "blockDim") || !strcmp(name, "%ntid"))
        *found = index_value(view->grid->block_size);
    else if (!strcmp(name, "gridDim") || !strcmp(name, "%nctaid"))
        *found = index_value(view->grid->size);
    else if (!strcmp(name, "warpSize"))
        *found = value_of(integer, LANES);
    else if (warp && (!strcmp(name, "threadIdx") || !strcmp(name, "%tid")))
        *found = index_value(thread_index(warp, view->thread.lane));
    else if (warp && (!strcmp(name, "blockIdx") || !strcmp(name, "%ctaid")))
        *found = index_value(warp->block->index);
    else if (warp && (!strcmp(name, "$lane") || !strcmp(name, "%laneid")))
        *found = value_of(integer, view->thread.lane % (*name == '$' ? MAX_WARP_SIZE : LANES));
    else if (warp && !strcmp(name, "$warp"))
        *found = value_of(integer, warp->index);
    else
        return false;
    return true;
}

static bool find_register(const struct viewpoint *view, const char *name, struct value *found)
{
    uint32_t index =
        view->level.frame ? symbols_register(symbols_for(view), view->level.frame->routine, name) : NO_INDEX;
    if (index != NO_INDEX)
        *found = value_of_register(view, index);
    return index != NO_INDEX;
}

/* What belongs to a function must be declared in the one at hand, or its offset would mean nothing. */
static bool is_in_sight(const struct viewpoint *view, uint32_t index)
{
    const struct variable *variable = program_of(view)->module->variables.items[index];
    if (variable->space == SPACE_SHARED)
        return names_variable(program_of(view), index);
    if (!variable->in_frame && variable->space != SPACE_PARAM)
        return true;
    if (variable->in_frame && !view->level.frame)
        return false;
    const struct function *function =
        variable->in_frame ? function_of(view) : program_of(view)->routines.items->function;
    return function->at.line <= variable->at.line &&
           variable->at.line <= function->code.items[function->code.count - 1].line;
}

static bool find_in_ptx(const struct viewpoint *view, const char *name, struct value *found)
{
    const struct module *module = program_of(view)->module;
    for (uint32_t v = 0; v < module->variables.count; v++) {
        const char *symbol = module->variables.items[v]->name;
        if ((!strcmp(symbol, name) || !strcmp(plain_variable_name(symbol), name)) && is_in_sight(view, v)) {
            *found = value_of_ptx_variable(view, v);
            return true;
        }
    }
    return false;
}

static bool find_buffer(const struct viewpoint *view, const char *name, struct value *found)
{
    const struct memory *memory = view->grid->memory;
    for (size_t i = 0; i < memory->count; i++) {
        if (memory->allocations[i]->name && !strcmp(memory->allocations[i]->name, name)) {
            *found =
                value_of(pointer_datatype(view->arena, &void_datatype, SPACE_GENERIC), memory->allocations[i]->address);
            return true;
        }
    }
    return false;
}

struct value value_of_name(const struct viewpoint *view, const char *name)
{
    static bool (*const finders[])(const struct viewpoint *, const char *, struct value *) = {
        find_local, find_builtin, find_in_this, find_global, find_register, find_in_ptx, find_buffer};
    struct value found;
    for (size_t i = 0; i < COUNT_OF(finders); i++)
        if (finders[i](view, name, &found))
            return found;
    if (!view->level.frame)
        refuse(view->arena, "there is no '%.200s' here: the thread has exited", name);
    if (*name == '%')
        refuse(view->arena, "%.200s uses no register %.200s", function_name(view->arena, function_of(view)->name),
               name);
    bool has_variables = symbols_for(view)->routines[view->level.frame->routine].has_variables;
    refuse(view->arena, "there is no '%.200s' here; %s", name,
           has_variables ? "'info locals' lists the variables" : "for the source's variables, compile with -G");
}
