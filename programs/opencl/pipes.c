/* One kernel puts primes into a pipe, and another adds up what it finds there. */
#include "host.h"

enum { LIMIT = 20000, CONSUMERS = 512, GROUP = 128 };

static cl_uint sum_by_sieve(void)
{
    static bool is_composite[LIMIT];
    cl_uint sum = 0;
    for (cl_uint number = 2; number < LIMIT; number++) {
        sum += is_composite[number] ? 0 : number;
        for (cl_uint multiple = 2 * number; multiple < LIMIT; multiple += number)
            is_composite[multiple] = true;
    }
    return sum;
}

int main(void)
{
    struct host host = host_open("pipes.cl");
    cl_kernel produce = host_kernel(&host, "produce"), consume = host_kernel(&host, "consume");
    cl_int code;
    cl_uint sum = 0;
    cl_mem total = host_buffer(&host, sizeof sum, &sum);
    cl_mem primes = clCreatePipe(host.context, 0, sizeof(cl_uint), LIMIT / 2, NULL, &code);
    MUST(code);
    SET_ARGUMENT(produce, 0, primes);
    SET_ARGUMENT(consume, 0, primes);
    SET_ARGUMENT(consume, 1, total);
    double seconds = host_run(&host, produce, 1, (size_t[]){LIMIT}, (size_t[]){GROUP});
    seconds += host_run(&host, consume, 1, (size_t[]){CONSUMERS}, (size_t[]){GROUP});
    host_read(&host, total, sizeof sum, &sum);
    return verdict("pipes", sum != sum_by_sieve(), seconds);
}
