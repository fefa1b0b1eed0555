/* half and bfloat16: the host's conversions against the device's and against the definition of rounding; and wmma. */
#include <cmath>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "check.h"

using namespace nvcuda::wmma;

enum { COUNT = 1 << 16, RESULTS = 14 };

__host__ __device__ void compute(float x, float y, float *out)
{
    half a = x, b = y;
    nv_bfloat16 c = x, d = y;
    const float results[RESULTS] = {
        a, __float2half_rd(x),     __float2half_ru(x),     __float2half_rz(x),     a + b, a * b, a / b,
        c, __float2bfloat16_rd(x), __float2bfloat16_ru(x), __float2bfloat16_rz(x), c + d, c * d, c / d};
    for (int i = 0; i < RESULTS; i++)
        out[i] = results[i];
}

__global__ void compute_all(const float *x, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    compute(x[i], x[i ^ 1], out + i * RESULTS);
}

static float rounded(double x, int digits, int least_exponent, double (*to_whole)(double))
{
    int unit = (x && ilogb(x) > least_exponent ? ilogb(x) : least_exponent) - digits + 1;
    return ldexp(to_whole(ldexp(x, -unit)), unit);
}

static void check_rounding()
{
    float *x = (float *)managed(COUNT * sizeof(float)), *out = (float *)managed(COUNT * RESULTS * sizeof(float));
    /* Few bits, so that many are ties. */
    for (int i = 0; i < COUNT; i++)
        x[i] = ldexp(floor(uniform() * 16384) - 8192, (int)(uniform() * 48) - 42);
    compute_all<<<COUNT / 256, 256>>>(x, out);
    finish_kernels();
    double (*const ways[])(double) = {rint, floor, ceil, trunc};
    for (int i = 0; i < COUNT; i++, out += RESULTS) {
        float host[RESULTS];
        compute(x[i], x[i ^ 1], host);
        for (int k = 0; k < RESULTS; k++)
            EXPECT(out[k] == host[k] || (std::isnan(out[k]) && std::isnan(host[k])), "%a, result %d", x[i], k);
        for (int k = 0; k < 4; k++) {
            EXPECT(fabs(x[i]) > 65504 || host[k] == rounded(x[i], 11, -14, ways[k]), "%a, way %d", x[i], k);
            EXPECT(host[RESULTS / 2 + k] == rounded(x[i], 8, -126, ways[k]), "%a, way %d", x[i], k);
        }
    }
}

template <int M, int N, class In, class Out> __global__ void multiply(const In *a, const In *b, Out *c)
{
    fragment<matrix_a, M, N, 16, In, row_major> left;
    fragment<matrix_b, M, N, 16, In, col_major> right;
    fragment<accumulator, M, N, 16, Out> sum;
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, b, 16);
    load_matrix_sync(sum, c, M, mem_col_major);
    mma_sync(sum, left, right, sum);
    for (int i = 0; i < sum.num_elements; i++)
        sum.x[i] += Out(1);
    store_matrix_sync(c, sum, M, mem_col_major);
}

template <int M, int N, class In, class Out> static void check_product()
{
    In *a = (In *)managed((M + N) * 16 * sizeof(In)), *b = a + M * 16;
    Out *c = (Out *)managed(M * N * sizeof(Out));
    for (int i = 0; i < (M + N) * 16; i++)
        a[i] = (int)(uniform() * 9) - 4;
    for (int i = 0; i < M * N; i++)
        c[i] = i;
    multiply<M, N><<<1, 32>>>(a, b, c);
    finish_kernels();
    for (int i = 0; i < M * N; i++) {
        float sum = i + 1;
        for (int k = 0; k < 16; k++)
            sum += (float)a[i % M * 16 + k] * (float)b[i / M * 16 + k];
        EXPECT((float)c[i] == sum, "%d by %d, element %d", M, N, i);
    }
}

int main()
{
    check_rounding();
    check_product<16, 16, half, float>();
    check_product<32, 8, half, half>();
    check_product<8, 32, nv_bfloat16, float>();
    check_product<32, 8, nv_bfloat16, float>();
    return verdict();
}
