/* One launch: its title and verdict, where its cycles went, the chosen view of it, and the strip for seeking. */
#include "viz/frame.h"

enum { TITLE_HEIGHT = 26, SHARES_HEIGHT = 18, STRIP_HEIGHT = 34, TOTALS_HEIGHT = 18, MOST_VERDICT_LINES = 3 };

static void draw_title(struct frame_context *frame, struct pane *pane, struct box line)
{
    struct canvas *canvas = frame->canvas;
    const struct trace_launch *launch = pane->launch;
    uint32_t count = trace_launch_count(pane->trace);
    if (count > 1) {
        struct figure label;
        snprintf(label.text, sizeof label.text, "launch %" PRIu64 " of %" PRIu64, launch->number,
                 launch->number - pane->launch_index + count - 1);
        int32_t turn = chooser(frame, &line, label.text, "launch");
        if (turn)
            viewer_turn_launch(frame->viewer, pane, turn);
    }
    explain(frame, line, "%.400s on %s: a grid of %s blocks, each of %s threads. An SM holds %s at a time.",
            launch->name, launch->config->name, in_shape(launch->grid).text, in_shape(launch->block).text,
            counted(launch->blocks_per_sm, "block").text);
    if (frame->viewer->cycle >= launch->to && launch->has_result && launch->to)
        text_take(canvas, &line, (struct pen){FONT_BOLD, GREEN, MUST_FIT, ALIGN_RIGHT}, "ended");
    struct box name = line;
    name.w -= fmin(text_width(canvas, FONT_TITLE, launch->config->name) + 4 * GAP, line.w / 2);
    take_left(&line, text(canvas, name, eliding(FONT_TITLE, INK), "%s", launch->name) + GAP);
    text_take(canvas, &line, eliding(FONT_BODY, DIM_INK), "on");
    text_take(canvas, &line, eliding(FONT_TITLE, ACCENT), "%s", launch->config->name);
    text(canvas, line, optional(FONT_BODY, DIM_INK, ALIGN_RIGHT), "%s blocks of %s threads",
         in_shape(launch->grid).text, in_shape(launch->block).text);
}

static struct row verdict_of(const struct pane *pane)
{
    const struct trace_launch *launch = pane->launch;
    const struct diag *damage = trace_damage(pane->trace);
    struct row words = {""};
    if (damage)
        row_add(&words, "", "%s", damage->message);
    else if (launch->has_result && strcmp(launch->outcome, outcome_term(DIAG_NONE).name) != 0)
        row_add(&words, "", "The launch was stopped (%s); the trace shows what ran until then.", launch->outcome);
    else if (launch->has_result)
        row_add(&words, "", "%s", launch->verdict);
    else if (trace_is_complete(pane->trace))
        row_add(&words, "", "The launch has no timed result; the trace shows what was recorded of it.");
    else
        row_add(&words, "", "Recorded up to cycle %s so far: the run is still going, or was cut short.",
                grouped(launch->to).text);
    return words;
}

/* It takes as many lines as the longer of the panes' verdicts, so that their views stay level. */
static void draw_verdict(struct frame_context *frame, const struct pane *pane, struct box *rest)
{
    const struct viewer *viewer = frame->viewer;
    double height = 0;
    for (const struct pane *each = viewer->panes; each < viewer->panes + viewer->pane_count; each++)
        height = fmax(height, paragraph_size(frame->canvas, FONT_BODY, rest->w, verdict_of(each).text).h);
    struct box box = take_top(rest, fmin(height, MOST_VERDICT_LINES * line_height(FONT_BODY)));
    struct row words = verdict_of(pane);
    explain(frame, box, "%s", words.text);
    paragraph(frame->canvas, box, eliding(FONT_BODY, trace_damage(pane->trace) ? VERMILION : INK), words.text);
}

