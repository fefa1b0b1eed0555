/* commands.h: the commands of simtlab. Each gets its own name as argv[0] and returns the exit status. */
#ifndef FRONTEND_CLI_COMMANDS_H
#define FRONTEND_CLI_COMMANDS_H

#include "isa/diag.h"

enum { STATUS_OK = 0, STATUS_FAULT = 1, STATUS_BAD_INPUT = 2, STATUS_SIGNAL_BASE = 128, STATUS_INTERRUPTED = 130 };

int run_command(int argc, char **argv);
int check_command(int argc, char **argv);
int debug_command(int argc, char **argv);
int profile_command(int argc, char **argv);
int view_command(int argc, char **argv);
int record_command(int argc, char **argv);
int validate_command(int argc, char **argv);
int sweep_command(int argc, char **argv);
int disasm_command(int argc, char **argv);
int occupancy_command(int argc, char **argv);
int cc_command(int argc, char **argv);
int config_command(int argc, char **argv);

/* Prints the error and returns its exit status. */
int command_fail(const struct diag *diag);

#endif
