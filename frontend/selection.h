/* selection.h: which launches --timed-kernels chooses. Its text is a list, with commas between, of launch numbers and
 * ranges, counted from 1, and of patterns for kernels' names. */
#ifndef FRONTEND_SELECTION_H
#define FRONTEND_SELECTION_H

#include "sim/device/device.h"

/* Holds no pointers. An empty one chooses every launch. */
struct selection {
    char text[1024];
};

/* Adds a list to it. */
bool selection_add(struct selection *selection, const char *list, struct diag *diag);

bool selection_has(const struct selection *selection, uint64_t number, const struct kernel_info *kernel);

#endif
