#include "frontend/record/verdict.h"

#include <string.h>

#include "frontend/cli/commands.h"
#include "frontend/runner.h"
#include "sim/report/words.h"

static const char *const outcome_words[LAUNCH_OUTCOMES] = {
    [LAUNCH_IDENTICAL] = "identical",
    [LAUNCH_TOLERATED] = "within the tolerance",
    [LAUNCH_REORDERED] = "different by the order of atomics",
    [LAUNCH_DIFFERENT] = "different",
    [LAUNCH_OTHER_INPUTS] = "different after different inputs",
    [LAUNCH_STOPPED] = "stopped",
    [LAUNCH_FOREIGN] = "not in the recording",
};

static json_int_t number_in(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static void add_to(json_t *object, const char *name, json_int_t more)
{
    json_integer_set(json_object_get(object, name), number_in(object, name) + more);
}

bool verdict_take(void *context, json_t *record, struct diag *diag)
{
    struct verdict *verdict = context;
    json_t *launch = json_object_get(record, FINDING_MEMBER);
    const char *name = json_string_value(json_object_get(launch, "kernel"));
    if (!launch)
        return true;
    verdict->launches++;
    verdict->outcomes[(uint64_t)number_in(launch, "outcome") % LAUNCH_OUTCOMES]++;
    if (!name)
        return true;
    if (!verdict->kernels)
        verdict->kernels = json_object();
    json_t *first = json_object_get(verdict->kernels, name);
    if (!first)
        return (json_object_set_new(launch, "launches", json_integer(1)) == 0 &&
                json_object_set(verdict->kernels, name, launch) == 0) ||
               diag_no_memory(diag);
    add_to(first, "launches", 1);
    add_to(first, "measured", number_in(launch, "measured"));
    add_to(first, "predicted", number_in(launch, "predicted"));
    return true;
}

static void print_times(const struct verdict *verdict)
{
    const json_t *first = json_object_iter_value(json_object_iter(verdict->kernels));
    const char *name;
    json_t *kernel;
    fprintf(stderr, "Recorded on %s, with %s; simulated on %s.\n\n%8s  %10s  %10s  %5s  Kernel\n",
            json_string_value(json_object_get(first, "device")), json_string_value(json_object_get(first, "driver")),
            verdict->chip, "Launches", "Measured", "Predicted", "Ratio");
    json_object_foreach (verdict->kernels, name, kernel) {
        double measured = (double)number_in(kernel, "measured"), predicted = (double)number_in(kernel, "predicted");
        struct figure ratio = {"-"};
        if (predicted > 0 && measured > 0)
            snprintf(ratio.text, sizeof ratio.text, "%.2f", predicted / measured);
        fprintf(stderr, "%8s  %10s  %10s  %5s  %s\n", grouped(number_in(kernel, "launches")).text,
                in_seconds(measured * 1e-9).text, predicted > 0 ? in_seconds(predicted * 1e-9).text : "-", ratio.text,
                name);
    }
    fputc('\n', stderr);
}

static void print_counts(const struct verdict *verdict)
{
    struct row counts = {""};
    for (enum outcome_of_launch outcome = 0; outcome < LAUNCH_OUTCOMES; outcome++)
        if (verdict->outcomes[outcome])
            row_add(&counts, ", ", "%s %s", grouped(verdict->outcomes[outcome]).text, outcome_words[outcome]);
    fprintf(stderr, "simtlab: %s %s: %s\n", grouped(verdict->launches).text,
            verdict->launches == 1 ? "launch" : "launches", counts.text);
}

/* A program must end as it did on the GPU, and a launch file's `expect` must hold. */
static int judge(const struct verdict *verdict, int status, bool is_program)
{
    struct diag diag;
    const json_int_t *outcomes = verdict->outcomes;
    bool differs = outcomes[LAUNCH_DIFFERENT] || outcomes[LAUNCH_OTHER_INPUTS] || outcomes[LAUNCH_STOPPED];
    if (status == STATUS_INTERRUPTED || (status == STATUS_BAD_INPUT && (!is_program || !verdict->launches)))
        return status;
    if (!differs && outcomes[LAUNCH_FOREIGN])
        return STATUS_BAD_INPUT;
    if (!differs && verdict->launches != verdict->ending.launches) {
        diag_fail_at(&diag, DIAG_BAD_INPUT, (struct location){.file = verdict->name},
                     "it has %s launches and this run made %s, so it is of another program, or of other arguments",
                     grouped(verdict->ending.launches).text, grouped(verdict->launches).text);
        return command_fail(&diag);
    }
    if (!differs && is_program && status != verdict->ending.status)
        fprintf(stderr, "error: the program's exit status is %d, but was %d on the GPU\n", status,
                verdict->ending.status);
    return differs || (is_program ? status != verdict->ending.status : status) ? STATUS_FAULT : STATUS_OK;
}

int verdict_give(struct verdict *verdict, int status, bool is_program)
{
    status = judge(verdict, status, is_program);
    if (verdict->kernels && !verdict->is_quiet && status != STATUS_BAD_INPUT)
        print_times(verdict);
    if (verdict->launches && (verdict->is_quiet ? status == STATUS_FAULT : status != STATUS_BAD_INPUT))
        print_counts(verdict);
    json_decref(verdict->kernels);
    return status;
}
