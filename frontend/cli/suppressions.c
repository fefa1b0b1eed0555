#include "frontend/cli/suppressions.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/config/nearest.h"
#include "sim/file.h"
#include "sim/report/source.h"

#define BLANKS " \t"

enum { MAX_FILE_BYTES = 1 << 20 };

/* NULL after an error. */
static const char *kind_named(const char *word, struct location at, struct diag *diag)
{
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++)
        if (strcasecmp(word, finding_names[kind]) == 0)
            return finding_names[kind];
    if (strcmp(word, "*") == 0)
        return "*";
    diag_fail_at(diag, DIAG_BAD_INPUT, at, "'%.40s' is not a kind of finding; did you mean '%s'?", word,
                 nearest_word(word, finding_names, FINDING_KINDS));
    return NULL;
}

static bool read_rule(char *line, struct location at, json_t *rules, struct diag *diag)
{
    size_t length = strcspn(line, "#");
    while (length && strchr(BLANKS, line[length - 1]))
        length--;
    line[length] = '\0';
    char *pattern = line + strspn(line, BLANKS);
    const char *word = strsep(&pattern, BLANKS), *kind = *word ? kind_named(word, at, diag) : NULL;
    if (!kind)
        return !*word;
    if (!pattern)
        return diag_fail_at(diag, DIAG_BAD_INPUT, at, "'%s' needs a kernel, a file, FILE:LINE or * after it", word);
    return json_array_append_new(
               rules, json_pack("{s:s, s:s}", "kind", kind, "pattern", pattern + strspn(pattern, BLANKS))) == 0 ||
           diag_fail_at(diag, DIAG_BAD_INPUT, at, "the pattern is not UTF-8 text");
}

bool suppressions_read(const char *path, json_t *rules, struct diag *diag)
{
    char *text = file_read_lines(path, MAX_FILE_BYTES, diag), *rest = text;
    bool ok = text;
    for (struct location at = {.file = path, .line = 1}; ok && rest; at.line++)
        ok = read_rule(strsep(&rest, "\n"), at, rules, diag);
    free(text);
    return ok;
}

static bool matches_file(const char *pattern, const char *file, json_int_t line)
{
    char position[PATH_MAX + 32];
    snprintf(position, sizeof position, "%s:%lld", file, line);
    return fnmatch(pattern, file, 0) == 0 || fnmatch(pattern, position, 0) == 0;
}

static bool matches_place(const char *pattern, const json_t *place)
{
    const json_t *stack = json_object_get(place, "stack");
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const char *file = member_text(json_array_get(stack, i), "file");
        json_int_t line = member_number(json_array_get(stack, i), "line");
        if (matches_file(pattern, file, line) || matches_file(pattern, base_name(file), line))
            return true;
    }
    return false;
}

static bool matches(const json_t *rule, const json_t *finding)
{
    const char *pattern = member_text(rule, "pattern");
    const json_t *places = json_object_get(finding, "places");
    bool found = fnmatch(pattern, member_text(finding, "kernel"), 0) == 0;
    for (size_t i = 0; !found && i < json_array_size(places); i++)
        found = matches_place(pattern, json_array_get(places, i));
    return found && fnmatch(member_text(rule, "kind"), member_text(finding, "kind"), 0) == 0;
}

bool is_suppressed(const json_t *rules, const json_t *finding)
{
    for (size_t i = 0; i < json_array_size(rules); i++)
        if (matches(json_array_get(rules, i), finding))
            return true;
    return false;
}
