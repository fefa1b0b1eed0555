#include "frontend/cli/compare.h"

#include <inttypes.h>
#include <string.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/target.h"
#include "frontend/cli/tracing.h"
#include "isa/bits.h"
#include "sim/report/bottleneck.h"
#include "sim/report/metrics.h"

enum row {
    ROW_TIME,
    ROW_CYCLES,
    ROW_WARP_INSTRUCTIONS,
    ROW_IPC,
    ROW_REGISTERS,
    ROW_OCCUPANCY,
    ROW_LIMIT,
    ROW_LANES,
    ROW_CONFLICTS,
    ROW_L1,
    ROW_L2,
    ROW_DRAM,
    ROW_BOTTLENECK,
    ROW_COUNT
};

static const char *const row_labels[ROW_COUNT] = {
    [ROW_TIME] = "time",
    [ROW_CYCLES] = "cycles",
    [ROW_WARP_INSTRUCTIONS] = "warp instructions",
    [ROW_IPC] = "IPC per SM",
    [ROW_REGISTERS] = "registers per thread",
    [ROW_OCCUPANCY] = "possible occupancy",
    [ROW_LIMIT] = "  limited by",
    [ROW_LANES] = "lane utilisation",
    [ROW_CONFLICTS] = "bank conflicts",
    [ROW_L1] = "L1 hit rate",
    [ROW_L2] = "L2 hit rate",
    [ROW_DRAM] = "DRAM bandwidth",
    [ROW_BOTTLENECK] = "bottleneck",
};

enum { CELL_SIZE = 32, LABEL_WIDTH = 22, LEAST_COLUMN_WIDTH = 12, TITLE_SIZE = 200 };

/* One launch on one chip. It is kept as text, since a result does not outlive its device. */
struct column {
    char title[TITLE_SIZE]; /* "" if the launch did not run */
    char cells[ROW_COUNT][CELL_SIZE];
};

struct chip_run {
    struct job job;
    struct column *columns; /* one for each launch */
    struct column *current;
};

#define SET_CELL(column, row, ...) snprintf((column)->cells[row], CELL_SIZE, __VA_ARGS__)

static void set_hit_rate(struct column *column, enum row row, uint64_t hits, uint64_t misses)
{
    if (hits + misses)
        SET_CELL(column, row, "%.0f%%", 100 * ratio((double)hits, (double)(hits + misses)));
    else
        SET_CELL(column, row, "unused");
}

static void set_timed_cells(struct column *column, const struct config *config, const struct launch_result *result,
                            const struct metrics *metrics)
{
    const uint64_t *counters = result->total.counters;
    bool is_short = metrics->seconds < 1e-2;
    SET_CELL(column, ROW_TIME, "%.1f %s", metrics->seconds * (is_short ? 1e6 : 1e3), is_short ? "us" : "ms");
    SET_CELL(column, ROW_CYCLES, "%s%" PRIu64, result->sampled_blocks ? "about " : "", counters[CTR_cycles]);
    SET_CELL(column, ROW_IPC, "%.2f", metrics->ipc);
    SET_CELL(column, ROW_CONFLICTS, "%" PRIu64, counters[CTR_shared_conflicts]);
    set_hit_rate(column, ROW_L1, counters[CTR_l1_hits], counters[CTR_l1_misses]);
    set_hit_rate(column, ROW_L2, counters[CTR_l2_read_hits], counters[CTR_l2_read_misses]);
    SET_CELL(column, ROW_DRAM, "%.1f GB/s", metrics->dram_bytes_per_second / 1e9);
    SET_CELL(column, ROW_BOTTLENECK, "%s", bottleneck_find(config, result).kind);
    for (char *gap = column->cells[ROW_BOTTLENECK]; (gap = strchr(gap, '_'));)
        *gap = ' ';
}

static bool choose_column(void *context, struct device *device, const struct launch *launch, struct diag *diag)
{
    (void)device;
    (void)diag;
    struct chip_run *run = context;
    run->current = &run->columns[launch - run->job.launches];
    return true;
}

