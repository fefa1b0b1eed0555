/* One warp: its code on the left, and on the right its lanes, its access and its registers. */
#include "viz/frame.h"
#include "viz/history.h"

enum { LANE_ROW_HEIGHT = 18, PANEL_GAP = 6, NARROW_VIEW = 900 };

static const char *const parked_words[PARKED_KINDS] = {
    [PARKED_READY] = "for a turn at",
    [PARKED_AT_BARRIER] = "at the barrier in",
    [PARKED_AT_COLLECTIVE] = "for the others in",
    [PARKED_AT_JOIN] = "to reconverge at",
};

static struct paint lane_paint(const struct history *history, uint32_t lane)
{
    if (history->step.mask & bit(lane))
        return (struct paint){GREEN, PLAIN};
    if (!(history->parked.mask & bit(lane)))
        return (struct paint){BACKGROUND, PLAIN};
    return history->parked.values[lane] % PARKED_KINDS == PARKED_AT_JOIN ? (struct paint){BLUE, HATCHED}
                                                                         : (struct paint){ORANGE, DOTTED};
}

static void explain_lane(struct frame_context *frame, struct focus focus, const struct history *history, uint32_t lane,
                         struct box cell)
{
    struct dim3 size = focus.launch->block;
    uint32_t thread = focus.slot % focus.launch->warps_per_block * focus.launch->config->warp_size + lane;
    uint64_t place = history->parked.values[lane];
    struct row words = {""};
    row_add(&words, "", "Lane %u is thread (%u, %u, %u).", lane, thread % size.x, thread / size.x % size.y,
            thread / size.x / size.y);
    if (thread >= dim3_volume(size))
        snprintf(words.text, sizeof words.text, "Lane %u has no thread: the block does not fill its last warp.", lane);
    else if (history->step.mask & bit(lane))
        row_add(&words, " ", "It is active.");
    else if (history->parked.mask & bit(lane))
        row_add(&words, " ", "It went another way at a branch, and waits %s %s.", parked_words[place % PARKED_KINDS],
                place_name(focus.launch, place / PARKED_KINDS).text);
    else
        row_add(&words, " ", "It has exited.");
    explain(frame, cell, "%s", words.text);
}

static struct row paths_in_words(struct focus focus, const struct history *history)
{
    const struct lanes_record *parked = &history->parked;
    struct row words = {""};
    for (uint64_t left = parked->mask, same = 0; left; left &= ~same) {
        uint64_t place = parked->values[lowest_bit(left)];
        same = lanes_with_value(parked, place);
        row_add(&words, "; ", "%u wait%s %s %s", count_bits(same), count_bits(same) == 1 ? "s" : "",
                parked_words[place % PARKED_KINDS], place_name(focus.launch, place / PARKED_KINDS).text);
    }
    if (!parked->mask)
        row_add(&words, "", "Converged: no lane waits for another");
    return words;
}

/* Lanes run across as in the row above, and earlier instructions lie further down. */
static void draw_past_masks(struct frame_context *frame, struct focus focus, const struct history *history,
                            struct box box)
{
    enum { FEWEST_ROWS = 16 };
    uint32_t rows = max_u64(history->issue_count, FEWEST_ROWS), lanes = focus.launch->config->warp_size;
    explain(frame, box, "The lanes that were active in each of the warp's latest instructions, the newest at the top.");
    fill(frame->canvas, box, BACKGROUND);
    for (uint32_t i = 0; i < history->issue_count; i++) {
        const struct past_issue *issue = &history->issues[i];
        struct box row = grid_cell(box, 1, rows, i, 0);
        FOR_EACH_BIT (lane, issue->mask)
            fill(frame->canvas, lane_cell(frame->canvas, focus.launch, row, lane),
                 mix(GREEN, BACKGROUND, 0.45 + 0.3 * i / rows));
        if (is_hovered(frame, row))
            explain(frame, row, "In cycle %s, %u of %u lanes ran %.200s (%s).\nEarlier instructions lie further down.",
                    grouped(issue->at).text, count_bits(issue->mask), lanes,
                    focus.launch->kernel->ptx.items[issue->pc].text, place_name(focus.launch, issue->pc).text);
    }
}

