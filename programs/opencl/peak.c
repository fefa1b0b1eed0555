/* Measures the device's bandwidth and its rates of arithmetic, from the times of events. */
#include "host.h"

enum { FETCHES = 16, STEPS = 1024, GROUP = 256, GROUPS_PER_UNIT = 16, BYTES = 64 << 20 };

static double time_kernel(const struct host *host, const char *name, cl_mem input, cl_mem output, size_t work_items)
{
    cl_kernel kernel = host_kernel(host, name);
    SET_ARGUMENT(kernel, 0, input);
    SET_ARGUMENT(kernel, 1, output);
    return host_run(host, kernel, 1, &work_items, (size_t[]){GROUP});
}

int main(void)
{
    static const char *const reads[] = {"read_float", "read_float4"};
    static const char *const sums[] = {"multiply_add_float", "multiply_add_double", "multiply_add_int"};
    struct host host = host_open("peak.cl");
    cl_mem input = host_buffer(&host, BYTES, NULL), output = host_buffer(&host, BYTES / FETCHES, NULL);
    MUST(clEnqueueFillBuffer(host.queue, input, &(float){0}, sizeof(float), 0, BYTES, 0, NULL, NULL));
    for (size_t i = 0, width = sizeof(float); i < sizeof reads / sizeof *reads; i++, width *= 4)
        printf("%-20s %8.1f GB/s\n", reads[i],
               BYTES * 1e-9 / time_kernel(&host, reads[i], input, output, BYTES / FETCHES / width));

    cl_uint units;
    MUST(clGetDeviceInfo(host.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    size_t work_items = (size_t)units * GROUPS_PER_UNIT * GROUP;
    for (size_t i = 0; i < sizeof sums / sizeof *sums; i++)
        printf("%-20s %8.1f billion operations/s\n", sums[i],
               4e-9 * STEPS * (double)work_items / time_kernel(&host, sums[i], input, output, work_items));
    return 0;
}
