// Images, text and integers.
#include "../workloads/common.h"

__global__ void edges(const uint8_t *in, uint8_t *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  const uint8_t *up = in + (y - 1) * width + x, *own = up + width, *down = own + width;
  int across = up[1] + 2 * own[1] + down[1] - up[-1] - 2 * own[-1] - down[-1];
  int along = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
  out[y * width + x] = min(abs(across) + abs(along), 255);
}

__global__ void rotate(const uchar4 *in, uchar4 *out, int side, float cosine, float sine) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float u = fminf(fmaxf(x * cosine - y * sine + 80, 0), side - 2), v = fminf(x * sine + y * cosine, side - 2);
  const uchar4 *p = in + int(v) * side + int(u);
  uchar4 a = p[0], b = p[1], c = p[side], d = p[side + 1];
  float s = u - floorf(u), t = v - floorf(v);
  auto blend = [&](float a, float b, float c, float d) { return (a + s * (b - a)) * (1 - t) + (c + s * (d - c)) * t; };
  out[y * side + x] = make_uchar4(blend(a.x, b.x, c.x, d.x), blend(a.y, b.y, c.y, d.y), blend(a.z, b.z, c.z, d.z), 255);
}

// The sum of absolute differences of an 8 x 8 patch at each of 256 offsets.
__global__ void match_patches(const uint8_t *now, const uint8_t *before, int *out, int width) {
  int corner = blockIdx.y * 8 * width + blockIdx.x * 8, moved = corner + threadIdx.y * width + threadIdx.x, sum = 0;
  for (int y = 0; y < 8; y++)
    for (int x = 0; x < 8; x++) sum += abs(now[corner + y * width + x] - before[moved + y * width + x]);
  out[(blockIdx.y * gridDim.x + blockIdx.x) * 256 + threadIdx.y * 16 + threadIdx.x] = sum;
}

__global__ void checksums(const uint8_t *in, const unsigned *table, unsigned *out, int length) {
  __shared__ unsigned near[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  near[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  unsigned sum = ~0u;
  for (int j = 0; j < length; j++) sum = near[(sum ^ in[i * length + j]) & 255] ^ sum >> 8;
  out[i] = sum;
}

__global__ void find_pattern(const uint8_t *text, int n, const uint8_t *pattern, int length, int *matches) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = 0;
  if (i + length > n) return;
  while (j < length && (text[i + j] & 3) == (pattern[j] & 3)) j++;
  if (j == length) atomicAdd(matches, 1);
}

__global__ void modular_powers(const unsigned *bases, unsigned *out, unsigned exponent, unsigned modulus) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long base = bases[i], result = 1;
  for (; exponent; exponent /= 2, base = base * base % modulus)
    if (exponent & 1) result = result * base % modulus;
  out[i] = result;
}

__global__ void block_sums(const unsigned *in, unsigned *out) {
  extern __shared__ unsigned partial[];
  partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (unsigned step = blockDim.x / 2; step; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

int main() {
  Rng rng(26);
  const int n = 1 << 19;
  unsigned *words = to_device(random_ints<unsigned>(rng, n, 0, ~1u)), *out = device_array<unsigned>(n, 0);
  const uint8_t *bytes = (const uint8_t *)words;
  edges<<<dim3(50, 38), dim3(16, 16)>>>(bytes, (uint8_t *)out, 800, 600);
  rotate<<<dim3(16, 64), dim3(32, 8)>>>((const uchar4 *)words, (uchar4 *)out, 512, 0.94f, 0.34f);
  match_patches<<<dim3(22, 12), dim3(16, 16)>>>(bytes, bytes + n, (int *)out, 208);
  checksums<<<32, 256>>>(bytes, words, out, 200);
  find_pattern<<<1024, 256>>>(bytes, 1 << 18, bytes + n, 5, (int *)out);
  modular_powers<<<96, 128>>>(words, out, 0x10f0f1, 4294967291u);
  block_sums<<<1024, 256, 1024>>>(words, out);
  report("bytes", "out", out, n);
}
