/* validator.h: holds each simulated launch against the next one of a recording, says on stderr how they differ, and
 * leaves the recorded results in device memory. It runs wherever a runner does. */
#ifndef FRONTEND_RECORD_VALIDATOR_H
#define FRONTEND_RECORD_VALIDATOR_H

#include <jansson.h>

#include "sim/device/device.h"

enum { DESCRIPTOR_PATH_SIZE = 48 };

/* A float passes if it is within either. */
struct tolerance {
    uint64_t ulps;
    double relative;
};

/* Holds no pointers. The files are the command's, so that a program's processes share one place in the recording. */
struct validation_settings {
    char recording[DESCRIPTOR_PATH_SIZE], cursor[DESCRIPTOR_PATH_SIZE]; /* empty if the run is not validated */
    struct tolerance tolerance;
    bool allows_atomic_order, is_quiet;
};

enum outcome_of_launch {
    LAUNCH_IDENTICAL,
    LAUNCH_TOLERATED,
    LAUNCH_REORDERED, /* it differs in a way that the order of atomics explains, and that is allowed */
    LAUNCH_DIFFERENT,
    LAUNCH_OTHER_INPUTS, /* it differs, and so did what it started from */
    LAUNCH_STOPPED,
    LAUNCH_FOREIGN, /* the recording has no such launch */
    LAUNCH_OUTCOMES
};

struct validator;

/* Takes the device's memory listener and its OBSERVER_CHECK, before anything is allocated. */
struct validator *validator_create(struct device *device, const struct validation_settings *settings,
                                   struct diag *diag);
void validator_destroy(struct validator *validator);

/* Around a launch and those that it makes; validator_end must follow even a failure. Its result is a new object with
 * "outcome" and, if the launch was recorded, "kernel", "device", "driver", and "measured" and "predicted" in
 * nanoseconds; NULL if the host is out of memory. */
bool validator_begin(struct validator *validator, const struct launch *launch, struct diag *diag);
void validator_add_time(struct validator *validator, const struct launch_result *result);
json_t *validator_end(struct validator *validator, bool has_finished);

#endif
