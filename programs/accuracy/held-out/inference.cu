// Recommenders, language models and object detectors.
#include "../workloads/common.h"
#include <cuda_fp16.h>

// A warp for each bag averages its rows of 128 floats.
__global__ void embedding_bags(const float4 *__restrict__ table, const int *first, const int *rows, float4 *out) {
  int bag = blockIdx.x * blockDim.y + threadIdx.y, start = first[bag], end = first[bag + 1];
  float4 sum = {0, 0, 0, 0};
  for (int i = start; i < end; i++) {
    float4 row = table[rows[i] * 32 + threadIdx.x];
    sum = {sum.x + row.x, sum.y + row.y, sum.z + row.z, sum.w + row.w};
  }
  float scale = 1.0f / (end - start);
  out[bag * 32 + threadIdx.x] = {sum.x * scale, sum.y * scale, sum.z * scale, sum.w * scale};
}

// A block for each token turns the pairs of every head, which has 128 halves, in place.
__global__ void rotary_positions(__half2 *queries, const float2 *turns, const int *positions, int heads) {
  const float2 *angles = turns + positions[blockIdx.x] * 64;
  __half2 *token = queries + blockIdx.x * heads * 64;
  for (int i = threadIdx.x; i < heads * 64; i += blockDim.x) {
    float2 pair = __half22float2(token[i]), turn = angles[i % 64];
    token[i] = __floats2half2_rn(pair.x * turn.x - pair.y * turn.y, pair.x * turn.y + pair.y * turn.x);
  }
}

// For non-maximum suppression: a bit for each later box that overlaps this one too much.
__global__ void overlap_masks(const float4 *boxes, float limit, uint64_t *masks) {
  if (blockIdx.y > blockIdx.x) return;
  __shared__ float4 others[64];
  others[threadIdx.x] = boxes[blockIdx.x * 64 + threadIdx.x];
  __syncthreads();
  int own = blockIdx.y * 64 + threadIdx.x;
  float4 a = boxes[own];
  uint64_t mask = 0;
  for (int k = blockIdx.x == blockIdx.y ? threadIdx.x + 1 : 0; k < 64; k++) {
    float4 b = others[k];
    float both = fmaxf(fminf(a.z, b.z) - fmaxf(a.x, b.x), 0) * fmaxf(fminf(a.w, b.w) - fmaxf(a.y, b.y), 0);
    if (both / ((a.z - a.x) * (a.w - a.y) + (b.z - b.x) * (b.w - b.y) - both) > limit) mask |= 1ull << k;
  }
  masks[own * gridDim.x + blockIdx.x] = mask;
}

int main() {
  Rng rng(108);
  const int items = 1 << 16, bags = 8192, tokens = 2048, heads = 32, boxes = 2560;
  std::vector<int> first(bags + 1);
  for (int bag = 0; bag < bags; bag++) first[bag + 1] = first[bag] + 1 + rng.below(40);
  float *table = to_device(random_reals(rng, 128 * items, -1, 1)), *pooled = device_array<float>(128 * bags);
  int *rows = to_device(random_ints(rng, first[bags], 0, items - 1));
  embedding_bags<<<bags / 8, dim3(32, 8)>>>((float4 *)table, to_device(first), rows, (float4 *)pooled);
  report("inference", "pooled", pooled, 128 * bags);

  __half *queries = to_device(random_reals<__half>(rng, tokens * heads * 128, -1, 1));
  int *positions = to_device(random_ints(rng, tokens, 0, 4095));
  rotary_positions<<<tokens, 512>>>((__half2 *)queries, (float2 *)table, positions, heads);
  report("inference", "queries", queries, tokens * heads * 128);

  std::vector<float4> corners(boxes);
  for (float4 &box : corners) {
    float x = rng.uniform(0, 500), y = rng.uniform(0, 500);
    box = {x, y, x + rng.uniform(20, 200), y + rng.uniform(20, 200)};
  }
  uint64_t *masks = device_array<uint64_t>(boxes * boxes / 64, 0);
  overlap_masks<<<dim3(boxes / 64, boxes / 64), 64>>>(to_device(corners), 0.5f, masks);
  report("inference", "masks", masks, boxes * boxes / 64);
}
