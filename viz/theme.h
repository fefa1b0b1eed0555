/* theme.h: the colours, and how each state of a warp looks and is put into words.
 * No two states differ by hue alone: each has its own letter, and those with one texture differ in brightness. */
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
    GREEN = 0x6cf5bd,
    ORANGE = 0xe69f00,
    VERMILION = 0xe0601a,
    PINK = 0xe39cc4,
    PURPLE = 0xb97fd0,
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

/* As it would look in grey, from 0 to 255. */
static inline double brightness(colour ink)
{
    return 0.3 * (ink >> 16) + 0.59 * (ink >> 8 & 0xff) + 0.11 * (ink & 0xff);
}

static inline colour ink_on(uint32_t state)
{
    return brightness(look_of(state).paint.colour) < 120 ? WHITE : DARK_INK;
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
