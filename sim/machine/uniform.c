/* Finds the values that are the same in all of a wavefront's lanes, and the work that a scalar unit can do on them. */
#include "isa/image.h"
#include "sim/machine/passes.h"

/* Each pass can only find more that varies; after this many, what is left is rare and costs only accuracy. */
enum { MAX_PASSES = 16 };

struct analysis {
    struct lowering *lowering;
    bool *block_diverges;  /* only some of the lanes may run it */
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
            if (next != blocks[branch].meeting && !analysis->block_diverges[next]) {
                analysis->block_diverges[next] = true;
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
        const struct node *node = &lowering->nodes[i];
        uint32_t block = flow->block_of[i];
        if (node->dropped)
            continue;
        bool varies = node_varies(lowering, node);
        if (varies && kind_of(node->instruction) == KIND_BRANCH && !flow->blocks[block].leaves_early &&
            !analysis->branch_followed[block]) {
            mark_divergent_region(analysis, block);
            changed = true;
        }
        for (uint32_t j = 0; j < node->instruction->result_count; j++) {
            uint32_t id = value_of(lowering, node->instruction->operands[j]);
            struct value *result = id == FOLDED ? NULL : &lowering->values.items[id];
            if (result && !result->varies && (varies || (analysis->block_diverges[block] && result->definitions > 1)))
                changed = result->varies = true;
        }
    }
    return changed;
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

void find_scalar_work(struct lowering *lowering)
{
    uint32_t blocks = lowering->routine->flow.block_count;
    struct analysis analysis = {lowering, ARENA_NEW(lowering->arena, bool, blocks),
                                ARENA_NEW(lowering->arena, bool, blocks),
                                ARENA_NEW(lowering->arena, uint32_t, blocks + 1)};
    for (uint32_t pass = 0; pass < MAX_PASSES && spread_variation(&analysis); pass++)
        continue;
    for (struct node *node = lowering->nodes; node < lowering->nodes + lowering->routine->function->code.count;
         node++) {
        node->is_scalar = !node->dropped && suits_scalar_unit(lowering, node);
        for (uint32_t j = 0; node->is_scalar && j < node->instruction->result_count; j++) {
            uint32_t result = value_of(lowering, node->instruction->operands[j]);
            if (result != FOLDED)
                lowering->values.items[result].words = 0;
        }
    }
}
