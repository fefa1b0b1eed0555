/* How the loader finds our calls. The library exports one symbol, so no call of ours can be bound to the loader's. */
#include <string.h>

#include "frontend/opencl/driver.h"

static cl_int lack(const char *name)
{
    fprintf(stderr,
            "simtlab: error: %s is not supported; the platform has OpenCL 2.0, with the extensions that it lists\n",
            name);
    return CL_INVALID_OPERATION;
}

/* The stand-ins ignore their arguments, all of which are integers or pointers. */
#define BEFORE_1 __attribute__((unused)) void *first,
#define BEFORE_2 BEFORE_1 __attribute__((unused)) void *second,
#define BEFORE_3 BEFORE_2 __attribute__((unused)) void *third,
#define BEFORE_5 BEFORE_3 __attribute__((unused)) void *fourth, __attribute__((unused)) void *fifth,
#define BEFORE_6 BEFORE_5 __attribute__((unused)) void *sixth,
#define CALL(name)
#define NO_CALL(name)             \
    static cl_int no_##name(void) \
    {                             \
        return lack(#name);       \
    }
#define NO_CREATION(name, count)                            \
    static void *no_##name(BEFORE_##count cl_int *code_out) \
    {                                                       \
        return refuse(lack(#name), code_out);               \
    }
#include "frontend/opencl/calls.def"
#undef CALL
#undef NO_CALL
#undef NO_CREATION

const cl_icd_dispatch dispatch_table = {
#define CALL(name) .name = name,
#define NO_CALL(name) .name = (cl_api_##name)(void (*)(void))no_##name,
#define NO_CREATION(name, count) NO_CALL(name)
#include "frontend/opencl/calls.def"
    .clGetKernelSubGroupInfo = clGetKernelSubGroupInfoKHR,
};

static void *find_function(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"clIcdGetPlatformIDsKHR", clGetPlatformIDs},
        {"clGetPlatformInfo", clGetPlatformInfo},
        {"clGetKernelSubGroupInfoKHR", clGetKernelSubGroupInfoKHR},
    };
    for (size_t i = 0; name && i < COUNT_OF(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return platform == &driver.platform ? find_function(name) : NULL;
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name)
{
    return find_function(name);
}
