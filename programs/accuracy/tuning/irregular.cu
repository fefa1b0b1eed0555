// Graphs, tables and searches: addresses and trip counts that depend on the data.
#include "../workloads/common.h"
#include <algorithm>

__global__ void expand_frontier(int n, const int *first, const int *edges, const int *state, int *level) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n || state[v] != 0) return;
  for (int e = first[v]; e < first[v + 1]; e++)
    if (state[edges[e]] > 1) level[edges[e]] = 1;
}

__global__ void pull_ranks(int n, const int *first, const int *edges, const float *rank, float *next) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n) return;
  float sum = 0;
  for (int e = first[v]; e < first[v + 1]; e++) sum += rank[edges[e]];
  next[v] = 0.15f / n + 0.85f * sum;
}

__global__ void relax_edges(int n, const int *from, const int *to, const int *distance, int *next) {
  int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e < n) atomicMin(&next[to[e]], distance[from[e]] + (e & 7));
}

__global__ void lower_bounds(const int *sorted, int n, const int *keys, int *places) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, key = keys[i], low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) low = middle + 1;
    else high = middle;
  }
  places[i] = low;
}

__global__ void keep_small(const int *in, int n, int bound, int *out, int *count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int value = in[i], lane = threadIdx.x % 32, start = 0;
    unsigned kept = __ballot_sync(~0u, value < bound);
    if (lane == 0) start = atomicAdd(count, __popc(kept));
    start = __shfl_sync(~0u, start, 0);
    if (value < bound) out[start + __popc(kept & ((1u << lane) - 1))] = value;
  }
}

__global__ void merge_runs(const int *in, int *out, int run) {
  int base = (blockIdx.x * blockDim.x + threadIdx.x) * 2 * run, i = 0, j = 0;
  const int *left = in + base, *right = left + run;
  while (i + j < 2 * run) {
    int at = base + i + j;
    out[at] = j == run || (i < run && left[i] <= right[j]) ? left[i++] : right[j++];
  }
}

__global__ void collatz_lengths(int *lengths) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
  for (unsigned long long x = i + 1; x != 1; steps++) x = x % 2 ? 3 * x + 1 : x / 2;
  lengths[i] = steps;
}

int main() {
  Rng rng(23);
  const int n = 1 << 16;
  std::vector<int> starts(n + 1), keys = random_ints(rng, 4 * n, 0, 1 << 30);
  for (int v = 0; v < n; v++) starts[v + 1] = starts[v] + 2 + rng.below(13);
  int *first = to_device(starts), *edges = to_device(random_ints(rng, starts[n], 0, n - 1));
  int *state = to_device(random_ints(rng, n, 0, 3)), *unsorted = to_device(keys), *out = device_array<int>(4 * n, 0);
  std::sort(keys.begin(), keys.end());
  int *sorted = to_device(keys), *count = device_array<int>(1, 0), *kept = device_array<int>(4 * n);
  float *rank = to_device(random_reals(rng, n, 0, 1)), *next = device_array<float>(n);
  expand_frontier<<<n / 512, 512>>>(n, first, edges, state, out);
  pull_ranks<<<n / 128, 128>>>(n, first, edges, rank, next);
  relax_edges<<<3 * n / 256, 256>>>(3 * n, edges, edges + 3 * n, state, out);
  lower_bounds<<<n / 256, 256>>>(sorted, 4 * n, unsorted, out);
  keep_small<<<264, 256>>>(unsorted, 4 * n, 1 << 28, kept, count);
  merge_runs<<<32, 128>>>(unsorted, out, 32);
  collatz_lengths<<<64, 128>>>(out);
  report("irregular", "out", out, 4 * n);
  report("irregular", "next", next, n);
}
