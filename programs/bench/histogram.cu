#include "constants.h"

/* BINS equals BLOCK: each thread clears and merges one bin. */
__global__ void histogram(int n, const unsigned *in, unsigned *bins)
{
    __shared__ unsigned block_bins[BINS];
    int t = threadIdx.x;
    block_bins[t] = 0;
    __syncthreads();
    for (int i = blockIdx.x * BLOCK + t; i < n; i += gridDim.x * BLOCK)
        atomicAdd(&block_bins[in[i] % BINS], 1);
    __syncthreads();
    atomicAdd(&bins[t], block_bins[t]);
}
