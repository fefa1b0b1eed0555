/* unsupported.h: every call of an API has a weak stand-in, which a real definition replaces when the library is linked.
 * So a program that only mentions a missing call still loads, and one that makes it is told which it was. */
#ifndef FRONTEND_CUDA_UNSUPPORTED_H
#define FRONTEND_CUDA_UNSUPPORTED_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { ERROR_NOT_SUPPORTED = 801 };

static inline int32_t name_unsupported(bool *is_named, const char *call)
{
    if (!__atomic_exchange_n(is_named, true, __ATOMIC_RELAXED))
        fprintf(stderr, "simtlab: %s is not supported\n", call);
    return ERROR_NOT_SUPPORTED;
}

/* `refuse` is called as name_unsupported is. */
#define STAND_IN(name, refuse)                                                                 \
    int32_t stand_in_##name(void) __asm__(#name) __attribute__((weak, visibility("default"))); \
    int32_t stand_in_##name(void)                                                              \
    {                                                                                          \
        static bool is_named;                                                                  \
        return refuse(&is_named, #name);                                                       \
    }

#endif
