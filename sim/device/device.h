/* device.h: one simulated GPU with its memory and modules; what every front end drives.
 * Used by one thread at a time, but for device_find and module_kernel, which any thread may call during a launch.
 * Launches run to their end before they return, and leave no host thread behind. */
#ifndef SIM_DEVICE_DEVICE_H
#define SIM_DEVICE_DEVICE_H

#include <stddef.h>
#include <stdio.h>

#include "sim/device/environment.h"
#include "sim/device/memory.h"
#include "sim/result.h"

struct device;
struct loaded_module;
struct kernel;
struct observer;
struct pilot;
struct timing_watcher;

enum vector_backend { BACKEND_BEST, BACKEND_PORTABLE, BACKEND_AVX2, BACKEND_AVX512, BACKEND_COUNT };

/* "best", "portable", "avx2", "avx512" */
extern const char *const vector_backend_names[BACKEND_COUNT];
bool vector_backend_available(enum vector_backend backend);
enum vector_backend vector_backend_best(void);

/* What runs functional launches that nobody observes. */
enum executor { EXECUTOR_AUTO, EXECUTOR_INTERPRETER, EXECUTOR_JIT, EXECUTOR_COUNT };

struct launch_progress {
    const char *kernel_name;
    uint64_t blocks_done, blocks;
    uint64_t warp_instructions;
};

enum observer_role { OBSERVER_TRACE, OBSERVER_PROFILE, OBSERVER_CHECK, OBSERVER_ROLES };

struct device_options {
    bool functional;
    bool cold_caches;
    bool no_contraction; /* applies to kernels that are looked up after it is set */
    bool pads_reads;     /* a read past a buffer's end is no fault while it stays in the buffer's last 16-byte word */
    bool shuffles;       /* blocks and warps run in another order, which the seed decides; on one host thread */
    uint64_t shuffle_seed;
    uint32_t sample_waves;     /* of a large grid, to estimate its timing from; 0: time every block */
    uint32_t threads;          /* 0: one per core */
    uint64_t heap_bytes;       /* for malloc in kernels, up to MAX_HEAP_BYTES, read at its first use; 0: the default */
    uint64_t max_instructions; /* warp instructions per launch; 0: no limit */
    enum vector_backend backend; /* applies to kernels that are looked up after it is set */
    enum executor engine;
    FILE *output; /* of the device's printf; NULL: stdout */
    /* Called on the launching thread, many times a second. Returning false ends the launch with DIAG_INTERRUPTED. */
    bool (*progress)(void *context, const struct launch_progress *progress);
    void *progress_context;
    /* Called when every running warp only waits for memory to change, and may use the device, for launches too.
     * Returning true lets the warps look again; false, or no function, makes it a deadlock. */
    bool (*wait_for_host)(void *context, bool watches_host_memory);
    void *wait_context;
    const struct observer *observers[OBSERVER_ROLES]; /* sim/exec/observer.h; each may be NULL */
    const struct timing_watcher *watcher;             /* sim/timing/watcher.h; may be NULL */
    const struct pilot *pilot; /* sim/exec/pilot.h; may be NULL. Set it before any kernel is looked up. */
};

/* The config must be valid, and is copied. */
struct device *device_create(const struct config *config, struct diag *diag);
void device_destroy(struct device *device);
const struct config *device_config(const struct device *device);

/* All zero at first; may be changed between launches. */
struct device_options *device_options(struct device *device);

/* New memory is zeroed. `name` is copied and may be NULL. Fails with DIAG_NO_MEMORY past dram.size. */
bool device_alloc(struct device *device, const char *name, uint64_t size, uint64_t *address, struct diag *diag);
/* Memory that has the same address for the host and for kernels: the caller's at `host`, or new if that is NULL. */
bool device_share(struct device *device, const char *name, void *host, uint64_t size, uint64_t *address,
                  struct diag *diag);
bool device_free(struct device *device, uint64_t address, struct diag *diag);
uint64_t device_free_bytes(struct device *device);

/* Whether a kernel has needed the heap yet, which fixes its size; and the way back, with all that was in it. */
bool device_has_heap(const struct device *device);
void device_drop_heap(struct device *device);

/* A copy of the record of the allocation that holds the address; its size is 0 if there is none. */
struct allocation device_find(struct device *device, uint64_t address);

/* The listener must last until it is replaced; NULL removes it. */
void device_listen(struct device *device, const struct memory_listener *listener);

