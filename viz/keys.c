/* The keys, and the help that lists them. */
#include "viz/frame.h"

enum { LONG_STEP = 100, HELP_WIDTH = 620, HELP_ROW = 23, KEY_COLUMN = 190 };

/* The first of two keys goes back, and the second on. A row without an action is the window's or the mouse's. */
static const struct binding {
    const char *name, *help;
    struct key keys[2];
    action *act;
    int32_t amount;
} bindings[] = {
    {"Space", "play or pause", {{0}, {' ', false}}, toggle_play, 1},
    {"\u2190  \u2192", "one cycle back or on", {{SDLK_LEFT, false}, {SDLK_RIGHT, false}}, step_cycles, 1},
    {"Shift \u2190  \u2192", "100 cycles back or on", {{SDLK_LEFT, true}, {SDLK_RIGHT, true}}, step_cycles, LONG_STEP},
    {"p  n", "the warp's previous or next instruction", {{'p', false}, {'n', false}}, step_instruction, 1},
    {"Home  End", "the launch's first or last cycle", {{SDLK_HOME, false}, {SDLK_END, false}}, seek_end, 1},
    {"i", "an interesting moment: a costly access, or divergence", {{0}, {'i', false}}, seek_moment, 1},
    {"-  +", "play slower or faster", {{'-', false}, {'+', false}}, change_speed, 1},
    {NULL, NULL, {{0}, {'=', false}}, change_speed, 1},
    {"1  2  3  4", "the chip, one SM, one warp, the timeline", {{0}}, NULL, 0},
    {"Esc  Enter", "out to the SM and the chip, or in", {{SDLK_ESCAPE, false}, {SDLK_RETURN, false}}, go_deeper, 1},
    {"[  ]", "the previous or next SM", {{'[', false}, {']', false}}, change_sm, 1},
    {"\u2191  \u2193", "the previous or next warp", {{SDLK_UP, false}, {SDLK_DOWN, false}}, change_warp, 1},
    {"PgUp  PgDn", "the previous or next launch", {{SDLK_PAGEUP, false}, {SDLK_PAGEDOWN, false}}, change_launch, 1},
    {"x  z", "zoom the timeline out or in; so does the wheel", {{'x', false}, {'z', false}}, zoom, 1},
    {"Point", "at anything, to have it explained", {{0}}, NULL, 0},
    {"Click", "an SM or a warp, to look inside it", {{0}}, NULL, 0},
    {"Drag", "along the bottom strip to seek, or the timeline to pan", {{0}}, NULL, 0},
    {"f", "fill the screen", {{0}}, NULL, 0},
    {"?  F1", "show or hide this help", {{SDLK_F1, false}, {'?', false}}, toggle_help, 1},
    {"q", "quit", {{0}}, NULL, 0},
};

bool key_press(struct viewer *viewer, struct key key)
{
    if (key.code >= '1' && key.code < '1' + VIEW_COUNT) {
        choose_view(viewer, key.code - '1');
        return true;
    }
    for (const struct binding *binding = bindings; binding < bindings + COUNT_OF(bindings); binding++) {
        for (uint32_t way = 0; binding->act && way < COUNT_OF(binding->keys); way++) {
            if (key.code && binding->keys[way].code == key.code && binding->keys[way].is_shifted == key.is_shifted) {
                binding->act(viewer, way ? binding->amount : -binding->amount);
                return true;
            }
        }
    }
    return false;
}

void draw_key_help(struct frame_context *frame)
{
    struct canvas *canvas = frame->canvas;
    const size_t rows = COUNT_OF(bindings);
    struct box box = centred(canvas->whole, HELP_WIDTH, ((double)rows + 2) * HELP_ROW);
    fill_rounded(canvas, inset(box, -2, -2), ACCENT);
    fill_rounded(canvas, box, RAISED);
    box = inset(box, HELP_ROW, HELP_ROW / 2.0);
    text(canvas, take_top(&box, 1.8 * HELP_ROW), pen(FONT_TITLE, INK), "Keys and mouse");
    for (const struct binding *binding = bindings; binding < bindings + COUNT_OF(bindings); binding++) {
        if (!binding->name)
            continue;
        struct box row = take_top(&box, HELP_ROW);
        text(canvas, take_left(&row, KEY_COLUMN - 2 * HELP_ROW), pen(FONT_BOLD, ACCENT), "%s", binding->name);
        text(canvas, row, pen(FONT_BODY, INK), "%s", binding->help);
    }
}
