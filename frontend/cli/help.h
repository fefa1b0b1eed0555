/* help.h: the three readings of the command and option tables: --help, the man page and a shell's completions.
 * All write to stdout. */
#ifndef FRONTEND_CLI_HELP_H
#define FRONTEND_CLI_HELP_H

#include "frontend/cli/options.h"

#define HELP_USAGE "simtlab COMMAND [OPTIONS] [TARGET]"
#define HELP_PURPOSE "Runs PTX kernels on simulated GPUs."

void help_print(const struct command_syntax *syntax);

void help_print_man_page(void);

/* `words` follow "simtlab" and end with NULL; the last is being typed. Prints a line for each word that could stand
 * there, whatever has been typed of it, and ":file" or ":folder" if the name of one could. */
void help_print_completions(char **words);

#endif
