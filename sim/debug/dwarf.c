/* Scopes and variables, from the DWARF that nvcc -G and clang -g write. */
#include "sim/debug/dwarf.h"

#include <string.h>

#include "isa/bits.h"
#include "sim/debug/sections.h"

/* A register's number is its name, read as a big-endian integer. */
static uint32_t register_named(const struct dwarf_reader *r, uint64_t number)
{
    char name[sizeof number + 1] = "", *start = name + sizeof number;
    for (; number; number >>= 8)
        *--start = (char)number;
    return symbols_register(r->symbols, r->routine, start);
}

static struct home first_operation(const struct dwarf_reader *r, const Dwarf_Op *op)
{
    uint64_t variable = op->number - VARIABLE_ADDRESS;
    switch (op->atom) {
    case DW_OP_regx: return (struct home){HOME_REGISTER, .index = register_named(r, op->number)};
    case DW_OP_bregx: return (struct home){HOME_AT_REGISTER, register_named(r, op->number), .number = op->number2};
    case DW_OP_addr:
        return (struct home){HOME_AT_VARIABLE,
                             .index = variable < r->symbols->program->module->variables.count ? variable : NO_INDEX};
    case DW_OP_const1u ... DW_OP_consts: return (struct home){HOME_CONSTANT, .number = op->number};
    case DW_OP_lit0 ... DW_OP_lit31: return (struct home){HOME_CONSTANT, .number = op->atom - DW_OP_lit0};
    default: return (struct home){0};
    }
}

/* Anything more involved than these compilers write counts as optimized out. */
static struct home read_home(const struct dwarf_reader *r, const Dwarf_Op *ops, size_t count)
{
    struct home home = count ? first_operation(r, ops) : (struct home){0};
    for (size_t i = 1; i < count; i++) {
        if (ops[i].atom == DW_OP_plus_uconst && home.kind >= HOME_AT_REGISTER)
            home.number += ops[i].number;
        else if (ops[i].atom != DW_OP_stack_value || home.kind != HOME_CONSTANT)
            home.kind = HOME_NONE;
    }
    return home.index == NO_INDEX ? (struct home){0} : home;
}

/* NO_INDEX unless it is in the routine in hand, or just after it. */
static uint32_t pc_at(const struct dwarf_reader *r, uint64_t address)
{
    if (r->routine == NO_INDEX)
        return NO_INDEX;
    const struct routine *routine = &r->symbols->program->routines.items[r->routine];
    return address - CODE_ADDRESS - routine->first_pc <= routine->function->code.count ? address - CODE_ADDRESS
                                                                                       : NO_INDEX;
}

static void note_moves(struct dwarf_reader *r, struct source_variable *variable)
{
    const struct program *program = r->symbols->program;
    variable->first_mark = r->symbols->routines[r->routine].mark_count;
    r->symbols->routines[r->routine].mark_count += variable->homes.count;
    for (uint32_t i = 0; i < variable->homes.count; i++) {
        uint32_t pc = variable->homes.items[i].first_pc;
        if (pc < program->size && program->sites[pc].routine == r->routine)
            *LIST_ADD(r->arena, r->symbols->points[pc].moves) = (struct move){variable, i};
    }
}

static void read_homes(struct dwarf_reader *r, Dwarf_Die *entry, struct source_variable *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr base = 0, start = 0, end = 0;
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    Dwarf_Word constant = 0;
    if (!dwarf_formudata(dwarf_attr_integrate(entry, DW_AT_const_value, &attribute), &constant))
        *LIST_ADD(r->arena, variable->homes) = (struct home){HOME_CONSTANT, .number = constant};
    if (variable->homes.count || !dwarf_attr(entry, DW_AT_location, &attribute))
        return;
    for (ptrdiff_t at = 0; (at = dwarf_getlocations(&attribute, at, &base, &start, &end, &ops, &count)) > 0;) {
        struct home home = read_home(r, ops, count);
        home.first_pc = pc_at(r, start);
        home.end_pc = pc_at(r, end);
        bool is_ranged = home.first_pc != NO_INDEX && home.end_pc != NO_INDEX;
        variable->moves |= is_ranged;
        if (is_ranged || end == UINT64_MAX)
            *LIST_ADD(r->arena, variable->homes) = home;
    }
    if (variable->moves)
        note_moves(r, variable);
}

