/* The small things that every view is made of. */
#include "viz/frame.h"

void explain(struct frame_context *frame, struct box box, const char *format, ...)
{
    if (!is_hovered(frame, box))
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(frame->tip.text, sizeof frame->tip.text, format, args);
    va_end(args);
}

bool button(struct frame_context *frame, struct box box, bool is_lit, const char *tip)
{
    fill_rounded(frame->canvas, box, is_lit ? ACCENT : is_hovered(frame, box) ? FAINT : RAISED);
    explain(frame, box, "%s", tip);
    return is_clicked(frame, box);
}

static bool arrow_button(struct frame_context *frame, struct box *line, enum direction direction, const char *noun)
{
    struct box box = centred(take_left(line, 20), 20, 20);
    bool was_clicked = button(frame, box, false, "");
    explain(frame, box, "The %s %s", direction == LEFT ? "previous" : "next", noun);
    fill_arrow(frame->canvas, centred(box, 7, 10), direction, INK);
    return was_clicked;
}

int32_t chooser(struct frame_context *frame, struct box *box, const char *label, const char *noun)
{
    /* In steps, so that the second arrow stays under the mouse as the number grows. */
    enum { WIDTH_STEP = 24 };
    double width = WIDTH_STEP * ceil((text_width(frame->canvas, FONT_BOLD, label) + GAP) / WIDTH_STEP);
    bool goes_back = arrow_button(frame, box, LEFT, noun);
    text(frame->canvas, take_left(box, width), (struct pen){FONT_BOLD, INK, MUST_FIT, ALIGN_CENTRE}, "%s", label);
    bool goes_on = arrow_button(frame, box, RIGHT, noun);
    take_left(box, GAP + 2);
    return goes_on - goes_back;
}

struct box panel(struct frame_context *frame, struct box box, const char *title, struct box *rest)
{
    fill_rounded(frame->canvas, box, PANEL);
    struct box inside = inset(box, GAP, 2), heading = take_top(&inside, HEADING_HEIGHT);
    take_bottom(&inside, GAP - 3);
    text_take(frame->canvas, &heading, eliding(FONT_BOLD, INK), "%s", title);
    if (rest)
        *rest = heading;
    return inside;
}

void notice(struct frame_context *frame, struct box box, const char *words)
{
    double height = paragraph_size(frame->canvas, FONT_BODY, box.w, words).h;
    paragraph(frame->canvas, centred(box, box.w, fmin(height, box.h)),
              (struct pen){FONT_BODY, DIM_INK, MUST_FIT, ALIGN_CENTRE}, words);
}

struct box lane_cell(const struct canvas *canvas, const struct trace_launch *launch, struct box row, uint32_t lane)
{
    uint32_t lanes = launch->config->warp_size;
    return grid_cell(row, lanes, 1, lane, row.w / lanes * canvas->scale > 1.9 ? 1 / canvas->scale : 0);
}

void choose_sm(struct frame_context *frame, struct focus focus, struct box *box)
{
    struct figure label;
    snprintf(label.text, sizeof label.text, "SM %u", focus.sm);
    int32_t turn = chooser(frame, box, label.text, "SM");
    if (turn)
        change_sm(frame->viewer, (int32_t)focus.sm - (int32_t)frame->viewer->sm + turn);
}
