/* Payloads: reading them, and keeping what they decode to in order of use. */
#include <inttypes.h>
#include <unistd.h>

#include "sim/trace/reading.h"

enum { CACHE_BYTES = 72 << 20 };

void chunk_mark_damaged(struct trace *trace, struct chunk *chunk)
{
    chunk->is_damaged = true;
    if (!trace->damage.kind)
        diag_fail_at(&trace->damage, DIAG_BAD_INPUT, (struct location){.file = trace->path},
                     "the trace is damaged at byte %" PRIu64 "; copy or record it again", chunk->offset);
}

struct cursor chunk_payload(struct trace *trace, struct chunk *chunk)
{
    const struct chunk_header *header = &chunk->header;
    uint8_t *stored = buffer_reserve(&trace->stored, header->stored_bytes);
    uint8_t *payload = buffer_reserve(&trace->payload, header->bytes);
    if (!stored || !payload) {
        diag_no_memory(&trace->damage);
        return (struct cursor){.is_bad = true};
    }
    off_t offset = (off_t)(chunk->offset + CHUNK_HEADER_BYTES);
    if (pread(trace->descriptor, stored, header->stored_bytes, offset) != (ssize_t)header->stored_bytes ||
        !chunk_unpack(&trace->codec, header, stored, payload))
        return (struct cursor){.is_bad = true};
    return (struct cursor){payload, payload + header->bytes, false};
}

static void unlink_chunk(struct trace *trace, struct chunk *chunk)
{
    *(chunk->newer ? &chunk->newer->older : &trace->newest) = chunk->older;
    *(chunk->older ? &chunk->older->newer : &trace->oldest) = chunk->newer;
    trace->cached_bytes -= chunk->decoded_bytes;
}

static void link_as_newest(struct trace *trace, struct chunk *chunk)
{
    chunk->newer = NULL;
    chunk->older = trace->newest;
    *(trace->newest ? &trace->newest->newer : &trace->oldest) = chunk;
    trace->newest = chunk;
    trace->cached_bytes += chunk->decoded_bytes;
}

static void *decode_chunk(const struct trace_launch *launch, struct chunk *chunk, chunk_decoder *decode)
{
    struct cursor cursor = chunk_payload(launch->trace, chunk);
    void *decoded = cursor.is_bad ? NULL : decode(launch, chunk, &cursor, &chunk->decoded_bytes);
    if (decoded && !cursor.is_bad)
        return decoded;
    if (!cursor.is_bad)
        diag_no_memory(&launch->trace->damage);
    chunk_mark_damaged(launch->trace, chunk);
    free(decoded);
    return NULL;
}

const void *chunk_load(const struct trace_launch *launch, struct chunk *chunk, chunk_decoder *decode)
{
    if (!chunk || chunk->is_damaged)
        return NULL;
    if (chunk->decoded)
        unlink_chunk(launch->trace, chunk);
    else
        chunk->decoded = decode_chunk(launch, chunk, decode);
    if (chunk->decoded)
        link_as_newest(launch->trace, chunk);
    return chunk->decoded;
}

void cache_shrink(struct trace *trace, size_t bytes)
{
    while (trace->oldest && trace->cached_bytes >= bytes) {
        struct chunk *chunk = trace->oldest;
        unlink_chunk(trace, chunk);
        free(chunk->decoded);
        chunk->decoded = NULL;
    }
}

void trace_trim(struct trace *trace)
{
    cache_shrink(trace, CACHE_BYTES);
}

uint32_t chunk_index_at(const chunk_list *chunks, uint64_t cycle)
{
    uint32_t low = 0, high = chunks->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (chunks->items[middle]->header.to > cycle)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
