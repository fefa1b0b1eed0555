/* request.h: what to show, and where. This is all of the viewer that a front end sees, and it needs no SDL. */
#ifndef VIZ_REQUEST_H
#define VIZ_REQUEST_H

#include "sim/trace/recorder.h"

/* id, title */
#define VIEWS(X) X(chip, "Chip") X(sm, "SM") X(warp, "Warp") X(timeline, "Timeline")

enum view {
#define AS_ID(id, title) VIEW_##id,
    VIEWS(AS_ID)
#undef AS_ID
        VIEW_COUNT
};

enum { MAX_PANES = 2, MIN_WIDTH = 640, MIN_HEIGHT = 360, MAX_PICTURE_SIDE = 8192 };

#define NOT_GIVEN UINT64_MAX

#define NO_DISPLAY_ADVICE "without one, add --screenshot FILE.png for a picture or --gif FILE.gif for an animation"

struct view_request {
    uint32_t pane_count;
    const char *traces[MAX_PANES];
    uint64_t launches[MAX_PANES]; /* numbers in the run; 0 for a trace's first */
    uint32_t view_count;          /* an animation goes through them in turn; anything else shows the first */
    enum view views[VIEW_COUNT];
    uint64_t sm, warp, at; /* each may be NOT_GIVEN */
    struct range cycles;   /* of an animation, and of the timeline at first */
    uint32_t width, height;
    const char *screenshot, *gif; /* if both are NULL, a window opens */
    const char *text_dump;        /* a file that gets each frame's text as JSON; may be NULL */
};

/* show.c. Returns once the pictures are written or the window is closed. */
bool view_show(const struct view_request *request, struct diag *diag);

#endif
