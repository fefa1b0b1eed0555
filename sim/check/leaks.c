/* Memory that is still allocated when its program is done with the device. */
#include "sim/check/state.h"
#include "sim/device/heap.h"
#include "sim/report/words.h"

enum { MAX_LEAKS_LISTED = 4 };

struct leaks {
    uint64_t count, bytes;
    struct diag list;
};

static void add_leak(struct leaks *leaks, const char *lead, const char *name, uint64_t size)
{
    if (leaks->count < MAX_LEAKS_LISTED)
        diag_append(&leaks->list, "%s%s%s (%s)", leaks->count ? ", " : "", lead, name, counted(size, "byte").text);
    else if (leaks->count == MAX_LEAKS_LISTED)
        diag_append(&leaks->list, ", and more");
    leaks->count++;
    leaks->bytes += size;
}

static void find_leaked_pieces(struct buffer *heap, struct leaks *leaks)
{
    for (uint64_t unit = 0; heap->pieces && unit < heap->units_used; unit++) {
        struct piece *piece = &heap->pieces[unit];
        if (piece->size && piece->start == unit * HEAP_UNIT && !piece->is_freed && !piece->is_noted) {
            add_leak(leaks, "the malloc at ", piece->made_at, piece->size);
            piece->is_noted = true;
        }
    }
}

void checker_note_leaks(struct checker *checker)
{
    struct leaks leaks = {0};
    for (uint32_t i = 0; i < checker->buffers.count; i++) {
        struct buffer *buffer = checker->buffers.items[i];
        if (buffer->may_leak && !buffer->is_freed)
            add_leak(&leaks, "", buffer->title, buffer->size);
        buffer->may_leak = false;
        find_leaked_pieces(buffer, &leaks);
    }
    struct diag message = {0};
    diag_append(&message, "%s in %s never freed", counted(leaks.bytes, "byte").text,
                counted(leaks.count, "allocation").text);
    if (leaks.count && !finding_note(checker, FINDING_LEAK, message.message, leaks.list.message))
        diag_no_memory(&checker->failure);
}
