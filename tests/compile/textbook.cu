/* What a first course in CUDA uses, beside C++'s own library. Expected values are worked out on the host. */
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>
#include <vector>

#include "check.h"

namespace cg = cooperative_groups;

__constant__ float weights[4];
__device__ int total = 5;

struct Tally {
    int add, sub, least, most, all, any, parity, swaps;
    unsigned wrapped;
    unsigned long long wide;
    float single;
    double twice;
    half narrow;
};

__global__ void atomics(Tally *t)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&t->add, i);
    atomicSub(&t->sub, 2);
    atomicMin(&t->least, 3 - i);
    atomicMax_system(&t->most, i);
    atomicAnd(&t->all, ~(1 << i % 8));
    atomicOr(&t->any, 1 << i % 8);
    atomicXor(&t->parity, i + 1);
    for (int seen = 0, expected = -1; seen != expected;) {
        expected = seen;
        seen = atomicCAS(&t->swaps, expected, expected + 1);
    }
    atomicInc(&t->wrapped, 9);
    atomicAdd(&t->wide, 1ULL << 40);
    atomicAdd(&t->single, 0.5f);
    atomicAdd(&t->twice, 0.25);
    atomicAdd(&t->narrow, __float2half(1));
}

template <int THREADS> __global__ void weigh(const float4 *in, float *out)
{
    __shared__ float partial[THREADS / 32];
    extern __shared__ float4 staged[];
    staged[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    float4 v = staged[THREADS - 1 - threadIdx.x];
    float sum = v.x * weights[0] + v.y * weights[1] + v.z * weights[2] + v.w * weights[3];
    for (int step = warpSize / 2; step; step /= 2)
        sum += __shfl_down_sync(~0U, sum, step);
    if (threadIdx.x % warpSize == 0)
        partial[threadIdx.x / warpSize] = sum;
    int odd = __syncthreads_count(threadIdx.x % 2);
    if (threadIdx.x == 0) {
        *out = partial[0] + partial[1];
        total += odd + __popc(__ballot_sync(__activemask(), true));
    }
}

__global__ void groups(int *out, int *arrivals)
{
    cg::grid_group grid = cg::this_grid();
    cg::thread_block_tile<8> tile = cg::tiled_partition<8>(cg::this_thread_block());
    int i = grid.thread_rank(), *own = out + 5 * i;
    own[0] = cg::reduce(tile, i, cg::plus<int>());
    own[1] = cg::exclusive_scan(tile, 2);
    own[2] = tile.ballot(i % 8 < 3) + tile.shfl_xor(i, 1) * 256;
    cg::coalesced_group part = cg::binary_partition(tile, i % 4 == 1);
    own[3] = part.shfl(i, 1) * 16 + part.size();
    atomicAdd(arrivals, 1);
    grid.sync();
    own[4] = *(volatile int *)arrivals;
}

__global__ void library(float x, double *out)
{
    out[0] = expf(x) + std::sin(x) + powf(x, 2.5f) + __expf(x) + rsqrtf(x) + fminf(x, 1) + max(1, 2);
    out[1] = log((double)x) + atan2(1.0, (double)x) + sin(x * 1e8) + std::fabs(-3.0);
    out[2] = __clz(1 << 20) + __ffs(48) + __brev(1U << 30) + __umulhi(1U << 31, 6) + __float2int_ru(x);
    out[3] = __high2float(__hfma2(__floats2half2_rn(1, x), __float2half2_rn(2), __float2half2_rn(0.25f)));
    int *numbers = new int[4]{1, 2, 3, 4};
    assert(numbers[3] == 4);
    printf("device %d %.2f %s\n", numbers[2], x, "text");
    delete[] numbers;
}

static void check_atomics()
{
    Tally *t = (Tally *)managed(sizeof(Tally));
    t->all = -1;
    atomics<<<2, 32>>>(t);
    finish_kernels();
    EXPECT(t->add == 64 * 63 / 2 && t->sub == -128 && t->least == -60 && t->most == 63);
    EXPECT(t->all == -256 && t->any == 255 && t->parity == 64 && t->swaps == 64 && t->wrapped == 4);
    EXPECT(t->wide == 1ULL << 46 && t->single == 32 && t->twice == 16 && __half2float(t->narrow) == 64);
}

static void check_memory()
{
    const float factors[] = {1, 2, 4, 8};
    std::vector<float4> host;
    for (int i = 0; i < 64; i++)
        host.push_back(make_float4(i, 1, 0.5f, -1));
    float4 *in;
    float *out = (float *)managed(sizeof(float));
    cudaMalloc(&in, 64 * sizeof *in);
    cudaMemcpy(in, host.data(), 64 * sizeof *in, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(weights, factors, sizeof factors);
    weigh<64><<<1, 64, 64 * sizeof *in>>>(in, out);
    int counted = 0;
    cudaMemcpyFromSymbol(&counted, total, sizeof counted);
    finish_kernels();
    EXPECT(*out == 64 * 63 / 2 - 64 * 4 && counted == 5 + 32 + 1, "%g %d", *out, counted);
}

static void check_groups()
{
    int *out = (int *)managed(5 * 128 * sizeof(int)), *arrivals = (int *)managed(sizeof(int));
    void *args[] = {&out, &arrivals};
    cudaLaunchCooperativeKernel((void *)groups, 2, dim3(16, 4), args);
    finish_kernels();
    for (int i = 0; i < 128; i++) {
        const int first = i / 8 * 8, *own = out + 5 * i;
        EXPECT(own[0] == 8 * first + 28 && own[1] == i % 8 * 2 && own[2] == 7 + (i ^ 1) * 256, "thread %d", i);
        EXPECT(own[3] == (i % 4 == 1 ? (first + 5) * 16 + 2 : (first + 2) * 16 + 6) && own[4] == 128, "thread %d", i);
    }
}

static void check_library()
{
    const double x = 1.5;
    double *out = (double *)managed(4 * sizeof(double));
    library<<<1, 1>>>(x, out);
    finish_kernels();
    EXPECT(std::abs(out[0] - (2 * exp(x) + sin(x) + pow(x, 2.5) + 1 / sqrt(x) + 3)) < 1e-5, "%.9g", out[0]);
    EXPECT(std::abs(out[1] - (log(x) + atan2(1, x) + sin(x * 1e8) + 3)) < 1e-14, "%.17g", out[1]);
    EXPECT(out[2] == 11 + 5 + 2 + 3 + 2 && out[3] == 3.25, "%g %g", out[2], out[3]);
}

int main()
{
    check_atomics();
    check_memory();
    check_groups();
    check_library();
    return verdict();
}
