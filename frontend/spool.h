/* spool.h: how a program's processes tell the simtlab command what they ran.
 * Each launch is one line of JSON, appended with one write, so forks, threads and _exit lose nothing and keep order.
 * The file has no name on disk and goes away with the command. */
#ifndef FRONTEND_SPOOL_H
#define FRONTEND_SPOOL_H

#include "frontend/runner.h"

/* In the command: makes the spool and names it in the environment. The caller closes the stream. */
FILE *spool_create(struct diag *diag);

/* Whether any process has called spool_announce. */
bool spool_was_used(FILE *spool);

/* Hands each record to hooks->record, in order. */
bool spool_replay(FILE *spool, const struct run_hooks *hooks, struct diag *diag);

/* In the program. Both do nothing if no simtlab command is listening. */
bool spool_announce(struct diag *diag);
bool spool_append(const json_t *record, struct diag *diag);

/* spool_append, as a run_hooks.record. */
bool spool_record(void *context, json_t *launch, struct diag *diag);

#endif
