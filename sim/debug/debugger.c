/* The pilot: follows launches, and holds the conversation whenever one has stopped. */
#include <stdlib.h>
#include <string.h>

#include "sim/check/check.h"
#include "sim/debug/session.h"

void send_output(struct debugger *d, enum debug_message kind)
{
    if (ftell(d->out) <= 0)
        return;
    fputc('\0', d->out);
    if (fflush(d->out) == 0 && !d->has_quit && !d->port.exchange(d->port.context, kind, d->out_text))
        d->has_quit = true;
    rewind(d->out);
}

static void take_command(struct debugger *d)
{
    send_output(d, DEBUG_OUTPUT);
    /* Ctrl-C that came too late to stop anything is not meant for what runs next. */
    d->port.interrupted(d->port.context);
    const char *line = d->has_quit ? NULL : d->port.exchange(d->port.context, DEBUG_PROMPT, "");
    if (line)
        run_command_line(d, line);
    else
        d->has_quit = true;
}

/* Until the present is to move on. */
static void converse(struct debugger *d)
{
    while (!d->has_quit && (d->motion.kind == MOVE_NOT || d->launch->history.past)) {
        if (d->motion.kind == MOVE_NOT)
            take_command(d);
        else
            advance_past(d);
    }
    send_output(d, DEBUG_OUTPUT);
}

static void lay_out_launch(void *context)
{
    struct session_launch *launch = context;
    launch->has_breakpoint = ARENA_NEW(&launch->arena, bool, launch->grid->code->program->size);
}

/* Steps end with their launch; what goes on from there is a plain run. */
static void switch_launch(struct debugger *d, struct session_launch *launch)
{
    d->launch = launch;
    d->motion = (struct motion){.kind = MOVE_ALL};
    if (launch)
        place_breakpoints(d);
}

static bool begin_launch(struct debugger *d, struct warp *first)
{
    const struct grid *grid = first->block->grid;
    struct diag *diag = &first->block->runner->fault;
    struct session_launch *launch = calloc(1, sizeof *launch);
    if (!launch) {
        diag_no_memory(diag);
        return false;
    }
    *launch = (struct session_launch){d->launch, grid, .symbols = symbols_of(grid->code->program, diag)};
    if (!launch->symbols || !arena_run(&launch->arena, diag, lay_out_launch, launch)) {
        free(launch);
        return false;
    }
    history_begin(&launch->history, grid);
    switch_launch(d, launch);
    focus_on(d, id_of(first, 0), INNERMOST_RANK);
    return true;
}

static bool catches(const struct debugger *d, enum breakpoint_kind kind)
{
    for (struct breakpoint *b = d->breakpoints; b; b = b->next) {
        if (b->kind == kind && !b->is_disabled && ++b->hits > b->hits_to_ignore) {
            b->hits_to_ignore = 0;
            return true;
        }
    }
    return false;
}

static enum step abandon(struct warp *warp)
{
    struct diag *fault = &warp->block->runner->fault;
    *fault = (struct diag){.kind = DIAG_INTERRUPTED};
    diag_append(fault, "Kernel %.200s was left unfinished.", warp->block->grid->kernel_name);
    return STEP_FAULT;
}

/* So that the kernel's parameters can be seen at its first stop. */
static enum step pass_prologue(struct debugger *d, struct warp *warp)
{
    while (warp->current && warp->current->pc < d->launch->symbols->routines->body_pc && d->motion.kind == MOVE_ALL)
        if (advance_warp(d, warp) == STEP_FAULT)
            return STEP_FAULT;
    if (d->motion.kind == MOVE_ALL)
        stop_at_launch(d);
    return STEP_RAN;
}

/* A warp that is being stepped goes before the one that is due, and so does its block while it waits at a barrier. */
static struct warp *choose_warp(struct debugger *d, struct warp *due)
{
    struct motion *motion = &d->motion;
    motion->gives_way &= motion->warp != due;
    if (!motion->warp || motion->gives_way)
        return due;
    struct block *block = motion->warp->block;
    struct warp *warp = motion->warp;
    for (uint32_t w = 0; !warp->current && w < block->warp_count; w++)
        warp = &block->warps[w];
    return warp->current ? warp : due;
}

