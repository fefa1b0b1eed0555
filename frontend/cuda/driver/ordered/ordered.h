/* ordered.h: for the calls that have a twin with a per-thread default stream. This folder is compiled twice. */
#ifndef FRONTEND_CUDA_DRIVER_ORDERED_ORDERED_H
#define FRONTEND_CUDA_DRIVER_ORDERED_ORDERED_H

#include "frontend/cuda/driver/work.h"

static inline CUstream or_default(CUstream stream)
{
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    return stream ? stream : CU_STREAM_PER_THREAD;
#else
    return stream ? stream : CU_STREAM_LEGACY;
#endif
}

/* As ENTER, and replaces the handle with the stream that it names. */
#define ENTER_STREAM(stream) \
    ENTER(NEED_HEALTH);      \
    TRY(stream_find(driver, or_default(stream), &stream))

#endif
