/* simtlab config: lists the built-in chips, shows one in full, or lists the keys. */
#include <stdio.h>
#include <string.h>

#include "frontend/cli/commands.h"
#include "frontend/cli/run_options.h"
#include "isa/bits.h"
#include "sim/config/builtin.h"
#include "sim/config/export.h"
#include "sim/config/value.h"

static const struct option_spec operand = {"operand", "list|show|keys CHIP|FILE", NULL};

static const struct command_syntax syntax = {
    .introduction = "Usage: simtlab config list\n"
                    "       simtlab config show [CHIP|FILE] [--set KEY=VALUE]...\n"
                    "       simtlab config keys\n\n"
                    "Lists the built-in chips; shows one chip's totals and keys; or gives every key's\n"
                    "meaning, range and default. What 'show' prints is itself a config: save it, edit\n"
                    "it and pass it to --config.\n",
    .groups = (const struct option_group *const[]){&chip_options, NULL},
    .examples = "  simtlab config list\n"
                "  simtlab config show fermi --set sm.count=8 --set l2.size=1536KiB > mine.yaml\n"
                "  simtlab config keys | grep -A1 '^l1'\n",
    .operand = &operand,
};

struct request {
    const struct command_line *line;
    const char *action, *chip;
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

static bool show_chip(const struct request *request, struct diag *diag)
{
    struct config config;
    if (!run_options_read_config(request->line, request->chip, &config, diag))
        return false;
    config_print(stdout, &config);
    return true;
}

static bool read_request(struct request *request, struct diag *diag)
{
    for (size_t i = 0; i < request->line->option_count; i++) {
        const struct given_option *given = &request->line->options[i];
        if (given->spec == &operand && !request->action)
            request->action = given->value;
        else if (strcmp(given->spec->name, "--set") == 0)
            continue;
        else if (request->chip)
            return diag_fail(diag, DIAG_BAD_INPUT, "name one chip, not both '%s' and '%s'", request->chip,
                             given->value);
        else
            request->chip = given->value;
    }
    return true;
}

static bool serve(const struct request *request, struct diag *diag)
{
    static const struct {
        const char *name;
        bool takes_chip;
        bool (*run)(const struct request *request, struct diag *diag);
    } actions[] = {{"list", false, list_chips}, {"show", true, show_chip}, {"keys", false, list_keys}};
    for (size_t i = 0; request->action && i < COUNT_OF(actions); i++) {
        if (strcmp(actions[i].name, request->action) != 0)
            continue;
        if (!actions[i].takes_chip && (request->chip || option_value(request->line, "--set")))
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

static int run(const struct command_line *line)
{
    struct diag diag;
    struct request request = {.line = line};
    return read_request(&request, &diag) && serve(&request, &diag) ? STATUS_OK : command_fail(&diag);
}

const struct command config_command = {
    .name = "config",
    .summary = "list the chips, or show one",
    .syntax = &syntax,
    .run = run,
};
