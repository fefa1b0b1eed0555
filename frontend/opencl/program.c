/* Making programs, and what can be asked of them. */
#include "frontend/opencl/program.h"

#include <stdlib.h>
#include <string.h>

static void destroy_program(void *object)
{
    cl_program program = object;
    program_unload(program);
    free(program->source);
    free(program->options);
    free(program->log);
    free(program->binary);
}

cl_program program_create(cl_context context)
{
    cl_program program = object_create(OBJECT_PROGRAM, sizeof *program, context, destroy_program);
    if (program)
        program->status = CL_BUILD_NONE;
    return program;
}

static size_t length_of(const char **texts, const size_t *lengths, cl_uint i)
{
    return lengths && lengths[i] ? strnlen(texts[i], lengths[i]) : strlen(texts[i]);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                     cl_int *code_out)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, code_out);
    if (!count || !texts)
        return refuse(CL_INVALID_VALUE, code_out);
    size_t size = 0;
    for (cl_uint i = 0; i < count; i++) {
        if (!texts[i])
            return refuse(CL_INVALID_VALUE, code_out);
        size += length_of(texts, lengths, i);
    }
    cl_program program = program_create(context);
    char *end = program ? program->source = calloc(size + 1, 1) : NULL;
    for (cl_uint i = 0; end && i < count; i++)
        end = mempcpy(end, texts[i], length_of(texts, lengths, i));
    return conclude(program, end ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, code_out);
}

static cl_int check_binary(const unsigned char *binary, size_t size)
{
    return !binary || !size                          ? CL_INVALID_VALUE
           : binary_kind((const char *)binary, size) ? CL_SUCCESS
                                                     : CL_INVALID_BINARY;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *code_out)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, code_out);
    cl_int code = count && sizes && binaries ? check_devices(count, devices) : CL_INVALID_VALUE;
    if (code)
        return refuse(code, code_out);
    for (cl_uint i = 0; i < count; i++) {
        cl_int status = check_binary(binaries[i], sizes[i]);
        code = code ? code : status;
        if (statuses)
            statuses[i] = status;
    }
    cl_program program = code ? NULL : program_create(context);
    if (!program)
        return refuse(code, code_out);
    program->kind = binary_kind((const char *)*binaries, *sizes);
    program->binary = strndup((const char *)*binaries, *sizes);
    return conclude(program, program->binary ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, code_out);
}

/* The device has none, so every name is wrong. */
cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count, const cl_device_id *devices,
                                             const char *names, cl_int *code_out)
{
    (void)names;
    cl_int code = object_is(context, OBJECT_CONTEXT) ? check_devices(count, devices) : CL_INVALID_CONTEXT;
    return refuse(code ? code : CL_INVALID_VALUE, code_out);
}

cl_int clRetainProgram(cl_program program)
{
    return object_retain(program, OBJECT_PROGRAM, CL_INVALID_PROGRAM);
}

cl_int clReleaseProgram(cl_program program)
{
    return object_release(program, OBJECT_PROGRAM, CL_INVALID_PROGRAM);
}

static cl_int answer_kernel_names(struct query query, const json_t *kernels)
{
    char *names = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&names, &size);
    if (!stream)
        return CL_OUT_OF_HOST_MEMORY;
    for (size_t i = 0; i < json_array_size(kernels); i++)
        fprintf(stream, "%s%s", i ? ";" : "", json_string_value(json_object_get(json_array_get(kernels, i), "name")));
    cl_int code = fclose(stream) == 0 ? answer_text(query, names) : CL_OUT_OF_HOST_MEMORY;
    free(names);
    return code;
}

/* The value is an array of places to write to, one for each device. */
static cl_int answer_binaries(struct query query, const char *binary)
{
    char *const *places = query.value;
    if (places && query.room < sizeof *places)
        return CL_INVALID_VALUE;
    if (places && *places && binary)
        memcpy(*places, binary, strlen(binary)); // NOLINT(bugprone-not-null-terminated-result): it has a size
    return answer((struct query){.size = query.size}, NULL, sizeof *places);
}

static cl_int describe_program(cl_program program, cl_program_info name, struct query query)
{
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return ANSWER(query, cl_uint, object_references(&program->object));
    case CL_PROGRAM_CONTEXT: return ANSWER(query, cl_context, program->object.context);
    case CL_PROGRAM_NUM_DEVICES: return ANSWER(query, cl_uint, 1);
    case CL_PROGRAM_DEVICES: return ANSWER(query, cl_device_id, &driver.device);
    case CL_PROGRAM_SOURCE: return answer_text(query, program->source);
    case CL_PROGRAM_BINARY_SIZES: return ANSWER(query, size_t, program->binary ? strlen(program->binary) : 0);
    case CL_PROGRAM_BINARIES: return answer_binaries(query, program->binary);
    case CL_PROGRAM_NUM_KERNELS:
        return program->module ? ANSWER(query, size_t, json_array_size(program->kernels))
                               : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_KERNEL_NAMES:
        return program->module ? answer_kernel_names(query, program->kernels) : CL_INVALID_PROGRAM_EXECUTABLE;
    default: return CL_INVALID_VALUE;
    }
}

static cl_int describe_build(cl_program program, cl_program_build_info name, struct query query)
{
    static const cl_program_binary_type types[BINARY_KINDS] = {[BINARY_NONE] = CL_PROGRAM_BINARY_TYPE_NONE,
                                                               [BINARY_OBJECT] = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                                                               [BINARY_LIBRARY] = CL_PROGRAM_BINARY_TYPE_LIBRARY,
                                                               [BINARY_EXECUTABLE] = CL_PROGRAM_BINARY_TYPE_EXECUTABLE};
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return ANSWER(query, cl_build_status, program->status);
    case CL_PROGRAM_BUILD_OPTIONS: return answer_text(query, program->options);
    case CL_PROGRAM_BUILD_LOG: return answer_text(query, program->log);
    case CL_PROGRAM_BINARY_TYPE: return ANSWER(query, cl_program_binary_type, types[program->kind]);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return ANSWER(query, size_t, program->module ? module_global_bytes(program->module) : 0);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void *value, size_t *size)
{
    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    pthread_mutex_lock(&driver.lock);
    cl_int code = describe_program(program, name, (struct query){room, value, size});
    pthread_mutex_unlock(&driver.lock);
    return code;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t room,
                             void *value, size_t *size)
{
    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    if (device != &driver.device)
        return CL_INVALID_DEVICE;
    pthread_mutex_lock(&driver.lock);
    cl_int code = describe_build(program, name, (struct query){room, value, size});
    pthread_mutex_unlock(&driver.lock);
    return code;
}
