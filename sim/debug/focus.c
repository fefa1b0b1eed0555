/* The thread and the level that commands are about, and the commands that choose them. */
#include <inttypes.h>

#include "sim/debug/session.h"

enum { MAX_WARPS_STARTED_EARLY = 4096 };

struct thread_id id_of(const struct warp *warp, uint32_t lane)
{
    return (struct thread_id){warp->block->number, warp->index, lane};
}

struct block *shown_blocks(const struct debugger *d)
{
    const struct past *past = d->launch->history.past;
    return past ? past->blocks : worker_blocks(d->launch->worker);
}

static struct block *present_block(const struct debugger *d, uint64_t number)
{
    struct block *block = worker_blocks(d->launch->worker);
    while (block && (block->number != number || block_is_done(block)))
        block = block->next;
    return block;
}

struct warp *find_warp(struct debugger *d, struct thread_id id)
{
    struct block *block = present_block(d, id.block);
    if (d->launch->history.past)
        block = history_block(&d->launch->history, id.block, block);
    return block && id.warp < block->warp_count ? &block->warps[id.warp] : NULL;
}

void focus_on(struct debugger *d, struct thread_id id, level_rank top)
{
    d->launch->focus = (struct focus){id, top, top};
}

void focus_on_warp(struct debugger *d, const struct warp *warp)
{
    lanemask lanes = warp->current ? warp->current->mask : warp->alive;
    uint32_t lane = d->launch->focus.id.lane;
    focus_on(d, id_of(warp, !lanes ? 0 : lanes & bit(lane) ? lane : lowest_bit(lanes)), INNERMOST_RANK);
}

struct viewpoint view_from(const struct debugger *d, struct arena *arena, struct thread thread, level_rank rank)
{
    const struct past *past = d->launch->history.past;
    struct viewpoint view = {arena, past ? &past->grid : d->launch->grid, .thread = thread};
    thread_level(thread, rank, &view.level);
    return view;
}

struct viewpoint focus_view(struct debugger *d)
{
    const struct focus *focus = &d->launch->focus;
    return view_from(d, &d->scratch, (struct thread){find_warp(d, focus->id), focus->id.lane}, focus->selected);
}

struct viewpoint living_view(struct debugger *d)
{
    struct viewpoint view = focus_view(d);
    if (!view.level.frame)
        refuse(&d->scratch, "the thread has exited; choose another, or go on or back");
    return view;
}

const struct warp *focus_warp(struct debugger *d)
{
    const struct warp *warp = find_warp(d, d->launch->focus.id);
    if (!warp)
        refuse(&d->scratch, "the block has ended; choose another, or go on or back");
    return warp;
}

uint32_t lane_count(const struct warp *warp)
{
    uint64_t width = warp->half_count * LANES, threads = dim3_volume(warp->block->size);
    return min_u64(width, threads - min_u64(threads, warp->index * width));
}

static void show_focus(struct debugger *d)
{
    focus_warp(d);
    struct viewpoint view = focus_view(d);
    print_focus(d);
    restart_listing(d);
    if (!view.level.frame) {
        fputs("The thread has exited.\n", d->out);
        return;
    }
    print_level(d, &view);
    print_line(d, &view.level);
}

/* "X", "X,Y" or "X,Y,Z", as a number within the size. */
static uint64_t parse_index(struct debugger *d, const char *text, struct dim3 size)
{
    const uint32_t limits[] = {size.x, size.y, size.z};
    uint64_t number = 0, stride = 1;
    bool has_brackets = take_keyword(&text, "(");
    for (uint32_t axis = 0; axis < COUNT_OF(limits) && (!axis || take_keyword(&text, ",")); stride *= limits[axis++])
        number += stride * take_count(d, &text, limits[axis] - 1);
    if (has_brackets)
        take_keyword(&text, ")");
    expect_no_arguments(d, text);
    return number;
}

