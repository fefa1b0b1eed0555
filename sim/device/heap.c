#include "sim/device/heap.h"

#include <stdlib.h>

#include "isa/bits.h"

struct heap *heap_create(struct memory *memory, struct diag *diag)
{
    struct heap *heap = calloc(1, sizeof *heap);
    if (!heap) {
        diag_no_memory(diag);
        return NULL;
    }
    const struct allocation *allocation =
        memory_alloc(memory, (struct allocation){.size = HEAP_BYTES, .name = "malloc heap", .is_variable = true}, diag);
    if (!allocation) {
        free(heap);
        return NULL;
    }
    heap->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    heap->address = allocation->address;
    return heap;
}

/* The first gap of that many units from `start` on; HEAP_UNITS if there is none. */
static uint32_t find_gap(const struct heap *heap, uint32_t start, uint32_t units)
{
    for (uint32_t at = start; at < HEAP_UNITS;) {
        if (heap->lengths[at])
            start = at += heap->lengths[at];
        else if (++at - start == units)
            return start;
    }
    return HEAP_UNITS;
}

uint64_t heap_take(struct heap *heap, uint64_t bytes)
{
    if (!bytes || bytes > HEAP_BYTES)
        return 0;
    uint32_t units = divide_up(bytes, HEAP_UNIT);
    pthread_mutex_lock(&heap->lock);
    uint32_t start = find_gap(heap, heap->rover, units);
    if (start == HEAP_UNITS)
        start = find_gap(heap, 0, units);
    if (start < HEAP_UNITS) {
        heap->lengths[start] = units;
        heap->rover = start + units;
    }
    pthread_mutex_unlock(&heap->lock);
    return start < HEAP_UNITS ? heap->address + (uint64_t)start * HEAP_UNIT : 0;
}

bool heap_give_back(struct heap *heap, uint64_t address)
{
    uint64_t offset = address - heap->address;
    if (offset >= HEAP_BYTES || offset % HEAP_UNIT)
        return false;
    pthread_mutex_lock(&heap->lock);
    bool in_use = heap->lengths[offset / HEAP_UNIT];
    heap->lengths[offset / HEAP_UNIT] = 0;
    pthread_mutex_unlock(&heap->lock);
    return in_use;
}
