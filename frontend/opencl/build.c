/* Building, compiling and linking programs. Each is done before the call returns, even if it has a callback. */
#include <stdlib.h>
#include <string.h>

#include "frontend/opencl/program.h"

#define SOURCE_NAME "program.cl"

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *user_data);

struct build {
    cl_program program;
    const char *options;
    bool compiles, links;
    cl_uint input_count;
    const cl_program *inputs; /* the headers to compile with, or the programs to link */
    const char **header_names;
    cl_int bad_options, failure; /* what this call returns for each */
    /* On the way */
    struct opencl_job job;
    cl_int code; /* if the step under way fails */
    const char *source_folder, *binary;
    json_t *kernels;
    struct loaded_module *module;
};

static void unload(struct loaded_module *module)
{
    if (!module)
        return;
    device_enter(false);
    device_unload(driver.runner.device, module);
    device_leave(false);
}

void program_unload(cl_program program)
{
    pthread_mutex_lock(&driver.lock);
    struct loaded_module *module = program->module;
    json_decref(program->kernels);
    program->kernels = NULL;
    program->module = NULL;
    pthread_mutex_unlock(&driver.lock);
    unload(module);
}

static const char *compile_source(struct build *build)
{
    struct arena *arena = build->job.arena;
    struct source_text *sources = ARENA_NEW(arena, struct source_text, build->input_count + 1);
    sources[0] = (struct source_text){SOURCE_NAME, build->program->source};
    for (cl_uint i = 0; i < build->input_count; i++)
        sources[i + 1] = (struct source_text){build->header_names[i], build->inputs[i]->source};
    build->source_folder = opencl_keep_sources(&build->job, sources, build->input_count + 1);
    /* The headers that came with the call are searched first. */
    struct words flags = {0};
    words_add(arena, &flags, text_print(arena, "-I%s", build->source_folder));
    words_add_all(arena, &flags, build->job.flags.items);
    build->job.flags = flags;
    return opencl_compile(&build->job, text_print(arena, "%s/" SOURCE_NAME, build->source_folder));
}

static const char *link_binaries(struct build *build, const char *own)
{
    struct words binaries = {0};
    if (own)
        words_add(build->job.arena, &binaries, own);
    for (cl_uint i = 0; i < build->input_count; i++) {
        words_add(build->job.arena, &binaries, build->inputs[i]->binary);
        build->job.names_arguments |= build->inputs[i]->names_arguments;
    }
    if (build->job.makes_library)
        return opencl_make_library(&build->job, &binaries);
    return read_into(build->job.arena, opencl_link(&build->job, &binaries), &(size_t){0});
}

static enum binary_kind kind_of(const char *binary)
{
    return binary ? binary_kind(binary, strlen(binary)) : BINARY_NONE;
}

static bool all_have_names(const json_t *kernels)
{
    for (size_t i = 0; i < json_array_size(kernels); i++)
        if (!json_is_string(json_object_get(json_array_get(kernels, i), "name")))
            return false;
    return json_is_array(kernels);
}

static void load(struct build *build)
{
    struct arena *arena = build->job.arena;
    build->kernels = executable_kernels(build->binary);
    if (!all_have_names(build->kernels))
        arena_fail(arena, DIAG_BAD_INPUT, (struct location){0}, "the binary's list of kernels is damaged");
    device_enter(false);
    build->module = device_load(driver.runner.device, "program.ptx", build->binary, strlen(build->binary), arena->diag);
    device_leave(false);
    if (!build->module)
        arena_abandon(arena);
    if (strstr(build->binary, text_print(arena, "%%envreg%d", ENV_QUEUES_LOW)) &&
        provide_services(build->program->object.context))
        arena_fail(arena, DIAG_NO_MEMORY, (struct location){0}, "there is no room for the device's events");
}

static void take_steps(void *context)
{
    struct build *build = context;
    struct words options = {0};
    build->code = build->bad_options;
    words_add_split(build->job.arena, &options, build->options, " \t\r\n");
    opencl_read_options(&build->job, options.items, build->compiles);
    bool is_from_binary = !build->program->source && !build->program->was_linked;
    build->code = is_from_binary ? CL_INVALID_BINARY : build->failure;
    build->binary = build->program->source ? compile_source(build) : build->program->binary;
    if (build->links && kind_of(build->binary) != BINARY_EXECUTABLE) {
        build->code = build->failure;
        build->binary = link_binaries(build, build->binary);
    }
    if (kind_of(build->binary) == BINARY_EXECUTABLE)
        load(build);
    build->code = CL_SUCCESS;
}

/* Without the name of the folder in which the source is kept. */
static char *write_log(const struct build *build, const char *error)
{
    char *log = NULL;
    if (asprintf(&log, "%s%s%s", build->job.log, error, *error ? "\n" : "") < 0)
        return NULL;
    size_t length = build->source_folder ? strlen(build->source_folder) : 0;
    for (char *at = log; length && (at = strstr(at, build->source_folder)) && at[length];)
        memmove(at, at + length + 1, strlen(at + length));
    return log;
}

static void replace_text(char **place, char *text)
{
    free(*place);
    *place = text;
}

