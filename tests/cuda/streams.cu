// Streams, events, callbacks, cooperative launches and sticky errors.
#include <cooperative_groups.h>
#include <atomic>
#include <thread>
#include "show.h"

__global__ void append(int *p, int digit) { *p = *p * 10 + digit; }
__global__ void wait_for(volatile int *flag) { while (!*flag); }
__global__ void raise(volatile int *flag) { *flag = 1; }
__global__ void say(int n) { printf("kernel %d\n", n); }
__global__ void rotate(int *p) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int i = (int)grid.thread_rank(), n = (int)grid.size();
    p[i] = i;
    grid.sync();
    int next = p[(i + 64) % n];
    grid.sync();
    p[i] = next;
}

static std::atomic<bool> released;
static void block(void *) { while (!released) std::this_thread::yield(); }
static void call_runtime(void *result) { *(cudaError_t *)result = cudaStreamQuery(0); }
static void note_status(cudaStream_t, cudaError_t status, void *result) { *(cudaError_t *)result = status; }

static void order(int *d, cudaStream_t a, cudaStream_t b, cudaStream_t apart) {
    cudaEvent_t event, untimed;
    float time;
    MUST(cudaEventCreate(&event));
    MUST(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    MUST(cudaMemset(d, 0, 4));
    append<<<1, 1, 0, a>>>(d, 1);
    append<<<1, 1>>>(d, 2);
    append<<<1, 1, 0, b>>>(d, 3);
    MUST(cudaEventRecord(untimed, b));
    MUST(cudaStreamWaitEvent(apart, untimed, 0));
    append<<<1, 1, 0, apart>>>(d, 4);
    MUST(cudaEventRecord(event, apart));
    SHOW(cudaEventSynchronize(event));
    VALUE(fetch(d));
    SHOW(cudaEventElapsedTime(&time, untimed, event));
    SHOW(cudaEventElapsedTime(&time, event, event));
    VALUE(time == 0);
    MUST(cudaEventDestroy(event));
    MUST(cudaEventDestroy(untimed));
    say<<<1, 1>>>(1);
    printf("host 1\n");
    MUST(cudaDeviceSynchronize());
    printf("host 2\n");
}

// Other streams go on while one is held up, by the host or by a kernel.
static void independence(int *d, cudaStream_t a, cudaStream_t b, cudaStream_t apart) {
    int *one;
    MUST(cudaMallocHost((void **)&one, 4));
    *one = 1;
    MUST(cudaMemset(d, 0, 16));
    raise<<<1, 1>>>(d + 3);
    wait_for<<<1, 1>>>(d + 3);
    MUST(cudaDeviceSynchronize());
    MUST(cudaLaunchHostFunc(a, block, nullptr));
    append<<<1, 1, 0, a>>>(d, 5);
    append<<<1, 1, 0, apart>>>(d, 6);
    SHOW(cudaStreamSynchronize(apart));
    SHOW(cudaStreamQuery(a));
    SHOW(cudaStreamQuery(0));
    VALUE(cudaGetLastError());
    released = true;
    VALUE(fetch(d));
    wait_for<<<2, 64, 0, a>>>(d + 1);
    SHOW(cudaMemcpyAsync(d + 1, one, 4, cudaMemcpyHostToDevice, b));
    SHOW(cudaStreamSynchronize(a));
    wait_for<<<2, 64, 0, a>>>(d + 2);
    raise<<<1, 1, 0, b>>>(d + 2);
    SHOW(cudaStreamSynchronize(a));
    MUST(cudaFreeHost(one));
}

static void threads(int *d) {
    MUST(cudaMemset(d, 0, 16));
    MUST(cudaDeviceSynchronize());
    std::thread workers[4];
    for (int i = 0; i < 4; i++)
        workers[i] = std::thread([=] {
            for (int digit = 1; digit <= 3; digit++) append<<<1, 1, 0, cudaStreamPerThread>>>(d + i, digit + i);
            MUST(cudaStreamSynchronize(cudaStreamPerThread));
            cudaSetDevice(9);
        });
    for (std::thread &worker : workers) worker.join();
    VALUE(cudaGetLastError());
    printf("%d %d %d %d\n", fetch(d), fetch(d + 1), fetch(d + 2), fetch(d + 3));
}

static void cooperation(int *d) {
    void *args[] = {&d};
    SHOW(cudaLaunchCooperativeKernel((void *)rotate, dim3(8), dim3(64), args, 0, 0));
    printf("%d %d\n", fetch(d), fetch(d + 500));
    SHOW(cudaLaunchCooperativeKernel((void *)rotate, dim3(100000), dim3(64), args, 0, 0));
    SHOW(cudaLaunchKernel((void *)fetch, dim3(1), dim3(1), args, 0, 0));
    SHOW(cudaLaunchKernel(nullptr, dim3(1), dim3(1), args, 0, 0));
}

int main() {
    int *d, priority, least, greatest;
    cudaStream_t a, b, apart;
    cudaError_t seen = cudaErrorUnknown;
    MUST(cudaMalloc((void **)&d, 4096));
    MUST(cudaStreamCreate(&a));
    MUST(cudaStreamCreate(&b));
    MUST(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    MUST(cudaStreamCreateWithPriority(&apart, cudaStreamNonBlocking, -100));
    MUST(cudaStreamGetPriority(apart, &priority));
    printf("priority %d, of %d to %d\n", priority, least, greatest);
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    order(d, a, b, apart);
    independence(d, a, b, apart);
    threads(d);
    cooperation(d);
    MUST(cudaLaunchHostFunc(a, call_runtime, &seen));
    MUST(cudaStreamSynchronize(a));
    printf("a callback's own call -> %s\n", cudaGetErrorName(seen));

    append<<<1, 1, 0, a>>>(nullptr, 1);
    cudaStreamAddCallback(a, note_status, &seen, 0);
    SHOW(cudaStreamSynchronize(a));
    VALUE(cudaGetLastError());
    VALUE(cudaPeekAtLastError());
    SHOW(cudaGetDevice(&priority));
    SHOW(cudaStreamCreate(&b));
    SHOW(cudaFree(d));
    SHOW(cudaDeviceReset());
}
