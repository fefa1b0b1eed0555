/* The passes, in order, and the number of registers that they work to. */
#include "isa/bits.h"
#include "sim/config/occupancy.h"
#include "sim/machine/passes.h"

enum {
    SPARE_REGISTERS = 4,  /* a stack pointer, and what alignment wastes */
    CALL_REGISTERS = 8,   /* a call's arguments and return address */
    ROOM_TO_SCHEDULE = 2, /* what an assembler gives up warps for, beyond its needs */
    ROOM_TO_REMAKE = 6,   /* what it makes values again for */
    USUAL_REGISTERS = 40, /* below this, it does not trouble to */
    FEWEST_WORDS = 8,     /* below this, no spill leaves room for an instruction's operands */
    MAX_SPILL_ROUNDS = 4,
    SCHEDULING_PASSES = 2,
};

const char *const unit_names[UNIT_COUNT] = {"fp32",   "int",    "multiply", "shift",    "convert", "fp64",    "sfu",
                                            "tensor", "scalar", "memory",   "constant", "shuffle", "control", "fence"};

static uint32_t number_accesses(struct machine *machine, struct machine_instruction *code, uint32_t count)
{
    uint32_t accesses = 0;
    for (struct machine_instruction *instruction = code; instruction < code + count; instruction++) {
        if (instruction->unit != UNIT_MEMORY && instruction->unit != UNIT_CONSTANT)
            continue;
        machine->sites[instruction->pc].unit = instruction->unit;
        machine->sites[instruction->pc].access = instruction->access = (uint16_t)accesses++;
    }
    return accesses;
}

static void expand_region(struct lowering *lowering, uint32_t first, uint32_t end)
{
    struct span span = {.node = first, .turns = 1, .first = lowering->code.count};
    if (!first)
        expand_prologue(lowering);
    for (uint32_t index = first; index < end; index++)
        expand_node(lowering, index);
    span.count = lowering->code.count - span.first;
    if (!span.count)
        return;
    struct machine *machine = lowering->machine;
    balance_pipes(lowering, lowering->code.items + span.first, span.count);
    uint32_t accesses = number_accesses(machine, lowering->code.items + span.first, span.count);
    machine->most_accesses = max_u64(machine->most_accesses, accesses);
    *LIST_ADD(lowering->arena, lowering->spans) = span;
    if (!lowering->routine->function->is_debug)
        unroll_loop(lowering);
}

static void expand_routine(struct lowering *lowering)
{
    const struct function *function = lowering->routine->function;
    lowering->nodes = ARENA_NEW(lowering->arena, struct node, function->code.count + 1);
    for (uint32_t i = 0; i < function->rolled_loops.count; i++)
        lowering->nodes[function->rolled_loops.items[i]].keeps_rolled = true;
    fold_moves(lowering);
    fuse_pairs(lowering);
    find_variation(lowering);
    if (lowering->config->scalar_unit || lowering->config->uniform_datapath)
        find_scalar_work(lowering);
    if (!function->is_debug)
        merge_accesses(lowering);
    form_regions(lowering);
    for (uint32_t first = 0, end; first < function->code.count; first = end) {
        end = site_at(lowering, first)->region_end - lowering->routine->first_pc;
        expand_region(lowering, first, end);
    }
}

static void publish_routine(const struct lowering *lowering)
{
    struct machine *machine = lowering->machine;
    for (const struct span *span = lowering->spans.items; span < lowering->spans.items + lowering->spans.count;
         span++) {
        struct machine_site *site = site_at(lowering, span->node);
        struct machine_run run = {machine->code.count + span->first, span->count};
        if (site->loop)
            machine->loops.items[site->loop - 1].turns[span->turns - 1] = run;
        if (span->turns == 1) {
            site->first = run.first;
            site->count = run.count;
        }
    }
    for (uint32_t i = 0; i < lowering->code.count; i++)
        *LIST_ADD(lowering->arena, machine->code) = lowering->code.items[i];
}

static struct liveness lighten(struct lowering *lowering, uint32_t most_words)
{
    struct liveness liveness = find_lifetimes(lowering);
    bool is_changed = liveness.peak_weight > most_words && !lowering->routine->function->is_debug &&
                      spill_values(lowering, &liveness, most_words, false);
    return is_changed ? find_lifetimes(lowering) : liveness;
}

