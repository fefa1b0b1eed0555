#include "sim/config/export.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/config/value.h"

json_t *json_from_text(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *letter = ascii; *letter; letter++)
        if ((unsigned char)*letter >= 0x80)
            *letter = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

static json_t *value_json(const struct config *config, const struct config_field *field)
{
    enum field_kind kind = field->kind;
    uint64_t value = field_value(config, field);
    if (kind == KIND_FLAG)
        return json_boolean(value);
    if (kind > KIND_FLAG || kind == KIND_VERSION)
        return json_from_text(field_spell(config, field).text);
    return kind == KIND_NS ? json_real((double)value / 1000) : json_integer((json_int_t)value);
}

json_t *config_values_json(const struct config *config)
{
    json_t *values = json_object();
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++) {
        if (json_object_set_new(values, field->key, value_json(config, field)) != 0) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}

/* A JSON string is also a quoted YAML one. */
static void print_label(FILE *stream, const char *key, const char *text)
{
    json_t *string = json_from_text(text);
    fprintf(stream, "%s: ", key);
    json_dumpf(string, stream, JSON_ENCODE_ANY);
    fputc('\n', stream);
    json_decref(string);
}

static void print_storage(FILE *stream, const char *label, uint64_t bytes_per_sm, uint64_t sm_count)
{
    fprintf(stream, "# %-22s %s (%s per SM)\n", label, value_spell(KIND_BYTES, bytes_per_sm * sm_count).text,
            value_spell(KIND_BYTES, bytes_per_sm).text);
}

static void print_totals(FILE *stream, const struct config *config)
{
    uint64_t set_bytes = config->l2_line * config->l2_ways;
    uint64_t l2_sets = config->l2_size / config->l2_slices / set_bytes;
    fprintf(stream, "# %-22s %.1f GFLOP/s\n", "Peak FP32", config_peak_flops(config, UNIT_FP32) / 1e9);
    fprintf(stream, "# %-22s %.1f GFLOP/s\n", "Peak FP64", config_peak_flops(config, UNIT_FP64) / 1e9);
    fprintf(stream, "# %-22s %.1f GB/s\n", "Peak DRAM bandwidth", config_peak_dram_bytes(config) / 1e9);
    fprintf(stream, "# %-22s %.1f GB/s\n", "Peak L2 bandwidth",
            (double)(config->l2_slices * config->l2_width * config->l2_mhz) / 1e3);
    fprintf(stream, "# %-22s %" PRIu64 " (%" PRIu64 " per SM)\n", "Resident threads",
            config->sm_count * config->max_warps * config->warp_size, config->max_warps * config->warp_size);
    print_storage(stream, "Registers", config->register_count * sizeof(uint32_t), config->sm_count);
    print_storage(stream, "Shared memory", config->shared_size, config->sm_count);
    print_storage(stream, "L1 cache", config->l1_size, config->sm_count);
    fprintf(stream, "# %-22s %s (%" PRIu64 " slices of %" PRIu64 " sets)\n", "L2 cache",
            value_spell(KIND_BYTES, config->l2_slices * l2_sets * set_bytes).text, config->l2_slices, l2_sets);
    fprintf(stream, "# %-22s shared %" PRIu64 ", L1 %" PRIu64 ", L2 %" PRIu64 ", DRAM %" PRIu64 " cycles\n",
            "Unloaded latency", config->shared_latency, config->l1_latency, config_l2_hit_cycles(config),
            config_dram_read_cycles(config));
}

void config_print(FILE *stream, const struct config *config)
{
    fprintf(stream, "format: %d\n", CONFIG_FORMAT);
    print_label(stream, "name", config->name);
    print_label(stream, "description", config->description);
    fputc('\n', stream);
    print_totals(stream, config);
    const char *previous = "";
    for (const struct config_field *field = config_fields; field < config_fields + CONFIG_FIELD_COUNT; field++) {
        if (strncmp(field->key, previous, strcspn(field->key, ".") + 1) != 0)
            fputc('\n', stream);
        if (field_plugin(config, field))
            print_label(stream, field->key, field_plugin(config, field));
        else
            fprintf(stream, "%s: %s\n", field->key, field_spell(config, field).text);
        previous = field->key;
    }
}
