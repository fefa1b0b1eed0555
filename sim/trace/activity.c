/* Decoding the counts over time: the overview, and the short bins. */
#include "sim/trace/reading.h"

enum { MIN_ENTRY_BYTES = 2, MAX_ENTRIES = 1 << 20 };

struct entries {
    uint32_t count;
    struct activity_entry items[];
};

static void *decode_overview(const struct trace_launch *launch, const struct chunk *chunk, struct cursor *cursor,
                             size_t *size)
{
    const struct numbering *stalls = &launch->trace->stalls;
    uint64_t bin_cycles = bit(take_below(cursor, highest_bit(MAX_TRACE_CYCLE)));
    uint64_t count = divide_up(chunk->header.to - chunk->header.from, bin_cycles);
    count = require_below(cursor, count, OVERVIEW_BINS + 1);
    *size = sizeof(struct overview) + count * sizeof(struct overview_bin);
    struct overview *overview = calloc(1, *size);
    if (!overview)
        return NULL;
    overview->bin_cycles = bin_cycles;
    overview->count = (uint32_t)count;
    for (struct overview_bin *bin = overview->bins; bin < overview->bins + count; bin++) {
        for (uint32_t series = 0; series < SERIES_COUNT; series++)
            bin->series[series] = take_number(cursor);
        for (uint32_t stall = 0; stall < stalls->count; stall++)
            bin->stalls[stalls->ours[stall]] += take_number(cursor);
    }
    cursor_require(cursor, cursor->at == cursor->end);
    return overview;
}

const struct overview *overview_load(const struct trace_launch *launch)
{
    return chunk_load(launch, launch->overview, decode_overview);
}

static void *decode_activity(const struct trace_launch *launch, const struct chunk *chunk, struct cursor *cursor,
                             size_t *size)
{
    uint32_t room = min_u64(chunk->header.bytes / MIN_ENTRY_BYTES, MAX_ENTRIES), parts[SERIES_COUNT];
    for (enum series series = 0; series < SERIES_COUNT; series++)
        parts[series] = series_parts(launch->config, series);
    *size = sizeof(struct entries) + room * sizeof(struct activity_entry);
    struct entries *entries = malloc(*size);
    if (!entries)
        return NULL;
    entries->count = 0;
    for (uint64_t cycle = launch->from; cursor_has_more(cursor);) {
        cycle += ACTIVITY_BIN_CYCLES * take_below(cursor, MAX_TRACE_CYCLE);
        cursor_require(cursor, cycle < chunk->header.to);
        for (uint64_t left = take_below(cursor, room - entries->count + 1); left; left--) {
            uint64_t cell = take_number(cursor);
            uint8_t series = cell % SERIES_COUNT;
            uint16_t part = require_below(cursor, cell / SERIES_COUNT, parts[series]);
            entries->items[entries->count++] =
                (struct activity_entry){cycle, take_below(cursor, UINT32_MAX), part, series};
        }
    }
    return entries;
}

bool activity_visit(const struct trace_launch *launch, uint64_t from, uint64_t to, uint32_t most_chunks,
                    void (*visit)(void *context, const struct activity_entry *entry), void *context)
{
    const chunk_list *chunks = &launch->activity;
    if (!launch->overview)
        return true;
    /* A checkpoint may fall within a bin, whose rest is then in the next chunk. */
    uint32_t first = chunk_index_at(chunks, from);
    uint32_t end = min_u64(chunk_index_at(chunks, to + ACTIVITY_BIN_CYCLES) + 1, chunks->count);
    if (end > first && end - first > most_chunks)
        return false;
    for (uint32_t i = first; i < end; i++) {
        const struct entries *entries = chunk_load(launch, chunks->items[i], decode_activity);
        for (uint32_t e = 0; entries && e < entries->count && entries->items[e].cycle < to; e++)
            if (entries->items[e].cycle >= from)
                visit(context, &entries->items[e]);
    }
    return true;
}