/* What the host does to device memory. Each range must lie within one allocation. */
bool device_read(struct device *device, void *to, uint64_t from, uint64_t size, struct diag *diag);
bool device_write(struct device *device, uint64_t to, const void *from, uint64_t size, struct diag *diag);
bool device_copy(struct device *device, uint64_t to, uint64_t from, uint64_t size, struct diag *diag);
/* `size` is a multiple of the pattern's. */
bool device_fill(struct device *device, uint64_t to, uint64_t size, const void *pattern, uint64_t pattern_size,
                 struct diag *diag);

/* The host's view of a range that lies within one allocation, valid until that is freed; NULL on failure.
 * The listener hears of what is written through it only by device_note_written. */
void *device_map(struct device *device, uint64_t address, uint64_t size, struct diag *diag);
void device_note_written(struct device *device, uint64_t address, uint64_t size);

enum { MAX_PTX_BYTES = 256 << 20 };

/* `name` stands for the file in messages. Both it and the text are copied. */
struct loaded_module *device_load(struct device *device, const char *name, const char *ptx, size_t size,
                                  struct diag *diag);
void device_unload(struct device *device, struct loaded_module *module);

size_t module_kernel_count(const struct loaded_module *module);
const char *module_kernel_symbol(const struct loaded_module *module, size_t index);

/* Finds a kernel by its PTX name and prepares it. Unless `exact`, an unambiguous C++ name without parameters will do,
 * and NULL means the only kernel. DIAG_NOT_FOUND lists the kernels; DIAG_UNSUPPORTED names an instruction. */
struct kernel *module_kernel(struct loaded_module *module, const char *name, bool exact, struct diag *diag);

/* Finds a __device__ or __constant__ variable by its PTX name. */
bool module_variable(struct loaded_module *module, const char *name, uint64_t *address, uint64_t *size,
                     struct diag *diag);

/* Of all its .const variables. */
uint64_t module_constant_bytes(const struct loaded_module *module);
uint64_t module_global_bytes(const struct loaded_module *module);

struct kernel_param {
    enum type type; /* as declared: often b32 or u32 for an int, and b8 for a structure */
    uint32_t offset, size;
    bool is_array;
    bool used_as_float; /* declared as a float, or loaded into registers that float instructions read */
};

struct kernel_info {
    const char *symbol, *name; /* as in struct launch_result */
    const struct kernel_param *params;
    uint32_t param_count, param_bytes;
    uint32_t registers; /* per thread, within the chip's limit */
    uint32_t static_shared_bytes, local_bytes;
    uint32_t max_threads;           /* in a block, from __launch_bounds__; 0 without them */
    uint32_t target;                /* the level that it was compiled for, as major * 10 + minor */
    uint32_t dynamic_shared_offset; /* where a launch's own shared memory starts */
    struct dim3 required_block;     /* from .reqntid; all 0 without one */
};

const struct kernel_info *kernel_info(const struct kernel *kernel);

/* Lists the kernel's PTX with reconvergence points and, beside it, the machine form for this device's chip. */
void kernel_disassemble(const struct kernel *kernel, FILE *stream);

/* For the JIT's own view of it. */
const struct code *kernel_code(const struct kernel *kernel);

/* What kernels have launched, in the order in which it must run. All zero is none. */
struct descendants {
    struct child *waiting, *taken;
};

struct launch {
    struct kernel *kernel;
    struct dim3 grid, block;
    uint32_t dynamic_shared_bytes;
    const void *params; /* param_bytes, laid out as the kernel's params say */
    uint32_t environment[ENV_COUNT];
    struct descendants *descendants; /* where its own launches go; with NULL a kernel that makes any is refused */
};

/* Adds an array to the launch's dynamic shared memory, and writes its 64-bit address, as for a __local argument. */
void launch_add_shared(struct launch *launch, uint64_t bytes, void *param);

/* The checks and the occupancy of a launch, without running it. `params` is not read. */
bool device_plan(struct device *device, const struct launch *launch, struct launch_result *result, struct diag *diag);

/* `result` is valid on success, and on a failure for which diag_stopped_kernel holds. */
bool device_launch(struct device *device, const struct launch *launch, struct launch_result *result, struct diag *diag);

/* Does the copies and fills that come first, then describes the next launch until the next call; or sets its kernel
 * to NULL. */
bool device_next_descendant(struct device *device, struct descendants *descendants, struct launch *launch,
                            struct diag *diag);
void descendants_release(struct descendants *descendants);

#endif
