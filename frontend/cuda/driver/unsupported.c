#include "frontend/cuda/unsupported.h"

static __attribute__((noinline)) int32_t refuse(bool *is_named, const char *call)
{
    return name_unsupported(is_named, call);
}

#define X(name) STAND_IN(name, refuse)
#include "frontend/cuda/driver/calls.def"
