// Each block reverses one segment of `length` elements, through shared memory.
constexpr int THREADS = 128, LONGEST = 1024, EACH = LONGEST / THREADS;

extern "C" __global__ void reverse(int length, const float *in, float *out)
{
    __shared__ float segment[LONGEST];
    int first = blockIdx.x * length;
    // All of a thread's loads are on their way before it waits for the first.
    float values[EACH];
    for (int k = 0; k < EACH; k++)
        values[k] = in[first + min(k * THREADS + (int)threadIdx.x, length - 1)];
    for (int k = 0; k < EACH; k++)
        segment[k * THREADS + threadIdx.x] = values[k];
    __syncthreads();
    for (int i = threadIdx.x; i < length; i += THREADS)
        out[first + i] = segment[length - 1 - i];
}
