// Matrix products by one warp. A chain on one sum shows the latency, and four sums side by side the rate.
#include "timed.cuh"

#define PRODUCT(name, T, constraint, spelling, factors)                                                       \
  struct name {                                                                                               \
    T d[4];                                                                                                   \
    __device__ void step(unsigned f) {                                                                        \
      asm volatile("mma.sync.aligned." spelling " {%0,%1,%2,%3}, " factors ", {%0,%1,%2,%3};"                 \
                   : constraint(d[0]), constraint(d[1]), constraint(d[2]), constraint(d[3])                   \
                   : "r"(f));                                                                                 \
    }                                                                                                         \
  };                                                                                                          \
  KERNEL(name##_chain) { products<name, 1>(in); }                                                             \
  KERNEL(name##_products) { products<name, 4>(in); }

template <class Product, int SUMS> __device__ void products(const arguments &in) {
  Product sums[SUMS];
  for (int k = 0; k < SUMS; k++)
    for (int j = 0; j < 4; j++) sums[k].d[j] = in.zero * (4 * k + j);
  time_steps<16>(in, 0u, STEP(unsigned) { return sums[i & SUMS - 1].step(x), x; });
  for (int k = 0; k < SUMS; k++)
    if (sums[k].d[0] == 123456789) global_at<timings>(in.timings)->scratch[0] = 0;
}

PRODUCT(f16, float, "+f", "m16n8k16.row.col.f32.f16.f16.f32", "{%4,%4,%4,%4}, {%4,%4}")
PRODUCT(f16_short, float, "+f", "m16n8k8.row.col.f32.f16.f16.f32", "{%4,%4}, {%4}")
PRODUCT(tf32, float, "+f", "m16n8k8.row.col.f32.tf32.tf32.f32", "{%4,%4,%4,%4}, {%4,%4}")
PRODUCT(s8, int, "+r", "m16n8k32.row.col.s32.s8.s8.s32", "{%4,%4,%4,%4}, {%4,%4}")

__device__ unsigned load_matrices(unsigned address) {
  unsigned a, b, c, d;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "r"(address));
  return a | b | c | d;
}

TIMED_ON_TILE(matrix_load_chain, 16, unsigned, load_matrices(shared_address(&tile[lane() * 4]) + x))
TIMED_ON_TILE(matrix_loads, 16, unsigned, x | load_matrices(shared_address(&tile[lane() * 4]) + i * 512))
