// The loop that most microbenchmarks share. Every thread makes the same step over and over, and the SM's own clock
// times the block, so one kernel measures both a GPU and the simulator.
#pragma once
#include "arguments.h"

constexpr unsigned ALL_LANES = 0xffffffff, LINE_WORDS = 32;

extern __shared__ __align__(128) unsigned tile[];

__device__ inline unsigned thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline unsigned thread_count() { return gridDim.x * blockDim.x; }
__device__ inline unsigned lane() { return threadIdx.x % 32; }
__device__ inline unsigned shared_address(const void *pointer) { return unsigned(__cvta_generic_to_shared(pointer)); }

__device__ inline unsigned scramble(unsigned x) {
  x *= 0x9e3779b1;
  return (x ^ x >> 15) * 0x85ebca6b >> 4;
}

template <class T> __device__ T *global_at(uint64_t address) {
  return static_cast<T *>(__cvta_global_to_generic(address));
}

__device__ inline void clear_tile() {
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < TILE_WORDS; i += blockDim.x) tile[i] = 0;
}

// The same pointer, but only once `value` is known. It is one multiply-add in every chain, so they can be compared.
template <class T> __device__ T *after(const arguments &in, unsigned value, T *pointer) {
  uint64_t address;
  asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(address) : "r"(value), "r"(in.zero), "l"(__cvta_generic_to_global(pointer)));
  return global_at<T>(address);
}

// What a thread stores.
__device__ inline unsigned noise() { return 0x3f800000 | scramble(thread_id()) >> 5; }

__device__ inline float sum(float v) { return v; }
__device__ inline float sum(float2 v) { return v.x + v.y; }
__device__ inline float sum(float4 v) { return v.x + v.y + v.z + v.w; }

// With DRAINS, the time includes what the last steps leave waiting in queues.
template <int STEPS, bool DRAINS = false, class T, class Step>
__device__ void time_steps(const arguments &in, T x, Step step) {
  timings *out = global_at<timings>(in.timings);
  x += T(threadIdx.x * in.zero); // so that the compiler takes it to differ between lanes
  __syncthreads();
  unsigned start = clock();
  int64_t first = in.first_turn * STEPS;
#pragma unroll 1
  for (int left = in.turns; left > 0; left--, first += in.advance * STEPS)
#pragma unroll
    for (int i = 0; i < STEPS; i++) x = step(x, first + i);
  if (DRAINS) __threadfence();
  if (x == T(123456789)) out->scratch[0] = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    out->cycles[blockIdx.x] = unsigned(clock()) - start;
    out->steps_per_turn = STEPS;
  }
}

#define KERNEL(name) extern "C" __global__ void __launch_bounds__(1024) name(const arguments in)

// A step gets the last one's result and its own number.
#define STEP(T) [&](T x, int i) -> T
// With this one, an index that is a multiple of the number becomes an offset in the instruction.
#define INDEXING_STEP(T) [&](T x, int64_t i) -> T

// A kernel whose step is one expression.
#define TIMED(name, steps, T, start, ...)                                \
  KERNEL(name) {                                                         \
    [[maybe_unused]] unsigned *words = global_at<unsigned>(in.words);    \
    time_steps<steps>(in, T(start), STEP(T) { return __VA_ARGS__; });    \
  }

#define TIMED_INDEXING(name, steps, ...)                                     \
  KERNEL(name) {                                                             \
    unsigned *words = global_at<unsigned>(in.words);                         \
    time_steps<steps>(in, 0u, INDEXING_STEP(unsigned) { return __VA_ARGS__; }); \
  }

#define TIMED_ON_TILE(name, steps, T, ...)                               \
  KERNEL(name) {                                                         \
    clear_tile();                                                        \
    time_steps<steps>(in, T(0), STEP(T) { return __VA_ARGS__; });        \
  }
