// An inclusive prefix sum in three launches: within blocks, over the blocks' totals, and adding those back.

// Scans each block's part in place. It needs one word of dynamic shared memory per thread; totals may be null.
extern "C" __global__ void scan_blocks(unsigned *data, unsigned *totals)
{
    extern __shared__ unsigned partial[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    unsigned sum = data[i];
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        partial[t] = sum;
        __syncthreads();
        if (t >= distance)
            sum += partial[t - distance];
        __syncthreads();
    }
    data[i] = sum;
    if (totals && t == blockDim.x - 1)
        totals[blockIdx.x] = sum;
}

extern "C" __global__ void add_offsets(unsigned *data, const unsigned *offsets)
{
    data[blockIdx.x * blockDim.x + threadIdx.x] += offsets[blockIdx.x];
}
