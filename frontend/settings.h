/* settings.h: how a run is to be simulated, as one plain value, and its way into a child process.
 * The config travels resolved, so a child that changes directory needs no file to be where it was. */
#ifndef FRONTEND_SETTINGS_H
#define FRONTEND_SETTINGS_H

#include <limits.h>

#include "frontend/debug/attachment.h"
#include "frontend/record/validator.h"
#include "frontend/selection.h"
#include "sim/trace/recorder.h"

#define DEFAULT_MAX_INSTRUCTIONS UINT64_C(10000000000)

/* Holds no pointers. */
struct run_settings {
    struct config config;
    uint64_t max_instructions;
    uint64_t shuffle_seed;
    bool shuffles;
    uint32_t threads, sample_waves;
    enum vector_backend backend;
    enum executor engine;
    bool functional, cold_caches, no_contraction;
    bool in_program;   /* its launches are a program's, and may be very many */
    bool reports;      /* print one after each launch */
    bool progress_bar; /* if stderr is a terminal */
    bool records;      /* make a JSON record of each launch */
    bool profiles;     /* add what a profile needs to each record */
    bool checks;       /* look for bugs, and make a record of each finding */
    struct selection timed_kernels;
    struct debug_settings debug;
    struct validation_settings validation;
    struct trace_limits trace_limits;
    char trace_path[PATH_MAX]; /* of a trace that has been begun; empty for none */
};

/* Everything but the config. */
struct run_settings settings_defaults(void);

/* Puts the settings in this process's environment, for its children. */
bool settings_export(const struct run_settings *settings, struct diag *diag);

/* What a parent exported or, without such a parent, the defaults. */
bool settings_import(struct run_settings *settings, struct diag *diag);

#endif
