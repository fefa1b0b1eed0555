/* simtlab debug, in a build without it. */
#include <stdio.h>

#include "frontend/cli/commands.h"

int debug_command(int argc, char **argv)
{
    (void)argc, (void)argv;
    fputs("error: simtlab was built without the debugger; install libedit-dev and libdw-dev, and configure again\n",
          stderr);
    return STATUS_BAD_INPUT;
}
