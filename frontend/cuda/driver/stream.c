/* Streams, and the order that the legacy stream keeps with the blocking ones. */
#include <stdlib.h>

#include "frontend/cuda/driver/work.h"

enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

static bool is_blocking(CUstream stream)
{
    return !(stream->flags & CU_STREAM_NON_BLOCKING);
}

static void release_stream(struct driver *driver, void *object)
{
    CUstream stream = object;
    CUcontext context = stream->object.owner;
    capture_lose_stream(driver, stream);
    if (task_join(driver, &context->orphans[!is_blocking(stream)], stream->last))
        queue_wait(driver->queue, stream->last);
    task_release(stream->last);
    free(stream->tips.items);
    CUstream *link = &context->streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
}

static CUstream create_stream(struct driver *driver)
{
    CUcontext context = driver->context;
    CUstream stream = object_create(
        driver, sizeof *stream, (struct object){.kind = OBJECT_STREAM, .owner = context, .release = release_stream});
    if (stream) {
        stream->next = context->streams;
        context->streams = stream;
    }
    return stream;
}

static CUstream find_thread_stream(struct driver *driver)
{
    struct thread_state *thread = this_thread();
    CUstream stream = thread->stream;
    if (IS_LIVE(driver, STREAM, stream) && stream->object.id == thread->stream_id &&
        stream->object.owner == driver->context)
        return stream;
    stream = thread->stream = create_stream(driver);
    thread->stream_id = stream ? stream->object.id : 0;
    return stream;
}

CUresult stream_find(struct driver *driver, CUstream handle, CUstream *stream)
{
    CUcontext context = driver->context;
    if (handle == CU_STREAM_LEGACY)
        *stream = context->legacy_stream ? context->legacy_stream : (context->legacy_stream = create_stream(driver));
    else if (handle == CU_STREAM_PER_THREAD)
        *stream = find_thread_stream(driver);
    else
        REQUIRE(*stream = object_find(driver, OBJECT_STREAM, (uintptr_t)handle), CUDA_ERROR_INVALID_HANDLE);
    return *stream ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult stream_join(struct driver *driver, CUstream stream, struct task **last)
{
    CUcontext context = stream->object.owner;
    TRY(task_join(driver, last, stream->last));
    if (stream != context->legacy_stream)
        return is_blocking(stream) && context->legacy_stream ? task_join(driver, last, context->legacy_stream->last)
                                                             : CUDA_SUCCESS;
    for (CUstream other = context->streams; other; other = other->next) {
        if (other == stream || !is_blocking(other))
            continue;
        REQUIRE(!capture_forbid_waiting(other), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
        TRY(task_join(driver, last, other->last));
    }
    return task_join(driver, last, context->orphans[0]);
}

CUresult stream_enqueue(struct driver *driver, CUstream stream, const struct operation *operation)
{
    if (stream->capture)
        return capture_add(driver, stream, operation);
    TRY(stream_join(driver, stream, &stream->last));
    return operation_submit(driver, operation, &stream->last);
}

/* Priorities are hints. Kernels start in the order in which they were launched. */
CUresult cuStreamCreateWithPriority(CUstream *stream, uint32_t flags, int32_t priority)
{
    ENTER(NEED_HEALTH);
    REQUIRE(stream && flags <= CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(*stream = create_stream(driver), CUDA_ERROR_OUT_OF_MEMORY);
    (*stream)->flags = flags;
    (*stream)->attributes[CU_LAUNCH_ATTRIBUTE_PRIORITY].priority = priority > LEAST_PRIORITY      ? LEAST_PRIORITY
                                                                   : priority < GREATEST_PRIORITY ? GREATEST_PRIORITY
                                                                                                  : priority;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, uint32_t flags)
{
    return cuStreamCreateWithPriority(stream, flags, LEAST_PRIORITY);
}

CUresult cuStreamDestroy(CUstream stream)
{
    ENTER(NEED_HEALTH);
    REQUIRE(IS_LIVE(driver, STREAM, stream), CUDA_ERROR_INVALID_HANDLE);
    object_destroy(driver, stream);
    return CUDA_SUCCESS;
}

CUresult cuCtxGetStreamPriorityRange(int32_t *least, int32_t *greatest)
{
    ENTER(NEED_HEALTH);
    if (least)
        *least = LEAST_PRIORITY;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return CUDA_SUCCESS;
}
