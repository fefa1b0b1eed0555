#include "constants.h"

__global__ void reduce(int n, const unsigned *in, unsigned *sums)
{
    __shared__ unsigned tree[BLOCK];
    int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    tree[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride)
            tree[t] += tree[t + stride];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = tree[0];
}
