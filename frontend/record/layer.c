#include "frontend/record/layer.h"

#include <inttypes.h>
#include <string.h>

#include "isa/bits.h"

#define EXPORTED __attribute__((visibility("default")))

struct layer layer = {.lock = PTHREAD_MUTEX_INITIALIZER};

void layer_note(bool has_succeeded)
{
    witness_note(&layer.witness, has_succeeded);
}

cl_int layer_refuse(const char *cause)
{
    layer_note(diag_fail(&layer.witness.diag, DIAG_UNSUPPORTED, "cannot record %s", cause));
    return CL_INVALID_OPERATION;
}

bool layer_check(cl_int code, const char *action)
{
    return !code ||
           diag_fail(&layer.witness.diag, DIAG_BAD_INPUT, "the OpenCL platform could not %s: error %d", action, code);
}

struct handle_key key_of(const void *handle)
{
    struct handle_key key;
    snprintf(key.text, sizeof key.text, "%" PRIxPTR, (uintptr_t)handle);
    return key;
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && room < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &version, sizeof version);
    if (size)
        *size = sizeof version;
    return CL_SUCCESS;
}

/* The loader sends the calls that are left NULL straight on. */
EXPORTED cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *next, cl_uint *own_count, const cl_icd_dispatch **own)
{
    static cl_icd_dispatch calls;
    if (!next || !own_count || !own)
        return CL_INVALID_VALUE;
    layer.next = next;
    layer.arguments = json_object();
    layer.opaque_handles = json_object();
    watch_memory(&calls);
    watch_launches(&calls);
    *own_count = min_u64(count, sizeof calls / sizeof(void *));
    *own = &calls;
    return CL_SUCCESS;
}
