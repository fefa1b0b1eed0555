/* From an NDRange to a launch. */
#include <stdlib.h>
#include <string.h>

#include "frontend/opencl/program.h"

enum { USUAL_GROUP_SIZE = 256, USUAL_GROUP_WIDTH = 64 };

static uint64_t largest_divisor(uint64_t number, uint64_t limit)
{
    while (number % limit)
        limit--;
    return limit;
}

/* One that divides the range, which suits any kernel. */
static void choose_local_size(struct ndrange *range)
{
    uint64_t room = min_u64(USUAL_GROUP_SIZE, chip()->max_block_threads);
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint64_t limit = axis == 0 && range->global_size[1] > 1 ? USUAL_GROUP_WIDTH : max_work_items_along(axis);
        range->local_size[axis] = largest_divisor(range->global_size[axis], min_u64(room, limit));
        room /= range->local_size[axis];
    }
}

static cl_int check_local_size(const struct ndrange *range, struct dim3 required, bool is_uniform)
{
    const uint64_t *local = range->local_size;
    if (required.x && (local[0] != required.x || local[1] != required.y || local[2] != required.z))
        return CL_INVALID_WORK_GROUP_SIZE;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (local[axis] > max_work_items_along(axis))
            return CL_INVALID_WORK_ITEM_SIZE;
        if (!local[axis] || (is_uniform && range->global_size[axis] % local[axis]))
            return CL_INVALID_WORK_GROUP_SIZE;
    }
    return local[0] * local[1] * local[2] > chip()->max_block_threads ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
}

static cl_int divide_range(const struct ndrange *range, struct launch *launch)
{
    uint32_t groups[3];
    uint64_t work_items = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint64_t size = range->global_size[axis], local = range->local_size[axis], offset = range->offset[axis];
        if (size > INT32_MAX * local || __builtin_mul_overflow(work_items, size, &work_items))
            return CL_INVALID_GLOBAL_WORK_SIZE;
        if (offset > UINT64_MAX - size)
            return CL_INVALID_GLOBAL_OFFSET;
        groups[axis] = divide_up(size, local);
        launch->environment[ENV_OFFSET_LOW + axis] = (uint32_t)offset;
        launch->environment[ENV_OFFSET_HIGH + axis] = offset >> 32;
        launch->environment[ENV_SHORTFALL + axis] = groups[axis] * local - size;
    }
    launch->grid = (struct dim3){groups[0], groups[1], groups[2]};
    launch->block = (struct dim3){range->local_size[0], range->local_size[1], range->local_size[2]};
    return CL_SUCCESS;
}

cl_int shape_launch(cl_context context, struct ndrange range, bool is_uniform, struct launch *launch)
{
    struct dim3 required = kernel_info(launch->kernel)->required_block;
    for (uint32_t axis = range.dimensions; axis < 3; axis++) {
        range.offset[axis] = 0;
        range.global_size[axis] = range.local_size[axis] = 1;
    }
    if (!range.local_size[0] && required.x)
        memcpy(range.local_size, (uint64_t[]){required.x, required.y, required.z}, sizeof range.local_size);
    else if (!range.local_size[0])
        choose_local_size(&range);
    launch->environment[ENV_DIMENSIONS] = range.dimensions;
    launch->environment[ENV_QUEUES_LOW] = (uint32_t)context->services;
    launch->environment[ENV_QUEUES_HIGH] = context->services >> 32;
    cl_int code = check_local_size(&range, required, is_uniform);
    return code ? code : divide_range(&range, launch);
}

struct kernel_command {
    cl_program program;
    struct launch launch;
    char params[];
};

static struct outcome run_kernel(cl_context context, void *data)
{
    (void)context;
    struct kernel_command *command = data;
    command->launch.params = command->params;
    return run_with_children(command->program, &command->launch);
}

