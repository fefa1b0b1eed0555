#include "host.h"

#ifndef KERNEL_FOLDER
#define KERNEL_FOLDER "."
#endif

enum { MAX_TEXT_BYTES = 1 << 16 };

void must(cl_int code, const char *file, int line)
{
    if (code == CL_SUCCESS)
        return;
    fprintf(stderr, "%s:%d: OpenCL error %d\n", file, line, code);
    exit(2);
}

static cl_program build(const struct host *host, const char *file)
{
    static char text[MAX_TEXT_BYTES];
    snprintf(text, sizeof text, "#include \"%s/%s\"\n", KERNEL_FOLDER, file);
    cl_int code;
    cl_program program = clCreateProgramWithSource(host->context, 1, (const char *[]){text}, NULL, &code);
    MUST(code);
    code = clBuildProgram(program, 1, &host->device, "-cl-std=CL2.0", NULL, NULL);
    MUST(clGetProgramBuildInfo(program, host->device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
    fputs(text, stderr);
    MUST(code);
    return program;
}

struct host host_open(const char *file)
{
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    struct host host;
    cl_platform_id platform;
    cl_int code;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &host.device, NULL));
    host.context = clCreateContext(NULL, 1, &host.device, NULL, NULL, &code);
    MUST(code);
    host.queue = clCreateCommandQueueWithProperties(host.context, host.device, properties, &code);
    MUST(code);
    host.program = build(&host, file);
    return host;
}

cl_kernel host_kernel(const struct host *host, const char *name)
{
    cl_int code;
    cl_kernel kernel = clCreateKernel(host->program, name, &code);
    MUST(code);
    return kernel;
}

cl_mem host_buffer(const struct host *host, size_t size, const void *contents)
{
    cl_int code;
    cl_mem buffer = clCreateBuffer(host->context, contents ? CL_MEM_COPY_HOST_PTR : 0, size, (void *)contents, &code);
    MUST(code);
    return buffer;
}

void host_read(const struct host *host, cl_mem buffer, size_t size, void *contents)
{
    MUST(clEnqueueReadBuffer(host->queue, buffer, CL_TRUE, 0, size, contents, 0, NULL, NULL));
}

double host_run(const struct host *host, cl_kernel kernel, cl_uint dimensions, const size_t *global_size,
                const size_t *local_size)
{
    cl_event event;
    cl_ulong start, end;
    MUST(clEnqueueNDRangeKernel(host->queue, kernel, dimensions, NULL, global_size, local_size, 0, NULL, &event));
    MUST(clWaitForEvents(1, &event));
    MUST(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    MUST(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_COMPLETE, sizeof end, &end, NULL));
    MUST(clReleaseEvent(event));
    return (double)(end - start) * 1e-9;
}

uint32_t next_random(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

int verdict(const char *name, size_t wrong, double seconds)
{
    if (wrong)
        printf("%s: %zu results are wrong\n", name, wrong);
    else
        printf("%s: as expected, in %.1f us\n", name, seconds * 1e6);
    return wrong != 0;
}
