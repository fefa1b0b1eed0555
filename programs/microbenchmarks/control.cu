// Branches, barriers, fences and exchanges between lanes.
#include "timed.cuh"

TIMED(shuffle, 16, unsigned, 1, __shfl_xor_sync(ALL_LANES, x, 1) + 1)
TIMED(vote, 16, unsigned, 1, __ballot_sync(ALL_LANES, x > threadIdx.x))
TIMED(barrier, 32, unsigned, 0, __syncthreads(), x)
TIMED(counting_barrier, 16, unsigned, 0, __syncthreads_count(x))
TIMED(loop, 1, float, 1, fmaf(x, x, -0.5f))

// The lanes below `a` take the branch, in this and the next two.
KERNEL(short_branch) {
  clear_tile();
  time_steps<8>(in, 0u, STEP(unsigned) {
    if (lane() + x < in.a) x = tile[x + i];
    return x;
  });
}

KERNEL(inner_loop) {
  time_steps<8>(in, 0u, STEP(unsigned) {
#pragma unroll 1
    for (unsigned at = lane() + x; at < in.a; at += 32) x *= at;
    return x;
  });
}

// Each side waits for the L2. Lanes that have parted may wait at the same time, or one after the other.
KERNEL(two_sides) {
  unsigned *words = global_at<unsigned>(in.words);
  time_steps<4>(in, 0u, STEP(unsigned) {
    if (lane() + x < in.a) {
#pragma unroll 1
      for (unsigned turn = 0; turn <= in.zero; turn++) x = __ldcg(&words[x + i * FAR_WORDS]) & in.zero;
    } else {
#pragma unroll 1
      for (unsigned turn = 0; turn <= in.zero; turn++) x *= __ldcg(&words[x + (i + 4) * FAR_WORDS]);
    }
    return x;
  });
}

__device__ __noinline__ float callee(float x) { return fmaf(x, x, -0.5f); }
TIMED(call, 8, float, 1, callee(x))

TIMED(block_fence, 8, unsigned, 0, __threadfence_block(), x)
TIMED(fence, 8, unsigned, 0, __threadfence(), x)
TIMED(store_and_fence, 8, unsigned, noise(), words[thread_id() + i * FAR_WORDS] = x, __threadfence(), x)
TIMED(store_and_block_fence, 8, unsigned, noise(), words[thread_id() + i * FAR_WORDS] = x, __threadfence_block(), x)
TIMED(store_and_barrier, 8, unsigned, noise(), words[thread_id() + i * FAR_WORDS] = x, __syncthreads(), x)

// A step of a tree reduction, whose lanes are `a` words apart.
TIMED_ON_TILE(exchange, 8, unsigned, tile[threadIdx.x * in.a % TILE_WORDS] += tile[threadIdx.x * in.a % TILE_WORDS ^ 1],
              __syncthreads(), x)
