/* An OpenCL program's queues, arguments and launches. */
#include <stdlib.h>
#include <string.h>

#include "frontend/record/layer.h"

enum { NAME_SIZE = 256, MAX_KERNEL_NAME = 4096, MAX_PROPERTIES = 32 };

/* Every queue profiles, for the launches' times. */
static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                     cl_int *code)
{
    return layer.next->clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, code);
}

static cl_command_queue create_queue_with(cl_context context, cl_device_id device, const cl_queue_properties *given,
                                          cl_int *code)
{
    cl_queue_properties list[MAX_PROPERTIES + 1] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
    for (size_t count = 2; given && *given && count < MAX_PROPERTIES; given += 2) {
        if (*given == CL_QUEUE_PROPERTIES) {
            list[1] |= given[1];
        } else {
            list[count++] = given[0];
            list[count++] = given[1];
        }
    }
    pthread_mutex_lock(&layer.lock);
    if (list[1] & CL_QUEUE_ON_DEVICE)
        layer_refuse("a queue on the device: the platform does not show the launches that kernels put in it");
    pthread_mutex_unlock(&layer.lock);
    return layer.next->clCreateCommandQueueWithProperties(context, device, list, code);
}

static void count_user_events(int64_t change)
{
    __atomic_add_fetch(&layer.open_user_events, change, __ATOMIC_RELAXED);
}

static cl_event create_user_event(cl_context context, cl_int *code)
{
    cl_event event = layer.next->clCreateUserEvent(context, code);
    count_user_events(event != NULL);
    return event;
}

static cl_int set_user_event(cl_event event, cl_int status)
{
    count_user_events(-1);
    cl_int code = layer.next->clSetUserEventStatus(event, status);
    count_user_events(code != CL_SUCCESS);
    return code;
}

/* An argument is kept as its bytes and, if it is only a way to a buffer, that buffer's address. */
static json_t *describe_argument(const void *value, size_t size)
{
    cl_mem handle = NULL;
    if (value && size == sizeof(cl_mem))
        memcpy((void *)&handle, value, size);
    const struct memory_object *object = handle ? find_object(handle) : NULL;
    if (!value || json_object_get(layer.opaque_handles, key_of(handle).text))
        return json_pack("[s, i]", "", 0);
    if (!object)
        return json_pack("[o, i]", json_stringn_nocheck(value, size), 0);
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    layer.next->clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof type, &type, NULL);
    size_t shown = type == CL_MEM_OBJECT_BUFFER ? sizeof object->address : 0;
    return json_pack("[o, I]", json_stringn_nocheck((const char *)&object->address, shown),
                     (json_int_t)object->address);
}

/* A launch needs every argument, so those of an earlier kernel with the same handle do no harm. */
static cl_int keep_argument(cl_int code, cl_kernel kernel, cl_uint index, const void *value, size_t size)
{
    if (code)
        return code;
    pthread_mutex_lock(&layer.lock);
    json_t *list = json_object_get(layer.arguments, key_of(kernel).text);
    bool kept = list || json_object_set_new(layer.arguments, key_of(kernel).text, list = json_array()) == 0;
    while (kept && json_array_size(list) <= index)
        kept = json_array_append(list, json_null()) == 0;
    layer_note((kept && json_array_set_new(list, index, describe_argument(value, size)) == 0) ||
               diag_no_memory(&layer.witness.diag));
    pthread_mutex_unlock(&layer.lock);
    return CL_SUCCESS;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return keep_argument(layer.next->clSetKernelArg(kernel, index, size, value), kernel, index, value, size);
}

static cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return keep_argument(layer.next->clSetKernelArgSVMPointer(kernel, index, pointer), kernel, index,
                         (const void *)&pointer, sizeof pointer);
}

static cl_kernel clone_kernel(cl_kernel source, cl_int *code)
{
    cl_kernel clone = layer.next->clCloneKernel(source, code);
    pthread_mutex_lock(&layer.lock);
    json_t *list = clone ? json_object_get(layer.arguments, key_of(source).text) : NULL;
    layer_note(!list || json_object_set_new(layer.arguments, key_of(clone).text, json_copy(list)) == 0 ||
               diag_no_memory(&layer.witness.diag));
    pthread_mutex_unlock(&layer.lock);
    return clone;
}

struct range {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t *offset, *global_size, *local_size;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event event;
    cl_int code; /* what the platform said to it */
};

static cl_int start(struct range *range)
{
    return range->code = layer.next->clEnqueueNDRangeKernel(range->queue, range->kernel, range->dimensions,
                                                            range->offset, range->global_size, range->local_size,
                                                            range->wait_count, range->waits, &range->event);
}

static bool read_region(void *context, const struct region *region, void *to, struct diag *diag)
{
    (void)diag;
    return layer_check(read_memory(((const struct range *)context)->queue, region, to), "read a buffer");
}

