#include "viz/viewer.h"

#include <inttypes.h>
#include <math.h>

enum { FIRST_SPAN = 1024, SECONDS_TO_PLAY = 60, SLOWEST_START = 16, FASTEST_START = 1024 };

static struct range launch_cycles(const struct trace_launch *launch)
{
    return (struct range){launch->from, max_u64(launch->to, launch->from + 1) - 1};
}

struct range viewer_cycles(const struct viewer *viewer)
{
    struct range all = {UINT64_MAX, 0};
    for (const struct pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++) {
        struct range cycles = launch_cycles(pane->launch);
        all = (struct range){min_u64(all.first, cycles.first), max_u64(all.last, cycles.last)};
    }
    return all;
}

struct focus pane_focus(const struct viewer *viewer, const struct pane *pane)
{
    const struct trace_launch *launch = pane->launch;
    return (struct focus){launch, range_clamp(viewer->cycle, launch_cycles(launch)),
                          range_clamp(viewer->sm, launch->sms), min_u64(viewer->slot, launch->slots - 1)};
}

struct range viewer_sms(const struct viewer *viewer)
{
    struct range a = viewer->panes[0].launch->sms, b = viewer->panes[viewer->pane_count - 1].launch->sms;
    return (struct range){min_u64(a.first, b.first), max_u64(a.last, b.last)};
}

struct range viewer_slots(const struct viewer *viewer)
{
    return (struct range){
        0, max_u64(viewer->panes[0].launch->slots, viewer->panes[viewer->pane_count - 1].launch->slots) - 1};
}

static bool check_choice(const char *flag, uint64_t choice, struct range range, struct diag *diag)
{
    return choice == NOT_GIVEN || range_has(range, choice) ||
           diag_fail(diag, DIAG_BAD_INPUT, "%s %" PRIu64 " is not in the trace, which has %" PRIu64 " to %" PRIu64,
                     flag, choice, range.first, range.last);
}

static bool open_pane(struct pane *pane, const char *path, uint64_t number, struct diag *diag)
{
    pane->trace = trace_open(path, diag);
    if (!pane->trace || !trace_find_launch(pane->trace, number, &pane->launch_index, diag))
        return false;
    pane->launch = trace_launch(pane->trace, pane->launch_index);
    if (!pane->launch)
        *diag = *trace_damage(pane->trace);
    return pane->launch;
}

static bool is_complete(const struct viewer *viewer)
{
    return trace_is_complete(viewer->panes[0].trace) && trace_is_complete(viewer->panes[viewer->pane_count - 1].trace);
}

static void choose_time(struct viewer *viewer, const struct view_request *request)
{
    struct range cycles = viewer_cycles(viewer), shown = request->cycles;
    uint64_t length = cycles.last - cycles.first + 1;
    viewer->speed =
        bit(highest_bit(range_clamp(length / SECONDS_TO_PLAY, (struct range){SLOWEST_START, FASTEST_START})));
    viewer->is_playing = request->at == NOT_GIVEN && !request->screenshot;
    viewer->left = cycles.first;
    viewer->span = is_complete(viewer) ? range_clamp(length, (struct range){MIN_SPAN, FIRST_SPAN}) : FIRST_SPAN;
    if (shown.first || shown.last != UINT64_MAX)
        viewer_show_cycles(viewer, (double)shown.first, (double)(range_clamp(shown.last, cycles) - shown.first + 1));
    if (request->at != NOT_GIVEN)
        viewer_seek(viewer, request->at);
    else if (request->screenshot && !shown.first && shown.last == UINT64_MAX)
        seek_moment(viewer, 0);
    else
        viewer_seek(viewer, shown.first);
}

static void choose_resident_warp(struct viewer *viewer)
{
    struct focus focus = pane_focus(viewer, viewer->panes);
    while (focus.slot < focus.launch->slots && !focus_step(focus))
        focus.slot++;
    viewer->slot = focus.slot % focus.launch->slots;
}