/* Returns the words that it keeps in registers. */
static uint32_t finish_routine(struct lowering *lowering, struct liveness liveness, uint32_t most_words, bool may_spill)
{
    for (uint32_t round = 0; may_spill && round < MAX_SPILL_ROUNDS && liveness.peak_weight > most_words &&
                             spill_values(lowering, &liveness, most_words, true);
         round++)
        liveness = find_lifetimes(lowering);
    for (uint32_t pass = 0; pass < SCHEDULING_PASSES; pass++) {
        bool may_go_further = schedule_spans(lowering, &liveness, most_words, pass == 0);
        liveness = find_lifetimes(lowering);
        if (!may_go_further)
            break;
    }
    allocate_registers(lowering, liveness.registers);
    publish_routine(lowering);
    return liveness.peak_weight;
}

static uint32_t register_limit(const struct config *config, const struct function *kernel, uint32_t most_registers)
{
    uint32_t limit = min_u64(most_registers, config->max_thread_registers);
    if (kernel->max_registers)
        limit = min_u64(limit, kernel->max_registers);
    if (!kernel->max_threads || kernel->max_threads > config->max_block_threads ||
        kernel->min_blocks > config->max_blocks)
        return limit;
    uint32_t budget = occupancy_register_budget(config, kernel->max_threads, max_u64(kernel->min_blocks, 1));
    return budget ? min_u64(limit, budget) : limit;
}

/* The most registers that let as many warps be resident as `registers` does. */
static uint32_t same_occupancy(const struct config *config, uint32_t registers)
{
    uint64_t warps = config->register_count / round_up(registers * config->warp_size, config->register_unit);
    warps = min_u64(warps - warps % config->register_warp_unit, config->max_warps);
    uint64_t for_warp = config->register_count / max_u64(warps, 1);
    return max_u64((for_warp - for_warp % config->register_unit) / config->warp_size, registers);
}

struct machine *machine_build(struct arena *arena, const struct program *program, const struct config *config,
                              uint32_t most_registers)
{
    const struct function *kernel = program->routines.items[0].function;
    struct machine *machine = ARENA_NEW(arena, struct machine, 1);
    struct lowering *lowerings = ARENA_NEW(arena, struct lowering, program->routines.count);
    struct liveness *unscheduled = ARENA_NEW(arena, struct liveness, program->routines.count);
    uint32_t spare = SPARE_REGISTERS + (program->routines.count > 1 ? CALL_REGISTERS : 0), needed = 0, used = 0;
    uint32_t limit = register_limit(config, kernel, most_registers), known = kernel->assembled_registers;
    uint32_t wanted = min_u64(limit, known                ? known
                                     : kernel->min_blocks ? limit
                                                          : same_occupancy(config, USUAL_REGISTERS));
    machine->program = program;
    machine->sites = ARENA_NEW(arena, struct machine_site, program->size);
    for (uint32_t r = 0; r < program->routines.count; r++) {
        lowerings[r] = (struct lowering){arena, config, &program->routines.items[r], .machine = machine};
        expand_routine(&lowerings[r]);
        unscheduled[r] =
            lighten(&lowerings[r], max_u64(wanted, spare + ROOM_TO_REMAKE + FEWEST_WORDS) - spare - ROOM_TO_REMAKE);
        needed = max_u64(needed, unscheduled[r].peak_weight + spare);
    }
    /* A count from NVIDIA's assembler is also proof that so many are enough. */
    uint32_t target = min_u64(limit, known                ? known
                                     : kernel->min_blocks ? limit
                                                          : same_occupancy(config, needed + ROOM_TO_SCHEDULE));
    bool may_spill = !known || known >= limit;
    uint32_t most_words = max_u64(target, spare + FEWEST_WORDS) - spare;
    for (uint32_t r = 0; r < program->routines.count; r++)
        used = max_u64(used, finish_routine(&lowerings[r], unscheduled[r], most_words, may_spill) + spare);
    machine->registers = known ? target : min_u64(used, target);
    return machine;
}
