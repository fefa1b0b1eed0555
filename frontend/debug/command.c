/* simtlab debug */
#include "frontend/cli/commands.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/run_options.h"
#include "frontend/cli/source.h"
#include "frontend/cli/target.h"
#include "frontend/debug/console.h"

static const struct option_group debug_options = {
    "The session",
    (const struct option_spec[]){
        {"-x", "FILE", "run the commands in a file; may be repeated"},
        {"-ex", "COMMAND", "run one command; may be repeated"},
        {"--batch", NULL, "quit after those, and never read stdin"},
        {"--no-check", NULL, "do not stop at races and uninitialised reads; faster"},
        {0},
    },
};

static const struct command_syntax syntax = {
    .introduction =
        TARGET_USAGE("debug") "Stops as the first kernel starts, and takes commands like gdb's; 'help' lists them.\n"
                              "Compile with -G to see variables. Kernels run without timing, on one host thread.\n"
                              "The exit status is 2 if a scripted command failed. Otherwise it is the target's,\n"
                              "if that ran to its end and failed; or 1 after a fault or a finding; or 0.\n",
    .groups = (const struct option_group *const[]){&debug_options, &chip_options, &simulation_options, &launch_options,
                                                   &print_options, &source_options, NULL},
    .examples = "  simtlab debug programs/reduce/launch.yaml\n"
                "  simtlab debug --batch -ex continue -ex backtrace -- ./app\n",
    .takes_program = true,
    .prepare = source_prepare_program,
};

static int conclude(const struct console *console, int target_status)
{
    const struct script *script = console->script;
    if (console->has_quit)
        return console->script_failed ? STATUS_BAD_INPUT : console->saw_bug ? STATUS_FAULT : STATUS_OK;
    if (!console->was_used) {
        if (target_status == STATUS_OK)
            fputs("simtlab: no kernel was launched, so there was nothing to debug\n", stderr);
        return target_status;
    }
    printf("[The target has ended, with status %d]\n", target_status);
    fflush(stdout);
    if (console->next_line < script->lines.count)
        fprintf(stderr, "simtlab: warning: the target ended before '%s'\n",
                script->lines.items[console->next_line].text);
    return console->script_failed ? STATUS_BAD_INPUT
           : target_status        ? target_status
           : console->saw_bug     ? STATUS_FAULT
                                  : STATUS_OK;
}

static int run_session(const struct command_line *line, struct run_settings *settings, const struct script *script)
{
    struct diag diag;
    struct console console;
    settings->functional = true;
    settings->reports = settings->progress_bar = false;
    settings->debug.checks = !option_value(line, "--no-check");
    /* A program inherits this, so Ctrl-C stops its kernel and does not end it. */
    runner_keep_interrupts();
    if (!console_open(&console, script, option_value(line, "--batch") != NULL, &settings->debug.console, &diag))
        return command_fail(&diag);
    int status = target_run(line, settings, &(struct run_hooks){0});
    console_close(&console);
    return conclude(&console, status);
}

static int run(const struct command_line *line)
{
    struct diag diag;
    struct run_settings settings;
    struct script script = {0};
    bool is_ready = run_options_read_one(line, &settings, &diag) && script_read(&script, line, &diag);
    int status = is_ready ? run_session(line, &settings, &script) : command_fail(&diag);
    arena_free(&script.arena);
    return status;
}

const struct command debug_command = {
    .name = "debug",
    .summary = "step through a kernel's warps, forwards and backwards",
    .syntax = &syntax,
    .run = run,
};
