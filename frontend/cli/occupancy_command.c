/* simtlab occupancy */
#include <inttypes.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/run_options.h"
#include "frontend/cli/source.h"
#include "frontend/launch/job.h"
#include "isa/bits.h"

static const struct option_group block_options = {
    "The block (each replaces what the target says)",
    (const struct option_spec[]){
        {"--kernel", "NAME", "its PTX or C++ name (default: the only kernel,\nor each launch of a launch file)"},
        {"--block", "X[,Y[,Z]]", "threads"},
        {"--registers", "N", "32-bit registers per thread"},
        {"--shared", "BYTES", "shared memory, on top of a kernel's static part"},
        {0},
    },
};

static const struct command_syntax syntax = {
    .introduction = "Usage: simtlab occupancy [OPTIONS] LAUNCH.yaml|KERNEL.ptx\n"
                    "       simtlab occupancy [OPTIONS] --block N [--registers N] [--shared BYTES]\n\n"
                    "Shows how many blocks fit on one SM at a time, and how many each resource\n"
                    "would allow. Nothing is run. --config may list several chips.\n",
    .groups = (const struct option_group *const[]){&chip_options, &block_options, &source_options, NULL},
    .examples = "  simtlab occupancy --config fermi programs/matmul/launch.yaml\n"
                "  simtlab occupancy --config fermi,kepler --block 256 --registers 40 --shared 8KiB\n",
};

struct query {
    const struct command_line *line;
    const struct config *config;
    size_t tables; /* printed so far */
};

static void print_row(const char *resource, uint64_t needed, uint64_t present, const struct occupancy *occupancy,
                      enum occupancy_limit limit)
{
    uint32_t allowed = occupancy->allowed[limit];
    printf("  %-14s %12" PRIu64 " %12" PRIu64, resource, needed, present);
    if (allowed == UINT32_MAX)
        printf(" %15s\n", "any number");
    else
        printf(" %15u%s\n", allowed, allowed == occupancy->blocks ? "  <- the limit" : "");
}

static void print_table(const struct config *config, const char *subject, struct block_needs needs,
                        const struct occupancy *occupancy)
{
    uint64_t warps = divide_up(needs.threads, config->warp_size);
    printf("%s on %s: %u threads, %u registers per thread, %" PRIu64 " bytes of shared memory\n", subject, config->name,
           needs.threads, needs.registers, needs.shared_bytes);
    printf("  %-14s %12s %12s %15s\n", "resource", "block takes", "SM has", "blocks allowed");
    print_row("warp slots", warps, config->max_warps, occupancy, LIMIT_WARPS);
    print_row("block slots", 1, config->max_blocks, occupancy, LIMIT_BLOCKS);
    print_row("registers", warps * round_up(needs.registers * config->warp_size, config->register_unit),
              config->register_count, occupancy, LIMIT_REGISTERS);
    print_row("shared bytes", occupancy->shared_bytes_per_block, config->shared_size, occupancy, LIMIT_SHARED);
    printf("  occupancy %.0f%%: %u block%s, %u of %" PRIu64 " warps on each SM\n",
           100.0 * occupancy->warps / (double)config->max_warps, occupancy->blocks, occupancy->blocks == 1 ? "" : "s",
           occupancy->warps, config->max_warps);
}

/* `info` is NULL without a target. The flags replace `block`, `shared_bytes` and the kernel's registers. */
static bool show(struct query *query, const struct kernel_info *info, struct dim3 block, uint32_t shared_bytes,
                 struct diag *diag)
{
    const struct node block_flag = {.kind = NODE_SCALAR, .text = option_value(query->line, "--block")};
    const struct node shared_flag = {.kind = NODE_SCALAR, .text = option_value(query->line, "--shared")};
    uint64_t registers = info ? info->registers : 0;
    if (info && !block.x)
        block = info->required_block;
    if ((block_flag.text && !read_dim3(&block_flag, "--block", &block, diag)) ||
        (shared_flag.text && !read_bytes(&shared_flag, "--shared", &shared_bytes, diag)) ||
        !option_count(query->line, "--registers", 0, UINT16_MAX, &registers, diag))
        return false;
    if (!block.x)
        return diag_fail(diag, DIAG_BAD_INPUT, "give the threads in a block, as in --block 256");
    uint64_t threads = min_u64(min_u64((uint64_t)block.x * block.y, UINT32_MAX) * block.z, UINT32_MAX);
    const struct block_needs needs = {(uint32_t)threads, (uint32_t)registers,
                                      (uint64_t)shared_bytes + (info ? info->static_shared_bytes : 0)};
    struct occupancy occupancy;
    if (!occupancy_compute(query->config, needs, &occupancy, diag))
        return false;
    if (query->tables++)
        putchar('\n');
    print_table(query->config, info ? info->name : "A block", needs, &occupancy);
    return true;
}

static bool show_kernels(struct query *query, const struct job *job, struct diag *diag)
{
    const char *name = option_value(query->line, "--kernel");
    const struct plan *plan = job->plan;
    const struct kernel *chosen = NULL;
    if ((name || !plan->launch_count) && !(chosen = module_kernel(job->module, name, false, diag)))
        return false;
    size_t tables_before = query->tables;
    for (size_t i = 0; i < plan->launch_count; i++) {
        const struct planned_launch *launch = &plan->launches[i];
        const struct kernel *kernel =
            module_kernel(job->module, launch->kernel ? launch->kernel->text : NULL, false, diag);
        if (!kernel || ((!chosen || kernel == chosen) &&
                        !show(query, kernel_info(kernel), launch->block, launch->shared_bytes, diag)))
            return false;
    }
    return query->tables > tables_before || show(query, kernel_info(chosen), (struct dim3){0}, 0, diag);
}

static bool show_chip(struct query *query, const struct plan *plan, const struct run_settings *settings,
                      struct diag *diag)
{
    query->config = &settings->config;
    if (!query->line->target)
        return show(query, NULL, (struct dim3){0}, 0, diag);
    struct job job = {0};
    bool shown = job_open(&job, plan, settings, &(struct run_hooks){0}, diag) && show_kernels(query, &job, diag);
    job_close(&job);
    return shown;
}

static int show_chips(const struct command_line *line)
{
    struct diag diag;
    struct chip_list chips;
    struct plan plan = {0};
    struct query query = {.line = line};
    bool needs_target = line->target || option_value(line, "--kernel");
    bool ok =
        run_options_read(line, &chips, &diag) && (!needs_target || launch_options_read_program(line, &plan, &diag));
    for (size_t i = 0; ok && i < chips.count; i++)
        ok = show_chip(&query, &plan, &chips.settings[i], &diag);
    plan_free(&plan);
    return ok ? STATUS_OK : command_fail(&diag);
}

const struct command occupancy_command = {
    .name = "occupancy",
    .summary = "show how many blocks fit on an SM, and what stops more",
    .syntax = &syntax,
    .run = show_chips,
};
