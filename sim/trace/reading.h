/* reading.h: the reader's parts and how they call each other. Private to sim/trace. */
#ifndef SIM_TRACE_READING_H
#define SIM_TRACE_READING_H

#include "sim/trace/trace.h"

enum { MAX_NAMES = 64 };

struct chunk {
    struct chunk_header header;
    uint64_t offset;     /* of the header */
    struct chunk *lanes; /* of a slice; may be NULL */
    const struct trace_kernel *kernel;
    bool is_damaged;
    void *decoded; /* one allocation; NULL unless it is in the cache */
    size_t decoded_bytes;
    struct chunk *newer, *older;
};

/* From the file's numbers to this build's. */
struct numbering {
    uint32_t count;
    uint8_t ours[MAX_NAMES];
};

struct trace {
    struct arena arena;
    char *path;
    int descriptor;
    uint64_t next_offset;
    bool has_chip, is_complete, has_lost_its_way;
    struct diag damage;
    struct config config;
    struct numbering stalls, units, spaces;
    chunk_list kernels;
    LIST(struct trace_launch *) launches;
    struct chunk *last_lanes;
    struct codec codec;
    struct byte_buffer stored, payload;
    struct chunk *newest, *oldest;
    size_t cached_bytes;
};

/* cache.c */
void chunk_mark_damaged(struct trace *trace, struct chunk *chunk);

/* A cursor over the payload, valid until the next call; it is bad if the chunk is. */
struct cursor chunk_payload(struct trace *trace, struct chunk *chunk);

/* Returns one allocation and sets its size, or NULL. It marks the cursor if the payload is bad. */
typedef void *chunk_decoder(const struct trace_launch *launch, const struct chunk *chunk, struct cursor *cursor,
                            size_t *size);

const void *chunk_load(const struct trace_launch *launch, struct chunk *chunk, chunk_decoder *decode);
void cache_shrink(struct trace *trace, size_t bytes);

/* The first of a list in order of time that ends after the cycle; or the list's count. */
uint32_t chunk_index_at(const chunk_list *chunks, uint64_t cycle);

/* parse.c: the chunks that hold JSON. Each returns false, with the damage noted, if its chunk is bad. */
bool parse_chip(struct trace *trace, struct chunk *chunk);
bool parse_launch(struct trace_launch *launch); /* and its kernel */
bool parse_result(struct trace_launch *launch);

static inline uint8_t take_numbered(struct cursor *cursor, const struct numbering *numbering)
{
    return numbering->ours[take_below(cursor, numbering->count)];
}

#endif
