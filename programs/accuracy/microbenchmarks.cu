// One mechanism each, timed by the SM's own clock, so the same program measures a GPU and the simulator.
// A line of output is a name and the cycles that one step takes when every thread of the launch makes it.
#include "workloads/common.h"
#include <algorithm>
#include <string>

constexpr int STEPS = 16, SHARED_WORDS = 8192, MAX_BLOCKS = 1024;
constexpr unsigned ALL = 0xffffffff, MEGA = 1 << 20;

__shared__ __align__(16) unsigned tile[SHARED_WORDS];
__constant__ unsigned constants[64];
__device__ unsigned elapsed[MAX_BLOCKS];

struct Shape {
  int blocks, threads, turns;
  bool advances; // steps are numbered on through all turns and launches; otherwise each turn counts from 0
};
constexpr Shape WARP = {1, 32, 8}, SM = {1, 1024, 2};

__device__ unsigned thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned lane() { return threadIdx.x % 32; }
__device__ unsigned scramble(unsigned x) {
  x *= 0x9e3779b1;
  return (x ^ x >> 15) * 0x85ebca6b >> 8;
}

template <class T, int UNROLL, class Step>
__global__ void __launch_bounds__(1024) timed(Step step, T x, int turns, unsigned first, unsigned stride, T *sink) {
  for (int i = threadIdx.x; i < SHARED_WORDS; i += blockDim.x) tile[i] = 0;
  x += T(threadIdx.x * (first >> 31)); // adds nothing, but the compiler must take it to differ between lanes
  __syncthreads();
  unsigned start = clock();
#pragma unroll 1
  for (int turn = 0; turn < turns; turn++, first += stride)
#pragma unroll
    for (int i = 0; i < UNROLL; i++) x = step(x, first + i);
  if (x == T(123456789)) *sink = x + T(tile[threadIdx.x]);
  __syncthreads();
  if (threadIdx.x == 0) elapsed[blockIdx.x] = unsigned(clock()) - start;
}

// The difference between a long and a short launch, after one that warms the caches.
template <int UNROLL = STEPS, class T, class Step> void measure(std::string name, Shape shape, T start, Step step) {
  unsigned first = 0, stride = shape.advances ? UNROLL : 0, cycles[MAX_BLOCKS];
  auto launch = [&](int turns) {
    timed<T, UNROLL><<<shape.blocks, shape.threads>>>(step, start, turns, first, stride, (T *)nullptr);
    first += turns * stride;
    CHECK(cudaMemcpyFromSymbol(cycles, elapsed, sizeof cycles));
    return double(*std::max_element(cycles, cycles + shape.blocks));
  };
  launch(1);
  double brief = launch(shape.turns), longer = launch(3 * shape.turns);
  printf("%s,%.2f\n", name.c_str(), (longer - brief) / (2 * shape.turns * UNROLL));
}

template <class T, class Step> void measure_both(std::string name, T start, Step step) {
  measure(name + " latency", WARP, start, step);
  measure(name + " x32 warps", SM, start, step);
}

#define STEP(T) [=] __device__(T x, unsigned i) -> T

void arithmetic() {
  measure_both("fp32 fma", 1.0f, STEP(float) { return fmaf(x, x, -0.5f); });
  measure_both("fp64 fma", 1.0, STEP(double) { return fma(x, x, -0.5); });
  measure_both("integer multiply", 1u, STEP(unsigned) { return x * x + 2; });
  measure_both("shift", 1u, STEP(unsigned) { return __funnelshift_l(x, x, x); });
  measure_both("rotate and xor3", 1u, STEP(unsigned) { return __funnelshift_l(x, x, 7) ^ x ^ threadIdx.x; });
  measure_both("rotate and add3", 1u, STEP(unsigned) { return __funnelshift_l(x, x, 7) + x + threadIdx.x; });
  measure_both("compare and select", 1u, STEP(unsigned) { return x > i + 9 ? threadIdx.x : x * x; });
  measure_both("convert", 1.0f, STEP(float) { return __int2float_rz(__float_as_int(x)); });
  measure_both("sfu", 1.0f, STEP(float) { return __sinf(x); });
  measure_both("fp32 divide", 3.0f, STEP(float) { return 5.0f / x; });
  measure_both("fp32 root", 3.0f, STEP(float) { return sqrtf(x); });
  measure_both("fp64 divide", 3.0, STEP(double) { return 5.0 / x; });
  measure_both("fp64 reciprocal", 3.0, STEP(double) { return 1.0 / x; });
  measure_both("fp64 root", 3.0, STEP(double) { return sqrt(x); });
  measure_both("integer divide", 77u, STEP(unsigned) { return 1000003 / x; });
}