static bool run_range(void *context, uint64_t *nanoseconds, struct diag *diag)
{
    (void)diag;
    struct range *range = context;
    cl_ulong began = 0, ended = 0;
    if (start(range) || !layer_check(layer.next->clWaitForEvents(1, &range->event), "finish a kernel"))
        return false;
    layer.next->clGetEventProfilingInfo(range->event, CL_PROFILING_COMMAND_START, sizeof began, &began, NULL);
    layer.next->clGetEventProfilingInfo(range->event, CL_PROFILING_COMMAND_END, sizeof ended, &ended, NULL);
    *nanoseconds = ended > began ? ended - began : 0;
    return true;
}

static bool record_with_arguments(const struct range *range, struct real_launch *launch)
{
    const json_t *list = json_object_get(layer.arguments, key_of(range->kernel).text);
    struct text *arguments = calloc(launch->argument_count + 1, sizeof *arguments);
    uint64_t *roots = calloc(launch->argument_count + 1, sizeof *roots);
    for (size_t i = 0; arguments && roots && i < launch->argument_count; i++) {
        const json_t *argument = json_array_get(list, i), *bytes = json_array_get(argument, 0);
        arguments[i] = (struct text){json_string_value(bytes), json_string_length(bytes)};
        roots[launch->root_count++] = json_integer_value(json_array_get(argument, 1));
    }
    launch->arguments = arguments;
    launch->roots = roots;
    bool recorded = arguments && roots
                        ? ledger_record(&layer.ledger, launch, getenv(RECORDING_VARIABLE), &layer.witness.diag)
                        : diag_no_memory(&layer.witness.diag);
    free(arguments);
    free(roots);
    return recorded;
}

static bool record_range(void *context)
{
    struct range *range = context;
    const cl_icd_dispatch *next = layer.next;
    char kernel[MAX_KERNEL_NAME] = "", device_name[NAME_SIZE] = "", driver[NAME_SIZE] = "OpenCL driver ";
    cl_device_id device;
    cl_uint count;
    if (range->dimensions < 1 || range->dimensions > 3 || !range->global_size ||
        next->clGetCommandQueueInfo(range->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&device, NULL) ||
        next->clGetKernelInfo(range->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) ||
        next->clGetKernelInfo(range->kernel, CL_KERNEL_FUNCTION_NAME, sizeof kernel, kernel, NULL) ||
        next->clFinish(range->queue) || (range->wait_count && next->clWaitForEvents(range->wait_count, range->waits)))
        return start(range) || diag_fail(&layer.witness.diag, DIAG_BAD_INPUT,
                                         "cannot record a launch that the OpenCL platform does not describe");
    next->clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL);
    next->clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver - strlen(driver), driver + strlen(driver), NULL);
    struct real_launch launch = {
        kernel,           device_name,         driver,          {1, 1, 1}, .argument_count = count,
        .context = range, .read = read_region, .run = run_range};
    for (cl_uint axis = 0; axis < range->dimensions; axis++) {
        launch.threads[axis] = range->global_size[axis];
        launch.block[axis] = range->local_size ? range->local_size[axis] : 0;
    }
    find_object(NULL); /* which forgets all that are gone */
    return record_with_arguments(range, &launch) || range->code;
}

static cl_int record(struct range *range)
{
    if (__atomic_load_n(&layer.open_user_events, __ATOMIC_RELAXED))
        return layer_refuse(
            "a launch while a user event is unset: each launch runs at once, and could wait for it for ever");
    if (!witness_launch(&layer.witness, record_range, range))
        return CL_OUT_OF_RESOURCES;
    if (!range->code)
        witness_count(&layer.witness);
    return range->code;
}

static cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                            const size_t *global_size, const size_t *local_size, cl_uint wait_count,
                            const cl_event *waits, cl_event *event)
{
    struct range range = {queue,      kernel,     dimensions, offset, global_size,
                          local_size, wait_count, waits,      NULL,   CL_SUCCESS};
    pthread_mutex_lock(&layer.lock);
    cl_int code = record(&range);
    pthread_mutex_unlock(&layer.lock);
    if (event && !code)
        *event = range.event;
    else if (range.event)
        layer.next->clReleaseEvent(range.event);
    return code;
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    const size_t one = 1;
    return enqueue_range(queue, kernel, 1, NULL, &one, &one, wait_count, waits, event);
}

void watch_launches(cl_icd_dispatch *calls)
{
    calls->clCreateCommandQueue = create_queue;
    calls->clCreateCommandQueueWithProperties = create_queue_with;
    calls->clCreateUserEvent = create_user_event;
    calls->clSetUserEventStatus = set_user_event;
    calls->clSetKernelArg = set_argument;
    calls->clSetKernelArgSVMPointer = set_svm_argument;
    calls->clCloneKernel = clone_kernel;
    calls->clEnqueueNDRangeKernel = enqueue_range;
    calls->clEnqueueTask = enqueue_task;
}
