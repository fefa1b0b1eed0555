/* simtlab calibrate */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "frontend/calibrate/fit.h"
#include "frontend/calibrate/rig.h"
#include "frontend/cli/commands.h"
#include "sim/file.h"

enum { DEFAULT_REPEATS = 7, MAX_DEVICE = 1023 };

static const struct option_group config_options = {
    "The config",
    (const struct option_spec[]){
        {"-o", "FILE", "where to write it"},
        {"--base", "CHIP",
         "the chip or config file whose figures stand in for\nwhat is not measured (default: the default chip)"},
        {"--from", "FILE", "make it from these measurements, without a GPU"},
        {"--quiet", NULL, "print errors only"},
        {0},
    },
};

static const struct option_group measuring_options = {
    "Measuring",
    (const struct option_spec[]){
        {"--measurements", "FILE", "where to keep them (default: beside the config,\nwith .json for .yaml)"},
        {"--only", "NAME", "run this group, or the benchmarks whose names\nstart like this; may be repeated"},
        {"--repeats", "N", "take the median of N (default: 7)"},
        {"--device", "N", "which GPU, counted from 0 (default: 0)"},
        {"--driver", "LIBRARY", "the CUDA driver (default: the system's libcuda.so.1)"},
        {0},
    },
};

static const struct command_syntax syntax = {
    .introduction = "Usage: simtlab calibrate -o FILE [OPTIONS]\n\n"
                    "Runs microbenchmarks on this machine's NVIDIA GPU, and writes a config in which\n"
                    "each key says what it was measured by, or that it is inherited from a base chip.\n"
                    "It needs the GPU's driver, and no CUDA toolkit.\n",
    .groups = (const struct option_group *const[]){&config_options, &measuring_options, NULL},
    .examples = "  simtlab calibrate -o mygpu.yaml\n"
                "  simtlab calibrate --from mygpu.json --base k40 -o mygpu.yaml\n"
                "  simtlab calibrate --only shared --only 'L1 latency' -o part.yaml\n",
};

static bool is_named_by(const struct benchmark *benchmark, const char *word)
{
    for (const struct benchmark *row = benchmarks; !is_last_row(row); row++)
        if (row->group && strcmp(row->group, word) == 0)
            return row == benchmark_group(benchmark);
    return strncasecmp(benchmark->name, word, strlen(word)) == 0;
}

static bool is_wanted(const struct command_line *line, const struct benchmark *benchmark)
{
    size_t cursor = 0;
    for (const char *word; (word = option_next(line, "--only", &cursor));)
        if (is_named_by(benchmark, word))
            return true;
    return !option_value(line, "--only");
}

static bool check_selection(const struct command_line *line, struct diag *diag)
{
    size_t cursor = 0;
    for (const char *word; (word = option_next(line, "--only", &cursor));) {
        const struct benchmark *row = benchmarks;
        while (!is_last_row(row) && !(row->name && is_named_by(row, word)))
            row++;
        if (!is_last_row(row))
            continue;
        diag_fail(diag, DIAG_BAD_INPUT, "--only '%.100s' starts no benchmark's name, and is none of the groups:", word);
        for (row = benchmarks; !is_last_row(row); row++)
            if (row->group)
                diag_append(diag, " %s", row->group);
        return false;
    }
    return true;
}

