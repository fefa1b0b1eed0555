/* commands.h: the commands of simtlab. Each is one struct, from which its help, its part of the man page and its
 * completions are all made. */
#ifndef FRONTEND_CLI_COMMANDS_H
#define FRONTEND_CLI_COMMANDS_H

#include "frontend/cli/options.h"

enum { STATUS_OK = 0, STATUS_FAULT = 1, STATUS_BAD_INPUT = 2, STATUS_SIGNAL_BASE = 128, STATUS_INTERRUPTED = 130 };

struct command {
    const char *name, *summary;
    const struct command_syntax *syntax;         /* NULL if the build left the command out; the summary says why */
    int (*run)(const struct command_line *line); /* returns the exit status */
    int (*run_words)(char **words);              /* in place of `run`, for a command that takes another tool's flags */
};

extern const struct command run_command;
extern const struct command check_command;
extern const struct command debug_command;
extern const struct command profile_command;
extern const struct command view_command;
extern const struct command record_command;
extern const struct command validate_command;
extern const struct command calibrate_command;
extern const struct command sweep_command;
extern const struct command disasm_command;
extern const struct command occupancy_command;
extern const struct command cc_command;
extern const struct command plugin_command;
extern const struct command config_command;

/* In the order of the help. Ends with NULL. */
extern const struct command *const all_commands[];

/* NULL if there is none of that name. */
const struct command *command_find(const char *name);

/* Answers --help, or parses the words and runs the command. Returns the exit status. `words` ends with NULL. */
int command_dispatch(const struct command *command, char **words);

/* Prints the error and returns its exit status. */
int command_fail(const struct diag *diag);

#endif
