/* Source lines and PTX. */
#include <string.h>

#include "sim/debug/session.h"

enum { LINES_LISTED = 10, MAX_INSTRUCTION_TEXT = 200 };

static const struct program *program_of(const struct debugger *d)
{
    return d->launch->symbols->program;
}

const char *file_name(const struct debugger *d, uint32_t file)
{
    const struct module *module = program_of(d)->module;
    const char *path = file == PTX_FILE ? module->name : module_source_path(module, file);
    return path ? base_name(path) : "??";
}

/* NULL if it cannot be read. */
static const char *source_text(struct debugger *d, struct source_line line)
{
    const struct module *module = program_of(d)->module;
    struct source_file file = {line.file, module_source_path(module, line.file)};
    if (file.path && !sources_add(&d->launch->sources, file, module->name, &d->error))
        arena_abandon(&d->scratch);
    return sources_line(&d->launch->sources, line);
}

void print_instruction(struct debugger *d, uint32_t pc, uint32_t marked_pc)
{
    const struct instruction *instruction = program_of(d)->sites[pc].instruction;
    char text[MAX_INSTRUCTION_TEXT];
    instruction_one_line(instruction, text, sizeof text);
    fprintf(d->out, "%s ptx:%-5u %s\n", pc == marked_pc ? "=>" : "  ", instruction->line, text);
}

static bool print_source_line(struct debugger *d, struct source_line line)
{
    const char *text = source_text(d, line);
    if (text)
        fprintf(d->out, "%-7u %s\n", line.line, text);
    return text;
}

void print_line(struct debugger *d, const struct level *level)
{
    if (level->line.file == PTX_FILE)
        print_instruction(d, level->pc, level->pc);
    else if (!print_source_line(d, level->line))
        fprintf(d->out, "%-7u in %s\n", level->line.line, file_name(d, level->line.file));
}

/* Each instruction comes after its source line, and a function's first after its name. */
static void list_instructions(struct debugger *d, uint32_t first, uint32_t end)
{
    const struct program *program = program_of(d);
    struct viewpoint view = focus_view(d);
    struct source_line previous = {0};
    end = min_u64(end, program->size);
    for (uint32_t pc = first; pc < end; pc++) {
        const struct routine *routine = &program->routines.items[program->sites[pc].routine];
        struct source_line line = line_of_instruction(program->sites[pc].instruction);
        if (pc == routine->first_pc)
            fprintf(d->out, "%s:\n", routine->function->name);
        if (!same_line(line, previous) && line.file != PTX_FILE)
            print_source_line(d, line);
        previous = line;
        print_instruction(d, pc, view.level.frame ? view.level.pc : NO_INDEX);
    }
    d->next_disassembled = end;
}

static uint32_t first_pc_at(struct debugger *d, const struct location_spec *spec, struct source_line *line)
{
    site_list sites = find_sites(&d->scratch, d->launch->symbols, spec);
    if (!sites.count)
        refuse(&d->scratch, "that is not in this kernel");
    *line = line_of_instruction(program_of(d)->sites[sites.items->pc].instruction);
    return sites.items->pc;
}

static uint32_t start_around(uint32_t middle, uint32_t least)
{
    return middle > least + LINES_LISTED / 2 ? middle - LINES_LISTED / 2 : least;
}

void do_disassemble(struct debugger *d, const char *arguments)
{
    uint32_t first = d->next_disassembled;
    if (*arguments) {
        struct location_spec spec = parse_location(d, &d->scratch, &arguments);
        expect_no_arguments(d, arguments);
        first = first_pc_at(d, &spec, &(struct source_line){0});
    } else if (!first) {
        struct viewpoint view = focus_view(d);
        first = view.level.frame
                    ? start_around(view.level.pc, program_of(d)->routines.items[view.level.frame->routine].first_pc)
                    : 0;
    }
    if (first >= program_of(d)->size)
        refuse(&d->scratch, "that was the last instruction");
    list_instructions(d, first, first + LINES_LISTED);
}

static struct source_line line_to_list(struct debugger *d, const char *text)
{
    struct viewpoint view = focus_view(d);
    struct source_line line =
        view.level.frame ? view.level.line : line_of_instruction(program_of(d)->sites->instruction);
    if (!*text)
        return line;
    struct location_spec spec = parse_location(d, &d->scratch, &text);
    expect_no_arguments(d, text);
    if (spec.function) {
        first_pc_at(d, &spec, &line);
        return line;
    }
    line = (struct source_line){spec.file ? find_source_file(program_of(d)->module, spec.file) : PTX_FILE, spec.line};
    if (spec.file && line.file == NO_INDEX)
        refuse(&d->scratch, "this module has no source file '%.200s'", spec.file);
    return line;
}

void do_list(struct debugger *d, const char *arguments)
{
    const char *comma = strchr(arguments, ',');
    const char *location = comma ? arena_text(&d->scratch, arguments, (size_t)(comma - arguments)) : arguments;
    struct source_line line = d->next_listed;
    if (*arguments || !line.line) {
        line = line_to_list(d, location);
        line.line = start_around(line.line + (comma ? LINES_LISTED / 2 : 0), 1);
    }
    if (line.file == PTX_FILE) {
        do_disassemble(d, location);
        return;
    }
    uint64_t last = optional_count(d, comma ? comma + 1 : "", (uint64_t)line.line + LINES_LISTED - 1);
    if (!source_text(d, (struct source_line){line.file, 1}))
        refuse(&d->scratch, "cannot read %s, where it was compiled or beside the PTX; 'disassemble' needs no source",
               file_name(d, line.file));
    if (!source_text(d, line))
        refuse(&d->scratch, "%s has no line %u", file_name(d, line.file), line.line);
    while (line.line <= last && print_source_line(d, line))
        line.line++;
    d->next_listed = line;
}

void restart_listing(struct debugger *d)
{
    d->next_listed = (struct source_line){0};
    d->next_disassembled = 0;
}
