#include "frontend/cli/options.h"

#include <stdio.h>
#include <string.h>

#include "frontend/launch/reader.h"
#include "sim/config/nearest.h"

enum { MAX_OPTIONS = 128, MAX_NAME_SIZE = 64 };

const struct option_spec *option_find(const struct command_syntax *syntax, const char *word)
{
    size_t length = strcspn(word, "=");
    for (const struct option_group *const *group = syntax->groups; *group; group++)
        for (const struct option_spec *spec = (*group)->specs; spec->name; spec++)
            if (strncmp(spec->name, word, length) == 0 && !spec->name[length])
                return spec;
    return NULL;
}

static bool refuse_option(const struct command_syntax *syntax, const char *command, const char *word, struct diag *diag)
{
    char name[MAX_NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const char *names[MAX_OPTIONS] = {"--help"};
    size_t count = 1;
    for (const struct option_group *const *group = syntax->groups; *group; group++)
        for (const struct option_spec *spec = (*group)->specs; spec->name && count < MAX_OPTIONS; spec++)
            names[count++] = spec->name;
    return diag_fail(diag, DIAG_BAD_INPUT, "'simtlab %s' has no option %s; did you mean %s? See 'simtlab %s --help'",
                     command, name, nearest_word(name, names, count), command);
}

/* Moves `*words` on to the option's value if that is a word of its own. */
static bool take_option(const struct command_syntax *syntax, struct command_line *line, char ***words,
                        struct diag *diag)
{
    const struct option_spec *spec = option_find(syntax, **words);
    if (!spec)
        return refuse_option(syntax, line->command, **words, diag);
    const char *equals = strchr(**words, '='), *next = (*words)[1], *value = equals ? equals + 1 : "";
    if (!spec->value && equals)
        return diag_fail(diag, DIAG_BAD_INPUT, "%s takes no value", spec->name);
    if (spec->value && !equals && next && strncmp(next, "--", 2) != 0)
        value = *++*words;
    if (spec->value && !*value)
        return diag_fail(diag, DIAG_BAD_INPUT, "%s needs a value: %s %s", spec->name, spec->name, spec->value);
    line->options[line->option_count++] = (struct given_option){spec, value};
    return true;
}

static bool take_program(const struct command_syntax *syntax, struct command_line *line, char **words,
                         struct diag *diag)
{
    if (!syntax->takes_program && syntax->operand) {
        for (; *words; words++)
            line->options[line->option_count++] = (struct given_option){syntax->operand, *words};
        return true;
    }
    if (!syntax->takes_program)
        return diag_fail(diag, DIAG_BAD_INPUT, "'simtlab %s' takes a launch file or a PTX file, not a program",
                         line->command);
    line->program = words;
    return *words || diag_fail(diag, DIAG_BAD_INPUT, "-- must be followed by a program to run");
}

static bool parse(const struct command_syntax *syntax, struct command_line *line, char **words, struct diag *diag)
{
    for (; *words; words++) {
        if (strcmp(*words, "--") == 0)
            return take_program(syntax, line, words + 1, diag);
        if (**words == '-') {
            if (!take_option(syntax, line, &words, diag))
                return false;
        } else if (syntax->operand) {
            line->options[line->option_count++] = (struct given_option){syntax->operand, *words};
        } else if (line->second_target) {
            return diag_fail(diag, DIAG_BAD_INPUT, "there are three targets; leave out '%s' or another", *words);
        } else if (line->target && syntax->takes_two_targets) {
            line->second_target = *words;
        } else if (line->target) {
            return diag_fail(diag, DIAG_BAD_INPUT, "there are two targets, '%s' and '%s'%s", line->target, *words,
                             syntax->takes_program ? "; a program, or a .cu file's arguments, go after --" : "");
        } else {
            line->target = *words;
        }
    }
    return true;
}

bool options_read(const struct command_syntax *syntax, struct command_line *line, char **words, struct diag *diag)
{
    if (!parse(syntax, line, words, diag) || (syntax->prepare && !syntax->prepare(line, diag)))
        return false;
    return !line->target || !line->program ||
           diag_fail(diag, DIAG_BAD_INPUT, "give either '%s' or a program after --, not both", line->target);
}

const char *option_next(const struct command_line *line, const char *name, size_t *cursor)
{
    while (*cursor < line->option_count) {
        const struct given_option *option = &line->options[(*cursor)++];
        if (strcmp(option->spec->name, name) == 0)
            return option->value;
    }
    return NULL;
}

const char *option_value(const struct command_line *line, const char *name)
{
    for (size_t i = line->option_count; i-- > 0;)
        if (strcmp(line->options[i].spec->name, name) == 0)
            return line->options[i].value;
    return NULL;
}

bool option_count(const struct command_line *line, const char *name, uint64_t least, uint64_t greatest, uint64_t *count,
                  struct diag *diag)
{
    const struct node node = {.kind = NODE_SCALAR, .text = option_value(line, name)};
    return !node.text || read_count(&node, name, least, greatest, count, diag);
}

const char *option_from_group(const struct command_line *line, const struct option_group *group)
{
    for (const struct option_spec *spec = group->specs; spec->name; spec++)
        if (option_value(line, spec->name))
            return spec->name;
    return NULL;
}
