// Dense linear algebra written plainly, a thread for each result.
#include "../workloads/common.h"

__global__ void gemm(int n, int depth, float alpha, float beta, const float *a, const float *b, float *c) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= n || j >= n) return;
  c[i * n + j] *= beta;
  for (int k = 0; k < depth; k++) c[i * n + j] += alpha * a[i * depth + k] * b[k * n + j];
}

__global__ void rows_times_vector(int rows, int columns, const float *a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= rows) return;
  float sum = 0;
  for (int j = 0; j < columns; j++) sum += a[i * columns + j] * x[j];
  y[i] = sum;
}

__global__ void columns_times_vector(int rows, int columns, const float *a, const float *x, float *y) {
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= columns) return;
  float sum = 0;
  for (int i = 0; i < rows; i++) sum += a[i * columns + j] * x[i];
  y[j] = sum;
}

__global__ void rank_update(int n, int depth, const double *__restrict__ a, double *__restrict__ c) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (j > i) return;
  double sum = 0;
  for (int k = 0; k < depth; k++) sum += a[i * depth + k] * a[j * depth + k];
  c[i * n + j] = sum;
}

__global__ void eliminate(int n, int pivot, float *a) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i > pivot && j > pivot && i < n && j < n)
    a[i * n + j] -= a[i * n + pivot] / a[pivot * n + pivot] * a[pivot * n + j];
}

// Each thread keeps 4 x 4 results in registers.
__global__ void gemm_blocked(int n, int depth, const float *a, const float *b, float *c) {
  __shared__ float as[16][64], bs[16][64];
  int tx = threadIdx.x % 16, ty = threadIdx.x / 16, row = blockIdx.y * 64, column = blockIdx.x * 64;
  float sums[4][4] = {};
  for (int k0 = 0; k0 < depth; k0 += 16) {
    for (int i = threadIdx.x; i < 1024; i += 256) {
      as[i % 16][i / 16] = a[(row + i / 16) * depth + k0 + i % 16];
      bs[i / 64][i % 64] = b[(k0 + i / 64) * n + column + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sums[i][j] += as[k][ty * 4 + i] * bs[k][tx * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(row + ty * 4 + i) * n + column + tx * 4 + j] = sums[i][j];
}

// LU factors of one 16 x 16 tile for each block.
__global__ void factor_tiles(float *tiles) {
  __shared__ float t[16][16];
  float *tile = tiles + blockIdx.x * 256;
  int x = threadIdx.x;
  for (int i = 0; i < 16; i++) t[i][x] = tile[i * 16 + x] + (i == x ? 20 : 0);
  __syncthreads();
  for (int i = 0; i < 15; i++) {
    if (x > i) {
      for (int j = 0; j < i; j++) t[x][i] -= t[x][j] * t[j][i];
      t[x][i] /= t[i][i];
    }
    __syncthreads();
    if (x > i)
      for (int j = 0; j <= i; j++) t[i + 1][x] -= t[i + 1][j] * t[j][x];
    __syncthreads();
  }
  for (int i = 0; i < 16; i++) tile[i * 16 + x] = t[i][x];
}

int main() {
  Rng rng(21);
  const int size = 1 << 20;
  float *a = to_device(random_reals(rng, size, 0.5f, 1)), *b = to_device(random_reals(rng, size, -1, 1));
  float *c = device_array<float>(size, 0);
  double *wide = to_device(random_reals<double>(rng, 1 << 14, -1, 1)), *products = device_array<double>(1 << 15, 0);
  gemm<<<dim3(5, 20), dim3(32, 8)>>>(160, 128, 1.5f, 0.5f, a, b, c);
  rows_times_vector<<<8, 256>>>(2048, 256, a, b, c);
  columns_times_vector<<<8, 256>>>(500, 2048, a, b, c);
  rank_update<<<dim3(10, 10), dim3(16, 16)>>>(160, 96, wide, products);
  gemm_blocked<<<dim3(4, 4), 256>>>(256, 160, a, b, c);
  eliminate<<<dim3(20, 80), dim3(32, 8)>>>(640, 3, a);
  factor_tiles<<<200, 16>>>(b);
  report("linear", "c", c, size);
  report("linear", "products", products, 1 << 15);
}
