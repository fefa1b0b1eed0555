#include "frontend/debug/script.h"

#include <stdlib.h>
#include <string.h>

#include "sim/debug/debugger.h"
#include "sim/file.h"

enum { MAX_SCRIPT_BYTES = 16 << 20 };

struct reading {
    struct script *script;
    const struct command_line *line;
    char *file; /* the one in hand */
};

static void add_lines(struct script *script, const char *text, struct location at)
{
    for (; *text; text += *text == '\n', at.line++) {
        text += strspn(text, " \t\r");
        size_t length = strcspn(text, "\r\n");
        if (length >= MAX_COMMAND_BYTES)
            arena_fail(&script->arena, DIAG_BAD_INPUT, at, "a command must be shorter than %d bytes",
                       MAX_COMMAND_BYTES);
        if (length && *text != '#') {
            struct script_line line = {arena_text(&script->arena, text, length), at};
            *LIST_ADD(&script->arena, script->lines) = line;
        }
        text += length + (text[length] == '\r');
    }
}

static void add_file(struct reading *r, const char *path)
{
    free(r->file);
    if (!(r->file = file_read_lines(path, MAX_SCRIPT_BYTES, r->script->arena.diag)))
        arena_abandon(&r->script->arena);
    add_lines(r->script, r->file, (struct location){path, 1, 0});
}

static void read_options(void *context)
{
    struct reading *r = context;
    for (size_t i = 0; i < r->line->option_count; i++) {
        const struct given_option *option = &r->line->options[i];
        if (strcmp(option->spec->name, "-x") == 0)
            add_file(r, option->value);
        else if (strcmp(option->spec->name, "-ex") == 0)
            add_lines(r->script, option->value, (struct location){0});
    }
}

bool script_read(struct script *script, const struct command_line *line, struct diag *diag)
{
    struct reading reading = {script, line, NULL};
    bool is_read = arena_run(&script->arena, diag, read_options, &reading);
    free(reading.file);
    return is_read;
}
