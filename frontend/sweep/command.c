/* simtlab sweep */
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/launch_options.h"
#include "frontend/cli/run_options.h"
#include "frontend/cli/source.h"
#include "frontend/sweep/flags.h"
#include "frontend/sweep/sweep.h"

enum { MAX_WIDTH = 1024 };

static const struct option_group output_options = {
    "Running it",
    (const struct option_spec[]){
        {"--out", "DIR", "the folder for results.csv, results.json and plots/"},
        {"--plot", "A,B,...", "speedup, seconds, counters, or none\n(default: speedup,cycles)"},
        {"--dry-run", NULL, "list the invalid points, count the rest, and stop"},
        {"--slurm", NULL, "run the points as a Slurm job array, and wait"},
        {"--sbatch", "'FLAGS'", "more flags for it, as in --sbatch='--time=30'"},
        {"--task", "N", "run one task of that array; the job passes this"},
        {0},
    },
};

static const struct command_syntax syntax = {
    .introduction = "Usage: simtlab sweep [OPTIONS] --vary KEY=A,B,C ... --out DIR TARGET...\n"
                    "       simtlab sweep [OPTIONS] --sensitivity --out DIR TARGET...\n"
                    "       simtlab sweep --out DIR STUDY.yaml\n\n"
                    "Runs every combination of targets, configs and values, --threads at a time.\n"
                    "A target is anything that 'simtlab run' takes. Repeat the command to resume.\n"
                    "--stats is not taken: DIR/results.json has every point's counters.\n"
                    "The exit status is 0, 1 if a point failed or is missing, or 2 for bad input.\n",
    .groups = (const struct option_group *const[]){&study_options, &output_options, &simulation_options,
                                                   &launch_options, &source_options, NULL},
    .examples = "  simtlab sweep --config fermi --vary sm.count=2,4,8,16 \\\n"
                "      --vary sm.scheduler=lrr,gto --out sms programs/transpose/tiled.yaml\n"
                "  simtlab sweep --config fermi,gcn --vary l2.latency=50,100 --out l2 -- ./app\n"
                "  simtlab sweep --config fermi --sensitivity --keys sm.count,clock \\\n"
                "      --out why programs/transpose/tiled.yaml\n",
    .takes_program = true,
    .operand = &target_operand,
};

struct invocation {
    const struct command_line *line;
    struct sweep sweep;
    int status;
};

static void print_problem(const struct sweep *sweep, const struct point *point, const char *status, const char *error)
{
    error = message_text(error);
    fprintf(stderr, "%s: point %u (%s): %.*s\n", status, point_number(sweep, point), point_label(sweep, point),
            (int)strcspn(error, "\n"), error);
}

static void list_invalid(const struct sweep *sweep)
{
    uint32_t invalid = 0;
    FOR_EACH_POINT (point, sweep) {
        if (point->invalid)
            print_problem(sweep, point, "invalid", point->invalid);
        invalid += point->invalid != NULL;
    }
    if (invalid == sweep->points.count)
        REFUSE(sweep->arena, "every point is invalid, so there is nothing to run");
    if (!sweep->quiet)
        fprintf(stderr, "Points: %u valid, %u invalid.\n", sweep->points.count - invalid, invalid);
}

static int conclude(struct sweep *sweep)
{
    folder_load_records(sweep);
    measures_compare(sweep);
    results_write(sweep);
    plots_draw(sweep);
    if (!sweep->quiet)
        tables_print(sweep);
    int status = STATUS_OK;
    FOR_EACH_POINT (point, sweep) {
        if (point->invalid || point_is_ok(point))
            continue;
        print_problem(sweep, point, point_status(point), point_error(point));
        status = STATUS_FAULT;
    }
    if (!sweep->quiet)
        fprintf(stderr, "\nThe results are in %s\n", sweep->folder);
    return status;
}

