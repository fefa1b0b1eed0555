/* history.h: the latest accesses to each word of a buffer or of shared memory. A word has room for three, which is
 * enough for a write and two reads that are far apart. They are in separate planes, made as they are needed, so that
 * each byte that is touched costs from 2.5 to 7.5 more. */
#ifndef SIM_CHECK_HISTORY_H
#define SIM_CHECK_HISTORY_H

#include "isa/arena.h"
#include "isa/bits.h"

enum { WORD_BYTES = 4, BLOCK_ID_BITS = 24, THREAD_BITS = 10, TIME_BITS = 22 };
enum { PLANES = 3, CHUNK_WORDS = 64, TABLE_CHUNKS = 256, TABLE_WORDS = TABLE_CHUNKS * CHUNK_WORDS };

struct record {
    uint64_t bytes : WORD_BYTES; /* a bit each; 0 if there is no record */
    uint64_t writes : 1, strong : 1, narrow : 1;
    uint64_t repeated : 1; /* another thread has written the same value */
    uint64_t thread : THREAD_BITS, time : TIME_BITS, block : BLOCK_ID_BITS;
};

struct plane {
    struct record records[CHUNK_WORDS];
    uint16_t sites[CHUNK_WORDS]; /* 0 if the id is too large */
};

struct chunk {
    struct plane *planes[PLANES]; /* those that exist come first */
};

/* Starts zeroed but for its size. */
struct history {
    struct chunk **tables;
    uint64_t bytes;
};

struct chunk *history_chunk(struct arena *arena, struct history *history, uint64_t word);
void history_forget(struct history *history, uint64_t offset, uint64_t bytes);

/* 0 for threads of different blocks, 1 for different warps, and 2 within a warp. */
static inline uint32_t closeness(struct record a, struct record b)
{
    enum { WARP_THREADS = 32 };
    return a.block != b.block ? 0 : 1 + (a.thread / WARP_THREADS == b.thread / WARP_THREADS);
}

/* Of three accesses of one kind, the two that are farthest apart say the most. Failing that a free plane is taken, and
 * then that of a read. */
static inline uint32_t plane_for(const struct chunk *chunk, uint32_t index, struct record added)
{
    uint32_t unused = PLANES, closest = 0, best = 0, alike = 0, spared = PLANES - 1;
    for (uint32_t p = PLANES; p-- > 0;) {
        struct record old = chunk->planes[p] ? chunk->planes[p]->records[index] : (struct record){0};
        if (!old.bytes) {
            unused = p;
        } else if (old.bytes == added.bytes && old.writes == added.writes && old.strong == added.strong) {
            if (!alike++ || closeness(old, added) > best) {
                closest = p;
                best = closeness(old, added);
            }
        } else if (!old.writes) {
            spared = p;
        }
    }
    return alike >= 2 || (alike && unused == PLANES) ? closest : unused < PLANES ? unused : spared;
}

static inline void chunk_remember(struct arena *arena, struct chunk *chunk, uint32_t index, struct record record,
                                  uint16_t site)
{
    bool first_is_free = chunk->planes[0] && !chunk->planes[1] && !chunk->planes[0]->records[index].bytes;
    struct plane **plane = &chunk->planes[first_is_free ? 0 : plane_for(chunk, index, record)];
    if (!*plane)
        *plane = ARENA_NEW(arena, struct plane, 1);
    (*plane)->records[index] = record;
    (*plane)->sites[index] = site;
}

#endif
