#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/sweep/sweep.h"

/* Below this, a change of time is mostly the luck of which request met which. */
static const double least_effect = 0.01;

const char *point_status(const struct point *point)
{
    return point->record ? json_string_value(json_object_get(point->record, "status")) : "missing";
}

const char *point_error(const struct point *point)
{
    return point->record ? json_string_value(json_object_get(point->record, "error"))
                         : "it was stopped, or never began; repeat the command to run it";
}

bool point_is_ok(const struct point *point)
{
    return point && strcmp(point_status(point), "ok") == 0;
}

double point_measure(const struct point *point, const char *name)
{
    if (!point_is_ok(point))
        return NAN;
    if (strcmp(name, "speedup") == 0)
        return point_measure(point->baseline, "seconds") / point_measure(point, "seconds");
    const json_t *launches = json_object_get(point->record, "launches");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(launches); i++) {
        const json_t *launch = json_array_get(launches, i);
        const json_t *value = strncmp(name, OBSERVED_PREFIX, strlen(OBSERVED_PREFIX)) == 0
                                  ? json_object_get(json_object_get(launch, "observed"), name + strlen(OBSERVED_PREFIX))
                                  : json_object_get(launch, name);
        sum += json_is_number(value) ? json_number_value(value) : NAN;
    }
    return sum;
}

/* Twice as slow counts as much as twice as fast. fmax passes over a NAN. */
static double effect_size(const struct effect *effect)
{
    return fmax(0, fmax(fabs(log(effect->halved)), fabs(log(effect->doubled))));
}

bool effect_matters(const struct effect *effect)
{
    return effect_size(effect) >= log1p(least_effect);
}

static int by_rank(const void *left, const void *right)
{
    const struct effect *a = left, *b = right;
    if (a->baseline != b->baseline)
        return a->baseline < b->baseline ? -1 : 1;
    if (effect_size(a) != effect_size(b))
        return effect_size(a) > effect_size(b) ? -1 : 1;
    return (a->field > b->field) - (a->field < b->field);
}

static void rank_effects(struct sweep *sweep)
{
    const struct point *baseline = NULL;
    FOR_EACH_POINT (point, sweep) {
        if (!point->changed)
            baseline = point;
        point->baseline = baseline;
        if (point->changed && point[-1].changed == point->changed)
            *LIST_ADD(sweep->arena, sweep->effects) = (struct effect){
                baseline, point->changed->field, point_measure(point - 1, "speedup"), point_measure(point, "speedup")};
    }
    qsort(sweep->effects.items, sweep->effects.count, sizeof *sweep->effects.items, by_rank);
}

void measures_compare(struct sweep *sweep)
{
    if (sweep->study.sensitivity) {
        rank_effects(sweep);
        return;
    }
    const struct point *baseline = NULL;
    FOR_EACH_POINT (point, sweep) {
        if (!baseline || baseline->subject != point->subject)
            baseline = point_is_ok(point) ? point : NULL;
        point->baseline = baseline;
    }
}
