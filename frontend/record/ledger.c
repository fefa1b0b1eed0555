#include "frontend/record/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"

json_t *ledger_next_key(struct ledger *ledger, const char *name)
{
    if (!ledger->counts)
        ledger->counts = json_object();
    return next_buffer_key(ledger->counts, name);
}

/* The number of regions that end at or below the address. */
static size_t count_below(const struct ledger *ledger, uint64_t address)
{
    size_t low = 0, high = ledger->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ledger->regions[middle].address + ledger->regions[middle].size <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct region *ledger_find(const struct ledger *ledger, uint64_t address)
{
    if (!ledger->count || address < ledger->regions[0].address)
        return NULL;
    size_t at = count_below(ledger, address);
    return at < ledger->count && ledger->regions[at].address <= address ? &ledger->regions[at] : NULL;
}

void ledger_remove(struct ledger *ledger, uint64_t address)
{
    struct region *region = ledger_find(ledger, address);
    if (!region)
        return;
    json_decref(region->key);
    memmove(region, region + 1, (size_t)(ledger->regions + --ledger->count - region) * sizeof *region);
}

static bool make_room(struct ledger *ledger)
{
    if (ledger->count < ledger->capacity)
        return true;
    struct region *larger = reallocarray(ledger->regions, 2 * ledger->capacity + 1, sizeof *larger);
    if (!larger)
        return false;
    ledger->regions = larger;
    ledger->capacity = 2 * ledger->capacity + 1;
    return true;
}

bool ledger_add(struct ledger *ledger, struct region region, struct diag *diag)
{
    if (!region.key || !make_room(ledger)) {
        json_decref(region.key);
        return diag_no_memory(diag);
    }
    size_t at = count_below(ledger, region.address);
    while (at < ledger->count && ledger->regions[at].address < region.address + region.size)
        ledger_remove(ledger, ledger->regions[at].address);
    memmove(&ledger->regions[at + 1], &ledger->regions[at], (ledger->count++ - at) * sizeof region);
    ledger->regions[at] = region;
    return true;
}

void ledger_free(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->count; i++)
        json_decref(ledger->regions[i].key);
    free(ledger->regions);
    json_decref(ledger->counts);
    *ledger = (struct ledger){0};
}

/* A buffer as it was before the launch. */
struct snapshot {
    const struct region *region;
    uint8_t *bytes;
    LIST(struct stored_pointer) pointers;
};

struct take {
    struct arena arena;
    struct ledger *ledger;
    const struct real_launch *launch;
    LIST(struct snapshot) snapshots;
    json_t *description, *buffers, *arguments;
    struct frames contents;
};

static void require(struct take *take, bool has_succeeded)
{
    if (!has_succeeded)
        arena_abandon(&take->arena);
}

static void append(struct take *take, json_t *array, json_t *item)
{
    require(take, json_array_append_new(array, item) == 0 || diag_no_memory(take->arena.diag));
}

/* Whether the word points into a buffer, or just past one; the launch can then reach that. */
static bool reach(struct take *take, uint64_t word)
{
    struct region *region = ledger_find(take->ledger, word);
    if (!region && !(region = ledger_find(take->ledger, word - 1)))
        return false;
    if (region->last_use != take->ledger->launches)
        LIST_ADD(&take->arena, take->snapshots)->region = region;
    region->last_use = take->ledger->launches;
    return true;
}

static uint8_t *read_region(struct take *take, const struct region *region)
{
    uint8_t *bytes = arena_alloc(&take->arena, region->size);
    require(take, take->launch->read(take->launch->context, region, bytes, take->arena.diag));
    return bytes;
}

static void take_argument(struct take *take, struct text argument)
{
    const uint8_t *bytes = (const uint8_t *)argument.start;
    char *digits = arena_alloc(&take->arena, 2 * argument.length + 1);
    for (size_t i = 0; i < argument.length; i++)
        snprintf(digits + 2 * i, 3, "%02x", bytes[i]);
    append(take, take->arguments, json_string(digits));
    for (size_t offset = 0; offset + POINTER_BYTES <= argument.length; offset += POINTER_BYTES)
        reach(take, word_at(bytes, offset));
}

static void take_inputs(struct take *take)
{
    const struct real_launch *launch = take->launch;
    for (size_t i = 0; i < launch->argument_count; i++)
        take_argument(take, launch->arguments[i]);
    for (size_t i = 0; i < launch->root_count; i++)
        reach(take, launch->roots[i]);
    for (uint32_t i = 0; i < take->snapshots.count; i++) {
        struct snapshot snapshot = take->snapshots.items[i];
        snapshot.bytes = read_region(take, snapshot.region);
        for (uint64_t offset = 0; offset + POINTER_BYTES <= snapshot.region->size; offset += POINTER_BYTES) {
            const struct stored_pointer pointer = {offset, word_at(snapshot.bytes, offset)};
            if (reach(take, pointer.value))
                *LIST_ADD(&take->arena, snapshot.pointers) = pointer;
        }
        take->snapshots.items[i] = snapshot;
    }
}

static void take_output(struct take *take, const struct snapshot *before)
{
    const struct region *region = before->region;
    const uint8_t *after = read_region(take, region);
    bool is_changed = memcmp(before->bytes, after, region->size) != 0;
    if (before->pointers.count)
        require(take, frames_add(&take->contents, before->pointers.items,
                                 before->pointers.count * sizeof *before->pointers.items, take->arena.diag));
    if (is_changed)
        require(take, frames_add(&take->contents, after, region->size, take->arena.diag));
    struct hash_text hash = hash_contents(before->bytes, region->size, before->pointers.items, before->pointers.count);
    append(take, take->buffers,
           json_pack("{s:O, s:I, s:I, s:s, s:I, s:b}", "key", region->key, "address", (json_int_t)region->address,
                     "size", (json_int_t)region->size, "hash", hash.text, "pointers",
                     (json_int_t)before->pointers.count, "changed", is_changed));
}

static json_t *shape_json(const uint64_t size[3])
{
    return json_pack("[I, I, I]", (json_int_t)size[0], (json_int_t)size[1], (json_int_t)size[2]);
}

static void take_launch(void *context)
{
    struct take *take = context;
    const struct real_launch *launch = take->launch;
    uint64_t nanoseconds = 0;
    take_inputs(take);
    require(take, launch->run(launch->context, &nanoseconds, take->arena.diag));
    for (uint32_t i = 0; i < take->snapshots.count; i++)
        take_output(take, &take->snapshots.items[i]);
    take->description = json_pack("{s:s, s:o, s:o, s:O, s:O, s:I, s:s, s:s}", "kernel", launch->kernel, "threads",
                                  shape_json(launch->threads), "block", shape_json(launch->block), "arguments",
                                  take->arguments, "buffers", take->buffers, "nanoseconds", (json_int_t)nanoseconds,
                                  "device", launch->device, "driver", launch->driver);
}

bool ledger_record(struct ledger *ledger, const struct real_launch *launch, const char *path, struct diag *diag)
{
    struct take take = {.ledger = ledger, .launch = launch, .buffers = json_array(), .arguments = json_array()};
    struct frames frames[2] = {{0}};
    ledger->launches++;
    bool recorded = arena_run(&take.arena, diag, take_launch, &take) && frames_add_json(frames, take.description, diag);
    frames[1] = take.contents;
    recorded = recorded && frames_append_to(frames, COUNT_OF(frames), path, diag);
    free(frames[0].bytes);
    free(frames[1].bytes);
    json_decref(take.buffers);
    json_decref(take.arguments);
    arena_free(&take.arena);
    return recorded;
}
