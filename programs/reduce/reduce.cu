// Three ways for a block of BLOCK threads to add up its part of an array.
constexpr int BLOCK = 256, WARP = 32;

// The threads that still work are spread over every warp, so the warps diverge and none can rest.
extern "C" __global__ void reduce_interleaved(const unsigned *in, unsigned *sums)
{
    __shared__ unsigned tree[BLOCK];
    int t = threadIdx.x;
    tree[t] = in[blockIdx.x * BLOCK + t];
    for (int stride = 1; stride < BLOCK; stride *= 2) {
        __syncthreads();
        if (t % (2 * stride) == 0)
            tree[t] += tree[t + stride];
    }
    if (t == 0)
        sums[blockIdx.x] = tree[0];
}

// The threads that still work are neighbours, so whole warps drop out.
extern "C" __global__ void reduce_sequential(const unsigned *in, unsigned *sums)
{
    __shared__ unsigned tree[BLOCK];
    int t = threadIdx.x;
    tree[t] = in[blockIdx.x * BLOCK + t];
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride)
            tree[t] += tree[t + stride];
    }
    if (t == 0)
        sums[blockIdx.x] = tree[0];
}

// Each warp adds in registers, with no barrier. The sums must start at zero.
extern "C" __global__ void reduce_shuffle(const unsigned *in, unsigned *sums)
{
    unsigned sum = in[blockIdx.x * BLOCK + threadIdx.x];
    for (int stride = WARP / 2; stride > 0; stride /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, stride);
    if (threadIdx.x % WARP == 0)
        atomicAdd(&sums[blockIdx.x], sum);
}
