/* Graphs as structures: their nodes and edges. */
#include <stdlib.h>
#include <string.h>

#include "frontend/cuda/driver/memory.h"

static bool node_list_has(const struct node_list *list, CUgraphNode node)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == node)
            return true;
    return false;
}

/* The room doubles whenever the count reaches a power of two. */
bool node_list_add(struct node_list *list, CUgraphNode node)
{
    if (!list->count || is_power_of_two(list->count)) {
        CUgraphNode *items = reallocarray(list->items, 2 * list->count + 1, sizeof *items);
        if (!items)
            return false;
        list->items = items;
    }
    list->items[list->count++] = node;
    return true;
}

bool node_list_merge(struct node_list *list, const struct node_list *more)
{
    const struct node_list before = *list;
    for (size_t i = 0; i < more->count; i++)
        if (!node_list_has(&(struct node_list){list->items, before.count}, more->items[i]) &&
            !node_list_add(list, more->items[i]))
            return false;
    return true;
}

static bool node_list_remove(struct node_list *list, CUgraphNode node)
{
    size_t kept = 0, count = list->count;
    for (size_t i = 0; i < count; i++)
        if (list->items[i] != node)
            list->items[kept++] = list->items[i];
    list->count = kept;
    return kept < count;
}

static void drop_operation(struct driver *driver, CUgraphNode node)
{
    const struct operation *operation = &node->operation;
    struct buffer *buffer =
        operation->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC ? buffer_at(driver, operation->address) : NULL;
    if (buffer && !--buffer->allocating_nodes && buffer->is_freed) {
        contexts_settle(driver);
        object_destroy(driver, buffer);
    }
    if (operation->type == CU_GRAPH_NODE_TYPE_GRAPH)
        object_destroy(driver, operation->graph);
    free(operation->bytes);
    free(node->arguments);
    node->arguments = NULL;
}

bool node_set_operation(struct driver *driver, CUgraphNode node, const struct operation *operation)
{
    struct operation copy;
    if (!operation_copy(&copy, operation))
        return false;
    if (copy.type == CU_GRAPH_NODE_TYPE_GRAPH) {
        if (!(copy.graph = graph_clone(driver, operation->graph)))
            return false;
        copy.graph->is_borrowed = true;
    }
    struct buffer *buffer = copy.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC ? buffer_at(driver, copy.address) : NULL;
    if (buffer)
        buffer->allocating_nodes++;
    drop_operation(driver, node);
    node->operation = copy;
    return true;
}

static void release_node(struct driver *driver, void *object)
{
    CUgraphNode node = object;
    drop_operation(driver, node);
    free(node->after.items);
}

CUgraphNode graph_add(struct driver *driver, CUgraph graph, const struct operation *operation,
                      const struct node_list *after)
{
    CUgraphNode node =
        object_create(driver, sizeof *node, (struct object){.kind = OBJECT_NODE, .release = release_node});
    if (!node)
        return NULL;
    node->graph = graph;
    node->index = graph->nodes.count;
    if (node_set_operation(driver, node, operation) && node_list_merge(&node->after, after) &&
        node_list_add(&graph->nodes, node))
        return node;
    object_destroy(driver, node);
    return NULL;
}

static void release_graph(struct driver *driver, void *object)
{
    CUgraph graph = object;
    for (size_t i = 0; i < graph->nodes.count; i++)
        object_destroy(driver, graph->nodes.items[i]);
    free(graph->nodes.items);
}

CUgraph graph_create(struct driver *driver)
{
    return object_create(driver, sizeof(struct CUgraph_st),
                         (struct object){.kind = OBJECT_GRAPH, .release = release_graph});
}

static bool copy_nodes(struct driver *driver, CUgraph clone, const struct node_list *nodes)
{
    for (size_t n = 0; n < nodes->count; n++) {
        CUgraphNode node = graph_add(driver, clone, &nodes->items[n]->operation, &(struct node_list){0});
        if (!node)
            return false;
        node->original_id = nodes->items[n]->object.id;
    }
    for (size_t n = 0; n < nodes->count; n++)
        for (size_t i = 0; i < nodes->items[n]->after.count; i++)
            if (!node_list_add(&clone->nodes.items[n]->after,
                               clone->nodes.items[nodes->items[n]->after.items[i]->index]))
                return false;
    return true;
}

CUgraph graph_clone(struct driver *driver, CUgraph graph)
{
    CUgraph clone = graph_create(driver);
    if (!clone || copy_nodes(driver, clone, &graph->nodes))
        return clone;
    object_destroy(driver, clone);
    return NULL;
}

bool graph_has(struct driver *driver, CUgraph graph, CUgraphNode node)
{
    return IS_LIVE(driver, NODE, node) && node->graph == graph;
}

