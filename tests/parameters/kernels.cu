// Small kernels that between them use every part of a chip, for tests/unit/test_parameters.c.
// No result depends on the order of threads. `make parameters-ptx` compiles them.
#include <cuda_pipeline_primitives.h>

#define KERNEL(name) extern "C" __global__ void name(unsigned *out, const unsigned *in, cudaTextureObject_t texture)
#define LOOP(i, count) _Pragma("unroll 1") for (unsigned i = 0; i < (count); i++)
#define UNROLLED(i, count) _Pragma("unroll") for (unsigned i = 0; i < (count); i++)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(arithmetic)
{
    unsigned a = in[THREAD], b = a + THREAD, c = blockIdx.x;
    float x = a, y = b;
    double z = a;
    LOOP(i, 3) {
        c = c * 5 + (c >> 3);
        a = ((a * b + i) >> (b & 7)) + b + c;
        b = (a ^ b) & (a | i) ^ __popc(a);
        x = fmaf(x, y, b) / (y + 1);
        y = __sinf(x) + fmaf(x, x, y);
        z = fma(z, 0.5, (double)y);
        if (a & 1)
            LOOP(j, b & 3) b += b / (a | 1);
    }
    out[THREAD] = a + b + __float_as_uint(x + y + z);
}

KERNEL(matrices)
{
    unsigned a = in[THREAD] & 0x3c003c00;
    float sums[2][4] = {};
    LOOP(i, 4)
    UNROLLED(j, 2)
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4}, {%4}, {%0, %1, %2, %3};"
        : "+f"(sums[j][0]), "+f"(sums[j][1]), "+f"(sums[j][2]), "+f"(sums[j][3])
        : "r"(a >> j));
    out[THREAD] = sums[0][0] + sums[1][3];
}

KERNEL(shared_memory)
{
    __shared__ uint4 quads[256];
    unsigned *words = &quads->x, t = threadIdx.x;
    __pipeline_memcpy_async(&quads[t], &in[4 * t], sizeof(uint4));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    unsigned sum = words[t * 2] + words[t * 32 % 512] + words[t % 32 * 3];
    uint4 quad = quads[t / 2];
    sum += __shfl_xor_sync(~0U, quad.x + quad.y + quad.z + quad.w, 1);
    __syncthreads();
    atomicAdd(&words[t / 4], sum);
    atomicAdd(&words[t / 8], 1);
    __syncthreads();
    words[512 + t] = 0;
    __syncthreads();
    atomicAdd((float *)&words[512 + t / 4], 1.0f);
    __syncthreads();
    words[t] += words[512 + t];
    out[THREAD] = words[t];
}

__constant__ unsigned table[4096] = {1, 2, 3};

KERNEL(constants)
{
    unsigned sum = 0;
    LOOP(i, 6) sum += table[(threadIdx.x * 48 + i / 2 * 16 + sum) * (i % 2 * 4 + 1) % 4096];
    out[THREAD] = sum;
}

KERNEL(stream)
{
    LOOP(i, 2) {
        uint4 quad = ((const uint4 *)in)[i * gridDim.x * blockDim.x + THREAD];
        quad.x++;
        ((uint4 *)out)[i * gridDim.x * blockDim.x + THREAD] = quad;
    }
}

KERNEL(scatter)
{
    unsigned mine = THREAD * 97 % 512 * 32, sum = 0;
    LOOP(i, 3) {
        sum += in[in[THREAD + i] % 16384] + __ldg(&in[(THREAD * 8 + i) % 2048]) + out[mine];
        out[mine + i] = sum;
    }
}

KERNEL(textures)
{
    unsigned sum = 0;
    LOOP(i, 3) sum += tex1Dfetch<unsigned>(texture, (THREAD + sum) % 256);
    out[THREAD] = sum + __ldg(&in[sum % 256]);
}

// Every warp reads the same lines past L1, and then reads back what it has stored.
KERNEL(rereads)
{
    unsigned sum = 0;
    UNROLLED(i, 4) sum += __ldcg(&in[threadIdx.x % 32 + 32 * i]);
    out[THREAD] = sum;
    __syncthreads();
    out[8192 + THREAD] = out[THREAD ^ 1];
}

KERNEL(local_arrays)
{
    unsigned array[16], sum = in[THREAD];
    LOOP(i, 16) array[i] = sum + i;
    LOOP(i, 4) sum += array[sum % 16];
    out[THREAD] = sum;
}

KERNEL(atomics)
{
    atomicAdd(&out[in[THREAD] % 64], 1);
    __threadfence();
    atomicMax(&out[64 + THREAD], atomicAdd(&out[4096 + THREAD], 1) + THREAD);
    __threadfence_block();
    atomicAdd((float *)&out[8192 + THREAD / 4], 1.0f);
}

KERNEL(spin_lock)
{
    while (atomicCAS(out, 0, 1))
        continue;
    __threadfence();
    ((volatile unsigned *)out)[1] += 1;
    __threadfence();
    atomicExch(out, 0);
}

KERNEL(many_registers)
{
    unsigned held[40], sum = 0;
    UNROLLED(i, 40) held[i] = in[threadIdx.x + 32 * i];
    LOOP(pass, 2)
    UNROLLED(i, 40) sum = sum * held[i] + pass;
    out[THREAD] = sum;
}

KERNEL(tiny)
{
    out[THREAD] = in[THREAD] + 1;
}
