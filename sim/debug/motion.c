/* Going forward, in the present or through the past: when to stop, and the commands that ask for it.
 * Steps follow the thread in focus. Its warp runs alone, unless it has to wait for others. */
#include <string.h>

#include "sim/debug/session.h"

enum { POLL_INTERVAL = 1 << 14 };

static void start_from(struct debugger *d, level_rank rank)
{
    struct level level;
    if (!thread_level((struct thread){d->motion.warp, d->launch->focus.id.lane}, rank, &level))
        return;
    d->motion.rank = rank_of(&level);
    d->motion.function = level.scope->function;
    d->motion.line = level.line;
}

/* Names with two underscores are the compiler's, such as what reads threadIdx.x. */
bool is_worth_entering(const struct symbols *symbols, const struct level *level)
{
    struct level caller = *level;
    if (!level_go_out(symbols, &caller))
        return true;
    return strncmp(level->scope->function->name, "__", 2) != 0 &&
           (level->line.file != PTX_FILE || caller.line.file == PTX_FILE) &&
           level->pc >= symbols->routines[level->frame->routine].body_pc;
}

/* Whether the thread, which is about to run, has gone as far as it should; and at which level. */
static bool has_arrived(const struct debugger *d, struct thread thread, level_rank *top)
{
    const struct motion *motion = &d->motion;
    struct level level, inner = {0};
    if (motion->kind != MOVE_STEP && thread.warp->current->frame->depth > motion->rank >> 32)
        return false;
    thread_level(thread, INNERMOST_RANK, &level);
    while (rank_of(&level) > motion->rank) {
        inner = level;
        level_go_out(d->launch->symbols, &level);
    }
    *top = rank_of(&level);
    if (*top < motion->rank || level.scope->function != motion->function) {
        if (motion->kind == MOVE_FINISH && *top == motion->rank)
            --*top;
        return true;
    }
    if (motion->kind == MOVE_FINISH)
        return false;
    if (!same_line(level.line, motion->line))
        return true;
    *top = inner.frame ? rank_of(&inner) : 0;
    return motion->kind == MOVE_STEP && inner.frame && is_worth_entering(d->launch->symbols, &inner);
}

static void stop_after_exit(struct debugger *d)
{
    struct warp *warp = d->motion.warp;
    fprintf(d->out, "[The %s has exited]\n", block_is_done(warp->block) ? "block" : warp->alive ? "thread" : "warp");
    for (uint32_t w = 0; w < warp->block->warp_count; w++) {
        const struct warp *other = &warp->block->warps[(warp->index + w) % warp->block->warp_count];
        if (other->alive) {
            focus_on_warp(d, other);
            break;
        }
    }
    stop_plainly(d);
}

/* After any warp's instruction, since that may have opened a barrier. */
static void follow_focus(struct debugger *d, const struct warp *moved)
{
    struct motion *motion = &d->motion;
    struct focus *focus = &d->launch->focus;
    const struct warp *warp = motion->warp;
    bool follows_thread = motion->kind >= MOVE_STEP;
    if (!(warp->alive & (follows_thread ? bit(focus->id.lane) : UINT64_MAX))) {
        stop_after_exit(d);
        return;
    }
    if (motion->kind == MOVE_INSTRUCTION && moved == warp && !--motion->count) {
        focus_on_warp(d, warp);
        stop_plainly(d);
    }
    level_rank top = 0;
    while (follows_thread && warp->current && warp->current->mask & bit(focus->id.lane) &&
           has_arrived(d, (struct thread){warp, focus->id.lane}, &top)) {
        focus_on(d, focus->id, top);
        if (!--motion->count) {
            stop_plainly(d);
            return;
        }
        start_from(d, top);
    }
}

static void check_can_move(struct debugger *d)
{
    if (d->launch->phase == LAUNCH_FAILED && !d->launch->history.past)
        refuse(&d->scratch, "the kernel cannot go on; 'reverse-step' goes back, and 'continue' lets it fail");
}

static void begin_motion(struct debugger *d, enum motion_kind kind, uint64_t count)
{
    struct session_launch *launch = d->launch;
    struct warp *warp = kind == MOVE_ALL ? NULL : find_warp(d, launch->focus.id);
    if (kind != MOVE_ALL)
        check_can_move(d);
    if (kind >= MOVE_STEP)
        living_view(d);
    if (kind != MOVE_ALL && (!warp || !warp->alive))
        refuse(&d->scratch, "the warp has exited; choose another, or 'continue'");
    d->motion = (struct motion){.kind = kind, .count = count, .warp = warp};
    if (kind < MOVE_STEP)
        return;
    start_from(d, kind == MOVE_FINISH ? launch->focus.selected : launch->focus.top);
    /* Stepping into an inlined call takes no instruction. */
    if (kind == MOVE_STEP)
        follow_focus(d, NULL);
}

/* A result is in its function's frame, which is gone after the return. */
static void note_result(struct debugger *d, const struct warp *warp)
{
    const struct path *path = warp->current;
    const struct program *program = d->launch->symbols->program;
    const struct function *function = program->routines.items[path->frame->routine].function;
    const struct datatype *type = d->motion.function->result;
    struct thread thread = {warp, d->launch->focus.id.lane};
    struct value *result = &d->motion.result;
    if (program->sites[path->pc].instruction->op != OP_ret || d->motion.rank != (uint64_t)path->frame->depth << 32 ||
        !(enabled_in(warp) & bit(thread.lane)) || function->results.count != 1 || !type ||
        type->size > sizeof result->held)
        return;
    struct place place = warp->block->grid->code->layouts[path->frame->routine].results[0];
    if (place.bank == BANK_LOCAL &&
        thread_read(warp->block->grid, thread, LOCAL_WINDOW + path->frame->local_base + place.offset, result->held,
                    type->size))
        result->type = type;
}

