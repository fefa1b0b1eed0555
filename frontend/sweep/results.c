/* results.csv and results.json. Neither has a date, a host or anything else that differs between two runs. */
#include <math.h>
#include <string.h>

#include "frontend/cli/target.h"
#include "frontend/sweep/sweep.h"
#include "sim/config/export.h"
#include "sim/counters.h"
#include "sim/file.h"

/* A member of a launch in --stats, or of one of its objects. */
struct column {
    const char *title, *object, *member;
};

struct sheet {
    const struct sweep *sweep;
    LIST(struct column) columns;
    FILE *stream;
};

static void add_observed_column(struct sheet *sheet, uint32_t first, const char *name)
{
    struct arena *arena = sheet->sweep->arena;
    for (uint32_t i = first; i < sheet->columns.count; i++)
        if (strcmp(sheet->columns.items[i].member, name) == 0)
            return;
    *LIST_ADD(arena, sheet->columns) = (struct column){text_print(arena, OBSERVED_PREFIX "%s", name), "observed", name};
}

/* All the launches of a point have the same ones. */
static void add_observed_columns(struct sheet *sheet)
{
    uint32_t first = sheet->columns.count;
    FOR_EACH_POINT (point, sheet->sweep) {
        json_t *observed = json_object_get(json_array_get(json_object_get(point->record, "launches"), 0), "observed");
        for (void *each = json_object_iter(observed); each; each = json_object_iter_next(observed, each))
            add_observed_column(sheet, first, json_object_iter_key(each));
    }
}

static void choose_columns(struct sheet *sheet)
{
    struct arena *arena = sheet->sweep->arena;
    struct words plain = {0};
    words_add(arena, &plain, "kernel");
    for (enum counter i = 0; i < CTR_COUNT; i++)
        words_add(arena, &plain, counter_info[i].name);
    WORDS_ADD(arena, &plain, "seconds", "ipc", "lane_utilisation", "bottleneck_kind");
    for (uint32_t i = 0; i < plain.count; i++)
        *LIST_ADD(arena, sheet->columns) = (struct column){plain.items[i], NULL, plain.items[i]};
    *LIST_ADD(arena, sheet->columns) = (struct column){"occupancy_theoretical", "occupancy", "theoretical"};
    *LIST_ADD(arena, sheet->columns) = (struct column){"occupancy_achieved", "occupancy", "achieved"};
    for (uint32_t i = 0; i < STALL_COUNT; i++)
        *LIST_ADD(arena, sheet->columns) =
            (struct column){text_print(arena, "stall_%s", stall_info[i].name), "stalls", stall_info[i].name};
    *LIST_ADD(arena, sheet->columns) = (struct column){"sampled_blocks", NULL, "sampled_blocks"};
    add_observed_columns(sheet);
}

