/* One SM's warps against cycles, and under them the whole chip's IPC and bandwidth. */
#include "sim/timing/cache.h"
#include "viz/frame.h"

enum {
    LABEL_WIDTH = 84,
    AXIS_HEIGHT = 16,
    CHART_HEIGHT = 38,
    MOST_SLICES = 192,
    MOST_BUCKETS = 1024,
    TALLEST_ROW = 28
};

/* From cycles to points. */
struct ruler {
    uint64_t from, to;
    double x, per_cycle;
};

static inline double x_of(const struct ruler *ruler, uint64_t cycle)
{
    return ruler->x +
           (double)(int64_t)(min_u64(max_u64(cycle, ruler->from), ruler->to) - ruler->from) * ruler->per_cycle;
}

static double cycle_at(const struct ruler *ruler, double x)
{
    return (double)ruler->from + (x - ruler->x) / ruler->per_cycle;
}

/* Spans are painted up to where the last one ended, in whole pixels; most are far narrower and cost only this test. */
struct row_painter {
    struct canvas *canvas;
    const struct ruler *ruler;
    struct box row;
    uint64_t next_cycle; /* the one under the middle of the first pixel that is not painted */
};

static void paint_span(struct row_painter *painter, uint64_t from, uint64_t to, uint32_t state)
{
    double scale = painter->canvas->scale;
    struct box box = painter->row;
    box.x = x_of(painter->ruler, from);
    box.w = x_of(painter->ruler, to) - box.x;
    painter->next_cycle = (uint64_t)fmax(cycle_at(painter->ruler, (round((box.x + box.w) * scale) + 0.5) / scale), 0);
    draw_state(painter->canvas, box, state);
}

static inline void paint_if_seen(struct row_painter *painter, uint64_t from, uint64_t to, uint32_t state)
{
    if (to > from && to > painter->next_cycle)
        paint_span(painter, from, to, state);
}

static void draw_slice(struct canvas *canvas, const struct ruler *ruler, const struct slice *slice, uint32_t slot,
                       struct box row)
{
    struct row_painter painter = {canvas, ruler, row, ruler->from};
    const struct step *end = slot_end(slice, slot);
    for (const struct step *step = slice_seek(slice, slot, ruler->from); step < end && step->from < ruler->to; step++) {
        paint_if_seen(&painter, step->from, step->ready, step->reason);
        paint_if_seen(&painter, step->ready, step->at, hold_state(step));
        if (!step->is_open && !step->is_second)
            paint_if_seen(&painter, step->at, step->at + 1, STALL_issued);
    }
}

static void answer_mouse(struct frame_context *frame, struct focus focus, const struct ruler *ruler, uint32_t slot,
                         struct box row)
{
    if (!is_hovered(frame, row))
        return;
    uint64_t cycle = (uint64_t)cycle_at(ruler, frame->mouse.at.x);
    const struct step *step = focus_step((struct focus){focus.launch, cycle, focus.sm, slot});
    if (step)
        explain(frame, row, "Cycle %s. %s\nClick to go there, and press Enter to look inside.", grouped(cycle).text,
                warp_in_words(focus.launch, step, cycle).text);
    if (is_clicked(frame, row)) {
        frame->viewer->slot = slot;
        frame->viewer->is_playing = false;
        viewer_seek(frame->viewer, cycle);
    }
}

static void draw_row_label(struct frame_context *frame, struct focus focus, uint32_t slot, struct box label)
{
    uint32_t every = (uint32_t)bit((uint32_t)fmax(ceil(log2(12 / label.h)), 0));
    explain(frame, label, "Warp slot %u. Click to look inside its warp.", slot);
    if (is_clicked(frame, label)) {
        frame->viewer->slot = slot;
        frame->viewer->view = VIEW_warp;
    }
    struct box mark = take_right(&label, 12);
    if (slot == focus.slot)
        fill_arrow(frame->canvas, centred(mark, 8, 9), RIGHT, WHITE);
    if (slot % every == 0)
        text(frame->canvas, centred(label, label.w, 13), optional(FONT_SMALL, DIM_INK, ALIGN_RIGHT), "warp %u", slot);
}

/* A small grid leaves the later slots empty, and the others can have their room. */
static uint32_t slots_in_use(struct focus focus, uint32_t first_slice, uint32_t last_slice)
{
    uint32_t count = max_u64(focus.slot + 1, focus.launch->warps_per_block);
    for (uint32_t i = first_slice; i <= last_slice; i++) {
        const struct slice *slice = slice_load(focus.launch, focus.sm, i);
        while (slice && slice->slot_starts[count] < slice->slot_starts[focus.launch->slots])
            count++;
    }
    return count;
}

