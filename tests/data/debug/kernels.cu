// For tests/e2e/test_debug.py, which finds lines by the words in their comments. 'make debug-ptx' compiles it.
#ifndef __NVCC__
#include <__clang_cuda_builtin_vars.h>
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
extern "C" __device__ int printf(const char *, ...);
#endif

enum Colour { RED, GREEN, BLUE };
struct Tag { unsigned kind : 3; int step : 5; };
struct Point { float x, y; int id; Tag tag; };

__device__ int counter = 3;
__constant__ float weights[2] = {0.5f, 2.0f};

__device__ __forceinline__ float square(float v)
{
    return v * v; // squared
}

__device__ __attribute__((noinline)) float norm(const Point &p, float scale)
{
    float sum = square(p.x) + square(p.y); // summed
    return sum * scale; // scaled
}

extern "C" __global__ void shapes(Point *points, float *out, int n)
{
    __shared__ float tile[2][32];
    extern __shared__ int extra[];
    int i = blockIdx.x * blockDim.x + threadIdx.x; // first
    int digits[3] = {i, 2 * i, 3 * i}; // second
    Colour colour = i % 2 ? GREEN : BLUE;
    points[i] = Point{(float)i, 2.0f, 100 + i, Tag{5, -3}};
    float total = 0;
    for (int j = 0; j < 3; j++) // loop
        total += digits[j] * weights[j & 1]; // added
    tile[threadIdx.x / 32][threadIdx.x % 32] = norm(points[i], total); // called
    extra[threadIdx.x] = colour + counter; // stored
    __syncthreads(); // barrier
    if (i < n) // after
        out[i] = tile[1 - threadIdx.x / 32][threadIdx.x % 32]; // last
}

extern "C" __global__ void branches(int *out)
{
    int t = threadIdx.x;
    int x = t + 1;
    for (int round = 0; round < 2; round++) {
        if ((t + round) % 4 == 0) { // parted
            x = x * 10; // rare
            out[t] = x;
        } else {
            out[t] = -x; // common
        }
        out[32 + t] = x; // joined
    }
}

__device__ __attribute__((noinline)) int factorial(int n)
{
    if (n <= 1)
        return 1; // bottom
    return n * factorial(n - 1); // recursed
}

extern "C" __global__ void recursive(int *out)
{
    out[threadIdx.x] = factorial(threadIdx.x + 1); // top
    printf("done %d\n", out[threadIdx.x]); // printed
}

extern "C" __global__ void overrun(int *out)
{
    int i = 2 * threadIdx.x; // doubled
    out[i] = i; // faulted
}

extern "C" __global__ void racy(int *out)
{
    __shared__ int seen[64];
    int t = threadIdx.x;
    seen[t] = t; // raced
    out[t] = seen[t % 32]; // read
}

extern "C" __global__ void handoff(volatile int *flag, int giver)
{
    if (blockIdx.x == giver)
        *flag = 7;
    while (!*flag) // waited
        continue;
    flag[1 + blockIdx.x] = 1; // freed
}

extern "C" __global__ void endless(unsigned *out)
{
    printf("started\n");
    for (unsigned i = 0;; i++)
        *out = i;
}
