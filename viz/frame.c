/* What surrounds the panes: the bar of views and controls, the legend, and the tip. */
#include "viz/frame.h"

enum { BAR_HEIGHT = 40, LEGEND_ROWS = 2, LEGEND_ROW_HEIGHT = 18, TIP_WIDTH = 440, MARGIN = 10, CONTROL_WIDTH = 38 };
enum { SWATCH_WIDTH = 32 };
enum { LAYER_BASE, LAYER_OVERLAY };

static const struct pen button_pen = {FONT_BOLD, INK, MUST_FIT, ALIGN_CENTRE};

static struct box next_button(struct box *bar, double width)
{
    struct box box = take_left(bar, width);
    take_left(bar, 4);
    return box;
}

static void draw_tabs(struct frame_context *frame, struct box *bar)
{
#define AS_TITLE(id, title) title,
    static const char *const titles[] = {VIEWS(AS_TITLE)};
#undef AS_TITLE
    static const char *const tips[VIEW_COUNT] = {
        [VIEW_chip] = "Every SM's warps, and the traffic through the caches and DRAM (key 1)",
        [VIEW_sm] = "One SM's warps, schedulers, register banks and pipelines (key 2)",
        [VIEW_warp] = "One warp's code, lanes, registers and memory access (key 3)",
        [VIEW_timeline] = "One SM's warps against cycles, with the chip's IPC and bandwidth (key 4)",
    };
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        struct box box = next_button(bar, 84);
        bool is_shown = view == frame->viewer->view;
        if (button(frame, box, is_shown, tips[view]))
            choose_view(frame->viewer, view);
        text(frame->canvas, box, (struct pen){FONT_BOLD, is_shown ? DARK_INK : INK, MUST_FIT, ALIGN_CENTRE}, "%s",
             titles[view]);
    }
}

/* An icon is spelt with < and > for arrows and | for bars. */
static void draw_icon(struct canvas *canvas, struct box box, const char *icon)
{
    enum { ARROW = 10, BAR = 5, HEIGHT = 12 };
    double width = 0;
    for (const char *part = icon; *part; part++)
        width += *part == '|' ? BAR : ARROW;
    box = centred(box, width, HEIGHT);
    for (const char *part = icon; *part; part++) {
        if (*part == '|')
            fill(canvas, inset(take_left(&box, BAR), 1, 0), INK);
        else
            fill_arrow(canvas, take_left(&box, ARROW), *part == '<' ? LEFT : RIGHT, INK);
    }
}

static void draw_transport(struct frame_context *frame, struct box *bar)
{
    const struct {
        const char *icon, *tip;
        action *act;
        int32_t amount;
    } controls[] = {
        {"|<<", "Go to the first cycle (Home)", seek_end, -1},
        {"<|", "One cycle back (\u2190); p goes to the warp's previous instruction", step_cycles, -1},
        {frame->viewer->is_playing ? "||" : ">", "Play or pause (Space)", toggle_play, 1},
        {"|>", "One cycle on (\u2192); n goes to the warp's next instruction", step_cycles, 1},
        {">>|", "Go to the last cycle (End)", seek_end, 1},
    };
    for (uint32_t i = 0; i < COUNT_OF(controls); i++) {
        struct box box = next_button(bar, CONTROL_WIDTH);
        if (button(frame, box, false, controls[i].tip))
            controls[i].act(frame->viewer, controls[i].amount);
        draw_icon(frame->canvas, box, controls[i].icon);
    }
}

static void draw_speed(struct frame_context *frame, struct box *bar)
{
    struct box slower = next_button(bar, 28), label = next_button(bar, 156), faster = next_button(bar, 28);
    if (button(frame, slower, false, "Play slower (-)"))
        change_speed(frame->viewer, -1);
    if (button(frame, faster, false, "Play faster (+)"))
        change_speed(frame->viewer, 1);
    text(frame->canvas, slower, button_pen, "\u2212");
    text(frame->canvas, faster, button_pen, "+");
    text(frame->canvas, label, (struct pen){FONT_BODY, INK, MUST_FIT, ALIGN_CENTRE}, "%s/s",
         counted(frame->viewer->speed, "cycle").text);
}

