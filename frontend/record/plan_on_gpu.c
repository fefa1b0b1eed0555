#include "frontend/record/plan_on_gpu.h"

#include <string.h>

#include "isa/bits.h"

enum { LOG_SIZE = 1024 };

struct transplant {
    struct job *job;
    struct gpu *gpu;
    struct diag *diag;
    CUmodule module;
    CUdeviceptr *addresses; /* one for each of the plan's buffers */
};

#define CALL(action, name, version, ...) \
    gpu_check(transplant->gpu, GPU_CALL(transplant->gpu, name, version)(__VA_ARGS__), action, transplant->diag)

static uint64_t size_of(const struct contents *contents)
{
    return contents->count * type_bytes(contents->buffer->type);
}

static bool load(struct transplant *transplant)
{
    const struct plan *plan = transplant->job->plan;
    CUdevice device;
    CUcontext context;
    char log[LOG_SIZE] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)LOG_SIZE}; // NOLINT(performance-no-int-to-ptr): the API's way with numbers
    if (CALL("start", cuInit, , 0) && CALL("start", cuDeviceGet, , &device, 0) &&
        CALL("start", cuDevicePrimaryCtxRetain, , &context, device) && CALL("start", cuCtxSetCurrent, , context) &&
        CALL("load the PTX", cuModuleLoadDataEx, , &transplant->module, plan->ptx, COUNT_OF(options), options, values))
        return gpu_add_module(transplant->gpu, transplant->module, false, plan->ptx, plan->ptx_size, transplant->diag);
    diag_append(transplant->diag, "%s%s", *log ? "\n" : "", log);
    return false;
}

static bool upload(struct transplant *transplant, const struct contents *contents, CUdeviceptr *address)
{
    const struct buffer *buffer = contents->buffer;
    uint64_t size = size_of(contents);
    bool placed = buffer->is_variable
                      ? CALL("find a variable", cuModuleGetGlobal, _v2, address, NULL, transplant->module, buffer->name)
                      : CALL("allocate a buffer", cuMemAlloc, _v2, address, size) &&
                            gpu_add_buffer(transplant->gpu, buffer->name, *address, size, transplant->diag);
    /* The initial value of a variable may hold addresses, so the GPU keeps its own. */
    if (!placed || (buffer->is_variable && buffer->fill == FILL_NONE))
        return placed;
    contents_fill(contents);
    return CALL("fill a buffer", cuMemcpyHtoD, _v2, *address, contents->bytes, size);
}

static void move_pointer(const struct transplant *transplant, uint8_t *word)
{
    for (size_t i = 0; i < transplant->job->plan->buffer_count; i++) {
        const struct contents *contents = &transplant->job->contents[i];
        uint64_t offset = word_at(word, 0) - contents->address;
        if (offset <= size_of(contents)) {
            memcpy(word, &(uint64_t){transplant->addresses[i] + offset}, POINTER_BYTES);
            return;
        }
    }
}

/* The job's parameters, with the GPU's addresses for the simulator's; NULL on failure. */
static void **make_arguments(const struct transplant *transplant, const struct launch *launch)
{
    const struct kernel_info *info = kernel_info(launch->kernel);
    struct pool *pool = &transplant->job->pool;
    uint8_t *params = pool_array(pool, info->param_bytes, 1, transplant->diag);
    void **args = params ? pool_array(pool, info->param_count, sizeof *args, transplant->diag) : NULL;
    for (uint32_t i = 0; args && i < info->param_count; i++) {
        const struct kernel_param *param = &info->params[i];
        args[i] = memcpy(params + param->offset, (const char *)launch->params + param->offset, param->size);
        for (uint32_t offset = 0; offset + POINTER_BYTES <= param->size; offset += POINTER_BYTES)
            move_pointer(transplant, params + param->offset + offset);
    }
    return args;
}

static bool run(struct transplant *transplant, const struct launch *launch, uint64_t repeat)
{
    struct dim3 grid = launch->grid, block = launch->block;
    struct gpu_launch real = {
        .config = {grid.x, grid.y, grid.z, block.x, block.y, block.z, .sharedMemBytes = launch->dynamic_shared_bytes},
        .args = make_arguments(transplant, launch)};
    bool ran = real.args &&
               CALL("find the kernel", cuModuleGetFunction, , &real.function, transplant->module,
                    kernel_info(launch->kernel)->symbol) &&
               CALL("give the kernel its shared memory", cuFuncSetAttribute, , real.function,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int32_t)launch->dynamic_shared_bytes);
    for (uint64_t i = 0; ran && i < repeat; i++)
        ran = gpu_record(transplant->gpu, &real, transplant->diag) &&
              gpu_check(transplant->gpu, real.result, "start the kernel", transplant->diag);
    return ran;
}

static bool download(struct transplant *transplant, const struct contents *contents, CUdeviceptr address)
{
    return CALL("read a buffer", cuMemcpyDtoH, _v2, contents->bytes, address, size_of(contents));
}

bool job_record(struct job *job, struct gpu *gpu, struct diag *diag)
{
    const struct plan *plan = job->plan;
    struct transplant transplant = {job, gpu, diag, NULL,
                                    pool_array(&job->pool, plan->buffer_count, sizeof(CUdeviceptr), diag)};
    bool ok = transplant.addresses && load(&transplant);
    for (size_t i = 0; ok && i < plan->buffer_count; i++)
        ok = upload(&transplant, &job->contents[i], &transplant.addresses[i]);
    for (size_t i = 0; ok && i < plan->launch_count; i++)
        ok = run(&transplant, &job->launches[i], plan->launches[i].repeat);
    for (size_t i = 0; ok && i < plan->buffer_count; i++)
        ok = download(&transplant, &job->contents[i], transplant.addresses[i]);
    return ok && job_deliver(job, diag);
}
