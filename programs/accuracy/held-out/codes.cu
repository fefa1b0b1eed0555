// Ciphers and error-correcting codes. Tables and round constants are random: the work is the same.
#include "../workloads/common.h"

__constant__ unsigned round_keys[44];
__constant__ uint64_t round_constants[24];

// AES-128's rounds by table, in counter mode.
__global__ void aes_counter(const unsigned *tables, uint4 *data, unsigned nonce) {
  __shared__ unsigned t[4][256];
  for (int k = 0; k < 4; k++) t[k][threadIdx.x] = tables[k * 256 + threadIdx.x];
  __syncthreads();
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned s[4] = {nonce ^ round_keys[0], round_keys[1], round_keys[2], i ^ round_keys[3]};
  for (int round = 1; round <= 10; round++) {
    unsigned next[4];
    for (int c = 0; c < 4; c++) {
      unsigned w = t[0][s[c] >> 24], x = t[1][s[(c + 1) % 4] >> 16 & 255];
      unsigned y = t[2][s[(c + 2) % 4] >> 8 & 255], z = t[3][s[(c + 3) % 4] & 255];
      next[c] = round < 10 ? w ^ x ^ y ^ z : (w & 0xff000000) | (x & 0xff0000) | (y & 0xff00) | (z & 0xff);
    }
    for (int c = 0; c < 4; c++) s[c] = next[c] ^ round_keys[4 * round + c];
  }
  uint4 plain = data[i];
  data[i] = {plain.x ^ s[0], plain.y ^ s[1], plain.z ^ s[2], plain.w ^ s[3]};
}

__device__ uint64_t rotate_left(uint64_t x, int by) { return x << by | x >> (-by & 63); }

// One level of a Merkle tree, with Keccak's permutation.
__global__ void keccak_parents(const uint64_t *children, uint64_t *parents) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  uint64_t a[25] = {};
  for (int k = 0; k < 8; k++) a[k] = children[8 * i + k];
  a[8] = 1;
  a[16] = 1ull << 63;
  for (int round = 0; round < 24; round++) {
    uint64_t parity[5], b[25];
    for (int x = 0; x < 5; x++) parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
#pragma unroll
    for (int k = 0; k < 25; k++) a[k] ^= parity[(k + 4) % 5] ^ rotate_left(parity[(k + 1) % 5], 1);
    b[0] = a[0];
#pragma unroll
    for (int t = 0, x = 1, y = 0; t < 24; t++) {
      int row = (2 * x + 3 * y) % 5;
      b[y + 5 * row] = rotate_left(a[x + 5 * y], (t + 1) * (t + 2) / 2 % 64);
      x = y;
      y = row;
    }
#pragma unroll
    for (int k = 0; k < 25; k++) a[k] = b[k] ^ (~b[k / 5 * 5 + (k + 1) % 5] & b[k / 5 * 5 + (k + 2) % 5]);
    a[0] ^= round_constants[round];
  }
  for (int k = 0; k < 4; k++) parents[4 * i + k] = a[k];
}

constexpr int FRAME = 192, FRAMES_A_BLOCK = 4;

// A convolutional code of rate 1/2 and 32 states: a warp for each frame, a lane for each state.
__global__ void viterbi_decode(const char2 *symbols, uint8_t *bits) {
  __shared__ unsigned choices[FRAMES_A_BLOCK][FRAME];
  int state = threadIdx.x, first = (blockIdx.x * FRAMES_A_BLOCK + threadIdx.y) * FRAME, metric = state ? -10000 : 0;
  int sign_x = __popc(state & 053) & 1 ? 1 : -1, sign_y = __popc(state & 075) & 1 ? 1 : -1;
  for (int t = 0; t < FRAME; t++) {
    char2 soft = symbols[first + t];
    int branch = sign_x * soft.x + sign_y * soft.y;
    int low = __shfl_sync(~0u, metric, state / 2) + branch, high = __shfl_sync(~0u, metric, state / 2 + 16) - branch;
    metric = max(low, high);
    unsigned chosen = __ballot_sync(~0u, high > low);
    if (state == 0) choices[threadIdx.y][t] = chosen;
  }
  if (threadIdx.x != 0) return;
  for (int t = FRAME - 1; t >= 0; t--) {
    bits[first + t] = state & 1;
    state = state / 2 + 16 * (choices[threadIdx.y][t] >> state & 1);
  }
}

int main() {
  Rng rng(105);
  const int blocks = 1 << 17, nodes = 24576, frames = 640;
  auto words = [&](size_t n) { return random_ints<unsigned>(rng, n, 0, ~1u); };
  CHECK(cudaMemcpyToSymbol(round_keys, words(44).data(), sizeof round_keys));
  CHECK(cudaMemcpyToSymbol(round_constants, words(48).data(), sizeof round_constants));
  unsigned *data = to_device(words(4 * blocks));
  aes_counter<<<blocks / 256, 256>>>(to_device(words(1024)), (uint4 *)data, 7);
  report("codes", "data", data, 4 * blocks);

  uint64_t *parents = device_array<uint64_t>(4 * nodes);
  keccak_parents<<<nodes / 64, 64>>>((uint64_t *)data, parents);
  report("codes", "parents", parents, 4 * nodes);

  uint8_t *bits = device_array<uint8_t>(frames * FRAME);
  viterbi_decode<<<frames / FRAMES_A_BLOCK, dim3(32, FRAMES_A_BLOCK)>>>((char2 *)data, bits);
  report("codes", "bits", bits, frames * FRAME);
}
