#include "sim/profile/shape.h"

#include <inttypes.h>
#include <math.h>

#include "isa/bits.h"
#include "sim/profile/estimate.h"

static const double LOW_OCCUPANCY = 0.5;
static const double LONG_TAIL = 0.2;   /* every launch has some SMs idle as it starts and ends */
static const double NEARLY_FULL = 0.8; /* of a last wave */

enum { FEW_WAVES = 4 };

/* More warps hide the waits that are latencies, in proportion. */
static double saving_from_warps(const struct kernel_profile *kernel, double occupancy, double wanted)
{
    static const enum stall latencies[] = {STALL_dependency, STALL_memory, STALL_shared,
                                           STALL_constant,   STALL_branch, STALL_barrier};
    struct relief relief = {0};
    for (size_t i = 0; i < COUNT_OF(latencies); i++)
        relief.cycles += (double)kernel->in_code.stalls[latencies[i]] * fmax(1 - ratio(occupancy, wanted), 0);
    return relief_saving(kernel, &relief);
}

/* More SMs do not help once DRAM or the L2 is the limit. */
static double saving_from_sms(const struct kernel_profile *kernel)
{
    const struct metrics *metrics = &kernel->metrics;
    double idle = 1 - metrics->working_sms / (double)kernel->config.sm_count;
    return fmin(idle, 1 - metrics->busy[busiest_part(metrics, true)]);
}

static void describe_small_grid(const struct kernel_profile *kernel, struct finding *finding)
{
    const struct metrics *metrics = &kernel->metrics;
    finding->kind = "small_grid";
    row_add(&finding->problem, "", "the grid is too small: %s for %s, which could hold %s",
            counted(metrics->grid_blocks, "block").text, counted(kernel->config.sm_count, "SM").text,
            grouped(metrics->chip_blocks).text);
    row_add(&finding->cure, "", "Spread the work over more threads%s.",
            metrics->grid_blocks < kernel->config.sm_count &&
                    dim3_volume(kernel->result.block) > 2 * kernel->config.warp_size
                ? ", or over more and smaller blocks"
                : "");
}

static void describe_tail(const struct kernel_profile *kernel, struct finding *finding)
{
    const struct metrics *metrics = &kernel->metrics;
    double waves = ratio(metrics->grid_blocks, metrics->chip_blocks);
    double per_sm = ratio(metrics->grid_blocks, kernel->config.sm_count);
    finding->kind = "long_tail";
    row_add(&finding->problem, "", "a long tail: on average only %.1f of the %" PRIu64 " SMs hold a block",
            metrics->working_sms, kernel->config.sm_count);
    if (waves > 1 && waves < FEW_WAVES && waves / ceil(waves) < NEARLY_FULL)
        row_add(&finding->cure, "",
                "The grid is %.2f times the %s that the chip holds, so its last wave is mostly empty. Launch a "
                "multiple of that, or many more and shorter blocks.",
                waves, counted(metrics->chip_blocks, "block").text);
    else if (waves <= 1 && per_sm / ceil(per_sm) < NEARLY_FULL)
        row_add(&finding->cure, "",
                "With %s, some SMs get %.0f and the others %.0f. Split the work into more and shorter blocks.",
                counted(metrics->grid_blocks, "block").text, ceil(per_sm), floor(per_sm));
    else
        row_add(&finding->cure, "",
                "Some SMs work on after the others are done. Even out the blocks' work, or split it into more and "
                "shorter blocks.");
}

void shape_assess_grid(const struct kernel_profile *kernel, struct finding *finding)
{
    const struct metrics *metrics = &kernel->metrics;
    double from_sms = saving_from_sms(kernel);
    double occupancy = metrics->theoretical_occupancy * ratio(metrics->grid_blocks, metrics->chip_blocks);
    double from_warps = saving_from_warps(kernel, occupancy, fmin(metrics->theoretical_occupancy, LOW_OCCUPANCY));
    *finding = (struct finding){0};
    /* The blocks that did not run leave SMs idle through no fault of the grid's. */
    if (kernel->result.outcome != DIAG_NONE)
        return;
    if (metrics->grid_blocks < kernel->config.sm_count) {
        finding->saving = from_sms;
        describe_small_grid(kernel, finding);
    } else if (metrics->block_rate >= SATURATED && metrics->grid_blocks > metrics->chip_blocks) {
        finding->kind = "block_rate";
        finding->saving = metrics->block_rate - metrics->busy[busiest_part(metrics, false)];
        row_add(&finding->problem, "", "blocks end about as fast as the chip can start them");
        row_add(&finding->cure, "", "Use fewer blocks, with more threads or more work in each.");
    } else if (metrics->grid_blocks < metrics->chip_blocks && from_warps > from_sms) {
        finding->saving = from_warps;
        describe_small_grid(kernel, finding);
    } else if (from_sms >= LONG_TAIL) {
        finding->saving = from_sms;
        describe_tail(kernel, finding);
    }
}

/* The aim is twice the blocks, or as many as the other resources allow. */
static void cure_occupancy(const struct kernel_profile *kernel, uint32_t blocks, struct row *cure)
{
    const struct config *config = &kernel->config;
    const struct launch_result *result = &kernel->result;
    uint64_t room = config->shared_size / blocks / config->shared_unit * config->shared_unit;
    switch (result->occupancy.limit) {
    case LIMIT_REGISTERS:
        row_add(cure, "",
                "With %u registers per thread instead of %" PRIu64 ", an SM would hold %s; try __launch_bounds__, or "
                "keep fewer values alive.",
                occupancy_register_budget(config, dim3_volume(result->block), blocks),
                result->total.counters[CTR_registers], counted(blocks, "block").text);
        break;
    case LIMIT_SHARED:
        row_add(cure, "", "With %s of shared memory per block instead of %s, an SM would hold %s.",
                in_bytes(room - min_u64(room, config->shared_reserved)).text, in_bytes(result->shared_bytes).text,
                counted(blocks, "block").text);
        break;
    default:
        row_add(cure, "", "An SM holds at most %s, so use at least %" PRIu64 " threads in each.",
                counted(config->max_blocks, "block").text,
                divide_up(config->max_warps, config->max_blocks) * config->warp_size);
    }
}

void shape_assess_occupancy(const struct kernel_profile *kernel, struct finding *finding)
{
    const struct metrics *metrics = &kernel->metrics;
    const struct occupancy *occupancy = &kernel->result.occupancy;
    *finding = (struct finding){.kind = "low_occupancy"};
    /* With no block waiting, room for more would go unused; but larger blocks would still help. */
    bool grid_has_more = metrics->grid_blocks + (occupancy->limit == LIMIT_BLOCKS) > metrics->chip_blocks;
    if (metrics->theoretical_occupancy > LOW_OCCUPANCY || occupancy->limit == LIMIT_WARPS || !grid_has_more)
        return;
    uint32_t blocks = 2 * occupancy->blocks;
    for (enum occupancy_limit other = 0; other < LIMIT_COUNT; other++)
        if (occupancy->allowed[other] > occupancy->blocks)
            blocks = min_u64(blocks, occupancy->allowed[other]);
    finding->saving = saving_from_warps(kernel, occupancy->blocks, blocks);
    row_add(&finding->problem, "", "occupancy is only %.0f%% (%u of %" PRIu64 " warps), limited by %s",
            100 * metrics->theoretical_occupancy, occupancy->warps, kernel->config.max_warps,
            limit_terms[occupancy->limit].words);
    row_add(&finding->cure, "", "There are too few warps to cover each other's waits. ");
    cure_occupancy(kernel, blocks, &finding->cure);
}
