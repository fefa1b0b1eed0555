/* Events. Their times are the queue's simulated ones. */
#include <stdlib.h>

#include "frontend/cuda/driver/work.h"

static void release_event(struct driver *driver, void *object)
{
    (void)driver;
    CUevent event = object;
    task_release(event->task);
    free(event->tips.items);
}

CUresult cuEventCreate(CUevent *event, uint32_t flags)
{
    ENTER(NEED_HEALTH);
    REQUIRE(event && flags < 2 * CU_EVENT_INTERPROCESS, CUDA_ERROR_INVALID_VALUE);
    *event = object_create(driver, sizeof **event,
                           (struct object){.kind = OBJECT_EVENT, .owner = driver->context, .release = release_event});
    REQUIRE(*event, CUDA_ERROR_OUT_OF_MEMORY);
    (*event)->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event)
{
    ENTER(NEED_HEALTH);
    REQUIRE(IS_LIVE(driver, EVENT, event), CUDA_ERROR_INVALID_HANDLE);
    object_destroy(driver, event);
    return CUDA_SUCCESS;
}

static CUresult check_event(struct driver *driver, CUevent event)
{
    REQUIRE(IS_LIVE(driver, EVENT, event), CUDA_ERROR_INVALID_HANDLE);
    if (!event->capture_id)
        return CUDA_SUCCESS;
    struct capture *capture = capture_of_event(driver, event);
    REQUIRE(capture, CUDA_ERROR_INVALID_VALUE);
    capture->is_invalid = true;
    return CUDA_ERROR_CAPTURED_EVENT;
}

CUresult cuEventQuery(CUevent event)
{
    ENTER(NEED_HEALTH);
    TRY(check_event(driver, event));
    return driver_poll(driver, event->task);
}

CUresult cuEventSynchronize(CUevent event)
{
    ENTER(NEED_HEALTH);
    TRY(check_event(driver, event));
    return driver_wait(driver, event->task);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    ENTER(NEED_HEALTH);
    TRY(check_event(driver, start));
    TRY(check_event(driver, end));
    REQUIRE(start->task && end->task && !((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING),
            CUDA_ERROR_INVALID_HANDLE);
    TRY(driver_poll(driver, start->task));
    TRY(driver_poll(driver, end->task));
    return GIVE(milliseconds,
                (float)((double)(int64_t)(task_times(end->task).ended - task_times(start->task).ended) / 1e6));
}
