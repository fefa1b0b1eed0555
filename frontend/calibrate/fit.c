#include "frontend/calibrate/fit.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "isa/bits.h"
#include "sim/config/export.h"
#include "sim/config/value.h"

enum { COMMENT_COLUMN = 34 };

double fit_result(struct fit *fit, const char *benchmark)
{
    const struct benchmark *row = benchmark_find(benchmark);
    assert(row);
    double result = measurements_result(fit->device, row);
    if (!(result > 0))
        return NAN;
    char note[REASON_SIZE];
    size_t used = strlen(fit->pending);
    snprintf(note, sizeof note, "%s %.*f %s", benchmark, result < 1 ? 4 : result < 100, result, benchmark_unit(row));
    if (!strstr(fit->pending, note))
        snprintf(fit->pending + used, sizeof fit->pending - used, "%s%.100s", used ? "; " : "", note);
    return result;
}

void fit_set(struct fit *fit, const char *key, double value)
{
    const struct config_field *field = field_find(key);
    assert(field);
    size_t index = (size_t)(field - config_fields);
    value = round(value);
    if (value >= (double)field->least && value <= (double)field->greatest) {
        *field_member(&fit->config, field) = (uint64_t)value;
        fit->sources[index] = *fit->pending ? MEASURED : REPORTED;
        memcpy(fit->reasons[index], fit->pending, REASON_SIZE);
    } else if (isfinite(value)) {
        snprintf(fit->reasons[index], REASON_SIZE, "the measurements give a figure outside %.100s",
                 value_spell_range(field).text);
    }
    *fit->pending = '\0';
}

bool fit_config(struct fit *fit, struct diag *diag)
{
    fit->config = fit->base;
    fit_all_rules(fit);
    if (config_validate(&fit->config, diag))
        return true;
    diag_append(diag, "\nThe measurements do not suit the base chip, %s; name a nearer one with --base.",
                fit->base.name);
    return false;
}

static void print_keys(FILE *stream, const struct fit *fit, enum source source, const char *tag)
{
    for (size_t i = 0; i < CONFIG_FIELD_COUNT; i++) {
        const struct config_field *field = &config_fields[i];
        if (fit->sources[i] != source)
            continue;
        int width =
            fprintf(stream, "%s: %s", field->key, value_spell(field->kind, field_value(&fit->config, field)).text);
        fprintf(stream, "%*s# %s%s%s\n", width < COMMENT_COLUMN ? COMMENT_COLUMN - width : 1, "", tag,
                *fit->reasons[i] ? source == MEASURED ? " " : ": " : "", fit->reasons[i]);
    }
}

void fit_print(FILE *stream, const struct fit *fit)
{
    const struct measurements *device = fit->device;
    json_t *name = json_from_text(device->device); /* a JSON string is also a quoted YAML one */
    fprintf(stream,
            "# Written by 'simtlab calibrate', from measurements under the driver of CUDA %u.%u.\n"
            "format: %d\ndescription: ",
            device->cuda_version / 1000, device->cuda_version % 1000 / 10, CONFIG_FORMAT);
    json_dumpf(name, stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(name);
    fputs("\n\n# What the device says of itself.\n", stream);
    print_keys(stream, fit, REPORTED, "[DEVICE]");
    fputs("\n# Worked out from the microbenchmarks that are named, and from the other keys.\n", stream);
    print_keys(stream, fit, MEASURED, "[MICRO]");
    fprintf(stream, "\n# Not measured: these are the figures of %s.\n", fit->base.name);
    print_keys(stream, fit, INHERITED, "inherited");
}
