/* program.h: runs another program with our driver library in place of the GPU's. Its streams are its own. */
#ifndef FRONTEND_CLI_PROGRAM_H
#define FRONTEND_CLI_PROGRAM_H

#include <signal.h>

#include "frontend/runner.h"

/* Waits for the program, then hands its launches to hooks->record. `*status` is its exit status, or 128 plus the
 * signal that ended it. SIGINT, SIGTERM and SIGHUP go on to the program, and stay blocked here afterwards. */
bool program_run(char *const *argv, const struct run_settings *settings, const struct run_hooks *hooks, int *status,
                 struct diag *diag);

/* Those that the wait takes, and that the command's other threads must therefore block. */
void program_watched_signals(sigset_t *signals);

/* Ends one of the program's processes, from any thread, without the message that a signal otherwise gets. */
void program_kill(pid_t process);

/* The wait alone, for a command that puts libraries of its own in between. */
bool program_run_to_end(char *const *argv, int *status, struct diag *diag);

#endif
