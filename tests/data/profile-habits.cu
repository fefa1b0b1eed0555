// One kernel for each fault that the profiler should name.
// profile-habits.ptx is from nvcc -ptx -lineinfo -arch=sm_75, with the folders taken out of its .file names.
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL fields(const float *in, float *out)
{
    out[THREAD] = in[THREAD * 8];
}

KERNEL gather(const float *in, float *out)
{
    out[THREAD] = in[(THREAD * THREAD * 2654435761u >> 8) % 65536];
}

KERNEL column(const float *in, float *out)
{
    __shared__ float tile[16][16];
    float sum = 0;
    tile[threadIdx.y][threadIdx.x] = threadIdx.x;
    __syncthreads();
#pragma unroll 1
    for (int i = 0; i < 64; i++)
        sum += ((volatile float(*)[16])tile)[threadIdx.x][threadIdx.y];
    out[blockIdx.x * 256 + threadIdx.y * 16 + threadIdx.x] = sum;
}

KERNEL uneven(const float *in, float *out)
{
    float x = 1;
#pragma unroll 1
    for (int i = 0; i < (threadIdx.x % 32 ? 2 : 200); i++)
        x = x * x + 0.25f;
    out[THREAD] = x;
}

KERNEL total(const float *in, float *out)
{
    atomicAdd(out, in[THREAD]);
}

KERNEL table(const float *in, float *out)
{
    float own[32];
    for (int i = 0; i < 32; i++)
        own[i] = i * threadIdx.x;
    out[THREAD] = own[(int)in[THREAD] & 31];
}

__constant__ float weights[32];

KERNEL lookup(const float *in, float *out)
{
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < 16; i++)
        sum += weights[(threadIdx.x + i) % 32];
    out[THREAD] = sum;
}

KERNEL promoted(const float *in, float *out)
{
    float x = threadIdx.x;
#pragma unroll 4
    for (int i = 0; i < 32; i++)
        x = x * 0.3 + 0.1;
    out[THREAD] = x;
}

KERNEL quotient(const float *in, float *out)
{
    unsigned x = THREAD;
#pragma unroll 1
    for (int i = 0; i < 16; i++)
        x += 1000000 / (x | 1);
    out[THREAD] = x;
}

KERNEL waves(const float *in, float *out)
{
    float x = threadIdx.x;
#pragma unroll 8
    for (int i = 0; i < 64; i++)
        x = __sinf(x);
    out[THREAD] = x;
}

KERNEL relay(const float *in, float *out)
{
    float x = 1;
#pragma unroll 1
    for (int turn = 0; turn < 32; turn++) {
        if (threadIdx.x / 32 == turn)
            x += __ldcg(in + turn * 1024 + blockIdx.x * 32);
        __syncthreads();
    }
    out[THREAD] = x;
}

KERNEL chain(const float *in, float *out)
{
    float x = threadIdx.x;
#pragma unroll 8
    for (int i = 0; i < 256; i++)
        x = x * x + 0.25f;
    out[THREAD] = x;
}

KERNEL straggler(const float *in, float *out)
{
    float x = threadIdx.x;
#pragma unroll 1
    for (int i = 0; i < (blockIdx.x ? 4 : 400); i++)
        x = x * x + 0.25f;
    out[THREAD] = x;
}

KERNEL copy(const float *in, float *out)
{
    ((float4 *)out)[THREAD] = ((const float4 *)in)[THREAD];
}
