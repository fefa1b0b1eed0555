/* First finds where the time goes: the launch itself, a saturated part, idle SMs or a latency.
 * Then asks whether a habit of the kernel, such as scattered accesses, explains it, since that is what a user can fix.
 */
#include "sim/report/bottleneck.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "isa/bits.h"
#include "sim/report/metrics.h"

static const double HALF = 0.5;
static const double WASTEFUL = 0.7;   /* less than this share of useful sectors or passes is worth naming */
static const double FULL_WARPS = 0.8; /* the same for lanes */

enum { SYMPTOM_SIZE = 128, SECTOR_BYTES = 32 };

struct evidence {
    const struct config *config;
    const struct launch_result *result;
    const uint64_t *count;
    struct metrics metrics;
};

/* The habits that can explain a busy part or a stall. */
enum suspect { SCATTER = 1, CONFLICTS = 2, COLLISIONS = 4, IDLE_LANES = 8, FEW_WARPS = 16, LOCAL = 32, ATOMICS = 64 };

struct hint {
    const char *advice;
    uint32_t suspects;
};

static const struct hint part_hints[PART_COUNT] = {
    [PART_DRAM] = {"move fewer bytes, or reuse them on the chip", SCATTER | LOCAL},
    [PART_L2] = {"reuse data in registers or shared memory", COLLISIONS | ATOMICS | SCATTER | LOCAL},
    [PART_LINK] = {"reuse data in registers or shared memory", SCATTER | LOCAL},
    [PART_LDST] = {"keep more values in registers, or make fewer, wider accesses",
                   CONFLICTS | COLLISIONS | SCATTER | LOCAL},
    [PART_ALU] = {"do less arithmetic", IDLE_LANES},
    [PART_INT] = {"simplify the integer and index arithmetic", IDLE_LANES},
    [PART_FP64] = {"use 32-bit floats where they are enough", IDLE_LANES},
    [PART_SFU] = {"use fewer divisions, roots and transcendentals", IDLE_LANES},
    [PART_TENSOR] = {"multiply narrower types, or smaller matrices", 0},
    [PART_ISSUE] = {"run fewer instructions", IDLE_LANES},
};

static const struct hint stall_hints[STALL_COUNT] = {
    [STALL_dependency] = {"give each thread independent work to overlap", IDLE_LANES | FEW_WARPS},
    [STALL_memory] = {"keep more independent loads in flight per thread", COLLISIONS | SCATTER | LOCAL | FEW_WARPS},
    [STALL_shared] = {"load several values before using the first", CONFLICTS | COLLISIONS | FEW_WARPS},
    [STALL_constant] = {"keep constant data small, with all lanes on one address", FEW_WARPS},
    [STALL_pipe] = {"spread the arithmetic between the memory accesses", IDLE_LANES},
    [STALL_memory_queue] = {"make fewer, wider accesses", COLLISIONS | SCATTER | LOCAL},
    [STALL_shared_queue] = {"keep more values in registers", CONFLICTS | COLLISIONS},
    [STALL_registers] = {"use fewer distinct operands per instruction", 0},
    [STALL_branch] = {"unroll loops and avoid short branches", IDLE_LANES | FEW_WARPS},
    [STALL_barrier] = {"use fewer barriers or smaller blocks", CONFLICTS | FEW_WARPS},
    [STALL_fence] = {"use fewer fences, or give each thread more work", COLLISIONS | SCATTER},
    [STALL_sleep] = {"sleep less", 0},
    [STALL_idle] = {"give each block more work, and all blocks as much", FEW_WARPS},
};

const char *part_advice(enum part part)
{
    return part_hints[part].advice;
}

PRINTF_LIKE(3, 4) static bool conclude(struct bottleneck *out, const char *kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    out->kind = kind;
    vsnprintf(out->sentence, sizeof out->sentence, format, args);
    va_end(args);
    return true;
}

static uint64_t memory_sectors(const uint64_t *count)
{
    return count[CTR_global_load_sectors] + count[CTR_global_store_sectors] + count[CTR_global_atomic_sectors] +
           count[CTR_local_sectors];
}

/* A shared-memory pass and a look-up of one line each take the load/store unit a cycle. */
static bool mostly_shared(const struct evidence *evidence)
{
    return evidence->count[CTR_shared_passes] * evidence->config->l1_line >
           memory_sectors(evidence->count) * SECTOR_BYTES;
}

