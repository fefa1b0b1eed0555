// Graphs, built by hand and by capture.
#include "show.h"

__global__ void append(int *p, int digit) { *p = *p * 10 + digit; }
__global__ void sum(int *p) { p[2] = p[0] + p[1]; }
static void count_call(void *calls) { ++*(int *)calls; }

static cudaKernelNodeParams appending(void **args) {
    cudaKernelNodeParams params = {};
    params.func = (void *)append, params.gridDim = params.blockDim = dim3(1), params.kernelParams = args;
    return params;
}

static void by_hand(int *d, cudaStream_t stream) {
    cudaGraph_t graph, outer;
    cudaGraphExec_t exec;
    cudaGraphNode_t fill, first, second, copy, host, child, nodes[8];
    int digit = 2, calls = 0, *result;
    size_t count = 8;
    void *args[] = {&d, &digit};
    cudaKernelNodeParams kernel = appending(args), found;
    cudaMemsetParams zero = {d, 0, 0, 4, 1, 1};
    cudaHostNodeParams call = {count_call, &calls};
    MUST(cudaMallocHost((void **)&result, 4));
    MUST(cudaGraphCreate(&graph, 0));
    // Nodes need not be added in the order in which they run.
    MUST(cudaGraphAddKernelNode(&second, graph, nullptr, 0, &kernel));
    MUST(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &zero));
    digit = 1;
    MUST(cudaGraphAddKernelNode(&first, graph, &fill, 1, &kernel));
    SHOW(cudaGraphAddDependencies(graph, &first, &second, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &first, &second, nullptr, 1));
    MUST(cudaGraphAddMemcpyNode1D(&copy, graph, &second, 1, result, d, 4, cudaMemcpyDeviceToHost));
    MUST(cudaGraphAddHostNode(&host, graph, &copy, 1, &call));
    MUST(cudaGraphGetRootNodes(graph, nodes, &count));
    VALUE(count == 1 && nodes[0] == fill);
    MUST(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
    VALUE(count);
    MUST(cudaGraphKernelNodeGetParams(second, &found));
    printf("same kernel %d, digit %d\n", found.func == (void *)append, *(int *)found.kernelParams[1]);
    MUST(cudaGraphInstantiate(&exec, graph, 0));
    MUST(cudaGraphLaunch(exec, stream));
    MUST(cudaStreamSynchronize(stream));
    VALUE(*result);
    digit = 7;
    SHOW(cudaGraphExecKernelNodeSetParams(exec, second, &kernel));
    SHOW(cudaGraphExecKernelNodeSetParams(exec, fill, &kernel));
    MUST(cudaGraphLaunch(exec, stream));
    MUST(cudaGraphExecDestroy(exec));
    MUST(cudaStreamSynchronize(stream));
    printf("%d after %d calls\n", *result, calls);

    MUST(cudaGraphCreate(&outer, 0));
    MUST(cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, graph));
    MUST(cudaGraphAddKernelNode(nodes, outer, &child, 1, &kernel));
    SHOW(cudaGraphAddEmptyNode(nodes, outer, &fill, 1));
    SHOW(cudaGraphAddDependencies(graph, &host, &fill, nullptr, 1));
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    MUST(cudaGraphDestroy(graph));
    MUST(cudaGraphInstantiate(&exec, outer, 0));
    MUST(cudaGraphLaunch(exec, 0));
    VALUE(fetch(d));
    MUST(cudaGraphExecDestroy(exec));
    MUST(cudaGraphDestroy(outer));
    MUST(cudaFreeHost(result));
}

