// Whole programs whose results depend on no order of threads. Each runs as 3 blocks of 96 threads, so that a
// 64-lane chip has a half-empty wavefront, and writes out[thread].
#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

#include <cstdio>

KERNEL(nested_divergence) {
  unsigned x = in[THREAD], steps = 0;
  for (unsigned i = 0; i < x % 7; i++) {
    if (x & 16) {
      if (x % 11 == 3) { out[THREAD] = steps; return; }
      if (x % 5 == 1) continue;
      x = x * 3 + 1;
    } else {
      while (x % 3) { x = x / 2 + i; if (++steps > 20) break; }
    }
    switch (x % 6) { case 0: x += 9; case 1: x ^= 0x55; break; case 4: x >>= 1; break; default: steps += 2; }
  }
  out[THREAD] = x + steps;
}

struct Mixed { char c; double d; short s[3]; };
__device__ __noinline__ Mixed turn(Mixed m, int depth) {
  m.s[depth % 3] += m.c;
  m.d = m.d * 2 + depth;
  return depth ? turn(m, depth - 1) : m;
}
__device__ __noinline__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ unsigned square(unsigned n) { return n * n; }
__device__ unsigned (*const functions[2])(unsigned) = {fibonacci, square};

KERNEL(calls) {
  unsigned x = in[THREAD];
  Mixed m = turn({(char)(x & 63), (double)(x % 100), {1, 2, 3}}, x % 9);
  out[THREAD] = m.s[0] + 3 * m.s[1] + 5 * m.s[2] + (unsigned)m.d + functions[x >> 9 & 1](x % 10);
}

__constant__ short weights[5] = {3, -1, 4, -1, 5};
__device__ unsigned table[4] = {2, 7, 1, 8};

KERNEL(spaces) {
  __shared__ unsigned shared[96];
  unsigned local[9], x = in[THREAD];
  for (unsigned i = 0; i < 9; i++) local[i] = x + i;
  shared[threadIdx.x] = x;
  __syncthreads();
  const unsigned *p = x % 3 == 0 ? &shared[95 - threadIdx.x] : x % 3 == 1 ? &local[x % 9] : &table[x % 4];
  out[THREAD] = *p + weights[x % 5] + ((const unsigned char *)local)[x % 36];
}

KERNEL(warp_exchange) {
  unsigned x = in[THREAD], odd = __ballot_sync(~0u, x & 1);
  if (x & 1) x += __shfl_sync(odd, x, __ffs(odd) - 1) + __popc(__match_any_sync(odd, x & 6));
  else x ^= __any_sync(~odd, x % 7 == 0) + 2 * __all_sync(~odd, x > 1000);
  if (threadIdx.x % 3) x += __shfl_xor_sync(~0u, x, 5);
  else x -= __shfl_xor_sync(~0u, x * 3, 5);
  for (int distance = 8; distance; distance /= 2) x += __shfl_down_sync(~0u, x, distance, 16);
  out[THREAD] = x + __shfl_up_sync(~0u, x, 3);
}

KERNEL(barriers) {
  __shared__ unsigned shared[96];
  unsigned x = in[THREAD], warp = threadIdx.x / 32;
  x += __syncthreads_count(x & 1) + 100 * __syncthreads_or(x % 97 == 0) + 200 * __syncthreads_and(x != 7);
  if (warp == 0) {
    shared[threadIdx.x] = x;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else if (warp == 1) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    x += shared[63 - threadIdx.x];
  }
  out[THREAD] = x;
  __syncthreads();
  if (threadIdx.x >= 45) return;
  shared[threadIdx.x] = x;
  __syncthreads();
  out[THREAD] += shared[44 - threadIdx.x];
}

KERNEL(atomics) {
  __shared__ unsigned shared[4];
  unsigned x = in[THREAD];
  if (threadIdx.x < 4) shared[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&shared[0], x);
  atomicMax((int *)&shared[1], (int)x);
  atomicXor(&shared[2], x);
  atomicInc(&shared[3], 40);
  atomicAdd(&out[x % 5], x);
  atomicAdd((float *)&out[5], (float)(x % 16));
  atomicAdd((unsigned long long *)&out[6], x * 77777ull);
  __syncthreads();
  if (threadIdx.x < 4) out[8 + 4 * blockIdx.x + threadIdx.x] = shared[threadIdx.x];
}

// Every thread takes the lock, counting its tries so that its loop never repeats exactly.
KERNEL(lock) {
  volatile unsigned *total = out + 1;
  unsigned tries = 0;
  while (atomicCAS(out, 0, 1)) tries += threadIdx.x % 8 == 0;
  *total = *total + in[THREAD] + (tries == ~0u);
  __threadfence();
  atomicExch(out, 0);
}

// Each block waits for the next one, so they finish in reverse.
KERNEL(relay) {
  volatile unsigned *sums = out;
  __shared__ unsigned handed;
  if (threadIdx.x == 0) {
    while (blockIdx.x < 2 && !sums[blockIdx.x + 1]) {}
    handed = blockIdx.x < 2 ? sums[blockIdx.x + 1] : 1;
  }
  __syncthreads();
  if (threadIdx.x == 95) sums[blockIdx.x] = handed * 3 + (in[THREAD] % 100) * 2;
}

KERNEL(print) {
  if (THREAD != 37) return;
  out[0] = printf("%d %5u|%-5x|%05o %c %% %lld %hd\n", -(int)in[0], in[1] % 1000, in[2] % 4096, 8, 'w', -1ll << 40, 70000);
  out[1] = printf("%s|%8s|%.2s %f %.3e %10.4g|%+d %#x %lu\n", "one", "two", "three", 1.5f, 12345.678, 1e-5, 3, 255, 1ul << 63);
  out[2] = printf("no arguments\n");
}
