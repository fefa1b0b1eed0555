/* The list of commands. */
#include "frontend/cli/commands.h"

#include <string.h>

// clang-format off
const struct command *const all_commands[] = {
    &run_command,
    &check_command,
    &debug_command,
    &profile_command,
    &view_command,
    &record_command,
    &validate_command,
    &calibrate_command,
    &sweep_command,
    &disasm_command,
    &occupancy_command,
    &cc_command,
    &plugin_command,
    &config_command,
    NULL,
};
// clang-format on

const struct command *command_find(const char *name)
{
    const struct command *const *command = all_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}
