/* simtlab validate */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/run_options.h"
#include "frontend/cli/source.h"
#include "frontend/cli/target.h"
#include "frontend/cli/tracing.h"
#include "frontend/record/record_command.h"
#include "frontend/record/recording.h"
#include "frontend/record/verdict.h"

static const struct option_group comparison_options = {
    "The comparison",
    (const struct option_spec[]){
        {"--against", "FILE", "a recording from 'simtlab record'; without one,\nthe target is recorded here first"},
        {"--ulp", "N", "accept floats that are at most N ulp apart"},
        {"--relative", "R", "accept floats that differ by at most R times\nthe GPU's value"},
        {"--allow-atomic-order", NULL, "accept what the order of atomics can explain"},
        {0},
    },
};

static const struct command_syntax syntax = {
    .introduction = TARGET_USAGE(
        "validate [--against FILE]") "Simulates each launch, compares its results and its time with a real GPU's, and\n"
                                     "says on stderr where they first differ. The exit status is 0 if they agree, 1 "
                                     "if\n"
                                     "not, or 2 for bad input, such as a recording of another program.\n",
    .groups =
        (const struct option_group *const[]){&comparison_options, &driver_options, &chip_options, &simulation_options,
                                             &launch_options, &print_options, &trace_options, &source_options, NULL},
    .examples = "  simtlab validate --against saxpy.rec programs/saxpy/launch.yaml\n"
                "  simtlab validate --against run.rec --functional --ulp 2 -- ./app\n",
    .takes_program = true,
    .prepare = source_prepare_program,
};

static bool read_relative(const char *text, double *relative, struct diag *diag)
{
    char *end;
    *relative = strtod(text, &end);
    return (end != text && !end[strspn(end, " ")] && *relative >= 0 && isfinite(*relative)) ||
           diag_fail(diag, DIAG_BAD_INPUT, "--relative needs a number from 0 up, such as 1e-6, not '%s'", text);
}

static bool read_settings(const struct command_line *line, struct run_settings *settings, struct diag *diag)
{
    struct validation_settings *validation = &settings->validation;
    const char *relative = option_value(line, "--relative");
    if (!run_options_read_one(line, settings, diag))
        return false;
    if (option_value(line, "--against") && option_value(line, "--driver"))
        return diag_fail(diag, DIAG_BAD_INPUT, "--driver is for making a recording, and --against names one");
    settings->reports = false;
    validation->is_quiet = option_value(line, "--quiet");
    validation->allows_atomic_order = option_value(line, "--allow-atomic-order");
    return option_count(line, "--ulp", 0, UINT64_MAX, &validation->tolerance.ulps, diag) &&
           (!relative || read_relative(relative, &validation->tolerance.relative, diag));
}

static int fail_with_errno(const char *action, const char *object)
{
    struct diag diag;
    diag_fail(&diag, DIAG_BAD_INPUT, "cannot %s %s: %s", action, object, strerror(errno));
    return command_fail(&diag);
}

/* In a process of its own, so that the driver and the program's environment stay out of the simulation. */
static int record_here(const struct command_line *line, int descriptor)
{
    int status = 0;
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (!child) {
        bool recorded = record_target(line, descriptor, &status);
        fflush(stdout);
        _exit(recorded ? STATUS_OK : status);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return fail_with_errno("start", "a process");
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
}

static int compare(const struct command_line *line, const struct run_settings *settings, const char *name)
{
    struct diag diag;
    struct recording recording;
    struct verdict verdict = {.name = name, .chip = settings->config.name, .is_quiet = settings->validation.is_quiet};
    bool is_sound = recording_open(&recording, settings->validation.recording, name, &diag) &&
                    recording_verify(&recording, &verdict.ending, &diag);
    recording_close(&recording);
    if (!is_sound)
        return command_fail(&diag);
    int status = target_run(line, settings, &(struct run_hooks){.context = &verdict, .record = verdict_take});
    return verdict_give(&verdict, status, line->program != NULL);
}

static int run(const struct command_line *line)
{
    struct diag diag;
    struct run_settings settings;
    if (!read_settings(line, &settings, &diag))
        return command_fail(&diag);
    const char *against = option_value(line, "--against"), *name = against ? against : "the recording";
    int recording = against ? open(against, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : memfd_create("recording", MFD_CLOEXEC);
    if (recording < 0)
        return fail_with_errno("open", name);
    int cursor = memfd_create("cursor", MFD_CLOEXEC);
    int status = cursor < 0 ? fail_with_errno("open", name) : against ? STATUS_OK : record_here(line, recording);
    name_descriptor(recording, settings.validation.recording);
    name_descriptor(cursor, settings.validation.cursor);
    if (!status)
        status = compare(line, &settings, name);
    close(recording);
    if (cursor >= 0)
        close(cursor);
    return status;
}

const struct command validate_command = {
    .name = "validate",
    .summary = "compare the simulator's results and times with a real GPU's",
    .syntax = &syntax,
    .run = run,
};
