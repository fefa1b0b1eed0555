/* Making kernels, and what can be asked of them. */
#include <stdlib.h>
#include <string.h>

#include "frontend/opencl/program.h"

static void count_kernel_object(cl_program program, int32_t change)
{
    pthread_mutex_lock(&driver.lock);
    program->kernel_objects += change;
    pthread_mutex_unlock(&driver.lock);
}

static void destroy_kernel(void *object)
{
    cl_kernel kernel = object;
    free(kernel->arguments);
    free(kernel->params);
    count_kernel_object(kernel->program, -1);
    object_drop(kernel->program);
}

static enum argument_kind classify(const struct argument *argument)
{
    if (strstr(argument->qualifiers, "pipe"))
        return ARGUMENT_PIPE;
    if (strcmp(argument->access, "none") != 0)
        return ARGUMENT_IMAGE;
    if (strcmp(argument->space, "private") != 0)
        return strcmp(argument->space, "local") == 0 ? ARGUMENT_LOCAL : ARGUMENT_BUFFER;
    if (strcmp(argument->base_type, "sampler_t") == 0)
        return ARGUMENT_SAMPLER;
    return strcmp(argument->base_type, "queue_t") == 0 ? ARGUMENT_QUEUE : ARGUMENT_VALUE;
}

/* A binary may be anything, so it must agree with its own PTX. */
static bool read_description(cl_kernel kernel, json_t *description)
{
    const struct kernel_info *info = kernel_info(kernel->code);
    json_t *arguments = NULL;
    int is_uniform = 0;
    if (json_unpack(description, "{ss sb so}", "attributes", &kernel->attributes, "uniform", &is_uniform, "arguments",
                    &arguments) != 0 ||
        json_array_size(arguments) != info->param_count)
        return false;
    kernel->is_uniform = is_uniform;
    for (uint32_t i = 0; i < info->param_count; i++) {
        struct argument *argument = &kernel->arguments[i];
        if (json_unpack(json_array_get(arguments, i), "{ss ss ss ss ss ss}", "name", &argument->name, "type",
                        &argument->type, "base_type", &argument->base_type, "space", &argument->space, "access",
                        &argument->access, "qualifiers", &argument->qualifiers) != 0)
            return false;
        argument->kind = classify(argument);
        if (argument->kind != ARGUMENT_VALUE && info->params[i].size != sizeof(uint64_t))
            return false;
    }
    return true;
}

static const char *name_in(const json_t *description)
{
    return json_string_value(json_object_get(description, "name"));
}

static cl_kernel create_kernel(cl_program program, json_t *description, cl_int *code_out)
{
    struct diag diag;
    struct kernel *code = module_kernel(program->module, name_in(description), true, &diag);
    if (!code)
        return refuse(report_error(program->object.context, &diag, CL_INVALID_PROGRAM_EXECUTABLE), code_out);
    cl_kernel kernel = object_create(OBJECT_KERNEL, sizeof *kernel, program->object.context, destroy_kernel);
    if (!kernel)
        return refuse(CL_OUT_OF_HOST_MEMORY, code_out);
    count_kernel_object(program, 1);
    kernel->program = object_hold(program);
    kernel->code = code;
    kernel->arguments = calloc(kernel_info(code)->param_count + 1, sizeof *kernel->arguments);
    kernel->params = calloc(kernel_info(code)->param_bytes + 1, 1);
    if (!kernel->arguments || !kernel->params)
        return conclude(kernel, CL_OUT_OF_HOST_MEMORY, code_out);
    return conclude(kernel, read_description(kernel, description) ? CL_SUCCESS : CL_INVALID_KERNEL_DEFINITION,
                    code_out);
}

