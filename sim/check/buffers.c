/* The device's allocations, past and present, and which of their bytes have been written. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "isa/names.h"
#include "sim/check/state.h"
#include "sim/report/source.h"

uint32_t buffer_written(const struct buffer *buffer, uint64_t offset, uint32_t bytes)
{
    uint64_t bits = UINT64_MAX;
    if (buffer->written)
        memcpy(&bits, buffer->written + offset / 8, sizeof bits);
    return (uint32_t)(bits >> offset % 8 & low_bits(bytes));
}

void buffer_set_written(struct buffer *buffer, uint64_t offset, uint32_t bytes, uint32_t written)
{
    uint64_t bits;
    if (!buffer->written)
        return;
    memcpy(&bits, buffer->written + offset / 8, sizeof bits);
    bits = (bits & ~(low_bits(bytes) << offset % 8)) | (written & low_bits(bytes)) << offset % 8;
    memcpy(buffer->written + offset / 8, &bits, sizeof bits);
}

void buffer_fill_written(struct buffer *buffer, uint64_t offset, uint64_t bytes, bool written)
{
    for (uint64_t done = 0; buffer->written && done < bytes; done += MAX_ACCESS_BYTES)
        buffer_set_written(buffer, offset + done, min_u64(bytes - done, MAX_ACCESS_BYTES), written ? UINT32_MAX : 0);
}

static void count_all_as_written(struct buffer *buffer)
{
    free(buffer->written);
    buffer->written = NULL;
}

struct addition {
    struct checker *checker;
    const struct allocation *allocation;
    bool is_new;
};

static const char *title_of(struct checker *checker, const struct allocation *allocation)
{
    struct diag title = {0};
    checker->allocation_count += !allocation->is_variable;
    if (allocation->is_variable)
        diag_append(&title, "variable '%.200s'", plain_variable_name(allocation->name));
    else if (allocation->name)
        diag_append(&title, "buffer '%.200s'", allocation->name);
    else
        diag_append(&title, "allocation %" PRIu64, checker->allocation_count);
    return printable_text(&checker->arena, (struct text){title.message, strlen(title.message)});
}

static void add_buffer(void *context)
{
    const struct addition *job = context;
    struct checker *checker = job->checker;
    const struct allocation *allocation = job->allocation;
    struct buffer *buffer = ARENA_NEW(&checker->arena, struct buffer, 1);
    *buffer = (struct buffer){allocation->address, allocation->size, title_of(checker, allocation),
                              .has_name = allocation->name, .may_leak = job->is_new && !allocation->is_variable};
    *LIST_ADD(&checker->arena, checker->buffers) = buffer;
    *map_place(&checker->arena, &checker->buffer_at, allocation->address) = buffer;
    if (job->is_new && !allocation->is_variable && !allocation->is_host_visible &&
        !(buffer->written = calloc(allocation->size / 8 + sizeof(uint64_t), 1)))
        diag_no_memory(&checker->failure);
}

static struct buffer *buffer_in_use(const struct checker *checker, uint64_t start)
{
    struct buffer *buffer = map_get(&checker->buffer_at, start);
    return buffer && !buffer->is_freed ? buffer : NULL;
}

struct buffer *buffer_of(struct checked_launch *launch, const struct allocation *allocation)
{
    struct checker *checker = launch->checker;
    if (!buffer_in_use(checker, allocation->address) &&
        !arena_run(&checker->arena, &checker->failure, add_buffer, &(struct addition){checker, allocation, false}))
        arena_abandon(&launch->arena);
    return buffer_in_use(checker, allocation->address);
}

static void on_allocated(void *context, const struct allocation *allocation)
{
    struct checker *checker = context;
    arena_run(&checker->arena, &checker->failure, add_buffer, &(struct addition){checker, allocation, true});
}

static void release_shadow(struct buffer *buffer)
{
    count_all_as_written(buffer);
    free(buffer->pieces);
    buffer->pieces = NULL;
}

static void on_freed(void *context, const struct allocation *allocation)
{
    struct buffer *buffer = buffer_in_use(context, allocation->address);
    if (!buffer)
        return;
    release_shadow(buffer);
    buffer->is_freed = true;
}

static struct buffer *buffer_holding(const struct checker *checker, uint64_t address)
{
    return buffer_in_use(checker, device_find(checker->device, address).address);
}

static void on_written(void *context, uint64_t address, uint64_t size)
{
    struct buffer *buffer = buffer_holding(context, address);
    if (buffer && size == buffer->size && !buffer->pieces)
        count_all_as_written(buffer);
    else if (buffer)
        buffer_fill_written(buffer, address - buffer->address, size, true);
}

static void on_copied(void *context, uint64_t to, uint64_t from, uint64_t size)
{
    struct buffer *target = buffer_holding(context, to), *source = buffer_holding(context, from);
    if (!source || !source->written) {
        on_written(context, to, size);
        return;
    }
    for (uint64_t done = 0; target && done < size; done += MAX_ACCESS_BYTES) {
        uint32_t bytes = min_u64(size - done, MAX_ACCESS_BYTES);
        /* The ranges may overlap. */
        uint64_t at = to < from ? done : size - done - bytes;
        buffer_set_written(target, to - target->address + at, bytes,
                           buffer_written(source, from - source->address + at, bytes));
    }
}

struct memory_listener buffers_listener(struct checker *checker)
{
    return (struct memory_listener){checker, on_allocated, on_freed, on_written, on_copied};
}

void buffers_release(struct checker *checker)
{
    for (uint32_t i = 0; i < checker->buffers.count; i++)
        release_shadow(checker->buffers.items[i]);
}
