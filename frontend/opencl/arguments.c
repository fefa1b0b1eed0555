/* A kernel's arguments. Every object is passed as 64 bits: an address on the device, or a sampler's bits. */
#include <string.h>

#include "frontend/opencl/memory.h"
#include "frontend/opencl/program.h"

static cl_int check_index(cl_kernel kernel, cl_uint index)
{
    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    return index < kernel_info(kernel->code)->param_count ? CL_SUCCESS : CL_INVALID_ARG_INDEX;
}

static cl_int store(cl_kernel kernel, cl_uint index, const void *value, struct object *object)
{
    const struct kernel_param *param = &kernel_info(kernel->code)->params[index];
    struct argument *argument = &kernel->arguments[index];
    memcpy(kernel->params + param->offset, value, param->size);
    argument->is_set = true;
    argument->object = object;
    argument->object_number = object ? object->number : 0;
    return CL_SUCCESS;
}

static bool has_type(cl_mem image, const char *type)
{
    static const struct {
        const char *name;
        cl_mem_object_type type;
    } types[] = {
        {"image1d_t", CL_MEM_OBJECT_IMAGE1D},
        {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
        {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
        {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
        {"image2d_depth_t", CL_MEM_OBJECT_IMAGE2D},
        {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {"image2d_array_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {"image3d_t", CL_MEM_OBJECT_IMAGE3D},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].type == image->type && strcmp(types[i].name, type) == 0)
            return true;
    return false;
}

static cl_int store_image(cl_kernel kernel, cl_uint index, cl_mem image)
{
    const struct argument *argument = &kernel->arguments[index];
    if (!is_image(image) || !has_type(image, argument->base_type))
        return CL_INVALID_MEM_OBJECT;
    if (((image->flags & CL_MEM_WRITE_ONLY) && strstr(argument->access, "read")) ||
        ((image->flags & CL_MEM_READ_ONLY) && strstr(argument->access, "write")))
        return CL_INVALID_ARG_VALUE;
    return store(kernel, index, &image->descriptor, &image->object);
}

static cl_int store_object(cl_kernel kernel, cl_uint index, void *handle)
{
    cl_mem memory = handle;
    cl_command_queue queue = handle;
    switch (kernel->arguments[index].kind) {
    case ARGUMENT_IMAGE: return store_image(kernel, index, memory);
    case ARGUMENT_SAMPLER:
        return object_is(handle, OBJECT_SAMPLER) ? store(kernel, index, &(uint64_t){sampler_bits(handle)}, NULL)
                                                 : CL_INVALID_SAMPLER;
    case ARGUMENT_QUEUE:
        return object_is(queue, OBJECT_QUEUE) && queue->address ? store(kernel, index, &queue->address, handle)
                                                                : CL_INVALID_DEVICE_QUEUE;
    case ARGUMENT_PIPE:
        return object_is(memory, OBJECT_MEMORY) && memory->type == CL_MEM_OBJECT_PIPE
                   ? store(kernel, index, &memory->address, handle)
                   : CL_INVALID_MEM_OBJECT;
    default:
        if (!memory)
            return store(kernel, index, &(uint64_t){0}, NULL);
        return is_buffer(memory) ? store(kernel, index, &memory->address, handle) : CL_INVALID_MEM_OBJECT;
    }
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_int code = check_index(kernel, index);
    if (code)
        return code;
    struct argument *argument = &kernel->arguments[index];
    if (argument->kind == ARGUMENT_LOCAL) {
        if (value || !size)
            return value ? CL_INVALID_ARG_VALUE : CL_INVALID_ARG_SIZE;
        argument->local_bytes = size;
        argument->is_set = true;
        return CL_SUCCESS;
    }
    if (!value && argument->kind != ARGUMENT_BUFFER)
        return CL_INVALID_ARG_VALUE;
    if (size != kernel_info(kernel->code)->params[index].size)
        return CL_INVALID_ARG_SIZE;
    if (argument->kind == ARGUMENT_VALUE)
        return store(kernel, index, value, NULL);
    void *handle = NULL;
    if (value)
        memcpy(&handle, value, sizeof handle);
    return store_object(kernel, index, handle);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    cl_int code = check_index(kernel, index);
    if (code)
        return code;
    if (kernel->arguments[index].kind != ARGUMENT_BUFFER ||
        (pointer && !is_svm(pointer, 1) && !is_svm((const char *)pointer - 1, 1)))
        return CL_INVALID_ARG_VALUE;
    return store(kernel, index, &(uint64_t){(uintptr_t)pointer}, NULL);
}

/* Every kernel can reach all shared allocations, so the list is only checked. */
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value)
{
    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value && size == sizeof(cl_bool))
        return *(const cl_bool *)value ? CL_INVALID_OPERATION : CL_SUCCESS;
    return name == CL_KERNEL_EXEC_INFO_SVM_PTRS && (value || !size) && size % sizeof(void *) == 0 ? CL_SUCCESS
                                                                                                  : CL_INVALID_VALUE;
}

/* The API's numbers for the words of an argument's description. */
struct word {
    const char *text;
    cl_uint value;
};

static const struct word spaces[] = {{"global", CL_KERNEL_ARG_ADDRESS_GLOBAL},
                                     {"local", CL_KERNEL_ARG_ADDRESS_LOCAL},
                                     {"constant", CL_KERNEL_ARG_ADDRESS_CONSTANT},
                                     {"private", CL_KERNEL_ARG_ADDRESS_PRIVATE},
                                     {0}};
static const struct word accesses[] = {{"read_only", CL_KERNEL_ARG_ACCESS_READ_ONLY},
                                       {"write_only", CL_KERNEL_ARG_ACCESS_WRITE_ONLY},
                                       {"read_write", CL_KERNEL_ARG_ACCESS_READ_WRITE},
                                       {"none", CL_KERNEL_ARG_ACCESS_NONE},
                                       {0}};
static const struct word qualifiers[] = {{"const", CL_KERNEL_ARG_TYPE_CONST},
                                         {"restrict", CL_KERNEL_ARG_TYPE_RESTRICT},
                                         {"volatile", CL_KERNEL_ARG_TYPE_VOLATILE},
                                         {"pipe", CL_KERNEL_ARG_TYPE_PIPE},
                                         {0}};

static cl_uint value_of(const char *text, const struct word *words)
{
    cl_uint value = 0;
    for (; words->text; words++)
        value |= strstr(text, words->text) ? words->value : 0;
    return value;
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room, void *value,
                          size_t *size)
{
    struct query query = {room, value, size};
    cl_int code = check_index(kernel, index);
    if (code || !kernel->program->names_arguments)
        return code ? code : CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    const struct argument *argument = &kernel->arguments[index];
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return ANSWER(query, cl_uint, value_of(argument->space, spaces));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return ANSWER(query, cl_uint, value_of(argument->access, accesses));
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return ANSWER(query, cl_bitfield, value_of(argument->qualifiers, qualifiers));
    case CL_KERNEL_ARG_TYPE_NAME: return answer_text(query, argument->type);
    case CL_KERNEL_ARG_NAME: return answer_text(query, argument->name);
    default: return CL_INVALID_VALUE;
    }
}
