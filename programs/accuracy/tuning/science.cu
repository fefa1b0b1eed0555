// Kernels that live on the math library, on division, or on FP64.
#include "../workloads/common.h"

__device__ float normal_below(float d) {
  float k = 1 / (1 + 0.2316419f * fabsf(d));
  float tail = 0.39894228f * expf(-0.5f * d * d) *
               (k * (0.31938153f + k * (-0.35656378f + k * (1.78147794f + k * (-1.82125598f + k * 1.33027443f)))));
  return d > 0 ? 1 - tail : tail;
}

__global__ void price_options(const float *price, const float *strike, const float *years, float *call, float rate,
                              float volatility) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float spread = volatility * sqrtf(years[i]);
  float d = (logf(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  call[i] = price[i] * normal_below(d) - strike[i] * expf(-rate * years[i]) * normal_below(d - spread);
}

__constant__ float4 samples[256];

__global__ void fourier_sums(const float *x, const float *y, float2 *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float2 sum = {0, 0};
  for (int s = 0; s < count; s++) {
    float phase = 6.2831853f * (samples[s].x * x[i] + samples[s].y * y[i]);
    sum.x += samples[s].w * cosf(phase);
    sum.y += samples[s].w * sinf(phase);
  }
  out[i] = sum;
}

__global__ void potential(float *out, int count, float spacing) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int s = 0; s < count; s++) {
    float dx = x * spacing - samples[s].x, dy = y * spacing - samples[s].y;
    sum += samples[s].w * rsqrtf(dx * dx + dy * dy + samples[s].z);
  }
  out[y * gridDim.x * blockDim.x + x] = sum;
}

__global__ void pair_forces(const double4_16a *places, const int *neighbours, double *out, int n, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double4_16a own = places[i];
  double fx = 0, fy = 0, fz = 0;
  for (int j = 0; j < count; j++) {
    double4_16a other = places[(i + neighbours[j * n + i]) % n];
    double dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z, r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < 0.6) {
      double inverse = 1 / (r2 + 0.01), sixth = inverse * inverse * inverse, force = inverse * sixth * (1.5 * sixth - 2);
      fx += dx * force, fy += dy * force, fz += dz * force;
    }
  }
  out[i] = fx, out[n + i] = fy, out[2 * n + i] = fz;
}

__global__ void random_walks(double *out, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long state = i * 0x9e3779b97f4a7c15ull + 1;
  double price = 1;
  for (int step = 0; step < steps; step++) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    double u = ((state >> 11) + 1) * 0x1p-53;
    price *= exp(0.01 * (state & 1024 ? 1 : -1) * sqrt(-2 * log(u)));
  }
  out[i] = price;
}

// A radix-2 transform of 512 points in shared memory.
__global__ void transform(float2 *data) {
  __shared__ float2 s[512];
  float2 *own = data + blockIdx.x * 512;
  for (int i = threadIdx.x; i < 512; i += 256) s[__brev(i) >> 23] = own[i];
  for (int half = 1; half < 512; half *= 2) {
    __syncthreads();
    int k = threadIdx.x & (half - 1), at = 2 * threadIdx.x - k;
    float sine, cosine;
    __sincosf(-3.14159265f * k / half, &sine, &cosine);
    float2 a = s[at], b = s[at + half], t = {b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
    s[at] = {a.x + t.x, a.y + t.y};
    s[at + half] = {a.x - t.x, a.y - t.y};
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 512; i += 256) own[i] = s[i];
}

// A tridiagonal system for each thread, with its factors in a local array.
__global__ void solve_tridiagonal(const float *diagonal, float *x, int systems, int n) {
  int s = blockIdx.x * blockDim.x + threadIdx.x;
  float upper[64], carried = 0, factor = 0;
  for (int i = 0; i < n; i++) {
    upper[i] = factor = 1 / (4 + diagonal[i * systems + s] - factor);
    x[i * systems + s] = carried = (x[i * systems + s] - carried) * factor;
  }
  for (int i = n - 2; i >= 0; i--) x[i * systems + s] = carried = x[i * systems + s] - upper[i] * carried;
}

int main() {
  Rng rng(25);
  const int n = 1 << 18;
  float *a = to_device(random_reals(rng, 3 * n, 0.5f, 2)), *out = to_device(random_reals(rng, 2 * n, -1, 1));
  double *places = to_device(random_reals<double>(rng, 1 << 16, 0, 1)), *forces = device_array<double>(1 << 16, 0);
  int *neighbours = to_device(random_ints(rng, 2 * n, 1, 200));
  CHECK(cudaMemcpyToSymbol(samples, random_reals(rng, 1024, 0.1f, 1).data(), sizeof samples));
  price_options<<<n / 128, 128>>>(a, a + n, a + 2 * n, out, 0.02f, 0.3f);
  fourier_sums<<<32, 256>>>(a, a + n, (float2 *)out, 64);
  potential<<<dim3(8, 16), dim3(16, 8)>>>(out, 200, 0.01f);
  pair_forces<<<96, 128>>>((double4_16a *)places, neighbours, forces, 96 * 128, 32);
  random_walks<<<64, 128>>>(forces, 24);
  transform<<<264, 256>>>((float2 *)out);
  solve_tridiagonal<<<64, 128>>>(a, out, 8192, 60);
  report("science", "out", out, 2 * n);
  report("science", "forces", forces, 1 << 16);
}
