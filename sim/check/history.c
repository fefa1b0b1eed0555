#include "sim/check/history.h"

#include <string.h>

struct chunk *history_chunk(struct arena *arena, struct history *history, uint64_t word)
{
    uint64_t words = divide_up(history->bytes, WORD_BYTES);
    if (!history->tables)
        history->tables = ARENA_NEW(arena, struct chunk *, divide_up(words, TABLE_WORDS));
    struct chunk **table = &history->tables[word / TABLE_WORDS];
    if (!*table)
        *table = ARENA_NEW(arena, struct chunk, min_u64(divide_up(words, CHUNK_WORDS), TABLE_CHUNKS));
    return &(*table)[word / CHUNK_WORDS % TABLE_CHUNKS];
}

void history_forget(struct history *history, uint64_t offset, uint64_t bytes)
{
    uint64_t end = divide_up(offset + bytes, WORD_BYTES);
    for (uint64_t word = offset / WORD_BYTES, count; history->tables && word < end; word += count) {
        const struct chunk *table = history->tables[word / TABLE_WORDS];
        count = min_u64(end - word, CHUNK_WORDS - word % CHUNK_WORDS);
        for (uint32_t p = 0; table && p < PLANES; p++) {
            struct plane *plane = table[word / CHUNK_WORDS % TABLE_CHUNKS].planes[p];
            if (plane)
                memset(&plane->records[word % CHUNK_WORDS], 0, count * sizeof(struct record));
        }
    }
}