void control() {
  measure_both("shuffle", 1u, STEP(unsigned) { return __shfl_xor_sync(ALL, x, 1) + 1; });
  measure_both("vote", 1u, STEP(unsigned) { return __ballot_sync(ALL, x > threadIdx.x); });
  for (int threads : {32, 256, 1024})
    measure("barrier of " + std::to_string(threads), {1, threads, 2}, 0u, STEP(unsigned) { return __syncthreads(), x; });
  measure<1>("loop latency", {1, 32, 64}, 1.0f, STEP(float) { return fmaf(x, x, -0.5f); });
  measure<1>("loop x32 warps", {1, 1024, 32}, 1.0f, STEP(float) { return fmaf(x, x, -0.5f); });
  for (unsigned lanes : {0, 16, 32})
    measure("short branch for " + std::to_string(lanes), WARP, 0u, STEP(unsigned) {
      if (lane() + x < lanes) x = tile[x + i];
      return x;
    });
  for (unsigned lanes : {0, 16, 32})
    measure("inner loop for " + std::to_string(lanes), WARP, 0u, STEP(unsigned) {
#pragma unroll 1
      for (unsigned at = lane() + x; at < lanes; at += 32) x *= at;
      return x;
    });
  measure("fence", WARP, 0u, STEP(unsigned) { return __threadfence(), x; });
}

__device__ float sum(float v) { return v; }
__device__ float sum(float2 v) { return v.x + v.y; }
__device__ float sum(float4 v) { return v.x + v.y + v.z + v.w; }

// Lane l reads element l / run % period * stride.
template <class V> void shared_loads(unsigned run, unsigned period, unsigned stride) {
  std::string name = "shared load " + std::to_string(sizeof(V)) + "B at l/" + std::to_string(run) + "%" +
                     std::to_string(period) + "*" + std::to_string(stride);
  measure(name, SM, 0.0f, STEP(float) { return x + sum(((V *)tile)[lane() / run % period * stride + i * 32]); });
}

template <class V> void shared_patterns() {
  for (unsigned run : {1, 2, 4, 16, 32}) shared_loads<V>(run, 32, 1);
  for (unsigned period : {2, 4, 8, 16}) shared_loads<V>(1, period, 1);
  for (unsigned stride : {2, 32}) shared_loads<V>(1, 32, stride);
}

void shared_memory() {
  for (unsigned stride : {1, 2, 32})
    measure("shared latency at stride " + std::to_string(stride), WARP, 0u,
            STEP(unsigned) { return *(unsigned *)((char *)&tile[lane() * stride] + x); });
  shared_patterns<float>();
  shared_patterns<float2>();
  shared_patterns<float4>();
  measure("shared store", SM, 0u, STEP(unsigned) { return tile[lane() + i * 32] = x; });
  for (unsigned stride : {0, 1, 32}) {
    std::string at = " at stride " + std::to_string(stride);
    measure("shared count" + at, SM, 0u, STEP(unsigned) { return atomicAdd(&tile[lane() * stride + i], 1), x; });
    measure("shared atomic" + at, SM, 0u, STEP(unsigned) { return x + atomicMax(&tile[lane() * stride + i], lane()); });
  }
  measure("constant latency", WARP, 0u, STEP(unsigned) { return *(unsigned *)((char *)constants + x); });
}

