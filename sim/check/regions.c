/* Naming the memory that an address is in, or that it missed. */
#include <string.h>

#include "sim/check/state.h"

enum { MAX_FREED_SEARCHED = 1 << 14, MAX_DISTANCE = 1 << 24 };

static PRINTF_LIKE(2, 3) const char *format_title(struct checked_launch *launch, const char *format, ...)
{
    char title[512];
    va_list args;
    va_start(args, format);
    vsnprintf(title, sizeof title, format, args);
    va_end(args);
    return arena_text(&launch->arena, title, strlen(title));
}

struct region region_of_array(struct checked_launch *launch, struct pointers pointers)
{
    const struct declared_array *array = &launch->arrays.items[pointers.array];
    const char *title = !array->name ? "a local variable"
                        : array->space == SPACE_PARAM
                            ? format_title(launch, "parameter '%.200s'", array->name)
                            : format_title(launch, "%s array '%.200s'", space_names[array->space], array->name);
    return (struct region){array->space, title, pointers.frame_base + array->start, array->size};
}

static struct region region_in_shared_memory(struct checked_launch *launch, uint64_t address)
{
    for (uint32_t id = 1; id < launch->arrays.count; id++) {
        const struct declared_array *array = &launch->arrays.items[id];
        if (array->space == SPACE_SHARED && address - array->start < array->size)
            return region_of_array(launch, (struct pointers){.array = id});
    }
    return (struct region){SPACE_SHARED, "the block's shared memory", 0, launch->grid->shared_bytes};
}

const struct buffer *freed_buffer_at(const struct checker *checker, uint64_t address)
{
    for (uint32_t i = checker->buffers.count, searched = 0; i-- > 0 && searched < MAX_FREED_SEARCHED; searched++) {
        const struct buffer *buffer = checker->buffers.items[i];
        if (buffer->is_freed && address - buffer->address < buffer->size)
            return buffer;
    }
    return NULL;
}

static uint64_t distance_from(const struct buffer *buffer, uint64_t address)
{
    if (address < buffer->address)
        return buffer->address - address;
    return address - buffer->address < buffer->size ? 0 : address - buffer->address - buffer->size + 1;
}

static const struct buffer *nearest_buffer(const struct checker *checker, uint64_t address)
{
    const struct buffer *nearest = NULL;
    for (uint32_t i = 0; i < checker->buffers.count; i++) {
        const struct buffer *buffer = checker->buffers.items[i];
        if (!buffer->is_freed && (!nearest || distance_from(buffer, address) < distance_from(nearest, address)))
            nearest = buffer;
    }
    if (nearest && !distance_from(nearest, address))
        return nearest;
    const struct buffer *freed = freed_buffer_at(checker, address);
    return freed || !nearest || distance_from(nearest, address) > MAX_DISTANCE + nearest->size ? freed : nearest;
}

/* A program's allocations have no names, but its kernel's arguments are easy to tell apart. Counts from 1. */
static uint32_t argument_pointing_into(const struct checked_launch *launch, const struct buffer *buffer)
{
    const operand_list *params = &launch->program->routines.items[0].function->params;
    for (uint32_t p = 0; p < params->count; p++) {
        const struct variable *param = launch->program->module->variables.items[params->items[p].index];
        for (uint64_t at = 0, word; at + sizeof word <= param->size; at += sizeof word) {
            memcpy(&word, launch->grid->params + param->offset + at, sizeof word);
            if (word - buffer->address < buffer->size)
                return p + 1;
        }
    }
    return 0;
}

static struct region region_in_device_memory(struct checked_launch *launch, enum space space, uint64_t address)
{
    const struct buffer *buffer = nearest_buffer(launch->checker, address);
    if (!buffer)
        return (struct region){.space = space};
    const struct piece *piece = buffer->pieces && !distance_from(buffer, address) ? piece_at(buffer, address) : NULL;
    if (piece && piece->size)
        return (struct region){space, format_title(launch, "the memory from the malloc at %s", piece->made_at),
                               buffer->address + piece->start, piece->size};
    uint32_t argument = buffer->has_name ? 0 : argument_pointing_into(launch, buffer);
    return (struct region){
        space, argument ? format_title(launch, "%s, the kernel's argument %u", buffer->title, argument) : buffer->title,
        buffer->address, buffer->size};
}

struct region region_around(const struct visit *visit, enum space space, uint64_t address)
{
    struct checked_launch *launch = visit->launch;
    switch (space) {
    case SPACE_SHARED: return region_in_shared_memory(launch, address);
    case SPACE_LOCAL: return (struct region){space, "the thread's local memory", 0, visit->frame->local_top};
    case SPACE_PARAM: return (struct region){space, "the kernel's parameters", 0, launch->grid->param_bytes};
    default: return region_in_device_memory(launch, space, address);
    }
}
