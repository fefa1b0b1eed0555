#include "viz/theme.h"

static const struct look looks[STATE_COUNT] = {
    [STALL_issued] = {{GREEN, PLAIN}, "I", NULL, NULL},
    [STATE_READY] = {{0x2e8068, PLAIN}, "r", "ready", "The warp could issue, but its scheduler picked another"},
    [STALL_dependency] = {{ACCENT, PLAIN}, "A", NULL, NULL},
    [STALL_pipe] = {{BLUE, HATCHED}, "P", NULL, NULL},
    [STALL_registers] = {{BLUE, DOTTED}, "R", NULL, NULL},
    [STALL_memory] = {{ORANGE, PLAIN}, "M", NULL, NULL},
    [STALL_memory_queue] = {{VERMILION, HATCHED}, "Q", NULL, NULL},
    [STALL_fence] = {{ORANGE, DOTTED}, "F", NULL, NULL},
    [STALL_shared] = {{PINK, PLAIN}, "S", NULL, NULL},
    [STALL_shared_queue] = {{PURPLE, HATCHED}, "K", NULL, NULL},
    [STALL_constant] = {{PINK, DOTTED}, "C", NULL, NULL},
    [STALL_barrier] = {{YELLOW, BARRED}, "B", NULL, NULL},
    [STALL_branch] = {{0xd5dbe6, HATCHED}, "J", NULL, NULL},
    [STALL_sleep] = {{DIM_INK, DOTTED}, "Z", NULL, NULL},
    [STALL_idle] = {{FAINT, PLAIN}, "-", NULL, NULL},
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
    struct look look = look_of(state);
    fill_painted(canvas, box, look.paint);
    if (box.w >= 12 && box.h >= 12)
        text(canvas, box,
             (struct pen){FONT_BOLD, state == STALL_idle || state == STATE_READY ? INK : DARK_INK, OMIT, ALIGN_CENTRE},
             "%s", look.letter);
}
