// Shared memory's banks and atomics, and the constant cache.
#include "timed.cuh"

// Each word holds its own address, and the lanes are `a` words apart.
KERNEL(shared_chain) {
  unsigned *own = &tile[lane() * in.a];
  *own = shared_address(own);
  time_steps<64>(in, shared_address(own), STEP(unsigned) {
    asm volatile("ld.shared.u32 %0, [%0];" : "+r"(x)::"memory");
    return x;
  });
}

// Lane l reads element l / a % b * c.
template <class V> __device__ void shared_loads(const arguments &in) {
  clear_tile();
  const V *own = reinterpret_cast<const V *>(tile) + lane() / in.a % in.b * in.c;
  time_steps<16>(in, 0.0f, STEP(float) { return x + sum(own[i * 32]); });
}

KERNEL(shared_load_4) { shared_loads<float>(in); }
KERNEL(shared_load_8) { shared_loads<float2>(in); }
KERNEL(shared_load_16) { shared_loads<float4>(in); }

// In the rest, the lanes are `a` words apart.
__device__ unsigned *word_of(const arguments &in, int step) { return &tile[lane() * in.a] + step * 32; }

TIMED_ON_TILE(shared_store, 16, unsigned, *word_of(in, i) = x)
TIMED_ON_TILE(shared_increment, 16, unsigned, atomicAdd(word_of(in, i), 1), x)
TIMED_ON_TILE(shared_ticket, 16, unsigned, x + atomicAdd(word_of(in, i), 1))
TIMED_ON_TILE(shared_add, 16, unsigned, atomicAdd(word_of(in, i), lane()), x)
TIMED_ON_TILE(shared_maximum, 16, unsigned, x + atomicMax(word_of(in, i), lane()))
TIMED_ON_TILE(shared_float_add, 4, float, atomicAdd(reinterpret_cast<float *>(word_of(in, i)), x + 1), x)
TIMED_ON_TILE(shared_float_add_apart, 4, float,
              atomicAdd(reinterpret_cast<float *>(&tile[threadIdx.x / 32 * 32]) + lane() / in.a + i * 1024, x + 1), x)
TIMED_ON_TILE(shared_atomic_chain, 16, unsigned, atomicAdd(&tile[lane() + x], x))

__constant__ unsigned constants[8192];

__device__ unsigned constant_at(unsigned offset) {
  return *reinterpret_cast<const unsigned *>(reinterpret_cast<const char *>(constants) + offset);
}

TIMED(constant_chain, 64, unsigned, 0, constant_at(x))
// Goes round `a` bytes.
TIMED(constant_walk, 16, unsigned, 0, constant_at(x + (i * 64 & in.a - 1)))
// The lanes read `a` different words.
KERNEL(constant_load) {
  unsigned offset = lane() % in.a * 4;
  time_steps<16>(in, 0u, STEP(unsigned) { return x + constant_at(offset + i * 64); });
}
