/* The tables that end a sweep, on stderr. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "frontend/sweep/sweep.h"
#include "isa/bits.h"

/* The first `left` columns are aligned left, and the rest right. */
static void print_cells(struct arena *arena, const struct words *cells, uint32_t columns, uint32_t left)
{
    int *widths = ARENA_NEW(arena, int, columns);
    for (uint32_t i = 0; i < cells->count; i++)
        widths[i % columns] = (int)max_u64((uint64_t)widths[i % columns], strlen(cells->items[i]));
    for (uint32_t i = 0; i < cells->count; i++) {
        uint32_t column = i % columns;
        fprintf(stderr, "  %*s%s", column < left ? -widths[column] : widths[column], cells->items[i],
                column + 1 == columns ? "\n" : "");
    }
}

static const char *figure(struct arena *arena, double value, int decimals, const char *unit)
{
    return isfinite(value) ? text_print(arena, "%.*f%s", decimals, value, unit) : "-";
}

static void print_speedups(const struct sweep *sweep)
{
    struct arena *arena = sweep->arena;
    const struct study *study = &sweep->study;
    struct words cells = {0};
    WORDS_ADD(arena, &cells, "program", "config");
    for (uint32_t i = 0; i < study->axes.count; i++)
        words_add(arena, &cells, study->axes.items[i].field->key);
    WORDS_ADD(arena, &cells, "cycles", "time", "speed-up");
    uint32_t columns = cells.count;
    FOR_EACH_POINT (point, sweep) {
        WORDS_ADD(arena, &cells, point->subject->name, point->chip->name);
        for (uint32_t i = 0; i < study->axes.count; i++)
            words_add(arena, &cells, point_value(sweep, point, &study->axes.items[i]));
        WORDS_ADD(arena, &cells, figure(arena, point_measure(point, "cycles"), 0, ""),
                  figure(arena, 1e6 * point_measure(point, "seconds"), 2, " us"),
                  point_is_ok(point) ? figure(arena, point_measure(point, "speedup"), 2, "x") : point_status(point));
    }
    fputs("\nSpeed-up in time, over each program's first point that finished:\n", stderr);
    print_cells(arena, &cells, columns, 2);
}

static void print_ranking(const struct sweep *sweep, const struct effect *effects, uint32_t count)
{
    struct arena *arena = sweep->arena;
    struct words cells = {0};
    uint32_t shown = 0, untried = 0;
    WORDS_ADD(arena, &cells, "key", "value", "halved", "doubled");
    uint32_t columns = cells.count;
    for (const struct effect *effect = effects; effect < effects + count; effect++) {
        untried += isnan(effect->halved) && isnan(effect->doubled);
        if (!effect_matters(effect))
            continue;
        WORDS_ADD(arena, &cells, effect->field->key,
                  text_print(arena, "%s", field_spell(&effect->baseline->config, effect->field).text),
                  figure(arena, effect->halved, 2, "x"), figure(arena, effect->doubled, 2, "x"));
        shown++;
    }
    fprintf(stderr, "\nWhat matters to %s, as speed-ups:\n", point_label(sweep, effects->baseline));
    if (shown)
        print_cells(arena, &cells, columns, 1);
    fprintf(stderr, "  Keys that change the time by less than 1%%: %u. Keys with no result: %u.\n",
            count - shown - untried, untried);
}

void tables_print(const struct sweep *sweep)
{
    if (!sweep->study.sensitivity)
        print_speedups(sweep);
    for (uint32_t i = 0; i < sweep->effects.count; i += sweep->study.axes.count)
        print_ranking(sweep, &sweep->effects.items[i], sweep->study.axes.count);
}
