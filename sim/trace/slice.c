/* Decoding an SM's slices and the lanes that go with them, and finding a warp's step at a cycle. */
#include "sim/trace/reading.h"

enum { MIN_STEP_BYTES = 4, MAX_SLICE_STEPS = 16 * SLICE_STEPS };

struct slot_state {
    bool is_known;
    uint64_t block, mask, waits_from;
    uint32_t last_instruction, step_count;
};

struct decoder {
    const struct trace_launch *launch;
    const struct chunk *chunk;
    struct cursor *cursor;
    struct slot_state *slots;
    uint64_t now, all_lanes;
    uint32_t lanes_offset, lanes_left;
};

static void take_wait(struct decoder *decoder, struct step *step)
{
    const struct trace_kernel *kernel = decoder->launch->kernel;
    struct cursor *cursor = decoder->cursor;
    step->ready = step->at - take_below(cursor, step->at - step->from + 1);
    step->reason = take_numbered(cursor, &decoder->launch->trace->stalls);
    uint64_t own_pc = step->instruction == NO_INDEX ? 0 : kernel->machine.items[step->instruction].pc;
    uint32_t pc = require_below(cursor, own_pc + take_difference(cursor), (uint64_t)kernel->ptx.count + 1);
    step->blamed_pc = pc == kernel->ptx.count ? NO_INDEX : pc;
}

static void take_step(struct decoder *decoder, uint8_t flags, uint32_t slot, struct step *step)
{
    struct cursor *cursor = decoder->cursor;
    struct slot_state *state = &decoder->slots[slot];
    state->last_instruction = require_below(cursor, state->last_instruction + take_difference(cursor),
                                            (uint64_t)decoder->launch->kernel->machine.count + 1);
    uint64_t from = min_u64(state->waits_from, decoder->now);
    *step = (struct step){.from = from,
                          .ready = from,
                          .at = decoder->now,
                          .block = state->block,
                          .instruction = state->last_instruction - 1,
                          .blamed_pc = NO_INDEX,
                          .lanes_offset = decoder->lanes_offset,
                          .slot = slot,
                          .hold = STALL_issued,
                          .is_second = flags & STEP_IS_SECOND,
                          .is_open = flags & RECORD_OPEN_WAIT};
    cursor_require(cursor, state->is_known && step->is_open == (step->at == decoder->chunk->header.to) &&
                               (step->is_open || step->instruction != NO_INDEX));
    if (flags & STEP_HAS_WAIT)
        take_wait(decoder, step);
    if (flags & STEP_HAS_HOLD)
        step->hold = take_numbered(cursor, &decoder->launch->trace->stalls);
    if (flags & STEP_HAS_MASK)
        state->mask = take_mask(cursor, decoder->all_lanes);
    if (flags & STEP_HAS_DELAY)
        step->bank_delay = take_below(cursor, UINT16_MAX);
    if (flags & STEP_HAS_LANES)
        step->lanes_bytes = take_below(cursor, (uint64_t)decoder->lanes_left + 1);
    step->mask = state->mask;
    decoder->lanes_offset += step->lanes_bytes;
    decoder->lanes_left -= step->lanes_bytes;
    state->waits_from = step->at + 1;
    state->step_count++;
}

/* Returns how many steps there are. */
static uint32_t take_records(struct decoder *decoder, struct step *steps, uint32_t room)
{
    struct cursor *cursor = decoder->cursor;
    uint32_t count = 0;
    while (cursor_has_more(cursor)) {
        uint8_t flags = *cursor->at++;
        uint32_t slot = take_below(cursor, decoder->launch->slots);
        struct slot_state *state = &decoder->slots[slot];
        decoder->now += take_below(cursor, decoder->chunk->header.to - decoder->now + 1);
        if (flags == RECORD_WARP) {
            uint64_t block = take_below(cursor, dim3_volume(decoder->launch->grid));
            *state = (struct slot_state){true, block, decoder->all_lanes, decoder->now, 0, state->step_count};
        } else if (cursor_require(cursor, (flags & RECORD_KIND) < RECORD_WARP && count < room)) {
            take_step(decoder, flags, slot, &steps[count++]);
        }
    }
    return count;
}

static struct slice *sort_by_slot(const struct decoder *decoder, const struct step *steps, uint32_t count, size_t *size)
{
    const struct chunk *chunk = decoder->chunk;
    uint32_t slots = decoder->launch->slots;
    *size = sizeof(struct slice) + count * sizeof *steps + (slots + 1) * sizeof(uint32_t);
    struct slice *slice = malloc(*size);
    if (!slice)
        return NULL;
    struct step *sorted = (struct step *)(slice + 1);
    *slice = (struct slice){chunk->header.from, chunk->header.to, sorted, (uint32_t *)(sorted + count), chunk->lanes};
    /* Each slot's entry moves from its start to its end, which is where the next one starts. */
    uint32_t *next = slice->slot_starts + 1;
    slice->slot_starts[0] = 0;
    for (uint32_t slot = 0, start = 0; slot < slots; start += decoder->slots[slot++].step_count)
        next[slot] = start;
    for (uint32_t i = 0; i < count; i++)
        sorted[next[steps[i].slot]++] = steps[i];
    return slice;
}

