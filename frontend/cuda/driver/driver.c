/* Starting and ending the driver, its lock, and waiting for the device. */
#include "frontend/cuda/driver/driver.h"

#include "frontend/spool.h"

static struct driver the_driver = {.lock = PTHREAD_MUTEX_INITIALIZER};

struct thread_state *this_thread(void)
{
    static _Thread_local struct thread_state state;
    return &state;
}

/* A callback may run while another thread holds the lock and waits for it, so it must not take the lock. */
struct driver *driver_lock(void)
{
    if (!this_thread()->in_callback)
        pthread_mutex_lock(&the_driver.lock);
    return &the_driver;
}

void driver_unlock(struct driver *const *driver)
{
    if (!this_thread()->in_callback)
        pthread_mutex_unlock(&(*driver)->lock);
}

CUresult driver_check(struct driver *driver, enum driver_need need)
{
    const struct thread_state *thread = this_thread();
    REQUIRE(!thread->in_callback, CUDA_ERROR_NOT_PERMITTED);
    if (driver->is_forked_copy)
        driver->is_forked_copy = !queue_revive(driver->queue);
    REQUIRE(!driver->is_forked_copy && (driver->initialised || need < NEED_INIT), CUDA_ERROR_NOT_INITIALIZED);
    CUcontext current = thread->depth ? thread->contexts[thread->depth - 1] : NULL;
    driver->context = object_find(driver, OBJECT_CONTEXT, (uintptr_t)current);
    if (need >= NEED_CONTEXT && !driver->context)
        return current ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_ERROR_INVALID_CONTEXT;
    return need == NEED_HEALTH ? driver->context->sticky_error : CUDA_SUCCESS;
}

static CUresult learn_of_fault(struct driver *driver)
{
    TRY(driver_check(driver, NEED_CONTEXT));
    return driver->context->sticky_error = __atomic_load_n(&driver->context->fault, __ATOMIC_RELAXED);
}

CUresult driver_wait(struct driver *driver, struct task *task)
{
    task_retain(task);
    pthread_mutex_unlock(&driver->lock);
    output_let_through(&driver->output);
    queue_wait(driver->queue, task);
    output_hold_back(&driver->output);
    task_release(task);
    pthread_mutex_lock(&driver->lock);
    return learn_of_fault(driver);
}

CUresult driver_poll(struct driver *driver, const struct task *task)
{
    return queue_poll(driver->queue, task) ? learn_of_fault(driver) : CUDA_ERROR_NOT_READY;
}

static bool add_cost(void *context, struct device *device, const struct launch_result *result, struct diag *diag)
{
    (void)diag;
    struct task_cost *total = ((struct driver *)context)->running_cost,
                     cost = launch_cost(device_config(device), result);
    *total = (struct task_cost){cost.engine, max_u64(total->sms, cost.sms), total->nanoseconds + cost.nanoseconds};
    return true;
}

/* After the program's own destructors, which may still free memory. */
static __attribute__((destructor)) void finish(void)
{
    if (!the_driver.initialised || the_driver.is_forked_copy)
        return;
    output_let_through(&the_driver.output);
    queue_drain(the_driver.queue);
    runner_finish(&the_driver.runner);
}

/* If the device was idle, the child of a fork goes on with a copy of it. Most children never ask. */
static void note_fork(void)
{
    the_driver.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    the_driver.is_forked_copy = true;
}

static bool initialise(struct driver *driver, struct diag *diag)
{
    struct run_settings settings;
    const struct run_hooks hooks = {.context = driver, .after_launch = add_cost, .record = spool_record};
    if (!spool_announce(diag) || !settings_import(&settings, diag) ||
        !runner_open(&driver->runner, &settings, &hooks, diag) || !output_open_held(&driver->output, diag) ||
        !(driver->queue = queue_create(driver_config(driver), diag)))
        return false;
    struct device_options *options = device_options(driver->runner.device);
    options->output = driver->output.stream;
    options->wait_for_host = queue_wait_for_host;
    options->wait_context = driver->queue;
    return pthread_atfork(NULL, NULL, note_fork) == 0 || diag_no_memory(diag);
}

CUresult cuInit(uint32_t flags)
{
    ENTER(NEED_NOTHING);
    REQUIRE(!flags, CUDA_ERROR_INVALID_VALUE);
    if (!driver->initialised && !(driver->initialised = initialise(driver, &driver->diag)))
        return report_failure(&driver->diag, CUDA_ERROR_NO_DEVICE);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int32_t *version)
{
    return GIVE(version, CUDA_VERSION);
}

/* These mark a range for NVIDIA's profiler and, as on a GPU that runs without one, change nothing. */
CUresult cuProfilerStart(void)
{
    ENTER(NEED_CONTEXT);
    return CUDA_SUCCESS;
}

CUresult cuProfilerStop(void)
{
    return cuProfilerStart();
}