static cudaGraph_t capture_fork(int *d, cudaStream_t stream, cudaStream_t other, cudaEvent_t event, int digit) {
    cudaGraph_t graph;
    int *scratch;
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    MUST(cudaMemsetAsync(d, 0, 8, stream));
    MUST(cudaEventRecord(event, stream));
    MUST(cudaStreamWaitEvent(other, event, 0));
    append<<<1, 1, 0, stream>>>(d, digit);
    append<<<1, 1, 0, other>>>(d + 1, 3);
    MUST(cudaEventRecord(event, other));
    MUST(cudaStreamWaitEvent(stream, event, 0));
    sum<<<1, 1, 0, stream>>>(d);
    if (!digit) {
        MUST(cudaMallocAsync((void **)&scratch, 4, stream));
        MUST(cudaMemcpyAsync(scratch, d + 2, 4, cudaMemcpyDeviceToDevice, stream));
        append<<<1, 1, 0, stream>>>(scratch, 9);
        MUST(cudaMemcpyAsync(d + 2, scratch, 4, cudaMemcpyDeviceToDevice, stream));
        MUST(cudaFreeAsync(scratch, stream));
    }
    MUST(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static void by_capture(int *d, cudaStream_t stream, cudaStream_t other, cudaEvent_t event) {
    cudaGraph_t graphs[3];
    cudaGraphExec_t exec;
    cudaGraphExecUpdateResultInfo outcome;
    size_t nodes;
    for (int i = 0; i < 3; i++) graphs[i] = capture_fork(d, stream, other, event, 2 - i);
    MUST(cudaGraphGetNodes(graphs[0], nullptr, &nodes));
    VALUE(nodes);
    MUST(cudaGraphInstantiate(&exec, graphs[0], 0));
    MUST(cudaGraphLaunch(exec, stream));
    VALUE(fetch(d + 2));
    SHOW(cudaGraphExecUpdate(exec, graphs[1], &outcome));
    MUST(cudaGraphLaunch(exec, stream));
    VALUE(fetch(d + 2));
    SHOW(cudaGraphExecUpdate(exec, graphs[2], &outcome));
    MUST(cudaGraphExecDestroy(exec));
    MUST(cudaGraphInstantiate(&exec, graphs[2], 0));
    for (cudaGraph_t graph : graphs) MUST(cudaGraphDestroy(graph));
    MUST(cudaGraphLaunch(exec, stream));
    MUST(cudaGraphLaunch(exec, other));
    VALUE(fetch(d + 2));
    MUST(cudaGraphExecDestroy(exec));
}

#define DURING_CAPTURE(call) do { \
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)); \
    SHOW(call); \
    MUST(cudaStreamIsCapturing(stream, &status)); \
    printf("  status %d, end -> %s\n", status, cudaGetErrorName(cudaStreamEndCapture(stream, &graph))); \
    cudaGetLastError(); \
} while (0)

static cudaError_t fork_for_good(int *d, cudaStream_t stream, cudaStream_t other, cudaEvent_t event) {
    MUST(cudaEventRecord(event, stream));
    MUST(cudaStreamWaitEvent(other, event, 0));
    return cudaMemsetAsync(d, 0, 4, other);
}

static void misuse(int *d, cudaStream_t stream, cudaStream_t other, cudaEvent_t event) {
    cudaGraph_t graph;
    cudaStreamCaptureStatus status;
    cudaEvent_t outside;
    void *p;
    MUST(cudaEventCreate(&outside));
    MUST(cudaEventRecord(outside, other));
    SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(stream, &graph));
    DURING_CAPTURE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    DURING_CAPTURE(cudaMalloc(&p, 4));
    DURING_CAPTURE(cudaStreamSynchronize(stream));
    DURING_CAPTURE(cudaDeviceSynchronize());
    DURING_CAPTURE(cudaMemsetAsync(d, 0, 4, cudaStreamLegacy));
    DURING_CAPTURE(cudaStreamWaitEvent(stream, outside, 0));
    DURING_CAPTURE(fork_for_good(d, stream, other, event));
    DURING_CAPTURE((cudaEventRecord(event, stream), cudaEventQuery(event)));
    SHOW(cudaEventQuery(event));
}

int main() {
    int *d;
    cudaStream_t stream, other;
    cudaEvent_t event;
    MUST(cudaMalloc((void **)&d, 16));
    MUST(cudaStreamCreate(&stream));
    MUST(cudaStreamCreate(&other));
    MUST(cudaEventCreate(&event));
    by_hand(d, stream);
    by_capture(d, stream, other, event);
    misuse(d, stream, other, event);
}
