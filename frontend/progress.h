/* progress.h: the one-line progress bar on stderr. It stays hidden for work that ends within half a second. */
#ifndef FRONTEND_PROGRESS_H
#define FRONTEND_PROGRESS_H

#include "sim/device/device.h"

struct progress_bar {
    bool enabled, visible;
    double started, next_draw; /* seconds */
    uint64_t launches_done, launches;
};

/* Starts timing `launches` equal launches. Nothing is ever drawn unless `wanted` and stderr is a terminal. */
void progress_start(struct progress_bar *bar, bool wanted, uint64_t launches);
void progress_update(struct progress_bar *bar, const struct launch_progress *progress);
void progress_erase(struct progress_bar *bar);

#endif
