/* script.h: the commands that -x and -ex give, in the order of the command line, without blank lines and comments. */
#ifndef FRONTEND_DEBUG_SCRIPT_H
#define FRONTEND_DEBUG_SCRIPT_H

#include "frontend/cli/options.h"
#include "isa/arena.h"

struct script_line {
    const char *text;
    struct location at; /* no file for -ex */
};

/* All zero is an empty one. */
struct script {
    struct arena arena;
    LIST(struct script_line) lines;
};

bool script_read(struct script *script, const struct command_line *line, struct diag *diag);

#endif
