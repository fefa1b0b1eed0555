// Two ways to count how often each byte value occurs.
constexpr int BINS = 256;

// Every byte costs an atomic at the L2, where the whole chip queues for the same 256 words.
extern "C" __global__ void histogram_global(int n, const unsigned char *bytes, unsigned *bins)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[bytes[i]], 1);
}

// Each block counts in its own shared memory and merges once. It needs BINS threads.
extern "C" __global__ void histogram_shared(int n, const unsigned char *bytes, unsigned *bins)
{
    __shared__ unsigned own[BINS];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[bytes[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
