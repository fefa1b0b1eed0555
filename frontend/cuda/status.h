/* status.h: leaving a call with an error code. The driver and runtime APIs give their errors the same numbers. */
#ifndef FRONTEND_CUDA_STATUS_H
#define FRONTEND_CUDA_STATUS_H

#include <stdint.h>

#define REQUIRE(condition, error) \
    do {                          \
        if (!(condition))         \
            return error;         \
    } while (0)

#define TRY(call)                 \
    do {                          \
        int32_t failure = (call); \
        if (failure)              \
            return failure;       \
    } while (0)

#endif
