/* Contexts. They share the one device and its addresses; each owns what was made in it, and has its own error. */
#include "frontend/cuda/driver/work.h"
#include "sim/device/heap.h"

enum { MAX_STACK_BYTES = 512 << 10 };

static void start_afresh(struct driver *driver, CUcontext context)
{
    *context = (struct CUctx_st){.object = context->object,
                                 .retains = context->retains,
                                 .limits = {[CU_LIMIT_STACK_SIZE] = 1024,
                                            [CU_LIMIT_PRINTF_FIFO_SIZE] = 8 << 20,
                                            [CU_LIMIT_MALLOC_HEAP_SIZE] = DEFAULT_HEAP_BYTES,
                                            [CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT] = 2048,
                                            [CU_LIMIT_MAX_L2_FETCH_GRANULARITY] = driver_config(driver)->l2_fill}};
    /* That tells the runtime and cuBLAS that their modules are gone. */
    context->object.id = ++driver->objects_made;
}

static CUresult join_all_work(struct driver *driver, CUcontext context, struct task **last)
{
    for (CUstream stream = context->streams; stream; stream = stream->next)
        TRY(task_join(driver, last, stream->last));
    TRY(task_join(driver, last, context->orphans[0]));
    return task_join(driver, last, context->orphans[1]);
}

CUresult context_synchronize(struct driver *driver)
{
    struct task *last = NULL;
    CUresult result = join_all_work(driver, driver->context, &last);
    if (!result)
        result = driver_wait(driver, last);
    task_release(last);
    return result;
}

void contexts_settle(struct driver *driver)
{
    output_let_through(&driver->output);
    for (struct object *object = driver->newest; object; object = object->older) {
        if (object->kind == OBJECT_STREAM)
            queue_wait(driver->queue, ((CUstream)object)->last);
        for (size_t i = 0; object->kind == OBJECT_CONTEXT && i < 2; i++)
            queue_wait(driver->queue, ((CUcontext)object)->orphans[i]);
    }
    output_hold_back(&driver->output);
}

static bool is_owned_by(const struct object *object, const void *context)
{
    return object->owner == context;
}

static void empty_context(struct driver *driver, void *object)
{
    CUcontext context = object;
    contexts_settle(driver);
    object_destroy_if(driver, is_owned_by, context);
    if (context == driver->primary)
        device_drop_heap(driver->runner.device);
    task_release(context->orphans[0]);
    task_release(context->orphans[1]);
    start_afresh(driver, context);
}

static CUcontext create_context(struct driver *driver)
{
    CUcontext context =
        object_create(driver, sizeof *context, (struct object){.kind = OBJECT_CONTEXT, .release = empty_context});
    if (context)
        start_afresh(driver, context);
    return context;
}

static CUresult reset_primary(struct driver *driver)
{
    contexts_settle(driver);
    bool noted = runner_note_leaks(&driver->runner, &driver->diag);
    empty_context(driver, driver->primary);
    return noted ? CUDA_SUCCESS : report_failure(&driver->diag, CUDA_ERROR_OUT_OF_MEMORY);
}

#define ENTER_PRIMARY(device)                          \
    ENTER(NEED_INIT);                                  \
    REQUIRE((device) == 0, CUDA_ERROR_INVALID_DEVICE); \
    REQUIRE(driver->primary || (driver->primary = create_context(driver)), CUDA_ERROR_OUT_OF_MEMORY)

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    ENTER_PRIMARY(device);
    REQUIRE(context, CUDA_ERROR_INVALID_VALUE);
    driver->primary->retains++;
    *context = driver->primary;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    ENTER_PRIMARY(device);
    REQUIRE(driver->primary->retains, CUDA_ERROR_INVALID_CONTEXT);
    return --driver->primary->retains ? CUDA_SUCCESS : reset_primary(driver);
}

CUresult cuDevicePrimaryCtxReset(CUdevice device)
{
    ENTER_PRIMARY(device);
    return reset_primary(driver);
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, uint32_t flags)
{
    ENTER_PRIMARY(device);
    REQUIRE(flags <= CU_CTX_FLAGS_MASK, CUDA_ERROR_INVALID_VALUE);
    driver->primary->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, uint32_t *flags, int32_t *active)
{
    ENTER_PRIMARY(device);
    REQUIRE(flags && active, CUDA_ERROR_INVALID_VALUE);
    *flags = driver->primary->flags;
    *active = driver->primary->retains > 0;
    return CUDA_SUCCESS;
}

