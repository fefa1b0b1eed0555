/* Joins stretches into the regions that are scheduled as one: across shuffles and votes, and across a short branch,
 * which an assembler replaces with a guard on each instruction that it would skip. Of the branches that are left,
 * those at which lanes may part get the instructions that bring them together again. */
#include "sim/machine/passes.h"

enum { MOST_PREDICATED = 7 };

/* It need not happen at its own time, and nothing but its registers waits for it. */
static bool is_plain(const struct instruction *instruction)
{
    return kind_of(instruction) <= KIND_STORE && !is_strong_access(instruction) && !reads_clock(instruction);
}

static bool is_exchange(const struct instruction *instruction)
{
    return kind_of(instruction) == KIND_COLLECTIVE && instruction->op != OP_bar_warp;
}

static bool is_short(const struct lowering *lowering, const struct basic_block *block)
{
    uint32_t length = 0;
    for (const struct node *node = &lowering->nodes[block->first]; node < &lowering->nodes[block->end]; node++) {
        if (!is_plain(node->instruction) || is_guarded(node->instruction) || kind_of(node->instruction) == KIND_DIVIDE)
            return false;
        length += !node->dropped;
    }
    return length <= MOST_PREDICATED;
}

/* Whether the block ends in a branch round the next one, and that one is short. */
static bool skips_short_block(const struct lowering *lowering, uint32_t b)
{
    const struct flow *flow = &lowering->routine->flow;
    const struct basic_block *block = &flow->blocks[b];
    const struct instruction *branch = lowering->nodes[block->end - 1].instruction;
    return branch->op == OP_bra && is_guarded(branch) && !block->leaves_early && block->meeting == b + 2 &&
           branch->operands[0].index == block[2].first && block[1].predecessors.count == 1 &&
           is_short(lowering, block + 1);
}

/* A chip with a scalar unit masks lanes there instead, and code for a debugger keeps its branches. */
static bool predicates_next_block(const struct lowering *lowering, uint32_t b)
{
    return !lowering->config->scalar_unit && !lowering->routine->function->is_debug && skips_short_block(lowering, b);
}

static void predicate(struct lowering *lowering, const struct basic_block *body)
{
    struct node *branch = &lowering->nodes[body->first - 1];
    branch->dropped = true;
    for (struct node *node = &lowering->nodes[body->first]; node < &lowering->nodes[body->end]; node++) {
        node->guard = branch->guard;
        add_source(lowering, node, node->guard);
    }
}

/* Whether the stretch holds only what may be executed early, and may be left unexecuted. */
static bool can_join(const struct lowering *lowering, uint32_t index)
{
    for (uint32_t end = stretch_end(lowering, index); index < end; index++) {
        const struct instruction *instruction = lowering->nodes[index].instruction;
        if (!is_plain(instruction) && !is_exchange(instruction) && kind_of(instruction) != KIND_BRANCH)
            return false;
    }
    return true;
}

/* `@p bra A; bra B; A:` is one branch, with the guard turned round. */
static bool is_other_way(const struct lowering *lowering, uint32_t index)
{
    const struct instruction *branch = lowering->nodes[index - 1].instruction,
                             *jump = lowering->nodes[index].instruction;
    const struct flow *flow = &lowering->routine->flow;
    return branch->op == OP_bra && is_guarded(branch) && branch->operands[0].index == index + 1 && jump->op == OP_bra &&
           !is_guarded(jump) && flow->blocks[flow->block_of[index]].predecessors.count == 1;
}

/* Returns where the region ends. */
static uint32_t form_region(struct lowering *lowering, uint32_t first)
{
    const struct flow *flow = &lowering->routine->flow;
    uint32_t end = stretch_end(lowering, first), size = lowering->routine->function->code.count;
    bool follows_body = false;
    while (end < size && stretch_end(lowering, end) - first <= MAX_STRETCH && can_join(lowering, end)) {
        const struct basic_block *next = &flow->blocks[flow->block_of[end]];
        if (is_other_way(lowering, end)) {
            lowering->nodes[end].dropped = true;
            return end + 1;
        }
        bool is_body = next->first == end && predicates_next_block(lowering, flow->block_of[end] - 1);
        bool is_join = follows_body && next->predecessors.count == 2;
        if (!is_body && !is_join && (next->first == end || !is_exchange(lowering->nodes[end - 1].instruction)))
            break;
        if (is_body && stretch_end(lowering, end) != next->end)
            break;
        if (is_body)
            predicate(lowering, next);
        follows_body = is_body;
        end = stretch_end(lowering, end);
    }
    return end;
}

static void find_loop_depths(struct lowering *lowering)
{
    uint32_t size = lowering->routine->function->code.count;
    for (uint32_t i = 0; i < size; i++) {
        const struct instruction *branch = lowering->nodes[i].instruction;
        if (branch->op != OP_bra || branch->operands[0].index > i)
            continue;
        lowering->nodes[branch->operands[0].index].loop_depth++;
        if (i + 1 < size)
            lowering->nodes[i + 1].loop_depth--;
    }
    for (uint32_t i = 1; i < size; i++)
        lowering->nodes[i].loop_depth += lowering->nodes[i - 1].loop_depth;
}

/* Branches that meet at one place share their markers. They go with the first, or after a loop that it leaves. */
static void mark_reconvergence(struct lowering *lowering)
{
    const struct flow *flow = &lowering->routine->flow;
    bool *is_marked = ARENA_NEW(lowering->arena, bool, flow->block_count);
    for (const struct basic_block *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
        struct node *branch = &lowering->nodes[block->end - 1];
        if (branch->dropped || !branch->varies || block->successors.count < 2 || block->leaves_early ||
            block->meeting == NO_INDEX || is_marked[block->meeting])
            continue;
        is_marked[block->meeting] = true;
        struct node *meeting = &lowering->nodes[flow->blocks[block->meeting].first];
        if (kind_of(meeting->instruction) == KIND_LEAVE && lowering->routine->function->is_kernel)
            continue;
        if (branch->loop_depth <= meeting->loop_depth)
            branch->markers += lowering->config->reconvergence_markers;
        else if (is_plain(meeting->instruction))
            meeting->markers += lowering->config->reconvergence_markers;
    }
}

void form_regions(struct lowering *lowering)
{
    uint32_t first_pc = lowering->routine->first_pc;
    for (uint32_t first = 0, end; first < lowering->routine->function->code.count; first = end) {
        end = form_region(lowering, first);
        for (uint32_t index = first; index < end; index++) {
            site_at(lowering, index)->region_start = first_pc + first;
            site_at(lowering, index)->region_end = first_pc + end;
        }
    }
    find_loop_depths(lowering);
    mark_reconvergence(lowering);
}