static cl_int check_executable(cl_program program)
{
    return !object_is(program, OBJECT_PROGRAM) ? CL_INVALID_PROGRAM
           : !program->module                  ? CL_INVALID_PROGRAM_EXECUTABLE
                                               : CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code_out)
{
    cl_int code = check_executable(program);
    if (code || !name)
        return refuse(code ? code : CL_INVALID_VALUE, code_out);
    for (size_t i = 0; i < json_array_size(program->kernels); i++)
        if (strcmp(name_in(json_array_get(program->kernels, i)), name) == 0)
            return create_kernel(program, json_array_get(program->kernels, i), code_out);
    return refuse(CL_INVALID_KERNEL_NAME, code_out);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count_out)
{
    cl_int code = check_executable(program);
    if (code)
        return code;
    cl_uint count = json_array_size(program->kernels), made = 0;
    if (kernels && room < count)
        return CL_INVALID_VALUE;
    for (; kernels && !code && made < count; made++)
        kernels[made] = create_kernel(program, json_array_get(program->kernels, made), &code);
    while (code && made)
        object_drop(kernels[--made]);
    if (count_out && !code)
        *count_out = count;
    return code;
}

cl_int clRetainKernel(cl_kernel kernel)
{
    return object_retain(kernel, OBJECT_KERNEL, CL_INVALID_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    return object_release(kernel, OBJECT_KERNEL, CL_INVALID_KERNEL);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return answer_text(query, kernel_info(kernel->code)->symbol);
    case CL_KERNEL_NUM_ARGS: return ANSWER(query, cl_uint, kernel_info(kernel->code)->param_count);
    case CL_KERNEL_REFERENCE_COUNT: return ANSWER(query, cl_uint, object_references(&kernel->object));
    case CL_KERNEL_CONTEXT: return ANSWER(query, cl_context, kernel->object.context);
    case CL_KERNEL_PROGRAM: return ANSWER(query, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES: return answer_text(query, kernel->attributes);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int check_kernel_and_device(cl_kernel kernel, cl_device_id device)
{
    return !object_is(kernel, OBJECT_KERNEL) ? CL_INVALID_KERNEL : device ? check_devices(1, &device) : CL_SUCCESS;
}

static cl_ulong local_bytes_of(cl_kernel kernel)
{
    const struct kernel_info *info = kernel_info(kernel->code);
    cl_ulong bytes = info->static_shared_bytes;
    for (uint32_t i = 0; i < info->param_count; i++)
        bytes += kernel->arguments[i].local_bytes;
    return bytes;
}

/* Any kernel can have the largest work-group, since the device gives it fewer registers if need be. */
cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t room,
                                void *value, size_t *size)
{
    struct query query = {room, value, size};
    cl_int code = check_kernel_and_device(kernel, device);
    if (code)
        return code;
    const struct kernel_info *info = kernel_info(kernel->code);
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return ANSWER(query, size_t, chip()->max_block_threads);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return ANSWER(query, size_t, info->required_block.x, info->required_block.y, info->required_block.z);
    case CL_KERNEL_LOCAL_MEM_SIZE: return ANSWER(query, cl_ulong, local_bytes_of(kernel));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return ANSWER(query, size_t, chip()->warp_size);
    case CL_KERNEL_PRIVATE_MEM_SIZE: return ANSWER(query, cl_ulong, info->local_bytes);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetKernelSubGroupInfoKHR(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                                  size_t input_size, const void *input, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    cl_int code = check_kernel_and_device(kernel, device);
    if (code || !input || !input_size || input_size % sizeof(size_t) || input_size > 3 * sizeof(size_t))
        return code ? code : CL_INVALID_VALUE;
    uint64_t work_items = 1;
    for (size_t axis = 0; axis < input_size / sizeof(size_t); axis++)
        work_items *= ((const size_t *)input)[axis];
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR:
        return ANSWER(query, size_t, min_u64(work_items, chip()->warp_size));
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE_KHR:
        return ANSWER(query, size_t, divide_up(work_items, chip()->warp_size));
    default: return CL_INVALID_VALUE;
    }
}
