/* simtlab disasm */
#include "frontend/cli/commands.h"
#include "frontend/cli/host_listing.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/run_options.h"
#include "frontend/cli/source.h"
#include "frontend/launch/job.h"
#include "frontend/launch/reader.h"

static const struct option_group listing_options = {
    "The listing",
    (const struct option_spec[]){
        {"--kernel", "NAME", "its PTX or C++ name (default: every kernel)"},
        {"--host", NULL, "list the JIT's code in place of the machine form"},
        {"--block", "X[,Y[,Z]]", "the blocks that this code is for (default: 256)"},
        {"--backend", "avx2|avx512", "and its vectors (default: the host's best)"},
        {0},
    },
};

static const struct command_syntax syntax = {
    .introduction = "Usage: simtlab disasm [OPTIONS] KERNEL.ptx|KERNEL.cu|LAUNCH.yaml\n\n"
                    "Lists PTX with its reconvergence points and, beside it, the machine form\n"
                    "whose time the simulator keeps on this chip.\n",
    .groups = (const struct option_group *const[]){&chip_options, &listing_options, &source_options, NULL},
    .examples = "  simtlab disasm --config gcn programs/saxpy/saxpy.ptx\n",
};

/* Without `host`, the machine form. */
static int list_kernel(struct loaded_module *module, const char *name, bool exact, const struct host_target *host)
{
    struct diag diag;
    const struct kernel *kernel = module_kernel(module, name, exact, &diag);
    if (!kernel || (host && !list_host_code(kernel, host, stdout, &diag)))
        return command_fail(&diag);
    if (!host)
        kernel_disassemble(kernel, stdout);
    return STATUS_OK;
}

/* A kernel that cannot be prepared does not hide the others. */
static int list_kernels(struct loaded_module *module, const char *name, const struct host_target *host)
{
    if (name || !module_kernel_count(module))
        return list_kernel(module, name, false, host);
    int status = STATUS_OK;
    for (size_t i = 0; i < module_kernel_count(module); i++) {
        if (i)
            putchar('\n');
        if (list_kernel(module, module_kernel_symbol(module, i), true, host) != STATUS_OK)
            status = STATUS_BAD_INPUT;
    }
    return status;
}

static int list_for(const struct command_line *line, struct loaded_module *module, const struct run_settings *settings,
                    struct host_target host)
{
    host.warp_size = settings->config.warp_size;
    host.backend = settings->backend;
    return list_kernels(module, option_value(line, "--kernel"), option_value(line, "--host") ? &host : NULL);
}

static int disassemble(const struct command_line *line)
{
    struct diag diag;
    struct run_settings settings;
    struct plan plan = {0};
    struct job job = {0};
    const struct node block = {.kind = NODE_SCALAR, .text = option_value(line, "--block")};
    struct host_target host = {.block = {256, 1, 1}};
    bool loaded = run_options_read_one(line, &settings, &diag) &&
                  (!block.text || read_dim3(&block, "--block", &host.block, &diag)) &&
                  launch_options_read_program(line, &plan, &diag) &&
                  job_open(&job, &plan, &settings, &(struct run_hooks){0}, &diag);
    int status = loaded ? list_for(line, job.module, &settings, host) : command_fail(&diag);
    job_close(&job);
    plan_free(&plan);
    return status;
}

const struct command disasm_command = {
    .name = "disasm",
    .summary = "list a kernel's PTX beside its machine form",
    .syntax = &syntax,
    .run = disassemble,
};
