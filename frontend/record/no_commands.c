/* simtlab record and validate, in a build without them. */
#include <stdio.h>

#include "frontend/cli/commands.h"

int record_command(int argc, char **argv)
{
    (void)argc, (void)argv;
    fputs("error: simtlab was built without record and validate; install libzstd-dev, and configure again\n", stderr);
    return STATUS_BAD_INPUT;
}

int validate_command(int argc, char **argv)
{
    return record_command(argc, argv);
}
