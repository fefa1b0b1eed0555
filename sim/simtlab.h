/* simtlab.h: run PTX kernels on a simulated GPU. Link with `pkg-config --cflags --libs simtlab`.
 * A GPU is used by one thread at a time; any number of GPUs can share a process. */
#ifndef SIMTLAB_H
#define SIMTLAB_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct simtlab_gpu simtlab_gpu;
typedef struct simtlab_module simtlab_module;
typedef uint64_t simtlab_address; /* on the device; not a host pointer */

typedef struct simtlab_dim3 {
    uint32_t x, y, z;
} simtlab_dim3;

typedef enum simtlab_status {
    SIMTLAB_OK = 0,
    SIMTLAB_FAULT = 1,     /* a kernel started and did not finish */
    SIMTLAB_BAD_INPUT = 2, /* broken PTX, config or arguments */
    SIMTLAB_NO_MEMORY = 3,
    SIMTLAB_NOT_MODELLED = 4 /* the counter has no value in this mode */
} simtlab_status;

typedef enum simtlab_option {
    SIMTLAB_FUNCTIONAL = 0,       /* 1: results only, no timing */
    SIMTLAB_THREADS = 1,          /* host threads; 0: one per core */
    SIMTLAB_COLD_CACHES = 2,      /* 1: empty the L2 before each launch */
    SIMTLAB_MAX_INSTRUCTIONS = 3, /* warp instructions per launch; 0: no limit */
    SIMTLAB_NO_CONTRACTION = 4,   /* 1: round every mul and add as written, in kernels that have not been used yet */
    SIMTLAB_ENGINE = 5            /* a simtlab_engine, for functional mode */
} simtlab_option;

typedef enum simtlab_engine {
    SIMTLAB_ENGINE_AUTO = 0, /* compile a kernel once it is hot */
    SIMTLAB_ENGINE_INTERPRETER = 1,
    SIMTLAB_ENGINE_JIT = 2 /* a launch fails where there is none */
} simtlab_engine;

/* NULL only if the host is out of memory. Destroying a GPU frees its modules and memory. */
simtlab_gpu *simtlab_create(void);
void simtlab_destroy(simtlab_gpu *gpu);

/* Why the last call failed. */
const char *simtlab_error(const simtlab_gpu *gpu);

/* Choose the chip, by name or YAML file, and change its keys, before anything is loaded or allocated.
 * Without a call the GPU has the default config. */
simtlab_status simtlab_configure(simtlab_gpu *gpu, const char *name_or_file);
simtlab_status simtlab_set(simtlab_gpu *gpu, const char *key, const char *value);
simtlab_status simtlab_set_option(simtlab_gpu *gpu, simtlab_option option, uint64_t value);

/* `name` stands for the file in messages. */
simtlab_status simtlab_load(simtlab_gpu *gpu, const char *name, const char *ptx, size_t size, simtlab_module **module);

/* New memory is zeroed. `name` labels it in fault reports and may be NULL. */
simtlab_status simtlab_alloc(simtlab_gpu *gpu, const char *name, size_t size, simtlab_address *address);
simtlab_status simtlab_free(simtlab_gpu *gpu, simtlab_address address);
simtlab_status simtlab_write(simtlab_gpu *gpu, simtlab_address to, const void *from, size_t size);
simtlab_status simtlab_read(simtlab_gpu *gpu, void *to, simtlab_address from, size_t size);

/* Runs a kernel to its end. `kernel` is its PTX name or, where unambiguous, its C++ name without parameters.
 * args[i] points to the value of parameter i. */
simtlab_status simtlab_launch(simtlab_gpu *gpu, simtlab_module *module, const char *kernel, simtlab_dim3 grid,
                              simtlab_dim3 block, uint32_t dynamic_shared_bytes, const void *const *args,
                              size_t arg_count);

/* A counter of the last launch, by its name in `simtlab run --stats`, such as "cycles". */
simtlab_status simtlab_counter(simtlab_gpu *gpu, const char *name, uint64_t *value);

/* Writes the last launch's report, as `simtlab run` prints it. */
simtlab_status simtlab_report(simtlab_gpu *gpu, FILE *stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
