/* simtlab record and validate, in a build without them. */
#include "frontend/cli/commands.h"

static const char absence[] = "not in this build; install libzstd-dev, and configure again";

const struct command record_command = {.name = "record", .summary = absence};
const struct command validate_command = {.name = "validate", .summary = absence};
