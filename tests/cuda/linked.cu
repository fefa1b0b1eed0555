// Separate compilation, managed variables, and launches from device code.
#include "show.h"

extern __device__ int shared_total;
__device__ int scale(int x);
__global__ void add_total(int n);
static __device__ int own = 1000;
template <int N> __noinline__ __device__ int times(int x) { return N * x; }
__managed__ int digits = 1, errors[3];

__global__ void append(int digit) { digits = digits * 10 + digit; }
__global__ void append_twice(int digit) { append<<<1, 1>>>(digit); append<<<1, 1>>>(digit + 1); }

__global__ void descend(int depth) {
    add_total<<<2, 3>>>(scale(depth) + times<3>(own));
    if (depth) descend<<<1, 2>>>(depth - 1);
}

__global__ void keep_order(int *p) {
    cudaStream_t stream;
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(9);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    append_twice<<<1, 1, 0, stream>>>(2);
    append<<<1, 1, 0, stream>>>(4);
    cudaMemsetAsync(p, 1, 4, stream);
    cudaMemcpyAsync(p + 1, p, 4, cudaMemcpyDeviceToDevice, stream);
    cudaStreamDestroy(stream);
    errors[0] = cudaGetLastError();
    append<<<1, 2000>>>(5);
    errors[1] = cudaGetLastError();
    errors[2] = cudaGetLastError();
    printf("%s\n", cudaGetErrorString((cudaError_t)errors[1]));
}

int main() {
    int *d, total;
    digits += 6;
    MUST(cudaMalloc(&d, 8));
    descend<<<1, 1>>>(3);
    keep_order<<<1, 1>>>(d);
    SHOW(cudaDeviceSynchronize());
    MUST(cudaMemcpyFromSymbol(&total, shared_total, 4));
    printf("total %d, digits %d, errors %d %d %d, copied %x\n", total, digits, errors[0], errors[1], errors[2], fetch(d + 1));
    MUST(cudaMemcpyFromSymbol(&total, digits, 4));
    VALUE(total);
}
