#include "sim/profile/listing.h"

#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"
#include "sim/report/build.h"

/* Lines without code are shown up to CONTEXT lines from one that has some, and all of them in a short gap. */
enum { CONTEXT = 1, SHORT_GAP = 6, INSTRUCTION_SIZE = 256 };

#define PTX_FILE NO_INDEX

struct placed {
    struct source_line at;
    uint32_t pc;
};

struct lister {
    struct arena *arena;
    const struct program *program;
    const struct sources *sources;
    LIST(uint32_t) files;
    LIST(struct placed) lines; /* `pc` is the first instruction's, or NO_INDEX */
    uint32_t *line_of;         /* by pc */
    const char **texts;        /* by pc */
};

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) : 0;
}

/* Inlined code counts where it was written if that is the user's own file, and otherwise where it was called. */
static struct source_line home_of(const struct sources *sources, const struct instruction *instruction)
{
    const struct source_text *outer = sources_file(sources, instruction->source.file);
    const struct source_text *inner = sources_file(sources, instruction->innermost.file);
    if (!outer)
        return (struct source_line){0};
    size_t folder = folder_length(outer->path);
    bool is_beside = inner && inner->lines.count && folder_length(inner->path) == folder &&
                     !memcmp(inner->path, outer->path, folder);
    return instruction->innermost.line && (inner == outer || is_beside) ? instruction->innermost : instruction->source;
}

/* Code that the compiler made up has line 0. It goes with the line before it or, at a function's start, after it. */
static void place_routine(const struct lister *lister, const struct routine *routine, struct placed *places)
{
    const struct function *function = routine->function;
    struct source_line last = {0};
    for (uint32_t i = 0; !last.line && i < function->code.count; i++)
        last = home_of(lister->sources, &function->code.items[i]);
    for (uint32_t i = 0, pc = routine->first_pc; i < function->code.count; i++, pc++) {
        struct source_line home = home_of(lister->sources, &function->code.items[i]);
        last = home.line ? home : last;
        places[pc] =
            (struct placed){last.line ? last : (struct source_line){PTX_FILE, function->code.items[i].line}, pc};
    }
}

static int compare_places(const void *left, const void *right)
{
    const struct placed *a = left, *b = right;
    if (a->at.file != b->at.file)
        return a->at.file < b->at.file ? -1 : 1;
    if (a->at.line != b->at.line)
        return a->at.line < b->at.line ? -1 : 1;
    return a->pc < b->pc ? -1 : a->pc > b->pc;
}

static void add_context(struct lister *lister, uint32_t file, uint64_t first, uint64_t end)
{
    for (uint64_t line = first; line < end; line++)
        if (sources_line(lister->sources, (struct source_line){file, line}))
            *LIST_ADD(lister->arena, lister->lines) = (struct placed){{file, line}, NO_INDEX};
}

static void add_lines(struct lister *lister, const struct placed *places, uint32_t count)
{
    for (const struct placed *place = places; place < places + count; place++) {
        struct source_line at = place->at;
        bool opens_file = place == places || place[-1].at.file != at.file;
        uint64_t previous = opens_file ? 0 : place[-1].at.line;
        if (opens_file)
            *LIST_ADD(lister->arena, lister->files) = at.file;
        if (!opens_file && at.line - previous <= SHORT_GAP + 1) {
            add_context(lister, at.file, previous + 1, at.line);
        } else {
            add_context(lister, at.file, previous + 1, opens_file ? 0 : previous + 1 + CONTEXT);
            add_context(lister, at.file, at.line - min_u64(at.line, CONTEXT), at.line);
        }
        if (opens_file || at.line != previous)
            *LIST_ADD(lister->arena, lister->lines) = *place;
        lister->line_of[place->pc] = lister->lines.count - 1;
    }
}

static json_t *files_json(const struct lister *lister, const char *ptx_path)
{
    json_t *files = json_array();
    for (uint32_t i = 0; i < lister->files.count; i++) {
        const struct source_text *text = sources_file(lister->sources, lister->files.items[i]);
        enum file_kind kind = !text ? FILE_PTX : text->lines.count ? FILE_SOURCE : FILE_MISSING;
        files = with_item(files, json_pack("[si]", text ? text->path : ptx_path, kind));
    }
    return files;
}

static json_t *lines_json(const struct lister *lister)
{
    json_t *lines = json_array();
    for (uint32_t i = 0, file = 0; i < lister->lines.count; i++) {
        struct placed line = lister->lines.items[i];
        file += i && lister->lines.items[i - 1].at.file != line.at.file;
        const char *text = line.at.file == PTX_FILE ? lister->texts[line.pc] : sources_line(lister->sources, line.at);
        lines = with_item(lines, json_pack("[iIs]", file, (json_int_t)line.at.line, text ? text : ""));
    }
    return lines;
}

static json_t *code_json(const struct lister *lister)
{
    json_t *code = json_array();
    for (uint32_t pc = 0; pc < lister->program->size; pc++) {
        const struct instruction *instruction = lister->program->sites[pc].instruction;
        bool is_fp64 = (instruction->type == TYPE_f64 || instruction->second_type == TYPE_f64) &&
                       kind_of(instruction) >= KIND_CONVERT && kind_of(instruction) <= KIND_COMPARE;
        code = with_item(code, json_pack("[iisibbi]", lister->line_of[pc], instruction->line, lister->texts[pc],
                                         kind_of(instruction), is_fp64, instruction->matrix != NULL,
                                         accesses_memory(instruction) ? access_bytes(instruction) : 0));
    }
    return code;
}

json_t *listing_json(struct arena *arena, const struct program *program, const struct sources *sources)
{
    struct lister lister = {arena, program, sources, .line_of = ARENA_NEW(arena, uint32_t, program->size),
                            .texts = ARENA_NEW(arena, const char *, program->size)};
    struct placed *places = ARENA_NEW(arena, struct placed, program->size);
    for (uint32_t i = 0; i < program->routines.count; i++)
        place_routine(&lister, &program->routines.items[i], places);
    qsort(places, program->size, sizeof *places, compare_places);
    add_lines(&lister, places, program->size);
    for (uint32_t pc = 0; pc < program->size; pc++) {
        char text[INSTRUCTION_SIZE];
        instruction_one_line(program->sites[pc].instruction, text, sizeof text);
        lister.texts[pc] = printable_text(arena, (struct text){text, strlen(text)});
    }
    const char *ptx_path = printable_text(arena, (struct text){program->module->name, strlen(program->module->name)});
    return json_pack("{sososo}", "files", files_json(&lister, ptx_path), "lines", lines_json(&lister), "code",
                     code_json(&lister));
}
