#include "sim/profile/cures.h"

#include <inttypes.h>
#include <math.h>

#include "isa/bits.h"

static const double CROWDED_LANES = 1.4;

enum { SHORTEST_ROW = 8, LARGEST_STRUCTURE = 64 };

double block_fill(const struct kernel_profile *kernel)
{
    uint64_t threads = dim3_volume(kernel->result.block);
    return ratio(threads, round_up(threads, kernel->config.warp_size));
}

double idle_lanes(const struct kernel_profile *kernel)
{
    return 1 - ratio(kernel->metrics.lane_utilisation, block_fill(kernel));
}

static void name_array(struct finding *finding, const char *preposition, const struct profiled_instruction *worst)
{
    if (worst->pattern.array)
        row_add(&finding->problem, " ", "%s '%.40s'", preposition, worst->pattern.array);
}

static void cure_scatter(const struct profiled_instruction *worst, struct row *cure)
{
    uint64_t stride = worst->pattern.stride;
    if (worst->is_matrix)
        row_add(cure, "",
                "A fragment takes a little of each of many rows. Pass whole tiles through shared memory, moving them "
                "with 16-byte accesses along the rows.");
    else if (worst->pattern.spacing == SPACING_IRREGULAR || worst->pattern.spacing == SPACING_UNKNOWN)
        row_add(cure, "",
                "The threads of a warp use unrelated addresses. Sort or group the data, or give "
                "neighbouring threads neighbouring pieces of it.");
    else if (worst->pattern.spacing == SPACING_CHANGING)
        row_add(cure, "", "Neighbouring threads are a changing stride apart. Let them use neighbouring elements.");
    else if (stride <= worst->access_bytes)
        row_add(cure, "",
                "A warp covers several short or misaligned runs. Make the block at least a warp wide in x, "
                "and start each row on a multiple of 32 bytes.");
    else if (stride <= LARGEST_STRUCTURE)
        row_add(cure, "",
                "Neighbouring threads are %" PRIu64 " bytes apart and use %u of them. Let them use neighbouring "
                "elements; for an array of structures, give each field its own array.",
                stride, worst->access_bytes);
    else
        row_add(cure, "",
                "Neighbouring threads are %s bytes apart. Let threadIdx.x run along a row in memory: swap the "
                "indexes, or pass the data through a tile in shared memory.",
                grouped(stride).text);
}

void describe_uncoalesced(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                          struct finding *finding)
{
    (void)kernel;
    const uint64_t *count = worst->tally.counters;
    bool loads = count[CTR_global_load_requests];
    double requests = (double)count[loads ? CTR_global_load_requests : CTR_global_store_requests];
    row_add(&finding->problem, "", "uncoalesced %s", loads ? "load" : "store");
    name_array(finding, loads ? "from" : "to", worst);
    row_add(&finding->problem, ", ", "%.3g sectors per request where %.2g would do",
            ratio(count[loads ? CTR_global_load_sectors : CTR_global_store_sectors], requests),
            ratio(count[loads ? CTR_global_load_ideal_sectors : CTR_global_store_ideal_sectors], requests));
    cure_scatter(worst, &finding->cure);
}

/* A column spreads over all the banks when the row is an odd number of steps long. A step is one bank, or several if
 * the block is so narrow that one pass covers several columns. Returns the row's length in bytes. */
static uint64_t padded_row(const struct kernel_profile *kernel, uint64_t row_bytes, uint64_t element_bytes)
{
    const struct config *config = &kernel->config;
    uint64_t step = max_u64(element_bytes, config->shared_interleave), width = kernel->result.block.x;
    uint64_t lanes_per_pass = config->shared_banks * config->shared_interleave / step;
    if (is_power_of_two(width) && width < lanes_per_pass && kernel->result.block.y > 1)
        step *= lanes_per_pass / width;
    return (divide_up(row_bytes, step) | 1) * step;
}

