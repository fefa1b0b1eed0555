/* A sum in several passes, of which the host enqueues only the first. */
#include "host.h"

enum { COUNT = 100000, GROUP = 64 };

static void create_default_queue(const struct host *host)
{
    const cl_queue_properties properties[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        0};
    cl_int code;
    clCreateCommandQueueWithProperties(host->context, host->device, properties, &code);
    MUST(code);
}

/* Each pass puts its sums after those of the pass before. */
static size_t count_sums(void)
{
    size_t sums = 0;
    for (size_t left = COUNT; left > 1; sums += left)
        left = (left + GROUP - 1) / GROUP;
    return sums;
}

int main(void)
{
    static cl_uint values[COUNT];
    cl_uint expected = 0, random = 1;
    for (size_t i = 0; i < COUNT; i++)
        expected += values[i] = next_random(&random) % 1000;

    struct host host = host_open("enqueue.cl");
    create_default_queue(&host);
    cl_kernel kernel = host_kernel(&host, "sum_pass");
    size_t sum_count = count_sums();
    cl_mem input = host_buffer(&host, sizeof values, values),
           sums = host_buffer(&host, sum_count * sizeof *values, NULL);
    SET_ARGUMENT(kernel, 0, input);
    SET_ARGUMENT(kernel, 1, sums);
    double seconds = host_run(&host, kernel, 1, (size_t[]){COUNT}, (size_t[]){GROUP});
    host_read(&host, sums, sum_count * sizeof *values, values);
    return verdict("enqueue", values[sum_count - 1] != expected, seconds);
}
