/* Running a kernel and its descendants. After each kernel the device's queues are emptied, and their commands run one
 * at a time, oldest first among those whose events have come. A command is complete once all its own children are. */
#include <stdlib.h>
#include <string.h>

#include "frontend/opencl/program.h"

struct child {
    struct child *next, *parent;
    uint32_t unfinished; /* itself, and its children */
    cl_int status;
    uint64_t began, own_nanoseconds; /* on the family's clock */
    struct device_command command;
    uint64_t rest[]; /* as in the queue */
};

struct family {
    cl_program program;
    cl_context context;
    struct child *waiting, **last_link;
    struct outcome outcome;
    struct diag diag;
};

static bool fail(struct family *family)
{
    family->outcome.status = report_error(family->context, &family->diag, CL_OUT_OF_RESOURCES);
    return false;
}

static bool is_well_formed(const struct device_command *command, uint64_t room)
{
    return room >= sizeof *command && command->size <= room && command->size % sizeof(uint64_t) == 0 &&
           command->size >=
               sizeof *command + sizeof(uint64_t) * ((uint64_t)command->wait_count + command->local_count) &&
           command->dimensions >= 1 && command->dimensions <= 3;
}

static bool take_commands(struct family *family, cl_command_queue queue, struct child *parent)
{
    struct device_queue_header *header =
        device_map(driver.runner.device, queue->address, sizeof *header + queue->size, &family->diag);
    uint64_t used = min_u64(header->used, queue->size);
    header->used = header->claimed = 0;
    for (uint64_t at = 0; at < used;) {
        const struct device_command *command = (const void *)((const char *)(header + 1) + at);
        if (!is_well_formed(command, used - at))
            return diag_fail(&family->diag, DIAG_BAD_INPUT, "a kernel has written over a device queue");
        struct child *child = malloc(offsetof(struct child, command) + command->size);
        if (!child)
            return diag_no_memory(&family->diag);
        *child = (struct child){.parent = parent, .unfinished = 1};
        memcpy((char *)child + offsetof(struct child, command), command, command->size);
        if (parent)
            parent->unfinished++;
        *family->last_link = child;
        family->last_link = &child->next;
        at += command->size;
    }
    return true;
}

/* `self` is NULL for the kernel that the host enqueued. */
static bool run_launch(struct family *family, const struct launch *launch, struct child *self)
{
    bool ran = runner_launch(&driver.runner, launch, 1, &family->diag) || fail(family);
    struct task_cost cost = ran ? driver.last_launch_cost : (struct task_cost){ENGINE_SMS, 1, 0},
                     *total = &family->outcome.cost;
    *total = (struct task_cost){ENGINE_SMS, max_u64(total->sms, cost.sms), total->nanoseconds + cost.nanoseconds};
    if (self) {
        self->own_nanoseconds = cost.nanoseconds;
        family->outcome.children_nanoseconds += cost.nanoseconds;
    }
    for (size_t i = 0; i < MAX_DEVICE_QUEUES; i++)
        if (family->context->device_queues[i] && !take_commands(family, family->context->device_queues[i], self))
            ran = fail(family);
    return ran;
}

/* The address is that of the variable __NAME_kernel; see compiler/ir.c. */
static struct kernel *find_block(struct family *family, uint64_t address)
{
    static const char prefix[] = "__", suffix[] = "_kernel";
    const char *variable = device_find(driver.runner.device, address).name;
    size_t length = variable ? strlen(variable) : 0, added = strlen(prefix) + strlen(suffix);
    char *name = length > added ? strndup(variable + strlen(prefix), length - added) : NULL;
    struct kernel *kernel = module_kernel(family->program->module, name ? name : "", true, &family->diag);
    free(name);
    return kernel;
}

/* A block's kernel takes the address of the block, then its __local pointers. */
static bool prepare_launch(struct family *family, const struct child *child, struct launch *launch, uint64_t *params)
{
    const struct device_command *command = &child->command;
    struct ndrange range = {.dimensions = command->dimensions};
    memcpy(range.offset, command->offset, sizeof range.offset);
    memcpy(range.global_size, command->global_size, sizeof range.global_size);
    memcpy(range.local_size, command->local_size, sizeof range.local_size);
    if (!(launch->kernel = find_block(family, command->entry)))
        return false;
    const struct kernel_info *info = kernel_info(launch->kernel);
    if (info->param_bytes != (command->local_count + 1) * sizeof *params ||
        shape_launch(family->context, range, false, launch))
        return diag_fail(&family->diag, DIAG_BAD_LAUNCH, "%s was enqueued with a range that the device cannot run",
                         info->name);
    for (uint32_t i = 0; i < command->local_count; i++)
        launch_add_shared(launch, child->rest[command->wait_count + i], &params[i + 1]);
    return true;
}

