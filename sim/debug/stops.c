/* What is said when a launch stops. As in gdb, the thread and the function are named only if they have changed. */
#include <inttypes.h>

#include "sim/debug/session.h"

void print_index(FILE *out, const char *what, struct dim3 index)
{
    fprintf(out, "%s (%u, %u, %u)", what, index.x, index.y, index.z);
}

void print_lanes(FILE *out, lanemask lanes)
{
    fputs(count_bits(lanes) == 1 ? "lane " : "lanes ", out);
    while (lanes) {
        uint32_t first = lowest_bit(lanes), last = first;
        while (last + 1 < MAX_WARP_SIZE && lanes & bit(last + 1))
            last++;
        lanes &= ~low_bits(last + 1);
        fprintf(out, "%u", first);
        if (last > first)
            fprintf(out, "-%u", last);
        fputs(lanes ? "," : "", out);
    }
}

void mark_shown(struct debugger *d, struct thread_id id)
{
    struct session_launch *launch = d->launch;
    for (uint32_t i = 0; i < launch->shown_count; i++)
        if (same_warp(launch->shown_warps[i], id))
            return;
    launch->shown_count -= launch->shown_count == MAX_SHOWN_WARPS;
    launch->shown_warps[launch->shown_count++] = id;
}

bool take_shown(struct debugger *d, const struct warp *warp)
{
    struct session_launch *launch = d->launch;
    for (uint32_t i = 0; i < launch->shown_count; i++) {
        if (same_warp(launch->shown_warps[i], id_of(warp, 0))) {
            launch->shown_warps[i] = launch->shown_warps[--launch->shown_count];
            return true;
        }
    }
    return false;
}

static void print_arguments(struct debugger *d, const struct viewpoint *view)
{
    const struct source_scope *function = view->level.scope->function;
    const char *separator = "";
    for (uint32_t i = 0; i < function->variables.count; i++) {
        const struct source_variable *variable = function->variables.items[i];
        if (!variable->is_parameter)
            continue;
        struct value value = value_behind(view, value_of_variable(view, variable));
        fprintf(d->out, "%s%s=", separator, variable->name);
        if (is_scalar(value.type))
            value_print(d->out, view, value, 0);
        else
            fputs("...", d->out);
        separator = ", ";
    }
}

void print_level(struct debugger *d, const struct viewpoint *view)
{
    fprintf(d->out, "%s (", view->level.scope->function->name);
    print_arguments(d, view);
    fprintf(d->out, ") at %s:%u\n", file_name(d, view->level.line.file), view->level.line.line);
}

static lanemask active_lanes(const struct warp *warp)
{
    return warp->current ? warp->current->mask : 0;
}

void print_focus(struct debugger *d)
{
    struct thread thread = focus_view(d).thread;
    const struct warp *warp = thread.warp;
    d->seen.id = d->launch->focus.id;
    if (!warp)
        return;
    d->seen.active = active_lanes(warp);
    print_index(d->out, "[block", warp->block->index);
    print_index(d->out, ", thread", thread_index(warp, thread.lane));
    fprintf(d->out, ": warp %u, lane %u", warp->index, thread.lane);
    if (warp->alive && !warp->current) {
        fputs("; the warp waits", d->out);
    } else if (warp->alive) {
        fputs("; active ", d->out);
        print_lanes(d->out, warp->current->mask);
    }
    fputs("]\n", d->out);
}

static bool has_focus_changed(const struct debugger *d, struct thread thread)
{
    return !same_warp(d->seen.id, d->launch->focus.id) || d->seen.id.lane != thread.lane ||
           (thread.warp && d->seen.active != active_lanes(thread.warp));
}

void print_launch(struct debugger *d)
{
    const struct grid *grid = d->launch->grid;
    fprintf(d->out, "Launch %" PRIu64 ": %s", grid->number, grid->kernel_name);
    print_index(d->out, ", grid", grid->size);
    print_index(d->out, ", block", grid->block_size);
    fputc('\n', d->out);
}

