// Stencils and dynamic programs on regular grids.
#include "../workloads/common.h"

__global__ void jacobi3d(const float *in, float *out, int nx, int ny, int nz) {
  int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  if (x >= nx - 1 || y >= ny - 1) return;
  for (int z = 1; z < nz - 1; z++) {
    int i = (z * ny + y) * nx + x;
    out[i] = 0.1f * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - nx * ny] + in[i + nx * ny]) + 0.4f * in[i];
  }
}

__global__ void wave_step(double *field, const double *ex, const double *ey, int nx, int ny) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * nx + x;
  if (x < nx - 1 && y < ny - 1) field[i] -= 0.7 * (ex[i + 1] - ex[i] + ey[i + nx] - ey[i]);
}

__global__ void diffusion_coefficients(const float *image, float *out, int n, float noise) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % n, y = i / n;
  float c = image[i], north = image[max(y - 1, 0) * n + x] - c, south = image[min(y + 1, n - 1) * n + x] - c;
  float west = image[y * n + max(x - 1, 0)] - c, east = image[y * n + min(x + 1, n - 1)] - c;
  float gradient = (north * north + south * south + west * west + east * east) / (c * c);
  float laplacian = (north + south + west + east) / c, below = 1 + 0.25f * laplacian;
  float q = (0.5f * gradient - laplacian * laplacian / 16) / (below * below);
  out[i] = fminf(fmaxf(1 / (1 + (q - noise) / (noise * (1 + noise))), 0), 1);
}

// The cheapest way down, several rows at a time.
__global__ void cheapest_paths(const int *costs, int *out, int columns, int rows) {
  __shared__ int before[256], after[256];
  int t = threadIdx.x, x = blockIdx.x * (256 - 2 * rows) - rows + t;
  bool inside = x >= 0 && x < columns;
  before[t] = inside ? costs[x] : 1 << 20;
  for (int row = 0; row < rows; row++) {
    __syncthreads();
    bool computes = inside && t > row && t < 255 - row;
    if (computes) after[t] = min(min(before[t - 1], before[t]), before[t + 1]) + costs[(row + 1) * columns + x];
    __syncthreads();
    if (computes) before[t] = after[t];
  }
  if (inside && t >= rows && t < 256 - rows) out[x] = before[t];
}

// Sequence alignment of one tile for each block, by anti-diagonals.
__global__ void align_tiles(const int *scores, int *out, int penalty) {
  __shared__ int best[33][33], score[32][32];
  int t = threadIdx.x;
  for (int i = 0; i < 32; i++) score[i][t] = scores[blockIdx.x * 1024 + i * 32 + t];
  best[0][t + 1] = best[t + 1][0] = -penalty * (t + 1);
  if (t == 0) best[0][0] = 0;
  for (int diagonal = 0; diagonal < 63; diagonal++) {
    __syncthreads();
    int y = diagonal - t;
    if (y >= 0 && y < 32)
      best[y + 1][t + 1] = max(best[y][t] + score[y][t], max(best[y + 1][t], best[y][t + 1]) - penalty);
  }
  __syncthreads();
  for (int i = 0; i < 32; i++) out[blockIdx.x * 1024 + i * 32 + t] = best[i + 1][t + 1];
}

// Nine populations a cell relax towards equilibrium and move to the neighbours.
__global__ void lattice_step(const float *in, float *out, int nx, int ny, float omega) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, cells = nx * ny;
  float f[9], density = 0, u = 0, v = 0;
  for (int q = 0; q < 9; q++) {
    density += f[q] = in[q * cells + y * nx + x];
    u += (q % 3 - 1) * f[q];
    v += (q / 3 - 1) * f[q];
  }
  u /= density;
  v /= density;
  for (int q = 0; q < 9; q++) {
    float along = (q % 3 - 1) * u + (q / 3 - 1) * v, weight = q == 4 ? 4.f / 9 : q % 2 ? 1.f / 9 : 1.f / 36;
    float settled = weight * density * (1 + 3 * along + 4.5f * along * along - 1.5f * (u * u + v * v));
    out[q * cells + (y + q / 3 - 1 + ny) % ny * nx + (x + q % 3 - 1 + nx) % nx] = f[q] + omega * (settled - f[q]);
  }
}

int main() {
  Rng rng(22);
  const int size = 1 << 20;
  float *in = to_device(random_reals(rng, size, 1, 2)), *out = device_array<float>(size, 0);
  double *wide = to_device(random_reals<double>(rng, 3 << 19, -1, 1));
  int *costs = to_device(random_ints(rng, size, 0, 9)), *totals = device_array<int>(size, 0);
  jacobi3d<<<dim3(4, 32), dim3(32, 4)>>>(in, out, 128, 128, 48);
  wave_step<<<dim3(32, 64), dim3(32, 8)>>>(wide, wide + (1 << 19), wide + (2 << 19), 1024, 512);
  diffusion_coefficients<<<400 * 400 / 256, 256>>>(in, out, 400, 0.3f);
  cheapest_paths<<<ceil_div(40000, 216), 256>>>(costs, totals, 40000, 20);
  align_tiles<<<300, 32>>>(costs, totals, 3);
  lattice_step<<<dim3(3, 256), 128>>>(in, out, 384, 256, 1.2f);
  report("grids", "out", out, size);
  report("grids", "totals", totals, size);
}
