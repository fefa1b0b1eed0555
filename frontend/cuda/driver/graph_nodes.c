/* What a node does: giving an operation to a new node, to an old one, or to its twin in an executable graph. */
#include <stdlib.h>

#include "frontend/cuda/driver/memory.h"
#include "frontend/cuda/driver/module.h"

static CUresult describe_allocation(struct driver *driver, CUDA_MEM_ALLOC_NODE_PARAMS *params,
                                    struct operation *operation)
{
    struct buffer *buffer;
    TRY(pool_allocate(driver, NULL, params->bytesize, &buffer));
    buffer->is_freed = true;
    operation->address = params->dptr = buffer->object.handle;
    return CUDA_SUCCESS;
}

/* `params` points to what the call for that type takes. */
static CUresult describe(struct driver *driver, CUgraphNodeType type, const void *params, struct operation *operation)
{
    *operation = (struct operation){.type = type};
    REQUIRE(params || type == CU_GRAPH_NODE_TYPE_EMPTY, CUDA_ERROR_INVALID_VALUE);
    switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return plan_kernel(driver, params, false, operation);
    case CU_GRAPH_NODE_TYPE_MEMCPY: return plan_copy(driver, params, operation);
    case CU_GRAPH_NODE_TYPE_MEMSET: return plan_fill(driver, params, operation);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: return describe_allocation(driver, (void *)params, operation);
    case CU_GRAPH_NODE_TYPE_EMPTY: return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_HOST:
        operation->host.function = ((const CUDA_HOST_NODE_PARAMS *)params)->fn;
        operation->host.data = ((const CUDA_HOST_NODE_PARAMS *)params)->userData;
        return operation->host.function ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
        operation->address = *(const CUdeviceptr *)params;
        return buffer_at(driver, operation->address) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    case CU_GRAPH_NODE_TYPE_GRAPH:
        operation->graph = (CUgraph)params;
        return IS_LIVE(driver, GRAPH, params) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    default:
        operation->event = (CUevent)params;
        return IS_LIVE(driver, EVENT, params) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    }
}

static CUresult add_node(CU_NEW_NODE, CUgraphNodeType type, const void *params)
{
    ENTER(NEED_HEALTH);
    REQUIRE(node && IS_LIVE(driver, GRAPH, graph) && (after || !count), CUDA_ERROR_INVALID_VALUE);
    for (size_t i = 0; i < count; i++)
        REQUIRE(graph_has(driver, graph, after[i]), CUDA_ERROR_INVALID_VALUE);
    struct operation operation;
    CUresult result = describe(driver, type, params, &operation);
    if (!result && !(*node = graph_add(driver, graph, &operation, &(struct node_list){(CUgraphNode *)after, count})))
        result = CUDA_ERROR_OUT_OF_MEMORY;
    free(operation.bytes);
    return result;
}

static CUresult change(struct driver *driver, CUgraphNode node, CUgraphNodeType type, const void *params)
{
    REQUIRE(node->operation.type == type, CUDA_ERROR_INVALID_VALUE);
    struct operation operation;
    CUresult result = describe(driver, type, params, &operation);
    if (type == CU_GRAPH_NODE_TYPE_KERNEL)
        operation.kernel.is_cooperative = node->operation.kernel.is_cooperative;
    if (!result && !node_set_operation(driver, node, &operation))
        result = CUDA_ERROR_OUT_OF_MEMORY;
    free(operation.bytes);
    return result;
}

static CUresult change_node(CUgraphNode node, CUgraphNodeType type, const void *params)
{
    ENTER(NEED_HEALTH);
    REQUIRE(IS_LIVE(driver, NODE, node), CUDA_ERROR_INVALID_VALUE);
    return change(driver, node, type, params);
}

static CUresult change_twin(CUgraphExec exec, CUgraphNode node, CUgraphNodeType type, const void *params)
{
    ENTER(NEED_HEALTH);
    REQUIRE(IS_LIVE(driver, EXEC, exec) && IS_LIVE(driver, NODE, node), CUDA_ERROR_INVALID_VALUE);
    /* A twin is at its original's index, unless nodes have been destroyed since. */
    const struct node_list *twins = &exec->graph->nodes;
    for (size_t i = node->index; i < twins->count; i++)
        if (twins->items[i]->original_id == node->object.id)
            return change(driver, twins->items[i], type, params);
    return CUDA_ERROR_INVALID_VALUE;
}

