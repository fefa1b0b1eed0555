#include "frontend/view/options.h"

#include <string.h>
#include <strings.h>

#include "frontend/cli/tracing.h"
#include "frontend/launch/reader.h"

enum { DEFAULT_WIDTH = 1280, DEFAULT_HEIGHT = 720, NUMBER_SIZE = 64 };

const struct option_group view_options = {
    "What to show",
    (const struct option_spec[]){
        {"--view", "chip|sm|warp|timeline", "(default: chip); an animation takes a list, and\nshows each in turn"},
        {"--launch", "N[,M]", "counted from 1; two stand side by side"},
        {"--sm", "N", "the SM (default: the first)"},
        {"--warp", "N", "the warp, by its slot on the SM (default: 0)"},
        {"--at", "CYCLE", "(default: a window plays from the start, and a\nscreenshot takes an interesting moment)"},
        {"--cycles", "A-B", "of the timeline, an animation or an export"},
        {"--size", "WxH", "in pixels (default: 1280x720)"},
        {"--screenshot", "FILE.png", "write a picture instead of opening a window"},
        {"--gif", "FILE.gif", "write an animation instead"},
        {"--perfetto", "FILE.json", "export for Perfetto instead"},
        {0},
    },
};

static bool read_views(const char *names, struct view_request *request, struct diag *diag)
{
#define AS_NAME(id, title) #id,
    static const char *const known[] = {VIEWS(AS_NAME)};
#undef AS_NAME
    request->view_count = 0;
    for (const char *name = names;; name++) {
        size_t length = strcspn(name, ",");
        enum view view = 0;
        while (view < VIEW_COUNT && (strlen(known[view]) != length || strncasecmp(name, known[view], length) != 0))
            view++;
        if (view == VIEW_COUNT || request->view_count == (request->gif ? VIEW_COUNT : 1))
            return diag_fail(diag, DIAG_BAD_INPUT,
                             "--view must be chip, sm, warp or timeline, or with --gif a list of up to four; not '%s'",
                             names);
        request->views[request->view_count++] = view;
        name += length;
        if (!*name)
            return true;
    }
}

/* One number, or two with `separator` between them. Returns how many, or 0 if that is not what the text holds. */
static uint32_t read_pair(const char *text, char separator, uint64_t greatest, uint64_t numbers[2])
{
    const char *second = strchr(text, separator);
    char first[NUMBER_SIZE];
    struct diag ignored;
    snprintf(first, sizeof first, "%.*s", (int)(strchrnul(text, separator) - text), text);
    const char *parts[] = {first, second ? second + 1 : first};
    for (uint32_t i = 0; i < 2; i++)
        if (!read_count(&(struct node){.kind = NODE_SCALAR, .text = parts[i]}, "", 1, greatest, &numbers[i], &ignored))
            return 0;
    return second ? 2 : 1;
}

static bool read_size(const char *text, struct view_request *request, struct diag *diag)
{
    uint64_t size[2];
    if (read_pair(text, 'x', MAX_PICTURE_SIDE, size) != 2 || size[0] < MIN_WIDTH || size[1] < MIN_HEIGHT)
        return diag_fail(diag, DIAG_BAD_INPUT, "--size must be from %dx%d to %dx%d, such as 1920x1080; not '%s'",
                         MIN_WIDTH, MIN_HEIGHT, MAX_PICTURE_SIDE, MAX_PICTURE_SIDE, text);
    request->width = (uint32_t)size[0];
    request->height = (uint32_t)size[1];
    return true;
}

static bool read_launches(const char *text, struct view_request *request, struct diag *diag)
{
    request->pane_count = read_pair(text, ',', UINT32_MAX, request->launches);
    return request->pane_count ||
           diag_fail(diag, DIAG_BAD_INPUT, "--launch must be one number from 1, or two such as 2,3; not '%s'", text);
}

bool view_options_read(const struct command_line *line, struct view_request *request, struct diag *diag)
{
    *request = (struct view_request){.pane_count = 1,
                                     .view_count = 1,
                                     .sm = NOT_GIVEN,
                                     .warp = NOT_GIVEN,
                                     .at = NOT_GIVEN,
                                     .cycles = WHOLE_RANGE,
                                     .width = DEFAULT_WIDTH,
                                     .height = DEFAULT_HEIGHT,
                                     .screenshot = option_value(line, "--screenshot"),
                                     .gif = option_value(line, "--gif")};
    const char *views = option_value(line, "--view"), *size = option_value(line, "--size"),
               *launches = option_value(line, "--launch");
    return (!views || read_views(views, request, diag)) && (!size || read_size(size, request, diag)) &&
           (!launches || read_launches(launches, request, diag)) &&
           option_count(line, "--sm", 0, UINT32_MAX, &request->sm, diag) &&
           option_count(line, "--warp", 0, UINT32_MAX, &request->warp, diag) &&
           option_count(line, "--at", 0, INT64_MAX, &request->at, diag) &&
           option_range(line, "--cycles", 0, &request->cycles, diag);
}
