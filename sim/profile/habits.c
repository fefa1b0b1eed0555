/* A habit says what share of each instruction's cost is waste, and which of its stalls would go with that share. */
#include "sim/profile/habits.h"

#include <math.h>

#include "isa/bits.h"
#include "sim/profile/cures.h"
#include "sim/profile/estimate.h"

#define ONLY(stall) (1U << STALL_##stall)
#define QUEUES (ONLY(memory_queue) | ONLY(shared_queue))
#define ARITHMETIC (ONLY(issued) | ONLY(dependency) | ONLY(pipe) | ONLY(registers) | ONLY(branch))
#define MEMORY_PARTS ((1U << PART_ALU) - 1)
#define SM_CORE (((1U << PART_COUNT) - 1) & ~MEMORY_PARTS)

static const double LEAST_IDLE = 0.15;    /* a kernel loses this share of its lanes to bounds checks and last steps */
static const double LEAST_WASTE = 0.3;    /* below this an access is as good as it usually gets */
static const double HALF_CURABLE = 0.5;   /* for what a rewrite lessens but seldom removes */
static const double MOSTLY_CURABLE = 0.8; /* for what has a much cheaper form */
static const double WAIT_CURABLE = 0.3;   /* for a wait, which can only be overlapped with other work */
static const double NOTABLE_LINE = 0.2;   /* of the worst line's cost */

enum { MAX_OTHER_LINES = 4 };

typedef double waste_of(const struct kernel_profile *kernel, const struct profiled_instruction *instruction);

struct habit {
    const char *kind;
    waste_of *waste;
    describer *describe;
    uint32_t parts;               /* a bit for each whose work shrinks */
    uint32_t stalls, half_stalls; /* a bit per reason; a latency shortens but never goes, so it counts half */
};

static double waste_beyond(uint64_t needed, uint64_t used)
{
    double waste = used ? 1 - ratio(needed, used) : 0;
    return waste >= LEAST_WASTE ? waste : 0;
}

static double scattered_loads(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    (void)kernel;
    const uint64_t *count = instruction->tally.counters;
    return waste_beyond(count[CTR_global_load_ideal_sectors], count[CTR_global_load_sectors]);
}

static double scattered_stores(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    (void)kernel;
    const uint64_t *count = instruction->tally.counters;
    return waste_beyond(count[CTR_global_store_ideal_sectors], count[CTR_global_store_sectors]);
}

static double conflicts(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    (void)kernel;
    const uint64_t *count = instruction->tally.counters;
    return waste_beyond(count[CTR_shared_passes] - count[CTR_shared_conflicts], count[CTR_shared_passes]);
}

/* Warps queue for each other at an L2 slice, even if no two lanes of a warp meet. */
static double contention(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    const uint64_t *count = instruction->tally.counters;
    double lanes = (double)count[CTR_thread_instructions], in_warp = ratio(count[CTR_atomic_collisions], lanes);
    bool is_hot = count[CTR_global_atomic_requests] && kernel->metrics.busy[PART_L2] >= SATURATED;
    return fmax(in_warp >= LEAST_WASTE ? in_warp : 0, is_hot ? MOSTLY_CURABLE : 0);
}

static double local_accesses(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    (void)kernel;
    return instruction->tally.counters[CTR_local_requests] != 0;
}

static double varied_constants(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    (void)kernel;
    const uint64_t *count = instruction->tally.counters;
    return waste_beyond(count[CTR_constant_requests], count[CTR_constant_passes]);
}

static double diverged_lanes(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    const uint64_t *count = instruction->tally.counters;
    double lanes = (double)count[CTR_warp_instructions] * (double)kernel->config.warp_size * block_fill(kernel);
    bool diverged = kernel->in_code.counters[CTR_divergent_branches] && lanes > 0 && idle_lanes(kernel) >= LEAST_IDLE;
    return diverged ? MOSTLY_CURABLE * fmax(1 - ratio(count[CTR_thread_instructions], lanes), 0) : 0;
}

static double unfilled_lanes(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    (void)instruction;
    return 1 - block_fill(kernel);
}

