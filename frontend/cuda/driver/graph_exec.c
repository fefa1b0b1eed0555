/* Executable graphs: a private copy of a graph, whose nodes become tasks at each launch. */
#include <stdlib.h>

#include "frontend/cuda/driver/work.h"

struct visit {
    CUgraphNode node; /* on the stack, at this depth */
    size_t edges_seen;
    bool is_open, is_done; /* of the node with this index */
    struct task *last;
};

static CUresult submit_node(struct driver *driver, CUgraphNode node, struct visit *visits, struct task *start)
{
    struct task **last = &visits[node->index].last;
    if (!node->after.count)
        *last = task_retain(start);
    for (size_t i = 0; i < node->after.count; i++)
        TRY(task_join(driver, last, visits[node->after.items[i]->index].last));
    return operation_submit(driver, &node->operation, last);
}

/* Depth first, with a stack of its own, since a captured chain can be very long. Without a driver it only looks for a
 * cycle. */
static CUresult visit_from(struct driver *driver, CUgraphNode first, struct visit *visits, struct task *start)
{
    size_t depth = 0;
    for (CUgraphNode next = first; next || depth;) {
        if (next && !visits[next->index].is_done) {
            REQUIRE(!visits[next->index].is_open, CUDA_ERROR_INVALID_VALUE);
            visits[next->index].is_open = true;
            visits[depth++].node = next;
        }
        if (!depth)
            break;
        CUgraphNode node = visits[depth - 1].node;
        struct visit *visit = &visits[node->index];
        next = visit->edges_seen < node->after.count ? node->after.items[visit->edges_seen++] : NULL;
        if (next)
            continue;
        if (driver)
            TRY(submit_node(driver, node, visits, start));
        visit->is_done = true;
        depth--;
    }
    return CUDA_SUCCESS;
}

CUresult graph_submit(struct driver *driver, CUgraph graph, struct task **last)
{
    struct visit *visits = calloc(graph->nodes.count + 1, sizeof *visits);
    REQUIRE(visits, CUDA_ERROR_OUT_OF_MEMORY);
    CUresult result = CUDA_SUCCESS;
    for (size_t n = 0; !result && n < graph->nodes.count; n++)
        result = visit_from(driver, graph->nodes.items[n], visits, *last);
    for (size_t n = 0; driver && n < graph->nodes.count; n++) {
        CUresult joined = task_join(driver, last, visits[n].last);
        result = result ? result : joined;
        task_release(visits[n].last);
    }
    free(visits);
    return result;
}

static void release_exec(struct driver *driver, void *object)
{
    CUgraphExec exec = object;
    task_release(exec->last_launch);
    if (exec->graph)
        object_destroy(driver, exec->graph);
}

CUresult cuGraphInstantiate(CUgraphExec *exec, CUgraph graph, unsigned long long flags)
{
    ENTER(NEED_HEALTH);
    REQUIRE(exec && IS_LIVE(driver, GRAPH, graph), CUDA_ERROR_INVALID_VALUE);
    if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)
        return REFUSE(driver, DIAG_UNSUPPORTED, "cuGraphInstantiate: a graph cannot be launched from device code");
    TRY(graph_submit(NULL, graph, &(struct task *){NULL}));
    *exec = object_create(driver, sizeof **exec, (struct object){.kind = OBJECT_EXEC, .release = release_exec});
    REQUIRE(*exec, CUDA_ERROR_OUT_OF_MEMORY);
    if (((*exec)->graph = graph_clone(driver, graph)))
        return CUDA_SUCCESS;
    object_destroy(driver, *exec);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuGraphExecDestroy(CUgraphExec exec)
{
    ENTER(NEED_INIT);
    REQUIRE(IS_LIVE(driver, EXEC, exec), CUDA_ERROR_INVALID_VALUE);
    object_destroy(driver, exec);
    return CUDA_SUCCESS;
}

static CUgraphExecUpdateResult compare_nodes(CUgraphNode old, CUgraphNode node)
{
    bool same_edges = old->after.count == node->after.count;
    for (size_t i = 0; same_edges && i < node->after.count; i++)
        same_edges = old->after.items[i]->index == node->after.items[i]->index;
    return !same_edges                                   ? CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED
           : old->operation.type != node->operation.type ? CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED
                                                         : CU_GRAPH_EXEC_UPDATE_SUCCESS;
}

CUresult cuGraphExecUpdate(CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo *outcome)
{
    ENTER(NEED_HEALTH);
    REQUIRE(outcome && IS_LIVE(driver, EXEC, exec) && IS_LIVE(driver, GRAPH, graph), CUDA_ERROR_INVALID_VALUE);
    const struct node_list *old = &exec->graph->nodes, *nodes = &graph->nodes;
    *outcome = (CUgraphExecUpdateResultInfo){.result = old->count == nodes->count
                                                           ? CU_GRAPH_EXEC_UPDATE_SUCCESS
                                                           : CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED};
    for (size_t n = 0; !outcome->result && n < nodes->count; n++)
        if ((outcome->result = compare_nodes(old->items[n], nodes->items[n])))
            outcome->errorNode = nodes->items[n];
    REQUIRE(!outcome->result, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    for (size_t n = 0; n < nodes->count; n++)
        REQUIRE(node_set_operation(driver, old->items[n], &nodes->items[n]->operation), CUDA_ERROR_OUT_OF_MEMORY);
    return CUDA_SUCCESS;
}
