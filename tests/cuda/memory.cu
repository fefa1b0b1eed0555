// Copies, fills, variables, host memory and pools.
#include <cstdlib>
#include "show.h"

__device__ int counter = 7;
__constant__ int table[4] = {1, 2, 3, 4};
__global__ void add(int *p, int n) { p[threadIdx.x] += n; }
__global__ void use_variables() { counter += table[2]; }
__global__ void take(size_t bytes, int *got) { void *volatile p = malloc(bytes); *got = p != nullptr; free(p); }

static unsigned checksum(const unsigned char *bytes, size_t size) {
    unsigned sum = 0;
    for (size_t i = 0; i < size; i++) sum = sum * 31 + bytes[i];
    return sum;
}

static void volumes() {
    unsigned char in[4][6][40], out[4][6][40];
    for (size_t i = 0; i < sizeof in; i++) ((unsigned char *)in)[i] = (unsigned char)(i * 7);
    cudaPitchedPtr device;
    MUST(cudaMalloc3D(&device, cudaExtent{40, 6, 4}));
    VALUE(device.pitch);
    MUST(cudaMemset3D(device, 9, cudaExtent{40, 6, 4}));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = cudaPitchedPtr{in, 40, 40, 6}, copy.srcPos = cudaPos{3, 1, 1};
    copy.dstPtr = device, copy.dstPos = cudaPos{5, 2, 0};
    copy.extent = cudaExtent{20, 3, 2}, copy.kind = cudaMemcpyHostToDevice;
    SHOW(cudaMemcpy3D(&copy));
    copy.extent.depth = 5;
    copy.srcPos.z = 0;
    SHOW(cudaMemcpy3D(&copy));
    MUST(cudaMemset2D((char *)device.ptr + 1, device.pitch, 0x1ff, 3, 5));
    SHOW(cudaMemset2D(device.ptr, 8, 0, 16, 2));
    SHOW(cudaMemcpy2D(out, 40, device.ptr, device.pitch, 40, 24, cudaMemcpyDeviceToHost));
    VALUE(checksum((unsigned char *)out, sizeof out));
    SHOW(cudaMemcpy2D(out, 8, device.ptr, device.pitch, 16, 1, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy2D(out, 40, device.ptr, device.pitch, 0, 4, cudaMemcpyDeviceToHost));
    MUST(cudaFree(device.ptr));
}

static void directions(int *d) {
    int a = 1, b = 2;
    SHOW(cudaMemcpy(&a, &b, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(&a, &b, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(&a, &b, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(d, &b, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(&a, d, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, &b, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(d, d + 1, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, d + 1, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(d, &b, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(nullptr, &b, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, nullptr, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(&a, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 0));
    // Pageable memory may be reused as soon as the call returns.
    b = 41;
    MUST(cudaMemcpyAsync(d, &b, 4, cudaMemcpyHostToDevice));
    b = 0;
    MUST(cudaMemcpyAsync(&a, d, 4, cudaMemcpyDeviceToHost));
    VALUE(a);
}

static void variables(int *d) {
    int value = 100, *address;
    size_t size;
    use_variables<<<1, 1>>>();
    MUST(cudaMemcpyToSymbolAsync(table, &value, 4, 8, cudaMemcpyHostToDevice, 0));
    use_variables<<<1, 1>>>();
    MUST(cudaMemcpyFromSymbol(&value, counter, 4));
    VALUE(value);
    MUST(cudaGetSymbolAddress((void **)&address, counter));
    MUST(cudaGetSymbolSize(&size, table));
    VALUE(fetch(address));
    VALUE(size);
    SHOW(cudaMemcpyFromSymbol(d, counter, 4, 0, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpyFromSymbol(&value, counter, 4, 0, cudaMemcpyHostToDevice));
    SHOW(cudaFree(address));
}

static void host_memory(int *d) {
    int *own = (int *)aligned_alloc(4096, 8192), *pinned, *mapped, *managed;
    unsigned flags;
    SHOW(cudaHostGetDevicePointer((void **)&mapped, own, 0));
    SHOW(cudaHostUnregister(own));
    SHOW(cudaHostRegister(own, 8192, cudaHostRegisterMapped));
    SHOW(cudaHostRegister(own + 4, 16, 0));
    MUST(cudaHostGetDevicePointer((void **)&mapped, own + 2, 0));
    own[2] = 5;
    add<<<1, 1>>>(mapped, 6);
    MUST(cudaDeviceSynchronize());
    VALUE(own[2]);
    SHOW(cudaFreeHost(own));
    SHOW(cudaHostUnregister(own));
    free(own);
    MUST(cudaHostAlloc((void **)&pinned, 64, cudaHostAllocPortable));
    MUST(cudaHostGetFlags(&flags, pinned));
    VALUE(flags);
    SHOW(cudaMemset(pinned, 1, 4));
    VALUE(*pinned);
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(d));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaMallocHost((void **)&pinned, 0));
    SHOW(cudaMallocManaged((void **)&managed, 0));
    SHOW(cudaMallocManaged((void **)&managed, 64, 0));
    MUST(cudaMallocManaged((void **)&managed, 64));
    *managed = 20;
    cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
    SHOW(cudaMemAdvise(managed, 64, cudaMemAdviseSetReadMostly, device));
    SHOW(cudaMemPrefetchAsync(managed, 64, device, 0));
    SHOW(cudaMemPrefetchAsync(d, 4, device, 0));
    add<<<1, 1>>>(managed, 3);
    MUST(cudaDeviceSynchronize());
    VALUE(*managed);
    int plain;
    void *pointers[] = {&plain, d + 1, managed + 1};
    for (void *pointer : pointers) {
        cudaPointerAttributes is;
        MUST(cudaPointerGetAttributes(&is, pointer));
        printf("type %d, device %d, on device %d, on host %d\n", is.type, is.device, is.devicePointer == pointer,
               is.hostPointer == pointer);
    }
    SHOW(cudaFree(managed));
}

static void pools() {
    cudaStream_t stream;
    cudaMemPool_t pool;
    unsigned long long used;
    int *p, value;
    MUST(cudaStreamCreate(&stream));
    MUST(cudaDeviceGetDefaultMemPool(&pool, 0));
    MUST(cudaMallocAsync((void **)&p, 4096, stream));
    MUST(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    VALUE(used);
    MUST(cudaMemsetAsync(p, 0, 4096, stream));
    add<<<1, 32, 0, stream>>>(p, 8);
    MUST(cudaMemcpyAsync(&value, p + 31, 4, cudaMemcpyDeviceToHost, stream));
    SHOW(cudaFreeAsync(p, stream));
    MUST(cudaStreamSynchronize(stream));
    VALUE(value);
    MUST(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    VALUE(used);
    SHOW(cudaMemPoolDestroy(pool));
    MUST(cudaStreamDestroy(stream));
}

int main() {
    int *d;
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    MUST(cudaMalloc((void **)&d, 256));
    MUST(cudaMemset(d, 0, 256));
    take<<<1, 1>>>(20 << 20, d);
    take<<<1, 1>>>(200 << 20, d + 1);
    VALUE(fetch(d));
    VALUE(fetch(d + 1));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    volumes();
    directions(d);
    variables(d);
    host_memory(d);
    pools();
    MUST(cudaDeviceReset());
    int value;
    MUST(cudaMemcpyFromSymbol(&value, counter, 4));
    printf("after a reset, counter = %d\n", value);
}
