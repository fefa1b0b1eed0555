/* Finds the values that are the same in all of a wavefront's lanes, and the work that a scalar unit can do on them. */
#include "isa/image.h"
#include "sim/machine/passes.h"

/* Each pass can only find more that varies; after this many, what is left is rare and costs only accuracy. */
enum { MAX_PASSES = 16 };

struct analysis {
    struct lowering *lowering;
    bool *branch_followed; /* by block */
    uint32_t *pending;
};

static bool varies_by_itself(const struct instruction *instruction)
{
    for (uint32_t i = 0; i < source_count(instruction); i++) {
        const struct operand *source = source_of(instruction, i);
        if (source->kind == OPERAND_SPECIAL && special_info[source->index].variance == VARIES_BY_LANE)
            return true;
    }
    if (kind_of(instruction) == KIND_LOAD && !uses_image(instruction))
        return instruction->space != SPACE_CONST && instruction->space != SPACE_PARAM &&
               !modifier_of(instruction, GROUP_READ_ONLY);
    return kind_of(instruction) >= KIND_LOAD && kind_of(instruction) != KIND_BRANCH;
}

static bool node_varies(const struct lowering *lowering, const struct node *node)
{
    for (uint32_t i = 0; i < node->source_count; i++)
        if (lowering->values.items[node->sources[i]].varies)
            return true;
    return !lowering->routine->function->is_kernel || is_call_parameter(lowering, node->instruction) ||
           varies_by_itself(node->instruction);
}

/* Marks the blocks between a branch and its meeting. One that is marked already has had its own successors seen to. */
static void mark_divergent_region(struct analysis *analysis, uint32_t branch)
{
    const struct basic_block *blocks = analysis->lowering->routine->flow.blocks;
    uint32_t count = 0;
    analysis->branch_followed[branch] = true;
    analysis->pending[count++] = branch;
    while (count) {
        const index_list *successors = &blocks[analysis->pending[--count]].successors;
        for (uint32_t i = 0; i < successors->count; i++) {
            uint32_t next = successors->items[i];
            if (next != blocks[branch].meeting && !analysis->lowering->block_diverges[next]) {
                analysis->lowering->block_diverges[next] = true;
                analysis->pending[count++] = next;
            }
        }
    }
}

/* A value that is written in several places differs between lanes as soon as they may skip one of them. */
static bool spread_variation(struct analysis *analysis)
{
    struct lowering *lowering = analysis->lowering;
    const struct flow *flow = &lowering->routine->flow;
    bool changed = false;
    for (uint32_t i = 0; i < lowering->routine->function->code.count; i++) {
        struct node *node = &lowering->nodes[i];
        uint32_t block = flow->block_of[i];
        if (node->dropped)
            continue;
        bool varies = node->varies = node_varies(lowering, node);
        if (varies && kind_of(node->instruction) == KIND_BRANCH && !flow->blocks[block].leaves_early &&
            !analysis->branch_followed[block]) {
            mark_divergent_region(analysis, block);
            changed = true;
        }
        for (uint32_t j = 0; j < node->instruction->result_count; j++) {
            uint32_t id = value_of(lowering, node->instruction->operands[j]);
            struct value *result = id == FOLDED ? NULL : &lowering->values.items[id];
            if (result && !result->varies && (varies || (lowering->block_diverges[block] && result->definitions > 1)))
                changed = result->varies = true;
        }
    }
    return changed;
}

void find_variation(struct lowering *lowering)
{
    uint32_t blocks = lowering->routine->flow.block_count;
    struct analysis analysis = {lowering, ARENA_NEW(lowering->arena, bool, blocks),
                                ARENA_NEW(lowering->arena, uint32_t, blocks + 1)};
    lowering->block_diverges = ARENA_NEW(lowering->arena, bool, blocks);
    for (uint32_t pass = 0; pass < MAX_PASSES && spread_variation(&analysis); pass++)
        continue;
}

/* Lane masks live in scalar registers, so logic on predicates is always scalar. The unit has no float arithmetic. */
static bool suits_scalar_unit(const struct lowering *lowering, const struct node *node)
{
    const struct instruction *instruction = node->instruction;
    enum op_kind kind = kind_of(instruction);
    if (instruction->type == TYPE_pred && kind <= KIND_MOVE)
        return !node->is_fused;
    uint32_t result = instruction->result_count ? value_of(lowering, instruction->operands[0]) : FOLDED;
    if (result == FOLDED || lowering->values.items[result].varies)
        return false;
    return kind == KIND_LOAD || kind == KIND_MOVE || kind <= KIND_SHIFT ||
           (kind == KIND_COMPARE && !type_is_float(instruction->type));
}

/* Its registers belong to the warp, so it can only work while all lanes are together. Constants are the exception:
 * the assembler loads them where it can. */
static bool suits_uniform_datapath(const struct lowering *lowering, uint32_t index, const bool *in_lanes)
{
    const struct node *node = &lowering->nodes[index];
    const struct instruction *instruction = node->instruction;
    enum op_kind kind = kind_of(instruction);
    if (node->varies || !instruction->result_count || instruction->type == TYPE_pred || reads_clock(instruction))
        return false;
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        uint32_t result = value_of(lowering, instruction->operands[i]);
        if (result != FOLDED && (in_lanes[result] || lowering->values.items[result].varies))
            return false;
    }
    for (uint32_t i = 0; i < node->source_count; i++)
        if (in_lanes[node->sources[i]])
            return false;
    if (node->source_count && lowering->block_diverges[lowering->routine->flow.block_of[index]])
        return false;
    return kind == KIND_MOVE || kind <= KIND_SHIFT ||
           (instruction->op == OP_ld && (instruction->space == SPACE_PARAM || instruction->space == SPACE_CONST));
}

/* A value that any vector instruction writes is in the lanes, and so is all that is made from it. */
static bool narrow_scalar_work(struct lowering *lowering, bool *in_lanes)
{
    bool changed = false;
    for (uint32_t i = 0; i < lowering->routine->function->code.count; i++) {
        struct node *node = &lowering->nodes[i];
        if (node->dropped)
            continue;
        node->is_scalar = lowering->config->scalar_unit ? suits_scalar_unit(lowering, node)
                                                        : suits_uniform_datapath(lowering, i, in_lanes);
        for (uint32_t j = 0; !node->is_scalar && j < node->instruction->result_count; j++) {
            uint32_t result = value_of(lowering, node->instruction->operands[j]);
            if (result != FOLDED && !in_lanes[result])
                changed = in_lanes[result] = true;
        }
    }
    return changed;
}

/* A global access takes its address and its data from the lanes' own registers. */
static void keep_accesses_in_lanes(const struct lowering *lowering, bool *in_lanes)
{
    for (const struct node *node = lowering->nodes; node < lowering->nodes + lowering->routine->function->code.count;
         node++) {
        enum space space = node->instruction->space;
        if (!has_address(node->instruction) || (space != SPACE_GLOBAL && space != SPACE_GENERIC))
            continue;
        for (uint32_t i = 0; i < node->source_count; i++)
            in_lanes[node->sources[i]] = true;
    }
}

void find_scalar_work(struct lowering *lowering)
{
    bool *in_lanes = ARENA_NEW(lowering->arena, bool, lowering->values.count);
    if (!lowering->config->scalar_unit)
        keep_accesses_in_lanes(lowering, in_lanes);
    for (uint32_t pass = 0; pass < MAX_PASSES && narrow_scalar_work(lowering, in_lanes); pass++)
        continue;
    for (uint32_t v = 0; v < lowering->values.count; v++)
        if (!in_lanes[v])
            lowering->values.items[v].words = 0;
}
