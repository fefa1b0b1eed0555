/* simtlab debug, in a build without it. */
#include "frontend/cli/commands.h"

const struct command debug_command = {
    .name = "debug",
    .summary = "not in this build; install libedit-dev and libdw-dev, and configure again",
};
