// Each block reverses one segment of `length` elements, through shared memory.
constexpr int THREADS = 128, LONGEST = 8192;

extern "C" __global__ void reverse(int length, const float *in, float *out)
{
    __shared__ float segment[LONGEST];
    int first = blockIdx.x * length;
#pragma unroll 1
    for (int i = threadIdx.x; i < length; i += THREADS)
        segment[i] = in[first + i];
    __syncthreads();
    for (int i = threadIdx.x; i < length; i += THREADS)
        out[first + i] = segment[length - 1 - i];
}
