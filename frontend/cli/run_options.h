/* run_options.h: the options that choose a chip and say how to simulate it, and the settings that they come to. */
#ifndef FRONTEND_CLI_RUN_OPTIONS_H
#define FRONTEND_CLI_RUN_OPTIONS_H

#include "frontend/cli/options.h"
#include "frontend/settings.h"

extern const struct option_group chip_options, simulation_options;
extern const struct command_syntax run_syntax;

enum { MAX_CHIPS = 16 };

/* One for each name in --config, in order. */
struct chip_list {
    size_t count;
    struct run_settings settings[MAX_CHIPS];
};

/* The named config, or the default for NULL, as --set changes it. */
bool run_options_read_config(const struct command_line *line, const char *name, struct config *config,
                             struct diag *diag);

bool run_options_read(const struct command_line *line, struct chip_list *chips, struct diag *diag);

/* For a command that takes one config. */
bool run_options_read_one(const struct command_line *line, struct run_settings *settings, struct diag *diag);

#endif
