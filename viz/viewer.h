/* viewer.h: what is being looked at, and the ways to change that. Draws nothing and knows no key.
 * Panes stand side by side and share the view, the cycle and the choice of SM and warp; each has its own launch. */
#ifndef VIZ_VIEWER_H
#define VIZ_VIEWER_H

#include "sim/trace/trace.h"
#include "viz/request.h"

enum { MIN_SPAN = 16, MAX_SPEED = 1 << 24 };

struct pane {
    struct trace *trace;
    uint32_t launch_index;
    const struct trace_launch *launch; /* never NULL */
};

struct viewer {
    struct pane panes[MAX_PANES];
    uint32_t pane_count;
    enum view view;
    uint64_t cycle;
    uint32_t sm, slot;
    uint64_t left, span;   /* the timeline's cycles */
    uint64_t grabbed_left; /* `left` when a drag began */
    bool is_playing, shows_help;
    uint64_t speed; /* cycles a second */
    double owed;    /* the part of a cycle that playing has not yet moved */
};

/* The viewer is to be closed even if this fails. */
bool viewer_open(struct viewer *viewer, const struct view_request *request, struct diag *diag);
void viewer_close(struct viewer *viewer);

/* Follows traces that are still being written. Returns whether there is anything new. */
bool viewer_refresh(struct viewer *viewer);
bool viewer_is_sound(const struct viewer *viewer, struct diag *diag); /* no trace has shown damage */

/* Every cycle that some pane has. */
struct range viewer_cycles(const struct viewer *viewer);

/* What a pane shows: the viewer's choices, brought within its launch. */
struct focus {
    const struct trace_launch *launch;
    uint64_t cycle;
    uint32_t sm, slot;
};

struct focus pane_focus(const struct viewer *viewer, const struct pane *pane);

static inline const struct step *focus_step(struct focus focus)
{
    return step_at(slice_at(focus.launch, focus.sm, focus.cycle), focus.slot, focus.cycle);
}

void viewer_seek(struct viewer *viewer, uint64_t cycle);
void viewer_play_for(struct viewer *viewer, double seconds);
void viewer_show_cycles(struct viewer *viewer, double left, double span);
void viewer_zoom_about(struct viewer *viewer, double cycle, double factor);
void viewer_turn_launch(struct viewer *viewer, struct pane *pane, int32_t by);

/* The SMs and the warp slots that either pane has. */
struct range viewer_sms(const struct viewer *viewer);
struct range viewer_slots(const struct viewer *viewer);

/* Whether a launch that is shown is still being written. */
bool viewer_may_grow(const struct viewer *viewer);

static inline uint64_t range_clamp(uint64_t value, struct range range)
{
    return min_u64(max_u64(value, range.first), range.last);
}

/* actions.c: for keys and buttons. `amount` has a sign where there are two ways to go. */
typedef void action(struct viewer *viewer, int32_t amount);
action toggle_play, toggle_help, change_speed, step_cycles, step_instruction, seek_end, seek_moment, zoom, choose_view,
    go_deeper, change_sm, change_warp, change_launch;

/* moment.c: a cycle at which the chosen warp does something that is worth a look, such as a costly access. */
uint64_t interesting_cycle(const struct viewer *viewer);

#endif
