/* The passes, in order. */
#include "isa/bits.h"
#include "sim/machine/passes.h"

/* A stack pointer and what alignment wastes; and what a call's arguments and return address take. */
enum { SPARE_REGISTERS = 4, CALL_REGISTERS = 8 };

const char *const unit_names[UNIT_COUNT] = {"fp32",   "int",    "multiply", "shift",    "convert", "fp64",    "sfu",
                                            "tensor", "scalar", "memory",   "constant", "shuffle", "control", "fence"};

static void number_accesses(struct machine *machine, struct machine_instruction *code, uint32_t count)
{
    uint32_t accesses = 0;
    for (struct machine_instruction *instruction = code; instruction < code + count; instruction++) {
        if (instruction->unit != UNIT_MEMORY && instruction->unit != UNIT_CONSTANT)
            continue;
        machine->sites[instruction->pc].unit = instruction->unit;
        machine->sites[instruction->pc].access = instruction->access = (uint8_t)accesses++;
    }
    machine->most_accesses = max_u64(machine->most_accesses, accesses);
}

static void lower_region(struct lowering *lowering, uint32_t first)
{
    struct machine *machine = lowering->machine;
    uint32_t first_pc = lowering->routine->first_pc, end = form_region(lowering, first);
    struct machine_site *sites = machine->sites + first_pc, *region = &sites[first];
    region->first = machine->code.count;
    for (uint32_t index = first; index < end; index++) {
        sites[index].region_start = first_pc + first;
        sites[index].region_end = first_pc + end;
        expand_node(lowering, index);
    }
    region->count = machine->code.count - region->first;
    if (!region->count)
        return;
    struct machine_instruction *code = machine->code.items + region->first;
    balance_pipes(lowering, code, region->count);
    schedule_region(lowering, code, region->count);
    number_accesses(machine, code, region->count);
}

/* A region's code belongs to the block in which it starts. */
static void lower_block(struct lowering *lowering, const struct basic_block *block)
{
    for (uint32_t index = block->first; index < block->end; index++)
        if (!lowering->machine->sites[lowering->routine->first_pc + index].region_end)
            lower_region(lowering, index);
}

static uint32_t lower_routine(struct lowering *lowering)
{
    const struct flow *flow = &lowering->routine->flow;
    uint32_t *block_start = ARENA_NEW(lowering->arena, uint32_t, flow->block_count + 1);
    lowering->nodes = ARENA_NEW(lowering->arena, struct node, lowering->routine->function->code.count);
    fold_moves(lowering);
    fuse_pairs(lowering);
    if (lowering->config->scalar_unit)
        find_scalar_work(lowering);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        lower_block(lowering, &flow->blocks[b]);
        block_start[b + 1] = lowering->machine->code.count - lowering->first_instruction;
    }
    return allocate_registers(lowering, block_start);
}

struct machine *machine_build(struct arena *arena, const struct program *program, const struct config *config)
{
    struct machine *machine = ARENA_NEW(arena, struct machine, 1);
    machine->program = program;
    machine->sites = ARENA_NEW(arena, struct machine_site, program->size);
    for (uint32_t r = 0; r < program->routines.count; r++) {
        struct lowering lowering = {arena, config, &program->routines.items[r], machine,
                                    .first_instruction = machine->code.count};
        machine->registers = max_u64(machine->registers, lower_routine(&lowering));
    }
    machine->registers += SPARE_REGISTERS + (program->routines.count > 1 ? CALL_REGISTERS : 0);
    return machine;
}
