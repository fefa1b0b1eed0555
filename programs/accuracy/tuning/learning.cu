// Layers of neural networks, and clustering.
#include "../workloads/common.h"
#include <cuda_fp16.h>

__device__ float warp_sum(float value) {
  for (int distance = 16; distance; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
  return value;
}

__global__ void layer_norm(const float *in, const float *gain, float *out, int width) {
  int row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
  const float *x = in + (size_t)row * width;
  float sum = 0, squares = 0;
  for (int i = lane; i < width; i += 32) sum += x[i];
  float mean = warp_sum(sum) / width;
  for (int i = lane; i < width; i += 32) squares += (x[i] - mean) * (x[i] - mean);
  float scale = rsqrtf(warp_sum(squares) / width + 1e-5f);
  for (int i = lane; i < width; i += 32) out[(size_t)row * width + i] = (x[i] - mean) * scale * gain[i];
}

__global__ void bias_gelu(const __half2 *in, const __half2 *bias, __half2 *out, int n, int width) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float2 x = __half22float2(__hadd2(in[i], bias[i % width]));
    x.x *= 0.5f * (1 + tanhf(0.79788f * (x.x + 0.044715f * x.x * x.x * x.x)));
    x.y *= 0.5f * (1 + tanhf(0.79788f * (x.y + 0.044715f * x.y * x.y * x.y)));
    out[i] = __float22half2_rn(x);
  }
}

__global__ void convolve(const float *__restrict__ in, const float *__restrict__ weights, float *out, int channels,
                         int side) {
  int x = threadIdx.x, y = blockIdx.x * blockDim.y + threadIdx.y, filter = blockIdx.y;
  float sum = 0;
  for (int c = 0; c < channels; c++)
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++)
        if (x + dx >= 0 && x + dx < side && y + dy >= 0 && y + dy < side)
          sum += in[(c * side + y + dy) * side + x + dx] * weights[(filter * channels + c) * 9 + dy * 3 + dx + 4];
  out[(filter * side + y) * side + x] = fmaxf(sum, 0);
}

__global__ void max_pool(const float *in, float *out, int n, int side, int window) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, small = side / window;
  if (i >= n) return;
  int x = i % small, y = i / small % small, plane = i / small / small;
  float best = -1e30f;
  for (int dy = 0; dy < window; dy++)
    for (int dx = 0; dx < window; dx++) best = fmaxf(best, in[(plane * side + y * window + dy) * side + x * window + dx]);
  out[i] = best;
}

__global__ void adam(float *weight, const float *gradient, float *m, float *v, int n, float rate) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float g = gradient[i];
  m[i] = 0.9f * m[i] + 0.1f * g;
  v[i] = 0.999f * v[i] + 0.001f * g * g;
  weight[i] -= rate * m[i] / (sqrtf(v[i]) + 1e-8f);
}

__global__ void nearest_centre(const float *points, const float *centres, int *labels, int n, int k, int features) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, label = 0;
  float least = 1e30f;
  for (int c = 0; c < k; c++) {
    float distance = 0;
    for (int f = 0; f < features; f++) {
      float difference = points[f * n + i] - centres[c * features + f];
      distance += difference * difference;
    }
    if (distance < least) least = distance, label = c;
  }
  labels[i] = label;
}

// A thread for each query, with a running softmax over tiles of keys.
__global__ void attend(const float *queries, const float *keys, const float *values, float *out, int length) {
  constexpr int D = 32;
  __shared__ float ks[32][D], vs[32][D];
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float q[D], sum[D] = {}, top = -1e30f, total = 0;
  for (int d = 0; d < D; d++) q[d] = queries[row * D + d];
  for (int start = 0; start < length; start += 32) {
    for (int i = threadIdx.x; i < 32 * D; i += blockDim.x) {
      ks[i / D][i % D] = keys[start * D + i];
      vs[i / D][i % D] = values[start * D + i];
    }
    __syncthreads();
    for (int j = 0; j < 32; j++) {
      float score = 0;
      for (int d = 0; d < D; d++) score += q[d] * ks[j][d];
      float higher = fmaxf(top, score), shrink = __expf(top - higher), weight = __expf(score - higher);
      total = total * shrink + weight;
      for (int d = 0; d < D; d++) sum[d] = sum[d] * shrink + weight * vs[j][d];
      top = higher;
    }
    __syncthreads();
  }
  for (int d = 0; d < D; d++) out[row * D + d] = sum[d] / total;
}

int main() {
  Rng rng(24);
  const int size = 1 << 20;
  float *a = to_device(random_reals(rng, size, -1, 1)), *b = to_device(random_reals(rng, size, -1, 1));
  float *out = device_array<float>(size, 0), *moments = device_array<float>(size, 0);
  __half2 *halves = (__half2 *)to_device(random_reals<__half>(rng, size, -2, 2));
  int *labels = device_array<int>(1 << 14);
  layer_norm<<<256, 128>>>(a, b, out, 768);
  bias_gelu<<<528, 256>>>(halves, halves + 4096, (__half2 *)out, size / 4, 384);
  convolve<<<dim3(4, 16), dim3(32, 8)>>>(a, b, out, 24, 32);
  max_pool<<<512, 256>>>(a, out, 1 << 17, 64, 2);
  nearest_centre<<<64, 256>>>(a, b, labels, 1 << 14, 10, 34);
  attend<<<32, 64>>>(a, b, b + size / 2, out, 96);
  adam<<<size / 2 / 256, 256>>>(a, b, moments, moments + size / 2, size / 2, 0.01f);
  report("learning", "out", out, size);
  report("learning", "labels", labels, 1 << 14);
}
