#include "sim/report/source.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "isa/bits.h"
#include "sim/file.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { TAB_STOP = 4, MAX_CHARACTER_BYTES = 4, CONTINUATION_BITS = 6 };

/* Returns the length of the UTF-8 character at the start of the text, or 0 if none is there. */
static size_t decode(struct text text, uint32_t *character)
{
    static const uint32_t least[MAX_CHARACTER_BYTES + 1] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.start;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > text.length)
        return 0;
    *character &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] >> CONTINUATION_BITS != 2)
            return 0;
        *character = *character << CONTINUATION_BITS | (bytes[i] & low_bits(CONTINUATION_BITS));
    }
    bool is_surrogate = *character >= 0xd800 && *character <= 0xdfff;
    return *character >= least[length] && *character <= 0x10ffff && !is_surrogate ? length : 0;
}

static bool is_printable(uint32_t character)
{
    static const struct {
        uint32_t first, last;
    } hidden[] = {{0, 0x1f}, {0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}};
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        if (character >= hidden[i].first && character <= hidden[i].last)
            return false;
    return true;
}

/* Returns the length of the result. With `out` NULL it only measures. */
static size_t write_printable(struct text text, char *out)
{
    size_t used = 0;
    for (size_t at = 0, column = 0; at < text.length;) {
        uint32_t character = 0;
        size_t length = decode((struct text){text.start + at, text.length - at}, &character);
        struct text piece = {text.start + at, length};
        if (character == '\t')
            piece = (struct text){"    ", TAB_STOP - column % TAB_STOP};
        else if (!length || !is_printable(character))
            piece = (struct text){REPLACEMENT_CHARACTER, strlen(REPLACEMENT_CHARACTER)};
        if (out)
            memcpy(out + used, piece.start, piece.length);
        used += piece.length;
        column += character == '\t' ? piece.length : 1;
        at += max_u64(length, 1);
    }
    return used;
}

char *printable_text(struct arena *arena, struct text text)
{
    char *copy = arena_alloc(arena, write_printable(text, NULL) + 1);
    write_printable(text, copy);
    return copy;
}

/* A pipe or a device could keep the reader waiting for ever. */
static char *read_regular(const char *path, size_t *size)
{
    struct stat status;
    struct diag ignored;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? file_read(path, MAX_SOURCE_BYTES, size, &ignored)
                                                               : NULL;
}

static char *read_beside(const char *ptx_path, const char *name, size_t *size)
{
    char path[PATH_MAX];
    const char *slash = strrchr(ptx_path, '/');
    int folder_length = slash ? (int)(slash - ptx_path) + 1 : 0;
    int length = snprintf(path, sizeof path, "%.*s%s", folder_length, ptx_path, name);
    return length < PATH_MAX ? read_regular(path, size) : NULL;
}

const char *base_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

static char *find_and_read(const char *path, const char *ptx_path, size_t *size)
{
    char *bytes = read_regular(path, size);
    if (!bytes)
        bytes = read_beside(ptx_path, path, size);
    return bytes ? bytes : read_beside(ptx_path, base_name(path), size);
}

struct addition {
    struct sources *sources;
    struct source_file file;
    struct text contents;
};

static void split_lines(struct arena *arena, struct text contents, struct source_text *text)
{
    const char *line = contents.start, *end = line + contents.length;
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    while (line < end) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((newline ? newline : end) - line);
        bool has_return = length && line[length - 1] == '\r';
        const char *shown = printable_text(arena, (struct text){line, length - has_return});
        *LIST_ADD(arena, text->lines) = shown;
        line += length + 1;
    }
}

static void add_text(void *context)
{
    const struct addition *addition = context;
    struct arena *arena = &addition->sources->arena;
    struct text path = {addition->file.path, strlen(addition->file.path)};
    struct source_text text = {.number = addition->file.number, .path = printable_text(arena, path)};
    if (addition->contents.start)
        split_lines(arena, addition->contents, &text);
    *LIST_ADD(arena, addition->sources->files) = text;
}

bool sources_add(struct sources *sources, struct source_file file, const char *ptx_path, struct diag *diag)
{
    if (sources_file(sources, file.number))
        return true;
    size_t size = 0;
    char *bytes = find_and_read(file.path, ptx_path, &size);
    struct addition addition = {sources, file, {bytes, size}};
    bool added = arena_run(&sources->arena, diag, add_text, &addition);
    free(bytes);
    return added;
}

static bool add_file_of(struct sources *sources, const struct module *module, struct source_line at, struct diag *diag)
{
    struct source_file file = {at.file, at.line ? module_source_path(module, at.file) : NULL};
    return !file.path || sources_add(sources, file, module->name, diag);
}

bool sources_load(struct sources *sources, const struct program *program, struct diag *diag)
{
    for (uint32_t pc = 0; pc < program->size; pc++) {
        const struct instruction *instruction = program->sites[pc].instruction;
        if (!add_file_of(sources, program->module, instruction->source, diag) ||
            !add_file_of(sources, program->module, instruction->innermost, diag))
            return false;
    }
    return true;
}

void sources_free(struct sources *sources)
{
    arena_free(&sources->arena);
    *sources = (struct sources){0};
}

const struct source_text *sources_file(const struct sources *sources, uint32_t number)
{
    for (uint32_t i = 0; i < sources->files.count; i++)
        if (sources->files.items[i].number == number)
            return &sources->files.items[i];
    return NULL;
}

const char *sources_line(const struct sources *sources, struct source_line at)
{
    const struct source_text *text = sources_file(sources, at.file);
    return text && at.line && at.line <= text->lines.count ? text->lines.items[at.line - 1] : NULL;
}
