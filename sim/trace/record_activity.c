/* Counts over time, at two scales: by part in short bins, and for the whole chip in an overview whose bins double in
 * width whenever the launch outgrows them. A scheduler's cycles are charged late, so only the overview has stalls. */
#include "sim/trace/recording.h"

enum { FULL_ACTIVITY_BYTES = 64 << 10 };

void activity_create(struct recording *recording)
{
    struct activity *activity = &recording->activity;
    for (enum series series = 0; series < SERIES_COUNT; series++)
        activity->first_cell[series + 1] = activity->first_cell[series] + series_parts(recording->config, series);
    activity->cells = ARENA_NEW(&recording->arena, uint64_t, activity->first_cell[SERIES_COUNT]);
    activity->touched = ARENA_NEW(&recording->arena, uint32_t, activity->first_cell[SERIES_COUNT]);
    activity->overview = ARENA_NEW(&recording->arena, struct overview_bin, OVERVIEW_BINS);
    activity->overview_shift = lowest_bit(ACTIVITY_BIN_CYCLES);
    activity->from = recording->cycles.first;
}

static void widen_overview(struct activity *activity)
{
    for (uint32_t i = 0; i < OVERVIEW_BINS; i += 2) {
        struct overview_bin sum = activity->overview[i];
        for (uint32_t series = 0; series < SERIES_COUNT; series++)
            sum.series[series] += activity->overview[i + 1].series[series];
        for (uint32_t stall = 0; stall < STALL_COUNT; stall++)
            sum.stalls[stall] += activity->overview[i + 1].stalls[stall];
        activity->overview[i / 2] = sum;
    }
    memset(activity->overview + OVERVIEW_BINS / 2, 0, OVERVIEW_BINS / 2 * sizeof *activity->overview);
    activity->overview_shift++;
}

/* `offset` counts from the first cycle that is recorded, as all bins do. */
static inline struct overview_bin *overview_bin_at(struct activity *activity, uint64_t offset)
{
    while (offset >> activity->overview_shift >= OVERVIEW_BINS)
        widen_overview(activity);
    return &activity->overview[offset >> activity->overview_shift];
}

void activity_charge(struct recording *recording, uint64_t from, uint64_t to, enum stall reason)
{
    struct activity *activity = &recording->activity;
    uint64_t first = recording->cycles.first;
    from = max_u64(from, first) - first;
    to = max_u64(min_u64(to, recording->cycles.last + 1), first) - first;
    while (from < to) {
        struct overview_bin *bin = overview_bin_at(activity, from);
        uint64_t end = min_u64(to, (from | low_bits(activity->overview_shift)) + 1);
        bin->stalls[reason] += end - from;
        from = end;
    }
}

static void close_bin(struct activity *activity)
{
    if (!activity->touched_count)
        return;
    struct overview_bin *sums = overview_bin_at(activity, activity->bin * ACTIVITY_BIN_CYCLES);
    uint8_t *at = buffer_reserve(&activity->bytes, (size_t)(activity->touched_count + 1) * 2 * MAX_NUMBER_BYTES);
    if (at)
        at = put_number(put_number(at, activity->bin - activity->written_bin), activity->touched_count);
    for (uint32_t i = 0; i < activity->touched_count; i++) {
        uint32_t cell = activity->touched[i], series = 0;
        while (cell >= activity->first_cell[series + 1])
            series++;
        sums->series[series] += activity->cells[cell];
        if (at)
            at = put_number(put_number(at, (cell - activity->first_cell[series]) * SERIES_COUNT + series),
                            activity->cells[cell]);
        activity->cells[cell] = 0;
    }
    if (at)
        buffer_extend_to(&activity->bytes, at);
    activity->touched_count = 0;
    activity->written_bin = activity->bin;
}

static void write_bins(struct recording *recording, uint64_t to)
{
    struct activity *activity = &recording->activity;
    if (activity->bytes.size || activity->bytes.out_of_memory)
        sink_add(recording->sink, (struct chunk_header){.kind = CHUNK_ACTIVITY, .from = activity->from, .to = to},
                 &activity->bytes);
    activity->from = to;
    activity->written_bin = 0;
}

void activity_advance(struct recording *recording, uint64_t now)
{
    struct activity *activity = &recording->activity;
    uint64_t bin = (now - recording->cycles.first) / ACTIVITY_BIN_CYCLES;
    if (bin == activity->bin)
        return;
    close_bin(activity);
    activity->bin = bin;
    if (activity->bytes.size >= FULL_ACTIVITY_BYTES)
        write_bins(recording, recording->cycles.first + bin * ACTIVITY_BIN_CYCLES);
}

void activity_write(struct recording *recording, uint64_t to)
{
    struct activity *activity = &recording->activity;
    close_bin(activity);
    write_bins(recording, to);
    const struct overview_bin *last = overview_bin_at(activity, to - 1 - recording->cycles.first);
    buffer_add_number(&activity->bytes, activity->overview_shift);
    for (const struct overview_bin *bin = activity->overview; bin <= last; bin++) {
        for (uint32_t series = 0; series < SERIES_COUNT; series++)
            buffer_add_number(&activity->bytes, bin->series[series]);
        for (uint32_t stall = 0; stall < STALL_COUNT; stall++)
            buffer_add_number(&activity->bytes, bin->stalls[stall]);
    }
    sink_add(recording->sink, (struct chunk_header){.kind = CHUNK_OVERVIEW, .from = recording->cycles.first, .to = to},
             &activity->bytes);
    sink_flush(recording->sink);
}