static bool measure(const struct command_line *line, struct measurements *measurements, struct diag *diag)
{
    struct rig rig = {0};
    uint64_t repeats = DEFAULT_REPEATS, ordinal = 0;
    FILE *log = option_value(line, "--quiet") ? NULL : stderr;
    bool ok = option_count(line, "--repeats", 1, MAX_REPEATS, &repeats, diag) &&
              option_count(line, "--device", 0, MAX_DEVICE, &ordinal, diag) && check_selection(line, diag) &&
              rig_open(&rig, option_value(line, "--driver"), (int32_t)ordinal, measurements, diag);
    if (ok && log)
        fprintf(log, "simtlab: measuring %s\n", measurements->device);
    for (const struct benchmark *row = benchmarks; ok && !is_last_row(row); row++) {
        double result = 0;
        if (!row->name || !is_wanted(line, row))
            continue;
        bool can_run = rig_can_run(&rig, row);
        ok =
            !can_run || (rig_measure(&rig, row, repeats, &result) && measurements_add(measurements, row, result, diag));
        if (ok && log && can_run)
            fprintf(log, "  %-48s %12.2f %s\n", row->name, result, benchmark_unit(row));
        else if (ok && log)
            fprintf(log, "  %-48s beyond this GPU\n", row->name);
    }
    rig_close(&rig);
    return ok;
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    if (stat(first, &a) != 0 || stat(second, &b) != 0)
        return strcmp(first, second) == 0;
    return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* For the caller to free. */
static char *measurements_path(const struct command_line *line, struct diag *diag)
{
    const char *from = option_value(line, "--from"), *named = from ? from : option_value(line, "--measurements");
    const char *config = option_value(line, "-o"), *dot = strrchr(basename(config), '.');
    bool is_yaml = dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0);
    char *path = NULL;
    if ((named ? asprintf(&path, "%s", named)
               : asprintf(&path, "%.*s.json", (int)(is_yaml ? (size_t)(dot - config) : strlen(config)), config)) < 0) {
        diag_no_memory(diag);
        return NULL;
    }
    if (!is_same_file(path, config))
        return path;
    diag_fail(diag, DIAG_BAD_INPUT, "the config would replace the measurements, '%s'; give -o another name", path);
    free(path);
    return NULL;
}

/* They are safe on disk before anything is made of them. */
static bool measure_into(const struct command_line *line, const char *path, struct measurements *measurements,
                         struct diag *diag)
{
    struct output_file file;
    if (!output_open(&file, path, diag))
        return false;
    if (measure(line, measurements, diag) && measurements_print(file.stream, measurements, diag))
        return output_commit(&file, diag);
    output_discard(&file);
    return false;
}

static void summarize(const struct command_line *line, const struct fit *fit, const char *path)
{
    size_t counts[MEASURED + 1] = {0};
    for (size_t i = 0; i < CONFIG_FIELD_COUNT; i++)
        counts[fit->sources[i]]++;
    fprintf(stderr, "simtlab: wrote %s from %s: %zu keys measured, %zu reported by the device, %zu inherited from %s\n",
            option_value(line, "-o"), path, counts[MEASURED], counts[REPORTED], counts[INHERITED], fit->base.name);
}

static bool calibrate(const struct command_line *line, const char *path, struct diag *diag)
{
    struct measurements measurements = {0};
    struct fit fit = {.device = &measurements};
    struct output_file file;
    if (!config_load(&fit.base, option_value(line, "--base"), diag) ||
        !output_open(&file, option_value(line, "-o"), diag))
        return false;
    bool fitted = (option_value(line, "--from") ? measurements_read(&measurements, path, diag)
                                                : measure_into(line, path, &measurements, diag)) &&
                  fit_config(&fit, diag);
    if (fitted)
        fit_print(file.stream, &fit);
    else
        output_discard(&file);
    bool written = fitted && output_commit(&file, diag);
    if (written && !option_value(line, "--quiet"))
        summarize(line, &fit, path);
    measurements_free(&measurements);
    return written;
}

static bool check_line(const struct command_line *line, struct diag *diag)
{
    const char *measuring = option_value(line, "--from") ? option_from_group(line, &measuring_options) : NULL;
    if (line->target)
        return diag_fail(diag, DIAG_BAD_INPUT, "'simtlab calibrate' takes no target; did you mean --from '%s'?",
                         line->target);
    if (!option_value(line, "-o"))
        return diag_fail(diag, DIAG_BAD_INPUT, "'simtlab calibrate' needs -o FILE, the config to write");
    return !measuring || diag_fail(diag, DIAG_BAD_INPUT, "%s is for measuring, and --from measures nothing", measuring);
}

static int run(const struct command_line *line)
{
    struct diag diag;
    char *path = check_line(line, &diag) ? measurements_path(line, &diag) : NULL;
    bool done = path && calibrate(line, path, &diag);
    free(path);
    return done ? STATUS_OK : command_fail(&diag);
}

const struct command calibrate_command = {
    .name = "calibrate",
    .summary = "measure a real GPU, and write a config for it",
    .syntax = &syntax,
    .run = run,
};
