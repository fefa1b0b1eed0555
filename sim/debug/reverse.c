/* Going back: one replay finds the last moment of the kind that is wanted, and a second one stops there. */
#include "sim/debug/session.h"

enum { POLL_INTERVAL = 1 << 16 };

struct search {
    struct debugger *d;
    enum motion_kind kind;
    level_rank rank;
    /* The last moments so far, in a ring as long as the number of steps to take */
    struct moment {
        uint64_t time;
        struct hit hit;
    } * moments;
    uint64_t count, found;
    struct level previous; /* of the thread in focus */
    level_rank previous_rank;
};

static void note(struct search *search, uint64_t time, struct hit hit)
{
    search->moments[search->found++ % search->count] = (struct moment){time, hit};
}

/* The level at which a step would show the thread. */
static struct level level_shown(const struct search *search, struct thread thread)
{
    const struct symbols *symbols = search->d->launch->symbols;
    struct level level, shown;
    thread_level(thread, INNERMOST_RANK, &level);
    for (shown = level; rank_of(&level) > search->rank;) {
        bool is_hidden = search->kind != MOVE_STEP || !is_worth_entering(symbols, &level);
        level_go_out(symbols, &level);
        if (is_hidden)
            shown = level;
    }
    return shown;
}

static void consider_thread(struct search *search, struct thread thread, uint64_t time)
{
    if (search->kind != MOVE_STEP && thread.warp->current->frame->depth > search->rank >> 32)
        return;
    struct level level = level_shown(search, thread);
    level_rank rank = rank_of(&level);
    bool is_new = !search->previous.scope || rank != search->previous_rank ||
                  level.scope->function != search->previous.scope->function ||
                  !same_line(level.line, search->previous.line);
    search->previous = level;
    search->previous_rank = rank;
    if (search->kind == MOVE_FINISH ? rank < search->rank : is_new)
        note(search, time, (struct hit){.id = search->d->launch->focus.id, .top = rank});
}

static void consider(struct search *search, const struct warp *warp, uint64_t time)
{
    struct debugger *d = search->d;
    struct thread_id id = d->launch->focus.id;
    const struct path *path = warp->current;
    struct hit hit;
    if (search->kind == MOVE_ALL) {
        if (finding_at(d, time, &hit) ||
            (d->launch->has_breakpoint[path->pc] && hits_breakpoint(d, warp, path->mask, &hit)))
            note(search, time, hit);
    } else if (!same_warp(id, id_of(warp, 0))) {
        return;
    } else if (search->kind == MOVE_INSTRUCTION) {
        id.lane = path->mask & bit(id.lane) ? id.lane : lowest_bit(path->mask);
        note(search, time, (struct hit){.id = id, .top = INNERMOST_RANK});
    } else if (path->mask & bit(id.lane)) {
        consider_thread(search, (struct thread){warp, id.lane}, time);
    }
}

/* Returns false if it was interrupted. */
static bool scan(struct search *search, uint64_t end)
{
    struct debugger *d = search->d;
    struct history *history = &d->launch->history;
    bool watches = search->kind == MOVE_ALL && d->has_watchpoints;
    if (!history_rewind(history, &d->error))
        arena_abandon(&d->scratch);
    for (uint64_t time = 0; time < end; time++) {
        struct warp *warp = history_due(history, &d->error);
        struct hit hit;
        if (warp)
            consider(search, warp, time);
        if (warp && watches)
            watch_before(d, warp);
        if (!warp || !history_replay(history, &d->error))
            arena_abandon(&d->scratch);
        if (watches && watch_after(d, warp, &hit))
            note(search, time, hit);
        if (time % POLL_INTERVAL == 0 && d->port.interrupted(d->port.context))
            return false;
    }
    return true;
}

static void travel(struct debugger *d, uint64_t time)
{
    if (!history_seek(&d->launch->history, time, &d->error))
        arena_abandon(&d->scratch);
    d->launch->shown_count = 0;
}

static void go_to_start(struct debugger *d, uint64_t now)
{
    const struct history *history = &d->launch->history;
    uint64_t prologue = history->turn_count ? min_u64(d->launch->symbols->routines->body_pc, history->turns->count) : 0;
    travel(d, min_u64(prologue, now));
    if (history->turn_count)
        focus_on(d, (struct thread_id){history->turns->block, history->turns->warp, 0}, 0);
    fputs("This is the start of the launch.\n", d->out);
    stop_plainly(d);
}

static void go_back(struct debugger *d, enum motion_kind kind, uint64_t count)
{
    enum { MAX_STEPS_BACK = 1000000 };
    struct session_launch *launch = d->launch;
    struct viewpoint view = focus_view(d);
    struct level level;
    uint64_t now = history_now(&launch->history);
    if (count > MAX_STEPS_BACK)
        refuse(&d->scratch, "one command goes back at most %d steps", MAX_STEPS_BACK);
    bool is_alive = thread_level(view.thread, kind == MOVE_FINISH ? launch->focus.selected : launch->focus.top, &level);
    struct search search = {d, kind, is_alive ? rank_of(&level) : 0, ARENA_NEW(&d->scratch, struct moment, count),
                            .count = count};
    if (kind == MOVE_FINISH && !search.rank)
        refuse(&d->scratch, "nothing has called the kernel; 'reverse-finish' is for its functions");
    bool is_complete = scan(&search, now);
    if (!is_complete || (!search.found && kind != MOVE_ALL)) {
        travel(d, now);
        mark_shown(d, launch->focus.id);
        refuse(&d->scratch, is_complete ? "this is where the thread starts" : "interrupted; nothing has moved");
    }
    if (!search.found) {
        go_to_start(d, now);
        return;
    }
    const struct moment *moment = &search.moments[search.found > count ? search.found % count : 0];
    travel(d, moment->time);
    d->motion.kind = kind;
    stop_at_hit(d, &moment->hit);
}

void do_reverse_step(struct debugger *d, const char *arguments)
{
    go_back(d, MOVE_STEP, repeat_count(d, arguments));
}

void do_reverse_next(struct debugger *d, const char *arguments)
{
    go_back(d, MOVE_NEXT, repeat_count(d, arguments));
}

void do_reverse_stepi(struct debugger *d, const char *arguments)
{
    go_back(d, MOVE_INSTRUCTION, repeat_count(d, arguments));
}

void do_reverse_finish(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    go_back(d, MOVE_FINISH, 1);
}

void do_reverse_continue(struct debugger *d, const char *arguments)
{
    expect_no_arguments(d, arguments);
    go_back(d, MOVE_ALL, 1);
}
