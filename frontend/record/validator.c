#include "frontend/record/validator.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontend/queue.h"
#include "frontend/record/replay.h"

enum { MAX_DIFFERENCES_SHOWN = 10 };

/* The place of the next launch. All zero is the start. */
struct cursor {
    uint64_t at, launches;
};

struct validator {
    struct validation_settings settings;
    struct device *device;
    struct recording recording;
    int cursor_file;
    struct memory_listener listener;
    json_t *counts, *addresses; /* of the buffers, by name and by key */
    struct observer observer;
    struct replay replay;
    bool is_replaying;
    uint64_t predicted, differences;
    json_t *notes; /* those that have been printed, as keys */
};

/* A buffer that there is no memory to list is later reported as missing. */
static void on_allocation(void *context, const struct allocation *allocation)
{
    struct validator *validator = context;
    json_t *key = next_buffer_key(validator->counts, allocation->name ? allocation->name : "");
    json_object_set_new(validator->addresses, json_string_value(key), json_integer((json_int_t)allocation->address));
    json_decref(key);
}

static bool open_files(struct validator *validator, struct diag *diag)
{
    validator->cursor_file = open(validator->settings.cursor, O_RDWR | O_CLOEXEC);
    if (validator->cursor_file < 0)
        return diag_fail(diag, DIAG_BAD_INPUT, "cannot reach the simtlab command that started this program: %s",
                         strerror(errno));
    return recording_open(&validator->recording, validator->settings.recording, NULL, diag);
}

struct validator *validator_create(struct device *device, const struct validation_settings *settings, struct diag *diag)
{
    struct validator *validator = malloc(sizeof *validator);
    if (!validator) {
        diag_no_memory(diag);
        return NULL;
    }
    *validator = (struct validator){.settings = *settings,
                                    .device = device,
                                    .listener = {.context = validator, .allocated = on_allocation},
                                    .counts = json_object(),
                                    .addresses = json_object(),
                                    .observer = writers_observer(&validator->replay),
                                    .notes = json_object()};
    device_listen(device, &validator->listener);
    device_options(device)->observers[OBSERVER_CHECK] = &validator->observer;
    if (open_files(validator, diag))
        return validator;
    validator_destroy(validator);
    return NULL;
}

void validator_destroy(struct validator *validator)
{
    if (!validator)
        return;
    device_listen(validator->device, NULL);
    device_options(validator->device)->observers[OBSERVER_CHECK] = NULL;
    recording_close(&validator->recording);
    if (validator->cursor_file >= 0)
        close(validator->cursor_file);
    json_decref(validator->counts);
    json_decref(validator->addresses);
    json_decref(validator->notes);
    free(validator);
}

bool validator_begin(struct validator *validator, const struct launch *launch, struct diag *diag)
{
    struct cursor cursor = {0};
    if (pread(validator->cursor_file, &cursor, sizeof cursor, 0) == sizeof cursor)
        validator->recording.at = cursor.at;
    validator->replay = (struct replay){.device = validator->device, .number = cursor.launches + 1};
    validator->predicted = 0;
    if (!replay_read(&validator->replay, &validator->recording, launch, validator->addresses, diag))
        return false;
    cursor = (struct cursor){validator->recording.at, validator->replay.number};
    validator->is_replaying = pwrite(validator->cursor_file, &cursor, sizeof cursor, 0) == sizeof cursor;
    return validator->is_replaying || diag_no_memory(diag);
}

void validator_add_time(struct validator *validator, const struct launch_result *result)
{
    if (result->timed)
        validator->predicted += launch_cost(device_config(validator->device), result).nanoseconds;
}

/* Once for each kernel. */
static void note(struct validator *validator, const char *before, const char *subject, const char *after)
{
    const struct replay *replay = &validator->replay;
    char key[DIAG_MESSAGE_SIZE];
    snprintf(key, sizeof key, "%s%s", before, replay->kernel->symbol);
    if (validator->settings.is_quiet || json_object_get(validator->notes, key))
        return;
    json_object_set(validator->notes, key, json_null());
    fprintf(stderr, "note: launch %" PRIu64 ", of %.200s, %s%s%s\n\n", replay->number, replay->kernel->name, before,
            subject, after);
}

static void note_doubts(struct validator *validator, enum outcome_of_launch outcome, uint64_t private_pointers)
{
    const struct replay *replay = &validator->replay;
    if (*replay->other_input.message && outcome != LAUNCH_OTHER_INPUTS)
        note(validator, "agrees although the host gave different inputs: ", replay->other_input.message, "");
    if (private_pointers)
        note(validator, "leaves pointers to memory that is not in the recording", "", "; they were not compared");
    if (replay->unrecorded_store) {
        const char *name = device_find(validator->device, replay->unrecorded_store).name;
        note(validator, "stores to memory that is not in the recording, and was not compared: ",
             name ? name : "a buffer that no argument leads to", "");
    }
    if (replay->lacks_memory)
        note(validator, "could not be watched to its end for lack of memory", "", ", so stores may be misattributed");
}

static void print_difference(struct validator *validator, enum outcome_of_launch outcome, const char *text)
{
    const struct replay *replay = &validator->replay;
    if (outcome == LAUNCH_REORDERED)
        note(validator, "differs from the GPU in ", text, "");
    else if (++validator->differences <= MAX_DIFFERENCES_SHOWN)
        fprintf(stderr, "error: launch %" PRIu64 ", of %.200s, differs from the GPU in %s\n\n", replay->number,
                replay->kernel->name, text);
    else if (validator->differences == MAX_DIFFERENCES_SHOWN + 1)
        fputs("Further differences are only counted.\n\n", stderr);
}

/* A buffer that agrees is left alone, since the host may be using it. */
static void take_over(const struct twin *twin)
{
    if (memcmp(twin->simulated.host, twin->expected, twin->simulated.size) != 0)
        memcpy(twin->simulated.host, twin->expected, twin->simulated.size);
}

static enum outcome_of_launch conclude(struct validator *validator)
{
    const struct replay *replay = &validator->replay;
    struct diag text = {0};
    uint64_t private_pointers = 0;
    for (size_t i = 0; i < replay->twin_count; i++)
        private_pointers += replay_settle_pointers(replay, &replay->twins[i]);
    enum outcome_of_launch outcome = replay_compare(replay, &validator->settings, &text);
    if (*text.message)
        print_difference(validator, outcome, text.message);
    note_doubts(validator, outcome, private_pointers);
    for (size_t i = 0; i < replay->twin_count; i++)
        take_over(&replay->twins[i]);
    return outcome;
}

json_t *validator_end(struct validator *validator, bool has_finished)
{
    const json_t *recorded = validator->replay.description;
    json_t *record = !validator->is_replaying || !has_finished
                         ? json_pack("{s:i}", "outcome", validator->is_replaying ? LAUNCH_STOPPED : LAUNCH_FOREIGN)
                         : json_pack("{s:i, s:s, s:O, s:O, s:I, s:I}", "outcome", conclude(validator), "kernel",
                                     validator->replay.kernel->name, "device", json_object_get(recorded, "device"),
                                     "driver", json_object_get(recorded, "driver"), "measured",
                                     json_integer_value(json_object_get(recorded, "nanoseconds")), "predicted",
                                     (json_int_t)validator->predicted);
    replay_free(&validator->replay);
    validator->is_replaying = false;
    return record;
}
