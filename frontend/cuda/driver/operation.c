/* From an operation to a task, and what that task does when its turn comes. */
#include <stdlib.h>
#include <string.h>

#include "frontend/cuda/driver/memory.h"
#include "frontend/cuda/driver/module.h"

struct job {
    struct driver *driver;
    CUcontext context;
    struct kernel *kernel;
    struct operation operation;
};

bool operation_copy(struct operation *copy, const struct operation *operation)
{
    *copy = *operation;
    if (!operation->bytes)
        return true;
    copy->bytes = malloc(operation->byte_count + 1);
    return copy->bytes && memcpy(copy->bytes, operation->bytes, operation->byte_count);
}

static void call_host(const struct job *job, CUresult fault)
{
    const struct operation *operation = &job->operation;
    output_let_through(&job->driver->output);
    output_hold_back(&job->driver->output);
    this_thread()->in_callback = true;
    if (operation->host.callback)
        operation->host.callback(operation->host.stream, fault, operation->host.data);
    else if (!fault)
        operation->host.function(operation->host.data);
    this_thread()->in_callback = false;
}

static bool use_device(const struct job *job, struct task_cost *cost, struct diag *diag)
{
    struct device *device = job->driver->runner.device;
    switch (job->operation.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return run_kernel(job->driver, job->kernel, &job->operation, cost, diag);
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return device_free(device, job->operation.address, diag);
    default: return run_transfer(device, &job->operation, cost, diag);
    }
}

/* After a fault a context's work is dropped, though its memory is still freed. */
static struct task_cost run_job(void *context)
{
    struct job *job = context;
    struct task_cost cost = {.engine = ENGINE_NONE};
    struct diag diag;
    CUresult fault = __atomic_load_n(&job->context->fault, __ATOMIC_RELAXED);
    if (job->operation.type == CU_GRAPH_NODE_TYPE_HOST)
        call_host(job, fault);
    else if ((!fault || job->operation.type == CU_GRAPH_NODE_TYPE_MEM_FREE) && !use_device(job, &cost, &diag))
        __atomic_store_n(&job->context->fault, report_failure(&diag, CUDA_ERROR_ILLEGAL_ADDRESS), __ATOMIC_RELAXED);
    free(job->operation.bytes);
    free(job);
    return cost;
}

static CUresult submit(struct driver *driver, struct task_request request, struct task **last, struct task *other)
{
    request.after = (struct task *[]){*last, other};
    request.after_count = 2;
    struct task *task = queue_submit(driver->queue, &request);
    REQUIRE(task, CUDA_ERROR_OUT_OF_MEMORY);
    task_release(*last);
    *last = task;
    return CUDA_SUCCESS;
}

CUresult task_join(struct driver *driver, struct task **last, struct task *other)
{
    if (*last && other && other != *last)
        return submit(driver, (struct task_request){0}, last, other);
    if (!*last)
        *last = task_retain(other);
    return CUDA_SUCCESS;
}

static CUresult submit_job(struct driver *driver, const struct operation *operation, struct kernel *kernel,
                           struct task **last)
{
    struct job *job = malloc(sizeof *job);
    REQUIRE(job, CUDA_ERROR_OUT_OF_MEMORY);
    *job = (struct job){.driver = driver, .context = driver->context, .kernel = kernel};
    struct task_request request = {
        .run = run_job, .context = job, .on_host = operation->type == CU_GRAPH_NODE_TYPE_HOST};
    if (operation_copy(&job->operation, operation) && !submit(driver, request, last, NULL))
        return CUDA_SUCCESS;
    free(job->operation.bytes);
    free(job);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult submit_event(struct driver *driver, const struct operation *operation, struct task **last)
{
    CUevent event = operation->event;
    REQUIRE(IS_LIVE(driver, EVENT, event), CUDA_ERROR_INVALID_HANDLE);
    if (operation->type == CU_GRAPH_NODE_TYPE_WAIT_EVENT)
        return task_join(driver, last, event->task);
    TRY(submit(driver, (struct task_request){0}, last, NULL));
    task_release(event->task);
    event->task = task_retain(*last);
    event->capture_id = 0;
    return CUDA_SUCCESS;
}

static CUresult submit_memory(struct driver *driver, const struct operation *operation, struct task **last)
{
    struct buffer *buffer = buffer_at(driver, operation->address);
    bool frees = operation->type == CU_GRAPH_NODE_TYPE_MEM_FREE;
    REQUIRE(buffer && buffer->kind == BUFFER_DEVICE && !(frees && buffer->is_freed), CUDA_ERROR_INVALID_VALUE);
    buffer->is_freed = frees;
    if (!frees || buffer->allocating_nodes)
        return CUDA_SUCCESS;
    TRY(submit_job(driver, operation, NULL, last));
    buffer->is_left_to_task = true;
    object_destroy(driver, buffer);
    return CUDA_SUCCESS;
}

/* An operation in a graph may have outlived what it names. */
CUresult operation_submit(struct driver *driver, const struct operation *operation, struct task **last)
{
    switch (operation->type) {
    case CU_GRAPH_NODE_TYPE_EMPTY: return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_GRAPH: return graph_submit(driver, operation->graph, last);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return submit_event(driver, operation, last);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return submit_memory(driver, operation, last);
    case CU_GRAPH_NODE_TYPE_KERNEL: {
        const struct function_record *function = function_find(driver, operation->kernel.function);
        REQUIRE(function && kernel_info(function->kernel)->param_bytes == operation->byte_count,
                CUDA_ERROR_INVALID_HANDLE);
        return submit_job(driver, operation, function->kernel, last);
    }
    default: return submit_job(driver, operation, NULL, last);
    }
}