static bool has_run(const struct history *history, uint64_t block)
{
    for (size_t i = 0; i < history->turn_count; i++)
        if (history->turns[i].block == block)
            return true;
    return false;
}

/* Blocks start in their order, so all those before it must start too. */
static void start_block_early(struct debugger *d, uint64_t number)
{
    struct session_launch *launch = d->launch;
    const struct block *first = worker_blocks(launch->worker);
    if (has_run(&launch->history, number))
        refuse(&d->scratch, "that block has ended; 'break LINE block N' and 'reverse-continue' go back to it");
    for (uint32_t warps = 0; launch->phase == LAUNCH_RUNNING && first && warps < MAX_WARPS_STARTED_EARLY &&
                             !present_block(d, number) && worker_add_block(launch->worker);)
        warps += first->warp_count;
    if (!present_block(d, number))
        refuse(&d->scratch, "that block is not running; to wait for it, use 'break LINE block N'");
}

void do_block(struct debugger *d, const char *arguments)
{
    if (*arguments) {
        struct thread_id id = {.block = parse_index(d, arguments, d->launch->grid->size)};
        if (!find_warp(d, id))
            start_block_early(d, id.block);
        const struct warp *warp = find_warp(d, id);
        while (warp && !warp->alive)
            warp++;
        d->launch->focus.id = id;
        if (warp)
            focus_on_warp(d, warp);
    }
    show_focus(d);
}

void do_warp(struct debugger *d, const char *arguments)
{
    const struct block *block = focus_warp(d)->block;
    if (*arguments)
        focus_on_warp(d, &block->warps[parse_index(d, arguments, (struct dim3){block->warp_count, 1, 1})]);
    show_focus(d);
}

void do_lane(struct debugger *d, const char *arguments)
{
    const struct warp *warp = focus_warp(d);
    if (*arguments)
        focus_on(d, id_of(warp, parse_index(d, arguments, (struct dim3){lane_count(warp), 1, 1})), INNERMOST_RANK);
    show_focus(d);
}

void do_thread(struct debugger *d, const char *arguments)
{
    const struct warp *warp = focus_warp(d);
    if (*arguments) {
        uint32_t number = parse_index(d, arguments, warp->block->size), width = warp->half_count * LANES;
        focus_on(d, id_of(&warp->block->warps[number / width], number % width), INNERMOST_RANK);
    }
    show_focus(d);
}

/* Levels are numbered from the innermost that is shown. Returns the number that it got to. */
static uint64_t find_level(struct debugger *d, uint64_t most_number, level_rank least_rank, struct level *level)
{
    uint64_t number = 0;
    thread_level(living_view(d).thread, d->launch->focus.top, level);
    while (number < most_number && rank_of(level) > least_rank && level_go_out(d->launch->symbols, level))
        number++;
    return number;
}

static uint64_t selected_number(struct debugger *d)
{
    return find_level(d, UINT64_MAX, d->launch->focus.selected, &(struct level){0});
}

static void select_level(struct debugger *d, uint64_t number)
{
    struct level level;
    uint64_t reached = find_level(d, number, 0, &level);
    if (reached < number)
        refuse(&d->scratch, "the outermost frame is #%" PRIu64, reached);
    d->launch->focus.selected = rank_of(&level);
    restart_listing(d);
    struct viewpoint view = focus_view(d);
    fprintf(d->out, "#%-2" PRIu64 " ", number);
    print_level(d, &view);
    print_line(d, &level);
}

void do_frame(struct debugger *d, const char *arguments)
{
    select_level(d, optional_count(d, arguments, selected_number(d)));
}

void do_up(struct debugger *d, const char *arguments)
{
    select_level(d, selected_number(d) + repeat_count(d, arguments));
}

void do_down(struct debugger *d, const char *arguments)
{
    uint64_t number = selected_number(d), count = repeat_count(d, arguments);
    if (count > number)
        refuse(&d->scratch, "the innermost frame is #0");
    select_level(d, number - count);
}