/* Places the __local arguments, and lists the objects among the others. */
static cl_int bind_arguments(cl_kernel kernel, struct kernel_command *command, void **objects)
{
    const struct kernel_info *info = kernel_info(kernel->code);
    memcpy(command->params, kernel->params, info->param_bytes);
    for (uint32_t i = 0; i < info->param_count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        struct object *object = objects[i] = argument->object;
        if (!argument->is_set)
            return CL_INVALID_KERNEL_ARGS;
        if (object && (!object_is(object, object->kind) || object->number != argument->object_number))
            return CL_INVALID_MEM_OBJECT;
        if (argument->kind == ARGUMENT_LOCAL)
            launch_add_shared(&command->launch, argument->local_bytes, command->params + info->params[i].offset);
    }
    return CL_SUCCESS;
}

static cl_int check_fit(cl_context context, const struct launch *launch)
{
    struct diag diag;
    struct launch_result plan;
    if (device_plan(driver.runner.device, launch, &plan, &diag))
        return CL_SUCCESS;
    return report_error(context, &diag, CL_OUT_OF_RESOURCES);
}

/* `objects` has room for two more than the arguments. */
static cl_int submit_kernel(const struct submission *submission, cl_kernel kernel, const struct ndrange *range,
                            struct kernel_command *command, void **objects)
{
    const struct kernel_info *info = kernel_info(kernel->code);
    cl_context context = kernel->object.context;
    *command = (struct kernel_command){kernel->program, {.kernel = kernel->code}};
    cl_int code = bind_arguments(kernel, command, objects + 2);
    if (code || (code = shape_launch(context, *range, kernel->is_uniform, &command->launch)) ||
        (code = check_fit(context, &command->launch)))
        return code;
    objects[0] = kernel->program;
    objects[1] = object_hold_if_alive(__atomic_load_n(&context->default_device_queue, __ATOMIC_ACQUIRE));
    code = submit(submission, &(struct work){run_kernel, command, sizeof *command + info->param_bytes, objects,
                                             info->param_count + 2, false});
    object_drop(objects[1]);
    return code;
}

static cl_int enqueue_range(const struct submission *submission, cl_kernel kernel, const struct ndrange *range)
{
    const struct kernel_info *info = kernel_info(kernel->code);
    struct kernel_command *command = malloc(sizeof *command + info->param_bytes);
    void **objects = calloc(info->param_count + 2, sizeof *objects);
    cl_int code =
        command && objects ? submit_kernel(submission, kernel, range, command, objects) : CL_OUT_OF_HOST_MEMORY;
    free(command);
    free(objects);
    return code;
}

static cl_int check_kernel(const struct submission *submission, cl_kernel kernel)
{
    cl_int code = check_submission(submission);
    if (code || !object_is(kernel, OBJECT_KERNEL))
        return code ? code : CL_INVALID_KERNEL;
    return kernel->object.context == submission->queue->object.context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global_size, const size_t *local_size, cl_uint wait_count,
                              const cl_event *waits, cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_NDRANGE_KERNEL, wait_count, waits, event, false};
    cl_int code = check_kernel(&submission, kernel);
    if (code || dimensions < 1 || dimensions > 3)
        return code ? code : CL_INVALID_WORK_DIMENSION;
    struct ndrange range = {.dimensions = dimensions};
    for (cl_uint axis = 0; axis < dimensions; axis++) {
        if (!global_size || !global_size[axis])
            return CL_INVALID_GLOBAL_WORK_SIZE;
        if (local_size && !local_size[axis])
            return CL_INVALID_WORK_GROUP_SIZE;
        range.offset[axis] = offset ? offset[axis] : 0;
        range.global_size[axis] = global_size[axis];
        range.local_size[axis] = local_size ? local_size[axis] : 0;
    }
    return enqueue_range(&submission, kernel, &range);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits,
                     cl_event *event)
{
    const struct submission submission = {queue, CL_COMMAND_TASK, wait_count, waits, event, false};
    cl_int code = check_kernel(&submission, kernel);
    return code ? code : enqueue_range(&submission, kernel, &(struct ndrange){1, {0}, {1}, {1}});
}
