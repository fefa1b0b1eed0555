/* Reading a recorded launch, finding its buffers in the simulator, and comparing what both start from. */
#include "frontend/record/replay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint64_t start_of(const struct twin *twin, bool is_real)
{
    return is_real ? twin->real_address : twin->simulated.address;
}

static int compare_starts(const void *first, const void *second, void *is_real)
{
    uint64_t a = start_of(*(struct twin *const *)first, *(bool *)is_real);
    uint64_t b = start_of(*(struct twin *const *)second, *(bool *)is_real);
    return (a > b) - (a < b);
}

/* The buffer that the address is in, or just past. */
static struct twin *search(const struct replay *replay, uint64_t address, bool is_real)
{
    struct twin *const *sorted = is_real ? replay->by_real_address : replay->by_simulated_address;
    size_t low = 0, high = replay->twin_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (start_of(sorted[middle], is_real) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address - start_of(sorted[low - 1], is_real) <= sorted[low - 1]->simulated.size ? sorted[low - 1]
                                                                                                  : NULL;
}

struct twin *twin_at(const struct replay *replay, uint64_t simulated_address)
{
    struct twin *twin = search(replay, simulated_address, false);
    return twin && simulated_address - twin->simulated.address < twin->simulated.size ? twin : NULL;
}

static uint64_t translate(const struct replay *replay, uint64_t real)
{
    const struct twin *twin = search(replay, real, true);
    return twin ? real - twin->real_address + twin->simulated.address : real;
}

/* A number may look like a pointer, and the end of one buffer may be the start of the next. */
static bool is_same_word(const struct replay *replay, uint64_t real, uint64_t simulated)
{
    const struct twin *twin = real == simulated ? NULL : search(replay, simulated, false);
    return real == simulated || (twin && simulated - twin->simulated.address == real - twin->real_address) ||
           translate(replay, real) == simulated;
}

/* Whether it points to the heap, a texture's descriptor or the like, which the GPU has elsewhere. */
static bool is_private_pointer(const struct replay *replay, uint64_t real, uint64_t simulated)
{
    return real && real >> 32 != simulated >> 32 && !search(replay, simulated, false) && is_device_address(simulated) &&
           device_find(replay->device, simulated).name;
}

uint64_t replay_settle_pointers(const struct replay *replay, const struct twin *twin)
{
    uint64_t unknown = 0;
    const uint8_t *actual = (const uint8_t *)twin->simulated.host;
    for (uint64_t offset = 0; twin->recorded && offset + POINTER_BYTES <= twin->simulated.size;
         offset += POINTER_BYTES) {
        uint64_t real = word_at(twin->recorded, offset), simulated = word_at(actual, offset);
        if (simulated == word_at(twin->expected, offset))
            continue;
        bool is_private = is_private_pointer(replay, real, simulated);
        if (is_private || is_same_word(replay, real, simulated))
            memcpy(twin->expected + offset, &simulated, POINTER_BYTES);
        unknown += is_private;
    }
    return unknown;
}

void twin_describe(const struct twin *twin, struct diag *text)
{
    const struct allocation *allocation = &twin->simulated;
    if (allocation->name)
        diag_append(text, "%s '%.200s'", allocation->is_variable ? "variable" : "buffer", allocation->name);
    else
        diag_append(text, "allocation %s", twin->key + 1);
    if (twin->argument)
        diag_append(text, " (argument %u)", twin->argument);
}

static bool PRINTF_LIKE(3, 4) refuse(const struct replay *replay, struct diag *diag, const char *format, ...)
{
    char cause[DIAG_MESSAGE_SIZE / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    return diag_fail(diag, DIAG_BAD_INPUT,
                     "the recording is of another program, or of other arguments: launch %" PRIu64 ", of %.200s, %s",
                     replay->number, replay->kernel->name, cause);
}

static bool check_shape(const struct replay *replay, const struct recording *recording, const struct launch *launch,
                        struct diag *diag)
{
    const uint32_t grid[] = {launch->grid.x, launch->grid.y, launch->grid.z};
    const uint32_t block[] = {launch->block.x, launch->block.y, launch->block.z};
    json_int_t threads[3], real_block[3];
    const char *kernel, *text;
    if (json_object_get(replay->description, "launches"))
        return refuse(replay, diag, "comes after its last one");
    if (json_unpack(replay->description, "{s:s, s:[III], s:[III], s:s, s:s}", "kernel", &kernel, "threads", &threads[0],
                    &threads[1], &threads[2], "block", &real_block[0], &real_block[1], &real_block[2], "device", &text,
                    "driver", &text) != 0)
        return recording_fail_damaged(recording, diag);
    if (strcmp(kernel, replay->kernel->symbol) != 0)
        return refuse(replay, diag, "was one of %.200s there", kernel);
    for (uint32_t axis = 0; axis < 3; axis++) {
        json_int_t here = (json_int_t)grid[axis] * block[axis] - launch->environment[ENV_SHORTFALL + axis];
        if (threads[axis] != here)
            return refuse(replay, diag, "has %lld threads along %c, but had %lld there", here, 'x' + axis,
                          threads[axis]);
        if (real_block[axis] && real_block[axis] != block[axis])
            return refuse(replay, diag, "has blocks of %u along %c, but had %lld there", block[axis], 'x' + axis,
                          real_block[axis]);
    }
    return true;
}

static bool find_twin(struct replay *replay, const struct recording *recording, json_t *buffer, json_t *addresses,
                      struct diag *diag)
{
    struct twin *twin = &replay->twins[replay->twin_count];
    json_int_t real_address, size;
    if (json_unpack(buffer, "{s:s, s:I, s:I}", "key", &twin->key, "address", &real_address, "size", &size) != 0 ||
        size < 1)
        return recording_fail_damaged(recording, diag);
    uint64_t address = json_integer_value(json_object_get(addresses, twin->key));
    twin->real_address = real_address;
    twin->simulated = device_find(replay->device, address);
    if (!twin->simulated.size || twin->simulated.address != address)
        return refuse(replay, diag, "had a buffer there, %.200s, that this run lacks", twin->key);
    if (twin->simulated.size != (uint64_t)size) {
        refuse(replay, diag, "has %" PRIu64 " bytes, but had %lld there, in ", twin->simulated.size, size);
        twin_describe(twin, diag);
        return false;
    }
    replay->by_real_address[replay->twin_count] = replay->by_simulated_address[replay->twin_count] = twin;
    replay->twin_count++;
    return true;
}

static bool find_twins(struct replay *replay, const struct recording *recording, json_t *addresses, struct diag *diag)
{
    const json_t *buffers = json_object_get(replay->description, "buffers");
    size_t count = json_array_size(buffers);
    replay->twin_count = 0;
    replay->twins = calloc(count + 1, sizeof *replay->twins);
    replay->by_real_address = calloc(count + 1, sizeof(struct twin *));
    replay->by_simulated_address = calloc(count + 1, sizeof(struct twin *));
    if (!replay->twins || !replay->by_real_address || !replay->by_simulated_address)
        return diag_no_memory(diag);
    for (size_t i = 0; i < count; i++)
        if (!find_twin(replay, recording, json_array_get(buffers, i), addresses, diag))
            return false;
    qsort_r(replay->by_real_address, count, sizeof(struct twin *), compare_starts, &(bool){true});
    qsort_r(replay->by_simulated_address, count, sizeof(struct twin *), compare_starts, &(bool){false});
    return true;
}

/* Up to a word of the bytes that the digits spell. */
static uint64_t parse_word(const char *digits, size_t bytes)
{
    uint64_t word = 0;
    for (size_t i = 0; i < bytes; i++)
        word |= (strtoull((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16) & UINT8_MAX) << 8 * i;
    return word;
}

static bool is_same_argument(struct replay *replay, uint32_t index, const char *digits, const uint8_t *bytes)
{
    bool is_same = true;
    for (size_t size = replay->kernel->params[index].size, offset = 0; offset < size; offset += POINTER_BYTES) {
        size_t length = min_u64(size - offset, POINTER_BYTES);
        uint64_t real = parse_word(digits + 2 * offset, length), simulated = 0;
        memcpy(&simulated, bytes + offset, length);
        is_same &= is_same_word(replay, real, simulated) || is_private_pointer(replay, real, simulated);
        struct twin *twin = twin_at(replay, simulated);
        if (twin && !twin->argument)
            twin->argument = index + 1;
    }
    return is_same;
}

static bool compare_arguments(struct replay *replay, const uint8_t *params, struct diag *diag)
{
    const json_t *arguments = json_object_get(replay->description, "arguments");
    if (json_array_size(arguments) != replay->kernel->param_count)
        return refuse(replay, diag, "has %u arguments, but had %zu there", replay->kernel->param_count,
                      json_array_size(arguments));
    for (uint32_t i = 0; i < replay->kernel->param_count; i++) {
        const struct kernel_param *param = &replay->kernel->params[i];
        const json_t *digits = json_array_get(arguments, i);
        size_t size = json_string_length(digits) / 2;
        if (size && size != param->size)
            return refuse(replay, diag, "has %u bytes in argument %u, but had %zu there", param->size, i + 1, size);
        if (size && !is_same_argument(replay, i, json_string_value(digits), params + param->offset) &&
            !*replay->other_input.message)
            diag_append(&replay->other_input, "argument %u", i + 1);
    }
    return true;
}

static bool has_same_input(const struct replay *replay, const struct twin *twin, const char *hash,
                           const struct stored_pointer *pointers, size_t count)
{
    const uint8_t *bytes = (const uint8_t *)twin->simulated.host;
    for (size_t i = 0; i < count; i++)
        if (pointers[i].offset > twin->simulated.size - POINTER_BYTES ||
            !is_same_word(replay, pointers[i].value, word_at(bytes, pointers[i].offset)))
            return false;
    return strcmp(hash_contents(bytes, twin->simulated.size, pointers, count).text, hash) == 0;
}

static bool expect(const struct replay *replay, struct twin *twin, struct diag *diag)
{
    uint64_t size = twin->simulated.size;
    if (!(twin->expected = malloc(size)))
        return diag_no_memory(diag);
    memcpy(twin->expected, twin->recorded ? twin->recorded : (const uint8_t *)twin->simulated.host, size);
    for (uint64_t offset = 0; twin->recorded && offset + POINTER_BYTES <= size; offset += POINTER_BYTES)
        memcpy(twin->expected + offset, &(uint64_t){translate(replay, word_at(twin->recorded, offset))}, POINTER_BYTES);
    return true;
}

static bool read_contents(struct replay *replay, struct recording *recording, struct twin *twin, json_t *buffer,
                          struct diag *diag)
{
    const char *hash;
    json_int_t count;
    int is_changed;
    if (json_unpack(buffer, "{s:s, s:I, s:b}", "hash", &hash, "pointers", &count, "changed", &is_changed) != 0 ||
        (uint64_t)count > twin->simulated.size / POINTER_BYTES)
        return recording_fail_damaged(recording, diag);
    struct stored_pointer *pointers = count ? recording_read(recording, count * sizeof *pointers, diag) : NULL;
    if (count && !pointers)
        return false;
    if (!*replay->other_input.message && !has_same_input(replay, twin, hash, pointers, count))
        twin_describe(twin, &replay->other_input);
    free(pointers);
    return (!is_changed || (twin->recorded = recording_read(recording, twin->simulated.size, diag))) &&
           expect(replay, twin, diag);
}

bool replay_read(struct replay *replay, struct recording *recording, const struct launch *launch, json_t *addresses,
                 struct diag *diag)
{
    replay->kernel = kernel_info(launch->kernel);
    bool ok = (replay->description = recording_read_json(recording, diag)) &&
              check_shape(replay, recording, launch, diag) && find_twins(replay, recording, addresses, diag) &&
              compare_arguments(replay, launch->params, diag);
    const json_t *buffers = json_object_get(replay->description, "buffers");
    for (size_t i = 0; ok && i < replay->twin_count; i++)
        ok = read_contents(replay, recording, &replay->twins[i], json_array_get(buffers, i), diag);
    return ok;
}

void replay_free(struct replay *replay)
{
    for (size_t i = 0; i < replay->twin_count; i++) {
        free(replay->twins[i].recorded);
        free(replay->twins[i].expected);
        writers_free(&replay->twins[i]);
    }
    free(replay->twins);
    free(replay->by_real_address);
    free(replay->by_simulated_address);
    free(replay->sites);
    free(replay->site_of_pc);
    json_decref(replay->description);
    *replay = (struct replay){0};
}
