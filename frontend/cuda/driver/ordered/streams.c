/* Asking about a stream, waiting for it, and its events and captures. */
#include "frontend/cuda/driver/ordered/ordered.h"

CUresult cuStreamGetFlags(CUstream stream, uint32_t *flags)
{
    ENTER_STREAM(stream);
    return GIVE(flags, stream->flags);
}

CUresult cuStreamGetPriority(CUstream stream, int32_t *priority)
{
    ENTER_STREAM(stream);
    return GIVE(priority, stream->attributes[CU_LAUNCH_ATTRIBUTE_PRIORITY].priority);
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id)
{
    ENTER_STREAM(stream);
    return GIVE(id, stream->object.id);
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice *device)
{
    ENTER_STREAM(stream);
    return GIVE(device, 0);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    ENTER_STREAM(stream);
    return GIVE(context, stream->object.owner);
}

/* A stream's attributes are hints, which are only kept. */
CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID attribute, const CUstreamAttrValue *value)
{
    ENTER_STREAM(stream);
    REQUIRE(value && (uint32_t)attribute < COUNT_OF(stream->attributes), CUDA_ERROR_INVALID_VALUE);
    stream->attributes[attribute] = *value;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetAttribute(CUstream stream, CUstreamAttrID attribute, CUstreamAttrValue *value)
{
    ENTER_STREAM(stream);
    REQUIRE((uint32_t)attribute < COUNT_OF(stream->attributes), CUDA_ERROR_INVALID_VALUE);
    return GIVE(value, stream->attributes[attribute]);
}

static CUresult look_at(CUstream stream, bool waits)
{
    ENTER_STREAM(stream);
    TRY(capture_forbid_waiting(stream));
    struct task *last = NULL;
    CUresult result = stream == driver->context->legacy_stream ? stream_join(driver, stream, &last)
                                                               : task_join(driver, &last, stream->last);
    if (!result)
        result = waits ? driver_wait(driver, last) : driver_poll(driver, last);
    task_release(last);
    return result;
}

CUresult cuStreamQuery(CUstream stream)
{
    return look_at(stream, false);
}

CUresult cuStreamSynchronize(CUstream stream)
{
    return look_at(stream, true);
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, uint32_t flags)
{
    ENTER_STREAM(stream);
    REQUIRE(IS_LIVE(driver, EVENT, event), CUDA_ERROR_INVALID_HANDLE);
    REQUIRE(flags <= CU_EVENT_RECORD_EXTERNAL, CUDA_ERROR_INVALID_VALUE);
    if (stream->capture && !flags)
        return capture_record(stream, event);
    return stream_enqueue(driver, stream, &(struct operation){.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .event = event});
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return cuEventRecordWithFlags(event, stream, 0);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, uint32_t flags)
{
    ENTER_STREAM(stream);
    REQUIRE(IS_LIVE(driver, EVENT, event), CUDA_ERROR_INVALID_HANDLE);
    REQUIRE(flags <= CU_EVENT_WAIT_EXTERNAL, CUDA_ERROR_INVALID_VALUE);
    if (!flags && (stream->capture || event->capture_id))
        return capture_wait(driver, stream, event);
    return stream_enqueue(driver, stream, &(struct operation){.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .event = event});
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    ENTER_STREAM(stream);
    return capture_begin(driver, stream, mode);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    ENTER_STREAM(stream);
    return capture_end(driver, stream, graph);
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                                const CUgraphNode **tips, const CUgraphEdgeData **edges, size_t *count)
{
    ENTER_STREAM(stream);
    const struct capture *capture = stream->capture;
    if (!capture || capture->is_invalid)
        return GIVE(status, capture ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_NONE);
    /* These answers are optional. */
    (void)GIVE(id, capture->graph->object.id);
    (void)GIVE(graph, capture->graph);
    (void)GIVE(tips, stream->tips.items);
    (void)GIVE(edges, NULL);
    (void)GIVE(count, stream->tips.count);
    return GIVE(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    return cuStreamGetCaptureInfo(stream, status, NULL, NULL, NULL, NULL, NULL);
}