/* Contexts share the device, so the one that some of these calls take changes nothing. */
#define NODE_CALLS(Name, TYPE, Params, ...)                                                                         \
    CUresult cuGraphAdd##Name##Node(CU_NEW_NODE, const Params *params __VA_ARGS__)                                  \
    {                                                                                                               \
        return add_node(node, graph, after, count, CU_GRAPH_NODE_TYPE_##TYPE, params);                              \
    }                                                                                                               \
    CUresult cuGraph##Name##NodeSetParams(CUgraphNode node, const Params *params)                                   \
    {                                                                                                               \
        return change_node(node, CU_GRAPH_NODE_TYPE_##TYPE, params);                                                \
    }                                                                                                               \
    CUresult cuGraphExec##Name##NodeSetParams(CUgraphExec exec, CUgraphNode node, const Params *params __VA_ARGS__) \
    {                                                                                                               \
        return change_twin(exec, node, CU_GRAPH_NODE_TYPE_##TYPE, params);                                          \
    }
NODE_CALLS(Kernel, KERNEL, CUDA_KERNEL_NODE_PARAMS, )
NODE_CALLS(Host, HOST, CUDA_HOST_NODE_PARAMS, )
NODE_CALLS(Memcpy, MEMCPY, CUDA_MEMCPY3D, , CUcontext context __attribute__((unused)))
NODE_CALLS(Memset, MEMSET, CUDA_MEMSET_NODE_PARAMS, , CUcontext context __attribute__((unused)))

CUresult cuGraphAddEmptyNode(CU_NEW_NODE)
{
    return add_node(node, graph, after, count, CU_GRAPH_NODE_TYPE_EMPTY, NULL);
}

CUresult cuGraphAddChildGraphNode(CU_NEW_NODE, CUgraph child)
{
    return add_node(node, graph, after, count, CU_GRAPH_NODE_TYPE_GRAPH, child);
}

CUresult cuGraphAddEventRecordNode(CU_NEW_NODE, CUevent event)
{
    return add_node(node, graph, after, count, CU_GRAPH_NODE_TYPE_EVENT_RECORD, event);
}

CUresult cuGraphAddEventWaitNode(CU_NEW_NODE, CUevent event)
{
    return add_node(node, graph, after, count, CU_GRAPH_NODE_TYPE_WAIT_EVENT, event);
}

CUresult cuGraphAddMemAllocNode(CU_NEW_NODE, CUDA_MEM_ALLOC_NODE_PARAMS *params)
{
    return add_node(node, graph, after, count, CU_GRAPH_NODE_TYPE_MEM_ALLOC, params);
}

CUresult cuGraphAddMemFreeNode(CU_NEW_NODE, CUdeviceptr address)
{
    return add_node(node, graph, after, count, CU_GRAPH_NODE_TYPE_MEM_FREE, &address);
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *params)
{
    ENTER(NEED_INIT);
    REQUIRE(params && IS_LIVE(driver, NODE, node) && node->operation.type == CU_GRAPH_NODE_TYPE_KERNEL,
            CUDA_ERROR_INVALID_VALUE);
    const struct operation *operation = &node->operation;
    const struct function_record *function = function_find(driver, operation->kernel.function);
    REQUIRE(function, CUDA_ERROR_INVALID_HANDLE);
    const struct kernel_info *info = kernel_info(function->kernel);
    REQUIRE(node->arguments || (node->arguments = calloc(info->param_count + 1, sizeof *node->arguments)),
            CUDA_ERROR_OUT_OF_MEMORY);
    for (uint32_t i = 0; i < info->param_count; i++)
        node->arguments[i] = (char *)operation->bytes + info->params[i].offset;
    struct dim3 grid = operation->kernel.grid, block = operation->kernel.block;
    *params = (CUDA_KERNEL_NODE_PARAMS){operation->kernel.function,
                                        grid.x,
                                        grid.y,
                                        grid.z,
                                        block.x,
                                        block.y,
                                        block.z,
                                        .sharedMemBytes = operation->kernel.shared_bytes,
                                        .kernelParams = node->arguments};
    return CUDA_SUCCESS;
}
