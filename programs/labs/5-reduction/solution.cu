// Five ways to add up an array. Each block adds the sum of its share to `total`.
constexpr int THREADS = 256;

// The sum of one value from each thread of the block, which only thread 0 gets.
__device__ unsigned tree1(unsigned value)
{
    __shared__ unsigned part[THREADS];
    int t = threadIdx.x;
    part[t] = value;
    __syncthreads();
    for (int step = 1; step < THREADS; step *= 2) {
        if (t % (2 * step) == 0)
            part[t] += part[t + step];
        __syncthreads();
    }
    return part[0];
}

// The same additions, made by the first threads.
__device__ unsigned tree2(unsigned value)
{
    __shared__ unsigned part[THREADS];
    int t = threadIdx.x;
    part[t] = value;
    __syncthreads();
    for (int step = 1; step < THREADS; step *= 2) {
        int i = 2 * step * t;
        if (i < THREADS)
            part[i] += part[i + step];
        __syncthreads();
    }
    return part[0];
}

// The upper half is added to the lower, so that neighbouring threads use neighbouring words.
__device__ unsigned tree3(unsigned value)
{
    __shared__ unsigned part[THREADS];
    int t = threadIdx.x;
    part[t] = value;
    __syncthreads();
    for (int step = THREADS / 2; step > 0; step /= 2) {
        if (t < step)
            part[t] += part[t + step];
        __syncthreads();
    }
    return part[0];
}

__device__ unsigned warp_sum(unsigned value)
{
    for (int step = 16; step > 0; step /= 2)
        value += __shfl_down_sync(~0u, value, step);
    return value;
}

// Only one word of each warp goes through shared memory.
__device__ unsigned tree5(unsigned value)
{
    __shared__ unsigned part[THREADS / 32];
    int t = threadIdx.x;
    value = warp_sum(value);
    if (t % 32 == 0)
        part[t / 32] = value;
    __syncthreads();
    return t < 32 ? warp_sum(t < THREADS / 32 ? part[t] : 0) : 0;
}

__device__ void add_to_total(unsigned sum, unsigned *total)
{
    if (threadIdx.x == 0)
        atomicAdd(total, sum);
}

// Rungs 1 to 3 are launched with a thread for each element.
extern "C" __global__ void rung1(const unsigned *in, unsigned *total)
{
    add_to_total(tree1(in[blockIdx.x * THREADS + threadIdx.x]), total);
}

extern "C" __global__ void rung2(const unsigned *in, unsigned *total)
{
    add_to_total(tree2(in[blockIdx.x * THREADS + threadIdx.x]), total);
}

extern "C" __global__ void rung3(const unsigned *in, unsigned *total)
{
    add_to_total(tree3(in[blockIdx.x * THREADS + threadIdx.x]), total);
}

// Rungs 4 and 5 are launched with a thread for every EACH elements.
constexpr int EACH = 8;

__device__ unsigned own_sum(const unsigned *in)
{
    unsigned sum = 0;
    for (int k = 0; k < EACH; k++)
        sum += in[(blockIdx.x * EACH + k) * THREADS + threadIdx.x];
    return sum;
}

extern "C" __global__ void rung4(const unsigned *in, unsigned *total)
{
    add_to_total(tree3(own_sum(in)), total);
}

extern "C" __global__ void rung5(const unsigned *in, unsigned *total)
{
    add_to_total(tree5(own_sum(in)), total);
}
