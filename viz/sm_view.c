/* One SM: a panel for each scheduler with its picks, its warps and its register banks, and below them the pipelines. */
#include "viz/frame.h"

enum { MOST_ROWS = 16, TALLEST_ROW = 26, PICKS_HEIGHT = 18, BANKS_HEIGHT = 18, PIPELINES_HEIGHT = 104 };

static void draw_lanes(struct canvas *canvas, const struct trace_launch *launch, struct box box, uint64_t mask,
                       colour ink)
{
    for (uint32_t lane = 0; lane < launch->config->warp_size; lane++) {
        struct box cell = lane_cell(canvas, launch, box, lane);
        fill(canvas, mask & bit(lane) ? cell : centred(cell, cell.w, 2), mask & bit(lane) ? ink : FAINT);
    }
}

static void draw_row(struct frame_context *frame, struct focus focus, const struct step *step, struct box row)
{
    struct canvas *canvas = frame->canvas;
    const struct trace_launch *launch = focus.launch;
    struct box whole = row;
    text(canvas, take_left(&row, 15),
         optional(row.h >= 12 ? FONT_SMALL : FONT_TINY, step ? INK : FADED_INK, ALIGN_RIGHT), "%u", focus.slot);
    take_left(&row, 3);
    if (!step) {
        explain(frame, whole, "Warp slot %u is empty.", focus.slot);
        fill(canvas, centred(row, row.w, 1), RAISED);
        return;
    }
    uint32_t state = state_at(step, focus.cycle), pc = pc_at(launch, step, focus.cycle);
    row = inset(row, 0, row.h >= 8 ? 1 : 0);
    draw_state(canvas, take_left(&row, 15), state);
    take_left(&row, 3);
    double lanes = (double)launch->config->warp_size, room = row.w > 200 ? row.w - 100 : row.w;
    double per_lane = floor(room / lanes * canvas->scale) / canvas->scale;
    draw_lanes(canvas, launch,
               inset(take_left(&row, per_lane * canvas->scale >= 2 ? per_lane * lanes : room), 0, row.h / 8),
               step->mask, look_of(state).paint.colour);
    take_left(&row, 4);
    const char *code = pc == NO_INDEX ? "" : launch->kernel->ptx.items[pc].text;
    if (*code == '@' && strchr(code, ' '))
        code = strchr(code, ' ') + 1;
    if (row.w > 50)
        text(canvas, row, eliding(FONT_CODE, state == STALL_issued ? GREEN : DIM_INK), "%.*s", (int)strcspn(code, " "),
             code);
    if (is_hovered(frame, whole))
        explain(frame, whole, "%s\nClick to look inside.", warp_in_words(launch, step, focus.cycle).text);
    if (is_clicked(frame, whole)) {
        frame->viewer->slot = focus.slot;
        frame->viewer->view = VIEW_warp;
    }
}

static void draw_rows(struct frame_context *frame, struct focus focus, uint32_t scheduler, struct box box)
{
    const struct slice *slice = slice_at(focus.launch, focus.sm, focus.cycle);
    uint32_t schedulers = focus.launch->config->schedulers, count = divide_up(focus.launch->slots, schedulers);
    uint32_t columns = divide_up(count, MOST_ROWS), rows = divide_up(count, columns), chosen = focus.slot;
    box.h = fmin(box.h, rows * TALLEST_ROW);
    for (focus.slot = scheduler; focus.slot < focus.launch->slots; focus.slot += schedulers) {
        uint32_t index = focus.slot / schedulers;
        struct box row = grid_cell(grid_cell(box, columns, 1, index / rows, GAP), 1, rows, index % rows, 0);
        if (focus.slot == chosen || is_hovered(frame, row))
            fill(frame->canvas, inset(row, -3, 0), focus.slot == chosen ? FAINT : RAISED);
        draw_row(frame, focus, step_at(slice, focus.slot, focus.cycle), row);
    }
}

static struct box labelled(struct frame_context *frame, struct box line, const char *label)
{
    text(frame->canvas, take_left(&line, 40), optional(FONT_SMALL, DIM_INK, ALIGN_LEFT), "%s", label);
    return line;
}

static void draw_scheduler(struct frame_context *frame, struct focus focus, uint32_t scheduler, struct box box)
{
    struct figure title;
    snprintf(title.text, sizeof title.text, "Scheduler %u", scheduler);
    box = panel(frame, box, title.text, NULL);
    draw_picks(frame, focus, scheduler, labelled(frame, take_top(&box, PICKS_HEIGHT), "picks"));
    draw_register_banks(frame, focus, scheduler, labelled(frame, take_bottom(&box, BANKS_HEIGHT), "banks"));
    draw_rows(frame, focus, scheduler, inset(box, 0, 4));
}

static void draw_heading(struct frame_context *frame, struct focus focus, struct box line)
{
    const struct slice *slice = slice_at(focus.launch, focus.sm, focus.cycle);
    uint32_t warps = 0, by_state[STATE_COUNT] = {0};
    for (uint32_t slot = 0; slot < focus.launch->slots; slot++) {
        const struct step *step = step_at(slice, slot, focus.cycle);
        if (step) {
            warps++;
            by_state[state_at(step, focus.cycle)]++;
        }
    }
    choose_sm(frame, focus, &line);
    text_take(frame->canvas, &line, pen(FONT_BODY, INK), "%u of %" PRIu64 " warps", warps,
              focus.launch->config->max_warps);
    for (;;) {
        uint32_t most = 0;
        for (uint32_t state = 0; state < STATE_COUNT; state++)
            most = by_state[state] > by_state[most] ? state : most;
        if (!by_state[most])
            return;
        text_take(frame->canvas, &line, optional(FONT_BODY, DIM_INK, ALIGN_LEFT), "\u00b7  %u %s", by_state[most],
                  warp_state_label(most));
        by_state[most] = 0;
    }
}

void draw_sm(struct frame_context *frame, struct focus focus, struct box box)
{
    enum { NARROWEST_PANEL = 140 };
    uint32_t schedulers = focus.launch->config->schedulers;
    uint32_t rows = divide_up(schedulers, (uint32_t)(box.w / NARROWEST_PANEL)), columns = divide_up(schedulers, rows);
    draw_heading(frame, focus, take_top(&box, HEADING_HEIGHT));
    take_top(&box, 4);
    draw_pipelines(frame, focus, take_bottom(&box, PIPELINES_HEIGHT));
    take_bottom(&box, 6);
    for (uint32_t scheduler = 0; scheduler < schedulers; scheduler++)
        draw_scheduler(frame, focus, scheduler, grid_cell(box, columns, rows, scheduler, 6));
}
