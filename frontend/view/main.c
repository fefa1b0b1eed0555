/* simtlab-view: the part of 'simtlab view' that links SDL, kept apart so that every other command starts quickly. */
#include <stdlib.h>

#include "frontend/cli/commands.h"
#include "frontend/view/options.h"

static const struct command_syntax syntax = {
    .introduction = "Usage: simtlab-view [OPTIONS] TRACE [TRACE]\n\n'simtlab view' starts this; use that instead.\n",
    .groups = (const struct option_group *const[]){&view_options, NULL},
    .examples = "  simtlab view saxpy.trace\n",
    .takes_two_targets = true,
};

static int show(const struct command_line *line)
{
    struct diag diag;
    struct view_request request;
    if (!line->target) {
        diag_fail(&diag, DIAG_BAD_INPUT, "name a trace; see 'simtlab view --help'");
        return command_fail(&diag);
    }
    if (!view_options_read(line, &request, &diag))
        return command_fail(&diag);
    request.traces[0] = line->target;
    request.traces[1] = line->second_target ? line->second_target : line->target;
    request.pane_count = line->second_target ? MAX_PANES : request.pane_count;
    request.text_dump = getenv("SIMTLAB_VIEW_TEXT");
    return view_show(&request, &diag) ? STATUS_OK : command_fail(&diag);
}

int main(int argc, char **argv)
{
    const struct command command = {.name = "view", .syntax = &syntax, .run = show};
    return argc ? command_dispatch(&command, argv + 1) : STATUS_BAD_INPUT;
}