/* SMs that have no block yet are charged nothing, so what is missing from a bin is idle time. */
static void add_stalls(const struct trace_launch *launch, const struct overview *overview, uint32_t bin, double *stalls)
{
    uint64_t from = launch->from + bin * overview->bin_cycles;
    double left = (double)min_u64(overview->bin_cycles, launch->to - from) *
                  (double)(launch->config->sm_count * launch->config->schedulers);
    for (uint32_t stall = 0; stall < STALL_COUNT; stall++) {
        stalls[stall] += (double)overview->bins[bin].stalls[stall];
        left -= (double)overview->bins[bin].stalls[stall];
    }
    stalls[STALL_idle] += fmax(left, 0);
}

static double sum_of(const double *stalls)
{
    double sum = 0;
    for (uint32_t stall = 0; stall < STALL_COUNT; stall++)
        sum += stalls[stall];
    return sum;
}

static uint32_t largest_of(const double *stalls)
{
    uint32_t largest = 0;
    for (uint32_t stall = 0; stall < STALL_COUNT; stall++)
        largest = stalls[stall] > stalls[largest] ? stall : largest;
    return largest;
}

static void draw_share(struct frame_context *frame, struct box box, uint32_t stall, double share)
{
    struct look look = look_of(stall);
    struct row label = {""};
    row_add(&label, "", "%s %.0f%%", look.label, 100 * share);
    if (text_width(frame->canvas, FONT_BOLD, label.text) + GAP > box.w)
        snprintf(label.text, sizeof label.text, "%s %.0f%%", look.letter, 100 * share);
    double width = text_width(frame->canvas, FONT_BOLD, label.text) + GAP;
    fill_painted(frame->canvas, box, look.paint);
    if (width <= box.w) {
        fill(frame->canvas, centred(box, width, box.h), look.paint.colour);
        text(frame->canvas, box, optional(FONT_BOLD, ink_on(stall), ALIGN_CENTRE), "%s", label.text);
    }
    explain(frame, box, "%s: %.1f%% of all the schedulers' cycles in this launch.\n%s.", look.label, 100 * share,
            look.meaning);
}

static void draw_shares(struct frame_context *frame, const struct trace_launch *launch, struct box box)
{
    const struct overview *overview = launch->has_result ? NULL : overview_load(launch);
    double stalls[STALL_COUNT];
    for (uint32_t stall = 0; stall < STALL_COUNT; stall++)
        stalls[stall] = launch->has_result ? (double)launch->total.stalls[stall] : 0;
    for (uint32_t bin = 0; overview && bin < overview->count; bin++)
        add_stalls(launch, overview, bin, stalls);
    text_take(frame->canvas, &box, pen(FONT_SMALL, DIM_INK), "Cycles spent on");
    fill(frame->canvas, box, PANEL);
    double total = sum_of(stalls), width = box.w;
    for (uint32_t stall = largest_of(stalls); stalls[stall] > 0; stall = largest_of(stalls)) {
        struct box part = take_left(&box, width * stalls[stall] / total);
        part.w = fmax(part.w - 1, 0);
        draw_share(frame, part, stall, stalls[stall] / total);
        stalls[stall] = 0;
    }
}

static void draw_stack(struct frame_context *frame, struct box column, const double *stalls, uint64_t cycle)
{
    double total = sum_of(stalls), height = column.h;
    uint32_t largest = largest_of(stalls);
    if (is_hovered(frame, column))
        explain(frame, column, "Around cycle %s, %.0f%% of the schedulers' cycles went to: %s.\nClick or drag to seek.",
                grouped(cycle).text, 100 * ratio(stalls[largest], total), look_of(largest).label);
    for (uint32_t stall = 0; stall < STALL_COUNT; stall++)
        if (stalls[stall] > 0)
            fill_painted(frame->canvas, take_bottom(&column, height * stalls[stall] / total), look_of(stall).paint);
}