static bool fill_column(void *context, struct device *device, const struct launch_result *result, struct diag *diag)
{
    (void)diag;
    struct chip_run *run = context;
    struct column *column = run->current;
    /* What a kernel launches has no column. */
    if (!column)
        return true;
    run->current = NULL;
    const struct config *config = device_config(device);
    const struct metrics metrics = metrics_compute(config, result);
    *column = (struct column){0};
    if (result->outcome != DIAG_NONE)
        return true;
    snprintf(column->title, TITLE_SIZE, "%.100s: %" PRIu64 " blocks of %" PRIu64 " threads", result->kernel_name,
             dim3_volume(result->grid), dim3_volume(result->block));
    SET_CELL(column, ROW_WARP_INSTRUCTIONS, "%" PRIu64, result->total.counters[CTR_warp_instructions]);
    SET_CELL(column, ROW_REGISTERS, "%" PRIu64, result->total.counters[CTR_registers]);
    SET_CELL(column, ROW_OCCUPANCY, "%.0f%%", 100 * metrics.theoretical_occupancy);
    SET_CELL(column, ROW_LIMIT, "%s", limit_terms[result->occupancy.limit].name);
    SET_CELL(column, ROW_LANES, "%.0f%%", 100 * metrics.lane_utilisation);
    if (result->timed)
        set_timed_cells(column, config, result, &metrics);
    return true;
}

static int column_width(const struct column *column, const char *chip_name)
{
    size_t width = max_u64(strlen(chip_name), LEAST_COLUMN_WIDTH);
    for (enum row row = 0; row < ROW_COUNT; row++)
        width = max_u64(width, strlen(column->cells[row]));
    return (int)width;
}

/* ROW_COUNT stands for the heading. */
static void print_row(const struct chip_list *chips, const struct chip_run *runs, size_t launch, enum row row)
{
    fprintf(stderr, "  %-*s", LABEL_WIDTH, row == ROW_COUNT ? "" : row_labels[row]);
    for (size_t chip = 0; chip < chips->count; chip++) {
        const struct column *column = &runs[chip].columns[launch];
        const char *name = chips->settings[chip].config.name;
        const char *cell = row == ROW_COUNT ? name : column->cells[row];
        fprintf(stderr, "  %*s", column_width(column, name), *cell ? cell : "-");
    }
    fputc('\n', stderr);
}

static void print_table(const struct chip_list *chips, const struct chip_run *runs, size_t launch)
{
    const struct column *first = &runs[0].columns[launch];
    fprintf(stderr, "%s%s\n", launch ? "\n" : "", first->title);
    print_row(chips, runs, launch, ROW_COUNT);
    for (enum row row = 0; row < ROW_COUNT; row++)
        if (*first->cells[row])
            print_row(chips, runs, launch, row);
}

static bool bind_chip(struct chip_run *run, struct plan *plan, struct run_settings settings, struct diag *diag)
{
    const struct run_hooks hooks = {.context = run, .before_launch = choose_column, .after_launch = fill_column};
    settings.reports = false;
    run->columns = pool_array(&plan->pool, plan->launch_count, sizeof *run->columns, diag);
    return run->columns && job_open(&run->job, plan, &settings, &hooks, diag) && job_bind(&run->job, diag);
}

static bool has_expectations(const struct plan *plan)
{
    for (size_t i = 0; i < plan->buffer_count; i++)
        if (plan->buffers[i].expected.bytes)
            return true;
    return false;
}

static int run_chips(const struct plan *plan, const struct chip_list *chips, struct chip_run *runs)
{
    int status = STATUS_OK;
    for (size_t chip = 0; status == STATUS_OK && chip < chips->count; chip++) {
        status = target_run_job(&runs[chip].job);
        job_close(&runs[chip].job);
        if (status != STATUS_OK)
            fprintf(stderr, "  on %s\n", chips->settings[chip].config.name);
    }
    if (!chips->count || !chips->settings[0].reports)
        return status;
    for (size_t launch = 0; launch < plan->launch_count && *runs[0].columns[launch].title; launch++)
        print_table(chips, runs, launch);
    if (status == STATUS_OK && has_expectations(plan))
        fprintf(stderr, "\nThe results are as expected on all %zu chips.\n", chips->count);
    return status;
}

int compare_run(const struct command_line *line, const struct chip_list *chips)
{
    struct diag diag;
    const char *output = option_value(line, "--stats") ? "--stats" : option_from_group(line, &trace_options);
    if (line->program || output) {
        diag_fail(&diag, DIAG_BAD_INPUT, "%s takes one config; run it once for each",
                  line->program ? "a program" : output);
        return command_fail(&diag);
    }
    struct plan plan = {0};
    struct chip_run runs[MAX_CHIPS] = {0};
    bool ready = launch_options_read(line, &plan, &diag);
    for (size_t chip = 0; ready && chip < chips->count; chip++)
        ready = bind_chip(&runs[chip], &plan, chips->settings[chip], &diag);
    int status = ready ? run_chips(&plan, chips, runs) : command_fail(&diag);
    for (size_t chip = 0; chip < chips->count; chip++)
        job_close(&runs[chip].job);
    plan_free(&plan);
    return status;
}
