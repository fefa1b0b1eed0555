#include "frontend/cuda/unsupported.h"
#include "frontend/cuda/runtime/runtime.h"

static __attribute__((noinline)) int32_t refuse(bool *is_named, const char *call)
{
    return runtime_note(name_unsupported(is_named, call));
}

#define X(name) STAND_IN(name, refuse)
#include "frontend/cuda/runtime/calls.def"