static cl_int publish(struct build *build, const char *error)
{
    cl_program program = build->program;
    char *binary = build->code ? NULL : strdup(build->binary);
    cl_int code = build->code || binary ? build->code : CL_OUT_OF_HOST_MEMORY;
    if (code) {
        json_decref(build->kernels);
        unload(build->module);
    }
    pthread_mutex_lock(&driver.lock);
    replace_text(&program->options, strdup(build->options));
    replace_text(&program->log, write_log(build, error));
    if (binary || program->source) {
        replace_text(&program->binary, binary);
        program->kind = kind_of(binary);
    }
    program->names_arguments = build->job.names_arguments;
    program->kernels = code ? NULL : build->kernels;
    program->module = code ? NULL : build->module;
    program->status = code ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    pthread_mutex_unlock(&driver.lock);
    return code;
}

static bool begin(cl_program program)
{
    pthread_mutex_lock(&driver.lock);
    bool is_free = program->status != CL_BUILD_IN_PROGRESS && !program->kernel_objects;
    if (is_free)
        program->status = CL_BUILD_IN_PROGRESS;
    pthread_mutex_unlock(&driver.lock);
    return is_free;
}

static cl_int run_build(struct build *build, build_callback notify, void *user_data)
{
    if (!begin(build->program))
        return CL_INVALID_OPERATION;
    program_unload(build->program);
    struct arena arena = {0};
    struct diag diag;
    build->job = (struct opencl_job){.arena = &arena, .log = ""};
    build->options = build->options ? build->options : "";
    bool built = arena_run(&arena, &diag, take_steps, build);
    cl_int code = publish(build, built ? "" : diag.message);
    arena_free(&arena);
    if (notify)
        notify(build->program, user_data);
    return code;
}

static cl_int check_call(cl_uint count, const cl_device_id *devices, build_callback notify, const void *user_data)
{
    return user_data && !notify ? CL_INVALID_VALUE : check_devices(count, devices);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      build_callback notify, void *user_data)
{
    cl_int code =
        object_is(program, OBJECT_PROGRAM) ? check_call(count, devices, notify, user_data) : CL_INVALID_PROGRAM;
    if (code || program->was_linked)
        return code ? code : CL_INVALID_OPERATION;
    struct build build = {program,
                          options,
                          .compiles = true,
                          .links = true,
                          .bad_options = CL_INVALID_BUILD_OPTIONS,
                          .failure = CL_BUILD_PROGRAM_FAILURE};
    return run_build(&build, notify, user_data);
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                        cl_uint header_count, const cl_program *headers, const char **header_names,
                        build_callback notify, void *user_data)
{
    cl_int code =
        object_is(program, OBJECT_PROGRAM) ? check_call(count, devices, notify, user_data) : CL_INVALID_PROGRAM;
    if (code || !header_count != !headers || !header_count != !header_names)
        return code ? code : CL_INVALID_VALUE;
    for (cl_uint i = 0; i < header_count; i++)
        if (!object_is(headers[i], OBJECT_PROGRAM) || !headers[i]->source || !header_names[i])
            return header_names[i] ? CL_INVALID_PROGRAM : CL_INVALID_VALUE;
    if (!program->source)
        return CL_INVALID_OPERATION;
    struct build build = {program,
                          options,
                          .compiles = true,
                          .input_count = header_count,
                          .inputs = headers,
                          .header_names = header_names,
                          .bad_options = CL_INVALID_COMPILER_OPTIONS,
                          .failure = CL_COMPILE_PROGRAM_FAILURE};
    return run_build(&build, notify, user_data);
}

static cl_int check_inputs(cl_uint count, const cl_program *inputs)
{
    for (cl_uint i = 0; inputs && i < count; i++) {
        if (!object_is(inputs[i], OBJECT_PROGRAM))
            return CL_INVALID_PROGRAM;
        if (inputs[i]->kind != BINARY_OBJECT && inputs[i]->kind != BINARY_LIBRARY)
            return CL_INVALID_OPERATION;
    }
    return count && inputs ? CL_SUCCESS : CL_INVALID_VALUE;
}

/* A link that fails still gives a program, for the sake of its log. */
cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                         cl_uint input_count, const cl_program *inputs, build_callback notify, void *user_data,
                         cl_int *code_out)
{
    cl_int code =
        object_is(context, OBJECT_CONTEXT) ? check_call(count, devices, notify, user_data) : CL_INVALID_CONTEXT;
    cl_program program = code || (code = check_inputs(input_count, inputs)) ? NULL : program_create(context);
    if (!program)
        return refuse(code, code_out);
    program->was_linked = true;
    struct build build = {program,
                          options,
                          .links = true,
                          .input_count = input_count,
                          .inputs = inputs,
                          .bad_options = CL_INVALID_LINKER_OPTIONS,
                          .failure = CL_LINK_PROGRAM_FAILURE};
    code = run_build(&build, notify, user_data);
    if (code != CL_LINK_PROGRAM_FAILURE)
        return conclude(program, code, code_out);
    if (code_out)
        *code_out = code;
    return program;
}
