/* device.h: what device code can call without including anything. Clang's own headers declare most of it, in terms
 * of functions named __nv_* that they expect from the toolkit; libdevice.h has ours. The order is the one that clang
 * needs: its declarations must precede the C++ library's, and its definitions must follow them. */
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ 0

#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))
#include <__clang_cuda_math_forward_declares.h>
#pragma clang attribute pop

extern "C" {
__device__ int printf(const char *format, ...);
__device__ void *malloc(size_t size) __attribute__((nothrow, malloc));
__device__ void free(void *pointer) __attribute__((nothrow));
__device__ void __assertfail(const char *text, const char *file, unsigned line, const char *function, size_t char_size);
}

static SIMTLAB_DEVICE void __assert_fail(const char *text, const char *file, unsigned line, const char *function)
{
    __assertfail(text, file, line, function, sizeof(char));
}

#include <assert.h>
#include <cmath>
#include <cstdlib>
#include <limits.h>
#include <limits>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#pragma push_macro("CUDA_VERSION")
#undef CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
typedef uint32_t cuuint32_t;
#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))

// clang-format off
#include <__clang_cuda_builtin_vars.h>
#include <__clang_cuda_libdevice_declares.h>
#include "libdevice.h"
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>
#include "math_overloads.h"
#include <__clang_cuda_cmath.h>
#include "intrinsics.h"
#include <__clang_cuda_intrinsics.h>
#include <__clang_cuda_complex_builtins.h>
// clang-format on

#pragma clang attribute pop
#pragma pop_macro("CUDA_VERSION")

#include <math.h>