#define ENTER_GRAPH(kind, handle) \
    ENTER(NEED_INIT);             \
    REQUIRE(IS_LIVE(driver, kind, handle), CUDA_ERROR_INVALID_VALUE)

CUresult cuGraphCreate(CUgraph *graph, uint32_t flags)
{
    ENTER(NEED_INIT);
    REQUIRE(graph && !flags, CUDA_ERROR_INVALID_VALUE);
    return (*graph = graph_create(driver)) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuGraphClone(CUgraph *clone, CUgraph graph)
{
    ENTER_GRAPH(GRAPH, graph);
    REQUIRE(clone, CUDA_ERROR_INVALID_VALUE);
    return (*clone = graph_clone(driver, graph)) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    ENTER_GRAPH(GRAPH, graph);
    REQUIRE(!graph->is_borrowed, CUDA_ERROR_ILLEGAL_STATE);
    object_destroy(driver, graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroyNode(CUgraphNode node)
{
    ENTER_GRAPH(NODE, node);
    struct node_list *nodes = &node->graph->nodes;
    REQUIRE(!node->graph->is_borrowed, CUDA_ERROR_ILLEGAL_STATE);
    node_list_remove(nodes, node);
    for (size_t n = 0; n < nodes->count; n++) {
        nodes->items[n]->index = n;
        node_list_remove(&nodes->items[n]->after, node);
    }
    object_destroy(driver, node);
    return CUDA_SUCCESS;
}

/* An edge's data can only let a kernel start earlier, so a plain edge honours it. */
CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                const CUgraphEdgeData *edges, size_t count)
{
    (void)edges;
    ENTER_GRAPH(GRAPH, graph);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(from && to && graph_has(driver, graph, from[i]) && graph_has(driver, graph, to[i]) &&
                    from[i] != to[i] && !node_list_has(&to[i]->after, from[i]),
                CUDA_ERROR_INVALID_VALUE);
        REQUIRE(node_list_add(&to[i]->after, from[i]), CUDA_ERROR_OUT_OF_MEMORY);
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *edges, size_t count)
{
    (void)edges;
    ENTER_GRAPH(GRAPH, graph);
    for (size_t i = 0; i < count; i++)
        REQUIRE(from && to && graph_has(driver, graph, to[i]) && node_list_remove(&to[i]->after, from[i]),
                CUDA_ERROR_INVALID_VALUE);
    return CUDA_SUCCESS;
}

/* Fills what a query asks for: with no room for items, only their count. */
struct answer {
    CUgraphNode *items;
    size_t room, count;
};

static struct answer begin_answer(CUgraphNode *items, CUgraphEdgeData *edges, const size_t *count)
{
    size_t room = items && count ? *count : 0;
    if (room)
        memset(items, 0, room * sizeof *items);
    if (room && edges)
        memset(edges, 0, room * sizeof *edges);
    return (struct answer){items, room, 0};
}

static void add_to_answer(struct answer *answer, CUgraphNode node)
{
    if (answer->count < answer->room)
        answer->items[answer->count] = node;
    answer->count += !answer->items || answer->count < answer->room;
}

static CUresult list_nodes(const struct node_list *list, bool only_roots, struct answer answer, size_t *count)
{
    for (size_t i = 0; i < list->count; i++)
        if (!only_roots || !list->items[i]->after.count)
            add_to_answer(&answer, list->items[i]);
    return GIVE(count, answer.count);
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    ENTER_GRAPH(GRAPH, graph);
    return list_nodes(&graph->nodes, false, begin_answer(nodes, NULL, count), count);
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    ENTER_GRAPH(GRAPH, graph);
    return list_nodes(&graph->nodes, true, begin_answer(nodes, NULL, count), count);
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode *nodes, CUgraphEdgeData *edges, size_t *count)
{
    ENTER_GRAPH(NODE, node);
    return list_nodes(&node->after, false, begin_answer(nodes, edges, count), count);
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, CUgraphEdgeData *edges, size_t *count)
{
    ENTER_GRAPH(GRAPH, graph);
    REQUIRE(!from == !to, CUDA_ERROR_INVALID_VALUE);
    struct answer sources = begin_answer(from, edges, count), targets = begin_answer(to, NULL, count);
    for (size_t n = 0; n < graph->nodes.count; n++) {
        CUgraphNode node = graph->nodes.items[n];
        for (size_t i = 0; i < node->after.count; i++) {
            add_to_answer(&sources, node->after.items[i]);
            add_to_answer(&targets, node);
        }
    }
    return GIVE(count, sources.count);
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
    ENTER_GRAPH(NODE, node);
    return GIVE(type, node->operation.type);
}
