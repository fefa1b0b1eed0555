// Asynchronous copies, mbarriers, elections and clusters of one block.
// Every kernel runs as 3 blocks of 96 threads, with 16 words of input and of output for each thread.
#include <cstdint>
#define KERNEL(name) extern "C" __global__ void name(const uint32_t *in, uint32_t *out)
#define ASM(...) asm volatile(__VA_ARGS__)
enum { THREADS = 96, WORDS = 16, BLOCK_WORDS = THREADS * WORDS };

__device__ uint32_t shared(const void *p) { return (uint32_t)__cvta_generic_to_shared(p); }
__device__ uint32_t own() { return (blockIdx.x * THREADS + threadIdx.x) * WORDS; }

__device__ void init(uint64_t *gate, uint32_t count) {
  if (threadIdx.x == 0) ASM("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared(gate)), "r"(count) : "memory");
  ASM("fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
}

__device__ uint64_t arrive(uint64_t *gate) {
  uint64_t state;
  ASM("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(shared(gate)) : "memory");
  return state;
}

__device__ uint32_t test(uint64_t *gate, uint64_t state) {
  uint32_t done;
  ASM("{.reg .pred p; mbarrier.test_wait.b64 p, [%1], %2; selp.b32 %0, 1, 0, p;}"
      : "=r"(done) : "l"(gate), "l"(state) : "memory");
  return done;
}

__device__ void wait_parity(uint64_t *gate, uint32_t parity) {
  ASM("{.reg .pred p; AGAIN: mbarrier.try_wait.parity.acquire.cta.shared::cta.b64 p, [%0], %1, 1000; @!p bra AGAIN;}"
      ::"r"(shared(gate)), "r"(parity) : "memory");
}

__device__ void give_neighbours(const uint32_t *tile, uint32_t *out) {
  for (int i = 0; i < WORDS; i++) out[own() + i] = tile[(threadIdx.x + 37) % THREADS * WORDS + i];
}

KERNEL(copy_sizes) {
  __shared__ __align__(16) uint32_t tile[BLOCK_WORDS];
  uint32_t to = shared(tile + threadIdx.x * WORDS), t = threadIdx.x;
  const uint32_t *from = in + own();
  uint64_t policy;
  for (int i = 0; i < WORDS; i++) tile[t * WORDS + i] = ~0u;
  ASM("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  ASM("cp.async.ca.shared.global [%0], [%1+60], 4;" ::"r"(to), "l"(from) : "memory");
  ASM("cp.async.ca.shared.global [%0+4], [%1], 4, %2;" ::"r"(to), "l"(from), "r"(t % 5) : "memory");
  ASM("cp.async.ca.shared::cta.global.L2::128B [%0+8], [%1+8], 8, %2;" ::"r"(to), "l"(from), "r"(t % 9) : "memory");
  ASM("cp.async.commit_group;");
  ASM("cp.async.cg.shared.global [%0+16], [%1+32], 16, %2;" ::"r"(to), "l"(from), "r"(t % 17) : "memory");
  ASM("{.reg .pred p; setp.eq.u32 p, %2, 0; cp.async.cg.shared.global [%0+32], [%1], 16, p;}"
      ::"r"(to), "l"(t % 3 ? from : nullptr), "r"(t % 3) : "memory");
  if (t % 2)
    ASM("cp.async.ca.shared.global.L2::cache_hint [%0+48], [%1+16], 16, 12, %2;" ::"r"(to), "l"(from), "l"(policy)
        : "memory");
  ASM("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  give_neighbours(tile, out);
}

KERNEL(copy_pipeline) {
  __shared__ uint32_t stages[3][THREADS];
  for (int i = -2; i < WORDS; i++) {
    if (i + 2 < WORDS)
      ASM("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared(&stages[(i + 2) % 3][threadIdx.x])),
          "l"(in + own() + i + 2) : "memory");
    ASM("cp.async.commit_group; cp.async.wait_group 2;" ::: "memory");
    __syncthreads();
    if (i >= 0) out[own() + i] = stages[i % 3][THREADS - 1 - threadIdx.x];
    __syncthreads();
  }
}

KERNEL(copy_to_mbarrier) {
  __shared__ __align__(16) uint32_t tile[BLOCK_WORDS];
  __shared__ uint64_t gate;
  init(&gate, THREADS);
  for (int i = 0; i < WORDS; i += 4)
    ASM("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared(tile + threadIdx.x * WORDS + i)), "l"(in + own() + i)
        : "memory");
  if (threadIdx.x % 2) {
    ASM("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared(&gate)) : "memory");
  } else {
    ASM("cp.async.mbarrier.arrive.b64 [%0];" ::"l"(&gate) : "memory");
    arrive(&gate);
  }
  wait_parity(&gate, 0);
  give_neighbours(tile, out);
}

// Threads leave one by one, so each phase expects fewer.
KERNEL(phases_with_drops) {
  __shared__ uint32_t cells[2][THREADS];
  __shared__ uint64_t gate;
  init(&gate, THREADS);
  uint32_t value = in[own()];
  for (int i = 0; i < WORDS; i++) {
    cells[i % 2][threadIdx.x] = value;
    if (threadIdx.x >= THREADS - 5 * i) {
      ASM("mbarrier.arrive_drop.release.cta.shared.b64 _, [%0];" ::"r"(shared(&gate)) : "memory");
      return;
    }
    for (uint64_t state = arrive(&gate); !test(&gate, state);) __nanosleep(20);
    out[own() + i] = value = 3 * value + cells[i % 2][threadIdx.x / 2];
  }
}

// The last lane of the first warp feeds all the others, those of its own warp included.
KERNEL(producer_and_consumers) {
  __shared__ uint32_t slots[2];
  __shared__ uint64_t full[2], empty[2];
  for (int s = 0; s < 2; s++) init(full + s, 1), init(empty + s, THREADS - 1);
  if (threadIdx.x == 31) {
    for (int i = 0; i < WORDS; i++) {
      wait_parity(empty + i % 2, ~i >> 1 & 1);
      slots[i % 2] = in[own() + i];
      arrive(full + i % 2);
    }
    return;
  }
  for (int i = 0; i < WORDS; i++) {
    wait_parity(full + i % 2, i >> 1 & 1);
    out[own() + i] = slots[i % 2] + threadIdx.x;
    arrive(empty + i % 2);
  }
}

KERNEL(counts_and_transactions) {
  __shared__ uint64_t gates[THREADS];
  uint64_t *gate = gates + threadIdx.x, first, second;
  uint32_t at = shared(gate), *result = out + own(), n = 1 + in[own()] % 1000;
  ASM("mbarrier.init.b64 [%0], %1;" ::"l"(gate), "r"(n + 5) : "memory");
  ASM("mbarrier.arrive.noComplete.shared.b64 %0, [%1], %2;" : "=l"(first) : "r"(at), "r"(n) : "memory");
  ASM("mbarrier.arrive_drop.noComplete.shared.b64 %0, [%1], 2;" : "=l"(second) : "r"(at) : "memory");
  ASM("mbarrier.pending_count.b64 %0, %1;" : "=r"(result[0]) : "l"(first));
  ASM("mbarrier.pending_count.b64 %0, %1;" : "=r"(result[1]) : "l"(second));
  ASM("mbarrier.expect_tx.relaxed.cta.shared.b64 [%0], %1;" ::"r"(at), "r"(n) : "memory");
  ASM("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 7;" ::"r"(at) : "memory");
  ASM("mbarrier.arrive.shared.b64 _, [%0], 2;" ::"r"(at) : "memory");
  result[2] = test(gate, first);
  ASM("mbarrier.complete_tx.relaxed.cta.shared.b64 [%0], %1;" ::"r"(at), "r"(n) : "memory");
  result[3] = test(gate, first);
  ASM("mbarrier.complete_tx.relaxed.cta.shared.b64 [%0], 7;" ::"r"(at) : "memory");
  result[4] = test(gate, second);
  ASM("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 1;" : "=l"(second) : "r"(at) : "memory");
  ASM("mbarrier.pending_count.b64 %0, %1;" : "=r"(result[5]) : "l"(second));
  result[6] = test(gate, second);
  ASM("mbarrier.inval.shared.b64 [%0];" ::"r"(at) : "memory");
}

KERNEL(elections) {
  uint32_t lane = threadIdx.x % 32;
  for (int i = 0; i < WORDS; i++) {
    uint32_t members = i ? in[i] & in[i + WORDS] : ~0u, leader, is_leader;
    if (!(members >> lane & 1)) continue;
    ASM("{.reg .pred p; elect.sync %0|p, %2; selp.b32 %1, 100, 0, p;}" : "=r"(leader), "=r"(is_leader) : "r"(members));
    out[own() + i] = leader + is_leader;
  }
}

KERNEL(bulk_copies) {
  __shared__ __align__(16) uint32_t tile[BLOCK_WORDS];
  __shared__ uint64_t gate;
  init(&gate, 2);
  uint32_t base = blockIdx.x * BLOCK_WORDS, first = threadIdx.x ? 20 : 0, words = threadIdx.x ? BLOCK_WORDS - 20 : 20;
  if (threadIdx.x < 2) {
    ASM("cp.async.bulk.prefetch.L2.global [%0], 64;" ::"l"(in + base));
    ASM("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(&gate)), "r"(4 * words) : "memory");
    ASM("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
        ::"r"(shared(tile + first)), "l"(in + base + first), "r"(4 * words), "r"(shared(&gate)) : "memory");
  }
  wait_parity(&gate, 0);
  tile[threadIdx.x * WORDS + 3] += threadIdx.x;
  ASM("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x % 32 == 5) {
    ASM("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 2048;" ::"l"(out + base + threadIdx.x / 32 * 512),
        "r"(shared(tile + (2 - threadIdx.x / 32) * 512)) : "memory");
    ASM("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0; cp.async.bulk.wait_group 0;" ::: "memory");
  }
}

KERNEL(cluster_of_one) {
  __shared__ uint32_t cells[THREADS];
  uint32_t *result = out + own(), address;
  cells[threadIdx.x] = in[own()];
  ASM("barrier.cluster.arrive.release.aligned;" ::: "memory");
  ASM("mov.u32 %0, %%clusterid.x;" : "=r"(result[0]));
  ASM("mov.u32 %0, %%nclusterid.x;" : "=r"(result[1]));
  ASM("mov.u32 %0, %%nclusterid.z;" : "=r"(result[2]));
  ASM("mov.u32 %0, %%cluster_ctaid.x;" : "=r"(result[3]));
  ASM("mov.u32 %0, %%cluster_nctaid.y;" : "=r"(result[4]));
  ASM("mov.u32 %0, %%cluster_ctarank;" : "=r"(result[5]));
  ASM("mov.u32 %0, %%cluster_nctarank;" : "=r"(result[6]));
  ASM("{.reg .pred p; mov.pred p, %%is_explicit_cluster; selp.b32 %0, 5, 6, p;}" : "=r"(result[7]));
  ASM("barrier.cluster.wait.acquire.aligned;" ::: "memory");
  ASM("mapa.shared::cluster.u32 %0, %1, 0;" : "=r"(address) : "r"(shared(cells + THREADS - 1 - threadIdx.x)));
  ASM("getctarank.shared::cluster.u32 %0, %1;" : "=r"(result[8]) : "r"(address));
  ASM("ld.shared::cluster.u32 %0, [%1];" : "=r"(result[9]) : "r"(address) : "memory");
  ASM("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}
