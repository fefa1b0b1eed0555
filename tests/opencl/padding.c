/* Reads the padding of a buffer, which only `simtlab check` reports; and sixteen bytes that are not aligned. */
#include "tests/opencl/support.h"

int main(void)
{
    const char bytes[17] = {[1] = 3, [16] = 4};
    cl_int sum = 0;
    struct host host = host_open(KERNELS("runtime.cl"));
    cl_mem out = host_buffer(&host, sizeof sum, NULL);
    run_line(&host, BIND(&host, "add_bytes", host_buffer(&host, sizeof bytes, bytes), out), 1, 1);
    host_read(&host, out, sizeof sum, &sum);
    return sum != 7;
}
