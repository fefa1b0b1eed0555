// The lab's workload, for one warp. kernels.ptx is made from this file.

// Reads `lines` cache lines in turn, `passes` times over; then moves on to the next lines, `phases` times in all.
extern "C" __global__ void walk(int phases, int passes, int lines, const float *in, float *sums)
{
    float sum = 0;
    for (int phase = 0; phase < phases; phase++)
        for (int pass = 0; pass < passes; pass++)
#pragma unroll 1
            for (int line = 0; line < lines; line++)
                sum += in[(phase * lines + line) * 32 + threadIdx.x];
    sums[threadIdx.x] = sum;
}