static void draw_rows(struct frame_context *frame, struct focus focus, const struct ruler *ruler, struct box box)
{
    const struct trace_launch *launch = focus.launch;
    struct box labels = take_left(&box, LABEL_WIDTH);
    uint32_t first = slice_index_at(launch, focus.sm, ruler->from),
             last = slice_index_at(launch, focus.sm, ruler->to - 1);
    fill(frame->canvas, box, PANEL);
    if (last - first > MOST_SLICES) {
        notice(frame, box, "Zoom in to see the warps: turn the wheel, or press z.");
        return;
    }
    uint32_t slots = slots_in_use(focus, first, last);
    double scale = frame->canvas->scale, height = fmin(box.h / slots, TALLEST_ROW);
    double space = height * scale >= 4 ? 1 / scale : 0;
    for (uint32_t i = first; i <= last; i++) {
        const struct slice *slice = slice_load(launch, focus.sm, i);
        for (uint32_t slot = 0; slice && slot < slots; slot++)
            draw_slice(frame->canvas, ruler, slice, slot,
                       (struct box){box.x, box.y + slot * height, box.w, height - space});
    }
    for (uint32_t slot = 0; slot < slots; slot++) {
        draw_row_label(frame, focus, slot, take_top(&labels, height));
        answer_mouse(frame, focus, ruler, slot, take_top(&box, height));
    }
}

static void draw_axis(struct canvas *canvas, const struct ruler *ruler, struct box box)
{
    enum { TICK_SPACING = 110 };
    double rough = fmax(TICK_SPACING / ruler->per_cycle, 1), power = pow(10, floor(log10(rough)));
    uint64_t every = (uint64_t)(power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1));
    text(canvas, take_left(&box, LABEL_WIDTH - 12), optional(FONT_SMALL, DIM_INK, ALIGN_RIGHT), "cycle");
    for (uint64_t cycle = round_up(ruler->from, every); cycle < ruler->to; cycle += every) {
        double x = x_of(ruler, cycle);
        fill(canvas, (struct box){x, box.y + 3, 1, box.h - 3}, DIM_INK);
        text(canvas, (struct box){x + 4, box.y, fmin(TICK_SPACING - GAP, box.x + box.w - x - 4), box.h},
             optional(FONT_SMALL, DIM_INK, ALIGN_LEFT), "%s", grouped(cycle).text);
    }
}

enum chart { CHART_IPC, CHART_L2, CHART_DRAM, CHART_COUNT };

/* Instructions or bytes, in buckets whose width is a power of two. */
struct buckets {
    uint64_t from, width;
    uint32_t count;
    double sums[CHART_COUNT][MOST_BUCKETS];
};

static void add_to_bucket(struct buckets *buckets, uint64_t cycle, enum series series, double amount)
{
    uint64_t bucket = (cycle - buckets->from) / buckets->width;
    if (cycle < buckets->from || bucket >= buckets->count)
        return;
    if (series == SERIES_machine_instructions)
        buckets->sums[CHART_IPC][bucket] += amount;
    else if (series >= SERIES_dram_read_bytes)
        buckets->sums[CHART_DRAM][bucket] += amount;
    else if (series >= SERIES_l2_read_hits)
        buckets->sums[CHART_L2][bucket] += amount * SECTOR_BYTES;
}

static void add_entry(void *context, const struct activity_entry *entry)
{
    add_to_bucket(context, entry->cycle, entry->series, entry->amount);
}

static void start_buckets(struct buckets *buckets, const struct trace_launch *launch, const struct ruler *ruler,
                          uint64_t width)
{
    uint64_t from = launch->from + (max_u64(ruler->from, launch->from) - launch->from) / width * width;
    uint64_t to = max_u64(min_u64(ruler->to, launch->to), from);
    *buckets =
        (struct buckets){.from = from, .width = width, .count = min_u64(divide_up(to - from, width), MOST_BUCKETS)};
}

static void fill_buckets(struct buckets *buckets, const struct trace_launch *launch, const struct ruler *ruler)
{
    enum { WANTED_BUCKETS = 200, MOST_CHUNKS = 48 };
    const struct overview *overview = overview_load(launch);
    uint64_t width = bit(highest_bit(max_u64((ruler->to - ruler->from) / WANTED_BUCKETS, ACTIVITY_BIN_CYCLES)));
    start_buckets(buckets, launch, ruler, width);
    if (!overview ||
        (width < overview->bin_cycles && activity_visit(launch, buckets->from, buckets->from + buckets->count * width,
                                                        MOST_CHUNKS, add_entry, buckets)))
        return;
    start_buckets(buckets, launch, ruler, max_u64(width, overview->bin_cycles));
    for (uint32_t bin = 0; bin < overview->count; bin++)
        for (enum series series = 0; series < SERIES_COUNT; series++)
            add_to_bucket(buckets, launch->from + bin * overview->bin_cycles, series,
                          (double)overview->bins[bin].series[series]);
}

static struct figure in_unit(const struct config *config, enum chart chart, double per_cycle)
{
    struct figure ipc;
    snprintf(ipc.text, sizeof ipc.text, "%.2f per SM", per_cycle / (double)config->sm_count);
    return chart == CHART_IPC ? ipc : per_second(config, per_cycle);
}

