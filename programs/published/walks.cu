// SHOC's memory tests, written from their description: each thread walks an array whose size is a power of two.

#define KERNEL extern "C" __global__ void

enum { ACCESSES = 16 };

// Steps are constants, as in the original, since the index arithmetic is much of the cost.
template <int STEP, bool WRITES> __device__ float walk(float *words, int size, int start, int trips)
{
    float sum = 0, mark = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (int trip = 0; trip < trips; trip++) {
#pragma unroll
        for (int i = 0; i < ACCESSES; i++) {
            float *word = &words[(start + i * STEP) & (size - 1)];
            if (WRITES)
                *word = mark;
            else
                sum += *word;
        }
        start = (start + ACCESSES * STEP) & (size - 1);
    }
    return sum;
}

template <int STEP, bool WRITES> __device__ void walk_global(float *sums, float *words, int size, int apart, int trips)
{
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = walk<STEP, WRITES>(words, size, thread * apart, trips);
    if (!WRITES)
        sums[thread] = sum;
}

template <int SIZE, bool WRITES> __device__ void walk_shared(float *sums, int trips)
{
    __shared__ float words[SIZE];
    for (int i = threadIdx.x; i < SIZE && !WRITES; i += blockDim.x)
        words[i] = i;
    __syncthreads();
    float sum = walk<1, WRITES>(words, SIZE, threadIdx.x, trips);
    __syncthreads();
    sums[blockIdx.x * blockDim.x + threadIdx.x] = sum + words[threadIdx.x];
}

#define GLOBAL(NAME, STEP, WRITES)                                                         \
    KERNEL global_##NAME##_##STEP(float *sums, float *words, int size, int apart, int trips) \
    {                                                                                      \
        walk_global<STEP, WRITES>(sums, words, size, apart, trips);                        \
    }
#define SHARED(NAME, SIZE, WRITES)                        \
    KERNEL shared_##NAME##_##SIZE(float *sums, int trips) \
    {                                                     \
        walk_shared<SIZE, WRITES>(sums, trips);           \
    }
#define BOTH(SPACE, N) SPACE(read, N, false) SPACE(write, N, true)

// A coalesced step is the number of threads: fixed in CUDA, and 1280 for each of 32 or 44 compute units in OpenCL.
BOTH(GLOBAL, 1) BOTH(GLOBAL, 32768) BOTH(GLOBAL, 40960) BOTH(GLOBAL, 56320)
BOTH(SHARED, 2048) BOTH(SHARED, 4096)

KERNEL reduce(float *__restrict__ sums, const float *__restrict__ words, unsigned size)
{
    enum { BLOCK = 256 };
    __shared__ volatile float partial[BLOCK];
    partial[threadIdx.x] = 0;
    for (unsigned i = blockIdx.x * 2 * BLOCK + threadIdx.x; i < size; i += gridDim.x * 2 * BLOCK)
        partial[threadIdx.x] += words[i] + words[i + BLOCK];
    for (unsigned half = BLOCK / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = partial[0];
}
