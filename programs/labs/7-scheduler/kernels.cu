// The lab's two workloads. kernels.ptx is made from this file.
constexpr int ROW = 32, THREADS = 256;

// Each thread adds up its own row, which is one cache line. So a warp comes back to the same 32 lines 32 times.
extern "C" __global__ void rows(const float *in, float *sums)
{
    int row = blockIdx.x * THREADS + threadIdx.x;
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < ROW; k++)
        sum += in[row * ROW + k];
    sums[row] = sum;
}

// Reads every line once. Threads take their values from other warps, across a barrier.
extern "C" __global__ void stream(const float *in, float *sums)
{
    __shared__ float tile[THREADS];
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < ROW; k++) {
        tile[threadIdx.x] = in[(blockIdx.x * ROW + k) * THREADS + threadIdx.x];
        __syncthreads();
        sum += tile[THREADS - 1 - threadIdx.x];
        __syncthreads();
    }
    sums[blockIdx.x * THREADS + threadIdx.x] = sum;
}
