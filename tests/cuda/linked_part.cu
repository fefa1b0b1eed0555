// The other half of linked.cu.
__device__ int shared_total;
static __device__ int own = 2;
template <int N> __noinline__ __device__ int times(int x) { return N * x; }
__device__ int scale(int x) { return times<3>(x) + own; }
__global__ void add_total(int n) { atomicAdd(&shared_total, n); }
