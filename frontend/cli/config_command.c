/* simtlab config: lists the built-in chips, shows one in full, or lists the keys. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"
#include "sim/config/builtin.h"
#include "sim/config/export.h"
#include "sim/config/value.h"

enum { BAD_INPUT_STATUS = 2 };

static const char usage[] =
    "Usage: simtlab config list                                   the built-in chips\n"
    "       simtlab config show [NAME|FILE] [--set KEY=VALUE]...  one chip's totals and keys\n"
    "       simtlab config keys                                   every key's meaning, range and default\n"
    "\n"
    "  --config NAME|FILE   another way to name the chip to show\n"
    "  --set KEY=VALUE      change one key, such as sm.count=8 or l2.size=1MiB\n"
    "\n"
    "What 'show' prints is itself a config: save it, edit it and pass it to --config.\n";

struct request {
    const char *action, *chip;
    char **settings;
    size_t setting_count;
    bool help;
};

static bool list_one(const struct builtin_config *builtin, struct diag *diag)
{
    struct config config;
    struct document *document = config_load(&config, builtin->name, diag) ? builtin_parse(builtin, diag) : NULL;
    if (!document)
        return false;
    const struct node *aliases = builtin_aliases(document);
    char also[64] = "";
    for (size_t i = 0; i < aliases->count; i++)
        snprintf(also + strlen(also), sizeof also - strlen(also), "%s%s", i ? ", " : "", aliases->items[i]->text);
    printf("%-9s %-8s %4u %8.0f %6.0f  %s\n", config.name, also, (uint32_t)config.sm_count,
           config_peak_flops(&config, UNIT_FP32) / 1e9, config_peak_dram_bytes(&config) / 1e9, config.description);
    document_free(document);
    return true;
}

static bool list_chips(const struct request *request, struct diag *diag)
{
    (void)request;
    printf("%-9s %-8s %4s %8s %6s  %s\n", "Name", "Alias", "SMs", "GFLOP/s", "GB/s", "Description");
    for (const struct builtin_config *builtin = builtin_configs; builtin->name; builtin++)
        if (!list_one(builtin, diag))
            return false;
    return true;
}

static bool list_keys(const struct request *request, struct diag *diag)
{
    (void)request;
    (void)diag;
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++)
        printf("%-25s %s (default %s)\n    %s\n", field->key, value_spell_range(field).text, field->default_text,
               field->meaning);
    return true;
}

static bool apply_setting(struct config *config, const char *setting, struct diag *diag)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return diag_fail(diag, DIAG_BAD_INPUT, "--set takes KEY=VALUE, such as sm.count=8, not '%.80s'", setting);
    char *key = strndup(setting, (size_t)(equals - setting));
    bool applied = key ? config_set(config, key, equals + 1, diag) : diag_no_memory(diag);
    free(key);
    return applied;
}

static bool show_chip(const struct request *request, struct diag *diag)
{
    struct config config;
    if (!config_load(&config, request->chip, diag))
        return false;
    for (size_t i = 0; i < request->setting_count; i++)
        if (!apply_setting(&config, request->settings[i], diag))
            return false;
    if (!config_validate(&config, diag))
        return false;
    config_print(stdout, &config);
    return true;
}

static bool take_word(const char **slot, const char *word, struct diag *diag)
{
    if (*slot)
        return diag_fail(diag, DIAG_BAD_INPUT, "name one chip, not both '%s' and '%s'", *slot, word);
    *slot = word;
    return true;
}

static bool parse_request(int argc, char **argv, struct request *request, struct diag *diag)
{
    enum { OPERAND = 1 };
    static const struct option options[] = {{"config", required_argument, NULL, 'c'},
                                            {"set", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool parsed = true;
    optind = 0;
    for (int option = 0; parsed && (option = getopt_long(argc, argv, "-:h", options, NULL)) != -1;) {
        switch (option) {
        case OPERAND: parsed = take_word(request->action ? &request->chip : &request->action, optarg, diag); break;
        case 'c': parsed = take_word(&request->chip, optarg, diag); break;
        case 's': request->settings[request->setting_count++] = optarg; break;
        case 'h': request->help = true; break;
        case ':': return diag_fail(diag, DIAG_BAD_INPUT, "%s needs a value", argv[optind - 1]);
        default:
            return diag_fail(diag, DIAG_BAD_INPUT, "unknown option '%s'; see 'simtlab config --help'",
                             optopt ? (char[]){'-', (char)optopt, '\0'} : argv[optind - 1]);
        }
    }
    for (; parsed && optind < argc; optind++)
        parsed = take_word(request->action ? &request->chip : &request->action, argv[optind], diag);
    return parsed;
}

static bool serve(const struct request *request, struct diag *diag)
{
    static const struct {
        const char *name;
        bool takes_chip;
        bool (*run)(const struct request *request, struct diag *diag);
    } actions[] = {{"list", false, list_chips}, {"show", true, show_chip}, {"keys", false, list_keys}};
    if (request->help) {
        fputs(usage, stdout);
        return true;
    }
    for (size_t i = 0; request->action && i < COUNT_OF(actions); i++) {
        if (strcmp(actions[i].name, request->action) != 0)
            continue;
        if (!actions[i].takes_chip && (request->chip || request->setting_count))
            return diag_fail(diag, DIAG_BAD_INPUT, "'config %s' takes no chip and no --set; 'config show' does",
                             request->action);
        return actions[i].run(request, diag);
    }
    diag_fail(diag, DIAG_BAD_INPUT, "'simtlab config' needs one of list, show and keys");
    if (request->action)
        diag_append(diag, ", not '%s'", request->action);
    diag_append(diag, "; see 'simtlab config --help'");
    return false;
}

int config_command(int argc, char **argv)
{
    struct diag diag;
    struct request request = {.settings = calloc((size_t)argc, sizeof *request.settings)};
    bool served =
        request.settings ? parse_request(argc, argv, &request, &diag) && serve(&request, &diag) : diag_no_memory(&diag);
    free(request.settings);
    if (served && (fflush(stdout) != 0 || ferror(stdout)))
        served = diag_fail(&diag, DIAG_BAD_INPUT, "cannot write to standard output");
    if (!served)
        fprintf(stderr, "%s\n", diag.message);
    return served ? EXIT_SUCCESS : BAD_INPUT_STATUS;
}