static void draw_lanes(struct frame_context *frame, struct focus focus, const struct history *history, struct box box)
{
    struct box heading;
    box = panel(frame, box, "Lanes", &heading);
    text_take(frame->canvas, &heading, pen(FONT_BODY, INK), "%u of %" PRIu64 " active", count_bits(history->step.mask),
              focus.launch->config->warp_size);
    text(frame->canvas, heading, optional(FONT_SMALL, DIM_INK, ALIGN_RIGHT),
         "now, and below it the latest instructions");
    struct box row = take_top(&box, LANE_ROW_HEIGHT), caption = take_bottom(&box, line_height(FONT_BODY));
    for (uint32_t lane = 0; lane < focus.launch->config->warp_size; lane++) {
        struct box cell = lane_cell(frame->canvas, focus.launch, row, lane);
        fill_painted(frame->canvas, cell, lane_paint(history, lane));
        if (cell.w >= 13)
            text(frame->canvas, cell,
                 optional(FONT_TINY, history->step.mask & bit(lane) ? DARK_INK : INK, ALIGN_CENTRE), "%u", lane);
        if (is_hovered(frame, cell))
            explain_lane(frame, focus, history, lane, cell);
    }
    struct row words = paths_in_words(focus, history);
    text(frame->canvas, caption, eliding(FONT_SMALL, history->parked.mask ? INK : DIM_INK), "%s", words.text);
    explain(frame, caption, "%s.", words.text);
    draw_past_masks(frame, focus, history, inset(box, 0, 3));
}

static void draw_status(struct frame_context *frame, struct focus focus, const struct step *step, struct box line)
{
    uint32_t state = state_at(step, focus.cycle);
    explain(frame, line, "%s", warp_in_words(focus.launch, step, focus.cycle).text);
    draw_state(frame->canvas, centred(take_left(&line, 20), 20, 18), state);
    take_left(&line, 6);
    text_take(frame->canvas, &line, pen(FONT_BOLD, INK), "%s", warp_state_label(state));
    if (focus.cycle < step->ready && step->blamed_pc != NO_INDEX)
        text_take(frame->canvas, &line, optional(FONT_BODY, INK, ALIGN_LEFT), "from %s",
                  place_name(focus.launch, step->blamed_pc).text);
    if (state != STALL_issued && !step->is_open)
        text_take(frame->canvas, &line, optional(FONT_BODY, DIM_INK, ALIGN_LEFT), "\u00b7  issues in %s",
                  counted(step->at - focus.cycle, "cycle").text);
    text(frame->canvas, line, optional(FONT_BODY, DIM_INK, ALIGN_RIGHT), "warp %u of %s",
         focus.slot % focus.launch->warps_per_block, block_name(focus.launch, step->block).text);
}

static struct box take_share(struct box *box, double share)
{
    struct box part = take_top(box, round(box->h * share));
    take_top(box, PANEL_GAP);
    return part;
}

/* Beside another pane, the source gets the whole width, and the registers go under the PTX. */
static void draw_panels(struct frame_context *frame, struct focus focus, const struct history *history, struct box box)
{
    bool is_narrow = box.w < NARROW_VIEW, has_source = source_place(focus, history);
    if (has_source && is_narrow)
        draw_source(frame, focus, history, take_share(&box, 0.255));
    struct box left = take_left(&box, round(box.w * (is_narrow ? 0.5 : 0.48)));
    take_left(&box, PANEL_GAP);
    if (has_source && !is_narrow)
        draw_source(frame, focus, history, take_share(&left, 0.45));
    draw_ptx(frame, focus, history, is_narrow ? take_share(&left, 0.58) : left);
    draw_lanes(frame, focus, history, take_share(&box, is_narrow ? 0.36 : 0.26));
    draw_access(frame, focus, history, is_narrow ? box : take_share(&box, 0.55));
    draw_registers(frame, focus, history, is_narrow ? left : box);
}

void draw_warp(struct frame_context *frame, struct focus focus, struct box box)
{
    struct box line = take_top(&box, HEADING_HEIGHT);
    struct figure label;
    snprintf(label.text, sizeof label.text, "Warp %u", focus.slot);
    choose_sm(frame, focus, &line);
    int32_t turn = chooser(frame, &line, label.text, "warp");
    if (turn)
        change_warp(frame->viewer, (int32_t)focus.slot - (int32_t)frame->viewer->slot + turn);
    take_top(&box, 4);
    struct history history;
    if (!history_read(&history, focus)) {
        notice(frame, box,
               "No warp is in this slot in this cycle.\nPress n or p for its next or previous instruction.");
        return;
    }
    draw_status(frame, focus, &history.step, line);
    draw_panels(frame, focus, &history, box);
}
