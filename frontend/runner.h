/* runner.h: a device with what every front end does around a launch: progress, Ctrl-C, the report and the hooks.
 * It runs in the simtlab command for launch files, and in the driver library for programs. */
#ifndef FRONTEND_RUNNER_H
#define FRONTEND_RUNNER_H

#include <jansson.h>

#include "frontend/progress.h"
#include "frontend/settings.h"
#include "frontend/summary.h"

/* A record that has this member is not a launch but, as that member's value, a finding of the checker or the
 * validator. */
#define FINDING_MEMBER "finding"

/* Each may be NULL. One that fails ends the run with its error. */
struct run_hooks {
    void *context;
    bool (*before_launch)(void *context, struct device *device, const struct launch *launch, struct diag *diag);
    /* Also called for a launch that was stopped; see result->outcome. */
    bool (*after_launch)(void *context, struct device *device, const struct launch_result *result, struct diag *diag);
    /* Gets each launch as --stats shows it, if the settings ask for records. The reference is borrowed. */
    bool (*record)(void *context, json_t *launch, struct diag *diag);
};

/* Must not move while it is open. */
struct runner {
    struct run_settings settings;
    struct run_hooks hooks;
    struct device *device;
    struct recorder *recorder; /* NULL without a trace */
    struct progress_bar bar;
    struct profile_recorder *profiler;  /* NULL unless the settings ask for profiles */
    struct checker *checker;            /* NULL unless they ask for checks */
    struct attachment *debugger;        /* NULL unless they name a console */
    struct validator *validator;        /* NULL unless they name a recording */
    struct summary summary;             /* of a program's launches */
    uint64_t launches, chosen_launches; /* by the settings' timed_kernels */
    bool has_reported, is_launching;
};

bool runner_open(struct runner *runner, const struct run_settings *settings, const struct run_hooks *hooks,
                 struct diag *diag);
void runner_close(struct runner *runner);

/* For a program that is ending: prints what is left to say about its launches. */
void runner_finish(struct runner *runner);

/* Runs a launch `repeat` times, each with the launches that it makes, and reports the last one that ran.
 * SIGINT is blocked meanwhile: it ends the launch
 * with DIAG_INTERRUPTED, and takes its usual course once the report is out. */
bool runner_launch(struct runner *runner, const struct launch *launch, uint64_t repeat, struct diag *diag);

/* For a program that is done with its memory: if the run is checked, makes a record of what it has not freed. */
bool runner_note_leaks(struct runner *runner, struct diag *diag);

/* Blocks SIGINT for good, for a caller that has more to write after an interrupted launch. */
void runner_keep_interrupts(void);

#endif
