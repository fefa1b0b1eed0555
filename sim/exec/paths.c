/* Divergence: paths part at branches and wait for each other at joins. The last ready path runs, so a warp works
 * through one side of a branch before the other. A path whose mask is empty is dropped by warp_settle. */
#include <stdlib.h>

#include "sim/exec/control.h"
#include "sim/exec/observer.h"

static struct path *add_path(struct warp *warp)
{
    /* There is room for one path per lane and one more, but empty ones may be taking it. */
    struct path *place = &warp->paths[warp->path_count];
    if (warp->path_count > warp->half_count * LANES)
        for (place = warp->paths; place->mask;)
            place++;
    else
        warp->path_count++;
    return place;
}

struct path *path_split(struct warp *warp, struct path *path, lanemask lanes)
{
    if (lanes == path->mask)
        return path;
    struct path *part = add_path(warp);
    *part = *path;
    part->mask = lanes;
    path->mask &= ~lanes;
    return part;
}

bool path_meet_at(struct warp *warp, struct path *path, uint32_t pc)
{
    struct frame *frame = path->frame;
    if (pc == NO_INDEX) {
        pc = frame->call_pc + 1;
        frame = frame->caller;
    }
    if (!frame || (path->join && path->join->pc == pc && path->join->frame == frame))
        return true;
    struct join *join = warp->spare_joins;
    if (join)
        warp->spare_joins = join->outer;
    else if (!(join = malloc(sizeof *join)))
        return diag_no_memory(&warp->block->runner->fault);
    *join = (struct join){path->join, frame, pc, path->mask, 0};
    path->join = join;
    return true;
}

static void release(struct warp *warp, struct join *join)
{
    *add_path(warp) = (struct path){.pc = join->pc, .mask = join->arrived, .frame = join->frame, .join = join->outer};
    join->expected &= ~join->arrived;
    join->arrived = 0;
}

static void release_if_complete(struct warp *warp, struct join *join)
{
    if (join->arrived != join->expected)
        return;
    if (join->arrived)
        release(warp, join);
    join->outer = warp->spare_joins;
    warp->spare_joins = join;
}

bool path_release_join(struct warp *warp, const struct path *path)
{
    for (struct join *join = path->join; join; join = join->outer) {
        if (join->arrived) {
            release(warp, join);
            warp->block->progressed = true;
            return true;
        }
    }
    return false;
}

static void remove_lanes(struct warp *warp, struct path *path)
{
    lanemask lanes = path->mask;
    struct frame *frame = path->frame;
    struct join *join = path->join;
    path->mask = 0;
    warp->alive &= ~lanes;
    while (join) {
        struct join *outer = join->outer;
        join->expected &= ~lanes;
        release_if_complete(warp, join);
        join = outer;
    }
    while (frame->caller) {
        struct frame *caller = frame->caller;
        frame_leave(frame, lanes);
        frame = caller;
    }
}

void path_exit(struct warp *warp, struct path *path)
{
    struct block *block = warp->block;
    lanemask before = warp->alive;
    remove_lanes(warp, path);
    for (uint32_t half = 0; half < warp->half_count; half++)
        block->live_halves -= half_of(before, half) && !half_of(warp->alive, half);
    block->progressed = block->runner->saw_work = true;
    if (warp->alive)
        collective_retry(warp);
    barrier_recount(warp);
    if (block_is_done(block))
        NOTIFY(block->grid, block_ended, block);
}

void warp_abandon(struct warp *warp)
{
    while (warp->alive)
        for (uint32_t i = 0; i < warp->path_count; i++)
            if (warp->paths[i].mask)
                remove_lanes(warp, &warp->paths[i]);
    warp->path_count = 0;
    warp->current = NULL;
    for (struct join *next; warp->spare_joins; warp->spare_joins = next) {
        next = warp->spare_joins->outer;
        free(warp->spare_joins);
    }
}

static bool has_arrived(const struct path *path)
{
    return path->join && path->join->pc == path->pc && path->join->frame == path->frame && path->state == PATH_READY;
}

/* Returns whether that changed anything. */
static bool gather_at_joins(struct warp *warp)
{
    bool changed = false;
    for (uint32_t i = 0; i < warp->path_count; i++) {
        struct path *path = &warp->paths[i];
        if (path->mask && has_arrived(path)) {
            path->join->arrived |= path->mask;
            path->mask = 0;
            release_if_complete(warp, path->join);
            changed = true;
        }
    }
    return changed;
}

static void choose_current(struct warp *warp)
{
    uint32_t kept = 0;
    warp->current = NULL;
    for (uint32_t i = 0; i < warp->path_count; i++) {
        if (!warp->paths[i].mask)
            continue;
        if (kept != i)
            warp->paths[kept] = warp->paths[i];
        if (warp->paths[kept].state == PATH_READY)
            warp->current = &warp->paths[kept];
        kept++;
    }
    warp->path_count = kept;
}

lanemask path_short_of_lanes(const struct warp *warp, const struct path *path)
{
    if (path->state != PATH_READY || !warp->block->grid->code->ops[path->pc].needs_whole_warp)
        return 0;
    lanemask missing = warp->alive & ~path->mask;
    return path->mask & ((half_of(missing, 0) ? ALL_LANES : 0) | (half_of(missing, 1) ? ~(lanemask)ALL_LANES : 0));
}

/* Lanes that were let go early, to keep the warp from hanging, wait for the rest before a matrix instruction. */
static void choose_whole_path(struct warp *warp)
{
    warp_merge_paths(warp);
    for (uint32_t i = warp->path_count; i-- > 0;)
        if (path_short_of_lanes(warp, &warp->paths[i]))
            path_split(warp, &warp->paths[i], path_short_of_lanes(warp, &warp->paths[i]));
    choose_current(warp);
    warp->current = NULL;
    for (struct path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && !path_short_of_lanes(warp, path))
            warp->current = path;
}

/* Lanes at a join cannot wait for lanes that are in turn waiting for them, at a barrier or a collective. */
static bool release_any_join(struct warp *warp)
{
    for (uint32_t i = warp->path_count; i-- > 0;)
        if (path_release_join(warp, &warp->paths[i]))
            return true;
    return false;
}

void warp_settle(struct warp *warp)
{
    struct path *only = warp->paths;
    if (warp->path_count == 1 && only->mask && has_arrived(only) &&
        (only->join->arrived | only->mask) == only->join->expected) {
        struct join *join = only->join;
        join->arrived = join->expected;
        warp->path_count = 0;
        release_if_complete(warp, join);
    }
    if (warp->path_count == 1 && (only->mask ? !only->join : !warp->alive)) {
        warp->path_count = only->mask != 0;
        warp->current = only->mask && only->state == PATH_READY ? only : NULL;
        return;
    }
    do {
        while (gather_at_joins(warp))
            continue;
        choose_current(warp);
        if (warp->current && path_short_of_lanes(warp, warp->current))
            choose_whole_path(warp);
    } while (!warp->current && release_any_join(warp));
}

void warp_merge_paths(struct warp *warp)
{
    for (struct path *a = warp->paths; a < warp->paths + warp->path_count; a++) {
        for (struct path *b = a + 1; a->mask && a->state == PATH_READY && b < warp->paths + warp->path_count; b++) {
            if (b->state == PATH_READY && b->pc == a->pc && b->frame == a->frame && b->join == a->join) {
                a->mask |= b->mask;
                b->mask = 0;
            }
        }
    }
}
