/* simtlab disasm */
#include "frontend/cli/commands.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/run_options.h"
#include "frontend/cli/source.h"
#include "frontend/launch/job.h"

static const struct option_group listing_options = {
    "The listing",
    (const struct option_spec[]){
        {"--kernel", "NAME", "its PTX or C++ name (default: every kernel)"},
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

static int list_kernel(struct loaded_module *module, const char *name, bool exact)
{
    struct diag diag;
    const struct kernel *kernel = module_kernel(module, name, exact, &diag);
    if (!kernel)
        return command_fail(&diag);
    kernel_disassemble(kernel, stdout);
    return STATUS_OK;
}

/* A kernel that cannot be prepared does not hide the others. */
static int list_kernels(struct loaded_module *module, const char *name)
{
    if (name || !module_kernel_count(module))
        return list_kernel(module, name, false);
    int status = STATUS_OK;
    for (size_t i = 0; i < module_kernel_count(module); i++) {
        if (i)
            putchar('\n');
        if (list_kernel(module, module_kernel_symbol(module, i), true) != STATUS_OK)
            status = STATUS_BAD_INPUT;
    }
    return status;
}

static int disassemble(const struct command_line *line)
{
    struct diag diag;
    struct run_settings settings;
    struct plan plan = {0};
    struct job job = {0};
    bool loaded = run_options_read_one(line, &settings, &diag) && launch_options_read_program(line, &plan, &diag) &&
                  job_open(&job, &plan, &settings, &(struct run_hooks){0}, &diag);
    int status = loaded ? list_kernels(job.module, option_value(line, "--kernel")) : command_fail(&diag);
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