bool finding_at(const struct debugger *d, uint64_t time, struct hit *hit)
{
    for (uint32_t i = 0; i < d->launch->findings.count; i++) {
        const struct past_finding *finding = &d->launch->findings.items[i];
        if (finding->time == time) {
            *hit = (struct hit){.finding = finding->text, .id = finding->id, .top = INNERMOST_RANK};
            return true;
        }
    }
    return false;
}

static bool stops_for(struct debugger *d, const struct hit *hit)
{
    struct breakpoint *breakpoint = hit->breakpoint;
    if (breakpoint && !hit->condition_failed) {
        if (++breakpoint->hits <= breakpoint->hits_to_ignore)
            return false;
        breakpoint->hits_to_ignore = 0;
    }
    stop_at_hit(d, hit);
    return true;
}

/* While one warp or thread is being stepped, the others pass their breakpoints. */
static bool stops_before(struct debugger *d, const struct warp *warp)
{
    const struct session_launch *launch = d->launch;
    struct hit hit;
    if (++d->polls % POLL_INTERVAL == 0 && d->port.interrupted(d->port.context)) {
        fputs("\nInterrupted.\n", d->out);
        focus_on_warp(d, warp);
        stop_plainly(d);
        return true;
    }
    if (launch->shown_count && take_shown(d, warp))
        return false;
    if (launch->history.past && finding_at(d, history_now(&launch->history), &hit))
        return stops_for(d, &hit);
    if (!launch->has_breakpoint[warp->current->pc] || (d->motion.warp && d->motion.warp != warp))
        return false;
    lanemask lanes = warp->current->mask & (d->motion.kind >= MOVE_STEP ? bit(launch->focus.id.lane) : UINT64_MAX);
    return hits_breakpoint(d, warp, lanes, &hit) && stops_for(d, &hit);
}

static void stop_for_error(struct debugger *d)
{
    fprintf(d->out, "%s\n", d->error.message);
    send_output(d, DEBUG_ERROR);
    stop_plainly(d);
}

static enum step execute_now(struct debugger *d, struct warp *warp)
{
    struct session_launch *launch = d->launch;
    launch->running = warp;
    enum step step = execute_one(warp);
    if (step == STEP_FAULT)
        return step;
    launch->running = NULL;
    history_record(&launch->history, warp);
    /* It may have been shown on the way, at a finding. */
    if (launch->shown_count)
        take_shown(d, warp);
    return step;
}

enum step advance_warp(struct debugger *d, struct warp *warp)
{
    struct history *history = &d->launch->history;
    struct hit hit;
    enum step step = STEP_RAN;
    if (stops_before(d, warp))
        return step;
    if (d->motion.kind == MOVE_FINISH && warp == d->motion.warp)
        note_result(d, warp);
    if (d->has_watchpoints)
        watch_before(d, warp);
    if (!history->past) {
        step = execute_now(d, warp);
    } else if (!history_replay(history, &d->error)) {
        stop_for_error(d);
        return step;
    }
    if (step == STEP_FAULT || d->has_quit || (d->has_watchpoints && watch_after(d, warp, &hit) && stops_for(d, &hit)))
        return step;
    if (d->motion.warp)
        follow_focus(d, warp);
    return step;
}

static void reach_present(struct debugger *d)
{
    struct session_launch *launch = d->launch;
    history_return(&launch->history);
    if (d->motion.warp)
        d->motion.warp = find_warp(d, launch->focus.id);
    if (d->motion.kind != MOVE_NOT && launch->phase != LAUNCH_RUNNING)
        stop_at_end(d);
}

void advance_past(struct debugger *d)
{
    struct history *history = &d->launch->history;
    while (history->past && d->motion.kind != MOVE_NOT && history->past->time < history->time) {
        struct warp *warp = history_due(history, &d->error);
        if (warp)
            advance_warp(d, warp);
        else
            stop_for_error(d);
    }
    if (history->past && history->past->time == history->time)
        reach_present(d);
}

void do_run(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    if (!history_rewind(&d->launch->history, &d->error))
        arena_abandon(&d->scratch);
    d->launch->shown_count = 0;
    begin_motion(d, MOVE_ALL, 1);
}

void do_continue(struct debugger *d, const char *arguments)
{
    bool is_for_warp = take_keyword(&arguments, "warp");
    expect_no_arguments(d, arguments);
    begin_motion(d, is_for_warp ? MOVE_WARP : MOVE_ALL, 1);
}

void do_step(struct debugger *d, const char *arguments)
{
    begin_motion(d, MOVE_STEP, repeat_count(d, arguments));
}

void do_next(struct debugger *d, const char *arguments)
{
    begin_motion(d, MOVE_NEXT, repeat_count(d, arguments));
}

void do_stepi(struct debugger *d, const char *arguments)
{
    begin_motion(d, MOVE_INSTRUCTION, repeat_count(d, arguments));
}

void do_finish(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    begin_motion(d, MOVE_FINISH, 1);
}

void do_until(struct debugger *d, const char *arguments)
{
    living_view(d);
    check_can_move(d);
    add_until_breakpoint(d, arguments);
    begin_motion(d, MOVE_WARP, 1);
}