/* Both panes' strips have one scale, so the shorter launch ends visibly sooner. */
static void draw_strip(struct frame_context *frame, const struct trace_launch *launch, struct box box)
{
    enum { COLUMN_WIDTH = 2 };
    struct viewer *viewer = frame->viewer;
    struct range cycles = viewer_cycles(viewer);
    double first = (double)cycles.first, per_cycle = box.w / (double)(cycles.last - cycles.first + 1);
    const struct overview *overview = overview_load(launch);
    fill(frame->canvas, box, PANEL);
    for (uint32_t bin = 0; overview && bin < overview->count;) {
        double stalls[STALL_COUNT] = {0};
        uint64_t from = launch->from + bin * overview->bin_cycles, to = from;
        for (; bin < overview->count && (double)(to - from) * per_cycle < COLUMN_WIDTH; bin++) {
            add_stalls(launch, overview, bin, stalls);
            to = min_u64(to + overview->bin_cycles, launch->to);
        }
        struct box column = {box.x + ((double)from - first) * per_cycle, box.y, (double)(to - from) * per_cycle, box.h};
        draw_stack(frame, column, stalls, from);
    }
    if (viewer->view == VIEW_timeline) {
        double left = box.x + fmax((double)viewer->left - first, 0) * per_cycle;
        double width = fmin(fmax((double)viewer->span * per_cycle, 3), box.x + box.w - left);
        outline(frame->canvas, (struct box){left, box.y - 1, width, box.h + 2}, WHITE);
    }
    double x = box.x + fmin(((double)viewer->cycle - first + 0.5) * per_cycle, box.w);
    fill(frame->canvas, (struct box){x - 2, box.y, 4, box.h}, DARK_INK);
    fill(frame->canvas, (struct box){x - 1, box.y, 2, box.h}, WHITE);
    fill_arrow(frame->canvas, (struct box){x - 6, box.y - 5, 12, 8}, DOWN, WHITE);
    if (is_dragged(frame, box))
        viewer_seek(viewer, cycles.first + (uint64_t)(fmax(frame->mouse.at.x - box.x, 0) / per_cycle));
}

static void draw_totals(struct frame_context *frame, const struct trace_launch *launch, struct box line)
{
    const uint64_t *counters = launch->total.counters;
    if (!launch->has_result)
        return;
    explain(frame, line,
            "The launch's totals, as --stats gives them. Its cycles include %s of launch overhead, which the strip "
            "leaves out. IPC is machine instructions per cycle of an SM that holds a block.",
            grouped(launch->config->launch_overhead).text);
    text_take(frame->canvas, &line, pen(FONT_BOLD, INK), "%s", counted(counters[CTR_cycles], "cycle").text);
    const struct pen quiet = optional(FONT_SMALL, DIM_INK, ALIGN_LEFT);
    text_take(frame->canvas, &line, quiet, "\u00b7  %s",
              in_seconds((double)counters[CTR_cycles] / (double)launch->config->core_mhz / 1e6).text);
    text_take(frame->canvas, &line, quiet, "\u00b7  %s warp instructions",
              grouped(counters[CTR_warp_instructions]).text);
    text_take(frame->canvas, &line, quiet, "\u00b7  IPC %.2f", launch->ipc);
    text_take(frame->canvas, &line, quiet, "\u00b7  %s read from DRAM", in_bytes(counters[CTR_dram_read_bytes]).text);
}

void pane_draw(struct frame_context *frame, struct pane *pane, struct box box)
{
    static view_drawer *const drawers[] = {
#define AS_DRAWER(id, title) draw_##id,
        VIEWS(AS_DRAWER)
#undef AS_DRAWER
    };
    draw_title(frame, pane, take_top(&box, TITLE_HEIGHT));
    draw_verdict(frame, pane, &box);
    take_top(&box, 4);
    draw_shares(frame, pane->launch, take_top(&box, SHARES_HEIGHT));
    draw_totals(frame, pane->launch, take_bottom(&box, TOTALS_HEIGHT));
    draw_strip(frame, pane->launch, take_bottom(&box, STRIP_HEIGHT));
    box = inset(box, 0, GAP - 1);
    if (pane->launch->to > pane->launch->from)
        drawers[frame->viewer->view](frame, pane_focus(frame->viewer, pane), box);
    else if (pane->launch->has_result)
        notice(frame, box, "The launch ended before the cycles that were to be traced.");
    else
        notice(frame, box, "None of this launch's cycles has been recorded.");
}
