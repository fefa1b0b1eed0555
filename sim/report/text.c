/* The report that a person reads. A row is a label and a text that wraps within the report's width. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "isa/bits.h"
#include "sim/report/bottleneck.h"
#include "sim/report/metrics.h"
#include "sim/report/report.h"
#include "sim/report/words.h"

enum { TEXT_COLUMN = 17, BAR_WIDTH = 40, MAX_STALL_ROWS = 6 };

struct page {
    FILE *stream;
    const struct config *config;
    const struct launch_result *result;
    const uint64_t *count;
    struct metrics metrics;
};

/* Without a label the text starts at the margin. */
static void print_row(const struct page *page, const char *label, const char *text)
{
    char lead[TEXT_COLUMN + 1] = "";
    if (label)
        snprintf(lead, sizeof lead, "  %-*s", TEXT_COLUMN - 2, label);
    print_wrapped(page->stream, lead, text);
}

static void print_title(const struct page *page)
{
    const struct launch_result *result = page->result;
    struct row row = {""};
    row_add(&row, "", "%.300s on %s: grid %s, block %s%s", result->kernel_name, page->config->name,
            in_shape(result->grid).text, in_shape(result->block).text,
            result->timed ? "" : " (functional mode: no timing)");
    print_row(page, NULL, row.text);
}

static void describe_outcome(const struct page *page, struct row *row)
{
    if (page->result->outcome != DIAG_NONE)
        row_add(row, "", "stopped by %s after %s of %s; the figures cover what ran",
                outcome_term(page->result->outcome).words, grouped(page->count[CTR_blocks]).text,
                counted(page->metrics.grid_blocks, "block").text);
}

static void describe_time(const struct page *page, struct row *row)
{
    row_add(row, "", "%s, %s at %" PRIu64 " MHz", counted(page->count[CTR_cycles], "cycle").text,
            in_seconds(page->metrics.seconds).text, page->config->core_mhz);
    if (page->result->sampled_blocks)
        row_add(row, " ", "(an estimate)");
}

static void describe_instructions(const struct page *page, struct row *row)
{
    row_add(row, "", "%s PTX", grouped(page->count[CTR_warp_instructions]).text);
    if (page->result->timed)
        row_add(row, ", ", "%s machine (by warp); IPC %.2f per active SM",
                grouped(page->count[CTR_machine_instructions]).text, page->metrics.ipc);
    else
        row_add(row, " ", "by warp, %s by thread", grouped(page->count[CTR_thread_instructions]).text);
}

static void describe_arithmetic(const struct page *page, struct row *row)
{
    static const struct {
        const char *name;
        enum counter operations;
        enum unit unit;
    } widths[] = {{"FP32", CTR_fp32_operations, UNIT_FP32},
                  {"FP64", CTR_fp64_operations, UNIT_FP64},
                  {"matrix", CTR_tensor_operations, UNIT_TENSOR}};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        double rate = ratio(page->count[widths[i].operations], page->metrics.seconds);
        if (rate > 0)
            row_add(row, "; ", "%s %s, %.0f%% of peak", widths[i].name,
                    scaled(rate / 1e3, 1000, (const char *[]){"kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s"}).text,
                    100 * ratio(rate, config_peak_flops(page->config, widths[i].unit)));
    }
}

static void describe_lanes(const struct page *page, struct row *row)
{
    if (!page->count[CTR_warp_instructions])
        return;
    row_add(row, "", "%.0f%% lane utilisation", 100 * page->metrics.lane_utilisation);
    if (page->result->timed && page->count[CTR_divergent_branches])
        row_add(row, "; ", "%s of %s branches diverged", grouped(page->count[CTR_divergent_branches]).text,
                grouped(page->count[CTR_branches]).text);
}

static void describe_resources(const struct page *page, struct row *row)
{
    row_add(row, "", "%s per thread", counted(page->count[CTR_registers], "register").text);
    if (page->result->shared_bytes)
        row_add(row, ", ", "%s of shared memory per block", in_bytes(page->result->shared_bytes).text);
}

static void describe_occupancy(const struct page *page, struct row *row)
{
    const struct occupancy *occupancy = &page->result->occupancy;
    if (page->result->timed)
        row_add(row, "", "%.0f%% achieved", 100 * page->metrics.achieved_occupancy);
    row_add(row, ", ", "%.0f%% theoretical (%u of %" PRIu64 " warps), limited by %s",
            100 * page->metrics.theoretical_occupancy, occupancy->warps, page->config->max_warps,
            limit_terms[occupancy->limit].words);
}

static void describe_small_grid(const struct page *page, struct row *row)
{
    if (page->metrics.grid_blocks < page->metrics.chip_blocks)
        row_add(row, "", "the grid is too small to fill the chip: %s, with room for %s",
                counted(page->metrics.grid_blocks, "block").text, grouped(page->metrics.chip_blocks).text);
}

static void describe_requests(struct row *row, uint64_t requests, uint64_t parts, const char *part_name)
{
    if (requests)
        row_add(row, "", "%s, %.1f %s each", counted(requests, "request").text, ratio(parts, requests), part_name);
}

static void describe_loads(const struct page *page, struct row *row)
{
    describe_requests(row, page->count[CTR_global_load_requests], page->count[CTR_global_load_sectors], "sectors");
    if (page->count[CTR_global_load_sectors])
        row_add(row, "; ", "%.0f%% coalescing efficiency", 100 * page->metrics.load_efficiency);
}

static void describe_stores(const struct page *page, struct row *row)
{
    describe_requests(row, page->count[CTR_global_store_requests], page->count[CTR_global_store_sectors], "sectors");
    if (page->count[CTR_global_store_sectors])
        row_add(row, "; ", "%.0f%% coalescing efficiency", 100 * page->metrics.store_efficiency);
}