static void read_variable(struct dwarf_reader *r, Dwarf_Die *entry, struct source_scope *scope)
{
    struct source_variable *variable = ARENA_NEW(r->arena, struct source_variable, 1);
    *variable = (struct source_variable){entry_name(r, entry), entry_datatype(r, entry),
                                         dwarf_tag(entry) == DW_TAG_formal_parameter, .space = entry_space(entry)};
    read_homes(r, entry, variable);
    if (variable->name && (variable->homes.count || r->routine != NO_INDEX))
        *LIST_ADD(r->arena, scope->variables) = variable;
}

/* The __shared__ and static variables of a function that is also inlined are described once, with its origin. */
static void read_static_variables(struct dwarf_reader *r, Dwarf_Die *entry, struct source_scope *scope)
{
    Dwarf_Attribute reference;
    Dwarf_Die origin;
    if (dwarf_formref_die(dwarf_attr(entry, DW_AT_abstract_origin, &reference), &origin))
        FOR_EACH_CHILD (child, &origin)
            if (dwarf_tag(&child) == DW_TAG_variable && dwarf_hasattr(&child, DW_AT_location))
                read_variable(r, &child, scope);
}

static void read_children(struct dwarf_reader *r, Dwarf_Die *entry, struct source_scope *scope);

static void read_scope(struct dwarf_reader *r, Dwarf_Die *entry, const struct source_scope *outer, const char *name)
{
    struct source_scope *scope = scope_create(r->arena, outer, name);
    scope->result = name ? entry_datatype(r, entry) : NULL;
    scope->call_site = (struct source_line){r->file_base + entry_number(entry, DW_AT_call_file, 0),
                                            entry_number(entry, DW_AT_call_line, 0)};
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        for (uint32_t pc = pc_at(r, start); pc_at(r, end) != NO_INDEX && pc < pc_at(r, end); pc++)
            r->symbols->points[pc].scope = scope;
    read_static_variables(r, entry, scope);
    read_children(r, entry, scope);
}

static const char *name_of_function(struct dwarf_reader *r, Dwarf_Die *entry)
{
    const char *name = entry_name(r, entry);
    return name ? name : "??";
}

static void read_routine(struct dwarf_reader *r, Dwarf_Die *entry)
{
    Dwarf_Addr start = 0;
    uint32_t outer_routine = r->routine;
    if (dwarf_lowpc(entry, &start) || start - CODE_ADDRESS >= r->symbols->program->size)
        return;
    r->routine = r->symbols->program->sites[start - CODE_ADDRESS].routine;
    r->symbols->routines[r->routine].has_variables = true;
    read_scope(r, entry, NULL, name_of_function(r, entry));
    r->routine = outer_routine;
}

static void read_child(struct dwarf_reader *r, Dwarf_Die *entry, struct source_scope *scope)
{
    switch (dwarf_tag(entry)) {
    case DW_TAG_variable:
    case DW_TAG_formal_parameter: read_variable(r, entry, scope); break;
    case DW_TAG_subprogram: read_routine(r, entry); break;
    case DW_TAG_lexical_block:
    case DW_TAG_inlined_subroutine:
        if (r->routine != NO_INDEX)
            read_scope(r, entry, scope, dwarf_tag(entry) == DW_TAG_lexical_block ? NULL : name_of_function(r, entry));
        break;
    case DW_TAG_namespace:
    case DW_TAG_class_type:
    case DW_TAG_structure_type: read_children(r, entry, scope); break;
    default: break;
    }
}

static void read_children(struct dwarf_reader *r, Dwarf_Die *entry, struct source_scope *scope)
{
    if (++r->depth <= MAX_DWARF_DEPTH)
        FOR_EACH_CHILD (child, entry)
            read_child(r, &child, scope);
    r->depth--;
}

static void read_units(void *context)
{
    struct dwarf_reader *r = context;
    Dwarf_Die top;
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(r->dwarf, unit, &unit, NULL, NULL, &top, NULL);)
        read_children(r, &top, &r->symbols->globals);
}

void symbols_read_dwarf(struct arena *arena, struct symbols *symbols, struct text elf, uint32_t file_base)
{
    elf_version(EV_CURRENT);
    Elf *file = elf_memory((char *)elf.start, elf.length);
    struct dwarf_reader reader = {arena, symbols, dwarf_begin_elf(file, DWARF_C_READ, NULL), file_base,
                                  .routine = NO_INDEX};
    bool read = !reader.dwarf || arena_run(arena, arena->diag, read_units, &reader);
    dwarf_end(reader.dwarf);
    elf_end(file);
    if (!read)
        arena_abandon(arena);
}
