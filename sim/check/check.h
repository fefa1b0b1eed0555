/* check.h: watches a device for memory errors, data races and misused barriers; docs/check.md says what counts as one.
 * While it exists, launches run on one host thread. Prints nothing. */
#ifndef SIM_CHECK_CHECK_H
#define SIM_CHECK_CHECK_H

#include <jansson.h>

#include "sim/device/device.h"

struct checker;
struct warp;

/* Valid only during the call that gives it. */
struct finding {
    bool is_error;           /* otherwise it is a note */
    const char *text;        /* several lines, without a final newline */
    const struct warp *warp; /* the one that is running; it has not yet executed the instruction that shows the bug */
    uint32_t lane;           /* in that warp */
};

struct check_options {
    /* Whether a lane with a bad address is left out of the access, so that the kernel goes on. Otherwise the kernel
     * faults there, as it does unchecked. */
    bool skips_bad_accesses;
    /* Called from inside the interpreter at each new finding, but not at its repeats, nor at a fault. May be NULL. */
    void (*found)(void *context, const struct finding *finding);
    void *context;
};

/* Takes the device's memory listener and its OBSERVER_CHECK. Memory that was allocated earlier counts as initialised.
 * Destroy the checker before its device. */
struct checker *checker_create(struct device *device, const struct check_options *options, struct diag *diag);
void checker_destroy(struct checker *checker);

/* Makes a finding of the buffers that have not been freed, once for each. */
void checker_note_leaks(struct checker *checker);

/* The findings that have occurred since the last call, as a new array; each counts only those occurrences.
 * NULL if the host has run out of memory, now or while checking. */
json_t *checker_take_findings(struct checker *checker, struct diag *diag);

#endif
