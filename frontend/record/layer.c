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

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

/* The loader sends the calls that are left NULL straight on. */
EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                            const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch calls;
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    layer.next = target_dispatch;
    layer.arguments = json_object();
    layer.opaque_handles = json_object();
    watch_memory(&calls);
    watch_launches(&calls);
    *num_entries_ret = min_u64(num_entries, sizeof calls / sizeof(void *));
    *layer_dispatch_ret = &calls;
    return CL_SUCCESS;
}
