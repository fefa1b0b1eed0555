/* support.h: what the OpenCL test programs share. test_opencl.py runs each under `simtlab run`. */
#ifndef TESTS_OPENCL_SUPPORT_H
#define TESTS_OPENCL_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "isa/bits.h"
#include "programs/opencl/host.h"

/* As host_open takes it. */
#define KERNELS(name) "../../tests/opencl/" name

#define OK(call) assert_int_equal(call, CL_SUCCESS)
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Takes the first of a kernel's arguments from the buffers. */
#define BIND(host, name, ...) \
    bind(host, name, (cl_mem[]){__VA_ARGS__}, sizeof((cl_mem[]){__VA_ARGS__}) / sizeof(cl_mem))

static inline cl_kernel bind(const struct host *host, const char *name, const cl_mem *buffers, size_t count)
{
    cl_kernel kernel = host_kernel(host, name);
    for (cl_uint i = 0; i < count; i++)
        SET_ARGUMENT(kernel, i, buffers[i]);
    return kernel;
}

static inline void run_line(const struct host *host, cl_kernel kernel, size_t global_size, size_t local_size)
{
    host_run(host, kernel, 1, &global_size, &local_size);
}

#endif
