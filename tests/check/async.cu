// As planted.cu, but for sm_90: asynchronous copies, mbarriers and matrices.
#include <cuda/barrier>
#include <cuda_pipeline.h>
#include <mma.h>

#define CASE(name, grid, block) extern "C" __global__ void name(int *a, int *b, int *fresh, int n)
#define T ((int)threadIdx.x)

using namespace nvcuda;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

CASE(copy_not_awaited, 1, 64) {
    __shared__ int stages[2][64];
    for (int stage = 0; stage < 2; stage++) {
        __pipeline_memcpy_async(&stages[stage][T], &a[64 * stage + T], 4);  // ! race
        __pipeline_commit();
    }
    __pipeline_wait_prior(1);
    __syncthreads();
    b[T] = stages[BUG][63 - T];  // ! race
    __pipeline_wait_prior(0);
}

CASE(copy_past_end, 1, 64) {
    __shared__ int4 rows[64];
    __pipeline_memcpy_async(&rows[T], (int4 *)a + T + BUG, 16);  // ! out-of-bounds
    __pipeline_commit();
    __pipeline_wait_prior(0);
    b[T] = rows[T].x;
}

CASE(copy_of_uninitialised, 1, 64) {
    __shared__ int values[64];
    __pipeline_memcpy_async(&values[T], (BUG ? fresh : a) + T, 4);  // ! uninitialised
    __pipeline_commit();
    __pipeline_wait_prior(0);
    b[T] = values[T] + 1;
}

CASE(write_after_arriving, 1, 64) {
    __shared__ Barrier barrier;
    __shared__ int values[64];
    if (T == 0)
        init(&barrier, 64);
    values[T] = 0;
    __syncthreads();
    if (!BUG)
        values[T] = a[T];
    Barrier::arrival_token token = barrier.arrive();
    if (BUG)
        values[T] = a[T];  // ! race
    barrier.wait(std::move(token));
    b[T] = values[63 - T];  // ! race
}

CASE(read_past_bulk_copy, 1, 64) {
    __shared__ Barrier barrier;
    __shared__ __align__(16) int values[64];
    if (T == 0)
        init(&barrier, 64);
    __syncthreads();
    if (T == 0)
        cuda::memcpy_async(values, a + 192, cuda::aligned_size_t<16>(256), barrier);
    barrier.arrive_and_wait();
    b[T] = values[T + BUG];  // ! out-of-bounds
}

CASE(matrix_before_barrier, 1, 64) {
    __shared__ __align__(32) half tile[256];
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    ((long long *)tile)[T] = 0;
    __syncthreads();
    ((long long *)tile)[T] = a[T];  // ! race
    if (!BUG)
        __syncthreads();
    if (T >= 32)
        return;
    wmma::load_matrix_sync(left, tile, 16);  // ! race
    wmma::load_matrix_sync(right, (half *)a, 16);
    wmma::fill_fragment(sums, 0);
    wmma::mma_sync(sums, left, right, sums);
    wmma::store_matrix_sync((float *)fresh, sums, 16, wmma::mem_row_major);
    b[T] = fresh[255 - T];
}

CASE(accumulator_never_written, 1, 32) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    wmma::load_matrix_sync(left, (half *)a, 16);
    wmma::load_matrix_sync(right, (half *)a, 16);
    wmma::load_matrix_sync(sums, (float *)(BUG ? fresh : b), 16, wmma::mem_row_major);  // ! uninitialised
    wmma::mma_sync(sums, left, right, sums);
    wmma::store_matrix_sync((float *)b, sums, 16, wmma::mem_row_major);
}