static double peak_per_cycle(const struct config *config, enum chart chart)
{
    double issues = (double)(config->sm_count * config->schedulers * config->issue_warps * (1 + config->dual_issue));
    switch (chart) {
    case CHART_IPC: return issues / (double)config->issue_interval;
    case CHART_L2: return (double)(config->l2_slices * config->l2_width * config->l2_mhz) / (double)config->core_mhz;
    default: return config_peak_dram_bytes(config) / ((double)config->core_mhz * 1e6);
    }
}

static void draw_chart(struct frame_context *frame, struct focus focus, const struct ruler *ruler,
                       const struct buckets *buckets, enum chart chart, struct box box)
{
    static const char *const names[] = {"IPC", "L2", "DRAM"};
    static const colour inks[] = {GREEN, ACCENT, ORANGE};
    const struct config *config = focus.launch->config;
    double peak = peak_per_cycle(config, chart), at_cursor = 0;
    struct box label = take_left(&box, LABEL_WIDTH);
    fill(frame->canvas, box, PANEL);
    for (uint32_t i = 0; i < buckets->count; i++) {
        uint64_t from = buckets->from + i * buckets->width, to = min_u64(from + buckets->width, focus.launch->to);
        double value = buckets->sums[chart][i] / (double)(to - from);
        struct box column = {x_of(ruler, from), box.y, x_of(ruler, to) - x_of(ruler, from), box.h};
        if (is_hovered(frame, column))
            explain(frame, column, "%s over the whole chip, around cycle %s: %s. The top of the chart is its peak, %s.",
                    names[chart], grouped(from).text, in_unit(config, chart, value).text,
                    in_unit(config, chart, peak).text);
        struct box bar = take_bottom(&column, box.h * fmin(value / peak, 1));
        fill(frame->canvas, bar, mix(PANEL, inks[chart], 0.45));
        fill(frame->canvas, (struct box){bar.x, fmin(bar.y, box.y + box.h - 1.5), bar.w, 1.5}, inks[chart]);
        at_cursor = focus.cycle >= from && focus.cycle < to ? value : at_cursor;
    }
    label = centred(label, label.w, 30);
    take_right(&label, 6);
    text(frame->canvas, take_top(&label, 15), optional(FONT_BOLD, inks[chart], ALIGN_RIGHT), "%s", names[chart]);
    if (focus.cycle >= ruler->from && focus.cycle < ruler->to)
        text(frame->canvas, label, optional(FONT_SMALL, INK, ALIGN_RIGHT), "%s",
             in_unit(config, chart, at_cursor).text);
}

static void draw_heading(struct frame_context *frame, struct focus focus, const struct ruler *ruler, struct box line)
{
    choose_sm(frame, focus, &line);
    text_take(frame->canvas, &line, pen(FONT_BODY, INK), "cycles %s to %s", grouped(ruler->from).text,
              grouped(ruler->to - 1).text);
    text(frame->canvas, line, optional(FONT_SMALL, DIM_INK, ALIGN_RIGHT), "wheel to zoom, drag to pan");
}

void draw_timeline(struct frame_context *frame, struct focus focus, struct box box)
{
    struct viewer *viewer = frame->viewer;
    const struct ruler ruler = {viewer->left, viewer->left + viewer->span, box.x + LABEL_WIDTH,
                                (box.w - LABEL_WIDTH) / (double)viewer->span};
    draw_heading(frame, focus, &ruler, take_top(&box, HEADING_HEIGHT));
    draw_axis(frame->canvas, &ruler, take_top(&box, AXIS_HEIGHT + 2));
    struct box plot = {ruler.x, box.y, box.w - LABEL_WIDTH, box.h};
    struct buckets buckets;
    fill_buckets(&buckets, focus.launch, &ruler);
    for (enum chart chart = CHART_COUNT; chart-- > 0;) {
        draw_chart(frame, focus, &ruler, &buckets, chart, take_bottom(&box, CHART_HEIGHT));
        take_bottom(&box, 4);
    }
    draw_rows(frame, focus, &ruler, box);
    if (viewer->cycle >= ruler.from && viewer->cycle < ruler.to)
        outline(frame->canvas,
                (struct box){x_of(&ruler, viewer->cycle) - 1, plot.y - 1, fmax(ruler.per_cycle, 1) + 2, plot.h + 2},
                WHITE);
    if (frame->mouse.wheel != 0 && is_hovered(frame, plot))
        viewer_zoom_about(viewer, cycle_at(&ruler, frame->mouse.at.x), pow(1.5, -frame->mouse.wheel));
    if (is_dragged(frame, plot) && !frame->mouse.has_clicked)
        viewer_show_cycles(
            viewer, (double)viewer->grabbed_left - (frame->mouse.at.x - frame->mouse.pressed_at.x) / ruler.per_cycle,
            (double)viewer->span);
    if (is_clicked(frame, plot))
        viewer->grabbed_left = viewer->left;
}
