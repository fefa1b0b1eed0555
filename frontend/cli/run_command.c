/* simtlab run */
#include "frontend/cli/commands.h"
#include "frontend/cli/compare.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/source.h"
#include "frontend/cli/target.h"
#include "frontend/cli/tracing.h"

const struct command_syntax run_syntax = {
    .introduction = TARGET_USAGE("run") "Simulates each launch and reports on stderr where its cycles went.\n"
                                        "With --config A,B,C it runs on each chip and prints a table of them.\n"
                                        "The exit status is a program's own. Otherwise it is 0, 1 for a fault or a\n"
                                        "mismatch, 2 for bad input, or 130 after Ctrl-C.\n",
    .groups = (const struct option_group *const[]){&chip_options, &simulation_options, &launch_options, &print_options,
                                                   &trace_options, &source_options, NULL},
    .examples = "  simtlab run --config fermi,kepler,gcn programs/matmul/launch.yaml\n"
                "  simtlab run programs/first-lesson/squares.ptx --block 32 \\\n"
                "      --buffer out:type=u32,count=32 --args out,32 --print out\n"
                "  simtlab run --functional --stats stats.json -- python3 app.py\n",
    .takes_program = true,
    .prepare = source_prepare_program,
};

static int run(const struct command_line *line)
{
    struct diag diag;
    struct chip_list chips;
    if (!run_options_read(line, &chips, &diag))
        return command_fail(&diag);
    return chips.count > 1 ? compare_run(line, &chips) : target_run(line, &chips.settings[0], &(struct run_hooks){0});
}

const struct command run_command = {
    .name = "run",
    .summary = "simulate a launch file, PTX, CUDA source or a program, and report",
    .syntax = &run_syntax,
    .run = run,
};
