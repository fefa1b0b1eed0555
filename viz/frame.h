/* frame.h: drawing the viewer once. Each part of the picture answers the mouse as it is drawn, so nothing about the
 * layout is kept from one frame to the next. */
#ifndef VIZ_FRAME_H
#define VIZ_FRAME_H

#include <inttypes.h>
#include <math.h>

#include "sim/report/metrics.h"
#include "sim/report/words.h"
#include "viz/theme.h"
#include "viz/viewer.h"

/* In points. All zero is a mouse that is elsewhere. */
struct mouse {
    bool is_present, is_held;
    bool has_clicked; /* since the last frame, like the wheel's turns */
    double wheel;
    struct point at, pressed_at;
};

struct frame_context {
    struct canvas *canvas;
    struct viewer *viewer;
    struct mouse mouse;
    struct row tip; /* what the mouse points at, in words */
};

/* frame.c. If the mouse did something, the viewer may have changed, and should be drawn again. */
void frame_draw(struct canvas *canvas, struct viewer *viewer, struct mouse mouse);

/* The views, each in its own file, and the pane that holds one. */
void pane_draw(struct frame_context *frame, struct pane *pane, struct box box);
typedef void view_drawer(struct frame_context *frame, struct focus focus, struct box box);
view_drawer draw_chip, draw_sm, draw_warp, draw_timeline;

/* The parts of the SM's view and of the warp's. */
struct history;
view_drawer draw_pipelines;
void draw_picks(struct frame_context *frame, struct focus focus, uint32_t scheduler, struct box box);
void draw_register_banks(struct frame_context *frame, struct focus focus, uint32_t scheduler, struct box box);
typedef void warp_drawer(struct frame_context *frame, struct focus focus, const struct history *history,
                         struct box box);
warp_drawer draw_source, draw_ptx, draw_access, draw_registers;
const struct trace_instruction *source_place(struct focus focus, const struct history *history); /* NULL if none */

/* widgets.c */
enum { GAP = 8, HEADING_HEIGHT = 22 };

static inline struct pen pen(enum font font, colour ink)
{
    return (struct pen){font, ink, MUST_FIT, ALIGN_LEFT};
}

static inline struct pen eliding(enum font font, colour ink)
{
    return (struct pen){font, ink, ELIDE, ALIGN_LEFT};
}

static inline struct pen optional(enum font font, colour ink, enum align align)
{
    return (struct pen){font, ink, OMIT, align};
}

static inline bool is_hovered(const struct frame_context *frame, struct box box)
{
    return frame->mouse.is_present && box_has(box, frame->mouse.at);
}

static inline bool is_clicked(const struct frame_context *frame, struct box box)
{
    return frame->mouse.has_clicked && is_hovered(frame, box);
}

static inline bool is_dragged(const struct frame_context *frame, struct box box)
{
    return (frame->mouse.is_held || frame->mouse.has_clicked) && box_has(box, frame->mouse.pressed_at);
}

/* Sets the tip if the mouse is in the box; a later call wins, so the whole is explained before its parts. */
void explain(struct frame_context *frame, struct box box, const char *format, ...) PRINTF_LIKE(3, 4);

/* Draws its background, and returns whether it was clicked. */
bool button(struct frame_context *frame, struct box box, bool is_lit, const char *tip);

/* Takes "< label >" off the left of the box. Returns -1 or 1 if an arrow was clicked, and otherwise 0. */
int32_t chooser(struct frame_context *frame, struct box *box, const char *label, const char *noun);
void choose_sm(struct frame_context *frame, struct focus focus, struct box *box);

/* Draws a panel and returns its inside. `*rest` gets what is left of the title's line, unless it is NULL. */
struct box panel(struct frame_context *frame, struct box box, const char *title, struct box *rest);
void notice(struct frame_context *frame, struct box box, const char *words);

/* The cell of one lane in a row of them. */
struct box lane_cell(const struct canvas *canvas, const struct trace_launch *launch, struct box row, uint32_t lane);

/* sentences.c */
struct figure block_name(const struct trace_launch *launch, uint64_t block);
struct figure place_name(const struct trace_launch *launch, uint32_t pc); /* "line 12", or "PTX line 40" */
struct figure per_second(const struct config *config, double bytes_per_cycle);
struct row lane_list(uint64_t lanes);
const char *warp_state_label(uint32_t state);
struct row warp_in_words(const struct trace_launch *launch, const struct step *step, uint64_t cycle);

/* keys.c */
struct key {
    int32_t code; /* a character as it is typed, or an SDL keycode */
    bool is_shifted;
};

bool key_press(struct viewer *viewer, struct key key); /* whether it means anything */
void draw_key_help(struct frame_context *frame);

#endif
