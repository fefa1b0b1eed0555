// One step of heat flow on a plate: each inner cell becomes the mean of its four neighbours, and the rim stays.
// Every cell is read by four threads, so the caches do the work that shared memory does in matmul.
extern "C" __global__ void relax(int width, int height, const float *in, float *out)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    int i = y * width + x;
    bool on_rim = x == 0 || y == 0 || x == width - 1 || y == height - 1;
    out[i] = on_rim ? in[i] : 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}