static uint32_t choose_width(struct arena *arena, const struct command_line *line)
{
    uint64_t width = 0;
    cpu_set_t allowed;
    require(arena, option_count(line, "--threads", 0, MAX_WIDTH, &width, arena->diag));
    if (width)
        return (uint32_t)width;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

static void run_on_cluster(const struct sweep *sweep, const struct command_line *line, const char *home)
{
    struct words flags = {0}, arguments = {0};
    size_t cursor = 0;
    for (const char *text; (text = option_next(line, "--sbatch", &cursor));)
        words_add_split(sweep->arena, &flags, text, " \t\r\n");
    for (size_t i = 0; i < line->option_count; i++)
        words_add(sweep->arena, &arguments, option_word(sweep->arena, &line->options[i]));
    if (line->program)
        words_add(sweep->arena, &arguments, "--");
    words_add_all(sweep->arena, &arguments, (const char *const *)line->program);
    slurm_run(sweep, &flags, home, &arguments);
}

static void run_task(struct sweep *sweep, const struct command_line *line)
{
    uint64_t task = 0;
    require(sweep->arena, option_count(line, "--task", 0, SLURM_TASKS - 1, &task, sweep->arena->diag));
    sweep->quiet = true;
    targets_examine(sweep, false);
    folder_check(sweep);
    workers_run(sweep, (uint32_t)task, SLURM_TASKS, 1);
}

static void take_up_folder(struct sweep *sweep)
{
    folder_claim(sweep);
    slurm_wait(sweep);
    folder_load_records(sweep);
    uint32_t finished = 0;
    FOR_EACH_POINT (point, sweep) {
        finished += point->record && !point->invalid;
        if (point->invalid && !point->record)
            point_record(sweep, point, "invalid", point->invalid, NULL);
    }
    if (finished && !sweep->quiet)
        fprintf(stderr, "Resuming: %u ran earlier.\n", finished);
}

static void carry_out(void *context)
{
    struct invocation *call = context;
    const struct command_line *line = call->line;
    struct sweep *sweep = &call->sweep;
    struct arena *arena = sweep->arena;
    const char *out = option_value(line, "--out"), *home = resolve_path(arena, ".");
    bool is_dry = option_value(line, "--dry-run") != NULL;
    uint32_t width = choose_width(arena, line);
    if (!out && !is_dry)
        REFUSE(arena, "a sweep needs --out DIR, a folder for its results; see 'simtlab sweep --help'");
    if (option_value(line, "--sbatch") && !option_value(line, "--slurm"))
        REFUSE(arena, "--sbatch goes with --slurm");
    sweep->folder = !out || *out == '/' ? out : text_print(arena, "%s/%s", home, out);
    sweep->executable = resolve_path(arena, "/proc/self/exe");
    sweep->quiet = option_value(line, "--quiet") != NULL;
    study_read_flags(&sweep->study, line);
    points_lay_out(sweep);
    if (!is_dry && option_value(line, "--task")) {
        run_task(sweep, line);
        return;
    }
    targets_examine(sweep, true);
    list_invalid(sweep);
    if (is_dry)
        return;
    take_up_folder(sweep);
    if (option_value(line, "--slurm"))
        run_on_cluster(sweep, line, home);
    else
        workers_run(sweep, 0, 1, width);
    call->status = conclude(sweep);
}

static int run(const struct command_line *line)
{
    struct diag diag;
    struct arena arena = {0};
    struct invocation call = {line, {.arena = &arena, .study.arena = &arena}, STATUS_OK};
    int status = arena_run(&arena, &diag, carry_out, &call) ? call.status : command_fail(&diag);
    for (uint32_t i = 0; i < call.sweep.points.count; i++)
        json_decref(call.sweep.points.items[i].record);
    arena_free(&arena);
    return status;
}

const struct command sweep_command = {
    .name = "sweep",
    .summary = "run many configs, and tabulate and plot the results",
    .syntax = &syntax,
    .run = run,
};
