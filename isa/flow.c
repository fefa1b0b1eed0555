#include "isa/flow.h"

void flow_limit_work(struct arena *arena, const struct flow *flow, uint64_t steps)
{
    enum { MAX_STEPS = 1 << 28 };
    if (steps > MAX_STEPS)
        arena_fail(
            arena, DIAG_UNSUPPORTED, flow->at,
            "this function's %u basic blocks are too tangled to analyse; split it, or nest its loops less deeply",
            flow->block_count);
}

static bool ends_block(const struct instruction *instruction)
{
    return kind_of(instruction) == KIND_BRANCH || kind_of(instruction) == KIND_LEAVE;
}

static void find_blocks(struct arena *arena, const struct function *function, struct flow *flow)
{
    uint32_t size = function->code.count;
    bool *starts = ARENA_NEW(arena, bool, size + 1);
    starts[0] = true;
    for (uint32_t i = 0; i < size; i++) {
        const struct instruction *instruction = &function->code.items[i];
        starts[i + 1] |= ends_block(instruction);
        for (uint32_t j = 0; j < instruction->operand_count; j++)
            if (instruction->operands[j].kind == OPERAND_LABEL)
                starts[instruction->operands[j].index] = true;
    }
    flow->block_of = ARENA_NEW(arena, uint32_t, size);
    for (uint32_t i = 0; i < size; i++) {
        flow->block_count += starts[i];
        flow->block_of[i] = flow->block_count - 1;
    }
    flow->blocks = ARENA_NEW(arena, struct basic_block, flow->block_count);
    for (uint32_t i = 0; i < size; i++) {
        if (starts[i])
            flow->blocks[flow->block_of[i]].first = i;
        flow->blocks[flow->block_of[i]].end = i + 1;
    }
}

static void connect_blocks(struct arena *arena, struct flow *flow, uint32_t from, uint32_t to)
{
    index_list *predecessors = &flow->blocks[to].predecessors;
    if (predecessors->count && predecessors->items[predecessors->count - 1] == from)
        return;
    *LIST_ADD(arena, *predecessors) = from;
    *LIST_ADD(arena, flow->blocks[from].successors) = to;
}

static const struct instruction *last_of(const struct function *function, const struct basic_block *block)
{
    return &function->code.items[block->end - 1];
}

static void find_edges(struct arena *arena, const struct function *function, struct flow *flow)
{
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const struct instruction *last = last_of(function, &flow->blocks[b]);
        for (uint32_t j = 0; j < last->operand_count; j++)
            if (last->operands[j].kind == OPERAND_LABEL)
                connect_blocks(arena, flow, b, flow->block_of[last->operands[j].index]);
        if (!ends_block(last) || is_guarded(last))
            connect_blocks(arena, flow, b, b + 1);
    }
}

static bool ends_thread(const struct function *function, const struct instruction *instruction)
{
    return kind_of(instruction) == KIND_LEAVE && (instruction->op != OP_ret || function->is_kernel);
}

/* The graph whose post-dominators we want. Node block_count is the way out. */
struct graph {
    uint32_t exit;
    index_list *successors, *predecessors;
    uint32_t *rank; /* post-order number from the exit, counting from 1; 0 if the exit cannot be reached */
    index_list order;
    uint64_t steps;
};

static void add_edge(struct arena *arena, struct graph *graph, uint32_t from, uint32_t to)
{
    *LIST_ADD(arena, graph->successors[from]) = to;
    *LIST_ADD(arena, graph->predecessors[to]) = from;
}

/* Follows a block that is only a jump, as debug builds have after every branch. */
static uint32_t skip_jump(const struct function *function, const struct flow *flow, uint32_t b)
{
    const struct basic_block *block = &flow->blocks[b];
    bool only_jumps = block->end - block->first == 1 && last_of(function, block)->op == OP_bra;
    return only_jumps && block->successors.count == 1 ? block->successors.items[0] : b;
}

static bool is_dead_end(const struct function *function, const struct flow *flow, uint32_t b)
{
    const struct basic_block *block = &flow->blocks[skip_jump(function, flow, b)];
    const struct instruction *last = last_of(function, block);
    return !is_guarded(last) && ends_thread(function, last) && (block->end - block->first == 1 || last->op == OP_trap);
}

