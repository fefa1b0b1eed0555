#include "sim/profile/advice.h"

#include <string.h>

#include "sim/profile/habits.h"
#include "sim/profile/shape.h"
#include "sim/report/bottleneck.h"

static const double SIGNIFICANT = 0.08;  /* a smaller saving is not worth a student's attention */
static const double SHORT_KERNEL = 0.33; /* the share of launch overhead from which it gets a remark */
static const double TINY_KERNEL = 0.5;   /* and from which only the code is judged */
static const double NEARLY_FULL = 0.8;
static const double MOSTLY_RELIEVED = 0.3;

struct row line_label(const struct kernel_profile *kernel, const struct profiled_line *line)
{
    struct row label = {""};
    if (line->file->kind == FILE_PTX)
        row_add(&label, "", "PTX line %u", line->number);
    else if (line->file->kind == FILE_MISSING || kernel->files.count > 1)
        row_add(&label, "", "%.60s:%u", base_name(line->file->path), line->number);
    else
        row_add(&label, "", "line %u", line->number);
    return label;
}

/* Keeps the best few, in order; of equals, the earlier stays ahead. */
static void offer(struct advice *advice, const struct finding *finding)
{
    uint32_t place = advice->count;
    while (place && advice->items[place - 1].saving < finding->saving)
        place--;
    if (finding->saving < SIGNIFICANT || place == MAX_FIXES)
        return;
    advice->count += advice->count < MAX_FIXES;
    memmove(&advice->items[place + 1], &advice->items[place], (advice->count - 1 - place) * sizeof *finding);
    advice->items[place] = *finding;
}

static struct finding *add_remark(struct advice *advice, const char *kind)
{
    struct finding *remark = &advice->items[advice->count++];
    *remark = (struct finding){.kind = kind};
    return remark;
}

static void offer_habits(const struct kernel_profile *kernel, enum habit_id first, enum habit_id end, double weight,
                         struct advice *advice)
{
    for (enum habit_id id = first; id < end; id++) {
        struct finding finding;
        habit_assess(kernel, id, &finding);
        finding.saving *= weight;
        offer(advice, &finding);
    }
}

/* In a short launch, SMs are idle while it starts and ends, and the remark on overhead says all there is to say. */
static void offer_shape(const struct kernel_profile *kernel, double overhead, struct advice *advice)
{
    struct finding finding;
    shape_assess_grid(kernel, &finding);
    if (overhead < SHORT_KERNEL || kernel->metrics.grid_blocks < kernel->config.sm_count)
        offer(advice, &finding);
    shape_assess_occupancy(kernel, &finding);
    offer(advice, &finding);
}

/* Waits are symptoms, so they count only for what the best fix leaves, and not at all behind a part that is full. */
static void offer_waits(const struct kernel_profile *kernel, struct advice *advice)
{
    if (kernel->metrics.busy[busiest_part(&kernel->metrics, false)] < NEARLY_FULL)
        offer_habits(kernel, HABIT_FIRST_WAIT, HABIT_COUNT, 1 - (advice->count ? advice->items[0].saving : 0), advice);
}

static void remark_on_limit(const struct kernel_profile *kernel, struct advice *advice)
{
    const struct metrics *metrics = &kernel->metrics;
    enum part part = busiest_part(metrics, metrics->working_sms <= (double)kernel->config.sm_count / 2);
    for (uint32_t i = 0; i < advice->count; i++)
        if (advice->items[i].relieved[part] >= MOSTLY_RELIEVED)
            return;
    if (metrics->busy[part] < SATURATED)
        return;
    struct finding *remark = add_remark(advice, part_terms[part].name);
    row_add(&remark->problem, "", "%s sets the pace: it is busy %.0f%% of the time", part_terms[part].words,
            100 * metrics->busy[part]);
    if (part == PART_DRAM)
        row_add(&remark->problem, ", ", "moving %.0f GB/s of a possible %.0f",
                metrics->dram_bytes_per_second *
                    ratio(kernel->result.total.counters[CTR_cycles], metrics->working_cycles) / 1e9,
                config_peak_dram_bytes(&kernel->config) / 1e9);
    row_add(&remark->cure, "", "To go much faster, %s.", part_advice(part));
}

static void remark_on_overhead(const struct kernel_profile *kernel, double overhead, struct advice *advice)
{
    struct finding *remark = add_remark(advice, "launch_overhead");
    row_add(&remark->problem, "", "launch overhead takes %.0f%% of the time", 100 * overhead);
    if (kernel->metrics.grid_blocks < kernel->metrics.chip_blocks)
        row_add(&remark->cure, "", "The grid has %s, and the chip has room for %s.",
                counted(kernel->metrics.grid_blocks, "block").text, grouped(kernel->metrics.chip_blocks).text);
    row_add(&remark->cure, " ", "Give each launch more work%s.", kernel->launches > 1 ? ", or merge launches" : "");
}

void advice_find(const struct kernel_profile *kernel, struct advice *advice)
{
    double overhead = 1 - ratio(kernel->metrics.working_cycles, kernel->result.total.counters[CTR_cycles]);
    advice->count = 0;
    offer_habits(kernel, 0, HABIT_FIRST_WAIT, 1, advice);
    if (overhead < TINY_KERNEL) {
        offer_shape(kernel, overhead, advice);
        offer_waits(kernel, advice);
    }
    if (!advice->count) {
        struct finding *remark = add_remark(advice, "none");
        row_add(&remark->problem, "", "nothing in the code stands out");
        row_add(&remark->cure, "", "No change that the profiler knows of would save %.0f%% of the time.",
                100 * SIGNIFICANT);
    }
    remark_on_limit(kernel, advice);
    if (overhead >= SHORT_KERNEL && kernel->result.outcome == DIAG_NONE)
        remark_on_overhead(kernel, overhead, advice);
}
