// Each element adds up a column of a table, decays for a while, and is then folded in one of two ways.
constexpr int ROWS = 64, DECAYS = 48, FOLDS = 96;

extern "C" __global__ void shade(const float *table, float *out)
{
    // For GCN: in each 128 threads the middle two warps trade elements, so that all 64 lanes of a wavefront fold alike.
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + (t & ~96) + (t & 32) * 2 + (t & 64) / 2;
    float x = i;
    // For Kepler, whose L1 keeps only the global data that is known to be read-only.
    for (int k = 0; k < ROWS; k++)
        x += __ldg(&table[32 * k + i % 32]);

    // For Fermi most of all: without the f, this is double-precision arithmetic.
    for (int k = 0; k < DECAYS; k++)
        x = x * 0.999f + 0.25f;

    if (i / 32 % 2 == 0) {
        for (int k = 0; k < FOLDS; k++)
            x = fabsf(x * 0.99f - 3);
    } else {
        for (int k = 0; k < FOLDS; k++)
            x = fminf(x * 1.01f, 1e6f);
    }
    out[i] = x;
}
