#include "frontend/calibrate/measurements.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/config/export.h"
#include "sim/file.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MAX_FILE_BYTES = 1 << 20, DIGITS = 6 };

bool measurements_add(struct measurements *measurements, const struct benchmark *benchmark, double result,
                      struct diag *diag)
{
    const char *unit = benchmark_unit(benchmark);
    if (!measurements->results)
        measurements->results = json_object();
    if (!json_object_get(measurements->results, unit))
        json_object_set_new(measurements->results, unit, json_object());
    /* Rounded as the file will be, so that it gives the same config. */
    char text[32];
    snprintf(text, sizeof text, "%.*g", DIGITS, result);
    json_t *value = json_real(strtod(text, NULL));
    return json_object_set_new(json_object_get(measurements->results, unit), benchmark->name, value) == 0 ||
           diag_no_memory(diag);
}

double measurements_result(const struct measurements *measurements, const struct benchmark *benchmark)
{
    const json_t *value =
        json_object_get(json_object_get(measurements->results, benchmark_unit(benchmark)), benchmark->name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool measurements_print(FILE *stream, const struct measurements *measurements, struct diag *diag)
{
    json_t *properties = json_pack("{sI}", "memory_bytes", (json_int_t)measurements->memory_bytes);
#define PROPERTY(name, attribute) json_object_set_new(properties, #name, json_integer((json_int_t)measurements->name));
#include "frontend/calibrate/properties.def"
#undef PROPERTY
    json_t *root =
        json_pack("{si so si so so}", "format", MEASUREMENTS_FORMAT, "device", json_from_text(measurements->device),
                  "cuda_version", measurements->cuda_version, "properties", properties, "results",
                  measurements->results ? json_incref(measurements->results) : json_object());
    if (!root)
        return diag_no_memory(diag);
    json_dumpf(root, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(DIGITS));
    fputc('\n', stream);
    json_decref(root);
    return true;
}

static bool fail_damaged(const char *path, const char *name, const char *kind, struct diag *diag)
{
    return diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = path},
                        "'%.100s' must be %s; give --from a file that 'simtlab calibrate' wrote", name, kind);
}

static bool read_count(const json_t *object, const char *name, uint64_t *count, const char *path, struct diag *diag)
{
    const json_t *value = json_object_get(object, name);
    *count = (uint64_t)json_integer_value(value);
    return (json_is_integer(value) && json_integer_value(value) >= 0) ||
           fail_damaged(path, name, "a whole number, 0 or more", diag);
}

static bool check_results(json_t *results, const char *path, struct diag *diag)
{
    const char *unit, *name;
    json_t *table, *value;
    if (!json_is_object(results))
        return fail_damaged(path, "results", "an object", diag);
    json_object_foreach (results, unit, table) {
        if (!json_is_object(table))
            return fail_damaged(path, unit, "an object", diag);
        json_object_foreach (table, name, value)
            if (!json_is_number(value))
                return fail_damaged(path, name, "a number", diag);
    }
    return true;
}

static bool read_root(struct measurements *measurements, const json_t *root, const char *path, struct diag *diag)
{
    const json_t *properties = json_object_get(root, "properties");
    const char *device = json_string_value(json_object_get(root, "device"));
    uint64_t format, version;
    if (!read_count(root, "format", &format, path, diag))
        return false;
    if (format > MEASUREMENTS_FORMAT)
        return diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = path},
                            "these measurements are in format %llu, and this simtlab reads up to format %d; use a "
                            "newer simtlab",
                            (unsigned long long)format, MEASUREMENTS_FORMAT);
    if (!device)
        return fail_damaged(path, "device", "a name", diag);
    if (!read_count(root, "cuda_version", &version, path, diag) ||
#define PROPERTY(name, attribute) !read_count(properties, #name, &measurements->name, path, diag) ||
#include "frontend/calibrate/properties.def"
#undef PROPERTY
        !read_count(properties, "memory_bytes", &measurements->memory_bytes, path, diag) ||
        !check_results(json_object_get(root, "results"), path, diag))
        return false;
    snprintf(measurements->device, sizeof measurements->device, "%s", device);
    measurements->cuda_version = (uint32_t)version;
    measurements->results = json_incref(json_object_get(root, "results"));
    return true;
}

bool measurements_read(struct measurements *measurements, const char *path, struct diag *diag)
{
    size_t size;
    char *text = file_read(path, MAX_FILE_BYTES, &size, diag);
    if (!text)
        return false;
    size_t mark = strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t error;
    json_t *root = json_loadb(text + mark, size - mark, 0, &error);
    bool read = root ? read_root(measurements, root, path, diag)
                     : diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){path, error.line, error.column},
                                    "%s; give --from the JSON file that 'simtlab calibrate' wrote", error.text);
    json_decref(root);
    free(text);
    return read;
}

void measurements_free(struct measurements *measurements)
{
    json_decref(measurements->results);
    measurements->results = NULL;
}
