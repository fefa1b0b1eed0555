/* recorder.h: the half of the profiler that runs beside the device. It adds to a launch's --stats record a "profile"
 * member, which profile.h reads, perhaps in another process:
 *
 *   {"id": KERNEL, "outcome": DIAG_KIND, "listing": LISTING, "tallies": [[PC, INDEX, VALUE, INDEX, VALUE...]...],
 *    "patterns": [[PC, SPACING, STRIDE, SAME_ADDRESS, ARRAY]...]}
 *
 * The id is a hash of the kernel's code. The listing comes only with a kernel's first launch. A tally has the values
 * that are not 0, and indexes the counters and then the stalls. */
#ifndef SIM_PROFILE_RECORDER_H
#define SIM_PROFILE_RECORDER_H

#include <jansson.h>

#include "sim/device/device.h"

struct profile_recorder;

struct profile_recorder *profile_recorder_create(struct diag *diag);
void profile_recorder_destroy(struct profile_recorder *recorder);

/* Before each launch. Makes the recorder the device's observer. */
bool profile_recorder_watch(struct profile_recorder *recorder, struct device *device, const struct launch *launch,
                            struct diag *diag);

/* After it. A launch that was not timed gets no member. */
bool profile_recorder_annotate(struct profile_recorder *recorder, const struct launch_result *result, json_t *record,
                               struct diag *diag);

#endif
