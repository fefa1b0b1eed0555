/* The counters that depend on the PTX alone, kept per instruction. */
#include "isa/matrix.h"
#include "sim/timing/model.h"

static uint32_t float_operations(const struct instruction *instruction)
{
    uint32_t elements = type_is_pair(instruction->type) ? 2 : 1;
    switch (instruction->op) {
    case OP_fma:
    case OP_fmad: return 2 * elements;
    case OP_fadd:
    case OP_fsub:
    case OP_fused_add:
    case OP_fused_sub:
    case OP_fused_nadd:
    case OP_fused_nsub:
    case OP_fmul_scaled:
    case OP_fmul_keeping:
    case OP_fmul: return elements;
    default: return 0;
    }
}

static bool diverges(const struct instruction_event *event)
{
    if (event->enabled && event->enabled != event->active)
        return true;
    FOR_EACH_BIT (lane, event->op->instruction->op == OP_brx ? event->enabled : 0)
        if (event_operand(event, 0, lane) != event_operand(event, 0, lowest_bit(event->enabled)))
            return true;
    return false;
}

static uint32_t lanes_in_mask(lanemask mask)
{
    return mask == ALL_LANES ? LANES : count_bits(mask);
}

static void count_instruction(void *context, const struct instruction_event *event)
{
    uint64_t *counters = ((struct model *)context)->tallies[event->pc].counters;
    const struct instruction *instruction = event->op->instruction;
    counters[CTR_warp_instructions]++;
    counters[CTR_thread_instructions] += lanes_in_mask(event->active);
    switch (kind_of(instruction)) {
    case KIND_FLOAT:
        counters[instruction->type == TYPE_f64 ? CTR_fp64_operations : CTR_fp32_operations] +=
            (uint64_t)float_operations(instruction) * lanes_in_mask(event->enabled);
        break;
    case KIND_BRANCH:
        counters[CTR_branches] += is_guarded(instruction) || instruction->op == OP_brx;
        counters[CTR_divergent_branches] += diverges(event);
        break;
    case KIND_WARPGROUP:
    case KIND_MATRIX:
        counters[CTR_tensor_operations] +=
            2 * matrix_multiply_adds(instruction->matrix) / LANES * lanes_in_mask(event->enabled);
        break;
    case KIND_BARRIER: counters[CTR_barriers] += event->enabled != 0; break;
    default: break;
    }
}

static bool watches(void *context, const struct instruction *instruction)
{
    (void)context, (void)instruction;
    return true;
}

struct observer counting_observer(struct model *model)
{
    return (struct observer){.context = model, .watches = watches, .instruction = count_instruction};
}
