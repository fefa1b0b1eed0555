// A histogram of the rolls of a 32-sided die. Each thread counts in its own part of shared memory, so only the
// last step needs an atomic.
constexpr int THREADS = 128, BINS = 32;

extern "C" __global__ void histogram(int rolls, const unsigned *seeds, unsigned *totals)
{
    // A thread's counts are all in one bank, its own, whatever values it meets.
    __shared__ unsigned counts[BINS][THREADS];
    int t = threadIdx.x;
    for (int bin = 0; bin < BINS; bin++)
        counts[bin][t] = 0;

    unsigned random = seeds[blockIdx.x * THREADS + t];
    for (int roll = 0; roll < rolls; roll++) {
        random = random * 1664525 + 1013904223;
        counts[random >> 27][t]++;
    }
    __syncthreads();

    // Each warp adds up the counts of its own 32 threads, with a bin for each lane. Every lane starts at
    // another thread, and so in another bank.
    int bin = t % 32, first = t - bin;
    unsigned sum = 0;
    for (int k = 0; k < 32; k++)
        sum += counts[bin][first + (k + bin) % 32];
    atomicAdd(&totals[bin], sum);
}
