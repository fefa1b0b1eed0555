#include "frontend/record/gpu.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontend/cuda/driver/image.h"
#include "isa/bits.h"
#include "isa/module.h"

enum { NAME_SIZE = 256, HEAD_START_MICROSECONDS = 200 };

struct gpu_module {
    struct gpu_module *next;
    void *handle;
    bool is_library;
    unsigned long long context_id; /* a module lasts only as long as its context */
    json_t *keys;                  /* by the names of its variables */
};

bool gpu_open(struct gpu *gpu, const char *library_path, const char *recording_path, struct diag *diag)
{
    gpu->library_path = library_path;
    gpu->recording_path = recording_path;
    if (!*library_path)
        return diag_fail(diag, DIAG_NOT_FOUND,
                         "there is no libcuda.so.1 to record on; use a machine with an NVIDIA GPU and its driver, or "
                         "name the library with --driver");
    gpu->library = dlopen(library_path, RTLD_NOW);
    return gpu->library || diag_fail(diag, DIAG_NOT_FOUND, "cannot load the driver: %s", dlerror());
}

void gpu_close(struct gpu *gpu)
{
    while (gpu->modules)
        gpu_remove_module(gpu, gpu->modules->handle);
    ledger_free(&gpu->ledger);
}

bool gpu_add_buffer(struct gpu *gpu, const char *name, uint64_t address, uint64_t size, struct diag *diag)
{
    const struct region region = {address, size, .key = ledger_next_key(&gpu->ledger, name)};
    return ledger_add(&gpu->ledger, region, diag);
}

static unsigned long long context_id(const struct gpu *gpu)
{
    unsigned long long id = 0;
    GPU_CALL(gpu, cuCtxGetId, )(NULL, &id);
    return id;
}

static uint32_t compute_capability(const struct gpu *gpu)
{
    CUdevice device = 0;
    int32_t major = 0, minor = 0;
    GPU_CALL(gpu, cuCtxGetDevice, )(&device);
    GPU_CALL(gpu, cuDeviceComputeCapability, )(&major, &minor, device);
    return major * 10 + minor;
}

static bool name_variables(struct gpu *gpu, const struct module *module, json_t *keys, struct diag *diag)
{
    for (uint32_t v = 0; v < module->variables.count; v++) {
        const struct variable *variable = module->variables.items[v];
        if ((variable->space == SPACE_GLOBAL || variable->space == SPACE_CONST) && !variable->is_extern &&
            json_object_set_new(keys, variable->name, ledger_next_key(&gpu->ledger, variable->name)) != 0)
            return diag_no_memory(diag);
    }
    return true;
}

bool gpu_add_module(struct gpu *gpu, void *handle, bool is_library, const void *image, size_t size, struct diag *diag)
{
    struct gpu_module *entry = malloc(sizeof *entry);
    if (!entry)
        return diag_no_memory(diag);
    gpu_remove_module(gpu, handle);
    *entry = (struct gpu_module){gpu->modules, handle, is_library, context_id(gpu), json_object()};
    gpu->modules = entry;
    struct ptx_text ptx = {0};
    struct module *module = image_append_ptx(&ptx, image, size, compute_capability(gpu), diag)
                                ? module_parse("module.ptx", ptx.text, ptx.size, diag)
                                : NULL;
    /* Machine code alone, as a linker returns it, does not list its variables; validate says if it writes one. */
    bool added = module ? name_variables(gpu, module, entry->keys, diag) : diag->kind == DIAG_NOT_FOUND;
    module_free(module);
    free(ptx.text);
    return added;
}

void gpu_remove_module(struct gpu *gpu, const void *handle)
{
    struct gpu_module **link = &gpu->modules;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    struct gpu_module *entry = *link;
    if (!entry)
        return;
    *link = entry->next;
    json_decref(entry->keys);
    free(entry);
}

struct visit {
    struct arena arena;
    struct gpu *gpu;
    struct gpu_launch *launch;
    CUfunction function;
    const char *kernel;
    LIST(uint64_t) variables;
    LIST(struct text) arguments;
};

