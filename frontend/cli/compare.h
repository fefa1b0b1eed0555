/* compare.h: one launch description on several chips, as a table on stderr with a column for each. */
#ifndef FRONTEND_CLI_COMPARE_H
#define FRONTEND_CLI_COMPARE_H

#include "frontend/cli/run_options.h"

/* Prints its own errors and returns the exit status. */
int compare_run(const struct command_line *line, const struct chip_list *chips);

#endif
