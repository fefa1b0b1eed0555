/* Submitting a command, and running it once its turn comes. */
#include "frontend/opencl/command.h"

#include <stdlib.h>
#include <string.h>

/* The work's data follows `held`. */
struct command {
    cl_event event;
    struct outcome (*run)(cl_context context, void *data);
    bool on_host;
    size_t wait_count, held_count;
    void *held[]; /* the events that it waits for, then the work's objects */
};

cl_int check_events(cl_context context, cl_uint count, const cl_event *events, cl_int invalid)
{
    if (!count != !events)
        return invalid;
    for (cl_uint i = 0; i < count; i++) {
        if (!object_is(events[i], OBJECT_EVENT))
            return invalid;
        if (events[i]->object.context != (context ? context : events[0]->object.context))
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

cl_int check_submission(const struct submission *submission)
{
    if (!object_is(submission->queue, OBJECT_QUEUE) || (submission->queue->properties & CL_QUEUE_ON_DEVICE))
        return CL_INVALID_COMMAND_QUEUE;
    return check_events(submission->queue->object.context, submission->wait_count, submission->waits,
                        CL_INVALID_EVENT_WAIT_LIST);
}

static void command_free(struct command *command)
{
    for (size_t i = 0; i < command->held_count; i++)
        object_drop(command->held[i]);
    object_drop(command->event);
    free(command);
}

static struct outcome carry_out(struct command *command)
{
    cl_event event = command->event;
    for (size_t i = 0; i < command->wait_count; i++)
        if (((cl_event)command->held[i])->status < 0)
            return (struct outcome){.status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
    if (!command->run)
        return (struct outcome){.status = CL_COMPLETE};
    __atomic_store_n(&event->status, CL_RUNNING, __ATOMIC_RELAXED);
    struct outcome outcome = command->run(event->object.context, command->held + command->held_count);
    if (outcome.status)
        __atomic_store_n(&event->queue->failure, outcome.status, __ATOMIC_RELAXED);
    return outcome;
}

static struct task_cost run_command(void *context)
{
    struct command *command = context;
    bool on_device = !command->on_host;
    if (on_device)
        device_enter(true);
    struct outcome outcome = carry_out(command);
    command->event->children_nanoseconds = outcome.children_nanoseconds;
    __atomic_store_n(&command->event->status, outcome.status, __ATOMIC_RELEASE);
    command_free(command);
    if (on_device)
        device_leave(true);
    return outcome.cost;
}

static struct command *command_create(const struct submission *submission, const struct work *work, cl_event event)
{
    size_t held_count = submission->wait_count + work->object_count;
    struct command *command = malloc(sizeof *command + held_count * sizeof *command->held + work->size);
    if (!command)
        return NULL;
    *command = (struct command){object_hold(event), work->run, work->on_host, submission->wait_count, held_count};
    for (size_t i = 0; i < held_count; i++)
        command->held[i] =
            object_hold(i < command->wait_count ? submission->waits[i] : work->objects[i - command->wait_count]);
    if (work->size)
        memcpy(command->held + held_count, work->data, work->size);
    return command;
}

static void replace_task(struct task **place, struct task *task)
{
    task_release(*place);
    *place = task;
}

/* With the lock. `after` has room for one task more than the wait list. */
static struct task *take_place(const struct submission *submission, struct command *command, struct task **after)
{
    cl_command_queue queue = submission->queue;
    bool in_order = !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    bool is_barrier = submission->type == CL_COMMAND_BARRIER;
    bool waits_for_all = !submission->wait_count && (is_barrier || submission->type == CL_COMMAND_MARKER);
    for (cl_uint i = 0; i < submission->wait_count; i++)
        after[i] = submission->waits[i]->task;
    after[submission->wait_count] = waits_for_all ? queue->everything : queue->barrier;
    struct task *task = queue_submit(driver.queue, &(struct task_request){run_command, command, command->on_host, false,
                                                                          after, submission->wait_count + 1});
    if (!task)
        return NULL;
    if (in_order || is_barrier)
        replace_task(&queue->barrier, task_retain(task));
    struct task *both[] = {queue->everything, task};
    struct task *joined =
        in_order ? NULL : queue_submit(driver.queue, &(struct task_request){.after = both, .after_count = 2});
    replace_task(&queue->everything, joined ? joined : task_retain(task));
    return task;
}

static cl_int enqueue(const struct submission *submission, const struct work *work, cl_event event)
{
    struct command *command = command_create(submission, work, event);
    struct task **after = calloc(submission->wait_count + 1, sizeof *after);
    if (command && after) {
        pthread_mutex_lock(&driver.lock);
        event->task = take_place(submission, command, after);
        pthread_mutex_unlock(&driver.lock);
    }
    free(after);
    if (command && !event->task)
        command_free(command);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the task frees the command
    return event->task ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int submit(const struct submission *submission, const struct work *work)
{
    cl_command_queue queue = submission->queue;
    cl_event event = event_create(queue->object.context, queue, submission->type);
    cl_int code = event ? enqueue(submission, work, event) : CL_OUT_OF_HOST_MEMORY;
    if (!code && submission->blocks) {
        queue_wait(driver.queue, event->task);
        cl_int failure = queue_take_failure(queue);
        code = event->status ? event->status : failure;
    }
    if (!code && submission->event)
        *submission->event = event;
    else
        object_drop(event);
    return code;
}

static cl_int mark(const struct submission *submission)
{
    cl_int code = check_submission(submission);
    return code ? code : submit(submission, &(struct work){0});
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return mark(&(struct submission){queue, CL_COMMAND_MARKER, wait_count, waits, event, false});
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return mark(&(struct submission){queue, CL_COMMAND_BARRIER, wait_count, waits, event, false});
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    return event ? clEnqueueMarkerWithWaitList(queue, 0, NULL, event) : CL_INVALID_VALUE;
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    cl_int code = count && events ? clEnqueueBarrierWithWaitList(queue, count, events, NULL) : CL_INVALID_VALUE;
    return code == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : code;
}