// The words are all zero, so adding what a load returned makes the next one wait for it.
void caches(unsigned *words, int sms) {
  measure("L1 latency", WARP, 0u, STEP(unsigned) { return __ldca(&words[x]); });
  for (unsigned stride : {1, 2, 8, 32, 33})
    measure("L1 load at stride " + std::to_string(stride), SM, 0u,
            STEP(unsigned) { return x + __ldca(&words[lane() * stride + i * 32]); });
  measure("L1 load misaligned", SM, 0u, STEP(unsigned) { return x + __ldca(&words[lane() + 1 + i * 32]); });
  measure("L1 load scattered", SM, 0u, STEP(unsigned) { return x + __ldca(&words[scramble(lane()) % 2048 + i * 32]); });
  measure("L2 latency", {1, 1, 4}, 0u, STEP(unsigned) { return __ldcg(&words[x + i * 1056]); });
  measure("L2 latency of 32 lines", WARP, 0u, STEP(unsigned) { return __ldcg(&words[x + (lane() * STEPS + i) * 1056]); });
  for (int blocks : {1, sms}) {
    Shape shape = {blocks, blocks == 1 ? 1024 : 256, 2};
    std::string by = blocks == 1 ? " by one SM" : " by all SMs";
    unsigned threads = blocks * shape.threads;
    auto scattered = [=] __device__(unsigned i) { return &words[scramble(thread_id() + i * threads) % MEGA]; };
    measure("L2 load" + by, shape, 0u, STEP(unsigned) { return x + __ldcg(&words[thread_id() + i * threads]); });
    measure("L2 load scattered" + by, shape, 0u, STEP(unsigned) { return x + __ldcg(scattered(i)); });
    measure("store" + by, shape, 0u, STEP(unsigned) { return words[thread_id() + i * threads] = x; });
    measure("store scattered" + by, shape, 0u, STEP(unsigned) { return *scattered(i) = x; });
    measure("store at stride 8" + by, shape, 0u, STEP(unsigned) { return words[(thread_id() + i % 4 * threads) * 8 + i / 4] = x; });
    measure("atomic" + by, shape, 0u, STEP(unsigned) { return atomicAdd(&words[thread_id() + i * threads], x), x; });
    for (unsigned range : {1024u, 16384u, MEGA})
      measure("atomic scattered over " + std::to_string(range) + by, shape, 0u,
              STEP(unsigned) { return atomicAdd(&words[scramble(thread_id() + i * threads) & (range - 1)], x), x; });
  }
  measure("atomic latency", {1, 1, 4}, 0u, STEP(unsigned) { return atomicAdd(&words[x + i * 1056], x); });
  measure("atomic on one word by all SMs", {sms, 1, 16}, 0u, STEP(unsigned) { return atomicAdd(&words[x], x), x; });
}

// Each thread counts in an array of its own, at places that agree between lanes or do not.
__global__ void count_locally(int turns, unsigned spread, unsigned *sink) {
  unsigned counts[32] = {};
  __syncthreads();
  unsigned start = clock();
#pragma unroll 1
  for (int turn = 0; turn < turns; turn++) counts[(turn * 5 + lane() * spread) % 32]++;
  if (counts[spread] == 123456789) *sink = 0;
  __syncthreads();
  if (threadIdx.x == 0) elapsed[blockIdx.x] = unsigned(clock()) - start;
}

void local_memory(int sms) {
  const int turns = 64;
  for (Shape shape : {WARP, Shape{1, 512}, Shape{sms, 256}})
    for (unsigned spread : {0, 1}) {
      unsigned cycles;
      for (int launch = 0; launch < 2; launch++) count_locally<<<shape.blocks, shape.threads>>>(turns, spread, nullptr);
      CHECK(cudaMemcpyFromSymbol(&cycles, elapsed, sizeof cycles));
      printf("local count %s by %dx%d,%.2f\n", spread ? "scattered" : "in step", shape.blocks, shape.threads,
             double(cycles) / turns);
    }
}

