/* target.h: runs a command line's TARGET, whatever its kind, and writes --stats and --trace.
 * A program's launches happen in its own process, so of the hooks only `record` is called for them, once it has ended.
 */
#ifndef FRONTEND_CLI_TARGET_H
#define FRONTEND_CLI_TARGET_H

#include "frontend/cli/options.h"
#include "frontend/launch/job.h"

/* The start of the help of a command that takes every kind of target. */
#define TARGET_USAGE(command)                                        \
    "Usage: simtlab " command " [OPTIONS] LAUNCH.yaml\n"             \
    "       simtlab " command " [OPTIONS] KERNEL.ptx\n"              \
    "       simtlab " command " [OPTIONS] PROGRAM.cu [-- ARGS...]\n" \
    "       simtlab " command " [OPTIONS] -- PROGRAM [ARGS...]\n\n"

/* Prints its own errors and returns the exit status. */
int target_run(const struct command_line *line, const struct run_settings *settings, const struct run_hooks *hooks);

/* Refuses the flags that describe a launch. */
bool target_check_program(const struct command_line *line, struct diag *diag);

/* Runs a bound job and checks its results; the same. */
int target_run_job(struct job *job);

/* Takes the document, which may be NULL for lack of memory. */
bool target_write_json(const char *path, json_t *document, struct diag *diag);

#endif