static bool run_block(struct family *family, struct child *child)
{
    struct device *device = driver.runner.device;
    const uint64_t *block = child->rest + child->command.wait_count + child->command.local_count;
    uint64_t size = (const char *)&child->command + child->command.size - (const char *)block;
    uint64_t *params = calloc(child->command.local_count + 1, sizeof *params);
    struct launch launch = {.params = params};
    if (!params)
        return diag_no_memory(&family->diag) || fail(family);
    bool ran =
        (prepare_launch(family, child, &launch, params) && device_alloc(device, "block", size, params, &family->diag) &&
         device_write(device, *params, block, size, &family->diag)) ||
        fail(family);
    ran = ran && (!dim3_volume(launch.grid) || run_launch(family, &launch, child));
    free_on_device(*params);
    free(params);
    return ran;
}

/* NULL unless the address is that of an event. */
static struct device_event *event_at(struct family *family, uint64_t address)
{
    struct device_services *services =
        device_map(driver.runner.device, family->context->services, sizeof *services, &family->diag);
    uint64_t index =
        (address - family->context->services - offsetof(struct device_services, events)) / sizeof *services->events;
    return index < MAX_DEVICE_EVENTS ? &services->events[index] : NULL;
}

/* Positive while one has yet to come, negative once one has failed. */
static cl_int status_of_waits(struct family *family, const struct child *child)
{
    cl_int worst = CL_COMPLETE;
    for (uint32_t i = 0; worst >= 0 && i < child->command.wait_count; i++) {
        const struct device_event *event = event_at(family, child->rest[i]);
        if (event && event->status)
            worst = event->status;
    }
    return worst;
}

static void signal_event(struct family *family, const struct child *child)
{
    struct device_event *event = event_at(family, child->command.event);
    if (!event)
        return;
    const uint64_t times[] = {child->own_nanoseconds, family->outcome.cost.nanoseconds - child->began};
    event->status = child->status;
    event->references--;
    if (event->profile && !device_write(driver.runner.device, event->profile, times, sizeof times, &family->diag))
        fail(family);
}

static void finish(struct family *family, struct child *child)
{
    for (uint32_t i = 0; i < child->command.wait_count; i++) {
        struct device_event *event = event_at(family, child->rest[i]);
        if (event)
            event->references--;
    }
    while (child && !--child->unfinished) {
        struct child *parent = child->parent;
        cl_int *above = parent ? &parent->status : &family->outcome.status;
        signal_event(family, child);
        *above = *above ? *above : child->status;
        free(child);
        child = parent;
    }
}

/* After a failure of the device, every command is due, to be thrown away. */
static struct child *take_next(struct family *family, bool has_failed)
{
    struct child **link = &family->waiting;
    while (*link && !has_failed && status_of_waits(family, *link) > 0)
        link = &(*link)->next;
    struct child *child = *link;
    if (child && !(*link = child->next))
        family->last_link = link;
    return child;
}

struct outcome run_with_children(cl_program program, const struct launch *launch)
{
    struct family family = {.program = program, .context = program->object.context, .last_link = &family.waiting};
    bool is_sound = run_launch(&family, launch, NULL);
    while (family.waiting) {
        struct child *child = take_next(&family, !is_sound);
        if (!child) {
            diag_fail(&family.diag, DIAG_DEADLOCK,
                      "a command that %s enqueued waits for an event that no kernel is left to set",
                      kernel_info(launch->kernel)->name);
            is_sound = fail(&family);
            continue;
        }
        child->began = family.outcome.cost.nanoseconds;
        if (is_sound && status_of_waits(&family, child) < 0)
            child->status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        else if (!is_sound || (child->command.entry && !(is_sound = run_block(&family, child))))
            child->status = CL_OUT_OF_RESOURCES;
        finish(&family, child);
    }
    return family.outcome;
}