static void draw_bar(struct frame_context *frame, struct box bar)
{
    fill(frame->canvas, bar, PANEL);
    bar = inset(bar, MARGIN, 6);
    text(frame->canvas, take_left(&bar, 96), pen(FONT_TITLE, ACCENT), "simtlab");
    draw_tabs(frame, &bar);
    take_left(&bar, 3 * GAP);
    draw_transport(frame, &bar);
    take_left(&bar, 2 * GAP);
    draw_speed(frame, &bar);
    struct box help = take_right(&bar, 72);
    if (button(frame, help, false, "What the keys and the mouse do (?)"))
        toggle_help(frame->viewer, 1);
    text(frame->canvas, help, button_pen, "? Keys");
    take_right(&bar, 2 * GAP);
    text(frame->canvas, bar, (struct pen){FONT_TITLE, INK, ELIDE, ALIGN_RIGHT}, "cycle %s",
         grouped(frame->viewer->cycle).text);
}

/* Ready comes second, beside issuing. */
static uint32_t legend_entry(uint32_t index)
{
    return index == 1 ? STATE_READY : index - (index > 0);
}

static double legend_column_width(struct canvas *canvas, uint32_t column)
{
    double width = 0;
    for (uint32_t i = column * LEGEND_ROWS; i < min_u64((column + 1) * LEGEND_ROWS, STATE_COUNT); i++)
        width = fmax(width, text_width(canvas, FONT_SMALL, look_of(legend_entry(i)).label));
    return SWATCH_WIDTH + 5 + width;
}

static void draw_legend(struct frame_context *frame, struct box box)
{
    fill(frame->canvas, box, PANEL);
    box = inset(box, MARGIN, 3);
    uint32_t columns = divide_up(STATE_COUNT, LEGEND_ROWS);
    double spare = box.w;
    for (uint32_t column = 0; column < columns; column++)
        spare -= legend_column_width(frame->canvas, column);
    struct box column = box;
    for (uint32_t i = 0; i < STATE_COUNT; i++) {
        if (i % LEGEND_ROWS == 0)
            column = take_left(&box, legend_column_width(frame->canvas, i / LEGEND_ROWS) + spare / columns);
        struct box cell = take_top(&column, LEGEND_ROW_HEIGHT);
        struct look look = look_of(legend_entry(i));
        explain(frame, cell, "%s.", look.meaning);
        draw_state(frame->canvas, centred(take_left(&cell, SWATCH_WIDTH), SWATCH_WIDTH, 16), legend_entry(i));
        take_left(&cell, 5);
        text(frame->canvas, cell, pen(FONT_SMALL, DIM_INK), "%s", look.label);
    }
}

static void draw_tip(struct frame_context *frame)
{
    enum { OFFSET = 16 };
    struct canvas *canvas = frame->canvas;
    struct box box = inset(paragraph_size(canvas, FONT_BODY, TIP_WIDTH, frame->tip.text), -GAP, -GAP);
    struct point at = frame->mouse.at;
    box.x = fmin(at.x + OFFSET, canvas->whole.w - box.w - GAP);
    box.y = at.y + OFFSET + box.h + GAP > canvas->whole.h ? fmax(at.y - OFFSET - box.h, 0) : at.y + OFFSET;
    fill_rounded(canvas, box, INK);
    box = inset(box, GAP, GAP);
    box.w = fmin(TIP_WIDTH, canvas->whole.w - box.x);
    paragraph(canvas, box, eliding(FONT_BODY, DARK_INK), frame->tip.text);
}

void frame_draw(struct canvas *canvas, struct viewer *viewer, struct mouse mouse)
{
    bool shows_help = viewer->shows_help;
    struct frame_context frame = {canvas, viewer, shows_help ? (struct mouse){0} : mouse, {""}};
    json_array_clear(canvas->texts);
    canvas->layer = LAYER_BASE;
    struct box box = canvas->whole;
    fill(canvas, box, BACKGROUND);
    draw_bar(&frame, take_top(&box, BAR_HEIGHT));
    draw_legend(&frame, take_bottom(&box, LEGEND_ROWS * LEGEND_ROW_HEIGHT + 6));
    for (uint32_t i = 0; i < viewer->pane_count; i++) {
        struct box pane = grid_cell(inset(box, MARGIN, 4), viewer->pane_count, 1, i, 2 * MARGIN);
        if (i)
            fill(canvas, (struct box){pane.x - MARGIN - 1, box.y, 2, box.h}, FAINT);
        pane_draw(&frame, &viewer->panes[i], pane);
        trace_trim(viewer->panes[i].trace);
    }
    canvas->layer = LAYER_OVERLAY;
    if (shows_help) {
        draw_key_help(&frame);
        viewer->shows_help = !mouse.has_clicked;
    } else if (*frame.tip.text && !mouse.is_held) {
        draw_tip(&frame);
    }
}
