/* simtlab profile */
#include <inttypes.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/run_options.h"
#include "frontend/cli/source.h"
#include "frontend/cli/target.h"
#include "frontend/cli/tracing.h"
#include "frontend/launch/reader.h"
#include "sim/profile/page.h"
#include "sim/profile/terminal.h"

static const struct option_group profile_options = {
    "The profile",
    (const struct option_spec[]){
        {"--html", "FILE", "also write one self-contained page, with charts"},
        {"--ptx", NULL, "list every line, with its PTX instructions"},
        {0},
    },
};

static const struct command_syntax syntax = {
    .introduction =
        TARGET_USAGE("profile") "Says on stderr what to change in each kernel, and what each source line costs.\n"
                                "The launches of one kernel are summed. Compile with -lineinfo to see the source.\n"
                                "The exit status is as for 'simtlab run'.\n",
    .groups =
        (const struct option_group *const[]){&profile_options, &chip_options, &simulation_options, &launch_options,
                                             &print_options, &trace_options, &source_options, NULL},
    .examples = "  simtlab profile --config fermi programs/transpose/tiled.yaml\n"
                "  simtlab profile --html profile.html -- python3 app.py\n",
    .takes_program = true,
    .prepare = source_prepare_program,
};

static bool take_launch(void *context, json_t *launch, struct diag *diag)
{
    return profile_take(context, launch, diag);
}

static bool read_settings(const struct command_line *line, struct run_settings *settings, struct diag *diag)
{
    if (!run_options_read_one(line, settings, diag))
        return false;
    settings->profiles = true;
    settings->reports = false;
    if (settings->sample_waves)
        return diag_fail(diag, DIAG_BAD_INPUT, "a profile needs every block timed; leave out --sample");
    return !settings->functional ||
           diag_fail(diag, DIAG_BAD_INPUT,
                     "a profile shows where the cycles go, and --functional counts none; leave it out");
}

static void print_profile(const struct command_line *line, const struct profile *profile, int status)
{
    if (profile->untimed_launches && !option_value(line, "--timed-kernels"))
        fprintf(stderr,
                "simtlab: warning: launches without cycles are left out (%" PRIu64 "); 'simtlab run' says why\n",
                profile->untimed_launches);
    if (option_value(line, "--quiet"))
        return;
    if (status != STATUS_OK && profile->kernels.count)
        fputc('\n', stderr);
    if (status == STATUS_OK && !profile->kernels.count && !profile->untimed_launches)
        fputs("simtlab: no kernel was launched, so there is nothing to profile\n", stderr);
    profile_print(stderr, profile, option_value(line, "--ptx") != NULL);
}

static int run(const struct command_line *line)
{
    struct diag diag;
    struct run_settings settings;
    const char *page_path = option_value(line, "--html");
    if (!read_settings(line, &settings, &diag) || (page_path && !path_check_writable(page_path, &diag)))
        return command_fail(&diag);
    struct profile profile = {.config = settings.config};
    int status = target_run(line, &settings, &(struct run_hooks){.context = &profile, .record = take_launch});
    print_profile(line, &profile, status);
    /* A run that failed before any kernel leaves the last page as it was. */
    if (page_path && (profile.kernels.count || status == STATUS_OK) &&
        !profile_write_page(&profile, page_path, &diag)) {
        int failure = command_fail(&diag);
        status = status ? status : failure;
    }
    profile_free(&profile);
    return status;
}

const struct command profile_command = {
    .name = "profile",
    .summary = "show what each source line costs, and what to change",
    .syntax = &syntax,
    .run = run,
};
