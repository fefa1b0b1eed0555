/* Events: waiting for them, their callbacks, and their times on the simulated clock. */
#include <stdlib.h>

#include "frontend/opencl/command.h"

static void destroy_event(void *object)
{
    cl_event event = object;
    task_release(event->task);
    object_drop(event->queue);
}

cl_event event_create(cl_context context, cl_command_queue queue, cl_command_type type)
{
    cl_event event = object_create(OBJECT_EVENT, sizeof *event, context, destroy_event);
    if (event) {
        event->queue = object_hold(queue);
        event->type = type;
        event->status = CL_SUBMITTED;
    }
    return event;
}

cl_event clCreateUserEvent(cl_context context, cl_int *code_out)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, code_out);
    cl_event event = event_create(context, NULL, CL_COMMAND_USER);
    if (event)
        event->task = queue_submit(driver.queue, &(struct task_request){.gated = true});
    return conclude(event, event && event->task ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, code_out);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    if (!object_is(event, OBJECT_EVENT) || event->queue)
        return CL_INVALID_EVENT;
    if (status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    if (!__sync_bool_compare_and_swap(&event->status, CL_SUBMITTED, status))
        return CL_INVALID_OPERATION;
    queue_open_gate(driver.queue, event->task);
    return CL_SUCCESS;
}

cl_int clRetainEvent(cl_event event)
{
    return object_retain(event, OBJECT_EVENT, CL_INVALID_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    return object_release(event, OBJECT_EVENT, CL_INVALID_EVENT);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    cl_int code = count && events ? check_events(NULL, count, events, CL_INVALID_EVENT) : CL_INVALID_VALUE;
    if (code)
        return code;
    for (cl_uint i = 0; i < count; i++) {
        queue_wait(driver.queue, events[i]->task);
        if (events[i]->status >= 0)
            continue;
        code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        if (events[i]->queue)
            queue_take_failure(events[i]->queue);
    }
    return code;
}

static cl_int execution_status(cl_event event)
{
    bool has_ended = !event->queue || queue_poll(driver.queue, event->task);
    cl_int status = __atomic_load_n(&event->status, __ATOMIC_ACQUIRE);
    return has_ended || status > CL_COMPLETE ? status : CL_RUNNING;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!object_is(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return ANSWER(query, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT: return ANSWER(query, cl_context, event->object.context);
    case CL_EVENT_COMMAND_TYPE: return ANSWER(query, cl_command_type, event->type);
    case CL_EVENT_REFERENCE_COUNT: return ANSWER(query, cl_uint, object_references(&event->object));
    case CL_EVENT_COMMAND_EXECUTION_STATUS: {
        cl_int status = execution_status(event);
        return answer(query, &status, sizeof status);
    }
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void *value, size_t *size)
{
    struct query query = {room, value, size};
    if (!object_is(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    if (!event->queue || !(event->queue->properties & CL_QUEUE_PROFILING_ENABLE) || execution_status(event))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    struct task_times times = task_times(event->task);
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT: return ANSWER(query, cl_ulong, times.submitted);
    case CL_PROFILING_COMMAND_START: return ANSWER(query, cl_ulong, times.started);
    case CL_PROFILING_COMMAND_END: return ANSWER(query, cl_ulong, times.ended - event->children_nanoseconds);
    case CL_PROFILING_COMMAND_COMPLETE: return ANSWER(query, cl_ulong, times.ended);
    default: return CL_INVALID_VALUE;
    }
}

struct callback {
    cl_event event;
    cl_int awaited;
    void(CL_CALLBACK *notify)(cl_event event, cl_int status, void *user_data);
    void *user_data;
};

static void call(const struct callback *callback, cl_int status)
{
    callback->notify(callback->event, status < 0 ? status : callback->awaited, callback->user_data);
}

static struct task_cost call_when_ended(void *context)
{
    struct callback *callback = context;
    call(callback, callback->event->status);
    object_drop(callback->event);
    free(callback);
    return (struct task_cost){.engine = ENGINE_NONE};
}

/* One for CL_RUNNING comes once the command has ended, which the specification allows. */
cl_int clSetEventCallback(cl_event event, cl_int awaited, void(CL_CALLBACK *notify)(cl_event, cl_int, void *),
                          void *user_data)
{
    if (!object_is(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    if (!notify || awaited < CL_COMPLETE || awaited > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    const struct callback callback = {event, awaited, notify, user_data};
    cl_int status = execution_status(event);
    if (status <= awaited) {
        call(&callback, status);
        return CL_SUCCESS;
    }
    struct callback *kept = malloc(sizeof *kept);
    if (!kept)
        return CL_OUT_OF_HOST_MEMORY;
    *kept = callback;
    object_hold(event);
    struct task *task =
        queue_submit(driver.queue, &(struct task_request){call_when_ended, kept, true, false, &event->task, 1});
    if (!task) {
        object_drop(event);
        free(kept);
        return CL_OUT_OF_HOST_MEMORY;
    }
    task_release(task);
    return CL_SUCCESS;
}
