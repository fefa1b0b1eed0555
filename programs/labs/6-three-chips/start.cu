// Each element adds up a column of a table, decays for a while, and is then folded in one of two ways.
constexpr int ROWS = 64, DECAYS = 48, FOLDS = 96;

extern "C" __global__ void shade(const float *table, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = i;
    for (int k = 0; k < ROWS; k++)
        x += table[32 * k + i % 32];

    for (int k = 0; k < DECAYS; k++)
        x = x * 0.999 + 0.25;

    if (i / 32 % 2 == 0) {
        for (int k = 0; k < FOLDS; k++)
            x = fabsf(x * 0.99f - 3);
    } else {
        for (int k = 0; k < FOLDS; k++)
            x = fminf(x * 1.01f, 1e6f);
    }
    out[i] = x;
}