bool viewer_open(struct viewer *viewer, const struct view_request *request, struct diag *diag)
{
    *viewer = (struct viewer){.pane_count = request->pane_count, .view = request->views[0]};
    for (uint32_t i = 0; i < request->pane_count; i++)
        if (!open_pane(&viewer->panes[i], request->traces[i], request->launches[i], diag))
            return false;
    /* A window on a growing trace waits for the cycles that it was asked for. */
    struct range cycles =
        request->screenshot || request->gif || is_complete(viewer) ? viewer_cycles(viewer) : WHOLE_RANGE;
    if (!check_choice("--sm", request->sm, viewer_sms(viewer), diag) ||
        !check_choice("--warp", request->warp, viewer_slots(viewer), diag) ||
        !check_choice("--at", request->at, cycles, diag) ||
        !check_choice("--cycles", request->cycles.first, (struct range){0, cycles.last}, diag))
        return false;
    viewer->sm = request->sm == NOT_GIVEN ? viewer_sms(viewer).first : request->sm;
    viewer->slot = request->warp == NOT_GIVEN ? 0 : request->warp;
    choose_time(viewer, request);
    if (request->at != NOT_GIVEN)
        viewer->cycle = request->at;
    if (request->warp == NOT_GIVEN)
        choose_resident_warp(viewer);
    return true;
}

void viewer_close(struct viewer *viewer)
{
    for (uint32_t i = 0; i < MAX_PANES; i++)
        trace_close(viewer->panes[i].trace);
}

bool viewer_refresh(struct viewer *viewer)
{
    bool has_grown = false;
    for (struct pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++) {
        if (!trace_is_complete(pane->trace) && trace_refresh(pane->trace)) {
            trace_launch(pane->trace, pane->launch_index);
            has_grown = true;
        }
    }
    return has_grown;
}

bool viewer_is_sound(const struct viewer *viewer, struct diag *diag)
{
    for (uint32_t i = 0; i < viewer->pane_count; i++) {
        if (trace_damage(viewer->panes[i].trace)) {
            *diag = *trace_damage(viewer->panes[i].trace);
            return false;
        }
    }
    return true;
}

void viewer_show_cycles(struct viewer *viewer, double left, double span)
{
    struct range cycles = viewer_cycles(viewer);
    double first = (double)cycles.first, end = (double)cycles.last + 1;
    span = fmax(fmin(span, end - first), MIN_SPAN);
    viewer->span = (uint64_t)round(span);
    viewer->left = (uint64_t)round(fmax(fmin(left, end - span), first));
}

void viewer_seek(struct viewer *viewer, uint64_t cycle)
{
    viewer->cycle = range_clamp(cycle, viewer_cycles(viewer));
    double span = (double)viewer->span;
    if (viewer->cycle < viewer->left || viewer->cycle >= viewer->left + viewer->span)
        viewer_show_cycles(viewer, (double)viewer->cycle - span * (viewer->is_playing ? 0.1 : 0.5), span);
}

void viewer_zoom_about(struct viewer *viewer, double cycle, double factor)
{
    double left = (double)viewer->left, span = (double)viewer->span;
    viewer_show_cycles(viewer, left, span * factor);
    viewer_show_cycles(viewer, cycle - (cycle - left) * (double)viewer->span / span, (double)viewer->span);
}

bool viewer_may_grow(const struct viewer *viewer)
{
    for (const struct pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++)
        if (!pane->launch->has_result && !trace_is_complete(pane->trace))
            return true;
    return false;
}

void viewer_play_for(struct viewer *viewer, double seconds)
{
    double cycles = floor(viewer->owed += seconds * (double)viewer->speed);
    viewer->owed -= cycles;
    viewer_seek(viewer, viewer->cycle + (uint64_t)cycles);
    viewer->is_playing = viewer->cycle < viewer_cycles(viewer).last || viewer_may_grow(viewer);
}

void viewer_turn_launch(struct viewer *viewer, struct pane *pane, int32_t by)
{
    const struct trace_launch *launch = trace_launch(pane->trace, pane->launch_index + by);
    if (!launch)
        return;
    pane->launch_index += by;
    pane->launch = launch;
    viewer_seek(viewer, viewer->cycle);
}