static CUresult push(CUcontext context)
{
    struct thread_state *thread = this_thread();
    REQUIRE(thread->depth < MAX_CONTEXT_DEPTH, CUDA_ERROR_OUT_OF_MEMORY);
    thread->contexts[thread->depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *params, uint32_t flags, CUdevice device)
{
    ENTER(NEED_INIT);
    REQUIRE(context && flags <= CU_CTX_FLAGS_MASK, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(device == 0, CUDA_ERROR_INVALID_DEVICE);
    if (params && (params->numExecAffinityParams || params->cigParams))
        return REFUSE(driver, DIAG_UNSUPPORTED,
                      "cuCtxCreate: a context cannot be limited to some SMs, or shared with graphics");
    REQUIRE(*context = create_context(driver), CUDA_ERROR_OUT_OF_MEMORY);
    (*context)->flags = flags;
    return push(*context);
}

CUresult cuCtxDestroy(CUcontext context)
{
    ENTER(NEED_INIT);
    REQUIRE(IS_LIVE(driver, CONTEXT, context) && context != driver->primary, CUDA_ERROR_INVALID_CONTEXT);
    this_thread()->depth -= context == driver->context;
    object_destroy(driver, context);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    ENTER(NEED_INIT);
    REQUIRE(IS_LIVE(driver, CONTEXT, context), CUDA_ERROR_INVALID_CONTEXT);
    return push(context);
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    ENTER(NEED_INIT);
    struct thread_state *thread = this_thread();
    REQUIRE(thread->depth, CUDA_ERROR_INVALID_CONTEXT);
    thread->depth--;
    if (context)
        *context = thread->contexts[thread->depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    ENTER(NEED_INIT);
    REQUIRE(!context || IS_LIVE(driver, CONTEXT, context), CUDA_ERROR_INVALID_CONTEXT);
    this_thread()->depth -= this_thread()->depth > 0;
    return context ? push(context) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    ENTER(NEED_INIT);
    return GIVE(context, driver->context);
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    ENTER(NEED_CONTEXT);
    return GIVE(device, 0);
}

CUresult cuCtxGetFlags(uint32_t *flags)
{
    ENTER(NEED_CONTEXT);
    return GIVE(flags, driver->context->flags | CU_CTX_MAP_HOST);
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    ENTER(context ? NEED_INIT : NEED_CONTEXT);
    REQUIRE(!context || IS_LIVE(driver, CONTEXT, context), CUDA_ERROR_INVALID_CONTEXT);
    return GIVE(id, (context ? context : driver->context)->object.id);
}

CUresult cuCtxGetApiVersion(CUcontext context, uint32_t *version)
{
    enum { FIRST_WITH_64_BIT_POINTERS = 3020 };
    TRY(cuCtxGetId(context, &(unsigned long long){0}));
    return GIVE(version, FIRST_WITH_64_BIT_POINTERS);
}

CUresult cuCtxSynchronize(void)
{
    ENTER(NEED_HEALTH);
    for (CUstream stream = driver->context->streams; stream; stream = stream->next)
        TRY(capture_forbid_waiting(stream));
    return context_synchronize(driver);
}

/* Stacks, printf's buffer and pending launches grow as they are needed, so only the heap's limit changes anything. */
CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    ENTER(NEED_HEALTH);
    REQUIRE((uint32_t)limit < CU_LIMIT_MAX, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(limit != CU_LIMIT_STACK_SIZE || value <= MAX_STACK_BYTES, CUDA_ERROR_INVALID_VALUE);
    if (limit == CU_LIMIT_MALLOC_HEAP_SIZE) {
        REQUIRE(value <= min_u64(MAX_HEAP_BYTES, driver_config(driver)->dram_size), CUDA_ERROR_OUT_OF_MEMORY);
        contexts_settle(driver);
        REQUIRE(!device_has_heap(driver->runner.device), CUDA_ERROR_INVALID_VALUE);
        device_options(driver->runner.device)->heap_bytes = value;
    }
    driver->context->limits[limit] = value;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit)
{
    ENTER(NEED_HEALTH);
    REQUIRE((uint32_t)limit < CU_LIMIT_MAX, CUDA_ERROR_INVALID_VALUE);
    return GIVE(value, driver->context->limits[limit]);
}

/* A preference, which a driver is free to ignore. The config says how L1 and shared memory are split. */
CUresult cuCtxSetCacheConfig(CUfunc_cache preference)
{
    ENTER(NEED_HEALTH);
    REQUIRE((uint32_t)preference <= CU_FUNC_CACHE_PREFER_EQUAL, CUDA_ERROR_INVALID_VALUE);
    driver->context->cache_preference = preference;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *preference)
{
    ENTER(NEED_HEALTH);
    return GIVE(preference, driver->context->cache_preference);
}

/* The device has no room for persisting lines, so there are none to reset. */
CUresult cuCtxResetPersistingL2Cache(void)
{
    ENTER(NEED_HEALTH);
    return CUDA_SUCCESS;
}
