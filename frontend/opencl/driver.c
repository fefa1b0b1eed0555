#include "frontend/opencl/driver.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontend/spool.h"

/* A handle that is used after its release is refused, at least until this many more of its kind have died. */
enum { QUARANTINE = 1024 };

struct driver driver = {.platform = {&dispatch_table}, .device = {&dispatch_table}, .lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local uint32_t device_depth;

static bool complain(const struct diag *diag)
{
    fprintf(stderr, "simtlab: %s\n", diag->message);
    return false;
}

bool driver_configure(void)
{
    struct diag diag;
    struct run_settings settings;
    pthread_mutex_lock(&driver.lock);
    bool is_new = !chip()->sm_count;
    bool configured = !is_new || (spool_announce(&diag) && settings_import(&settings, &diag));
    if (is_new && configured)
        driver.settings = settings;
    pthread_mutex_unlock(&driver.lock);
    return configured || complain(&diag);
}

static bool note_cost(void *context, struct device *device, const struct launch_result *result, struct diag *diag)
{
    (void)context, (void)device, (void)diag;
    driver.last_launch_cost = launch_cost(chip(), result);
    return true;
}

/* A forked child has none of the queue's threads. */
static void finish_work(void)
{
    if (getpid() != driver.process || device_depth)
        return;
    queue_drain(driver.queue);
    runner_finish(&driver.runner);
}

static bool open_device(struct diag *diag)
{
    if (!runner_open(&driver.runner, &driver.settings,
                     &(struct run_hooks){.after_launch = note_cost, .record = spool_record}, diag) ||
        !(driver.queue = queue_create(chip(), diag))) {
        runner_close(&driver.runner);
        return false;
    }
    struct device_options *options = device_options(driver.runner.device);
    options->wait_for_host = queue_wait_for_host;
    options->wait_context = driver.queue;
    /* Every real driver pads its buffers, and programs with vectors of three often read a fourth element. */
    options->pads_reads = !driver.settings.checks;
    driver.process = getpid();
    atexit(finish_work);
    return true;
}

bool driver_start(void)
{
    struct diag diag;
    pthread_mutex_lock(&driver.lock);
    bool started = driver.queue || open_device(&diag);
    pthread_mutex_unlock(&driver.lock);
    return started || complain(&diag);
}

void device_enter(bool as_task)
{
    if (!device_depth++ && !as_task)
        queue_hold_device(driver.queue);
}

void device_leave(bool as_task)
{
    if (!--device_depth && !as_task)
        queue_release_device(driver.queue);
}

cl_int allocate_on_device(cl_context context, const char *name, uint64_t size, const void *contents, uint64_t *address)
{
    struct diag diag;
    device_enter(false);
    bool allocated = device_alloc(driver.runner.device, name, size, address, &diag) &&
                     (!contents || device_write(driver.runner.device, *address, contents, size, &diag));
    device_leave(false);
    return allocated ? CL_SUCCESS : report_error(context, &diag, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

void free_on_device(uint64_t address)
{
    struct diag ignored;
    if (!address)
        return;
    device_enter(false);
    device_free(driver.runner.device, address, &ignored);
    device_leave(false);
}

cl_int report_error(cl_context context, const struct diag *diag, cl_int code)
{
    complain(diag);
    if (context->notify)
        context->notify(diag->message, NULL, 0, context->user_data);
    return code;
}

void *object_create(enum object_kind kind, size_t size, cl_context context, void (*destroy)(void *object))
{
    struct graveyard *graveyard = &driver.graveyards[kind];
    pthread_mutex_lock(&driver.lock);
    struct object *object = graveyard->dead > QUARANTINE ? graveyard->oldest : NULL;
    if (object) {
        graveyard->oldest = object->next_dead;
        graveyard->dead--;
    }
    uint64_t number = ++graveyard->born;
    pthread_mutex_unlock(&driver.lock);
    if (!object && !(object = malloc(size)))
        return NULL;
    memset(object, 0, size);
    *object = (struct object){&dispatch_table, kind, 1, 1, number, object_hold(context), destroy, NULL};
    return object;
}

static void bury(struct object *object)
{
    struct graveyard *graveyard = &driver.graveyards[object->kind];
    pthread_mutex_lock(&driver.lock);
    *(graveyard->dead++ ? &graveyard->newest->next_dead : &graveyard->oldest) = object;
    graveyard->newest = object;
    pthread_mutex_unlock(&driver.lock);
}

bool object_is(const void *handle, enum object_kind kind)
{
    const struct object *object = handle;
    return object && handle != &driver.platform && handle != &driver.device && object->dispatch == &dispatch_table &&
           object->kind == kind && __atomic_load_n(&object->holds, __ATOMIC_ACQUIRE);
}

void *object_hold(void *handle)
{
    struct object *object = handle;
    if (object)
        __atomic_add_fetch(&object->holds, 1, __ATOMIC_RELAXED);
    return handle;
}

static bool add_unless_zero(uint32_t *count, int32_t change)
{
    uint32_t seen = __atomic_load_n(count, __ATOMIC_RELAXED);
    while (seen && !__atomic_compare_exchange_n(count, &seen, seen + change, true, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
        continue;
    return seen;
}

void *object_hold_if_alive(void *handle)
{
    struct object *object = handle;
    return object && add_unless_zero(&object->holds, 1) ? handle : NULL;
}

void object_drop(void *handle)
{
    struct object *object = handle;
    if (!object || __atomic_sub_fetch(&object->holds, 1, __ATOMIC_ACQ_REL))
        return;
    if (object->destroy)
        object->destroy(object);
    object_drop(object->context);
    bury(object);
}

cl_int object_retain(void *handle, enum object_kind kind, cl_int invalid)
{
    if (!object_is(handle, kind))
        return invalid;
    struct object *object = object_hold(handle);
    __atomic_add_fetch(&object->references, 1, __ATOMIC_RELAXED);
    return CL_SUCCESS;
}

cl_int object_release(void *handle, enum object_kind kind, cl_int invalid)
{
    struct object *object = handle;
    if (!object_is(handle, kind) || !add_unless_zero(&object->references, -1))
        return invalid;
    object_drop(object);
    return CL_SUCCESS;
}

cl_uint object_references(const struct object *object)
{
    return __atomic_load_n(&object->references, __ATOMIC_RELAXED);
}

void *conclude(void *handle, cl_int code, cl_int *code_out)
{
    if (!handle && !code)
        code = CL_OUT_OF_HOST_MEMORY;
    if (code_out)
        *code_out = code;
    if (code)
        object_drop(handle);
    return code ? NULL : handle;
}

cl_int answer(struct query query, const void *value, size_t size)
{
    if (query.value && query.room < size)
        return CL_INVALID_VALUE;
    if (query.value && size)
        memcpy(query.value, value, size);
    if (query.size)
        *query.size = size;
    return CL_SUCCESS;
}

cl_int answer_text(struct query query, const char *text)
{
    return answer(query, text ? text : "", text ? strlen(text) + 1 : 1);
}

bool read_properties(const cl_ulong *list, const cl_ulong *names, cl_ulong *values, size_t count)
{
    for (uint64_t seen = 0; list && *list; list += 2) {
        size_t i = 0;
        while (i < count && names[i] != *list)
            i++;
        if (i == count || (seen & bit(i)))
            return false;
        seen |= bit(i);
        values[i] = list[1];
    }
    return true;
}
