/* host.h: the set-up that the OpenCL examples share. Any error ends the program. */
#ifndef PROGRAMS_OPENCL_HOST_H
#define PROGRAMS_OPENCL_HOST_H

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct host {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue; /* in order, with profiling */
    cl_program program;
};

#define MUST(call) must(call, __FILE__, __LINE__)
void must(cl_int code, const char *file, int line);

/* Builds the file, as OpenCL C 2.0, for the default device. It is looked for in KERNEL_FOLDER, or else the current one.
 */
struct host host_open(const char *file);

cl_kernel host_kernel(const struct host *host, const char *name);

/* `contents` may be NULL. */
cl_mem host_buffer(const struct host *host, size_t size, const void *contents);
void host_read(const struct host *host, cl_mem buffer, size_t size, void *contents);

#define SET_ARGUMENT(kernel, index, value) MUST(clSetKernelArg(kernel, index, sizeof(value), &(value)))

/* Runs a kernel and all that it enqueues, and returns the seconds that they took. `local_size` may be NULL. */
double host_run(const struct host *host, cl_kernel kernel, cl_uint dimensions, const size_t *global_size,
                const size_t *local_size);

/* The same numbers on every run. */
uint32_t next_random(uint32_t *state);

/* Prints the outcome, and returns the exit status. */
int verdict(const char *name, size_t wrong, double seconds);

#endif
