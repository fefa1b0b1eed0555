/* What validate must cope with: floats, pointers in buffers, variables, atomics and the heap.
 * Its argument scales the input. */
#include <cstdio>
#include <cstdlib>

struct Node {
    Node *next;
    float value;
};

__constant__ float offset = 0.25f;
__device__ float total;

extern "C" __global__ void curve(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = __sinf(x[i]) * x[i] + offset;
}

extern "C" __global__ void chain(Node *nodes, const float *y, int n)
{
    int i = threadIdx.x;
    nodes[i].next = i + 1 < n ? &nodes[i + 1] : nullptr;
    nodes[i].value = y[i];
}

extern "C" __global__ void walk(Node *const *head)
{
    for (const Node *node = *head; node; node = node->next)
        total += node->value;
}

extern "C" __global__ void tickets(unsigned *counter, unsigned *drawn)
{
    drawn[blockIdx.x] = atomicAdd(counter, 1);
}

extern "C" __global__ void borrow(int **place)
{
    *place = (int *)malloc(sizeof(int));
    **place = 7;
}

template <class T> static T *allocate(int count)
{
    T *memory;
    cudaMalloc(&memory, count * sizeof(T));
    return memory;
}

int main(int argc, char **argv)
{
    const int n = 64;
    float *x, sum = 0;
    cudaMallocManaged(&x, n * sizeof *x);
    for (int i = 0; i < n; i++)
        x[i] = i * (argc > 1 ? atof(argv[1]) : 1);
    float *y = allocate<float>(n);
    Node *nodes = allocate<Node>(n), **head = allocate<Node *>(1);
    cudaMemcpy(head, &nodes, sizeof nodes, cudaMemcpyHostToDevice);
    curve<<<2, 32>>>(x, y, n);
    chain<<<1, n>>>(nodes, y, n);
    walk<<<1, 1>>>(head);
    tickets<<<n, 1>>>(allocate<unsigned>(n), (unsigned *)y);
    borrow<<<1, 1>>>(allocate<int *>(1));
    cudaError_t error = cudaMemcpyFromSymbol(&sum, total, sizeof sum);
    printf("%a\n", sum);
    return error != cudaSuccess;
}
