/* The simtlab command: finds the command that was asked for. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "frontend/cli/commands.h"
#include "isa/bits.h"
#include "sim/config/document.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", run_command, "simulate a launch file, PTX, CUDA source or a program, and report"},
    {"check", check_command, "find memory errors, data races and misused barriers"},
    {"debug", debug_command, "step through a kernel's warps, forwards and backwards"},
    {"profile", profile_command, "show what each source line costs, and what to change"},
    {"view", view_command, "watch the warps, cycle by cycle, in a window or a picture"},
    {"record", record_command, "run on a real GPU, and store what each launch did"},
    {"validate", validate_command, "compare the simulator's results and times with a real GPU's"},
    {"sweep", sweep_command, "run many configs, and tabulate and plot the results"},
    {"disasm", disasm_command, "list a kernel's PTX beside its machine form"},
    {"occupancy", occupancy_command, "show how many blocks fit on an SM, and what stops more"},
    {"cc", cc_command, "compile CUDA for the simulator, with nvcc's flags"},
    {"config", config_command, "list the chips, or show one"},
};

int command_fail(const struct diag *diag)
{
    fprintf(stderr, "%s\n", diag->message);
    if (diag->kind == DIAG_INTERRUPTED)
        return STATUS_INTERRUPTED;
    return diag_stopped_kernel(diag->kind) ? STATUS_FAULT : STATUS_BAD_INPUT;
}

static void print_overview(FILE *stream)
{
    fputs("Usage: simtlab COMMAND [OPTIONS] [TARGET]\n\nRuns PTX kernels on simulated GPUs.\n\nCommands:\n", stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-11s %s\n", commands[i].name, commands[i].summary);
    fputs("\n'simtlab COMMAND --help' describes a command; 'simtlab --version' prints the version.\n"
          "To begin: simtlab run --config fermi programs/saxpy/launch.yaml\n",
          stream);
}

static int run_named(int argc, char **argv)
{
    const char *names[COUNT_OF(commands)];
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
        names[i] = commands[i].name;
    }
    bool belongs_to_run = argv[0][0] == '-' || strpbrk(argv[0], "./");
    fprintf(stderr, "error: '%s' is not a command; did you mean 'simtlab %s%s'? See 'simtlab --help'\n", argv[0],
            belongs_to_run ? "run " : "", belongs_to_run ? argv[0] : nearest_word(argv[0], names, COUNT_OF(names)));
    return STATUS_BAD_INPUT;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts(PACKAGE_STRING);
        return STATUS_OK;
    }
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 && strcmp(argv[1], "help") != 0)
        return run_named(argc - 1, argv + 1);
    if (argc > 2)
        return run_named(2, (char *[]){argv[2], "--help", NULL});
    print_overview(stdout);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "error: cannot write to standard output: %s\n", strerror(errno));
    return status ? status : STATUS_BAD_INPUT;
}
