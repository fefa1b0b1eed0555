/* flags.h: a study from a command line, which may name a study file. */
#ifndef FRONTEND_SWEEP_FLAGS_H
#define FRONTEND_SWEEP_FLAGS_H

#include "frontend/cli/options.h"
#include "frontend/sweep/study.h"

extern const struct option_group study_options;
extern const struct option_spec target_operand;

/* As one word, which parses to the same option again. */
const char *option_word(struct arena *arena, const struct given_option *option);

void study_read_flags(struct study *study, const struct command_line *line);

#endif