static bool blame_conflicts(const struct evidence *evidence, const char *symptom, struct bottleneck *out)
{
    double wasted = ratio(evidence->count[CTR_shared_conflicts], evidence->count[CTR_shared_passes]);
    return 1 - wasted < WASTEFUL && mostly_shared(evidence) &&
           conclude(
               out, "bank_conflicts",
               "Bank conflicts cause %.0f%% of the shared-memory passes, and %s; pad the array or change the stride.",
               100 * wasted, symptom);
}

static bool blame_collisions(const struct evidence *evidence, const char *symptom, struct bottleneck *out)
{
    const uint64_t *count = evidence->count;
    double wasted = ratio(count[CTR_atomic_collisions], memory_sectors(count) + count[CTR_shared_passes]);
    return 1 - wasted < WASTEFUL &&
           conclude(out, "atomic_collisions",
                    "Atomics on the same address run one after another, and %s; combine values within the warp first.",
                    symptom);
}

static bool blame_global_atomics(const struct evidence *evidence, const char *symptom, struct bottleneck *out)
{
    return ratio(evidence->count[CTR_global_atomic_sectors], memory_sectors(evidence->count)) > HALF &&
           conclude(out, "atomic_collisions",
                    "Global atomics queue for the same addresses, and %s; gather each block's updates in shared memory "
                    "first.",
                    symptom);
}

static bool blame_scatter(const struct evidence *evidence, const char *symptom, struct bottleneck *out)
{
    const uint64_t *count = evidence->count;
    double loads = (double)count[CTR_global_load_sectors] - (double)count[CTR_global_load_ideal_sectors];
    double stores = (double)count[CTR_global_store_sectors] - (double)count[CTR_global_store_ideal_sectors];
    double efficiency = loads >= stores ? evidence->metrics.load_efficiency : evidence->metrics.store_efficiency;
    return 1 - ratio(loads + stores, memory_sectors(count)) < WASTEFUL &&
           conclude(
               out, "uncoalesced",
               "Uncoalesced global %s touch %.1f times the sectors that they need, and %s; let neighbouring threads "
               "use neighbouring addresses.",
               loads >= stores ? "loads" : "stores", ratio(1, efficiency), symptom);
}

static bool blame_local(const struct evidence *evidence, const char *symptom, struct bottleneck *out)
{
    double share = ratio(evidence->count[CTR_local_sectors], memory_sectors(evidence->count));
    return share > HALF && !mostly_shared(evidence) &&
           conclude(out, "local_memory",
                    "Local memory (spilled registers and per-thread arrays) makes %.0f%% of the traffic, and %s; keep "
                    "fewer values per thread.",
                    100 * share, symptom);
}

static bool blame_idle_lanes(const struct evidence *evidence, const char *symptom, struct bottleneck *out)
{
    uint64_t threads = dim3_volume(evidence->result->block), warp_size = evidence->config->warp_size;
    double active = evidence->metrics.lane_utilisation, filled = ratio(threads, round_up(threads, warp_size));
    if (active >= FULL_WARPS)
        return false;
    if (filled < ratio(active, filled))
        return conclude(
            out, "partial_warps",
            "Partly filled warps leave %.0f%% of the lanes idle, and %s; make the block a multiple of %" PRIu64
            " threads.",
            100 * (1 - filled), symptom, warp_size);
    return evidence->count[CTR_divergent_branches] &&
           conclude(
               out, "divergence",
               "Divergent branches leave %.0f%% of the lanes idle, and %s; let a warp's threads take the same path.",
               100 * (1 - active), symptom);
}

static bool blame_few_warps(const struct evidence *evidence, const char *symptom, struct bottleneck *out)
{
    static const char *const cures[LIMIT_COUNT] = {
        [LIMIT_WARPS] = "use smaller blocks",
        [LIMIT_BLOCKS] = "use larger blocks",
        [LIMIT_REGISTERS] = "use fewer registers per thread",
        [LIMIT_SHARED] = "use less shared memory per block",
    };
    const struct metrics *metrics = &evidence->metrics;
    enum occupancy_limit limit = evidence->result->occupancy.limit;
    double filled = ratio(metrics->grid_blocks, metrics->chip_blocks);
    if (filled < 1 && filled * metrics->theoretical_occupancy < HALF)
        return conclude(out, "small_grid",
                        "The grid is too small to fill the chip (%" PRIu64 " of %" PRIu64
                        " blocks), and %s; launch more threads.",
                        metrics->grid_blocks, metrics->chip_blocks, symptom);
    return metrics->theoretical_occupancy < HALF &&
           conclude(out, "low_occupancy", "Occupancy is only %.0f%%, limited by %s, and %s; %s.",
                    100 * metrics->theoretical_occupancy, limit_terms[limit].words, symptom, cures[limit]);
}

