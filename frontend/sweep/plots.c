/* Which charts a sweep gets: each measure against each thing that varies, or the ranking of the keys. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "frontend/sweep/gnuplot.h"
#include "frontend/sweep/sweep.h"
#include "isa/bits.h"

enum { MAX_SERIES = 8, MAX_RANKED = 12, TITLE_WIDTH = 70 };

/* The programs, the configs or a varied key. */
struct dimension {
    const char *name;
    const struct axis *axis; /* NULL for the first two */
    struct words labels;
    uint32_t stride; /* between the points of two neighbouring labels */
};

struct space {
    const struct sweep *sweep;
    LIST(struct dimension) dimensions;
};

static void find_dimensions(struct space *space)
{
    struct arena *arena = space->sweep->arena;
    const struct study *study = &space->sweep->study;
    struct dimension programs = {.name = "program"}, configs = {.name = "config"};
    for (uint32_t i = 0; i < study->subjects.count; i++)
        words_add(arena, &programs.labels, study->subjects.items[i].name);
    for (uint32_t i = 0; i < study->chips.count; i++)
        words_add(arena, &configs.labels, study->chips.items[i].name);
    *LIST_ADD(arena, space->dimensions) = programs;
    *LIST_ADD(arena, space->dimensions) = configs;
    for (const struct axis *axis = study->axes.items; axis < study->axes.items + study->axes.count; axis++)
        *LIST_ADD(arena, space->dimensions) = (struct dimension){axis->field->key, axis, axis->texts, 0};
    for (uint32_t i = space->dimensions.count, stride = 1; i-- > 0; stride *= space->dimensions.items[i].labels.count)
        space->dimensions.items[i].stride = stride;
}

static const char *join(struct arena *arena, const char *text, const struct dimension *dimension, uint32_t index)
{
    const char *newline = strrchr(text, '\n');
    const char *comma = strlen(newline ? newline : text) > TITLE_WIDTH ? ",\n" : ", ";
    return text_print(arena, "%s%s%s%s%s", text, *text ? comma : "", dimension->axis ? dimension->name : "",
                      dimension->axis ? "=" : "", dimension->labels.items[index]);
}

/* Gives the chart a series for each combination of the other dimensions, and finds each one's first point. A dimension
 * that would make too many is held at its first value, which the title states. */
static void choose_series(const struct space *space, const struct dimension *along, struct chart *chart,
                          uint32_t *starts)
{
    struct arena *arena = space->sweep->arena;
    words_add(arena, &chart->series, "");
    for (uint32_t i = 0; i < space->dimensions.count; i++) {
        const struct dimension *other = &space->dimensions.items[i];
        uint32_t count = other->labels.count, before = chart->series.count;
        if (other == along)
            continue;
        if (count == 1 || before * count > MAX_SERIES) {
            chart->title = join(arena, chart->title, other, 0);
            continue;
        }
        struct words series = {0};
        for (uint32_t j = 0; j < before * count; j++)
            words_add(arena, &series, join(arena, chart->series.items[j / count], other, j % count));
        for (uint32_t j = before * count; j-- > 0;)
            starts[j] = starts[j / count] + j % count * other->stride;
        chart->series = series;
    }
}

/* Lines suit numbers in rising order. */
static const double *line_positions(struct arena *arena, const struct axis *axis)
{
    if (!axis || field_is_choice(axis->field))
        return NULL;
    double *positions = ARENA_NEW(arena, double, axis->values.count);
    for (uint32_t i = 0; i < axis->values.count; i++) {
        positions[i] = (double)axis->values.items[i];
        if (i && positions[i] < positions[i - 1])
            return NULL;
    }
    return positions;
}

static void draw_measure(const struct space *space, const struct dimension *along, const char *measure)
{
    struct arena *arena = space->sweep->arena;
    bool is_speedup = strcmp(measure, "speedup") == 0, has_values = false;
    struct chart chart = {.title = "",
                          .x_label = along->name,
                          .y_label = is_speedup ? "speed-up over the program's first point" : measure,
                          .ticks = along->labels,
                          .positions = line_positions(arena, along->axis),
                          .is_ratio = is_speedup};
    uint32_t starts[MAX_SERIES] = {0}, ticks = chart.ticks.count;
    choose_series(space, along, &chart, starts);
    double *values = ARENA_NEW(arena, double, chart.series.count *ticks);
    for (uint32_t i = 0; i < chart.series.count * ticks; i++) {
        values[i] = point_measure(&space->sweep->points.items[starts[i / ticks] + i % ticks * along->stride], measure);
        has_values |= isfinite(values[i]);
    }
    chart.values = values;
    chart.title = text_print(arena, "%s by %s\n%s", is_speedup ? "speed-up" : measure, along->name, chart.title);
    /* Each program has its own baseline, so their speed-ups do not compare them. */
    if (has_values && !(is_speedup && along == space->dimensions.items))
        chart_draw(arena, &chart, text_print(arena, "%s-by-%s", measure, along->name));
}

static void draw_ranking(const struct sweep *sweep, const struct effect *effects)
{
    struct arena *arena = sweep->arena;
    uint32_t count = (uint32_t)min_u64(sweep->study.axes.count, MAX_RANKED);
    double values[2 * MAX_RANKED];
    struct chart chart = {.title = text_print(arena, "What matters to %s", point_label(sweep, effects->baseline)),
                          .x_label = "config key",
                          .y_label = "speed-up",
                          .values = values,
                          .is_ratio = true};
    bool has_values = false;
    WORDS_ADD(arena, &chart.series, "halved", "doubled");
    for (uint32_t i = 0; i < count; i++) {
        words_add(arena, &chart.ticks, effects[i].field->key);
        values[i] = effects[i].halved;
        values[count + i] = effects[i].doubled;
        has_values |= isfinite(values[i]) || isfinite(values[count + i]);
    }
    if (has_values)
        chart_draw(arena, &chart, text_print(arena, "sensitivity-%u", point_number(sweep, effects->baseline)));
}

static void draw_all(void *context)
{
    struct space *space = context;
    const struct sweep *sweep = space->sweep;
    if (chdir(folder_make(sweep, "plots")) != 0)
        REFUSE(sweep->arena, "cannot enter %s/plots: %s", sweep->folder, strerror(errno));
    for (uint32_t i = 0; i < sweep->effects.count; i += sweep->study.axes.count)
        draw_ranking(sweep, &sweep->effects.items[i]);
    if (!sweep->study.sensitivity)
        find_dimensions(space);
    for (uint32_t i = 0; i < space->dimensions.count; i++)
        for (uint32_t j = 0; space->dimensions.items[i].labels.count > 1 && j < sweep->study.plots.count; j++)
            draw_measure(space, &space->dimensions.items[i], sweep->study.plots.items[j]);
}

/* The results stand without their pictures, so a failure here is a warning. */
void plots_draw(const struct sweep *sweep)
{
    struct diag diag;
    struct space space = {.sweep = sweep};
    if (strcmp(sweep->study.plots.items[0], "none") == 0 || arena_run(sweep->arena, &diag, draw_all, &space))
        return;
    fprintf(stderr, "simtlab: warning: plots are missing: %s%s\n", message_text(diag.message),
            diag.kind == DIAG_NOT_FOUND ? "; install gnuplot (Debian: gnuplot-nox) and repeat the command" : "");
}
