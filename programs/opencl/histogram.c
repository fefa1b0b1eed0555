/* Counts bytes with local and global atomics. */
#include "host.h"

enum { COUNT = 1 << 18, BINS = 256, GROUP = 256, GROUPS = 32 };

int main(void)
{
    static uint8_t bytes[COUNT];
    cl_uint count = COUNT, bins[BINS] = {0}, expected[BINS] = {0}, random = 1;
    for (size_t i = 0; i < COUNT; i++)
        expected[bytes[i] = next_random(&random) >> 16]++;

    struct host host = host_open("histogram.cl");
    cl_kernel kernel = host_kernel(&host, "histogram");
    cl_mem input = host_buffer(&host, sizeof bytes, bytes), output = host_buffer(&host, sizeof bins, bins);
    SET_ARGUMENT(kernel, 0, input);
    SET_ARGUMENT(kernel, 1, count);
    SET_ARGUMENT(kernel, 2, output);
    double seconds = host_run(&host, kernel, 1, (size_t[]){GROUP * GROUPS}, (size_t[]){GROUP});
    host_read(&host, output, sizeof bins, bins);

    size_t wrong = 0;
    for (size_t bin = 0; bin < BINS; bin++)
        wrong += bins[bin] != expected[bin];
    return verdict("histogram", wrong, seconds);
}
