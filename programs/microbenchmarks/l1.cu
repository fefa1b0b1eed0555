// The L1 cache, and local memory.
#include "timed.cuh"
#include <stddef.h>

// A word that holds its own address.
KERNEL(l1_chain) {
  uint64_t own = in.timings + offsetof(timings, scratch);
  *global_at<uint64_t>(own) = own;
  time_steps<64>(in, own, STEP(uint64_t) {
    asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(x)::"memory");
    return x;
  });
}

// The same work on the address as in the chains through the L2 and DRAM.
TIMED_INDEXING(l1_indexed_chain, 16, __ldca(after(in, x, words + i * LINE_WORDS)))

// The lanes are `a` elements apart, and start at element `b`.
template <class V> __device__ void l1_loads(const arguments &in) {
  const V *own = global_at<V>(in.words) + lane() * in.a + in.b;
  time_steps<16>(in, 0.0f, INDEXING_STEP(float) { return x + sum(own[i * 32]); });
}

KERNEL(l1_load_4) { l1_loads<float>(in); }
KERNEL(l1_load_8) { l1_loads<float2>(in); }
KERNEL(l1_load_16) { l1_loads<float4>(in); }
TIMED_INDEXING(l1_scattered, 16, x + (words + scramble(lane()) % 2048)[i * LINE_WORDS])

// Goes round `a` KiB, a line for each warp and step.
TIMED(l1_walk, 4, unsigned, 0, __ldca(after(in, x, &words[(i * blockDim.x + threadIdx.x) % (in.a * 256)])))

// Reads what it has just written, to a line that it has never read.
KERNEL(read_back) {
  unsigned *own = global_at<unsigned>(in.words) + lane();
  time_steps<8>(in, noise(), INDEXING_STEP(unsigned) {
    own[i * FAR_WORDS] = x;
    return (own + in.zero)[i * FAR_WORDS];
  });
}

// Each thread counts in an array of its own, at places that are `a` apart from lane to lane.
KERNEL(local_count) {
  unsigned counts[32] = {};
  time_steps<1>(in, 0u, STEP(unsigned) { return counts[(i * 5 + lane() * in.a) % 32]++, x; });
  if (counts[in.a] == 123456789) global_at<timings>(in.timings)->scratch[0] = 0;
}

KERNEL(local_chain) {
  unsigned zeros[32];
#pragma unroll
  for (int i = 0; i < 32; i++) zeros[i] = in.zero;
  zeros[in.zero] = 0;
  time_steps<8>(in, 0u, STEP(unsigned) { return zeros[(x + i + lane() * in.a) % 32]; });
}