void describe_conflicts(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                        struct finding *finding)
{
    const uint64_t *count = worst->tally.counters;
    double ways = ratio(count[CTR_shared_passes], count[CTR_shared_passes] - count[CTR_shared_conflicts]);
    row_add(&finding->problem, "", "%.2g-way bank conflict", ways);
    /* A copy's pattern is that of its source. */
    if (worst->kind != KIND_COPY)
        name_array(finding, "in", worst);
    uint64_t bytes = max_u64(worst->access_bytes, 1), row = worst->pattern.stride / bytes;
    uint64_t padded = padded_row(kernel, worst->pattern.stride, bytes) / bytes;
    if (worst->is_matrix || worst->kind == KIND_COPY)
        row_add(&finding->cure, "",
                "The rows of a tile share banks. Make their stride an odd multiple of 16 bytes, or swizzle them.");
    else if (worst->pattern.spacing == SPACING_FIXED && row >= SHORTEST_ROW && padded != row)
        row_add(&finding->cure, "",
                "Neighbouring threads are %" PRIu64 " elements apart, so they share banks. Pad the row to %" PRIu64 ".",
                row, padded);
    else if (worst->pattern.spacing == SPACING_FIXED && row > 1 && padded != row)
        row_add(&finding->cure, "",
                "Neighbouring threads are %" PRIu64 " elements apart. Let them use neighbouring elements, or pad each "
                "group of %" PRIu64 " to %" PRIu64 ".",
                row, row, padded);
    else if (worst->pattern.spacing == SPACING_CHANGING)
        row_add(&finding->cure, "",
                "Neighbouring threads are a changing stride apart. Let them use neighbouring elements, or add one "
                "element of padding after every %" PRIu64 ".",
                kernel->config.shared_banks);
    else
        row_add(&finding->cure, "",
                "Threads of a warp use different words of one bank. Lay the data out so that they differ in "
                "(address / %" PRIu64 ") %% %" PRIu64 ".",
                kernel->config.shared_interleave, kernel->config.shared_banks);
}

void describe_atomics(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                      struct finding *finding)
{
    (void)kernel;
    const uint64_t *count = worst->tally.counters;
    double lanes = ratio(count[CTR_thread_instructions], count[CTR_thread_instructions] - count[CTR_atomic_collisions]);
    row_add(&finding->problem, "", "contended atomic");
    name_array(finding, "on", worst);
    const char *cure = "Gather the block's updates in shared memory, and add them to global memory once.";
    if (lanes >= CROWDED_LANES) {
        row_add(&finding->problem, ", ", "%.2g lanes of a warp per address", lanes);
        cure = count[CTR_shared_requests] ? "Combine a warp's values first, or keep several copies and add them up."
                                          : "Combine values within the warp or block first, and let one thread do the "
                                            "atomic or take the lock.";
    } else if (worst->pattern.same_address) {
        row_add(&finding->problem, ", ", "every warp on the same address");
        cure = "Combine the block's values first, or give each block more of them.";
    } else {
        row_add(&finding->problem, ", ", "warps queue at the L2");
    }
    row_add(&finding->cure, "", "Atomics on one address run one after another. %s", cure);
}

void describe_local(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                    struct finding *finding)
{
    (void)worst;
    row_add(&finding->problem, "", "local memory, %s in all",
            counted(kernel->in_code.counters[CTR_local_requests], "request").text);
    row_add(&finding->cure, "",
            "A thread's array lives in memory, not in registers, if it is indexed at run time or its address is taken. "
            "Unroll the loops that index it, or move it to shared memory.");
}

void describe_constants(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                        struct finding *finding)
{
    (void)kernel;
    const uint64_t *count = worst->tally.counters;
    row_add(&finding->problem, "", "non-uniform constant read");
    name_array(finding, "of", worst);
    row_add(&finding->problem, ", ", "%.2g addresses per warp",
            ratio(count[CTR_constant_passes], count[CTR_constant_requests]));
    row_add(&finding->cure, "",
            "The constant cache serves one address at a time. Keep a table that threads index differently in shared "
            "or global memory.");
}

