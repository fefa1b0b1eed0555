/* builtins.h: the functions that a module may call without defining them, since the device supplies them. */
#ifndef ISA_BUILTINS_H
#define ISA_BUILTINS_H

#include "isa/module.h"

enum builtin {
    BUILTIN_NONE,
    BUILTIN_PRINTF,
    BUILTIN_OPENCL_PRINTF,
    BUILTIN_ASSERT,
    BUILTIN_MALLOC,
    BUILTIN_FREE,
    /* CUDA's device runtime */
    BUILTIN_CUDA_MALLOC,
    BUILTIN_GET_LAUNCH_BUFFER,
    BUILTIN_LAUNCH,
    BUILTIN_COPY,
    BUILTIN_FILL,
    BUILTIN_ERROR_NAME,
    BUILTIN_ERROR_TEXT,
    BUILTIN_TAKE_ERROR,
    BUILTIN_PEEK_ERROR,
    BUILTIN_CREATE_HANDLE,
    BUILTIN_KEEP_ORDER,
    BUILTIN_GET_DEVICE,
    BUILTIN_COUNT_DEVICES,
};

/* Sets of them, a bit each. */
enum {
    HEAP_BUILTINS = 1 << BUILTIN_MALLOC | 1 << BUILTIN_FREE | 1 << BUILTIN_CUDA_MALLOC,
    BROOD_BUILTINS = (2 << BUILTIN_ERROR_TEXT) - (1 << BUILTIN_GET_LAUNCH_BUFFER),
};

enum builtin builtin_of(const struct function *function);

#endif
