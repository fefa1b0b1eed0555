/* From a line or a function's name to the instructions where a thread comes to it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/debug/session.h"

static bool ends_with(const char *text, const char *end, char separator)
{
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && !strcmp(text + length - end_length, end) &&
           (length == end_length || text[length - end_length - 1] == separator);
}

/* DWARF leaves out a function's namespace, and includes its template arguments. */
static bool is_called(const char *own, const char *wanted)
{
    const char *own_last = strrchr(own, ':'), *wanted_last = strrchr(wanted, ':');
    own = own_last && !strchr(own, '<') ? own_last + 1 : own;
    wanted = wanted_last && !strchr(wanted, '<') ? wanted_last + 1 : wanted;
    size_t length = strlen(wanted);
    return !strncmp(own, wanted, length) && (!own[length] || own[length] == '<');
}

uint32_t find_source_file(const struct module *module, const char *name)
{
    for (uint32_t i = 0; i < module->files.count; i++)
        if (ends_with(module->files.items[i].path, name, '/'))
            return module->files.items[i].number;
    return NO_INDEX;
}

static bool is_number(const char *text)
{
    return *text && strspn(text, "0123456789") == strlen(text) && strlen(text) < 10;
}

static const char *current_path(struct debugger *d)
{
    const struct program *program = d->launch->symbols->program;
    struct viewpoint view = focus_view(d);
    struct source_line line = view.level.frame ? view.level.line : line_of_instruction(program->sites->instruction);
    return module_source_path(program->module, d->next_listed.line ? d->next_listed.file : line.file);
}

struct location_spec parse_location(struct debugger *d, struct arena *arena, const char **text)
{
    char *word = arena_text(arena, *text, strcspn(*text, " \t"));
    char *colon = strrchr(word, ':'), *number = colon ? colon + 1 : word + (*word == '*');
    *text += strlen(word);
    *text += strspn(*text, " \t");
    if (!is_number(number)) {
        if (!isalpha((unsigned char)*word) && *word != '_')
            refuse(arena, "'%.200s' is no location; give LINE, FILE:LINE, ptx:LINE or a function's name", word);
        return (struct location_spec){.function = word};
    }
    struct location_spec spec = {.line = strtoul(number, NULL, 10)};
    if (colon) {
        *colon = '\0';
        spec.file = ends_with(word, "ptx", '.') ? NULL : word;
    } else if (*word != '*' && current_path(d)) {
        spec.file = arena_text(arena, current_path(d), strlen(current_path(d)));
    }
    return spec;
}

static bool is_in_file(const struct module *module, struct source_line line, const char *name)
{
    const char *path = line.line ? module_source_path(module, line.file) : NULL;
    return path && ends_with(path, name, '/');
}

static void lower_to(uint32_t *best, uint32_t line, uint32_t least)
{
    if (line >= least && line < *best)
        *best = line;
}

static void consider_line(const struct module *module, const struct location_spec *spec, struct source_line line,
                          uint32_t *best)
{
    if (line.line >= spec->line && line.line < *best && is_in_file(module, line, spec->file))
        *best = line.line;
}

/* A line without code stands for the next that has some, in any kernel. NO_INDEX if there is none. */
static uint32_t first_line_with_code(const struct module *module, const struct location_spec *spec)
{
    uint32_t best = NO_INDEX;
    for (uint32_t f = 0; f < module->functions.count; f++) {
        const struct function *function = module->functions.items[f];
        for (uint32_t i = 0; i < function->code.count; i++) {
            if (spec->file)
                consider_line(module, spec, function->code.items[i].innermost, &best);
            else
                lower_to(&best, function->code.items[i].line, spec->line);
        }
    }
    for (uint32_t i = 0; spec->file && i < module->inlined_calls.count; i++)
        consider_line(module, spec, module->inlined_calls.items[i].site, &best);
    return best;
}

bool module_has_location(struct arena *arena, const struct module *module, const struct location_spec *spec)
{
    for (uint32_t f = 0; spec->function && f < module->functions.count; f++) {
        const char *symbol = module->functions.items[f]->name;
        if (!strcmp(symbol, spec->function) || is_called(function_name(arena, symbol), spec->function))
            return true;
    }
    return !spec->function && first_line_with_code(module, spec) != NO_INDEX;
}

