/* tracing.h: the options that ask for a trace, and the life of its file.
 * FILE.partial grows during the run, which is what a killed run leaves, and becomes FILE at the end. */
#ifndef FRONTEND_CLI_TRACING_H
#define FRONTEND_CLI_TRACING_H

#include "frontend/cli/options.h"
#include "frontend/settings.h"

extern const struct option_group trace_options;

#define PARTIAL_SUFFIX ".partial"

/* Reads N, A-B or A- from an option; `*range` is left as it is if the option was not given. */
bool option_range(const struct command_line *line, const char *name, uint64_t least, struct range *range,
                  struct diag *diag);

/* Starts a trace in an empty file, with the command line's limits, and names it in the settings. */
bool tracing_begin_at(const struct command_line *line, const char *path, struct run_settings *settings,
                      struct diag *diag);

/* The same for --trace FILE, if it was given and the settings name no trace yet. */
bool tracing_begin(const struct command_line *line, struct run_settings *settings, struct diag *diag);

/* Ends the settings' trace and, unless `name` is NULL, renames it. One without a launch is removed instead. */
bool tracing_finish(const struct run_settings *settings, const char *name, struct diag *diag);

#endif
