// Chains of one instruction. One warp shows its latency, and 32 its rate. The chains that set a unit's figures are
// long, so that the loop round them costs little.
#include "timed.cuh"

__device__ float exp2_flushing(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// Minima and maxima in turn are integer work that no assembler merges or hands to the multiplier.
KERNEL(integer) {
  bool odd = false;
  time_steps<64>(in, 1u, STEP(unsigned) {
    if ((odd = !odd)) asm volatile("min.u32 %0, %0, %1;" : "+r"(x) : "r"(in.a));
    else asm volatile("max.s32 %0, %0, %1;" : "+r"(x) : "r"(in.b));
    return x;
  });
}

TIMED(fp32, 64, float, 1, fmaf(x, x, -0.5f))
TIMED(fp64, 64, double, 1, fma(x, x, -0.5))
TIMED(multiply, 64, unsigned, 1, x * x + 2)
TIMED(shift, 64, unsigned, 1, __funnelshift_l(x, x, x))
TIMED(convert, 64, float, 1, __int_as_float(__float2int_rz(x)))
TIMED(sfu, 64, float, 1, exp2_flushing(x))

TIMED(multiply_high, 16, unsigned, 1, __umulhi(x, x))
TIMED(multiply_wide, 16, uint64_t, 1, uint64_t(unsigned(x)) * in.a + x)
TIMED(multiply_64, 16, uint64_t, 1, x * x)
TIMED(count_bits, 16, unsigned, 1, __popc(x))
TIMED(to_float, 16, float, 1, __int2float_rz(__float_as_int(x)))
TIMED(to_double, 16, float, 1, __int_as_float(__double2hiint(double(x))))
TIMED(rotate_xor, 16, unsigned, 1, __funnelshift_l(x, x, 7) ^ x ^ threadIdx.x)
TIMED(rotate_add, 16, unsigned, 1, __funnelshift_l(x, x, 7) + x + threadIdx.x)
TIMED(compare_select, 16, unsigned, 1, x > i + 9 ? threadIdx.x : x * x)
TIMED(sine, 16, float, 1, __sinf(x))
TIMED(fp32_divide, 16, float, 3, 5.0f / x)
TIMED(fp32_root, 16, float, 3, sqrtf(x))
TIMED(fp64_divide, 16, double, 3, 5.0 / x)
TIMED(fp64_reciprocal, 16, double, 3, 1.0 / x)
TIMED(fp64_root, 16, double, 3, sqrt(x))
TIMED(integer_divide, 16, unsigned, 77, 1000003 / x)
