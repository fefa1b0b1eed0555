/* simulation.h: a target that runs in a child process and writes a trace, for a viewer to follow as it grows. */
#ifndef FRONTEND_VIEW_SIMULATION_H
#define FRONTEND_VIEW_SIMULATION_H

#include <sys/types.h>

#include "frontend/cli/options.h"
#include "frontend/settings.h"

struct simulation {
    struct run_settings settings;
    const char *kept_as; /* from --trace; without it the file has no name, and goes away with this process */
    int descriptor;
    char path[64]; /* by which other processes reach the file, whatever its name */
    pid_t child;   /* 0 once it has ended */
    int status;
};

bool simulation_start(struct simulation *simulation, const struct command_line *line,
                      const struct run_settings *settings, struct diag *diag);

/* Each ends the trace if it finds that the child has ended. */
void simulation_poll(struct simulation *simulation);
void simulation_wait(struct simulation *simulation);
void simulation_stop(struct simulation *simulation); /* which counts as success */

/* Waits until the trace has cycles of that launch (0: of any), or the child ends. Returns whether it has any launch. */
bool simulation_await_launch(struct simulation *simulation, uint64_t number);

#endif
