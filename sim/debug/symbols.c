#include "sim/debug/symbols.h"

#include <string.h>

#include "isa/bits.h"
#include "isa/names.h"
#include "sim/debug/sections.h"

struct reading {
    struct arena *arena, scratch;
    struct symbols *symbols;
    const struct program *program;
    struct assembly assembly;
    struct table known_calls; /* by struct call_key; values index `calls` */
    LIST(const struct source_scope *) calls;
};

/* What tells one inlined call from another. */
struct call_key {
    const struct source_scope *outer;
    const char *symbol;
    struct source_line site;
};

struct source_line line_of_instruction(const struct instruction *instruction)
{
    if (instruction->innermost.line)
        return instruction->innermost;
    return instruction->source.line ? instruction->source : (struct source_line){PTX_FILE, instruction->line};
}

uint32_t symbols_register(const struct symbols *symbols, uint32_t routine, const char *name)
{
    const uint32_t *index = table_find(&symbols->registers, (struct text){name, strlen(name)}, routine);
    return index ? *index : NO_INDEX;
}

struct source_scope *scope_create(struct arena *arena, const struct source_scope *outer, const char *name)
{
    struct source_scope *scope = ARENA_NEW(arena, struct source_scope, 1);
    *scope = (struct source_scope){outer, name || !outer ? scope : outer->function, .name = name};
    scope->inlining = outer ? outer->function->inlining + (name != NULL) : 0;
    return scope;
}

const char *function_name(struct arena *arena, const char *symbol)
{
    char *name = arena_alloc(arena, 2 * strlen(symbol) + 1);
    plain_name(symbol, name);
    return name;
}

static void begin_routine(struct reading *r, uint32_t index)
{
    const struct routine *routine = &r->program->routines.items[index];
    const struct function *function = routine->function;
    const struct source_scope *scope = scope_create(r->arena, NULL, function_name(r->arena, function->name));
    for (uint32_t i = 0; i < function->code.count; i++)
        r->symbols->points[routine->first_pc + i].scope = scope;
    for (uint32_t i = 0; i < function->registers.count; i++) {
        const char *name = function->registers.items[i].name;
        if (symbols_register(r->symbols, index, name) == NO_INDEX)
            table_put(r->arena, &r->symbols->registers, (struct text){name, strlen(name)}, index, i);
    }
    r->symbols->routines[index] = (struct routine_symbols){false, routine->first_pc, function->registers.count};
}

static const struct source_scope *scope_of_call(struct reading *r, const struct source_scope *outer,
                                                const struct inlined_call *call)
{
    struct call_key key = {outer, sections_string(&r->assembly, call->name_label, call->name_offset), call->site};
    const uint32_t *known = table_find(&r->known_calls, (struct text){(const char *)&key, sizeof key}, 0);
    if (known)
        return r->calls.items[*known];
    struct source_scope *scope = scope_create(r->arena, outer, function_name(r->arena, key.symbol ? key.symbol : "??"));
    scope->call_site = call->site;
    struct text kept = {arena_text(&r->scratch, (const char *)&key, sizeof key), sizeof key};
    table_put(&r->scratch, &r->known_calls, kept, 0, r->calls.count);
    return *LIST_ADD(&r->scratch, r->calls) = scope;
}

/* Without DWARF, as after -lineinfo, each .loc says what it was inlined into. */
static void follow_inlined_calls(struct reading *r, uint32_t pc)
{
    enum { MAX_INLINING = 256 };
    const struct inlined_call *chain[MAX_INLINING];
    uint32_t count = 0;
    for (uint32_t call = r->program->sites[pc].instruction->inlined_call; call && count < MAX_INLINING;
         call = chain[count++]->caller)
        chain[count] = &r->program->module->inlined_calls.items[call - 1];
    while (count)
        r->symbols->points[pc].scope = scope_of_call(r, r->symbols->points[pc].scope, chain[--count]);
}

/* A function's first line may hold statements too. Compilers put a label before them, once the parameters are loaded;
 * clang may still have to store some. */
static uint32_t find_first_statement(const struct function *function, uint32_t line_end)
{
    const struct instruction *code = function->code.items;
    uint32_t loaded = 1, first = line_end;
    for (uint32_t i = 0; i < line_end && code[i].op != OP_call; i++)
        if (code[i].op == OP_ld && code[i].space == SPACE_PARAM)
            loaded = i + 1;
    for (uint32_t i = 0; i < function->labels.count; i++)
        if (function->labels.items[i].instruction >= loaded)
            first = min_u64(first, function->labels.items[i].instruction);
    while (first < line_end && code[first].op == OP_st)
        first++;
    return first;
}

/* The prologue is on the function's first line, outside its blocks, and has no branch. */
static uint32_t find_body(const struct symbols *symbols, const struct routine *routine)
{
    const struct instruction *code = routine->function->code.items;
    const struct code_point *points = symbols->points + routine->first_pc;
    uint32_t end = 0;
    while (end + 1 < routine->flow.blocks[0].end && points[end].scope == points->scope &&
           same_line(line_of_instruction(&code[end]), line_of_instruction(code)))
        end++;
    return routine->first_pc + find_first_statement(routine->function, end);
}

static void read_unit(struct reading *r, const struct section *first)
{
    r->assembly = sections_assemble(&r->scratch, r->program, first);
    symbols_read_dwarf(r->arena, r->symbols, sections_as_elf(&r->scratch, &r->assembly), first->file_base);
    for (uint32_t pc = 0; pc < r->program->size; pc++) {
        uint32_t routine = r->program->sites[pc].routine;
        if (!r->symbols->routines[routine].has_variables &&
            assembly_covers(&r->assembly, r->program->routines.items[routine].function->at))
            follow_inlined_calls(r, pc);
    }
}

static void read_with_scratch(void *context)
{
    struct reading *r = context;
    struct symbols *symbols = r->symbols;
    const struct module *module = r->program->module;
    for (uint32_t i = 0; i < module->sections.count; i = (uint32_t)(r->assembly.last - module->sections.items) + 1)
        read_unit(r, &module->sections.items[i]);
    for (uint32_t i = 0; i < r->program->routines.count; i++) {
        if (symbols->routines[i].has_variables)
            symbols->routines[i].body_pc = find_body(symbols, &r->program->routines.items[i]);
        symbols->most_marks = max_u64(symbols->most_marks, symbols->routines[i].mark_count);
    }
}

static void read_symbols(void *context)
{
    struct reading *r = context;
    struct symbols *symbols = r->symbols = ARENA_NEW(r->arena, struct symbols, 1);
    symbols->program = r->program;
    symbols->points = ARENA_NEW(r->arena, struct code_point, r->program->size);
    symbols->routines = ARENA_NEW(r->arena, struct routine_symbols, r->program->routines.count);
    for (uint32_t i = 0; i < r->program->routines.count; i++)
        begin_routine(r, i);
    if (arena_run(&r->scratch, r->arena->diag, read_with_scratch, r))
        r->program->stepping->symbols = symbols;
}

const struct symbols *symbols_of(const struct program *program, struct diag *diag)
{
    struct reading reading = {.arena = program->stepping->arena, .program = program};
    if (!program->stepping->symbols)
        arena_run(reading.arena, diag, read_symbols, &reading);
    arena_free(&reading.scratch);
    return program->stepping->symbols;
}
