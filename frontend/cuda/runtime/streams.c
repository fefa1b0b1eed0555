/* Making and ending streams and events. */
#include "frontend/cuda/runtime/runtime.h"

// clang-format off
DEFINE_CALL(cudaStreamCreate, (cudaStream_t *stream), cuStreamCreate(stream, 0))
DEFINE_CALL(cudaStreamCreateWithFlags, (cudaStream_t *stream, uint32_t flags), cuStreamCreate(stream, flags))
DEFINE_CALL(cudaStreamCreateWithPriority, (cudaStream_t *stream, uint32_t flags, int32_t priority),
            cuStreamCreateWithPriority(stream, flags, priority))
DEFINE_CALL(cudaStreamDestroy, (cudaStream_t stream), cuStreamDestroy(stream))
DEFINE_CALL(cudaThreadExchangeStreamCaptureMode, (enum cudaStreamCaptureMode *mode),
            cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *)mode))
DEFINE_CALL(cudaEventCreate, (cudaEvent_t *event), cuEventCreate(event, 0))
DEFINE_CALL(cudaEventCreateWithFlags, (cudaEvent_t *event, uint32_t flags), cuEventCreate(event, flags))
DEFINE_CALL(cudaEventDestroy, (cudaEvent_t event), cuEventDestroy(event))
DEFINE_CALL(cudaEventQuery, (cudaEvent_t event), cuEventQuery(event))
DEFINE_CALL(cudaEventSynchronize, (cudaEvent_t event), cuEventSynchronize(event))
DEFINE_CALL(cudaEventElapsedTime, (float *milliseconds, cudaEvent_t start, cudaEvent_t end),
            cuEventElapsedTime(milliseconds, start, end))
// clang-format on
