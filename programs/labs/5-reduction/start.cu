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

__device__ unsigned tree2(unsigned value)
{
    return tree1(value);
}

__device__ unsigned tree3(unsigned value)
{
    return tree1(value);
}

__device__ unsigned tree5(unsigned value)
{
    return tree1(value);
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

extern "C" __global__ void rung4(const unsigned *in, unsigned *total)
{
    for (int k = 0; k < EACH; k++) {
        add_to_total(tree3(in[(blockIdx.x * EACH + k) * THREADS + threadIdx.x]), total);
        __syncthreads();
    }
}

extern "C" __global__ void rung5(const unsigned *in, unsigned *total)
{
    for (int k = 0; k < EACH; k++) {
        add_to_total(tree5(in[(blockIdx.x * EACH + k) * THREADS + threadIdx.x]), total);
        __syncthreads();
    }
}