void describe_divergence(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                         struct finding *finding)
{
    (void)worst;
    row_add(&finding->problem, "", "divergent branch; over the whole kernel %.0f%% of the lanes sit idle",
            100 * idle_lanes(kernel));
    row_add(&finding->cure, "",
            "A warp runs every path that any of its threads takes, and loops until the last is done. Give "
            "neighbouring threads the same kind and amount of work.");
}

void describe_partial_warps(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                            struct finding *finding)
{
    (void)worst;
    row_add(&finding->problem, "", "a block of %s leaves %.0f%% of its lanes empty",
            counted(dim3_volume(kernel->result.block), "thread").text, 100 * (1 - block_fill(kernel)));
    row_add(&finding->cure, "", "Make the block a multiple of %" PRIu64 " threads.", kernel->config.warp_size);
}

static double slowdown(const struct config *config, enum unit unit)
{
    return ratio(config->units[UNIT_FP32].lanes, config->units[unit].lanes);
}

void describe_fp64(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                   struct finding *finding)
{
    (void)worst;
    row_add(&finding->problem, "", "FP64 arithmetic, at 1/%.0f of the FP32 rate", slowdown(&kernel->config, UNIT_FP64));
    row_add(&finding->cure, "",
            "Use float where it is precise enough. A literal such as 0.5 is a double and promotes its expression: "
            "write 0.5f.");
}

void describe_division(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                       struct finding *finding)
{
    (void)kernel;
    const uint64_t *count = worst->tally.counters;
    row_add(&finding->problem, "", "division, remainder or root, about %.0f machine instructions each",
            ratio(count[CTR_machine_instructions], count[CTR_warp_instructions]));
    row_add(&finding->cure, "",
            "For integers, make the divisor a constant or a power of two. For floats, multiply by a reciprocal, or use "
            "__fdividef or rsqrtf if the last bits do not matter.");
}

void describe_sfu(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                  struct finding *finding)
{
    (void)worst;
    row_add(&finding->problem, "", "special functions, at 1/%.0f of the FP32 rate",
            slowdown(&kernel->config, UNIT_SFU));
    row_add(&finding->cure, "",
            "Compute each sine, exponential, logarithm, root or reciprocal once and reuse it, and move what does not "
            "change out of loops.");
}

void describe_barriers(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                       struct finding *finding)
{
    (void)worst;
    row_add(&finding->problem, "", "warps wait at a barrier");
    row_add(&finding->cure, "",
            "Use fewer barriers (within a warp, shuffles need none) and even out the work before them.");
    if (kernel->result.occupancy.blocks <= 2)
        row_add(&finding->cure, " ", "With smaller blocks, an SM has others to run while one waits.");
}

void describe_fences(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                     struct finding *finding)
{
    (void)kernel, (void)worst;
    row_add(&finding->problem, "", "warps wait at a memory fence");
    row_add(&finding->cure, "",
            "Fence once after many writes, from as few threads and at as narrow a scope as will do.");
}

void describe_load_latency(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                           struct finding *finding)
{
    (void)kernel;
    row_add(&finding->problem, "", "warps wait for loads");
    name_array(finding, "from", worst);
    row_add(&finding->cure, "",
            "Too few loads are in flight to hide their latency. Let each thread load several values, or wider ones, "
            "before it uses the first.");
}

void describe_dependencies(const struct kernel_profile *kernel, const struct profiled_instruction *worst,
                           struct finding *finding)
{
    (void)kernel, (void)worst;
    row_add(&finding->problem, "", "instructions wait for the results before them");
    row_add(&finding->cure, "",
            "Give each thread independent chains of arithmetic, such as several accumulators, or run more warps.");
}
