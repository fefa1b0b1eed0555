/* tool.h: runs a compiler to its end and keeps what it said. Safe in any thread of a user's process. */
#ifndef FRONTEND_COMPILE_TOOL_H
#define FRONTEND_COMPILE_TOOL_H

#include "isa/diag.h"

struct tool_result {
    bool succeeded;
    char *output; /* stdout and stderr together, for the caller to free */
};

/* Fails, leaving nothing to free, only if the tool could not start or a signal ended it. `argv` ends with NULL. */
bool tool_run(const char *const *argv, struct tool_result *result, struct diag *diag);

#endif
