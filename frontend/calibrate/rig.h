/* rig.h: a GPU, set up to run the microbenchmarks through a CUDA driver, which may be the simulator's own.
 * rig.c owns the device, its memory and the modules; methods.c times a benchmark with them. */
#ifndef FRONTEND_CALIBRATE_RIG_H
#define FRONTEND_CALIBRATE_RIG_H

#include "frontend/calibrate/measurements.h"
#include "frontend/record/gpu.h"

enum { MAX_GROUPS = 16, MAX_REPEATS = 99 };

/* Starts zeroed. */
struct rig {
    struct gpu gpu;
    struct diag *diag;
    const struct measurements *device;
    CUdevice ordinal;
    CUcontext context;
    CUevent events[2];
    CUdeviceptr words, timings;
    uint64_t word_count;     /* a power of two, several times the L2 */
    uint64_t evicting_words; /* more, after those, that are read to empty the L2 */
    CUmodule modules[MAX_GROUPS];
};

#define RIG_CALL(rig, action, name, version, ...) \
    gpu_check(&(rig)->gpu, GPU_CALL(&(rig)->gpu, name, version)(__VA_ARGS__), action, (rig)->diag)

/* Fills in what the device says of itself. `driver` may be NULL, for the system's. Close the rig even if it fails. */
bool rig_open(struct rig *rig, const char *driver, int32_t ordinal, struct measurements *device, struct diag *diag);
void rig_close(struct rig *rig);

bool rig_find_kernel(struct rig *rig, const char *group, const char *name, CUfunction *kernel);

/* Whether the device has the instructions, and room for the blocks. */
bool rig_can_run(const struct rig *rig, const struct benchmark *benchmark);

/* The median of some repeats. */
bool rig_measure(struct rig *rig, const struct benchmark *benchmark, uint32_t repeats, double *result);

#endif