static bool blame_habit(const struct evidence *evidence, uint32_t suspects, const char *symptom, struct bottleneck *out)
{
    return ((suspects & CONFLICTS) && blame_conflicts(evidence, symptom, out)) ||
           ((suspects & COLLISIONS) && blame_collisions(evidence, symptom, out)) ||
           ((suspects & ATOMICS) && blame_global_atomics(evidence, symptom, out)) ||
           ((suspects & SCATTER) && blame_scatter(evidence, symptom, out)) ||
           ((suspects & LOCAL) && blame_local(evidence, symptom, out)) ||
           ((suspects & IDLE_LANES) && blame_idle_lanes(evidence, symptom, out)) ||
           ((suspects & FEW_WARPS) && blame_few_warps(evidence, symptom, out));
}

static bool blame_saturation(const struct evidence *evidence, bool chip_wide_only, struct bottleneck *out)
{
    enum part part = busiest_part(&evidence->metrics, chip_wide_only);
    double busy = evidence->metrics.busy[part];
    if (busy < SATURATED)
        return false;
    char symptom[SYMPTOM_SIZE];
    snprintf(symptom, sizeof symptom, "%s is busy %.0f%% of the time", part_terms[part].words, 100 * busy);
    bool busy_with_shared = part == PART_LDST && mostly_shared(evidence);
    return blame_habit(evidence, part_hints[part].suspects & ~(busy_with_shared ? SCATTER : 0), symptom, out) ||
           conclude(out, part_terms[part].name,
                    "The limit is the throughput of %s, which is busy %.0f%% of the time; %s.", part_terms[part].words,
                    100 * busy, part_advice(part));
}

static bool blame_overhead(const struct evidence *evidence, struct bottleneck *out)
{
    double share = 1 - ratio(evidence->metrics.working_cycles, evidence->count[CTR_cycles]);
    return share >= HALF &&
           conclude(out, "launch_overhead",
                    "The kernel is so short that launch overhead takes %.0f%% of the time; give each launch more work.",
                    100 * share);
}

static bool blame_idle_sms(const struct evidence *evidence, struct bottleneck *out)
{
    uint64_t blocks = evidence->metrics.grid_blocks, sms = evidence->config->sm_count;
    if (blocks <= HALF * sms)
        return conclude(out, "small_grid",
                        "The grid is too small to fill the chip: it has work for %" PRIu64 " of the %" PRIu64
                        " SMs; launch more blocks.",
                        blocks, sms);
    return conclude(out, "imbalance",
                    "On average only %.1f of the %" PRIu64
                    " SMs hold a block; spread the work evenly, over blocks that are neither very long nor very short.",
                    evidence->metrics.working_sms, sms);
}

static bool blame_stall(const struct evidence *evidence, struct bottleneck *out)
{
    const double *shares = evidence->metrics.stall_shares;
    enum stall worst = STALL_dependency;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        if (stall_hints[stall].advice && shares[stall] > shares[worst])
            worst = stall;
    char symptom[SYMPTOM_SIZE];
    snprintf(symptom, sizeof symptom, "schedulers lose %.0f%% of their cycles to \"%s\"", 100 * shares[worst],
             stall_info[worst].label);
    return blame_habit(evidence, stall_hints[worst].suspects, symptom, out) ||
           conclude(out, "stall", "No unit is saturated, but %s; %s.", symptom, stall_hints[worst].advice);
}

static bool blame_block_rate(const struct evidence *evidence, struct bottleneck *out)
{
    return evidence->result->outcome == DIAG_NONE && evidence->metrics.block_rate >= SATURATED &&
           conclude(out, "block_rate",
                    "Blocks end about as fast as the chip can start them; use fewer blocks, with more work in each.");
}

struct bottleneck bottleneck_find(const struct config *config, const struct launch_result *result)
{
    const uint64_t *count = result->total.counters;
    struct evidence evidence = {config, result, count, metrics_compute(config, result)};
    bool mostly_idle = evidence.metrics.working_sms <= HALF * config->sm_count;

    struct bottleneck found;
    if (!count[CTR_machine_instructions])
        conclude(&found, "none", "No instruction ran, so there is nothing to judge.");
    else if (!blame_overhead(&evidence, &found) && !blame_saturation(&evidence, mostly_idle, &found) &&
             !blame_block_rate(&evidence, &found))
        (mostly_idle ? blame_idle_sms : blame_stall)(&evidence, &found);
    return found;
}
