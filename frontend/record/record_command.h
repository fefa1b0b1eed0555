/* record_command.h: the part of `simtlab record` that `simtlab validate` uses too. */
#ifndef FRONTEND_RECORD_RECORD_COMMAND_H
#define FRONTEND_RECORD_RECORD_COMMAND_H

#include "frontend/cli/options.h"
#include "frontend/record/validator.h"

extern const struct option_group driver_options;

/* A name for one of this process's descriptors that its children can open, too. */
void name_descriptor(int descriptor, char path[DESCRIPTOR_PATH_SIZE]);

/* Records the line's target into an empty file. Prints its own errors, and returns whether the recording is complete;
 * either way it sets the exit status. It changes the process's environment and signal mask. */
bool record_target(const struct command_line *line, int descriptor, int *status);

#endif