struct finder {
    struct arena *arena;
    const struct symbols *symbols;
    const struct location_spec *spec;
    uint32_t line;
    const struct source_scope **matches; /* by pc: the call in which it is at the location; or NULL */
    site_list sites;
};

static bool matches_level(const struct finder *f, const struct level *level)
{
    const struct program *program = f->symbols->program;
    const struct site *site = &program->sites[level->pc];
    const struct source_scope *function = level->scope->function;
    if (f->spec->function)
        return level->pc >= f->symbols->routines[site->routine].body_pc &&
               (is_called(function->name, f->spec->function) ||
                (!function->outer &&
                 !strcmp(program->routines.items[site->routine].function->name, f->spec->function)));
    return level->line.line == f->line && is_in_file(program->module, level->line, f->spec->file);
}

static const struct source_scope *match(const struct finder *f, uint32_t pc)
{
    struct level level = level_at(f->symbols, NULL, pc);
    const struct source_scope *outermost = NULL;
    do
        outermost = matches_level(f, &level) ? level.scope->function : outermost;
    while (level_go_out(f->symbols, &level));
    return outermost;
}

/* The compiler may have scattered a line or copied it. The sites are those that can be reached before any other. */
static void add_first_reached(struct finder *f, const struct routine *routine, const struct source_scope *function)
{
    const struct flow *flow = &routine->flow;
    bool *is_queued = ARENA_NEW(f->arena, bool, flow->block_count);
    index_list queue = {0};
    *LIST_ADD(f->arena, queue) = 0;
    is_queued[0] = true;
    while (queue.count) {
        const struct basic_block *block = &flow->blocks[queue.items[--queue.count]];
        uint32_t pc = routine->first_pc + block->first, end = routine->first_pc + block->end;
        while (pc < end && f->matches[pc] != function)
            pc++;
        if (pc < end)
            *LIST_ADD(f->arena, f->sites) = (struct break_site){pc, function};
        for (uint32_t i = 0; pc == end && i < block->successors.count; i++) {
            uint32_t next = block->successors.items[i];
            if (next < flow->block_count && !is_queued[next])
                *LIST_ADD(f->arena, queue) = next;
            if (next < flow->block_count)
                is_queued[next] = true;
        }
    }
    for (uint32_t pc = routine->first_pc; pc < routine->first_pc + routine->function->code.count; pc++)
        if (f->matches[pc] == function)
            f->matches[pc] = NULL;
}

/* On a function's first line, its parameters are not yet in place. */
static void skip_prologues(struct finder *f)
{
    for (uint32_t i = 0; i < f->sites.count; i++) {
        uint32_t *pc = &f->sites.items[i].pc;
        *pc = max_u64(*pc, f->symbols->routines[f->symbols->program->sites[*pc].routine].body_pc);
    }
}

site_list find_sites(struct arena *arena, const struct symbols *symbols, const struct location_spec *spec)
{
    const struct program *program = symbols->program;
    struct finder f = {arena, symbols, spec, .line = spec->function ? 0 : first_line_with_code(program->module, spec)};
    if (!spec->function && !spec->file) {
        for (uint32_t pc = 0; pc < program->size && !f.sites.count; pc++)
            if (program->sites[pc].instruction->line == f.line)
                *LIST_ADD(arena, f.sites) = (struct break_site){pc, symbols->points[pc].scope->function};
        return f.sites;
    }
    /* DWARF has call sites that no .loc names. */
    for (uint32_t pc = 0; spec->file && pc < program->size; pc++)
        for (struct level level = level_at(symbols, NULL, pc); level_go_out(symbols, &level);)
            consider_line(program->module, spec, level.line, &f.line);
    f.matches = ARENA_NEW(arena, const struct source_scope *, program->size);
    for (uint32_t pc = 0; pc < program->size; pc++)
        f.matches[pc] = match(&f, pc);
    for (uint32_t pc = 0; pc < program->size; pc++)
        if (f.matches[pc])
            add_first_reached(&f, &program->routines.items[program->sites[pc].routine], f.matches[pc]);
    skip_prologues(&f);
    return f.sites;
}
