#include "isa/builtins.h"

#include <string.h>

#include "isa/bits.h"

static const struct {
    const char *name;
    uint32_t parameters;
    enum builtin builtin;
} builtins[] = {
    {"vprintf", 2, BUILTIN_PRINTF},
    {"printf", 2, BUILTIN_OPENCL_PRINTF},
    {"__assertfail", 5, BUILTIN_ASSERT},
    {"malloc", 1, BUILTIN_MALLOC},
    {"free", 1, BUILTIN_FREE},
    {"__cudaCDP2Malloc", 2, BUILTIN_CUDA_MALLOC},
    {"__cudaCDP2Free", 1, BUILTIN_FREE},
    {"__cudaCDP2GetParameterBufferV2", 4, BUILTIN_GET_LAUNCH_BUFFER},
    {"__cudaCDP2LaunchDeviceV2", 2, BUILTIN_LAUNCH},
    {"__cudaCDP2MemcpyAsync", 5, BUILTIN_COPY},
    {"__cudaCDP2MemsetAsync", 4, BUILTIN_FILL},
    {"__cudaCDP2GetErrorName", 1, BUILTIN_ERROR_NAME},
    {"__cudaCDP2GetErrorString", 1, BUILTIN_ERROR_TEXT},
    {"__cudaCDP2GetLastError", 0, BUILTIN_TAKE_ERROR},
    {"__cudaCDP2PeekAtLastError", 0, BUILTIN_PEEK_ERROR},
    {"__cudaCDP2StreamCreateWithFlags", 2, BUILTIN_CREATE_HANDLE},
    {"__cudaCDP2EventCreateWithFlags", 2, BUILTIN_CREATE_HANDLE},
    {"__cudaCDP2StreamDestroy", 1, BUILTIN_KEEP_ORDER},
    {"__cudaCDP2StreamWaitEvent", 3, BUILTIN_KEEP_ORDER},
    {"__cudaCDP2EventRecord", 2, BUILTIN_KEEP_ORDER},
    {"__cudaCDP2EventDestroy", 1, BUILTIN_KEEP_ORDER},
    {"__cudaCDP2GetDevice", 1, BUILTIN_GET_DEVICE},
    {"__cudaCDP2GetDeviceCount", 1, BUILTIN_COUNT_DEVICES},
};

/* The twin for a per-thread default stream is the same function on the device. */
static bool has_name(const struct function *function, const char *name)
{
    size_t length = strlen(name);
    return !strncmp(function->name, name, length) &&
           (!function->name[length] || !strcmp(function->name + length, "_ptsz"));
}

enum builtin builtin_of(const struct function *function)
{
    for (size_t i = 0; !function->is_defined && i < COUNT_OF(builtins); i++)
        if (has_name(function, builtins[i].name) && function->params.count == builtins[i].parameters)
            return builtins[i].builtin;
    return BUILTIN_NONE;
}
