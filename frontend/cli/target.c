#include "frontend/cli/target.h"

#include "frontend/cli/commands.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/program.h"
#include "frontend/cli/tracing.h"
#include "sim/file.h"
#include "sim/report/report.h"

/* Stands between a run and its caller's hooks, and keeps the records for --stats. */
struct recorder {
    const struct run_hooks *inner;
    json_t *launches; /* NULL without --stats */
};

static bool pass_before(void *context, struct device *device, const struct launch *launch, struct diag *diag)
{
    const struct run_hooks *inner = ((const struct recorder *)context)->inner;
    return !inner->before_launch || inner->before_launch(inner->context, device, launch, diag);
}

static bool pass_after(void *context, struct device *device, const struct launch_result *result, struct diag *diag)
{
    const struct run_hooks *inner = ((const struct recorder *)context)->inner;
    return !inner->after_launch || inner->after_launch(inner->context, device, result, diag);
}

static bool keep_record(void *context, json_t *launch, struct diag *diag)
{
    const struct recorder *recorder = context;
    if (recorder->launches && !json_object_get(launch, FINDING_MEMBER) &&
        json_array_append(recorder->launches, launch) != 0)
        return diag_no_memory(diag);
    return !recorder->inner->record || recorder->inner->record(recorder->inner->context, launch, diag);
}

bool target_write_json(const char *path, json_t *document, struct diag *diag)
{
    struct output_file file;
    bool written = document ? output_open(&file, path, diag) : diag_no_memory(diag);
    if (written) {
        json_dumpf(document, file.stream, JSON_INDENT(2));
        fputc('\n', file.stream);
        written = output_commit(&file, diag);
    }
    json_decref(document);
    return written;
}

int target_run_job(struct job *job)
{
    struct diag diag;
    if (job_run(job, &diag))
        return job_check(job) ? STATUS_OK : STATUS_FAULT;
    return command_fail(&diag);
}

/* This and run_program fail only if nothing ran. Otherwise they set the exit status. */
static bool run_plan(const struct command_line *line, const struct run_settings *settings,
                     const struct run_hooks *hooks, int *status, struct diag *diag)
{
    struct plan plan = {0};
    struct job job = {0};
    bool ready =
        launch_options_read(line, &plan, diag) && job_open(&job, &plan, settings, hooks, diag) && job_bind(&job, diag);
    if (ready)
        *status = target_run_job(&job);
    job_close(&job);
    plan_free(&plan);
    return ready;
}

bool target_check_program(const struct command_line *line, struct diag *diag)
{
    const char *flag = option_from_group(line, &launch_options);
    if (!flag)
        flag = option_from_group(line, &print_options);
    return !flag ||
           diag_fail(diag, DIAG_BAD_INPUT, "%s does not apply to a program, which makes its own launches", flag);
}

static bool run_program(const struct command_line *line, const struct run_settings *settings,
                        const struct run_hooks *hooks, int *status, struct diag *diag)
{
    return target_check_program(line, diag) && program_run(line->program, settings, hooks, status, diag);
}

static int run_with_stats(const struct command_line *line, const struct run_settings *settings,
                          const struct run_hooks *hooks)
{
    struct diag diag;
    const char *stats_path = option_value(line, "--stats");
    struct recorder recorder = {hooks, stats_path ? json_array() : NULL};
    const struct run_hooks recording = {&recorder, pass_before, pass_after, keep_record};
    struct run_settings used = *settings;
    used.records = stats_path || hooks->record;
    int status = STATUS_OK;
    bool ran = (!stats_path || (recorder.launches ? path_check_writable(stats_path, &diag) : diag_no_memory(&diag))) &&
               (line->program ? run_program : run_plan)(line, &used, &recording, &status, &diag);
    if (!ran ||
        (stats_path &&
         !target_write_json(stats_path, report_stats_json(&used.config, json_incref(recorder.launches)), &diag))) {
        int failure = command_fail(&diag);
        status = status ? status : failure;
    }
    json_decref(recorder.launches);
    return status;
}

int target_run(const struct command_line *line, const struct run_settings *settings, const struct run_hooks *hooks)
{
    struct diag diag;
    struct run_settings traced = *settings;
    if (!tracing_begin(line, &traced, &diag))
        return command_fail(&diag);
    int status = run_with_stats(line, &traced, hooks);
    bool owns_trace = *traced.trace_path && !*settings->trace_path;
    if (!owns_trace || tracing_finish(&traced, option_value(line, "--trace"), &diag))
        return status;
    int failure = command_fail(&diag);
    return status ? status : failure;
}
