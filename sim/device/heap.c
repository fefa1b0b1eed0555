#include "sim/device/heap.h"

#include <stdlib.h>

#include "isa/bits.h"

#define NO_GAP UINT32_MAX

struct heap *heap_create(struct memory *memory, const char *name, uint64_t bytes, struct diag *diag)
{
    struct heap *heap = calloc(1, sizeof *heap + bytes / HEAP_UNIT * sizeof *heap->lengths);
    if (!heap) {
        diag_no_memory(diag);
        return NULL;
    }
    const struct allocation *allocation =
        memory_alloc(memory, (struct allocation){.size = bytes, .name = (char *)name, .is_variable = true}, diag);
    if (!allocation) {
        free(heap);
        return NULL;
    }
    heap->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    heap->address = allocation->address;
    heap->bytes = bytes / HEAP_UNIT * HEAP_UNIT;
    return heap;
}

/* The first gap of that many units from `start` on; NO_GAP if there is none. */
static uint32_t find_gap(const struct heap *heap, uint32_t start, uint32_t units)
{
    for (uint32_t at = start; at < heap->bytes / HEAP_UNIT;) {
        if (heap->lengths[at])
            start = at += heap->lengths[at];
        else if (++at - start == units)
            return start;
    }
    return NO_GAP;
}

uint64_t heap_take(struct heap *heap, uint64_t bytes)
{
    if (!bytes || bytes > heap->bytes)
        return 0;
    uint32_t units = divide_up(bytes, HEAP_UNIT);
    pthread_mutex_lock(&heap->lock);
    uint32_t start = find_gap(heap, heap->rover, units);
    if (start == NO_GAP)
        start = find_gap(heap, 0, units);
    if (start != NO_GAP) {
        heap->lengths[start] = units;
        heap->rover = start + units;
    }
    pthread_mutex_unlock(&heap->lock);
    return start != NO_GAP ? heap->address + (uint64_t)start * HEAP_UNIT : 0;
}

uint64_t heap_piece_bytes(struct heap *heap, uint64_t address)
{
    uint64_t offset = address - heap->address;
    if (offset >= heap->bytes || offset % HEAP_UNIT)
        return 0;
    pthread_mutex_lock(&heap->lock);
    uint64_t units = heap->lengths[offset / HEAP_UNIT];
    pthread_mutex_unlock(&heap->lock);
    return units * HEAP_UNIT;
}

bool heap_give_back(struct heap *heap, uint64_t address)
{
    if (!heap_piece_bytes(heap, address))
        return false;
    pthread_mutex_lock(&heap->lock);
    heap->lengths[(address - heap->address) / HEAP_UNIT] = 0;
    pthread_mutex_unlock(&heap->lock);
    return true;
}
