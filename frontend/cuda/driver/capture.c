/* Stream capture: operations become nodes of a graph, and events carry dependencies between the streams. */
#include <stdlib.h>

#include "frontend/cuda/driver/work.h"

CUresult capture_begin(struct driver *driver, CUstream stream, CUstreamCaptureMode mode)
{
    REQUIRE((uint32_t)mode <= CU_STREAM_CAPTURE_MODE_RELAXED, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(stream != driver->context->legacy_stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(!stream->capture, CUDA_ERROR_ILLEGAL_STATE);
    struct capture *capture = malloc(sizeof *capture);
    CUgraph graph = capture ? graph_create(driver) : NULL;
    if (!graph) {
        free(capture);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    graph->is_borrowed = true;
    *capture = (struct capture){driver->captures, graph, stream, mode, pthread_self(), false};
    driver->captures = stream->capture = capture;
    return CUDA_SUCCESS;
}

/* Returns the graph, which is now the caller's. */
static CUgraph dissolve(struct driver *driver, struct capture *capture)
{
    CUgraph graph = capture->graph;
    for (CUstream stream = capture->origin->object.owner->streams; stream; stream = stream->next) {
        if (stream->capture == capture) {
            stream->capture = NULL;
            stream->tips.count = 0;
        }
    }
    struct capture **link = &driver->captures;
    while (*link != capture)
        link = &(*link)->next;
    *link = capture->next;
    free(capture);
    graph->is_borrowed = false;
    return graph;
}

/* A node's dependencies were captured before it, so one pass backwards finds all that lead to the origin's tips. */
static CUresult check_joined(const struct capture *capture)
{
    const struct node_list *nodes = &capture->graph->nodes, *tips = &capture->origin->tips;
    bool *joined = calloc(nodes->count + 1, sizeof *joined), all_joined = true;
    REQUIRE(joined, CUDA_ERROR_OUT_OF_MEMORY);
    for (size_t i = 0; i < tips->count; i++)
        joined[tips->items[i]->index] = true;
    for (size_t n = nodes->count; all_joined && n-- > 0;) {
        all_joined = joined[n];
        for (size_t i = 0; i < nodes->items[n]->after.count; i++)
            joined[nodes->items[n]->after.items[i]->index] = true;
    }
    free(joined);
    return all_joined ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

CUresult capture_end(struct driver *driver, CUstream stream, CUgraph *graph)
{
    struct capture *capture = stream->capture;
    REQUIRE(capture, CUDA_ERROR_ILLEGAL_STATE);
    REQUIRE(capture->origin == stream, (capture->is_invalid = true, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED));
    REQUIRE(capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || pthread_equal(capture->thread, pthread_self()),
            CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
    CUresult result = capture->is_invalid ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : check_joined(capture);
    CUgraph captured = dissolve(driver, capture);
    if (result || !graph)
        object_destroy(driver, captured);
    if (graph)
        *graph = result ? NULL : captured;
    return result;
}

void capture_lose_stream(struct driver *driver, CUstream stream)
{
    if (stream->capture && stream->capture->origin == stream)
        object_destroy(driver, dissolve(driver, stream->capture));
}

CUresult capture_add(struct driver *driver, CUstream stream, const struct operation *operation)
{
    REQUIRE(!stream->capture->is_invalid, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    CUgraphNode node = graph_add(driver, stream->capture->graph, operation, &stream->tips);
    stream->tips.count = 0;
    return node && node_list_add(&stream->tips, node) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult capture_record(CUstream stream, CUevent event)
{
    REQUIRE(!stream->capture->is_invalid, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    event->capture_id = stream->capture->graph->object.id;
    event->tips.count = 0;
    return node_list_merge(&event->tips, &stream->tips) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

struct capture *capture_of_event(const struct driver *driver, CUevent event)
{
    struct capture *capture = driver->captures;
    while (capture && capture->graph->object.id != event->capture_id)
        capture = capture->next;
    return capture;
}

CUresult capture_wait(struct driver *driver, CUstream stream, CUevent event)
{
    struct capture *capture = capture_of_event(driver, event);
    if (!event->capture_id)
        return event->task && capture_forbid_waiting(stream) ? CUDA_ERROR_STREAM_CAPTURE_ISOLATION : CUDA_SUCCESS;
    REQUIRE(capture, CUDA_ERROR_INVALID_VALUE);
    CUresult refusal = stream->capture && stream->capture != capture           ? CUDA_ERROR_STREAM_CAPTURE_MERGE
                       : stream == driver->context->legacy_stream              ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT
                       : stream->object.owner != capture->origin->object.owner ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED
                                                                               : CUDA_SUCCESS;
    REQUIRE(!refusal, (capture->is_invalid = true, refusal));
    stream->capture = capture;
    return node_list_merge(&stream->tips, &event->tips) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult capture_forbid_waiting(CUstream stream)
{
    if (!stream->capture)
        return CUDA_SUCCESS;
    stream->capture->is_invalid = true;
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

CUresult capture_forbid_unsafe(struct driver *driver)
{
    CUstreamCaptureMode mode = this_thread()->capture_mode;
    CUresult result = CUDA_SUCCESS;
    for (struct capture *capture = driver->captures; capture; capture = capture->next) {
        bool is_own = pthread_equal(capture->thread, pthread_self());
        if (is_own ? mode != CU_STREAM_CAPTURE_MODE_RELAXED && capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED
                   : mode == CU_STREAM_CAPTURE_MODE_GLOBAL && capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL)
            result = capture_forbid_waiting(capture->origin);
    }
    return result;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    REQUIRE(mode && (uint32_t)*mode <= CU_STREAM_CAPTURE_MODE_RELAXED, CUDA_ERROR_INVALID_VALUE);
    CUstreamCaptureMode previous = this_thread()->capture_mode;
    this_thread()->capture_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}
