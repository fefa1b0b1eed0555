#include "frontend/cli/run_options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "sim/jit/jit.h"

enum { MAX_THREADS = 1024, MAX_SAMPLE_WAVES = 1000000 };

const struct option_group chip_options = {
    "The chip",
    (const struct option_spec[]){
        {"--config", "CHIP|FILE", "one from 'simtlab config list', or a YAML file\n(default: h100)"},
        {"--set", "KEY=VALUE", "change a key, such as sm.count=8; may be repeated"},
        {0},
    },
};

const struct option_group simulation_options = {
    "The simulation",
    (const struct option_spec[]){
        {"--functional", NULL, "results only, without timing; much faster"},
        {"--timed-kernels", "NAME|A-B,...",
         "time only these kernels ('gemm*') or launches\n(from 1), and run the rest functionally"},
        {"--sample", "WAVES", "estimate a large grid's timing from that many\nwaves of its blocks, such as 4"},
        {"--threads", "N", "host threads (default, or 0: one per core)"},
        {"--stats", "FILE.json", "write every launch's counters"},
        {"--cold-caches", NULL, "empty the L2 before each launch"},
        {"--no-contraction", NULL, "round every mul and add as written, although\nthe GPU's driver would fuse them"},
        {"--shuffle", "SEED",
         "run blocks and warps in another legal order, the\nsame for each seed, to show what depends on it"},
        {"--max-instructions", "N", "stop a launch after N warp instructions\n(default: 1e10; 0: no limit)"},
        {"--backend", "portable|avx2|avx512", "the host's vector code\n(default: the best that it has)"},
        {"--engine", "auto|interpreter|jit",
         "what runs untimed launches (default: auto, which\ncompiles a kernel once it is hot)"},
        {"--quiet", NULL, "print errors only: no report, no progress bar"},
        {0},
    },
};

static bool read_backend(const char *name, enum vector_backend *backend, struct diag *diag)
{
    for (*backend = 0; *backend < BACKEND_COUNT; ++*backend)
        if (strcasecmp(name, vector_backend_names[*backend]) == 0)
            return vector_backend_available(*backend) ||
                   diag_fail(diag, DIAG_BAD_INPUT, "this host cannot run --backend %s; leave the option out", name);
    return diag_fail(diag, DIAG_BAD_INPUT, "--backend must be portable, avx2 or avx512, not '%s'", name);
}

static bool read_engine(const char *name, struct run_settings *settings, struct diag *diag)
{
    static const char *const names[EXECUTOR_COUNT] = {"auto", "interpreter", "jit"};
    for (settings->engine = 0; settings->engine < EXECUTOR_COUNT; settings->engine++)
        if (strcasecmp(name, names[settings->engine]) == 0)
            return settings->engine != EXECUTOR_JIT || jit_is_available(settings->backend, diag);
    return diag_fail(diag, DIAG_BAD_INPUT, "--engine must be auto, interpreter or jit, not '%s'", name);
}

static bool read_what_is_timed(const struct command_line *line, struct run_settings *settings, struct diag *diag)
{
    uint64_t waves = 0;
    size_t cursor = 0;
    for (const char *list; (list = option_next(line, "--timed-kernels", &cursor));)
        if (!selection_add(&settings->timed_kernels, list, diag))
            return false;
    if (!option_count(line, "--sample", 1, MAX_SAMPLE_WAVES, &waves, diag))
        return false;
    settings->sample_waves = (uint32_t)waves;
    return !settings->functional || (!waves && !*settings->timed_kernels.text) ||
           diag_fail(diag, DIAG_BAD_INPUT, "--functional times nothing, so it cannot go with %s",
                     waves ? "--sample" : "--timed-kernels");
}

static bool read_simulation(const struct command_line *line, struct run_settings *settings, struct diag *diag)
{
    *settings = settings_defaults();
    settings->functional = option_value(line, "--functional") != NULL;
    settings->cold_caches = option_value(line, "--cold-caches") != NULL;
    settings->no_contraction = option_value(line, "--no-contraction") != NULL;
    settings->reports = settings->progress_bar = !option_value(line, "--quiet");
    settings->shuffles = option_value(line, "--shuffle") != NULL;
    uint64_t threads = 0;
    if (!read_what_is_timed(line, settings, diag) || !option_count(line, "--threads", 0, MAX_THREADS, &threads, diag) ||
        !option_count(line, "--shuffle", 0, UINT64_MAX, &settings->shuffle_seed, diag) ||
        !option_count(line, "--max-instructions", 0, UINT64_MAX, &settings->max_instructions, diag))
        return false;
    settings->threads = (uint32_t)threads;
    const char *backend = option_value(line, "--backend"), *engine = option_value(line, "--engine");
    return (!backend || read_backend(backend, &settings->backend, diag)) &&
           (!engine || read_engine(engine, settings, diag));
}

/* A copy of the first `length` characters without the spaces around them; NULL if the host is out of memory. */
static char *copy_trimmed(const char *text, size_t length)
{
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    return strndup(text, length);
}

static bool apply_setting(struct config *config, const char *setting, struct diag *diag)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return diag_fail(diag, DIAG_BAD_INPUT, "--set needs KEY=VALUE, such as sm.count=8, not '%s'", setting);
    char *key = copy_trimmed(setting, (size_t)(equals - setting)),
         *value = copy_trimmed(equals + 1, strlen(equals + 1));
    bool applied = key && value ? config_set(config, key, value, diag) : diag_no_memory(diag);
    free(key);
    free(value);
    return applied;
}

bool run_options_read_config(const struct command_line *line, const char *name, struct config *config,
                             struct diag *diag)
{
    if (!config_load(config, name, diag))
        return false;
    size_t cursor = 0;
    for (const char *setting; (setting = option_next(line, "--set", &cursor));)
        if (!apply_setting(config, setting, diag))
            return false;
    return config_validate(config, diag);
}

static bool add_chip(const struct command_line *line, const char *name, struct chip_list *chips, struct diag *diag)
{
    if (chips->count == MAX_CHIPS)
        return diag_fail(diag, DIAG_BAD_INPUT, "--config takes at most %d names", MAX_CHIPS);
    if (name && !*name)
        return diag_fail(diag, DIAG_BAD_INPUT, "--config has an empty name; write a list as fermi,kepler,gcn");
    struct run_settings *settings = &chips->settings[chips->count++];
    return read_simulation(line, settings, diag) && run_options_read_config(line, name, &settings->config, diag);
}

bool run_options_read(const struct command_line *line, struct chip_list *chips, struct diag *diag)
{
    chips->count = 0;
    const char *names = option_value(line, "--config");
    /* A file's name may have a comma in it. */
    if (!names || access(names, F_OK) == 0)
        return add_chip(line, names, chips, diag);
    for (;; names++) {
        size_t length = strcspn(names, ",");
        char *name = copy_trimmed(names, length);
        bool added = name ? add_chip(line, name, chips, diag) : diag_no_memory(diag);
        free(name);
        names += length;
        if (!added || !*names)
            return added;
    }
}

bool run_options_read_one(const struct command_line *line, struct run_settings *settings, struct diag *diag)
{
    struct chip_list chips;
    if (!run_options_read(line, &chips, diag))
        return false;
    *settings = chips.settings[0];
    return chips.count == 1 || diag_fail(diag, DIAG_BAD_INPUT, "'simtlab %s' takes one config", line->command);
}
