/* The logs that a program can ask for when it loads or links code. */
#include <string.h>

#include "frontend/cuda/driver/module.h"

static void **find_value(const struct jit_options *jit, CUjit_option option)
{
    for (uint32_t i = 0; jit->options && jit->values && i < jit->count; i++)
        if (jit->options[i] == option)
            return &jit->values[i];
    return NULL;
}

static void write_log(const struct jit_options *jit, CUjit_option buffer_option, CUjit_option size_option,
                      const char *text)
{
    void **buffer = find_value(jit, buffer_option), **size = find_value(jit, size_option);
    if (!buffer || !*buffer || !size || !(uint32_t)(uintptr_t)*size)
        return;
    snprintf(*buffer, (uint32_t)(uintptr_t)*size, "%s", text);
    *size = host_pointer(strlen(*buffer));
}

/* Compiling takes no simulated time. */
CUresult jit_log(const struct jit_options *jit, CUresult result, const struct diag *diag)
{
    void **wall_time = find_value(jit, CU_JIT_WALL_TIME);
    if (wall_time)
        memcpy(wall_time, &(float){0}, sizeof(float));
    write_log(jit, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    write_log(jit, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, result ? diag->message : "");
    return result;
}