// No launch reads what an earlier one did, and the fill of `words` has pushed its start out of the L2.
void dram(unsigned *words, int sms) {
  measure("DRAM latency", {1, 1, 8, true}, 0u, STEP(unsigned) { return __ldcg(&words[x + i * 1056]); });
  words += MEGA;
  measure("DRAM latency of 32 lines", {1, 32, 1, true}, 0u, STEP(unsigned) { return __ldcg(&words[x + (i * 32 + lane()) * 1056]); });
  words += 3 * MEGA;
  measure<4>("DRAM stream", {sms, 1024, 2, true}, 0.0f,
             STEP(float) { return x + sum(__ldcg((float4 *)words + thread_id() + i * sms * 1024)); });
  words += 20 * MEGA;
  measure<2>("DRAM scattered", {sms, 512, 1, true}, 0u, STEP(unsigned) {
    return x + __ldcg(&words[(thread_id() + i * sms * 512) * 0x9e3779b1 % MEGA * 32]);
  });
}

// What a launch pays before it is up to speed shows only under a profiler that empties the caches first.
__global__ void cold_store(unsigned *words) { words[threadIdx.x] = 0; }
__global__ void cold_copy(unsigned *words) { words[threadIdx.x] = words[threadIdx.x + MEGA]; }
template <int LENGTH> __global__ void cold_code(float *words) {
  float x = threadIdx.x;
#pragma unroll
  for (int i = 0; i < LENGTH; i++) x = fmaf(x, x, -0.5f);
  words[threadIdx.x] = x;
}

// Its shared memory leaves room for one block on an SM, so each block waits for the one before it.
__global__ void take_turns(unsigned *words, unsigned never) {
  if (thread_id() == never) *words = 0;
}

void cold_starts(unsigned *words, int sms) {
  const int bytes = 128 << 10;
  CHECK(cudaFuncSetAttribute(take_turns, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  for (int threads : {32, 256, 1024})
    for (int turns : {1, 33}) take_turns<<<sms * turns, threads, bytes>>>(words, ALL);
  cold_store<<<1, 32>>>(words);
  cold_copy<<<1, 32>>>(words);
  cold_code<64><<<1, 32>>>((float *)words);
  cold_code<256><<<1, 32>>>((float *)words);
  cold_code<1024><<<1, 32>>>((float *)words);
  CHECK(cudaDeviceSynchronize());
}

// These are in nanoseconds, between two events.
template <class Work> void measure_queued(const char *name, int repeats, Work work) {
  cudaEvent_t start, end;
  float milliseconds;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end));
  work();
  CHECK(cudaEventRecord(start));
  for (int i = 0; i < repeats; i++) work();
  CHECK(cudaEventRecord(end));
  CHECK(cudaEventSynchronize(end));
  CHECK(cudaEventElapsedTime(&milliseconds, start, end));
  printf("%s (ns),%.0f\n", name, milliseconds * 1e6 / repeats);
}

__global__ void nothing() {}

void host_link(unsigned *words) {
  void *pinned;
  CHECK(cudaMallocHost(&pinned, 16 * MEGA));
  measure_queued("queued launch", 200, [] { nothing<<<1, 32>>>(); });
  measure_queued("copy 4B from device", 200, [=] { CHECK(cudaMemcpyAsync(pinned, words, 4, cudaMemcpyDeviceToHost)); });
  measure_queued("copy 4B to device", 200, [=] { CHECK(cudaMemcpyAsync(words, pinned, 4, cudaMemcpyHostToDevice)); });
  measure_queued("copy 16MiB from device", 4, [=] { CHECK(cudaMemcpyAsync(pinned, words, 16 * MEGA, cudaMemcpyDeviceToHost)); });
  measure_queued("copy 16MiB to device", 4, [=] { CHECK(cudaMemcpyAsync(words, pinned, 16 * MEGA, cudaMemcpyHostToDevice)); });
}

// With an argument, runs that group alone.
int main(int argc, char **argv) {
  auto wanted = [=](std::string group) { return argc < 2 || group == argv[1]; };
  int sms;
  CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  unsigned *words = device_array<unsigned>((wanted("dram") ? 96 : 4) * MEGA, 0);
  if (wanted("dram")) dram(words, std::min(sms, 132));
  if (wanted("arithmetic")) arithmetic();
  if (wanted("control")) control();
  if (wanted("shared")) shared_memory();
  if (wanted("caches")) caches(words, sms);
  if (wanted("local")) local_memory(sms);
  if (wanted("cold")) cold_starts(words, sms);
  if (wanted("host")) host_link(words);
}
