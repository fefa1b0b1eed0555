#include "sim/exec/run.h"

#include <inttypes.h>

void run_collect(struct run *run, struct runner *runner)
{
    __atomic_fetch_add(&run->warp_instructions, runner->warp_instructions, __ATOMIC_RELAXED);
    __atomic_fetch_add(&run->thread_instructions, runner->thread_instructions, __ATOMIC_RELAXED);
    __atomic_fetch_add(&run->forced_switches, runner->forced_switches, __ATOMIC_RELAXED);
    if (runner->needed_independent_threads)
        __atomic_store_n(&run->needed_independent_threads, true, __ATOMIC_RELAXED);
    runner->warp_instructions = runner->thread_instructions = runner->forced_switches = 0;
}

bool run_check_limit(const struct run *run, uint64_t warp_instructions, const struct block *running, struct diag *diag)
{
    uint64_t limit = run->options->max_instructions;
    if (!limit || warp_instructions <= limit)
        return true;
    diag_fail(diag, DIAG_INSTRUCTION_LIMIT,
              "kernel %.200s was stopped at the limit of %" PRIu64
              " warp instructions; if it is not endless, raise --max-instructions",
              run->grid->kernel_name, limit);
    if (running)
        describe_running(running, diag);
    return false;
}

bool run_report_progress(const struct run *run, uint64_t blocks_done, uint64_t warp_instructions, struct diag *diag)
{
    struct launch_progress progress = {run->grid->kernel_name, blocks_done, dim3_volume(run->grid->size),
                                       warp_instructions};
    if (!run->options->progress || run->options->progress(run->options->progress_context, &progress))
        return true;
    return diag_fail(diag, DIAG_INTERRUPTED, "kernel %.200s was interrupted", run->grid->kernel_name);
}

static bool watches_host_memory(const struct block *blocks)
{
    for (const struct block *block = blocks; block; block = block->next) {
        for (const struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
            const struct allocation *watched =
                warp->current ? memory_find(block->grid->memory, warp->polled_address) : NULL;
            if (watched && watched->is_host_visible)
                return true;
        }
    }
    return false;
}

bool run_awaits_host(const struct run *run, const struct block *blocks)
{
    const struct device_options *options = run->options;
    return options->wait_for_host && options->wait_for_host(options->wait_context, watches_host_memory(blocks));
}
