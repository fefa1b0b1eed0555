// What view-kernel.ptx does, written by line. Markup and formats stay text: <b>%s %n</b>
extern "C" __global__ void sample(unsigned *out)
{
    __shared__ unsigned tile[256];
    unsigned t = threadIdx.x, value = 3 * t + 7;
    tile[4 * t] = value;
    __syncthreads();
    if (t % 4 == 0)
        value += tile[t];
    value += __shfl_xor_sync(~0u, t, 1);
    out[8 * (64 * blockIdx.x + t)] = value;
}
