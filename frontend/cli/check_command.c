/* simtlab check */
#include "frontend/cli/commands.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/run_options.h"
#include "frontend/cli/source.h"
#include "frontend/cli/suppressions.h"
#include "frontend/cli/target.h"
#include "sim/file.h"
#include "sim/report/words.h"

enum { FINDINGS_FORMAT = 1, MAX_PRINTED = 40 };

static const struct option_group check_options = {
    "The findings",
    (const struct option_spec[]){
        {"--json", "FILE", "also write them as JSON"},
        {"--suppressions", "FILE",
         "leave out those that the file names, in lines\nsuch as 'race scan.cu:40'; may be repeated"},
        {0},
    },
};

static const struct command_syntax syntax = {
    .introduction =
        TARGET_USAGE("check") "Runs without timing, and reports on stderr bad addresses, uses of uninitialised\n"
                              "memory, data races, and misused barriers and masks. Compile with -lineinfo to see\n"
                              "source lines. The exit status is 1 after any error, and otherwise as for 'run'.\n",
    .groups = (const struct option_group *const[]){&check_options, &chip_options, &simulation_options, &launch_options,
                                                   &print_options, &source_options, NULL},
    .examples = "  simtlab check programs/reduce/launch.yaml\n"
                "  simtlab check --json findings.json --suppressions known.txt -- ./app\n",
    .takes_program = true,
    .prepare = source_prepare_program,
};

struct verdict {
    json_t *rules;
    json_t *findings, *suppressed; /* by key, in the order of their first occurrence */
    uint64_t launches, errors;
};

static bool take_record(void *context, json_t *record, struct diag *diag)
{
    struct verdict *verdict = context;
    json_t *finding = json_object_get(record, FINDING_MEMBER);
    verdict->launches += !finding;
    if (!finding)
        return true;
    json_t *group = is_suppressed(verdict->rules, finding) ? verdict->suppressed : verdict->findings;
    json_t *count = json_object_get(json_object_get(group, member_text(finding, "key")), "count");
    if (count) {
        json_integer_set(count, json_integer_value(count) + member_number(finding, "count"));
        return true;
    }
    verdict->errors += group == verdict->findings && finding_is_error(finding);
    if (json_object_set(group, member_text(finding, "key"), finding) != 0)
        return diag_no_memory(diag);
    json_object_del(finding, "key");
    return true;
}

/* Errors first. NULL if there is no memory. */
static json_t *list_findings(const struct verdict *verdict)
{
    json_t *list = json_array(), *finding;
    const char *key;
    size_t errors = 0;
    json_object_foreach (verdict->findings, key, finding) {
        if (json_array_insert(list, finding_is_error(finding) ? errors++ : json_array_size(list), finding) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static void print_findings(const struct verdict *verdict, const json_t *list, bool is_quiet)
{
    size_t wanted = is_quiet ? verdict->errors : json_array_size(list), notes = json_array_size(list) - verdict->errors;
    for (size_t i = 0; i < wanted && i < MAX_PRINTED; i++) {
        struct diag text = {0};
        finding_describe(json_array_get(list, i), &text);
        fprintf(stderr, "%s\n\n", text.message);
    }
    if (wanted > MAX_PRINTED)
        fprintf(stderr, "and %zu more, which --json lists\n\n", wanted - MAX_PRINTED);
    if (is_quiet && !verdict->errors)
        return;
    fprintf(stderr, "simtlab: %s", verdict->errors ? counted(verdict->errors, "error").text : "no errors");
    if (notes)
        fprintf(stderr, " and %s", counted(notes, "note").text);
    fprintf(stderr, " in %s %s", grouped(verdict->launches).text, verdict->launches == 1 ? "launch" : "launches");
    if (json_object_size(verdict->suppressed))
        fprintf(stderr, "; %zu suppressed", json_object_size(verdict->suppressed));
    fputc('\n', stderr);
}

static bool write_findings(const struct verdict *verdict, json_t *list, const char *path, struct diag *diag)
{
    json_t *document = json_pack("{s:i, s:I, s:I, s:I, s:O}", "format", FINDINGS_FORMAT, "launches",
                                 (json_int_t)verdict->launches, "errors", (json_int_t)verdict->errors, "suppressed",
                                 (json_int_t)json_object_size(verdict->suppressed), "findings", list);
    return target_write_json(path, document, diag);
}

static bool prepare(const struct command_line *line, struct run_settings *settings, struct verdict *verdict,
                    struct diag *diag)
{
    const char *json_path = option_value(line, "--json");
    if (!verdict->rules || !verdict->findings || !verdict->suppressed)
        return diag_no_memory(diag);
    if (!run_options_read_one(line, settings, diag) || (json_path && !path_check_writable(json_path, diag)))
        return false;
    settings->checks = settings->functional = true;
    settings->reports = false;
    size_t cursor = 0;
    for (const char *path; (path = option_next(line, "--suppressions", &cursor));)
        if (!suppressions_read(path, verdict->rules, diag))
            return false;
    return true;
}

static int check(const struct command_line *line, struct verdict *verdict)
{
    struct diag diag;
    struct run_settings settings;
    if (!prepare(line, &settings, verdict, &diag))
        return command_fail(&diag);
    int status = target_run(line, &settings, &(struct run_hooks){.context = verdict, .record = take_record});
    /* A run that failed before any kernel has nothing to add to its error. */
    if (status == STATUS_BAD_INPUT && !verdict->launches)
        return status;
    const char *json_path = option_value(line, "--json");
    json_t *list = list_findings(verdict);
    print_findings(verdict, list, option_value(line, "--quiet"));
    if (list ? json_path && !write_findings(verdict, list, json_path, &diag) : !diag_no_memory(&diag))
        status = command_fail(&diag);
    json_decref(list);
    return verdict->errors && status != STATUS_INTERRUPTED ? STATUS_FAULT : status;
}

static int run(const struct command_line *line)
{
    struct verdict verdict = {.rules = json_array(), .findings = json_object(), .suppressed = json_object()};
    int status = check(line, &verdict);
    json_decref(verdict.rules);
    json_decref(verdict.findings);
    json_decref(verdict.suppressed);
    return status;
}

const struct command check_command = {
    .name = "check",
    .summary = "find memory errors, data races and misused barriers",
    .syntax = &syntax,
    .run = run,
};
