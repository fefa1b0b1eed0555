// Fetches from a square texture. A turn's fetches stay in the cache.
#include "timed.cuh"

TIMED(texture_chain, 16, float, 0, tex2D<float>(in.texture, x, x))

// A warp's lanes cover a patch `a` texels wide, and lie `b` texels apart.
template <class V> __device__ void fetches(const arguments &in) {
  float u = float(lane() % in.a * in.b) + 0.75f, v = float(lane() / in.a * in.b) + 0.75f;
  time_steps<1>(in, 0.0f, STEP(float) {
#pragma unroll
    for (int k = 0; k < 8; k++) x += sum(tex2D<V>(in.texture, u + float(i), v + float(k)));
    return x;
  });
  if (threadIdx.x == 0) global_at<timings>(in.timings)->steps_per_turn = 8;
}

KERNEL(texture_one_channel) { fetches<float>(in); }
KERNEL(texture_four_channels) { fetches<float4>(in); }
