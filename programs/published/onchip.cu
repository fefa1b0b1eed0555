// The kernels that measure an SM's arithmetic and its own memories, written from their benchmarks' descriptions.

#define KERNEL extern "C" __global__ void

enum { BLOCK = 256 };

template <typename T, int CHAINS> __device__ void multiply_add(T *results, T first)
{
    enum { MULTIPLY_ADDS = 2048 };
    T a[CHAINS], b[CHAINS], sum = 0;
    for (int chain = 0; chain < CHAINS; chain++) {
        a[chain] = first + chain;
        b[chain] = threadIdx.x;
    }
#pragma unroll
    for (int done = 0; done < MULTIPLY_ADDS; done += 2 * CHAINS) {
        for (int chain = 0; chain < CHAINS; chain++)
            a[chain] = a[chain] * b[chain] + b[chain];
        for (int chain = 0; chain < CHAINS; chain++)
            b[chain] = a[chain] * b[chain] + a[chain];
    }
    for (int chain = 0; chain < CHAINS; chain++)
        sum += b[chain];
    results[blockIdx.x * BLOCK + threadIdx.x] = sum;
}

#define MULTIPLY_ADD(NAME, T, CHAINS)                          \
    KERNEL multiply_add_##NAME##_##CHAINS(T *results, T first) \
    {                                                          \
        multiply_add<T, CHAINS>(results, first);               \
    }
MULTIPLY_ADD(f32, float, 1) MULTIPLY_ADD(f32, float, 2) MULTIPLY_ADD(f32, float, 4)
MULTIPLY_ADD(f64, double, 1) MULTIPLY_ADD(s32, int, 1)

// 512 multiply-adds a trip, each on three registers.
KERNEL independent_fma(float *results, int trips)
{
    enum { CHAINS = 8 };
    float factor = results[threadIdx.x], scale = results[threadIdx.x + 1], sums[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++)
        sums[chain] = factor + chain;
#pragma unroll 1
    for (int trip = 0; trip < trips; trip++)
#pragma unroll
        for (int i = 0; i < 512; i++)
            sums[i % CHAINS] = fmaf(factor, scale, sums[i % CHAINS]);
    for (int chain = 1; chain < CHAINS; chain++)
        sums[0] += sums[chain];
    results[blockIdx.x * BLOCK + threadIdx.x] = sums[0];
}

// Five swaps a trip: twenty accesses. The fences keep the compiler from holding the slots in registers.
template <typename T> __device__ void swap_slots(T *results, int trips)
{
    enum { SLOTS = 6 };
    __shared__ T slots[SLOTS][BLOCK];
    for (int slot = 0; slot < SLOTS; slot++)
        slots[slot][threadIdx.x] = slot;
#pragma unroll 8
    for (int trip = 0; trip < trips; trip++) {
#pragma unroll
        for (int first = 0; first < 2; first++) {
            __threadfence_block();
#pragma unroll
            for (int slot = first; slot + 1 < SLOTS; slot += 2) {
                T held = slots[slot][threadIdx.x];
                slots[slot][threadIdx.x] = slots[slot + 1][threadIdx.x];
                slots[slot + 1][threadIdx.x] = held;
            }
        }
    }
    results[blockIdx.x * BLOCK + threadIdx.x] = slots[0][threadIdx.x];
}

KERNEL swap_slots_32(unsigned *results, int trips)
{
    swap_slots(results, trips);
}

KERNEL swap_slots_64(unsigned long long *results, int trips)
{
    swap_slots(results, trips);
}

// 16 conflict-free 64-bit loads a trip.
KERNEL load_shared(unsigned *results, int trips)
{
    enum { LOADS = 16 };
    __shared__ uint2 pairs[BLOCK + 32 * LOADS];
    for (int i = threadIdx.x; i < BLOCK + 32 * LOADS; i += BLOCK)
        pairs[i] = make_uint2(0, 0);
    __syncthreads();
    unsigned start = threadIdx.x;
#pragma unroll 1
    for (int trip = 0; trip < trips; trip++) {
        unsigned zero = 0;
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            uint2 pair = pairs[start + 32 * i];
            zero |= pair.x | pair.y;
        }
        start += zero;
    }
    results[blockIdx.x * BLOCK + threadIdx.x] = start;
}

// The compiler would make this a 64-bit operation, which is two instructions.
__device__ size_t flip_low_half(size_t address, unsigned bits)
{
    unsigned low, high;
    asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(address));
    asm("mov.b64 %0, {%1, %2};" : "=l"(address) : "r"(low ^ bits), "r"(high));
    return address;
}

// 64 reads a trip, round a block's own ROWS of words. Each word, a zero, goes into the address of the next.
template <int ROWS> __device__ void reread(unsigned *words, int trips)
{
    size_t start = (size_t)&words[blockIdx.x * ROWS * BLOCK + threadIdx.x];
#pragma unroll 1
    for (int trip = 0; trip < trips; trip++)
#pragma unroll
        for (int i = 0; i < 64; i++)
            start = flip_low_half(start, ((const unsigned *)start)[i % ROWS * BLOCK]);
    if (!start)
        *words = 1;
}

#define REREAD(ROWS)                                 \
    KERNEL reread_##ROWS(unsigned *words, int trips) \
    {                                                \
        reread<ROWS>(words, trips);                  \
    }
REREAD(1) REREAD(7) REREAD(64)

// 1024 reads a thread, all lanes at one address, four words apart so that none can be merged.
__constant__ int table[1024];

KERNEL read_constants(int *results)
{
    int sum = 0;
#pragma unroll 1
    for (int first = 0; first < 4; first++)
#pragma unroll 128
        for (int i = 0; i < 1024; i += 4)
            sum += table[first + i];
    if (threadIdx.x == 0)
        results[blockIdx.x] = sum;
}
