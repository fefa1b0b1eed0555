// Queries over columns and over a graph.
#include "../workloads/common.h"

constexpr int TABLE_BITS = 21, SLOTS = 1 << TABLE_BITS, GROUPS = 100;

__host__ __device__ unsigned home_slot(int key) { return key * 2654435761u >> (32 - TABLE_BITS); }

// A slot holds a key and its row; an empty one holds -1.
__global__ void probe_join(const int2 *table, const int *keys, int *rows, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int key = keys[i];
  unsigned slot = home_slot(key);
  int2 entry = table[slot];
  while (entry.x != key && entry.x != -1) {
    slot = (slot + 1) % SLOTS;
    entry = table[slot];
  }
  rows[i] = entry.y;
}

// SELECT SUM(price * (100 - discount)), COUNT(*) WHERE day < last GROUP BY shop
__global__ void group_totals(const int *days, const uint8_t *shops, const int *prices, const int *discounts, int n,
                             int last, unsigned long long *totals) {
  __shared__ unsigned long long revenue[GROUPS];
  __shared__ unsigned sales[GROUPS];
  if (threadIdx.x < GROUPS) revenue[threadIdx.x] = sales[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    if (days[i] < last) {
      atomicAdd(&revenue[shops[i]], (unsigned long long)prices[i] * (100 - discounts[i]));
      atomicAdd(&sales[shops[i]], 1);
    }
  __syncthreads();
  if (threadIdx.x < GROUPS) {
    atomicAdd(&totals[threadIdx.x], revenue[threadIdx.x]);
    atomicAdd(&totals[GROUPS + threadIdx.x], (unsigned long long)sales[threadIdx.x]);
  }
}

// A column stored as bit-packed places in a dictionary.
__global__ void unpack_column(const unsigned *__restrict__ packed, int width, const long long *__restrict__ dictionary,
                              long long *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    unsigned bit = i * width;
    out[i] = dictionary[__funnelshift_r(packed[bit / 32], packed[bit / 32 + 1], bit) & ((1u << width) - 1)];
  }
}

// A thread for each edge intersects the sorted neighbours of its ends.
__global__ void count_triangles(const int *first, const int *from, const int *to, int edges, unsigned *triangles) {
  int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e >= edges) return;
  int u = from[e], v = to[e], i = first[u], j = first[v], i_end = first[u + 1], j_end = first[v + 1], found = 0;
  while (i < i_end && j < j_end) {
    int a = to[i], b = to[j];
    found += a == b;
    i += a <= b;
    j += b <= a;
  }
  if (found) atomicAdd(&triangles[u], found);
}

static void join(Rng &rng) {
  const int probes = 1 << 19;
  std::vector<int> keys = random_ints(rng, SLOTS / 2, 0, 1 << 30), wanted = random_ints(rng, probes, 0, 1 << 30);
  std::vector<int2> table(SLOTS, {-1, -1});
  for (int row = 0; row < SLOTS / 2; row++) {
    unsigned slot = home_slot(keys[row]);
    while (table[slot].x != -1) slot = (slot + 1) % SLOTS;
    table[slot] = {keys[row], row};
  }
  for (int &key : wanted)
    if (rng.below(4)) key = keys[rng.below(SLOTS / 2)];
  int *rows = device_array<int>(probes);
  probe_join<<<probes / 256, 256>>>(to_device(table), to_device(wanted), rows, probes);
  report("databases", "rows", rows, probes);
}

static void triangles(Rng &rng) {
  const int vertices = 1 << 14;
  std::vector<int> first = {0}, from, to;
  for (int u = 0; u < vertices; u++) {
    unsigned degree = rng.below(16) ? 2 + rng.below(12) : 20 + rng.below(60);
    for (int v = u + 1 + rng.below(20); degree-- && v < vertices; v += 1 + rng.below(20)) {
      from.push_back(u);
      to.push_back(v);
    }
    first.push_back(to.size());
  }
  unsigned *counts = device_array<unsigned>(vertices, 0);
  count_triangles<<<ceil_div(to.size(), 128), 128>>>(to_device(first), to_device(from), to_device(to), to.size(),
                                                     counts);
  report("databases", "triangles", counts, vertices);
}

int main() {
  Rng rng(106);
  join(rng);

  const int sales = 3 << 19, values = 3 << 20, width = 13;
  int *days = to_device(random_ints(rng, sales, 0, 364)), *prices = to_device(random_ints(rng, sales, 100, 99999));
  int *discounts = to_device(random_ints(rng, sales, 0, 10));
  uint8_t *shops = to_device(random_ints<uint8_t>(rng, sales, 0, GROUPS - 1));
  auto *totals = device_array<unsigned long long>(2 * GROUPS, 0);
  group_totals<<<528, 256>>>(days, shops, prices, discounts, sales, 270, totals);
  report("databases", "totals", totals, 2 * GROUPS);

  unsigned *packed = to_device(random_ints<unsigned>(rng, values / 32 * width + 1, 0, ~1u));
  long long *dictionary = to_device(random_ints<long long>(rng, 1 << width, 0, 1 << 30));
  long long *column = device_array<long long>(values);
  unpack_column<<<1024, 512>>>(packed, width, dictionary, column, values);
  report("databases", "column", column, values);

  triangles(rng);
}
