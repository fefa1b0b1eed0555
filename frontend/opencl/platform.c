/* The platform, finding its device, and contexts. */
#include <string.h>

#include "frontend/opencl/memory.h"

static bool is_platform(cl_platform_id platform)
{
    return !platform || platform == &driver.platform;
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (platforms ? !room : !count)
        return CL_INVALID_VALUE;
    bool exists = driver_configure();
    if (count)
        *count = exists;
    if (platforms && exists)
        *platforms = &driver.platform;
    return exists ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!is_platform(platform))
        return CL_INVALID_PLATFORM;
    switch (name) {
    case CL_PLATFORM_PROFILE: return answer_text(query, DRIVER_PROFILE);
    case CL_PLATFORM_VERSION: return answer_text(query, DRIVER_VERSION);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return answer_text(query, "simtlab");
    case CL_PLATFORM_EXTENSIONS: return answer_text(query, "cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR: return answer_text(query, "SIMTLAB");
    default: return CL_INVALID_VALUE;
    }
}

/* The compiler is another process. */
cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return platform == &driver.platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

static cl_int match_device_type(cl_device_type type)
{
    const cl_device_type ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
    const cl_device_type others = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (type != CL_DEVICE_TYPE_ALL && (!type || (type & ~(ours | others))))
        return CL_INVALID_DEVICE_TYPE;
    return type & ours ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *count)
{
    if (!is_platform(platform))
        return CL_INVALID_PLATFORM;
    if (devices ? !room : !count)
        return CL_INVALID_VALUE;
    cl_int code = match_device_type(type);
    if (count)
        *count = !code;
    if (devices && !code)
        *devices = &driver.device;
    return code;
}

cl_int check_devices(cl_uint count, const cl_device_id *devices)
{
    if (!count != !devices)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        if (devices[i] != &driver.device)
            return CL_INVALID_DEVICE;
    return CL_SUCCESS;
}

cl_int clRetainDevice(cl_device_id device)
{
    return check_devices(1, &device);
}

cl_int clReleaseDevice(cl_device_id device)
{
    return check_devices(1, &device);
}

/* The device lists no way to be partitioned. */
cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property *properties, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
    (void)properties, (void)room, (void)devices, (void)count;
    return device == &driver.device ? CL_INVALID_VALUE : CL_INVALID_DEVICE;
}

static void destroy_context(void *object)
{
    cl_context context = object;
    free_on_device(context->services);
    mappings_free(context->svm_mappings);
}

static cl_int check_context_properties(const cl_context_properties *properties)
{
    static const cl_ulong names[] = {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC};
    cl_ulong values[] = {(uintptr_t)&driver.platform, CL_FALSE};
    if (!read_properties((const cl_ulong *)properties, names, values, COUNT_OF(names)) || values[1] > CL_TRUE)
        return CL_INVALID_PROPERTY;
    return values[0] == (uintptr_t)&driver.platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *user_data,
                           cl_int *code_out)
{
    cl_int code = check_context_properties(properties);
    if (code || (code = !count || (user_data && !notify) ? CL_INVALID_VALUE : check_devices(count, devices)))
        return refuse(code, code_out);
    if (!driver_start())
        return refuse(CL_DEVICE_NOT_AVAILABLE, code_out);
    cl_context context = object_create(OBJECT_CONTEXT, sizeof *context, NULL, destroy_context);
    if (!context)
        return refuse(CL_OUT_OF_HOST_MEMORY, code_out);
    context->notify = notify;
    context->user_data = user_data;
    if (properties) {
        size_t end = 0;
        while (properties[end])
            end += 2;
        context->property_bytes = (end + 1) * sizeof *properties;
        memcpy(context->properties, properties, context->property_bytes);
    }
    return conclude(context, CL_SUCCESS, code_out);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                                   void *user_data, cl_int *code_out)
{
    cl_device_id device = &driver.device;
    cl_int code = match_device_type(type);
    return code ? refuse(code, code_out) : clCreateContext(properties, 1, &device, notify, user_data, code_out);
}

cl_int clRetainContext(cl_context context)
{
    return object_retain(context, OBJECT_CONTEXT, CL_INVALID_CONTEXT);
}

cl_int clReleaseContext(cl_context context)
{
    return object_release(context, OBJECT_CONTEXT, CL_INVALID_CONTEXT);
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!object_is(context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return ANSWER(query, cl_uint, object_references(&context->object));
    case CL_CONTEXT_NUM_DEVICES: return ANSWER(query, cl_uint, 1);
    case CL_CONTEXT_DEVICES: return ANSWER(query, cl_device_id, &driver.device);
    case CL_CONTEXT_PROPERTIES: return answer(query, context->properties, context->property_bytes);
    default: return CL_INVALID_VALUE;
    }
}
