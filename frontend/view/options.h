/* options.h: the options that say what to show. The simtlab command checks them, and the viewer that it starts reads
 * them again. */
#ifndef FRONTEND_VIEW_OPTIONS_H
#define FRONTEND_VIEW_OPTIONS_H

#include "frontend/cli/options.h"
#include "viz/request.h"

extern const struct option_group view_options;

/* Sets everything but the traces. There are two panes if two launches are named. */
bool view_options_read(const struct command_line *line, struct view_request *request, struct diag *diag);

#endif
