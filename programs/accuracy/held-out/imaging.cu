// Photographs and scans.
#include "../workloads/common.h"
#include <cmath>

constexpr int ANGLES = 180;
__constant__ float2 directions[ANGLES];
__constant__ float cosines[8][8], quanta[8][8];

__global__ void bilateral(const float *in, float *out, int width, int height, int radius, float space, float range) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float centre = in[y * width + x], sum = 0, weights = 0;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++) {
      float value = in[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
      float weight = __expf(-(dx * dx + dy * dy) * space - (value - centre) * (value - centre) * range);
      sum += weight * value;
      weights += weight;
    }
  out[y * width + x] = sum / weights;
}

// Parallel-beam tomography; the texture unit interpolates between detectors.
__global__ void back_project(cudaTextureObject_t sinogram, float *image, int side, float middle) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float u = x - side / 2, v = y - side / 2, sum = 0;
  for (int a = 0; a < ANGLES; a++)
    sum += tex2D<float>(sinogram, u * directions[a].x + v * directions[a].y + middle, a + 0.5f);
  image[y * side + x] = sum * (3.14159265f / ANGLES);
}

__global__ void hough_lines(const ushort2 *points, int *votes, int distances) {
  ushort2 p = points[blockIdx.x * blockDim.x + threadIdx.x];
  for (int a = 0; a < ANGLES; a++) {
    int distance = __float2int_rn(p.x * directions[a].x + p.y * directions[a].y) + distances / 2;
    atomicAdd(&votes[a * distances + distance], 1);
  }
}

// JPEG's transform and quantisation, four 8 x 8 tiles to a block.
__global__ void cosine_tiles(const uint8_t *in, short *out, int width) {
  __shared__ float pixels[8][32], rows[8][32];
  int x = threadIdx.x, y = threadIdx.y, at = (blockIdx.y * 8 + y) * width + blockIdx.x * 32 + x;
  pixels[y][x] = in[at] - 128;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += pixels[y][x / 8 * 8 + k] * cosines[x % 8][k];
  rows[y][x] = sum;
  __syncthreads();
  sum = 0;
  for (int k = 0; k < 8; k++) sum += rows[k][x] * cosines[y][k];
  out[at] = __float2int_rn(sum / quanta[y][x % 8]);
}

static void fill_tables() {
  float2 turns[ANGLES];
  float basis[8][8], steps[8][8];
  for (int a = 0; a < ANGLES; a++) turns[a] = {float(cos(a * M_PI / ANGLES)), float(sin(a * M_PI / ANGLES))};
  for (int u = 0; u < 8; u++)
    for (int k = 0; k < 8; k++) {
      basis[u][k] = (u ? 0.5 : sqrt(0.125)) * cos((2 * k + 1) * u * M_PI / 16);
      steps[u][k] = 10 + 7 * (u + k);
    }
  CHECK(cudaMemcpyToSymbol(directions, turns, sizeof turns));
  CHECK(cudaMemcpyToSymbol(cosines, basis, sizeof basis));
  CHECK(cudaMemcpyToSymbol(quanta, steps, sizeof steps));
}

static cudaTextureObject_t linear_texture(const std::vector<float> &texels, int width) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  size_t pitch = width * sizeof(float), height = texels.size() / width;
  CHECK(cudaMallocArray(&resource.res.array.array, &format, width, height));
  CHECK(
      cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels.data(), pitch, pitch, height, cudaMemcpyHostToDevice));
  cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

int main() {
  Rng rng(103);
  fill_tables();
  const int width = 400, height = 304, side = 256, detectors = 384, points = 12288, distances = 3000;
  float *smooth = device_array<float>(width * height), *image = device_array<float>(side * side);
  float *noisy = to_device(random_reals(rng, width * height, 0, 1));
  bilateral<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(noisy, smooth, width, height, 3, 0.1f, 8);
  report("imaging", "smooth", smooth, width * height);

  cudaTextureObject_t sinogram = linear_texture(random_reals(rng, ANGLES * detectors, 0, 1), detectors);
  back_project<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(sinogram, image, side, detectors / 2);
  report("imaging", "image", image, side * side);

  int *votes = device_array<int>(ANGLES * distances, 0);
  hough_lines<<<points / 128, 128>>>((ushort2 *)to_device(random_ints<uint16_t>(rng, 2 * points, 0, 1023)), votes,
                                     distances);
  report("imaging", "votes", votes, ANGLES * distances);

  short *coefficients = device_array<short>(1280 * 720);
  cosine_tiles<<<dim3(40, 90), dim3(32, 8)>>>(to_device(random_ints<uint8_t>(rng, 1280 * 720, 0, 255)), coefficients,
                                              1280);
  report("imaging", "coefficients", coefficients, 1280 * 720);
}
