#include "isa/arena.h"

#include <stdlib.h>
#include <string.h>

#include "isa/bits.h"

enum { CHUNK_BYTES = 32 << 10, VECTOR_ALIGNMENT = 64, SCALAR_ALIGNMENT = 16 };

/* AddressSanitizer sees where an allocation ends only if the rest of its chunk is poisoned. */
#ifdef SIMTLAB_FUZZING
#include <sanitizer/asan_interface.h>
enum { GUARD_BYTES = 32 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
enum { GUARD_BYTES = 0 };
#endif

struct arena_chunk {
    struct arena_chunk *next;
};

bool arena_run(struct arena *arena, struct diag *diag, void (*job)(void *context), void *context)
{
    jmp_buf escape;
    jmp_buf *outer_escape = arena->escape;
    struct diag *outer_diag = arena->diag;
    volatile bool finished = false;
    arena->escape = &escape;
    arena->diag = diag;
    if (!setjmp(escape)) {
        job(context);
        finished = true;
    }
    arena->escape = outer_escape;
    arena->diag = outer_diag;
    return finished;
}

void arena_abandon(struct arena *arena)
{
    longjmp(*arena->escape, 1);
}

void arena_fail(struct arena *arena, enum diag_kind kind, struct location at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    diag_vfail_at(arena->diag, kind, at, format, args);
    va_end(args);
    arena_abandon(arena);
}

static struct arena_chunk *new_chunk(struct arena *arena, size_t size)
{
    struct arena_chunk *chunk = calloc(1, size + sizeof *chunk + VECTOR_ALIGNMENT);
    if (!chunk) {
        diag_no_memory(arena->diag);
        arena_abandon(arena);
    }
    ASAN_POISON_MEMORY_REGION(chunk + 1, size + VECTOR_ALIGNMENT);
    return chunk;
}

static char *chunk_data(struct arena_chunk *chunk)
{
    char *start = (char *)(chunk + 1);
    return start + (-(uintptr_t)start % VECTOR_ALIGNMENT);
}

static void *carve(struct arena *arena, size_t size)
{
    if (size > CHUNK_BYTES / 4 && arena->chunks) {
        struct arena_chunk *own = new_chunk(arena, size);
        own->next = arena->chunks->next;
        arena->chunks->next = own;
        return chunk_data(own);
    }
    size_t start = round_up(arena->used, size >= VECTOR_ALIGNMENT ? VECTOR_ALIGNMENT : SCALAR_ALIGNMENT);
    if (!arena->chunks || start + size > arena->capacity) {
        struct arena_chunk *chunk = new_chunk(arena, max_u64(size, CHUNK_BYTES));
        chunk->next = arena->chunks;
        arena->chunks = chunk;
        arena->capacity = max_u64(size, CHUNK_BYTES);
        start = 0;
    }
    arena->used = start + size;
    return chunk_data(arena->chunks) + start;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    void *start = carve(arena, size + GUARD_BYTES);
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    return start;
}

char *arena_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    memcpy(copy, text, length);
    return copy;
}

void *arena_make_room(struct arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_size)
{
    if (count < *capacity) {
        memset((char *)items + count * item_size, 0, item_size);
        return items;
    }
    *capacity = count ? 2 * count : 4;
    void *larger = arena_alloc(arena, *capacity * item_size);
    if (count)
        memcpy(larger, items, count * item_size);
    return larger;
}

void arena_free(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        free(chunk);
    }
    arena->used = arena->capacity = 0;
}
