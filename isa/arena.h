/* arena.h: memory that is freed in bulk, and the way out of a job that cannot go on.
 * Allocation happens only inside arena_run, which is where a failure lands; so passes need no error paths. */
#ifndef ISA_ARENA_H
#define ISA_ARENA_H

#include <setjmp.h>
#include <stddef.h>

#include "isa/diag.h"

struct arena {
    struct arena_chunk *chunks;
    size_t used, capacity; /* of the first chunk */
    jmp_buf *escape;
    struct diag *diag;
};

/* Calls job(context). Returns false, with the diag set, if the job failed or ran out of memory. May nest. */
bool arena_run(struct arena *arena, struct diag *diag, void (*job)(void *context), void *context);
_Noreturn void arena_fail(struct arena *arena, enum diag_kind kind, struct location at, const char *format, ...)
    PRINTF_LIKE(4, 5);
_Noreturn void arena_abandon(struct arena *arena); /* with the diag already set */

/* Zeroed, and aligned for vector code if it is at least that large. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
char *arena_text(struct arena *arena, const char *text, size_t length);
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (size_t)(count)))

/* A growing array. LIST_ADD yields a pointer to a new, zeroed last item; earlier pointers may then be stale. */
#define LIST(type)                \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }
#define LIST_ADD(arena, list)                                                                                   \
    ((list).items = arena_make_room(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items), \
     &(list).items[(list).count++])

void *arena_make_room(struct arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

#endif