static void *decode_slice(const struct trace_launch *launch, const struct chunk *chunk, struct cursor *cursor,
                          size_t *size)
{
    uint32_t room = min_u64(chunk->header.bytes / MIN_STEP_BYTES + 1, MAX_SLICE_STEPS);
    struct decoder decoder = {.launch = launch,
                              .chunk = chunk,
                              .cursor = cursor,
                              .slots = calloc(launch->slots, sizeof *decoder.slots),
                              .now = chunk->header.from,
                              .all_lanes = low_bits(launch->config->warp_size),
                              .lanes_left = chunk->lanes ? chunk->lanes->header.bytes : 0};
    struct step *steps = malloc(room * sizeof *steps);
    struct slice *slice =
        steps && decoder.slots ? sort_by_slot(&decoder, steps, take_records(&decoder, steps, room), size) : NULL;
    free(steps);
    free(decoder.slots);
    return slice;
}

uint32_t slice_count(const struct trace_launch *launch, uint32_t sm)
{
    return launch->slices[sm].count;
}

uint32_t slice_index_at(const struct trace_launch *launch, uint32_t sm, uint64_t cycle)
{
    return chunk_index_at(&launch->slices[sm], cycle);
}

const struct slice *slice_load(const struct trace_launch *launch, uint32_t sm, uint32_t index)
{
    return index < slice_count(launch, sm) ? chunk_load(launch, launch->slices[sm].items[index], decode_slice) : NULL;
}

const struct slice *slice_at(const struct trace_launch *launch, uint32_t sm, uint64_t cycle)
{
    const struct slice *slice = slice_load(launch, sm, slice_index_at(launch, sm, cycle));
    return slice && slice->from <= cycle ? slice : NULL;
}

const struct step *slice_seek(const struct slice *slice, uint32_t slot, uint64_t cycle)
{
    const struct step *low = slice->steps + slice->slot_starts[slot], *high = slot_end(slice, slot);
    while (low < high) {
        const struct step *middle = low + (high - low) / 2;
        if (middle->at >= cycle)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const struct step *step_at(const struct slice *slice, uint32_t slot, uint64_t cycle)
{
    const struct step *step = slice ? slice_seek(slice, slot, cycle) : NULL;
    return step && step < slot_end(slice, slot) && step->from <= cycle ? step : NULL;
}

static bool fits_instruction(const struct trace_kernel *kernel, const struct lanes_record *record)
{
    const struct trace_instruction *instruction = &kernel->ptx.items[record->pc];
    if (record->kind != LANES_PATHS)
        return record->kind == LANES_VALUE ? record->detail < instruction->results.count : instruction->access_bytes;
    FOR_EACH_BIT (lane, record->mask)
        if (record->values[lane] / PARKED_KINDS >= kernel->ptx.count)
            return false;
    return true;
}

bool lanes_next(const struct trace_launch *launch, struct cursor *cursor, struct lanes_record *record)
{
    if (!cursor_has_more(cursor))
        return false;
    uint64_t tag = take_below(cursor, (uint64_t)launch->kernel->ptx.count * LANES_KINDS);
    record->kind = tag % LANES_KINDS;
    record->pc = tag / LANES_KINDS;
    record->detail =
        record->kind == LANES_ACCESS ? take_numbered(cursor, &launch->trace->spaces) : take_below(cursor, UINT32_MAX);
    record->mask = take_lanes(cursor, low_bits(launch->config->warp_size), record->values);
    return !cursor->is_bad && cursor_require(cursor, fits_instruction(launch->kernel, record));
}

static void *decode_lanes(const struct trace_launch *launch, const struct chunk *chunk, struct cursor *cursor,
                          size_t *size)
{
    (void)launch;
    *size = chunk->header.bytes;
    void *copy = malloc(*size + 1);
    return copy ? memcpy(copy, cursor->at, *size) : NULL;
}

struct cursor step_lanes(const struct trace_launch *launch, const struct slice *slice, const struct step *step)
{
    const uint8_t *bytes = step->lanes_bytes ? chunk_load(launch, slice->lanes, decode_lanes) : NULL;
    if (!bytes)
        return (struct cursor){0};
    return (struct cursor){bytes + step->lanes_offset, bytes + step->lanes_offset + step->lanes_bytes, false};
}