/* This and the next two write a comma first. An apostrophe keeps a spreadsheet from taking text for a formula. */
static void put_text(FILE *stream, const char *text)
{
    const char *quote = strpbrk(text, ",;\"\t\r\n") ? "\"" : "";
    char first = text[strspn(text, " \t\r\n")];
    fprintf(stream, ",%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputs(quote, stream);
}

static void put_real(FILE *stream, double value)
{
    fputc(',', stream);
    if (isfinite(value))
        fprintf(stream, "%.9g", value);
}

static void put_json(FILE *stream, const json_t *value)
{
    if (json_is_string(value))
        put_text(stream, json_string_value(value));
    else if (json_is_integer(value))
        fprintf(stream, ",%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else
        put_real(stream, json_is_real(value) ? json_real_value(value) : NAN);
}

static void put_heading(const struct sheet *sheet)
{
    const struct study *study = &sheet->sweep->study;
    fputs("format,point,program,config", sheet->stream);
    for (uint32_t i = 0; i < study->axes.count; i++)
        put_text(sheet->stream, study->axes.items[i].field->key);
    fputs(",status,speedup,launch", sheet->stream);
    for (uint32_t i = 0; i < sheet->columns.count; i++)
        put_text(sheet->stream, sheet->columns.items[i].title);
    fputs(",error\n", sheet->stream);
}

static void put_rows(const struct sheet *sheet, const struct point *point)
{
    const struct sweep *sweep = sheet->sweep;
    FILE *stream = sheet->stream;
    const json_t *launches = json_object_get(point->record, "launches");
    double speedup = point_measure(point, "speedup");
    for (size_t row = 0; row == 0 || row < json_array_size(launches); row++) {
        const json_t *launch = json_array_get(launches, row);
        fprintf(stream, "%d,%u", RESULTS_FORMAT, point_number(sweep, point));
        put_text(stream, point->subject->name);
        put_text(stream, point->chip->name);
        for (uint32_t i = 0; i < sweep->study.axes.count; i++)
            put_text(stream, point_value(sweep, point, &sweep->study.axes.items[i]));
        put_text(stream, point_status(point));
        put_real(stream, speedup);
        put_real(stream, launch ? (double)row : NAN);
        for (uint32_t i = 0; i < sheet->columns.count; i++) {
            const struct column *column = &sheet->columns.items[i];
            put_json(stream, json_object_get(column->object ? json_object_get(launch, column->object) : launch,
                                             column->member));
        }
        put_text(stream, point_error(point) ? point_error(point) : "");
        fputc('\n', stream);
    }
}

static void write_csv(const struct sweep *sweep)
{
    struct sheet sheet = {.sweep = sweep};
    struct output_file file;
    choose_columns(&sheet);
    require(sweep->arena,
            output_open(&file, text_print(sweep->arena, "%s/results.csv", sweep->folder), sweep->arena->diag));
    sheet.stream = file.stream;
    put_heading(&sheet);
    FOR_EACH_POINT (point, sweep)
        put_rows(&sheet, point);
    require(sweep->arena, output_commit(&file, sweep->arena->diag));
}

/* json_real gives NULL for a NAN, which "o?" makes null. */
static json_t *point_json(const struct sweep *sweep, const struct point *point)
{
    json_t *values = json_object(), *launches = json_incref(json_object_get(point->record, "launches"));
    for (uint32_t i = 0; i < sweep->study.axes.count; i++) {
        const struct axis *axis = &sweep->study.axes.items[i];
        json_object_set_new(values, axis->field->key, json_from_text(point_value(sweep, point, axis)));
    }
    return json_pack("{si so so so ss ss? so? so? so}", "point", (int)point_number(sweep, point), "program",
                     json_from_text(point->subject->name), "config", json_from_text(point->chip->name), "values",
                     values, "status", point_status(point), "error", point_error(point), "seconds",
                     json_real(point_measure(point, "seconds")), "speedup", json_real(point_measure(point, "speedup")),
                     "launches", launches ? launches : json_array());
}

static json_t *effect_json(const struct sweep *sweep, const struct effect *effect)
{
    return json_pack("{si ss so? so?}", "baseline", (int)point_number(sweep, effect->baseline), "key",
                     effect->field->key, "halved", json_real(effect->halved), "doubled", json_real(effect->doubled));
}

static void write_json(const struct sweep *sweep)
{
    const char *path = text_print(sweep->arena, "%s/results.json", sweep->folder);
    json_t *points = json_array(), *effects = json_array();
    bool failed = false;
    FOR_EACH_POINT (point, sweep)
        failed |= json_array_append_new(points, point_json(sweep, point)) != 0;
    for (uint32_t i = 0; i < sweep->effects.count; i++)
        failed |= json_array_append_new(effects, effect_json(sweep, &sweep->effects.items[i])) != 0;
    json_t *document =
        failed ? NULL : json_pack("{si sO sO}", "format", RESULTS_FORMAT, "points", points, "sensitivity", effects);
    json_decref(points);
    json_decref(effects);
    require(sweep->arena, target_write_json(path, document, sweep->arena->diag));
}

void results_write(const struct sweep *sweep)
{
    write_csv(sweep);
    write_json(sweep);
}
