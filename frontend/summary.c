#include "frontend/summary.h"

#include <stdlib.h>
#include <string.h>

#include "sim/report/words.h"

enum { REPORTS_PER_KERNEL = 2 };

struct addition {
    struct summary *summary;
    const struct launch_result *result;
    bool is_chosen;
    uint64_t chosen_launches;
};

static void add(void *context)
{
    struct addition *addition = context;
    struct summary *summary = addition->summary;
    const struct launch_result *result = addition->result;
    struct text symbol = {result->kernel, strlen(result->kernel)};
    if (!table_find(&summary->by_symbol, symbol, 0)) {
        const char *name = arena_text(&summary->arena, result->kernel_name, strlen(result->kernel_name));
        symbol.start = arena_text(&summary->arena, symbol.start, symbol.length);
        LIST_ADD(&summary->arena, summary->kernels)->name = name;
        table_put(&summary->arena, &summary->by_symbol, symbol, 0, summary->kernels.count - 1);
    }
    struct kernel_total *total = &summary->kernels.items[*table_find(&summary->by_symbol, symbol, 0)];
    total->cycles += result->timed ? result->total.counters[CTR_cycles] : 0;
    total->warp_instructions += result->total.counters[CTR_warp_instructions];
    total->is_estimate |= result->sampled_blocks != 0;
    total->launches++;
    addition->chosen_launches = total->chosen_launches += addition->is_chosen;
}

bool summary_add(struct summary *summary, const struct launch_result *result, bool is_chosen)
{
    struct addition addition = {summary, result, is_chosen, 0};
    struct diag diag;
    bool is_early =
        !arena_run(&summary->arena, &diag, add, &addition) || addition.chosen_launches <= REPORTS_PER_KERNEL;
    bool gets_report = is_early && is_chosen;
    summary->has_unchosen |= !is_chosen;
    summary->has_unreported |= !gets_report;
    return gets_report;
}

static int costlier_first(const void *first, const void *second)
{
    const struct kernel_total *a = first, *b = second;
    if (a->cycles != b->cycles)
        return a->cycles < b->cycles ? 1 : -1;
    return (a->warp_instructions < b->warp_instructions) - (a->warp_instructions > b->warp_instructions);
}

static void print_kernel(FILE *stream, const struct summary *summary, const struct kernel_total *total)
{
    fprintf(stream, "%10s", grouped(total->launches).text);
    if (summary->has_unchosen)
        fprintf(stream, " %8s", grouped(total->chosen_launches).text);
    fprintf(stream, " %16s %19s  %.50s%s\n", total->cycles ? grouped(total->cycles).text : "-",
            grouped(total->warp_instructions).text, total->name, total->is_estimate ? " (cycles estimated)" : "");
}

void summary_print(FILE *stream, struct summary *summary)
{
    if (!summary->has_unreported)
        return;
    qsort(summary->kernels.items, summary->kernels.count, sizeof *summary->kernels.items, costlier_first);
    fprintf(stream, "\nOnly the first %d %slaunches of each kernel were reported; --stats has them all. In total:\n",
            REPORTS_PER_KERNEL, summary->has_unchosen ? "timed " : "");
    fprintf(stream, "%10s%s %16s %19s  %s\n", "launches", summary->has_unchosen ? "    timed" : "", "cycles",
            "warp instructions", "kernel");
    for (uint32_t i = 0; i < summary->kernels.count; i++)
        print_kernel(stream, summary, &summary->kernels.items[i]);
    arena_free(&summary->arena);
    *summary = (struct summary){0};
}
