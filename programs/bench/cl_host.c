/* Runs one benchmark on an OpenCL platform, timed from launch to completion after a one-block warm-up. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "programs/bench/bench.h"

enum { MAX_PLATFORMS = 16, TEXT_SIZE = 16384 };

struct host {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem output;
};

#define MUST(error) must(error, __LINE__)
static void must(cl_int error, int line)
{
    if (error != CL_SUCCESS)
        bench_fail("cl_host.c:%d: OpenCL error %d", line, error);
}

/* By name, so that a machine's real GPU is not measured by mistake. */
static cl_platform_id find_platform(const char *wanted)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    cl_int error = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; error == CL_SUCCESS && i < count && i < MAX_PLATFORMS; i++) {
        char name[TEXT_SIZE];
        MUST(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        if (strcmp(name, wanted) == 0)
            return platforms[i];
    }
    bench_fail("there is no OpenCL platform '%s'", wanted);
}

static struct host open_host(const char *platform)
{
    struct host host = {0};
    cl_int error = CL_SUCCESS;
    MUST(clGetDeviceIDs(find_platform(platform), CL_DEVICE_TYPE_ALL, 1, &host.device, NULL));
    host.context = clCreateContext(NULL, 1, &host.device, NULL, NULL, &error);
    MUST(error);
    host.queue = clCreateCommandQueue(host.context, host.device, 0, &error);
    MUST(error);
    return host;
}

static void build_kernel(struct host *host, const struct problem *problem, const char *folder)
{
    char *source = problem_read_kernel(problem, folder, "cl");
    cl_int error = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(host->context, 1, (const char *[]){source}, NULL, &error);
    free(source);
    MUST(error);
    if (clBuildProgram(program, 1, &host->device, "", NULL, NULL) != CL_SUCCESS) {
        char log[TEXT_SIZE];
        MUST(clGetProgramBuildInfo(program, host->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
        bench_fail("%s", log);
    }
    host->kernel = clCreateKernel(program, problem->name, &error);
    MUST(error);
}

static void upload(struct host *host, const struct problem *problem)
{
    for (uint32_t i = 0; i < problem->buffer_count; i++) {
        const struct host_buffer *buffer = &problem->buffers[i];
        cl_int error = CL_SUCCESS;
        host->output =
            clCreateBuffer(host->context, CL_MEM_COPY_HOST_PTR, buffer->count * WORD_BYTES, buffer->words, &error);
        MUST(error);
        MUST(clSetKernelArg(host->kernel, 1 + i, sizeof(cl_mem), &host->output));
    }
}

static double launch(const struct host *host, const struct problem *problem, int32_t size, size_t blocks)
{
    size_t side = problem->block_side, local[2] = {side, side}, global[2] = {blocks * side, blocks * side};
    MUST(clSetKernelArg(host->kernel, 0, sizeof size, &size));
    double start = seconds_now();
    MUST(clEnqueueNDRangeKernel(host->queue, host->kernel, problem->dimensions, NULL, global, local, 0, NULL, NULL));
    MUST(clFinish(host->queue));
    return seconds_now() - start;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        bench_fail("usage: %s FOLDER NAME SIZE PLATFORM", argv[0]);
    struct host host = open_host(argv[4]);
    struct problem problem = problem_create(argv[2], argv[3]);
    build_kernel(&host, &problem, argv[1]);
    upload(&host, &problem);
    launch(&host, &problem, 0, 1);
    double seconds = launch(&host, &problem, problem.size, problem.blocks);
    const struct host_buffer *output = &problem.buffers[problem.buffer_count - 1];
    MUST(clEnqueueReadBuffer(host.queue, host.output, CL_TRUE, 0, output->count * WORD_BYTES, output->words, 0, NULL,
                             NULL));
    return problem_finish(&problem, seconds);
}
