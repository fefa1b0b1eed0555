// Genomes and family trees. A base is a number from 0 to 3.
#include "../workloads/common.h"

// Counts each 21-mer or its reverse complement, whichever is less, in a sketch of two rows.
__global__ void sketch_kmers(const uint8_t *reads, int length, unsigned *sketch, int bits) {
  const uint8_t *read = reads + (blockIdx.x * blockDim.x + threadIdx.x) * length;
  uint64_t forward = 0, reverse = 0;
  for (int i = 0; i < length; i++) {
    uint64_t base = read[i];
    forward = (forward << 2 | base) & ((1ull << 42) - 1);
    reverse = reverse >> 2 | (3 - base) << 40;
    if (i < 20) continue;
    uint64_t kmer = min(forward, reverse);
    atomicAdd(&sketch[kmer * 0x9e3779b97f4a7c15ull >> (64 - bits)], 1);
    atomicAdd(&sketch[(1 << bits) + (kmer * 0xc2b2ae3d27d4eb4full >> (64 - bits))], 1);
  }
}

// 64 bases of a Burrows-Wheeler transform as two bit planes, and where each base's ranks start.
struct Bucket {
  unsigned start[4];
  uint64_t low, high;
};

__device__ unsigned step_back(const Bucket *index, unsigned row, int base) {
  const Bucket &b = index[row / 64];
  uint64_t same = (base & 1 ? b.low : ~b.low) & (base & 2 ? b.high : ~b.high);
  return b.start[base] + __popcll(same & ((1ull << row % 64) - 1));
}

// The longest end of each read that an FM-index holds.
__global__ void find_seeds(const Bucket *index, unsigned rows, const uint8_t *reads, int length, int *matched) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, left = length;
  for (unsigned first = 0, end = rows; left > 0; left--) {
    int base = reads[i * length + left - 1];
    first = step_back(index, first, base);
    end = step_back(index, end, base);
    if (first >= end) break;
  }
  matched[i] = length - left;
}

// Myers's bit-parallel search for the best match of a 64-base adapter in each read.
__global__ void find_adapter(const uint8_t *reads, int length, const uint64_t *__restrict__ masks, int *distances) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, score = 64, best = 64;
  uint64_t plus = ~0ull, minus = 0;
  for (int j = 0; j < length; j++) {
    uint64_t equal = masks[reads[i * length + j]], down = equal | minus;
    uint64_t across = (((equal & plus) + plus) ^ plus) | equal, gain = minus | ~(across | plus), loss = plus & across;
    score += int(gain >> 63) - int(loss >> 63);
    plus = loss << 1 | ~(down | gain << 1);
    minus = gain << 1 & down;
    best = min(best, score);
  }
  distances[i] = best;
}

// Felsenstein's pruning at one node: a thread for each site and base.
__global__ void prune_node(const double *left, const double *right, const double *changes, double *parent, int n) {
  __shared__ double odds[2][4][4];
  if (threadIdx.x < 32) odds[threadIdx.x / 16][threadIdx.x / 4 % 4][threadIdx.x % 4] = changes[threadIdx.x];
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x, base = i % 4;
  if (i >= n) return;
  double a = 0, b = 0;
  for (int k = 0; k < 4; k++) {
    a += odds[0][base][k] * left[i - base + k];
    b += odds[1][base][k] * right[i - base + k];
  }
  parent[i] = a * b;
}

static std::vector<Bucket> random_index(Rng &rng, int buckets) {
  std::vector<Bucket> index(buckets + 1);
  for (Bucket &b : index)
    for (uint64_t *plane : {&b.low, &b.high})
      for (int half = 0; half < 2; half++) *plane = *plane << 32 | rng.next();
  unsigned rank = 0;
  for (int base = 0; base < 4; base++) {
    for (int i = 0; i < buckets; i++) {
      Bucket &b = index[i];
      b.start[base] = rank;
      rank += __builtin_popcountll((base & 1 ? b.low : ~b.low) & (base & 2 ? b.high : ~b.high));
    }
    index[buckets].start[base] = rank;
  }
  return index;
}

int main() {
  Rng rng(104);
  const int count = 1 << 16, length = 100, bits = 20, buckets = 1 << 19, partials = 3 << 19;
  uint8_t *reads = to_device(random_ints<uint8_t>(rng, count * length, 0, 3));
  unsigned *sketch = device_array<unsigned>(2 << bits, 0);
  sketch_kmers<<<128, 128>>>(reads, length, sketch, bits);
  report("biology", "sketch", sketch, 2 << bits);

  int *matched = device_array<int>(count), *distances = device_array<int>(count / 2);
  find_seeds<<<count / 256, 256>>>(to_device(random_index(rng, buckets)), 64 * buckets, reads, length, matched);
  report("biology", "matched", matched, count);

  std::vector<uint64_t> masks(4);
  for (int i = 0; i < 64; i++) masks[rng.below(4)] |= 1ull << i;
  find_adapter<<<count / 2 / 128, 128>>>(reads, length, to_device(masks), distances);
  report("biology", "distances", distances, count / 2);

  double *children = to_device(random_reals<double>(rng, 2 * partials, 0, 1)), *parent = device_array<double>(partials);
  double *changes = to_device(random_reals<double>(rng, 32, 0, 0.5f));
  prune_node<<<partials / 256, 256>>>(children, children + partials, changes, parent, partials);
  report("biology", "parent", parent, partials);
}