static void end_motion(struct debugger *d)
{
    d->motion = (struct motion){0};
    d->has_stopped = true;
    restart_listing(d);
    for (struct breakpoint *b = d->breakpoints, *next; b; b = next) {
        next = b->next;
        if (!b->number)
            delete_breakpoint(d, b);
    }
}

struct announcement {
    struct debugger *d;
    const struct breakpoint *breakpoint;
};

static void announce(void *context)
{
    const struct announcement *what = context;
    struct debugger *d = what->d;
    struct viewpoint view = focus_view(d);
    bool is_new_launch = d->seen.launch != d->launch->grid->number;
    d->seen.launch = d->launch->grid->number;
    if (is_new_launch)
        print_launch(d);
    if (is_new_launch || has_focus_changed(d, view.thread))
        print_focus(d);
    if (!view.level.frame)
        return;
    if (what->breakpoint)
        fprintf(d->out, "%s %u, ", breakpoint_title(what->breakpoint), what->breakpoint->number);
    if (what->breakpoint || is_new_launch || d->seen.function != view.level.scope->function ||
        d->seen.rank != rank_of(&view.level))
        print_level(d, &view);
    d->seen.function = view.level.scope->function;
    d->seen.rank = rank_of(&view.level);
    print_line(d, &view.level);
    if (d->motion.kind == MOVE_INSTRUCTION && view.level.line.file != PTX_FILE)
        print_instruction(d, view.level.pc, view.level.pc);
    if (d->motion.result.type) {
        fputs("Value returned: ", d->out);
        value_print(d->out, &view, d->motion.result, 0);
        fputc('\n', d->out);
    }
    print_displays(d);
}

static void stop(struct debugger *d, const struct breakpoint *breakpoint)
{
    if (!arena_run(&d->scratch, &d->error, announce, &(struct announcement){d, breakpoint}))
        fprintf(d->out, "%s\n", d->error.message);
    mark_shown(d, d->launch->focus.id);
    end_motion(d);
}

void stop_plainly(struct debugger *d)
{
    stop(d, NULL);
}

static void tell_of_bug(struct debugger *d, const char *text)
{
    send_output(d, DEBUG_OUTPUT);
    fprintf(d->out, "%s\n", text);
    send_output(d, DEBUG_BUG);
    d->seen.function = NULL;
}

void stop_at_hit(struct debugger *d, const struct hit *hit)
{
    struct breakpoint *breakpoint = hit->breakpoint;
    bool is_temporary = breakpoint && breakpoint->is_temporary;
    focus_on(d, hit->id, hit->top);
    if (hit->finding)
        tell_of_bug(d, hit->finding);
    if (breakpoint && hit->condition_failed) {
        send_output(d, DEBUG_OUTPUT);
        fprintf(d->out, "%s\n  in the condition of breakpoint %u\n", breakpoint->condition_error, breakpoint->number);
        send_output(d, DEBUG_ERROR);
    }
    if (breakpoint && breakpoint->kind != BREAK_AT)
        print_watch_hit(d, hit);
    stop(d, breakpoint && breakpoint->kind == BREAK_AT && breakpoint->number ? breakpoint : NULL);
    if (is_temporary)
        delete_breakpoint(d, breakpoint);
}

void stop_at_launch(struct debugger *d)
{
    struct focus *focus = &d->launch->focus;
    focus_on(d, focus->id, 0);
    stop_plainly(d);
}

void stop_at_end(struct debugger *d)
{
    struct session_launch *launch = d->launch;
    if (launch->phase == LAUNCH_AT_FINDING) {
        const struct past_finding *last = &launch->findings.items[launch->findings.count - 1];
        stop_at_hit(d, &(struct hit){.finding = last->text, .id = last->id, .top = INNERMOST_RANK});
    } else if (launch->phase == LAUNCH_FAILED) {
        tell_of_bug(d, launch->fault->message);
        focus_on(d, launch->culprit, INNERMOST_RANK);
        stop_plainly(d);
    } else {
        d->seen.launch = launch->grid->number;
        fprintf(d->out, "Launch %" PRIu64 ", of %s, has finished.\n", launch->grid->number, launch->grid->kernel_name);
        end_motion(d);
    }
}