static enum step run_warp(void *context, struct worker *worker, struct warp *due, uint64_t budget)
{
    struct debugger *d = context;
    bool is_new = !d->launch || d->launch->grid != due->block->grid;
    if (d->has_quit)
        return abandon(due);
    if (is_new && !begin_launch(d, due))
        return STEP_FAULT;
    d->launch->worker = worker;
    if (is_new && (!d->has_stopped || catches(d, CATCH_LAUNCH)) && pass_prologue(d, due) == STEP_FAULT)
        return STEP_FAULT;
    for (; budget; budget--) {
        if (d->motion.kind == MOVE_NOT)
            converse(d);
        if (d->has_quit)
            return abandon(due);
        struct warp *warp = choose_warp(d, due);
        if (!warp->current)
            break;
        enum step step = advance_warp(d, warp);
        d->motion.gives_way |= step == STEP_SPINNING;
        if (step == STEP_FAULT || (step == STEP_SPINNING && warp == due && d->motion.kind != MOVE_NOT))
            return step;
    }
    if (d->motion.kind == MOVE_NOT)
        converse(d);
    return d->has_quit ? abandon(due) : STEP_RAN;
}

/* Nobody in particular is to blame for a deadlock. */
static struct thread_id find_culprit(const struct session_launch *launch)
{
    if (launch->running)
        return id_of(launch->running, launch->running->block->runner->fault_lane);
    for (const struct block *block = worker_blocks(launch->worker); block; block = block->next)
        for (const struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
            if (warp->alive)
                return id_of(warp, lowest_bit((warp->current ? warp->current : warp->paths)->mask));
    return launch->focus.id;
}

static void launch_ended(void *context, struct worker *worker, const struct diag *fault)
{
    struct debugger *d = context;
    struct session_launch *launch = d->launch;
    if (!launch || launch->worker != worker)
        return;
    launch->phase = fault ? LAUNCH_FAILED : LAUNCH_FINISHED;
    launch->fault = fault;
    launch->culprit = find_culprit(launch);
    if (!d->has_quit && (fault || catches(d, CATCH_END))) {
        stop_at_end(d);
        converse(d);
    }
    for (struct block *block = worker_blocks(worker); block; block = block->next)
        forget_marks(block);
    for (struct breakpoint *b = d->breakpoints, *next; b; b = next) {
        next = b->next;
        if (b->watch.launch == launch->grid->number)
            delete_breakpoint(d, b);
    }
    switch_launch(d, launch->outer);
    history_release(&launch->history);
    sources_free(&launch->sources);
    arena_free(&launch->arena);
    free(launch);
}

struct finding_job {
    struct session_launch *launch;
    const struct finding *finding;
};

static void keep_finding(void *context)
{
    const struct finding_job *job = context;
    struct session_launch *launch = job->launch;
    struct past_finding kept = {launch->history.time, id_of(job->finding->warp, job->finding->lane),
                                arena_text(&launch->arena, job->finding->text, strlen(job->finding->text))};
    *LIST_ADD(&launch->arena, launch->findings) = kept;
}

void debugger_found(void *debugger, const struct finding *finding)
{
    struct debugger *d = debugger;
    struct session_launch *launch = d->launch;
    if (!finding->is_error || d->has_quit)
        return;
    if (!launch || !launch->running || !finding->warp ||
        !arena_run(&launch->arena, &d->error, keep_finding, &(struct finding_job){launch, finding})) {
        fprintf(d->out, "%s\n", finding->text);
        send_output(d, DEBUG_BUG);
        return;
    }
    launch->phase = LAUNCH_AT_FINDING;
    stop_at_end(d);
    converse(d);
    launch->phase = LAUNCH_RUNNING;
    /* A replay has used the watchpoints meanwhile, and there may be new ones. */
    watch_before(d, launch->running);
}

struct debugger *debugger_create(struct device *device, const struct debug_port *port, struct diag *diag)
{
    struct debugger *d = calloc(1, sizeof *d);
    if (!d || !(d->out = open_memstream(&d->out_text, &d->out_size))) {
        free(d);
        diag_no_memory(diag);
        return NULL;
    }
    d->port = *port;
    d->pilot = (struct pilot){d, run_warp, launch_ended};
    struct device_options *options = device_options(device);
    options->functional = true;
    options->threads = 1;
    options->pilot = &d->pilot;
    return d;
}

void debugger_destroy(struct debugger *d)
{
    if (!d)
        return;
    while (d->breakpoints)
        delete_breakpoint(d, d->breakpoints);
    forget_displays(d, 0);
    arena_free(&d->scratch);
    fclose(d->out);
    free(d->out_text);
    free(d);
}
