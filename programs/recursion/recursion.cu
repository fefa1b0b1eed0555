// Real calls with a stack, to a different depth in each lane, and printf from the device.
#include <cstdio>

__device__ __noinline__ unsigned fibonacci(unsigned n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void tabulate(unsigned *numbers)
{
    unsigned n = threadIdx.x, number = fibonacci(n);
    numbers[n] = number;
    if (n == blockDim.x - 1)
        printf("fibonacci(%u) = %u\n", n, number);
}
