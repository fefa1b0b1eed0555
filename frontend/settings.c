#include "frontend/settings.h"

#include <stdlib.h>
#include <string.h>

#define SETTINGS_VARIABLE "SIMTLAB_SETTINGS"
#define SETTINGS_PREFIX PACKAGE_VERSION ":"
#define HEX_DIGITS "0123456789abcdef"

enum { PREFIX_LENGTH = sizeof SETTINGS_PREFIX - 1, DIGIT_COUNT = 2 * sizeof(struct run_settings) };

struct run_settings settings_defaults(void)
{
    return (struct run_settings){.max_instructions = DEFAULT_MAX_INSTRUCTIONS, .reports = true, .progress_bar = true};
}

bool settings_export(const struct run_settings *settings, struct diag *diag)
{
    char text[PREFIX_LENGTH + DIGIT_COUNT + 1] = SETTINGS_PREFIX;
    const uint8_t *bytes = (const uint8_t *)settings;
    for (size_t i = 0; i < sizeof *settings; i++)
        snprintf(text + PREFIX_LENGTH + 2 * i, 3, "%02x", bytes[i]);
    return setenv(SETTINGS_VARIABLE, text, 1) == 0 || diag_no_memory(diag);
}

bool settings_import(struct run_settings *settings, struct diag *diag)
{
    const char *text = getenv(SETTINGS_VARIABLE);
    if (!text) {
        *settings = settings_defaults();
        settings->in_program = true;
        return config_load(&settings->config, NULL, diag);
    }
    if (strncmp(text, SETTINGS_PREFIX, PREFIX_LENGTH) != 0 || strspn(text + PREFIX_LENGTH, HEX_DIGITS) != DIGIT_COUNT)
        return diag_fail(diag, DIAG_BAD_INPUT,
                         SETTINGS_VARIABLE " was not set by simtlab " PACKAGE_VERSION
                                           ", to which this library belongs");
    const char *digits = text + PREFIX_LENGTH;
    uint8_t *bytes = (uint8_t *)settings;
    for (size_t i = 0; i < sizeof *settings; i++) {
        const char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
        bytes[i] = (uint8_t)strtoul(pair, NULL, 16);
    }
    settings->in_program = true;
    return config_validate(&settings->config, diag);
}
