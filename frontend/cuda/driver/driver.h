/* driver.h: the driver library's one handle: a device, its queue of work, and every object that a program can name.
 * A call holds the handle's lock from ENTER to its return, except while it waits. Handles are looked up before use, so
 * a stale one is an error and not a crash. Tasks run without the lock, and touch only the device. */
#ifndef FRONTEND_CUDA_DRIVER_DRIVER_H
#define FRONTEND_CUDA_DRIVER_DRIVER_H

#include <pthread.h>

#include "frontend/cuda/driver/output.h"
#include "frontend/cuda/include/cuda.h"
#include "frontend/cuda/status.h"
#include "frontend/queue.h"
#include "frontend/runner.h"
#include "isa/bits.h"

enum object_kind {
    OBJECT_CONTEXT,
    OBJECT_MODULE,
    OBJECT_FUNCTION,
    OBJECT_LINK,
    OBJECT_BUFFER,
    OBJECT_POOL,
    OBJECT_STREAM,
    OBJECT_EVENT,
    OBJECT_GRAPH,
    OBJECT_NODE,
    OBJECT_EXEC,
    OBJECT_ARRAY,
    OBJECT_PYRAMID,
    OBJECT_TEXTURE,
    OBJECT_SURFACE,
};

struct driver;

/* The first member of each of them. */
struct object {
    uintptr_t handle;
    enum object_kind kind;
    uint64_t id;
    CUcontext owner;                                      /* it ends with this context; may be NULL */
    void (*release)(struct driver *driver, void *object); /* frees what it holds; may be NULL */
    struct object *older, *newer;
};

struct CUctx_st {
    struct object object;
    uint32_t flags, retains;
    size_t limits[CU_LIMIT_MAX];
    CUfunc_cache cache_preference;
    CUstream streams, legacy_stream;
    struct task *orphans[2]; /* the work of destroyed streams: blocking ones, and the others */
    CUmemoryPool pool;
    /* A task sets the fault. Once the program has waited, it is the sticky error that every call returns. */
    CUresult fault, sticky_error;
};

struct driver {
    pthread_mutex_t lock;
    bool initialised, is_forked_copy;
    struct runner runner;
    struct queue *queue;
    struct kernel_output output;
    void *objects_by_handle;
    struct object *newest;
    uint64_t objects_made;
    CUcontext primary;
    CUcontext context; /* the calling thread's; may be NULL below NEED_CONTEXT */
    struct capture *captures;
    struct task_cost *running_cost; /* of the launch that is running, with its descendants */
    uint64_t modules_loaded;
    struct diag diag;
};

enum { MAX_CONTEXT_DEPTH = 256 };

struct thread_state {
    CUcontext contexts[MAX_CONTEXT_DEPTH];
    uint32_t depth;
    CUstream stream;
    uint64_t stream_id;
    CUstreamCaptureMode capture_mode;
    bool in_callback;
};

struct thread_state *this_thread(void);

/* Stores a call's answer, or is its error if there is nowhere to. */
#define GIVE(output, value) ((output) ? (*(output) = (value), CUDA_SUCCESS) : CUDA_ERROR_INVALID_VALUE)

/* NEED_HEALTH is a context that no kernel has broken. */
enum driver_need { NEED_NOTHING, NEED_INIT, NEED_CONTEXT, NEED_HEALTH };

/* Declares `driver`, which is locked until the function returns. */
#define ENTER(need)                                                                \
    struct driver *driver __attribute__((cleanup(driver_unlock))) = driver_lock(); \
    TRY(driver_check(driver, need))

/* driver.c */
struct driver *driver_lock(void);
void driver_unlock(struct driver *const *driver);
CUresult driver_check(struct driver *driver, enum driver_need need);

/* These return the context's error, if it has one by then. The first lets other calls run meanwhile, so look up any
 * handle again after it. */
CUresult driver_wait(struct driver *driver, struct task *task);
CUresult driver_poll(struct driver *driver, const struct task *task);

static inline const struct config *driver_config(const struct driver *driver)
{
    return &driver->runner.settings.config;
}

/* results.c. Prints the diag, which a CUresult alone could not convey, and returns its code.
 * `for_bad_input` is the code that this call has for DIAG_BAD_INPUT. */
CUresult report_failure(const struct diag *diag, CUresult for_bad_input);
#define REFUSE(driver, kind, ...) \
    (diag_fail(&(driver)->diag, kind, __VA_ARGS__), report_failure(&(driver)->diag, CUDA_ERROR_INVALID_VALUE))

/* objects.c. A new object is zeroed but for `model`'s kind, owner and release, and its handle: `model`'s if that is
 * not 0, or else its own address. NULL if there is no memory. */
void *object_create(struct driver *driver, size_t size, struct object model);
void *object_find(struct driver *driver, enum object_kind kind, uintptr_t handle);
void object_destroy(struct driver *driver, void *doomed);
void object_destroy_if(struct driver *driver, bool (*is_doomed)(const struct object *object, const void *argument),
                       const void *argument);
#define IS_LIVE(driver, kind, handle) (object_find(driver, OBJECT_##kind, (uintptr_t)(handle)) != NULL)

/* context.c */
/* Waits, as driver_wait does, for all the work of the calling thread's context. */
CUresult context_synchronize(struct driver *driver);
/* Waits for all the work of every context and keeps the lock, so that what tasks may be using can be freed. */
void contexts_settle(struct driver *driver);

static inline void *host_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): the API passes host pointers as numbers
}

#endif
