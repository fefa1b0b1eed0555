/* show.h: where frames go: to a window, or to files. */
#ifndef VIZ_SHOW_H
#define VIZ_SHOW_H

#include "viz/frame.h"

struct show {
    const struct view_request *request;
    struct viewer viewer;
    struct canvas canvas;
};

/* show.c. Writes the text of the last frame, if the request asks for it. `events` counts the keys and clicks so far. */
bool show_dump_text(struct show *show, uint64_t events, struct diag *diag);

/* animation.c */
bool write_animation(struct show *show, FILE *stream, struct diag *diag);

/* window.c */
bool run_window(struct show *show, struct diag *diag);

#endif
