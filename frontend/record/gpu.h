/* gpu.h: a CUDA driver that is being recorded, with the buffers and modules that have been made on it.
 * Used by one thread at a time. */
#ifndef FRONTEND_RECORD_GPU_H
#define FRONTEND_RECORD_GPU_H

#include "frontend/cuda/include/cuda.h"
#include "frontend/record/ledger.h"

/* Starts zeroed. */
struct gpu {
    void *library;
    const char *library_path, *recording_path;
    struct ledger ledger;
    struct gpu_module *modules;
};

/* Both paths must last. The library stays loaded for good. */
bool gpu_open(struct gpu *gpu, const char *library_path, const char *recording_path, struct diag *diag);
void gpu_close(struct gpu *gpu);

/* The driver's function or, if it has none, one that returns CUDA_ERROR_NOT_SUPPORTED. */
void *gpu_function(const struct gpu *gpu, const char *symbol);

/* `version` is the symbol's suffix, as in cuda.h. */
#define GPU_CALL(gpu, name, version) ((__typeof__(&name))gpu_function(gpu, #name #version))

/* Whether the result is success; otherwise the error says what could not be done, and why. */
bool gpu_check(const struct gpu *gpu, CUresult result, const char *action, struct diag *diag);

/* The name is the one that the simulated device will give it, or "". */
bool gpu_add_buffer(struct gpu *gpu, const char *name, uint64_t address, uint64_t size, struct diag *diag);

/* Learns the variables of a module or library from the image that it was loaded from; see image.h for the size. */
bool gpu_add_module(struct gpu *gpu, void *handle, bool is_library, const void *image, size_t size, struct diag *diag);
void gpu_remove_module(struct gpu *gpu, const void *handle);

struct gpu_launch {
    CUlaunchConfig config;
    CUfunction function;
    void **args, **extra;
    CUresult result; /* what the driver said to it */
};

/* Launches, waits and records. If the driver refuses the launch, that is no failure, and nothing is recorded. */
bool gpu_record(struct gpu *gpu, struct gpu_launch *launch, struct diag *diag);

#endif
