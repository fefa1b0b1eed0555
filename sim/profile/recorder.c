#include "sim/profile/recorder.h"

#include <stdlib.h>
#include <string.h>

#include "sim/config/export.h"
#include "sim/profile/listing.h"
#include "sim/profile/probe.h"

struct profile_recorder {
    struct arena arena, launch_arena;
    LIST(uint64_t) listed; /* the ids of the kernels whose listings have been sent */
    struct probe probe;
    const struct program *program;
    uint64_t id;
    struct sources sources;
    json_t *listing;
};

struct profile_recorder *profile_recorder_create(struct diag *diag)
{
    struct profile_recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder)
        diag_no_memory(diag);
    return recorder;
}

void profile_recorder_destroy(struct profile_recorder *recorder)
{
    if (!recorder)
        return;
    arena_free(&recorder->arena);
    arena_free(&recorder->launch_arena);
    free(recorder);
}

static uint64_t hash_text(uint64_t hash, struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        hash = scramble(hash + (uint8_t)text.start[i]);
    return hash;
}

/* The same in every process, and for a module that is loaded again. */
static uint64_t identify(const struct launch_result *result)
{
    uint64_t hash = hash_text(0, (struct text){result->kernel, strlen(result->kernel)});
    for (uint32_t pc = 0; pc < result->program->size; pc++) {
        const struct instruction *instruction = result->program->sites[pc].instruction;
        hash = hash_text(hash + instruction->innermost.line, instruction->text);
    }
    return hash;
}

static void start_probe(void *context)
{
    struct profile_recorder *recorder = context;
    probe_start(&recorder->probe, &recorder->launch_arena, recorder->program);
}

bool profile_recorder_watch(struct profile_recorder *recorder, struct device *device, const struct launch *launch,
                            struct diag *diag)
{
    struct launch_result plan;
    if (!device_plan(device, launch, &plan, diag))
        return false;
    recorder->program = plan.program;
    recorder->id = identify(&plan);
    device_options(device)->observers[OBSERVER_PROFILE] = &recorder->probe.observer;
    arena_free(&recorder->launch_arena);
    return arena_run(&recorder->launch_arena, diag, start_probe, recorder);
}

static void make_listing(void *context)
{
    struct profile_recorder *recorder = context;
    recorder->listing = listing_json(&recorder->launch_arena, recorder->program, &recorder->sources);
}

static void remember_listing(void *context)
{
    struct profile_recorder *recorder = context;
    *LIST_ADD(&recorder->arena, recorder->listed) = recorder->id;
}

static bool add_listing(struct profile_recorder *recorder, json_t *profile, struct diag *diag)
{
    for (uint32_t i = 0; i < recorder->listed.count; i++)
        if (recorder->listed.items[i] == recorder->id)
            return true;
    bool made = sources_load(&recorder->sources, recorder->program, diag) &&
                arena_run(&recorder->launch_arena, diag, make_listing, recorder);
    sources_free(&recorder->sources);
    return made && (json_object_set_new(profile, "listing", recorder->listing) == 0 || diag_no_memory(diag)) &&
           arena_run(&recorder->arena, diag, remember_listing, recorder);
}

static bool append_integer(json_t *array, uint64_t value)
{
    return json_array_append_new(array, json_integer((json_int_t)value)) == 0;
}

static bool add_tally(json_t *tallies, uint32_t pc, const struct tally *tally)
{
    json_t *row = json_array();
    bool ok = append_integer(row, pc);
    for (uint32_t i = 0; ok && i < CTR_COUNT + STALL_COUNT; i++) {
        uint64_t value = i < CTR_COUNT ? tally->counters[i] : tally->stalls[i - CTR_COUNT];
        ok = !value || (append_integer(row, i) && append_integer(row, value));
    }
    ok = ok && (json_array_size(row) == 1 || json_array_append(tallies, row) == 0);
    json_decref(row);
    return ok;
}

static bool add_pattern(json_t *patterns, uint32_t pc, struct pattern pattern)
{
    if (!pattern.spacing && !pattern.same_address && !pattern.array)
        return true;
    return json_array_append_new(patterns, json_pack("[iiIbo]", pc, pattern.spacing, (json_int_t)pattern.stride,
                                                     pattern.same_address,
                                                     json_from_text(pattern.array ? pattern.array : ""))) == 0;
}

bool profile_recorder_annotate(struct profile_recorder *recorder, const struct launch_result *result, json_t *record,
                               struct diag *diag)
{
    if (!result->timed)
        return true;
    json_t *profile =
        json_pack("{sIsis[]s[]}", "id", (json_int_t)recorder->id, "outcome", result->outcome, "tallies", "patterns");
    if (json_object_set_new(record, "profile", profile) != 0)
        return diag_no_memory(diag);
    json_t *tallies = json_object_get(profile, "tallies"), *patterns = json_object_get(profile, "patterns");
    for (uint32_t pc = 0; pc < result->program->size; pc++)
        if (!add_tally(tallies, pc, &result->by_instruction[pc]) ||
            !add_pattern(patterns, pc, probe_pattern(&recorder->probe, pc)))
            return diag_no_memory(diag);
    return add_listing(recorder, profile, diag);
}
