#include "sim/profile/facts.h"

struct row kernel_summary(const struct kernel_profile *kernel)
{
    const struct launch_result *result = &kernel->result;
    struct row row = {""};
    if (kernel->launches > 1)
        row_add(&row, "", "%s launches%s", grouped(kernel->launches).text,
                kernel->shapes_differ ? ", the longest with" : " of");
    row_add(&row, " ", "grid %s, block %s; %s, %s%s", in_shape(result->grid).text, in_shape(result->block).text,
            counted(result->total.counters[CTR_cycles], "cycle").text, in_seconds(kernel->metrics.seconds).text,
            kernel->launches > 1 ? " in all" : "");
    return row;
}

static const struct profiled_file *first_file_of(const struct kernel_profile *kernel, enum file_kind kind)
{
    for (uint32_t i = 0; i < kernel->files.count; i++)
        if (kernel->files.items[i].kind == kind)
            return &kernel->files.items[i];
    return NULL;
}

static struct row *add_caveat(struct row *caveats, uint32_t *count)
{
    caveats[*count].text[0] = '\0';
    return &caveats[(*count)++];
}

uint32_t kernel_caveats(const struct kernel_profile *kernel, struct row caveats[MAX_CAVEATS])
{
    const struct profiled_file *missing = first_file_of(kernel, FILE_MISSING);
    uint32_t count = 0;
    if (kernel->result.outcome != DIAG_NONE)
        row_add(add_caveat(caveats, &count), "", "A launch was stopped by %s; the profile covers what ran.",
                outcome_term(kernel->result.outcome).words);
    if (kernel->files.count == 1 && first_file_of(kernel, FILE_PTX))
        row_add(add_caveat(caveats, &count), "",
                "The PTX has no line information. To see source lines, compile with nvcc -lineinfo or clang "
                "-gline-tables-only.");
    if (missing)
        row_add(add_caveat(caveats, &count), "",
                "The source file %.300s could not be read. To see its text, put it beside the PTX file or in the "
                "program's current directory.",
                missing->path);
    for (uint32_t i = 0; i < kernel->result.note_count; i++)
        row_add(add_caveat(caveats, &count), "", "%s", kernel->result.notes[i]);
    return count;
}

static void add_sectors(struct row *row, const char *access, uint64_t requests, uint64_t sectors, uint64_t ideal)
{
    if (!requests)
        return;
    row_add(row, "; ", "%s %.3g sectors/request", access, ratio(sectors, requests));
    if (ideal && ideal < sectors)
        row_add(row, " ", "(ideal %.2g)", ratio(ideal, requests));
}

static void add_misses(struct row *row, const char *cache, uint64_t hits, uint64_t misses)
{
    double percent = 100 * ratio(misses, (double)hits + (double)misses);
    if (percent >= 1)
        row_add(row, "; ", "%s misses %.0f%%", cache, percent);
}

struct row tally_facts(const struct tally *tally)
{
    const uint64_t *count = tally->counters;
    struct row row = {""};
    if (count[CTR_divergent_branches])
        row_add(&row, "; ", "%s of %s branches diverge", grouped(count[CTR_divergent_branches]).text,
                grouped(count[CTR_branches]).text);
    add_sectors(&row, "load", count[CTR_global_load_requests], count[CTR_global_load_sectors],
                count[CTR_global_load_ideal_sectors]);
    add_sectors(&row, "store", count[CTR_global_store_requests], count[CTR_global_store_sectors],
                count[CTR_global_store_ideal_sectors]);
    add_sectors(&row, "atomic", count[CTR_global_atomic_requests], count[CTR_global_atomic_sectors], 0);
    add_sectors(&row, "local", count[CTR_local_requests], count[CTR_local_sectors], 0);
    if (count[CTR_atomic_collisions])
        row_add(&row, "; ", "%s", counted(count[CTR_atomic_collisions], "colliding lane").text);
    if (count[CTR_shared_conflicts])
        row_add(&row, "; ", "%s (%.3g passes/request)", counted(count[CTR_shared_conflicts], "bank conflict").text,
                ratio(count[CTR_shared_passes], count[CTR_shared_requests]));
    if (count[CTR_constant_passes] > count[CTR_constant_requests])
        row_add(&row, "; ", "constant %.3g addresses/request",
                ratio(count[CTR_constant_passes], count[CTR_constant_requests]));
    add_misses(&row, "L1", count[CTR_l1_hits], count[CTR_l1_misses]);
    add_misses(&row, "L2", count[CTR_l2_read_hits], count[CTR_l2_read_misses]);
    return row;
}
