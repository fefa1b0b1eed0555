// A filter over a signal of n + TAPS - 1 samples. All lanes of a warp want the same weight at the same time,
// which is what constant memory serves best.
constexpr int TAPS = 9;

__constant__ float weights[TAPS];

extern "C" __global__ void convolve(int n, const float *signal, float *filtered)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float sum = 0;
    for (int tap = 0; tap < TAPS; tap++)
        sum += weights[tap] * signal[i + TAPS - 1 - tap];
    filtered[i] = sum;
}
