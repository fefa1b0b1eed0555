/* theme.h: the colours, and how each state of a warp looks and is put into words.
 * Hues are from Okabe and Ito's set for colour-blind readers. States that share a hue differ in texture, and each has
 * a letter of its own. */
#ifndef VIZ_THEME_H
#define VIZ_THEME_H

#include "sim/trace/trace.h"
#include "viz/canvas.h"

enum {
    BACKGROUND = 0x0f131a,
    PANEL = 0x1a202b,
    RAISED = 0x283142,
    FAINT = 0x3b475d,
    FADED_INK = 0x6c7a92,
    DIM_INK = 0x9ba8bd,
    INK = 0xe9eef6,
    DARK_INK = 0x0b0e13,
    WHITE = 0xffffff,
    ACCENT = 0x56b4e9,
    GREEN = 0x35e0a1,
    ORANGE = 0xe69f00,
    VERMILION = 0xe0601a,
    PINK = 0xe3a3c7,
    PURPLE = 0xb765a8,
    YELLOW = 0xf0e442,
    BLUE = 0x2f86d0,
};

/* A state is an enum stall, or this: a warp that could issue, but was not picked. */
enum { STATE_READY = STALL_COUNT, STATE_COUNT };

struct look {
    struct paint paint;
    const char *letter, *label, *meaning;
};

struct look look_of(uint32_t state);

static inline uint32_t hold_state(const struct step *step)
{
    return step->hold == STALL_issued ? STATE_READY : step->hold;
}

static inline uint32_t state_at(const struct step *step, uint64_t cycle)
{
    return cycle < step->ready ? step->reason : cycle < step->at ? hold_state(step) : STALL_issued;
}

static inline colour ink_on(uint32_t state)
{
    return state == STALL_idle || state == STALL_launch || state == STATE_READY ? WHITE : DARK_INK;
}

/* The instruction to show for a step: the barrier while it waits there, and otherwise the one that it leads up to. */
static inline uint32_t pc_at(const struct trace_launch *launch, const struct step *step, uint64_t cycle)
{
    return state_at(step, cycle) == STALL_barrier && step->blamed_pc != NO_INDEX ? step->blamed_pc
                                                                                 : step_pc(launch, step);
}

/* The state's paint, with its letter if there is room. */
void draw_state(struct canvas *canvas, struct box box, uint32_t state);

#endif
