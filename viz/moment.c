/* Choosing a cycle to show when none is asked for: the warp's costliest access, or else its most divided instruction,
 * a good way into the launch, when the chip has filled. */
#include "viz/footprint.h"
#include "viz/viewer.h"

enum { SLICES_AROUND = 4, REMEMBERED_COSTS = 256, ACCESS_SCORE = 4, DIVERGENCE_SCORE = 16, COST_SCORE = 8 };

#define SHARE_OF_LAUNCH 0.35

struct search {
    struct focus focus, beside; /* the same, with one pane */
    uint64_t aim, best_cycle;
    uint32_t best_score;
    uint32_t scores[REMEMBERED_COSTS]; /* of the latest accesses, by pc */
};

static uint32_t score_access(const struct trace_launch *launch, const struct lanes_record *access)
{
    if (access->detail == SPACE_SHARED)
        return ACCESS_SCORE + 1 + COST_SCORE * footprint_on_banks(launch, access).conflicts;
    struct line_footprint lines;
    footprint_on_lines(launch, access, &lines);
    return ACCESS_SCORE + COST_SCORE * (lines.sectors - lines.ideal_sectors);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static void consider(struct search *search, const struct slice *slice, const struct step *step)
{
    const struct trace_launch *launch = search->focus.launch;
    struct lanes_record record;
    for (struct cursor cursor = step_lanes(launch, slice, step); lanes_next(launch, &cursor, &record);)
        if (record.kind == LANES_ACCESS)
            search->scores[record.pc % REMEMBERED_COSTS] = score_access(launch, &record);
    uint32_t pc = step_pc(launch, step), lanes = count_bits(step->mask), size = launch->config->warp_size;
    uint32_t score = 1 + (launch->kernel->ptx.items[pc].access_bytes ? search->scores[pc % REMEMBERED_COSTS] : 0);
    if (lanes > size / 8 && lanes < size - size / 8)
        score += DIVERGENCE_SCORE;
    search->beside.cycle = step->at;
    if (!focus_step(search->beside))
        return;
    if (score > search->best_score ||
        (score == search->best_score && distance(step->at, search->aim) < distance(search->best_cycle, search->aim))) {
        search->best_score = score;
        search->best_cycle = step->at;
    }
}

static void search_pane(struct search *search, struct focus focus, struct focus beside)
{
    search->focus = focus;
    search->beside = beside;
    memset(search->scores, 0, sizeof search->scores);
    uint32_t middle = slice_index_at(focus.launch, focus.sm, search->aim);
    for (uint32_t i = middle - min_u64(middle, SLICES_AROUND); i <= middle + SLICES_AROUND; i++) {
        const struct slice *slice = slice_load(focus.launch, focus.sm, i);
        if (!slice)
            continue;
        for (const struct step *step = slice_seek(slice, focus.slot, 0); step < slot_end(slice, focus.slot); step++)
            if (!step->is_open)
                consider(search, slice, step);
    }
}

uint64_t interesting_cycle(const struct viewer *viewer)
{
    struct focus left = pane_focus(viewer, viewer->panes),
                 right = pane_focus(viewer, &viewer->panes[viewer->pane_count - 1]);
    const struct trace_launch *shorter = left.launch->to < right.launch->to ? left.launch : right.launch;
    uint64_t aim = shorter->from + (uint64_t)(SHARE_OF_LAUNCH * (double)(shorter->to - shorter->from));
    struct search search = {.aim = aim, .best_cycle = aim};
    search_pane(&search, left, right);
    if (viewer->pane_count > 1)
        search_pane(&search, right, left);
    return search.best_cycle;
}
