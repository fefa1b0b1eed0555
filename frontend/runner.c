#include "frontend/runner.h"

#include <inttypes.h>
#include <signal.h>

#include "sim/check/check.h"
#include "sim/profile/recorder.h"
#include "sim/report/report.h"

static void block_interrupts(sigset_t *previous)
{
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt, previous);
}

void runner_keep_interrupts(void)
{
    block_interrupts(NULL);
}

static bool interrupt_waits(void)
{
    sigset_t pending;
    if (sigpending(&pending) != 0 || !sigismember(&pending, SIGINT))
        return false;
    /* A blocked signal is queued even if it is ignored, as in a shell's background job. */
    struct sigaction action;
    return sigaction(SIGINT, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

static bool on_progress(void *context, const struct launch_progress *progress)
{
    struct runner *runner = context;
    progress_update(&runner->bar, progress);
    return (runner->debugger || !interrupt_waits()) && !(runner->recorder && recorder_has_failed(runner->recorder));
}

bool runner_open(struct runner *runner, const struct run_settings *settings, const struct run_hooks *hooks,
                 struct diag *diag)
{
    *runner = (struct runner){.settings = *settings, .hooks = *hooks};
    runner->device = device_create(&settings->config, diag);
    if (!runner->device)
        return false;
    *device_options(runner->device) = (struct device_options){.functional = settings->functional,
                                                              .cold_caches = settings->cold_caches,
                                                              .no_contraction = settings->no_contraction,
                                                              .shuffles = settings->shuffles,
                                                              .shuffle_seed = settings->shuffle_seed,
                                                              .threads = settings->threads,
                                                              .sample_waves = settings->sample_waves,
                                                              .max_instructions = settings->max_instructions,
                                                              .backend = settings->backend,
                                                              .engine = settings->engine,
                                                              .progress = on_progress,
                                                              .progress_context = runner};
    const struct check_options checking = {.skips_bad_accesses = true};
    if (settings->checks && !(runner->checker = checker_create(runner->device, &checking, diag)))
        return false;
    if (settings->debug.console.process &&
        !(runner->debugger = debugger_attach(runner->device, &settings->debug, diag)))
        return false;
    if (*settings->validation.recording &&
        !(runner->validator = validator_create(runner->device, &settings->validation, diag)))
        return false;
    runner->profiler = settings->profiles ? profile_recorder_create(diag) : NULL;
    if (*settings->trace_path)
        runner->recorder = recorder_create(settings->trace_path, &settings->trace_limits, diag);
    return (runner->profiler || !settings->profiles) && (runner->recorder || !*settings->trace_path);
}

static void warn_if_none_was_chosen(struct runner *runner)
{
    if (runner->launches && !runner->chosen_launches)
        fprintf(stderr,
                "simtlab: warning: --timed-kernels '%s' chose none of the %" PRIu64
                " launches; --functional shows their kernels' names\n",
                runner->settings.timed_kernels.text, runner->launches);
    runner->launches = 0;
}

void runner_close(struct runner *runner)
{
    warn_if_none_was_chosen(runner);
    checker_destroy(runner->checker);
    runner->checker = NULL;
    validator_destroy(runner->validator);
    runner->validator = NULL;
    debugger_detach(runner->debugger);
    runner->debugger = NULL;
    if (runner->device)
        device_destroy(runner->device);
    recorder_destroy(runner->recorder);
    arena_free(&runner->summary.arena);
    runner->device = NULL;
    profile_recorder_destroy(runner->profiler);
    runner->profiler = NULL;
    runner->recorder = NULL;
}

/* Takes the finding, which may be NULL for lack of memory. */
static bool record_finding(struct runner *runner, json_t *finding, struct diag *diag)
{
    json_t *record = json_pack("{s:o}", FINDING_MEMBER, finding);
    bool taken = record ? runner->hooks.record(runner->hooks.context, record, diag) : diag_no_memory(diag);
    json_decref(record);
    return taken;
}

static bool record_findings(struct runner *runner, struct diag *diag)
{
    if (!runner->checker || !runner->hooks.record)
        return true;
    json_t *findings = checker_take_findings(runner->checker, diag);
    bool taken = findings;
    for (size_t i = 0; taken && i < json_array_size(findings); i++)
        taken = record_finding(runner, json_incref(json_array_get(findings, i)), diag);
    json_decref(findings);
    return taken;
}

bool runner_note_leaks(struct runner *runner, struct diag *diag)
{
    if (runner->checker)
        checker_note_leaks(runner->checker);
    return record_findings(runner, diag);
}

static bool call_hooks_after(struct runner *runner, const struct launch_result *result, struct diag *diag)
{
    const struct run_hooks *hooks = &runner->hooks;
    if (runner->validator)
        validator_add_time(runner->validator, result);
    if (hooks->after_launch && !hooks->after_launch(hooks->context, runner->device, result, diag))
        return false;
    if (!runner->settings.records || !hooks->record)
        return true;
    json_t *record = report_launch_json(&runner->settings.config, result);
    if (!record)
        return diag_no_memory(diag);
    bool taken = (!runner->profiler || runner->is_launching ||
                  profile_recorder_annotate(runner->profiler, result, record, diag)) &&
                 hooks->record(hooks->context, record, diag);
    json_decref(record);
    return taken && record_findings(runner, diag);
}

/* After a fault the counts describe no useful run, and would only bury the error. */
static bool worth_reporting(enum diag_kind outcome)
{
    return outcome == DIAG_NONE || outcome == DIAG_INTERRUPTED || outcome == DIAG_INSTRUCTION_LIMIT;
}

static void print_report(struct runner *runner, const struct launch_result *result, bool is_chosen)
{
    progress_erase(&runner->bar);
    if (!runner->settings.reports || !worth_reporting(result->outcome))
        return;
    bool gets_report = runner->settings.in_program ? summary_add(&runner->summary, result, is_chosen) : is_chosen;
    if (!gets_report && !result->outcome)
        return;
    if (runner->has_reported)
        fputc('\n', stderr);
    runner->has_reported = true;
    if (runner->bar.launches > 1)
        fprintf(stderr, "Repetition %" PRIu64 " of %" PRIu64 ":\n", runner->bar.launches_done + 1,
                runner->bar.launches);
    report_print(stderr, &runner->settings.config, result);
}

void runner_finish(struct runner *runner)
{
    struct diag diag;
    if (!runner_note_leaks(runner, &diag))
        fprintf(stderr, "simtlab: %s\n", diag.message);
    summary_print(stderr, &runner->summary);
    warn_if_none_was_chosen(runner);
}

static bool launch_and_trace(struct runner *runner, const struct launch *launch, struct launch_result *result,
                             struct diag *diag)
{
    if (runner->is_launching)
        return device_launch(runner->device, launch, result, diag);
    runner->is_launching = true;
    bool finished = runner->recorder ? recorder_launch(runner->recorder, runner->device, launch, result, diag)
                                     : device_launch(runner->device, launch, result, diag);
    runner->is_launching = false;
    return finished;
}

static bool launch_untimed(struct runner *runner, const struct launch *launch, struct launch_result *result,
                           struct diag *diag)
{
    struct device_options *options = device_options(runner->device), outer = *options;
    options->functional = true;
    options->observers[OBSERVER_TRACE] = options->observers[OBSERVER_PROFILE] = NULL;
    bool finished = launch_and_trace(runner, launch, result, diag);
    *options = outer;
    return finished;
}

/* While one launch waits for another, the timing model, the trace and the profile are busy with the first. */
static bool simulate(struct runner *runner, const struct launch *launch, bool is_chosen, struct launch_result *result,
                     struct diag *diag)
{
    if (runner->is_launching || !is_chosen)
        return launch_untimed(runner, launch, result, diag);
    return (!runner->profiler || profile_recorder_watch(runner->profiler, runner->device, launch, diag)) &&
           launch_and_trace(runner, launch, result, diag);
}

static bool launch_once(struct runner *runner, const struct launch *launch, bool is_last, struct diag *diag)
{
    struct launch_result result = {0};
    const struct selection *selection = &runner->settings.timed_kernels;
    bool is_chosen = selection_has(selection, ++runner->launches, kernel_info(launch->kernel));
    runner->chosen_launches += is_chosen;
    bool finished = simulate(runner, launch, is_chosen, &result, diag);
    if (!finished && !diag_stopped_kernel(diag->kind))
        return false;
    /* The kernel's printf comes before its report, and survives a program that leaves by _exit. */
    fflush(stdout);

    /* A launch may be too short to call on_progress. */
    struct launch_progress between = {result.kernel_name, 0, 1, result.total.counters[CTR_warp_instructions]};
    if (finished && !on_progress(runner, &between))
        finished = diag_fail(diag, DIAG_INTERRUPTED, "interrupted after a launch of %s", result.kernel_name);
    bool is_last_chosen = is_chosen && !selection_has(selection, runner->launches + 1, kernel_info(launch->kernel));
    if (!finished || is_last || is_last_chosen)
        print_report(runner, &result, is_chosen);
    return call_hooks_after(runner, &result, diag) && finished;
}

static bool launch_with_descendants(struct runner *runner, const struct launch *first, bool is_last, struct diag *diag)
{
    const struct run_hooks *hooks = &runner->hooks;
    if (hooks->before_launch && !hooks->before_launch(hooks->context, runner->device, first, diag))
        return false;
    struct launch launch = *first;
    struct descendants descendants = {0};
    bool finished = true;
    for (launch.descendants = &descendants; finished && launch.kernel;)
        finished = launch_once(runner, &launch, is_last, diag) &&
                   device_next_descendant(runner->device, &descendants, &launch, diag);
    descendants_release(&descendants);
    return finished;
}

static bool launch_and_validate(struct runner *runner, const struct launch *launch, bool is_last, struct diag *diag)
{
    if (!runner->validator)
        return launch_with_descendants(runner, launch, is_last, diag);
    if (runner->is_launching)
        return diag_fail(diag, DIAG_UNSUPPORTED, "launches that wait for each other cannot be validated");
    bool finished =
        validator_begin(runner->validator, launch, diag) && launch_with_descendants(runner, launch, is_last, diag);
    progress_erase(&runner->bar);
    return record_finding(runner, validator_end(runner->validator, finished), diag) && finished;
}

bool runner_launch(struct runner *runner, const struct launch *launch, uint64_t repeat, struct diag *diag)
{
    sigset_t previous;
    block_interrupts(&previous);
    progress_start(&runner->bar, runner->settings.progress_bar, repeat);
    bool finished = true;
    for (uint64_t i = 1; finished && i <= repeat; runner->bar.launches_done = i++)
        finished = launch_and_validate(runner, launch, i == repeat, diag);
    progress_erase(&runner->bar);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return finished;
}
