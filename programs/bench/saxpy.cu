#include "constants.h"

__global__ void saxpy(int n, const float *x, float *y)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        y[i] = SAXPY_A * x[i] + y[i];
}
