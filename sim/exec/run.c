#include "sim/exec/run.h"

#include <inttypes.h>
#include <sched.h>

enum { MAX_THREADS = 256 };

uint32_t run_thread_count(const struct run *run)
{
    cpu_set_t cores;
    if (run->grid->observer_count || run->options->shuffles)
        return 1;
    if (run->options->threads)
        return min_u64(run->options->threads, MAX_THREADS);
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : min_u64((uint64_t)CPU_COUNT(&cores), MAX_THREADS);
}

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

/* Adding, multiplying by an odd number and folding each permute a power of two; what lands outside goes round again. */
uint64_t run_permute(const struct run *run, uint64_t occasion, uint64_t index, uint64_t count)
{
    enum { ROUNDS = 4 };
    if (!run->options->shuffles || count < 2)
        return index;
    uint32_t bits = highest_bit(count - 1) + 1;
    uint64_t key = scramble(scramble(scramble(run->options->shuffle_seed + 1) + run->grid->number) + occasion);
    do {
        for (uint32_t round = 0; round < ROUNDS; round++) {
            index = (index + scramble(key + 2 * round)) * (scramble(key + 2 * round + 1) | 1) & low_bits(bits);
            index ^= index >> (bits + 1) / 2;
        }
    } while (index >= count);
    return index;
}

/* Programs count on earlier blocks having started, so only as many as fit on the chip at once change places. */
uint64_t run_block_at(const struct run *run, uint64_t position)
{
    if (!run->options->shuffles)
        return position;
    uint64_t first = position - position % run->capacity;
    return first +
           run_permute(run, first, position - first, min_u64(run->capacity, dim3_volume(run->grid->size) - first));
}
