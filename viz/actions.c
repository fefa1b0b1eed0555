/* What the keys and buttons do. */
#include "viz/viewer.h"

enum { SLICES_TO_SEARCH = 64 };

void toggle_play(struct viewer *viewer, int32_t amount)
{
    (void)amount;
    viewer->is_playing = !viewer->is_playing;
    if (viewer->is_playing && viewer->cycle == viewer_cycles(viewer).last && !viewer_may_grow(viewer))
        viewer_seek(viewer, 0);
}

void toggle_help(struct viewer *viewer, int32_t amount)
{
    (void)amount;
    viewer->shows_help = !viewer->shows_help;
}

void change_speed(struct viewer *viewer, int32_t amount)
{
    viewer->speed = range_clamp(amount > 0 ? viewer->speed * 2 : viewer->speed / 2, (struct range){1, MAX_SPEED});
}

static uint64_t moved(uint64_t value, int32_t amount, struct range range)
{
    return range_clamp(amount < 0 && value < (uint64_t)-amount ? 0 : value + amount, range);
}

void step_cycles(struct viewer *viewer, int32_t amount)
{
    viewer->is_playing = false;
    viewer_seek(viewer, moved(viewer->cycle, amount, WHOLE_RANGE));
}

static const struct step *nearest_issue(const struct slice *slice, struct focus focus, bool is_forward)
{
    const struct step *step = slice_seek(slice, focus.slot, focus.cycle + is_forward);
    if (is_forward)
        return step < slot_end(slice, focus.slot) && !step->is_open ? step : NULL;
    while (step > slice->steps + slice->slot_starts[focus.slot])
        if (!(--step)->is_open)
            return step;
    return NULL;
}

/* With two panes, it stops wherever either one's warp issues. */
void step_instruction(struct viewer *viewer, int32_t amount)
{
    uint64_t best = viewer->cycle;
    viewer->is_playing = false;
    for (const struct pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++) {
        struct focus focus = pane_focus(viewer, pane);
        focus.cycle = viewer->cycle;
        uint32_t index =
            min_u64(slice_index_at(focus.launch, focus.sm, focus.cycle), slice_count(focus.launch, focus.sm) - 1);
        const struct step *step = NULL;
        const struct slice *slice;
        for (uint32_t i = 0; !step && i < SLICES_TO_SEARCH && (slice = slice_load(focus.launch, focus.sm, index));
             i++, index += amount)
            step = nearest_issue(slice, focus, amount > 0);
        if (step && (best == viewer->cycle || (amount > 0 ? step->at < best : step->at > best)))
            best = step->at;
    }
    viewer_seek(viewer, best);
}

void seek_end(struct viewer *viewer, int32_t amount)
{
    viewer->is_playing = false;
    viewer_seek(viewer, amount > 0 ? UINT64_MAX : 0);
}

void seek_moment(struct viewer *viewer, int32_t amount)
{
    (void)amount;
    viewer->is_playing = false;
    viewer_seek(viewer, interesting_cycle(viewer));
}

void zoom(struct viewer *viewer, int32_t amount)
{
    viewer->view = VIEW_timeline;
    viewer_zoom_about(viewer, (double)viewer->cycle, amount > 0 ? 0.5 : 2);
}

void choose_view(struct viewer *viewer, int32_t amount)
{
    viewer->view = (enum view)amount;
}

void go_deeper(struct viewer *viewer, int32_t amount)
{
    if (viewer->shows_help)
        viewer->shows_help = false;
    else if (viewer->view == VIEW_timeline)
        viewer->view = amount > 0 ? VIEW_warp : VIEW_sm;
    else
        viewer->view = moved(viewer->view, amount, (struct range){VIEW_chip, VIEW_warp});
}

void change_sm(struct viewer *viewer, int32_t amount)
{
    viewer->sm = moved(viewer->sm, amount, viewer_sms(viewer));
}

void change_warp(struct viewer *viewer, int32_t amount)
{
    viewer->slot = moved(viewer->slot, amount, viewer_slots(viewer));
}

void change_launch(struct viewer *viewer, int32_t amount)
{
    for (uint32_t i = 0; i < viewer->pane_count; i++)
        viewer_turn_launch(viewer, &viewer->panes[i], amount);
}