static double double_precision(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    const struct unit_config *units = kernel->config.units;
    return instruction->is_fp64 ? fmax(1 - ratio(units[UNIT_FP64].lanes, units[UNIT_FP32].lanes), 0) : 0;
}

static double divisions(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    (void)kernel;
    return instruction->kind == KIND_DIVIDE ? MOSTLY_CURABLE : 0;
}

static double special_functions(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    (void)kernel;
    return instruction->kind == KIND_SFU ? HALF_CURABLE : 0;
}

static double any_wait(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    (void)kernel, (void)instruction;
    return WAIT_CURABLE;
}

static double barriers_and_fences(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    (void)kernel;
    return instruction->kind == KIND_BARRIER || instruction->kind == KIND_FENCE ? HALF_CURABLE : 0;
}

static double load_waits(const struct kernel_profile *kernel, const struct profiled_instruction *instruction)
{
    (void)kernel;
    return instruction->tally.counters[CTR_global_load_requests] ? WAIT_CURABLE : 0;
}

static const struct habit habits[HABIT_COUNT] = {
    [HABIT_LOADS] = {"uncoalesced_loads", scattered_loads, describe_uncoalesced, MEMORY_PARTS, QUEUES, ONLY(memory)},
    [HABIT_STORES] = {"uncoalesced_stores", scattered_stores, describe_uncoalesced, MEMORY_PARTS, QUEUES, 0},
    [HABIT_CONFLICTS] = {"bank_conflicts", conflicts, describe_conflicts, MEMORY_PARTS, QUEUES | ONLY(shared), 0},
    [HABIT_ATOMICS] = {"atomic_collisions", contention, describe_atomics, MEMORY_PARTS,
                       QUEUES | ONLY(memory) | ONLY(shared), 0},
    [HABIT_LOCAL] = {"local_memory", local_accesses, describe_local, MEMORY_PARTS | SM_CORE, QUEUES,
                     ONLY(memory) | ONLY(issued)},
    [HABIT_CONSTANTS] = {"constant_reads", varied_constants, describe_constants, 0, ONLY(constant), 0},
    [HABIT_DIVERGENCE] = {"divergence", diverged_lanes, describe_divergence, SM_CORE, ARITHMETIC, 0},
    [HABIT_PARTIAL_WARPS] = {"partial_warps", unfilled_lanes, describe_partial_warps, SM_CORE, ARITHMETIC, 0},
    [HABIT_FP64] = {"fp64", double_precision, describe_fp64, SM_CORE, ONLY(pipe), ONLY(dependency)},
    [HABIT_DIVISION] = {"division", divisions, describe_division, SM_CORE, ARITHMETIC, 0},
    [HABIT_SFU] = {"sfu", special_functions, describe_sfu, SM_CORE, ONLY(pipe), ONLY(dependency)},
    [HABIT_BARRIERS] = {"barriers", barriers_and_fences, describe_barriers, 0, ONLY(barrier), 0},
    [HABIT_FENCES] = {"fences", barriers_and_fences, describe_fences, 0, ONLY(fence), 0},
    [HABIT_LOAD_LATENCY] = {"memory_latency", load_waits, describe_load_latency, 0, ONLY(memory), 0},
    [HABIT_DEPENDENCIES] = {"dependencies", any_wait, describe_dependencies, 0, ONLY(dependency), 0},
};

struct assessment {
    const struct kernel_profile *kernel;
    const struct habit *habit;
};

static double cycles_in(const struct tally *tally, uint32_t reasons)
{
    double cycles = 0;
    FOR_EACH_BIT (stall, reasons)
        cycles += (double)tally->stalls[stall];
    return cycles;
}

static double removable_cycles(struct assessment of, const struct profiled_instruction *instruction)
{
    const struct tally *tally = &instruction->tally;
    return of.habit->waste(of.kernel, instruction) *
           (cycles_in(tally, of.habit->stalls) + cycles_in(tally, of.habit->half_stalls) / 2);
}

