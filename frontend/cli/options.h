/* options.h: a command line, parsed against tables that also make its --help. Knows no option's meaning.
 * Options may come before or after the target, as --name VALUE or --name=VALUE. They cannot be abbreviated, so a
 * new option never changes what an old command line means. */
#ifndef FRONTEND_CLI_OPTIONS_H
#define FRONTEND_CLI_OPTIONS_H

#include <stddef.h>

#include "isa/arena.h"

/* A value's name also says how it is completed. FILE, LIBRARY, DIR, CHIP and KEY= are understood at its start, a word
 * in lower case stands for itself, and | separates choices. An operand has a name for each position, between spaces. */
struct option_spec {
    const char *name;  /* with its dashes */
    const char *value; /* its name in the help; NULL for a switch */
    const char *help;  /* may have several lines */
};

struct option_group {
    const char *title;
    const struct option_spec *specs; /* ends with a row of NULLs */
};

struct command_line;

struct command_syntax {
    const char *introduction;                 /* "Usage: " and its lines, an empty line, what the command does */
    const struct option_group *const *groups; /* ends with NULL */
    const char *examples;
    bool takes_program, takes_two_targets;
    bool (*prepare)(struct command_line *line, struct diag *diag); /* may rewrite the parsed line; or NULL */
    const struct option_spec *operand; /* if set, any number of targets are taken, as values of this option */
};

struct given_option {
    const struct option_spec *spec;
    const char *value; /* "" for a switch */
};

struct command_line {
    const char *command;
    struct given_option *options;
    size_t option_count;
    const char *target, *second_target; /* or NULL */
    char **program;                     /* what follows --, ending with NULL; or NULL */
    struct arena arena;                 /* for what `prepare` puts in */
};

/* The option that a word names, with or without its =VALUE; or NULL. */
const struct option_spec *option_find(const struct command_syntax *syntax, const char *word);

/* `words` ends with NULL. The line needs its command and room for an option per word; the caller frees its arena. */
bool options_read(const struct command_syntax *syntax, struct command_line *line, char **words, struct diag *diag);

/* The last value that the option was given, or NULL. */
const char *option_value(const struct command_line *line, const char *name);

/* Each value in turn, then NULL. `*cursor` starts at 0. */
const char *option_next(const struct command_line *line, const char *name, size_t *cursor);

/* Leaves `*count` as it is if the option was not given. */
bool option_count(const struct command_line *line, const char *name, uint64_t least, uint64_t greatest, uint64_t *count,
                  struct diag *diag);

/* The name of the first option that was given from this group, or NULL. */
const char *option_from_group(const struct command_line *line, const struct option_group *group);

#endif
