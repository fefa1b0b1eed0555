/* A value for each lane. Addresses and indexes are mostly uniform or strided, which takes a few bytes. */
#include "sim/trace/format.h"

enum { AS_RUNS = 0, MAX_RUNS = 12 };

/* Returns NULL if there are too many. */
static uint8_t *put_runs(uint8_t *at, const uint64_t *values, uint32_t count)
{
    *at++ = AS_RUNS;
    at = put_number(at, values[0]);
    for (uint32_t first = 1, end = 2, runs = 0; first < count; first = end++) {
        if (++runs > MAX_RUNS)
            return NULL;
        uint64_t step = values[first] - values[first - 1];
        while (end < count && values[end] - values[end - 1] == step)
            end++;
        at = put_difference(at, step);
        *at++ = (uint8_t)(end - first);
    }
    return at;
}

static uint8_t *put_list(uint8_t *at, const uint64_t *values, uint32_t count)
{
    uint64_t least = UINT64_MAX, greatest = 0;
    for (uint32_t i = 0; i < count; i++) {
        least = min_u64(least, values[i]);
        greatest = max_u64(greatest, values[i]);
    }
    uint32_t width = highest_bit((greatest - least) | 1) / 8 + 1;
    *at++ = (uint8_t)width;
    at = put_number(at, least);
    for (uint32_t i = 0; i < count; i++)
        at = put_fixed(at, values[i] - least, width);
    return at;
}

uint8_t *put_lanes(uint8_t *at, uint64_t all_lanes, uint64_t mask, const uint64_t *values)
{
    at = put_mask(at, all_lanes, mask);
    if (!mask)
        return at;
    uint64_t packed[MAX_TRACE_LANES];
    uint32_t count = 0;
    if (mask & (mask + 1)) {
        FOR_EACH_BIT (lane, mask)
            packed[count++] = values[lane];
        values = packed;
    } else {
        count = highest_bit(mask) + 1;
    }
    uint8_t *end = put_runs(at, values, count);
    return end ? end : put_list(at, values, count);
}

uint64_t take_lanes(struct cursor *cursor, uint64_t all_lanes, uint64_t values[MAX_TRACE_LANES])
{
    uint64_t mask = take_mask(cursor, all_lanes);
    if (!mask)
        return 0;
    uint32_t width = take_below(cursor, sizeof(uint64_t) + 1), left_in_run = 1;
    uint64_t value = take_number(cursor), step = 0;
    FOR_EACH_BIT (lane, mask) {
        if (width != AS_RUNS) {
            values[lane] = value + take_fixed(cursor, width);
            continue;
        }
        if (!left_in_run) {
            step = take_difference(cursor);
            left_in_run = take_below(cursor, MAX_TRACE_LANES);
        }
        left_in_run--;
        values[lane] = value += step;
    }
    cursor_require(cursor, width != AS_RUNS || !left_in_run);
    return mask;
}