/* For choosing among lines. An access can hold up others without stalling itself, so its traffic counts too.
 * Idle lanes are the fault of the branch that parted them, not of the code that they sit out. */
static double blame_of(struct assessment of, const struct profiled_instruction *instruction)
{
    const struct tally *tally = &instruction->tally;
    if (of.habit == &habits[HABIT_DIVERGENCE])
        return (double)tally->counters[CTR_divergent_branches];
    double traffic = (double)(sectors_touched(tally) + tally->counters[CTR_shared_passes] +
                              tally->counters[CTR_atomic_collisions] + tally->counters[CTR_machine_instructions]);
    return removable_cycles(of, instruction) +
           (of.habit->parts ? of.habit->waste(of.kernel, instruction) * traffic : 0);
}

static double blame_of_line(struct assessment of, const struct profiled_line *line)
{
    double blame = 0;
    for (uint32_t i = 0; i < line->code.count; i++)
        blame += blame_of(of, line->code.items[i]);
    return blame;
}

static const struct profiled_line *worst_line(struct assessment of)
{
    const struct profiled_line *worst = NULL;
    double most = 0;
    for (uint32_t i = 0; i < of.kernel->lines.count; i++) {
        double blame = blame_of_line(of, &of.kernel->lines.items[i]);
        worst = blame > most ? &of.kernel->lines.items[i] : worst;
        most = fmax(most, blame);
    }
    return worst;
}

static const struct profiled_instruction *worst_instruction(struct assessment of, const struct profiled_line *line)
{
    const struct profiled_instruction *worst = line->code.items[0];
    for (uint32_t i = 1; i < line->code.count; i++)
        if (blame_of(of, line->code.items[i]) > blame_of(of, worst))
            worst = line->code.items[i];
    return worst;
}

static void name_other_lines(struct assessment of, struct finding *finding)
{
    double notable = NOTABLE_LINE * blame_of_line(of, finding->line);
    struct row names = {""};
    uint32_t found = 0;
    for (const struct profiled_line *line = of.kernel->lines.items;
         line < of.kernel->lines.items + of.kernel->lines.count; line++)
        if (line != finding->line && blame_of_line(of, line) >= notable && found++ < MAX_OTHER_LINES)
            row_add(&names, ", ", "%s", line_label(of.kernel, line).text);
    if (found > MAX_OTHER_LINES)
        row_add(&names, " ", "and %u more", found - MAX_OTHER_LINES);
    if (found)
        row_add(&finding->cure, " ", "Also at %s.", names.text);
}

void habit_assess(const struct kernel_profile *kernel, enum habit_id id, struct finding *finding)
{
    const struct habit *habit = &habits[id];
    struct assessment of = {kernel, habit};
    *finding = (struct finding){.kind = habit->kind, .line = worst_line(of)};
    if (!finding->line)
        return;
    struct relief relief = {0};
    double stalls = 0;
    for (uint32_t pc = 0; pc < kernel->code.count; pc++) {
        const struct profiled_instruction *instruction = &kernel->code.items[pc];
        double waste = habit->waste(kernel, instruction);
        relief.cycles += removable_cycles(of, instruction);
        stalls += waste > 0 ? cycles_in(&instruction->tally, (habit->stalls | habit->half_stalls) & ~ONLY(issued)) : 0;
        relief_add(&relief, &kernel->config, instruction, waste, habit->parts);
    }
    finding->saving = relief_saving(kernel, &relief);
    relief_shares(kernel, &relief, finding->relieved);
    habit->describe(kernel, worst_instruction(of, finding->line), finding);
    if (id == HABIT_PARTIAL_WARPS) {
        finding->line = NULL;
        return;
    }
    /* A share far below the saving would only confuse: the harm then shows as other instructions' stalls. */
    double stall_share = ratio(stalls, stalled_cycles(&kernel->in_code));
    if (id != HABIT_DIVERGENCE && stall_share >= finding->saving / 2)
        row_add(&finding->problem, ", ", "%.0f%% of stalls", 100 * stall_share);
    name_other_lines(of, finding);
}
