// Rays, meshes and point clouds.
#include "../workloads/common.h"
#include <algorithm>

constexpr int SPHERES = 1 << 13, CLOUD = 4096;

// Node i has children 2i and 2i + 1; node SPHERES + s holds sphere s.
struct Box {
  float3 low, high;
};

// The nearest sphere along each ray from the origin.
__global__ void trace_rays(const Box *boxes, const float4 *spheres, int *hits, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float u = (x + 0.5f) / side - 0.5f, v = (y + 0.5f) / side - 0.5f, scale = rsqrtf(u * u + v * v + 1), nearest = 1e30f;
  float3 ray = {u * scale, v * scale, scale}, inverse = {1 / ray.x, 1 / ray.y, 1 / ray.z};
  int stack[32], depth = 0, hit = -1;
  stack[depth++] = 1;
  while (depth) {
    int node = stack[--depth];
    Box b = boxes[node];
    float3 p = {b.low.x * inverse.x, b.low.y * inverse.y, b.low.z * inverse.z};
    float3 q = {b.high.x * inverse.x, b.high.y * inverse.y, b.high.z * inverse.z};
    float enter = fmaxf(fmaxf(fminf(p.x, q.x), fminf(p.y, q.y)), p.z);
    float leave = fminf(fminf(fmaxf(p.x, q.x), fmaxf(p.y, q.y)), q.z);
    if (enter > fminf(leave, nearest)) continue;
    if (node < SPHERES) {
      stack[depth++] = 2 * node + 1;
      stack[depth++] = 2 * node;
      continue;
    }
    float4 s = spheres[node - SPHERES];
    float along = s.x * ray.x + s.y * ray.y + s.z * ray.z;
    float inside = along * along + s.w * s.w - (s.x * s.x + s.y * s.y + s.z * s.z);
    if (inside > 0 && along - sqrtf(inside) < nearest) {
      nearest = along - sqrtf(inside);
      hit = node - SPHERES;
    }
  }
  hits[y * side + x] = hit;
}

struct Vertex {
  float3 place, normal;
};

// Each vertex follows a blend of four bones, which are 3 x 4 matrices.
__global__ void skin_vertices(const Vertex *in, const uchar4 *joints, const float4 *weights, const float4 *bones,
                              Vertex *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Vertex v = in[i];
  uchar4 j = joints[i];
  float4 w = weights[i];
  float p[3], n[3];
  for (int row = 0; row < 3; row++) {
    float4 a = bones[3 * j.x + row], b = bones[3 * j.y + row], c = bones[3 * j.z + row], d = bones[3 * j.w + row];
    auto blend = [&](float a, float b, float c, float d) { return w.x * a + w.y * b + w.z * c + w.w * d; };
    float x = blend(a.x, b.x, c.x, d.x), y = blend(a.y, b.y, c.y, d.y), z = blend(a.z, b.z, c.z, d.z);
    p[row] = x * v.place.x + y * v.place.y + z * v.place.z + blend(a.w, b.w, c.w, d.w);
    n[row] = x * v.normal.x + y * v.normal.y + z * v.normal.z;
  }
  float scale = rsqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
  out[i] = {{p[0], p[1], p[2]}, {n[0] * scale, n[1] * scale, n[2] * scale}};
}

// A block for each cloud picks, again and again, the point farthest from those that it has picked.
__global__ void farthest_points(const float3 *clouds, int samples, int *picked) {
  __shared__ float gaps[CLOUD], widest[512];
  __shared__ int owner[512];
  const float3 *points = clouds + blockIdx.x * CLOUD;
  int t = threadIdx.x, last = 0;
  for (int i = t; i < CLOUD; i += blockDim.x) gaps[i] = 1e30f;
  for (int sample = 0; sample < samples; sample++) {
    float3 from = points[last];
    float best = -1;
    for (int i = t; i < CLOUD; i += blockDim.x) {
      float x = points[i].x - from.x, y = points[i].y - from.y, z = points[i].z - from.z;
      gaps[i] = fminf(gaps[i], x * x + y * y + z * z);
      if (gaps[i] > best) best = gaps[i], last = i;
    }
    widest[t] = best;
    owner[t] = last;
    __syncthreads();
    for (int step = blockDim.x / 2; step; step /= 2) {
      if (t < step && widest[t + step] > widest[t]) widest[t] = widest[t + step], owner[t] = owner[t + step];
      __syncthreads();
    }
    last = owner[0];
    if (t == 0) picked[blockIdx.x * samples + sample] = last;
    __syncthreads();
  }
}

static Box split(std::vector<Box> &boxes, float4 *spheres, int count, int node, int axis) {
  if (count == 1) {
    float4 s = *spheres;
    return boxes[node] = {{s.x - s.w, s.y - s.w, s.z - s.w}, {s.x + s.w, s.y + s.w, s.z + s.w}};
  }
  auto along = [axis](float4 s) { return axis == 0 ? s.x : axis == 1 ? s.y : s.z; };
  std::stable_sort(spheres, spheres + count, [&](float4 a, float4 b) { return along(a) < along(b); });
  Box a = split(boxes, spheres, count / 2, 2 * node, (axis + 1) % 3);
  Box b = split(boxes, spheres + count / 2, count / 2, 2 * node + 1, (axis + 1) % 3);
  return boxes[node] = {{fminf(a.low.x, b.low.x), fminf(a.low.y, b.low.y), fminf(a.low.z, b.low.z)},
                        {fmaxf(a.high.x, b.high.x), fmaxf(a.high.y, b.high.y), fmaxf(a.high.z, b.high.z)}};
}

int main() {
  Rng rng(107);
  const int side = 128, vertices = 1 << 19, clouds = 16, samples = 40;
  std::vector<float4> spheres(SPHERES);
  for (float4 &s : spheres) s = {rng.uniform(-8, 8), rng.uniform(-8, 8), rng.uniform(10, 26), rng.uniform(0.05f, 0.3f)};
  std::vector<Box> boxes(2 * SPHERES);
  split(boxes, spheres.data(), SPHERES, 1, 0);
  int *hits = device_array<int>(side * side), *picked = device_array<int>(clouds * samples);
  trace_rays<<<dim3(side / 8, side / 8), dim3(8, 8)>>>(to_device(boxes), to_device(spheres), hits, side);
  report("geometry", "hits", hits, side * side);

  std::vector<uint8_t> joints(4 * vertices);
  for (int i = 0; i < 4 * vertices; i++) joints[i] = (i / 2048 + rng.below(4)) % 64;
  float *rest = to_device(random_reals(rng, 6 * vertices, -1, 1)), *posed = device_array<float>(6 * vertices);
  float *weights = to_device(random_reals(rng, 4 * vertices, 0, 0.5f)),
        *bones = to_device(random_reals(rng, 64 * 12, -1, 1));
  skin_vertices<<<vertices / 256, 256>>>((Vertex *)rest, (uchar4 *)to_device(joints), (float4 *)weights,
                                         (float4 *)bones, (Vertex *)posed);
  report("geometry", "posed", posed, 6 * vertices);

  farthest_points<<<clouds, 512>>>((float3 *)rest, samples, picked);
  report("geometry", "picked", picked, clouds * samples);
}