/* Adds either the block's early exits or its other edges. */
static void add_edges(struct arena *arena, const struct function *function, struct flow *flow, struct graph *graph,
                      uint32_t b, bool early_exits)
{
    struct basic_block *block = &flow->blocks[b];
    const struct instruction *last = last_of(function, block);
    if (kind_of(last) == KIND_LEAVE && early_exits == (is_guarded(last) && ends_thread(function, last)))
        add_edge(arena, graph, b, graph->exit);
    for (uint32_t i = 0; i < block->successors.count; i++) {
        uint32_t to = block->successors.items[i];
        bool early = block->successors.count == 2 && is_dead_end(function, flow, to) &&
                     !is_dead_end(function, flow, block->successors.items[1 - i]);
        if (early == early_exits)
            add_edge(arena, graph, b, to);
        if (early) {
            block->leaves_early = true;
            block->meeting = skip_jump(function, flow, to);
        }
    }
}

static void rank_from_exit(struct arena *arena, struct graph *graph)
{
    uint32_t *stack = ARENA_NEW(arena, uint32_t, graph->exit + 1),
             *next_edge = ARENA_NEW(arena, uint32_t, graph->exit + 1);
    bool *seen = ARENA_NEW(arena, bool, graph->exit + 1);
    uint32_t depth = 0;
    graph->rank = ARENA_NEW(arena, uint32_t, graph->exit + 1);
    graph->order.count = 0;
    stack[depth++] = graph->exit;
    while (depth) {
        uint32_t node = stack[depth - 1];
        if (next_edge[node] < graph->predecessors[node].count) {
            uint32_t before = graph->predecessors[node].items[next_edge[node]++];
            if (!seen[before])
                stack[depth++] = before;
            seen[before] = true;
        } else {
            *LIST_ADD(arena, graph->order) = node;
            graph->rank[node] = graph->order.count;
            depth--;
        }
    }
}

static uint32_t common_dominator(struct graph *graph, const uint32_t *dominator, uint32_t a, uint32_t b)
{
    for (; a != b; graph->steps++) {
        if (graph->rank[a] < graph->rank[b])
            a = dominator[a];
        else
            b = dominator[b];
    }
    return a;
}

/* The iterative method of Cooper, Harvey and Kennedy, on the reversed graph. */
static uint32_t *post_dominators(struct arena *arena, const struct flow *flow, struct graph *graph)
{
    uint32_t *dominator = ARENA_NEW(arena, uint32_t, graph->exit + 1);
    for (uint32_t node = 0; node < graph->exit; node++)
        dominator[node] = NO_INDEX;
    dominator[graph->exit] = graph->exit;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = graph->order.count - 1; i-- > 0;) {
            uint32_t node = graph->order.items[i], best = NO_INDEX;
            for (uint32_t j = 0; j < graph->successors[node].count; j++) {
                uint32_t next = graph->successors[node].items[j];
                if (dominator[next] != NO_INDEX)
                    best = best == NO_INDEX ? next : common_dominator(graph, dominator, best, next);
            }
            flow_limit_work(arena, flow, ++graph->steps);
            changed |= dominator[node] != best;
            dominator[node] = best;
        }
    }
    return dominator;
}

static void find_meetings(struct arena *arena, const struct function *function, struct flow *flow)
{
    uint32_t count = flow->block_count;
    struct graph graph = {.exit = count};
    graph.successors = ARENA_NEW(arena, index_list, count + 1);
    graph.predecessors = ARENA_NEW(arena, index_list, count + 1);
    for (uint32_t b = 0; b < count; b++)
        add_edges(arena, function, flow, &graph, b, false);
    rank_from_exit(arena, &graph);
    /* A loop whose only ways out are early exits needs them after all. */
    for (uint32_t b = 0; b < count; b++)
        if (!graph.rank[b])
            add_edges(arena, function, flow, &graph, b, true);
    rank_from_exit(arena, &graph);
    const uint32_t *dominator = post_dominators(arena, flow, &graph);
    for (uint32_t b = 0; b < count; b++)
        if (!flow->blocks[b].leaves_early)
            flow->blocks[b].meeting = dominator[b] == graph.exit ? NO_INDEX : dominator[b];
}

struct flow flow_analyse(struct arena *arena, const struct function *function)
{
    struct flow flow = {.at = function->at};
    find_blocks(arena, function, &flow);
    find_edges(arena, function, &flow);
    find_meetings(arena, function, &flow);
    return flow;
}
