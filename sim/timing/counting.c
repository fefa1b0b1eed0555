/* The counters that depend on the PTX alone, kept per instruction. Most follow from how often, and with how many lanes,
 * each stretch has run; only instructions with a guard or a choice are observed. */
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

/* `warps` and `lanes` are those that the guard has let through. */
static void count_work(uint64_t *counters, const struct instruction *instruction, uint64_t warps, uint64_t lanes)
{
    switch (kind_of(instruction)) {
    case KIND_FLOAT:
        counters[instruction->type == TYPE_f64 ? CTR_fp64_operations : CTR_fp32_operations] +=
            float_operations(instruction) * lanes;
        break;
    case KIND_WARPGROUP:
    case KIND_MATRIX:
        counters[CTR_tensor_operations] += 2 * matrix_multiply_adds(instruction->matrix) / LANES * lanes;
        break;
    case KIND_BARRIER: counters[CTR_barriers] += warps; break;
    default: break;
    }
}

static void count_observed(void *context, const struct instruction_event *event)
{
    (void)context;
    uint64_t *counters = model_of(event)->tallies[event->pc].counters;
    if (kind_of(event->op->instruction) == KIND_BRANCH) {
        counters[CTR_branches]++;
        counters[CTR_divergent_branches] += diverges(event);
    } else {
        count_work(counters, event->op->instruction, event->enabled != 0, count_lanes(event->enabled));
    }
}

static bool watches(void *context, const struct instruction *instruction)
{
    (void)context;
    enum op_kind kind = kind_of(instruction);
    bool is_counted = kind == KIND_FLOAT || kind == KIND_WARPGROUP || kind == KIND_MATRIX || kind == KIND_BARRIER ||
                      kind == KIND_BRANCH;
    return (is_counted && is_guarded(instruction)) || instruction->op == OP_brx;
}

const struct observer counting_observer = {.watches = watches, .instruction = count_observed};

void count_from_stretches(const struct program *program, struct tally *tallies)
{
    const struct site *sites = program->sites;
    for (uint32_t pc = 0; pc < program->size; pc++) {
        uint64_t *counters = tallies[pc].counters;
        if (!is_guarded(sites[pc].instruction))
            count_work(counters, sites[pc].instruction, counters[CTR_warp_instructions],
                       counters[CTR_thread_instructions]);
        if (pc + 1 < sites[pc].stretch_end) {
            tallies[pc + 1].counters[CTR_warp_instructions] += counters[CTR_warp_instructions];
            tallies[pc + 1].counters[CTR_thread_instructions] += counters[CTR_thread_instructions];
        }
    }
}