/* The driver's compiler may have dropped a variable, which is then not found. */
static void find_variables(struct visit *visit, const struct gpu_module *module)
{
    struct gpu *gpu = visit->gpu;
    const char *name;
    json_t *key;
    json_object_foreach (module->keys, name, key) {
        CUdeviceptr address;
        size_t size;
        CUresult result = module->is_library
                              ? GPU_CALL(gpu, cuLibraryGetGlobal, )(&address, &size, module->handle, name)
                              : GPU_CALL(gpu, cuModuleGetGlobal, _v2)(&address, &size, module->handle, name);
        if (result || !size)
            continue;
        if (!ledger_add(&gpu->ledger, (struct region){address, size, .key = json_incref(key)}, visit->arena.diag))
            arena_abandon(&visit->arena);
        *LIST_ADD(&visit->arena, visit->variables) = address;
    }
}

/* Returns NULL for an argument that the launch lacks, and that the driver will therefore refuse. */
static const char *argument_bytes(const struct gpu_launch *launch, size_t index, size_t offset, size_t size)
{
    const char *packed = NULL;
    const size_t *packed_size = NULL;
    if (launch->args)
        return launch->args[index];
    for (void **extra = launch->extra; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            packed = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            packed_size = extra[1];
    }
    return packed && packed_size && offset + size <= *packed_size ? packed + offset : NULL;
}

static void find_arguments(struct visit *visit, CUfunction function)
{
    for (size_t index = 0, offset, size;; index++) {
        if (GPU_CALL(visit->gpu, cuFuncGetParamInfo, )(function, index, &offset, &size))
            return;
        const char *bytes = argument_bytes(visit->launch, index, offset, size);
        *LIST_ADD(&visit->arena, visit->arguments) = (struct text){bytes, bytes ? size : 0};
    }
}

static bool read_region(void *context, const struct region *region, void *to, struct diag *diag)
{
    const struct gpu *gpu = ((const struct visit *)context)->gpu;
    return gpu_check(gpu, GPU_CALL(gpu, cuMemcpyDtoH, _v2)(to, region->address, region->size), "read a buffer", diag);
}

static CUresult start_kernel(const struct gpu *gpu, const struct gpu_launch *launch)
{
    return GPU_CALL(gpu, cuLaunchKernelEx, )(&launch->config, launch->function, launch->args, launch->extra);
}

/* Holds the stream while the launch and its events are put in it, so that the time between them is not the host's. */
static void give_head_start(void *unused)
{
    (void)unused;
    usleep(HEAD_START_MICROSECONDS);
}

/* Nothing lies between the first two events, so their distance is what an event itself costs. */
static CUresult run_timed(const struct gpu *gpu, struct gpu_launch *launch, const CUevent *events, float *milliseconds)
{
    CUstream stream = launch->config.hStream;
    float idle = 0, busy = 0;
    GPU_CALL(gpu, cuLaunchHostFunc, )(stream, give_head_start, NULL);
    GPU_CALL(gpu, cuEventRecord, )(events[0], stream);
    GPU_CALL(gpu, cuEventRecord, )(events[1], stream);
    if ((launch->result = start_kernel(gpu, launch)))
        return launch->result;
    GPU_CALL(gpu, cuEventRecord, )(events[2], stream);
    CUresult result = GPU_CALL(gpu, cuCtxSynchronize, )();
    GPU_CALL(gpu, cuEventElapsedTime, )(&idle, events[0], events[1]);
    GPU_CALL(gpu, cuEventElapsedTime, )(&busy, events[1], events[2]);
    *milliseconds = busy > idle ? busy - idle : busy;
    return result;
}

