/* recorder.h: writes a trace while a device runs. It watches through the device's options and changes nothing.
 * A file is begun and ended once, by the command; any number of processes may add launches to it in between.
 * Chunks are appended whole, so a reader may follow the file, and what a killed run leaves can be read. */
#ifndef SIM_TRACE_RECORDER_H
#define SIM_TRACE_RECORDER_H

#include "sim/device/device.h"

/* Both ends are included. */
struct range {
    uint64_t first, last;
};

#define WHOLE_RANGE ((struct range){0, UINT64_MAX})

static inline bool range_has(struct range range, uint64_t value)
{
    return value >= range.first && value <= range.last;
}

/* Launches count from 1, SMs and cycles from 0. */
struct trace_limits {
    struct range launches, sms, cycles;
    /* Register values are most of a trace's size and cost. Once a launch has stored this many bytes of them, only one
     * warp's are kept, and those only at a rate that costs little. */
    uint64_t value_bytes;
};

/* Each appends to a file that exists. */
bool trace_begin(const char *path, const struct config *config, struct diag *diag);
bool trace_end(const char *path, struct diag *diag);

struct recorder;

/* `path` is copied. */
struct recorder *recorder_create(const char *path, const struct trace_limits *limits, struct diag *diag);
void recorder_destroy(struct recorder *recorder);

/* Launches as device_launch does, and records the launch if it is within the limits. */
bool recorder_launch(struct recorder *recorder, struct device *device, const struct launch *launch,
                     struct launch_result *result, struct diag *diag);

/* Whether writing has failed, so that the launch in progress might as well stop. */
bool recorder_has_failed(const struct recorder *recorder);

#endif
