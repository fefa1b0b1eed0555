#include "viz/theme.h"

static const struct look looks[STATE_COUNT] = {
    [STALL_issued] = {{GREEN, PLAIN}, "I", NULL, NULL},
    [STATE_READY] = {{0x2e8068, PLAIN}, "r", "ready", "The warp could issue, but its scheduler picked another"},
    [STALL_dependency] = {{0x3d9be0, PLAIN}, "A", NULL, NULL},
    [STALL_pipe] = {{0x2a6bc4, HATCHED}, "P", NULL, NULL},
    [STALL_registers] = {{BLUE, DOTTED}, "R", NULL, NULL},
    [STALL_memory] = {{ORANGE, PLAIN}, "M", NULL, NULL},
    [STALL_memory_queue] = {{VERMILION, HATCHED}, "Q", NULL, NULL},
    [STALL_fence] = {{ORANGE, DOTTED}, "F", NULL, NULL},
    [STALL_shared] = {{PINK, PLAIN}, "S", NULL, NULL},
    [STALL_shared_queue] = {{PURPLE, HATCHED}, "K", NULL, NULL},
    [STALL_constant] = {{PINK, DOTTED}, "C", NULL, NULL},
    [STALL_barrier] = {{YELLOW, BARRED}, "B", NULL, NULL},
    [STALL_branch] = {{0xb4bed1, HATCHED}, "J", NULL, NULL},
    [STALL_sleep] = {{0x808ca3, DOTTED}, "Z", NULL, NULL},
    [STALL_idle] = {{FAINT, PLAIN}, "N", NULL, NULL},
    [STALL_launch] = {{0x66738a, BARRED}, "L", NULL, NULL},
};

struct look look_of(uint32_t state)
{
    struct look look = looks[state].letter ? looks[state] : (struct look){{DIM_INK, PLAIN}, "?", NULL, NULL};
    if (state < STALL_COUNT) {
        look.label = stall_info[state].label;
        look.meaning = stall_info[state].meaning;
    }
    return look;
}

void draw_state(struct canvas *canvas, struct box box, uint32_t state)
{
    enum { SMALLEST_FOR_LETTER = 12, LETTER_WIDTH = 14, NARROWEST_FOR_BOTH = 26 };
    struct look look = look_of(state);
    if (box.w < SMALLEST_FOR_LETTER || box.h < SMALLEST_FOR_LETTER) {
        fill_painted(canvas, box, look.paint);
        return;
    }
    /* A texture under a letter would make it hard to read. */
    bool has_texture = box.w >= NARROWEST_FOR_BOTH && box.w > 1.5 * box.h;
    fill_painted(canvas, box, has_texture ? look.paint : (struct paint){look.paint.colour, PLAIN});
    if (has_texture)
        fill(canvas, centred(box, LETTER_WIDTH, box.h), look.paint.colour);
    text(canvas, box, (struct pen){box.h < 15 ? FONT_SMALL : FONT_BOLD, ink_on(state), OMIT, ALIGN_CENTRE}, "%s",
         look.letter);
}
