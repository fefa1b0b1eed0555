/* The document that --stats writes. Jansson's setters take over a value and accept NULL, so one check per object
 * covers every allocation in it. */
#include "sim/config/export.h"
#include "sim/report/bottleneck.h"
#include "sim/report/metrics.h"
#include "sim/report/report.h"

enum { STATS_FORMAT = 1 };

struct object {
    json_t *json;
    bool failed;
};

static void put(struct object *object, const char *key, json_t *value)
{
    object->failed |= json_object_set_new(object->json, key, value) != 0;
}

static json_t *finish(struct object object)
{
    if (!object.failed)
        return object.json;
    json_decref(object.json);
    return NULL;
}

static json_t *count_or_null(bool known, uint64_t count)
{
    return known ? json_integer((json_int_t)count) : json_null();
}

static json_t *real_or_null(bool known, double value)
{
    return known ? json_real(value) : json_null();
}

static json_t *dim3_json(struct dim3 size)
{
    return json_pack("[III]", (json_int_t)size.x, (json_int_t)size.y, (json_int_t)size.z);
}

static json_t *stalls_json(const struct launch_result *result)
{
    struct object stalls = {json_object(), false};
    for (uint32_t i = 0; i < STALL_COUNT; i++)
        put(&stalls, stall_info[i].name, json_integer((json_int_t)result->total.stalls[i]));
    return finish(stalls);
}

static json_t *occupancy_json(const struct launch_result *result, const struct metrics *metrics)
{
    struct object occupancy = {json_object(), false};
    put(&occupancy, "theoretical", json_real(metrics->theoretical_occupancy));
    put(&occupancy, "achieved", real_or_null(result->timed, metrics->achieved_occupancy));
    put(&occupancy, "blocks_per_sm", json_integer(result->occupancy.blocks));
    put(&occupancy, "warps_per_sm", json_integer(result->occupancy.warps));
    put(&occupancy, "limit", json_string(limit_terms[result->occupancy.limit].name));
    return finish(occupancy);
}

static json_t *observed_json(const struct launch_result *result)
{
    struct object observed = {json_object(), false};
    for (uint32_t i = 0; i < result->observed_count; i++)
        put(&observed, result->observed[i].name, json_integer((json_int_t)result->observed[i].value));
    return finish(observed);
}

static json_t *notes_json(const struct launch_result *result)
{
    struct object notes = {json_array(), false};
    for (uint32_t i = 0; i < result->note_count; i++)
        notes.failed |= json_array_append_new(notes.json, json_from_text(result->notes[i])) != 0;
    return finish(notes);
}

json_t *report_launch_json(const struct config *config, const struct launch_result *result)
{
    struct metrics metrics = metrics_compute(config, result);
    struct bottleneck bottleneck = bottleneck_find(config, result);
    struct object launch = {json_object(), false};
    put(&launch, "kernel", json_from_text(result->kernel));
    put(&launch, "kernel_name", json_from_text(result->kernel_name));
    put(&launch, "grid", dim3_json(result->grid));
    put(&launch, "block", dim3_json(result->block));
    put(&launch, "shared_bytes", json_integer((json_int_t)result->shared_bytes));
    put(&launch, "outcome", json_string(outcome_term(result->outcome).name));
    put(&launch, "estimated", json_boolean(result->sampled_blocks));
    put(&launch, "sampled_blocks", count_or_null(result->sampled_blocks, result->sampled_blocks));
    for (enum counter i = 0; i < CTR_COUNT; i++)
        put(&launch, counter_info[i].name, count_or_null(result_has(result, i), result->total.counters[i]));
    put(&launch, "stalls", result->timed ? stalls_json(result) : json_null());
    put(&launch, "occupancy", occupancy_json(result, &metrics));
    put(&launch, "lane_utilisation", json_real(metrics.lane_utilisation));
    put(&launch, "seconds", real_or_null(result->timed, metrics.seconds));
    put(&launch, "ipc", real_or_null(result->timed, metrics.ipc));
    put(&launch, "bottleneck", result->timed ? json_string(bottleneck.sentence) : json_null());
    put(&launch, "bottleneck_kind", result->timed ? json_string(bottleneck.kind) : json_null());
    if (result->observed_count)
        put(&launch, "observed", observed_json(result));
    put(&launch, "notes", notes_json(result));
    return finish(launch);
}

json_t *report_stats_json(const struct config *config, json_t *launches)
{
    struct object stats = {json_object(), false};
    put(&stats, "format", json_integer(STATS_FORMAT));
    put(&stats, "config", json_from_text(config->name));
    put(&stats, "config_values", config_values_json(config));
    put(&stats, "launches", launches);
    return finish(stats);
}
