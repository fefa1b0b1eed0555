/* Every call of the driver API goes to the recorded driver, unless interposer.c has a definition of its own.
 * They take up to 14 integers and pointers, so one signature serves all. */
#include "frontend/record/interposer.h"

#define WORDS(each)                                                                                             \
    each(a), each(b), each(c), each(d), each(e), each(f), each(g), each(h), each(i), each(j), each(k), each(l), \
        each(m), each(n)
#define DECLARED(name) uintptr_t name
#define PASSED(name) name

typedef CUresult any_call(WORDS(DECLARED));

static __attribute__((noinline)) any_call *look_up(any_call **known, const char *symbol)
{
    any_call *call = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (!call)
        __atomic_store_n(known, call = (any_call *)real_function(symbol), __ATOMIC_RELAXED);
    return call;
}

#define X(name)                                                                           \
    CUresult forward_##name(WORDS(DECLARED)) SIMTLAB_SYMBOL(#name) __attribute__((weak)); \
    CUresult forward_##name(WORDS(DECLARED))                                              \
    {                                                                                     \
        static any_call *known;                                                           \
        return look_up(&known, #name)(WORDS(PASSED));                                     \
    }
#include "frontend/cuda/driver/calls.def"
