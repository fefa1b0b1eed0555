/* job.h: a plan bound to one device. Binding finds every error that can be found without running, and touches no
 * buffer's memory, so jobs for several configs can be bound before the first one runs. */
#ifndef FRONTEND_LAUNCH_JOB_H
#define FRONTEND_LAUNCH_JOB_H

#include "frontend/launch/contents.h"
#include "frontend/launch/plan.h"
#include "frontend/runner.h"

/* Starts zeroed, must not move, and needs job_close even after a failure. */
struct job {
    const struct plan *plan;
    struct pool pool;
    struct runner runner;
    struct loaded_module *module;
    struct contents *contents; /* one for each of the plan's buffers */
    struct launch *launches;   /* one for each of its launches */
};

/* Makes the device and loads the plan's PTX. */
bool job_open(struct job *job, const struct plan *plan, const struct run_settings *settings,
              const struct run_hooks *hooks, struct diag *diag);

/* Finds a launch's kernel and shape, and leaves its parameters out. */
bool job_resolve(struct job *job, const struct planned_launch *planned, struct launch *launch, struct diag *diag);

/* Allocates the buffers, packs the arguments and checks that each launch fits the chip. */
bool job_bind(struct job *job, struct diag *diag);

/* Fills the buffers, runs the launches, then saves and prints buffers. From the first launch on, SIGINT stays blocked.
 */
bool job_run(struct job *job, struct diag *diag);

/* The last part of that: saves and prints buffers. */
bool job_deliver(const struct job *job, struct diag *diag);

/* Tells stderr of each buffer that differs from its expectation, and returns whether none does. */
bool job_check(const struct job *job);
void job_close(struct job *job);

#endif
