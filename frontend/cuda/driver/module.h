/* module.h: loaded code. Private to the driver. */
#ifndef FRONTEND_CUDA_DRIVER_MODULE_H
#define FRONTEND_CUDA_DRIVER_MODULE_H

#include "frontend/cuda/driver/driver.h"
#include "frontend/cuda/driver/image.h"

/* A library is a module that no context owns. */
struct CUmod_st {
    struct object object;
    struct loaded_module *loaded;
};

/* Its handle, as a CUfunction or a CUkernel, is its kernel's address. */
struct function_record {
    struct object object;
    CUmodule module;
    struct kernel *kernel;
    uint64_t max_dynamic_shared;
    int32_t carveout;
};

static inline struct function_record *function_find(struct driver *driver, CUfunction function)
{
    return object_find(driver, OBJECT_FUNCTION, (uintptr_t)function);
}

/* module.c. These add to `ptx`, and print any failure. */
CUresult read_image(struct driver *driver, struct ptx_text *ptx, const void *image, size_t size);
CUresult read_image_file(struct driver *driver, struct ptx_text *ptx, const char *path);

/* jit_log.c. A value is a pointer or a number, as its option says, and some are written back. */
struct jit_options {
    uint32_t count;
    const CUjit_option *options;
    void **values;
};

/* Fills in the logs that the options ask for, and returns `result`. */
CUresult jit_log(const struct jit_options *jit, CUresult result, const struct diag *diag);

#endif
