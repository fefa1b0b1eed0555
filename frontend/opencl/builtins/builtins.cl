/* The built-in functions of OpenCL C that libclc lacks for PTX, or gets wrong. Linked before libclc, so these win. */
#include "frontend/opencl/layouts.h"
#include "sim/device/environment.h"

/* For what a program calls by its name in the specification, and for what the compiler calls by a plain name. */
#define BUILTIN __attribute__((overloadable, always_inline))
#define INTRINSIC __attribute__((always_inline))
#define HELPER static __attribute__((always_inline))

/* The opaque types, such as images and events, are pointers. */
#define ADDRESS_OF(object) __builtin_astype(object, ulong)

// clang-format off
#include "work_items.cl"
#include "arithmetic.cl"
#include "memory.cl"
#include "atomics.cl"
#include "groups.cl"
#include "texels.cl"
#include "images.cl"
#include "pipes.cl"
#include "enqueue.cl"
// clang-format on
