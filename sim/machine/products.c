/* A matrix product becomes steps of the tensor unit, each of which adds to at most four registers. */
#include "isa/bits.h"
#include "isa/matrix.h"
#include "sim/machine/passes.h"

enum { SUMS_PER_STEP = 4, FACTORS_PER_STEP = MAX_MACHINE_SOURCES - SUMS_PER_STEP - 1, MAX_FACTORS = 16 };

/* In multiply-adds of f16 for each of 32 lanes. The unit takes as many bits of any narrower type in the same time;
 * f64 was measured on an H100. */
static uint32_t work_of(const struct instruction *instruction)
{
    uint32_t sixteenths = instruction->second_type == TYPE_f64 ? 16 * 16 : type_bits(instruction->second_type);
    return matrix_multiply_adds(instruction->matrix) * sixteenths / 16 / 32;
}

/* In the same measure. */
static uint32_t overhead_of(const struct config *config, const struct instruction *instruction)
{
    const struct unit_config *unit = &config->units[UNIT_TENSOR];
    uint64_t pipes = min_u64(config->pipes[unit->pipe], config->schedulers);
    uint64_t work = config->tensor_overhead * unit->lanes * config->alu_clock_ratio / pipes / config->warp_size;
    return kind_of(instruction) == KIND_WARPGROUP ? 0 : min_u64(work, INT16_MAX / 2);
}

static void read_operand(const struct lowering *lowering, struct machine_instruction *step, struct operand operand)
{
    uint32_t value = value_of(lowering, operand);
    if (value != FOLDED)
        step->sources[step->source_count++] = value;
}

/* The registers of A and B, and any metadata. */
static uint32_t list_factors(const struct instruction *instruction, struct operand factors[MAX_FACTORS])
{
    const struct matrix_form *form = instruction->matrix;
    uint32_t count = 0;
    for (const struct fragment *part = &form->parts[MATRIX_A]; part <= &form->parts[MATRIX_B]; part++) {
        uint32_t used = part->is_descriptor ? 0 : is_quad_product(form) ? part->registers : distinct_registers(part);
        for (uint32_t i = 0; i < used; i++)
            factors[count++] = instruction->operands[part->first + i];
    }
    if (form->is_sparse)
        factors[count++] = instruction->operands[form->parts[MATRIX_C].first + form->parts[MATRIX_C].registers];
    return count;
}

/* A step after the first for the same sums goes on from their partial values. */
void expand_product(struct lowering *lowering, uint32_t index)
{
    const struct instruction *instruction = lowering->nodes[index].instruction;
    const struct fragment *c = &instruction->matrix->parts[MATRIX_C], *d = &instruction->matrix->parts[MATRIX_D];
    struct operand factors[MAX_FACTORS];
    uint32_t factor_count = list_factors(instruction, factors);
    uint32_t groups = divide_up(max_u64(c->registers, d->registers), SUMS_PER_STEP);
    uint32_t steps = round_up(max_u64(divide_up(factor_count, FACTORS_PER_STEP), 1), groups);
    for (uint32_t s = 0; s < steps; s++) {
        struct machine_instruction *step = LIST_ADD(lowering->arena, lowering->code);
        const struct fragment *start = s < groups ? c : d;
        uint32_t group = s % groups;
        *step = (struct machine_instruction){.pc = lowering->routine->first_pc + index,
                                             .unit = UNIT_TENSOR,
                                             .repeats = (uint16_t)(divide_up(work_of(instruction), steps) - 1 +
                                                                   overhead_of(lowering->config, instruction))};
        for (uint32_t i = s * factor_count / steps; i < (s + 1) * factor_count / steps; i++)
            read_operand(lowering, step, factors[i]);
        for (uint32_t i = group * start->registers / groups; i < (group + 1) * start->registers / groups; i++)
            read_operand(lowering, step, instruction->operands[start->first + i]);
        read_operand(lowering, step, instruction->guard);
        for (uint32_t i = group * d->registers / groups; i < (group + 1) * d->registers / groups; i++)
            if (value_of(lowering, instruction->operands[i]) != FOLDED)
                step->results[step->result_count++] = value_of(lowering, instruction->operands[i]);
    }
}