static bool run_kernel(void *context, uint64_t *nanoseconds, struct diag *diag)
{
    const struct visit *visit = context;
    const struct gpu *gpu = visit->gpu;
    CUevent events[3] = {NULL};
    float milliseconds = 0;
    CUresult result = CUDA_SUCCESS;
    for (size_t i = 0; !result && i < COUNT_OF(events); i++)
        result = GPU_CALL(gpu, cuEventCreate, )(&events[i], 0);
    if (!result)
        result = run_timed(gpu, visit->launch, events, &milliseconds);
    for (size_t i = 0; i < COUNT_OF(events) && events[i]; i++)
        GPU_CALL(gpu, cuEventDestroy, _v2)(events[i]);
    *nanoseconds = (uint64_t)(milliseconds * 1e6);
    char action[NAME_SIZE];
    snprintf(action, sizeof action, "finish kernel %s", visit->kernel);
    return gpu_check(gpu, result, action, diag);
}

static void name_hardware(const struct gpu *gpu, char *device_name, char *driver_name)
{
    CUdevice device = 0;
    int32_t version = 0;
    const char *slash = strrchr(gpu->library_path, '/');
    GPU_CALL(gpu, cuCtxGetDevice, )(&device);
    GPU_CALL(gpu, cuDeviceGetName, )(device_name, NAME_SIZE, device);
    GPU_CALL(gpu, cuDriverGetVersion, )(&version);
    snprintf(driver_name, NAME_SIZE, "%s (CUDA %d.%d)", slash ? slash + 1 : gpu->library_path, version / 1000,
             version % 1000 / 10);
}

static void record_launch(void *context)
{
    struct visit *visit = context;
    struct gpu *gpu = visit->gpu;
    const CUlaunchConfig *shape = &visit->launch->config;
    char device[NAME_SIZE] = "", driver[NAME_SIZE];
    name_hardware(gpu, device, driver);
    for (const struct gpu_module *module = gpu->modules; module; module = module->next)
        if (module->is_library || module->context_id == context_id(gpu))
            find_variables(visit, module);
    find_arguments(visit, visit->function);
    const struct real_launch launch = {
        .kernel = visit->kernel,
        .device = device,
        .driver = driver,
        .threads = {(uint64_t)shape->gridDimX * shape->blockDimX, (uint64_t)shape->gridDimY * shape->blockDimY,
                    (uint64_t)shape->gridDimZ * shape->blockDimZ},
        .block = {shape->blockDimX, shape->blockDimY, shape->blockDimZ},
        .arguments = visit->arguments.items,
        .argument_count = visit->arguments.count,
        .roots = visit->variables.items,
        .root_count = visit->variables.count,
        .context = visit,
        .read = read_region,
        .run = run_kernel,
    };
    if (!ledger_record(&gpu->ledger, &launch, gpu->recording_path, visit->arena.diag))
        arena_abandon(&visit->arena);
}

/* A library's kernel can stand for a function. */
static CUresult identify(struct visit *visit)
{
    const struct gpu *gpu = visit->gpu;
    visit->function = visit->launch->function;
    if (!GPU_CALL(gpu, cuFuncGetName, )(&visit->kernel, visit->function))
        return CUDA_SUCCESS;
    CUresult result = GPU_CALL(gpu, cuKernelGetFunction, )(&visit->function, (CUkernel)visit->launch->function);
    return result ? result : GPU_CALL(gpu, cuFuncGetName, )(&visit->kernel, visit->function);
}

bool gpu_record(struct gpu *gpu, struct gpu_launch *launch, struct diag *diag)
{
    struct visit visit = {.gpu = gpu, .launch = launch};
    CUresult problem = identify(&visit);
    if (problem)
        return (launch->result = start_kernel(gpu, launch)) ||
               gpu_check(gpu, problem, "name a kernel, which needs the driver of CUDA 12.4 or later", diag);
    if (!gpu_check(gpu, launch->result = GPU_CALL(gpu, cuCtxSynchronize, )(), "finish its earlier work", diag))
        return false;
    bool recorded = arena_run(&visit.arena, diag, record_launch, &visit);
    arena_free(&visit.arena);
    return recorded || launch->result;
}
