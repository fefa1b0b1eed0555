/* Graphs. Their handles, and most of their parameters, are the driver's. */
#include "frontend/cuda/runtime/runtime.h"

static status describe_kernel(const struct cudaKernelNodeParams *params, CUDA_KERNEL_NODE_PARAMS *described)
{
    REQUIRE(params, cudaErrorInvalidValue);
    dim3 grid = params->gridDim, block = params->blockDim;
    *described = (CUDA_KERNEL_NODE_PARAMS){NULL,
                                           grid.x,
                                           grid.y,
                                           grid.z,
                                           block.x,
                                           block.y,
                                           block.z,
                                           params->sharedMemBytes,
                                           params->kernelParams,
                                           .extra = params->extra};
    return find_function(params->func, &described->func);
}

static status get_kernel_params(cudaGraphNode_t node, struct cudaKernelNodeParams *params)
{
    CUDA_KERNEL_NODE_PARAMS found;
    REQUIRE(params, cudaErrorInvalidValue);
    TRY(cuGraphKernelNodeGetParams(node, &found));
    *params = (struct cudaKernelNodeParams){(void *)kernel_of_function(found.func),
                                            {found.gridDimX, found.gridDimY, found.gridDimZ},
                                            {found.blockDimX, found.blockDimY, found.blockDimZ},
                                            found.sharedMemBytes,
                                            found.kernelParams,
                                            found.extra};
    return params->func ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

static status describe_fill(const struct cudaMemsetParams *params, CUDA_MEMSET_NODE_PARAMS *described)
{
    REQUIRE(params, cudaErrorInvalidValue);
    *described = (CUDA_MEMSET_NODE_PARAMS){as_address(params->dst), params->pitch, params->value,
                                           params->elementSize,     params->width, params->height};
    return cudaSuccess;
}

static status describe_call(const struct cudaHostNodeParams *params, CUDA_HOST_NODE_PARAMS *described)
{
    REQUIRE(params, cudaErrorInvalidValue);
    *described = (CUDA_HOST_NODE_PARAMS){params->fn, params->userData};
    return cudaSuccess;
}

static CUcontext current_context(void)
{
    CUcontext context = NULL;
    cuCtxGetCurrent(&context);
    return context;
}

/* The expression may use `described`, which is the driver's form of the parameter `params`. */
#define DEFINE_NODE_CALL(name, parameters, Described, describe, expression) \
    cudaError_t name parameters                                             \
    {                                                                       \
        Described described;                                                \
        status result = runtime_start();                                    \
        result = result ? result : describe(params, &described);            \
        return runtime_note(result ? result : (status)(expression));        \
    }

/* The last argument is what the driver's calls take after the parameters. */
#define NODE_CALLS(Name, Params, Described, describe, ...)                                                           \
    DEFINE_NODE_CALL(cudaGraphAdd##Name##Node, (CUDA_NEW_NODE, const struct Params *params), Described, describe,    \
                     cuGraphAdd##Name##Node(node, graph, after, count, &described __VA_ARGS__))                      \
    DEFINE_NODE_CALL(cudaGraph##Name##NodeSetParams, (cudaGraphNode_t node, const struct Params *params), Described, \
                     describe, cuGraph##Name##NodeSetParams(node, &described))                                       \
    DEFINE_NODE_CALL(cudaGraphExec##Name##NodeSetParams, (CUDA_EXEC_NODE, const struct Params *params), Described,   \
                     describe, cuGraphExec##Name##NodeSetParams(exec, node, &described __VA_ARGS__))

NODE_CALLS(Kernel, cudaKernelNodeParams, CUDA_KERNEL_NODE_PARAMS, describe_kernel, )
NODE_CALLS(Host, cudaHostNodeParams, CUDA_HOST_NODE_PARAMS, describe_call, )
NODE_CALLS(Memcpy, cudaMemcpy3DParms, CUDA_MEMCPY3D, describe_copy, , current_context())
NODE_CALLS(Memset, cudaMemsetParams, CUDA_MEMSET_NODE_PARAMS, describe_fill, , current_context())

cudaError_t cudaGraphAddMemcpyNode1D(CUDA_NEW_NODE, void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    const struct cudaMemcpy3DParms copy = plane_copy(to, 0, from, 0, size, 1, kind);
    return cudaGraphAddMemcpyNode(node, graph, after, count, &copy);
}

// clang-format off
DEFINE_CALL(cudaGraphCreate, (cudaGraph_t *graph, uint32_t flags), cuGraphCreate(graph, flags))
DEFINE_CALL(cudaGraphDestroy, (cudaGraph_t graph), cuGraphDestroy(graph))
DEFINE_CALL(cudaGraphClone, (cudaGraph_t *clone, cudaGraph_t graph), cuGraphClone(clone, graph))
DEFINE_CALL(cudaGraphAddEmptyNode, (CUDA_NEW_NODE), cuGraphAddEmptyNode(node, graph, after, count))
DEFINE_CALL(cudaGraphAddChildGraphNode, (CUDA_NEW_NODE, cudaGraph_t child),
            cuGraphAddChildGraphNode(node, graph, after, count, child))
DEFINE_CALL(cudaGraphAddEventRecordNode, (CUDA_NEW_NODE, cudaEvent_t event),
            cuGraphAddEventRecordNode(node, graph, after, count, event))
DEFINE_CALL(cudaGraphAddEventWaitNode, (CUDA_NEW_NODE, cudaEvent_t event),
            cuGraphAddEventWaitNode(node, graph, after, count, event))
DEFINE_CALL(cudaGraphAddMemAllocNode, (CUDA_NEW_NODE, struct cudaMemAllocNodeParams *params),
            cuGraphAddMemAllocNode(node, graph, after, count, (CUDA_MEM_ALLOC_NODE_PARAMS *)params))
DEFINE_CALL(cudaGraphAddMemFreeNode, (CUDA_NEW_NODE, void *pointer),
            cuGraphAddMemFreeNode(node, graph, after, count, as_address(pointer)))
DEFINE_CALL(cudaGraphAddDependencies, (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                       const cudaGraphEdgeData *edges, size_t count),
            cuGraphAddDependencies(graph, from, to, (const CUgraphEdgeData *)edges, count))
DEFINE_CALL(cudaGraphRemoveDependencies, (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                          const cudaGraphEdgeData *edges, size_t count),
            cuGraphRemoveDependencies(graph, from, to, (const CUgraphEdgeData *)edges, count))
DEFINE_CALL(cudaGraphDestroyNode, (cudaGraphNode_t node), cuGraphDestroyNode(node))
DEFINE_CALL(cudaGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count),
            cuGraphGetNodes(graph, nodes, count))
DEFINE_CALL(cudaGraphGetRootNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count),
            cuGraphGetRootNodes(graph, nodes, count))
DEFINE_CALL(cudaGraphGetEdges,
            (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, cudaGraphEdgeData *edges, size_t *count),
            cuGraphGetEdges(graph, from, to, (CUgraphEdgeData *)edges, count))
DEFINE_CALL(cudaGraphNodeGetType, (cudaGraphNode_t node, enum cudaGraphNodeType *type),
            cuGraphNodeGetType(node, (CUgraphNodeType *)type))
DEFINE_CALL(cudaGraphNodeGetDependencies,
            (cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *edges, size_t *count),
            cuGraphNodeGetDependencies(node, nodes, (CUgraphEdgeData *)edges, count))
DEFINE_CALL(cudaGraphKernelNodeGetParams, (cudaGraphNode_t node, struct cudaKernelNodeParams *params),
            get_kernel_params(node, params))
DEFINE_CALL(cudaGraphInstantiate, (cudaGraphExec_t *exec, cudaGraph_t graph, unsigned long long flags),
            cuGraphInstantiate(exec, graph, flags))
DEFINE_CALL(cudaGraphInstantiateWithFlags, (cudaGraphExec_t *exec, cudaGraph_t graph, unsigned long long flags),
            cuGraphInstantiate(exec, graph, flags))
DEFINE_CALL(cudaGraphExecDestroy, (cudaGraphExec_t exec), cuGraphExecDestroy(exec))
DEFINE_CALL(cudaGraphExecUpdate, (cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *outcome),
            cuGraphExecUpdate(exec, graph, (CUgraphExecUpdateResultInfo *)outcome))
// clang-format on
