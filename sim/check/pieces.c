/* What the device's malloc hands out. Each unit of the heap remembers the piece that it was last part of. */
#include <stdlib.h>

#include "sim/check/state.h"
#include "sim/device/heap.h"

const struct piece *piece_at(const struct buffer *heap, uint64_t address)
{
    return &heap->pieces[(address - heap->address) / HEAP_UNIT];
}

static struct buffer *heap_of(struct checked_launch *launch)
{
    struct buffer *heap = buffer_of(launch, memory_find(launch->grid->memory, launch->grid->heap->address));
    if (heap->pieces)
        return heap;
    heap->written = calloc(heap->size / 8 + sizeof(uint64_t), 1);
    heap->pieces = calloc(divide_up(heap->size, HEAP_UNIT), sizeof *heap->pieces);
    if (heap->written && heap->pieces)
        return heap;
    diag_no_memory(launch->arena.diag);
    arena_abandon(&launch->arena);
}

static const char *label_of(struct checked_launch *launch, const struct call_site *site)
{
    void **label = map_place(&launch->arena, &launch->labels, site->id);
    if (!*label)
        *label = (char *)site_label(launch, site);
    return *label;
}

void heap_piece_changed(const struct visit *visit, uint64_t address, uint64_t bytes)
{
    struct checked_launch *launch = visit->launch;
    struct buffer *heap = heap_of(launch);
    struct piece piece = *piece_at(heap, address);
    piece.is_freed = true;
    if (bytes) {
        piece = (struct piece){address - heap->address, bytes, .made_at = label_of(launch, site_of(visit))};
        buffer_fill_written(heap, piece.start, bytes, false);
        history_forget(history_of(launch, heap), piece.start, bytes);
    }
    /* The gap after it counts too. */
    uint64_t end = min_u64(divide_up(piece.start + piece.size, HEAP_UNIT) + 1, divide_up(heap->size, HEAP_UNIT));
    heap->units_used = max_u64(heap->units_used, end);
    for (uint64_t unit = piece.start / HEAP_UNIT; unit < end; unit++)
        heap->pieces[unit] = piece;
}
