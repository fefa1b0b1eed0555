/* driver.h: the driver library's one handle: a device, its primary context and the modules in it.
 * Every call holds the handle's lock from driver_enter to driver_leave, so calls run one at a time. */
#ifndef FRONTEND_CUDA_DRIVER_H
#define FRONTEND_CUDA_DRIVER_H

#include <pthread.h>

#include "frontend/cuda/api.h"
#include "frontend/runner.h"

struct driver_module {
    struct driver_module *next;
    struct loaded_module *loaded;
    size_t function_count;
    CUfunction functions[]; /* those handed out; there is room for every kernel */
};

struct driver {
    pthread_mutex_t lock;
    bool initialised, context_retained;
    pthread_key_t current_context;
    struct runner runner; /* its address is the context's handle */
    struct driver_module *modules;
    uint64_t modules_loaded;
    CUresult sticky_error; /* after a kernel's fault, every call in the context returns it */
    struct diag diag;
};

enum driver_need { NEED_NOTHING, NEED_INIT, NEED_CONTEXT };

/* Takes the lock, whatever `*result` comes to be. */
struct driver *driver_enter(enum driver_need need, CUresult *result);

/* Releases the lock and returns `result`. */
CUresult driver_leave(struct driver *driver, CUresult result);

/* Prints driver->diag, which a CUresult alone could not convey, and returns its code.
 * `for_bad_input` is the code that this call has for DIAG_BAD_INPUT. */
CUresult driver_fail(struct driver *driver, CUresult for_bad_input);

bool driver_has_function(const struct driver *driver, CUfunction function);

#endif
