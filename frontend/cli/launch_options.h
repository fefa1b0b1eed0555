/* launch_options.h: the plan that a command line describes, through a launch file or through flags. */
#ifndef FRONTEND_CLI_LAUNCH_OPTIONS_H
#define FRONTEND_CLI_LAUNCH_OPTIONS_H

#include "frontend/cli/options.h"
#include "frontend/launch/plan.h"

/* The flags that stand for a launch file's keys, and --print, which works with either. */
extern const struct option_group launch_options, print_options;

/* The plan starts zeroed, and needs plan_free even after a failure. */
bool launch_options_read(const struct command_line *line, struct plan *plan, struct diag *diag);

/* For commands that run nothing: a PTX target gives a plan without launches, whatever the flags. */
bool launch_options_read_program(const struct command_line *line, struct plan *plan, struct diag *diag);

#endif