static void describe_atomics(const struct page *page, struct row *row)
{
    if (page->count[CTR_global_atomic_requests])
        row_add(row, "", "%s", counted(page->count[CTR_global_atomic_requests], "global request").text);
    if (page->count[CTR_atomic_collisions])
        row_add(row, "; ", "%s waited for another on the same address",
                counted(page->count[CTR_atomic_collisions], "lane").text);
}

static void describe_local(const struct page *page, struct row *row)
{
    describe_requests(row, page->count[CTR_local_requests], page->count[CTR_local_sectors], "sectors");
}

static void describe_shared(const struct page *page, struct row *row)
{
    const uint64_t *count = page->count;
    describe_requests(row, count[CTR_shared_requests], count[CTR_shared_passes], "passes");
    if (count[CTR_shared_conflicts])
        row_add(row, "; ", "%s (%.0f%% of passes)", counted(count[CTR_shared_conflicts], "bank conflict").text,
                100 * ratio(count[CTR_shared_conflicts], count[CTR_shared_passes]));
    else if (count[CTR_shared_requests])
        row_add(row, "; ", "no bank conflicts");
}

static void add_hit_rate(struct row *row, const char *name, uint64_t hits, uint64_t misses)
{
    if (hits || misses)
        row_add(row, ", ", "%s %.0f%%", name, 100 * ratio(hits, (double)hits + (double)misses));
}

static void describe_hit_rates(const struct page *page, struct row *row)
{
    const uint64_t *count = page->count;
    add_hit_rate(row, "L1", count[CTR_l1_hits], count[CTR_l1_misses]);
    add_hit_rate(row, "L2", count[CTR_l2_read_hits], count[CTR_l2_read_misses]);
    add_hit_rate(row, "constant", count[CTR_constant_passes] - count[CTR_constant_misses], count[CTR_constant_misses]);
    add_hit_rate(row, "DRAM rows", count[CTR_dram_row_hits], count[CTR_dram_row_misses]);
}

static void describe_dram(const struct page *page, struct row *row)
{
    double rate = page->metrics.dram_bytes_per_second, peak = config_peak_dram_bytes(page->config);
    if (rate > 0)
        row_add(row, "", "%.1f GB/s, %.0f%% of the %.1f GB/s peak; %s read, %s written", rate / 1e9,
                100 * ratio(rate, peak), peak / 1e9, in_bytes(page->count[CTR_dram_read_bytes]).text,
                in_bytes(page->count[CTR_dram_write_bytes]).text);
}

static void print_bar(const struct page *page, const char *label, const char *reason, double share)
{
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', min_u64((uint64_t)lround(share * BAR_WIDTH), BAR_WIDTH));
    struct row row = {""};
    row_add(&row, "", "%-22s %3.0f%%%s%s", reason, 100 * share, *bar ? " " : "", bar);
    print_row(page, label, row.text);
}

/* The largest first; what would round to 0%, or not fit, goes under "other". */
static void print_stalls(const struct page *page)
{
    const double *shares = page->metrics.stall_shares, least_shown = 0.005;
    uint64_t left = low_bits(STALL_COUNT);
    for (uint32_t shown = 0; shown < MAX_STALL_ROWS; shown++) {
        uint32_t largest = lowest_bit(left);
        FOR_EACH_BIT (stall, left)
            if (shares[stall] > shares[largest])
                largest = stall;
        if (shares[largest] <= least_shown)
            break;
        print_bar(page, shown ? "" : "Schedulers", stall_info[largest].label, shares[largest]);
        left &= ~bit(largest);
    }
    double other = 0;
    FOR_EACH_BIT (stall, left)
        other += shares[stall];
    if (other > least_shown)
        print_bar(page, "", "other", other);
}

static void print_observed(const struct page *page)
{
    for (uint32_t i = 0; i < page->result->observed_count; i++) {
        const struct observed *observed = &page->result->observed[i];
        struct row row = {""};
        row_add(&row, "", "%-22s %s", observed->name, grouped(observed->value).text);
        print_row(page, i ? "" : "Observed", row.text);
    }
}

void report_print(FILE *stream, const struct config *config, const struct launch_result *result)
{
    static const struct {
        const char *label;
        bool timed_only;
        void (*describe)(const struct page *page, struct row *row);
    } rows[] = {
        {"Partial result", false, describe_outcome},
        {"Time", true, describe_time},
        {"Instructions", false, describe_instructions},
        {"Arithmetic", true, describe_arithmetic},
        {"Lanes", false, describe_lanes},
        {"Resources", false, describe_resources},
        {"Occupancy", false, describe_occupancy},
        {"", true, describe_small_grid},
        {"Global loads", true, describe_loads},
        {"Global stores", true, describe_stores},
        {"Atomics", true, describe_atomics},
        {"Local memory", true, describe_local},
        {"Shared memory", true, describe_shared},
        {"Hit rates", true, describe_hit_rates},
        {"DRAM", true, describe_dram},
    };
    struct page page = {stream, config, result, result->total.counters, metrics_compute(config, result)};
    print_title(&page);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct row row = {""};
        if (result->timed || !rows[i].timed_only)
            rows[i].describe(&page, &row);
        print_row(&page, rows[i].label, row.text);
    }
    if (result->timed)
        print_stalls(&page);
    print_observed(&page);
    for (uint32_t i = 0; i < result->note_count; i++)
        print_row(&page, "Note", result->notes[i]);
    if (result->timed)
        print_row(&page, "Bottleneck", bottleneck_find(config, result).sentence);
}
