// Adds up one block's numbers. It has a bug, which docs/debug.md finds.
extern "C" __global__ void sum(const int *numbers, int *result)
{
    __shared__ int partial[256];
    int t = threadIdx.x;
    partial[t] = numbers[t];
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (t < half)
            partial[t] += partial[t + half];
        __syncthreads();
    }
    if (t == 0)
        *result = partial[0];
}
