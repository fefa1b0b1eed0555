/* An SM's cycles and its warps: fetching their regions, the scoreboard, and retiring them. */
#include "sim/timing/model.h"

static struct wait later_of(struct wait a, struct wait b)
{
    return b.until > a.until ? b : a;
}

static bool reaches_beyond_block(const struct model *model, uint32_t fence_pc)
{
    return modifier_of(model->machine->program->sites[fence_pc].instruction, GROUP_SCOPE) != MOD_cta;
}

/* Arithmetic finishes in order, so only a result that memory still owes can hold up another write to its register. */
static void consult_scoreboard(struct model *model, struct timed_warp *warp)
{
    const struct machine_instruction *instruction = warp->next;
    const struct wait *latest = &warp->earliest;
    for (uint32_t i = 0; i < instruction->source_count; i++) {
        const struct wait *source = &warp->scoreboard[instruction->sources[i]];
        latest = source->until > latest->until ? source : latest;
    }
    struct wait wait = *latest;
    if (instruction->guard) {
        struct wait guard = warp->scoreboard[instruction->sources[instruction->guard - 1]];
        guard.until += guard.until == NEVER ? 0 : model->config->guard_latency;
        wait = later_of(wait, guard);
    }
    for (uint32_t i = 0; i < instruction->result_count; i++)
        if (warp->scoreboard[instruction->results[i]].reason != STALL_dependency)
            wait = later_of(wait, warp->scoreboard[instruction->results[i]]);
    if (instruction->unit == UNIT_FENCE && warp->operations_in_flight &&
        (!model->config->fence_latency || reaches_beyond_block(model, instruction->pc)))
        wait = (struct wait){NEVER, instruction->pc, STALL_fence};
    if (warp->awaited.is_set && copies_hold(warp))
        wait = (struct wait){NEVER, warp->awaited.pc, STALL_memory};
    scheduler_set_wait(model, warp, wait);
}

/* Any warp of the SM may be waiting for it, through an mbarrier. */
static void complete_copy(struct model *model, const struct operation *operation)
{
    struct sm *sm = operation->warp->sm;
    copy_end(sm, &operation->copy);
    for (struct timed_warp *warp = sm->warps; warp < sm->warps + model->launch->occupancy.warps; warp++) {
        if (!warp->next || !warp->awaited.is_set || copies_hold(warp))
            continue;
        struct wait arrival = {max_u64(operation->done_at, model->now), warp->awaited.pc, STALL_memory};
        warp->earliest = later_of(warp->earliest, arrival);
        consult_scoreboard(model, warp);
    }
}

void warp_complete_operation(struct model *model, const struct operation *operation)
{
    struct timed_warp *warp = operation->warp;
    if (operation->is_copy)
        complete_copy(model, operation);
    if (warp->number != operation->warp_number)
        return;
    warp->operations_in_flight--;
    for (uint32_t i = 0; i < operation->instruction->result_count; i++)
        warp->scoreboard[operation->instruction->results[i]].until = max_u64(operation->done_at, model->now);
    if (!warp->next || warp->wait.until != NEVER)
        return;
    if (warp->wait.reason == STALL_fence)
        warp->earliest = later_of(warp->earliest, (struct wait){model->now, warp->next->pc, STALL_fence});
    consult_scoreboard(model, warp);
}

_Noreturn void stop_at_fault(struct model *model)
{
    if (model->arena.diag != &model->runner.fault)
        *model->arena.diag = model->runner.fault;
    arena_abandon(&model->arena);
}

static void execute_stretch(struct model *model, struct timed_warp *warp)
{
    const struct path *path = warp->warp->current;
    count(model, path->pc, CTR_warp_instructions, 1);
    count(model, path->pc, CTR_thread_instructions, count_lanes(path->mask));
    warp->warp->clock = model->now;
    warp->warp->block->runner = &model->runner;
    enum step step = warp_run(warp->warp, 1);
    if (step == STEP_FAULT)
        stop_at_fault(model);
    warp->block->has_woken = warp->warp->block->woken;
    /* A warp that spins becomes the youngest, or a greedy scheduler could starve the warp that it waits for. */
    if (step == STEP_SPINNING)
        warp->scheduler->age[warp->index] = ++warp->sm->next_age;
}

/* Lanes that must wait at a shuffle stop short. The rest of the region takes no time when they go on. */
void warp_enter_region(struct model *model, struct timed_warp *warp)
{
    uint32_t pc = warp->warp->current->pc, end = model->machine->sites[pc].region_end;
    warp->entered = true;
    warp->scheduler->ordered &= ~bit(warp->index);
    warp->region_lanes = warp->warp->current->mask;
    execute_stretch(model, warp);
    while (warp->warp->current && warp->warp->current->pc > pc && warp->warp->current->pc < end) {
        pc = warp->warp->current->pc;
        execute_stretch(model, warp);
    }
}

/* What such lanes have recorded has no instruction left to replay it. */
static void discard_accesses(struct model *model, struct timed_warp *warp)
{
    for (uint32_t i = 0; i < model->machine->most_accesses; i++) {
        if (warp->accesses[i].operation)
            operation_destroy(model, warp->accesses[i].operation);
        warp->accesses[i] = (struct recorded_access){0};
    }
}

static void retire(struct model *model, struct timed_warp *warp)
{
    struct sm *sm = warp->sm;
    warp->next = NULL;
    warp->number = 0;
    scheduler_set_wait(model, warp, (struct wait){NEVER, model->no_pc, STALL_idle});
    warp->scheduler->resident &= ~bit(warp->index);
    count(model, model->no_pc, CTR_resident_warp_cycles, model->now + 1 - warp->placed_at);
    if (model->watcher)
        model->watcher->warp_retired(model->watcher->context, model->now, warp->warp);
    if (--warp->block->live_warps)
        return;
    *LIST_ADD(&model->arena, model->vacancies) = (struct vacancy){model->now + 1, sm->index, warp->block};
    sm->block_count--;
    sm->active_cycles += model->now + 1 - sm->counted_until;
    sm->counted_until = model->now + 1;
}

/* Which code an unrolled loop issues depends on the turns that are left, so these are executed first. */
static struct machine_run enter_loop(struct model *model, struct timed_warp *warp, const struct machine_site *site)
{
    const struct machine_loop *loop = &model->machine->loops.items[site->loop - 1];
    uint32_t turns = 0;
    bool goes_on = true;
    for (; goes_on && turns < MAX_TURNS; turns++) {
        warp->first_access = turns * loop->accesses;
        warp_enter_region(model, warp);
        goes_on = warp->warp->current && warp->warp->current->pc == site->region_start;
    }
    warp->first_access = 0;
    struct machine_run run = loop->turns[turns - 1];
    run.count -= goes_on ? loop->exit_length : 0;
    return run;
}

/* Moves on to the region that the warp's lanes will run next. One whose PTX has all been folded away takes no time. */
void warp_fetch(struct model *model, struct timed_warp *warp)
{
    while (warp->warp->current) {
        const struct machine_site *site = &model->machine->sites[warp->warp->current->pc];
        warp->entered = false;
        if (site->count) {
            struct machine_run run =
                site->loop ? enter_loop(model, warp, site) : (struct machine_run){site->first, site->count};
            warp->next = model->machine->code.items + run.first;
            warp->end = warp->next + run.count;
            if (model->is_ordered && model->is_ordered[site->region_start])
                warp->scheduler->ordered |= bit(warp->index);
            consult_scoreboard(model, warp);
            return;
        }
        bool is_resumed = site->region_start != warp->warp->current->pc;
        warp_enter_region(model, warp);
        if (is_resumed)
            discard_accesses(model, warp);
    }
    if (block_is_deadlocked(warp->warp->block)) {
        report_deadlock(warp->warp->block, false, &model->runner.fault);
        stop_at_fault(model);
    }
    if (!warp->warp->alive) {
        retire(model, warp);
        return;
    }
    warp->next = NULL;
    scheduler_set_wait(model, warp, (struct wait){NEVER, warp->warp->paths[0].pc, STALL_barrier});
}

/* A released path may take the place of one that was fetched but has not begun. */
static void wake_from_barrier(struct model *model, struct timed_warp *running, uint32_t pc)
{
    struct block *block = running->warp->block;
    uint32_t woken = block->woken;
    block->woken = 0;
    running->block->has_woken = false;
    FOR_EACH_BIT (w, woken) {
        struct timed_warp *warp = block->warps[w].owner;
        struct wait release = {max_u64(model->now, port_free_cycle(&warp->sm->barriers)) +
                                   model->config->barrier_latency,
                               warp->next ? pc : warp->wait.pc, STALL_barrier};
        warp->earliest = later_of(warp->earliest, release);
        if (warp != running && warp->number && (!warp->next || !warp->entered))
            warp_fetch(model, warp);
    }
}

static uint64_t end_of_fence(const struct model *model, const struct timed_warp *warp)
{
    const struct config *config = model->config;
    return config->fence_latency ? max_u64(warp->fence_began + config->fence_latency, model->now + 1)
                                 : model->now + config_l2_hit_cycles(config);
}

/* What the last instruction of a region makes the next one wait for. */
static struct wait wait_after_region(const struct model *model, const struct timed_warp *warp, uint32_t pc)
{
    const struct site *site = &model->machine->program->sites[pc];
    const struct path *path = warp->warp->current;
    if (site->instruction->op == OP_nanosleep)
        return (struct wait){warp->warp->clock, pc, STALL_sleep};
    if (kind_of(site->instruction) == KIND_FENCE && reaches_beyond_block(model, pc))
        return (struct wait){end_of_fence(model, warp), pc, STALL_fence};
    if (warp->swap_rounds)
        return (struct wait){model->now + warp->swap_rounds * model->config->shared_swap_latency, pc, STALL_shared};
    if (path && warp->region_lanes & ~path->mask && kind_of(site->instruction) == KIND_BRANCH &&
        model->config->divergence_latency)
        return (struct wait){model->now + model->config->branch_latency + model->config->divergence_latency, pc,
                             STALL_branch};
    if (path && path->pc != model->machine->sites[pc].region_end)
        return (struct wait){model->now + model->config->branch_latency, pc, STALL_branch};
    if (kind_of(site->instruction) == KIND_BRANCH && model->config->untaken_latency > 1)
        return (struct wait){model->now + model->config->untaken_latency, pc, STALL_branch};
    return (struct wait){model->now + 1, pc, STALL_dependency};
}

static uint64_t jump_latency(const struct model *model, uint32_t pc)
{
    bool divides = kind_of(model->machine->program->sites[pc].instruction) == KIND_DIVIDE;
    return model->config->branch_latency + (divides ? model->config->subroutine_latency : 0);
}

void warp_advance(struct model *model, struct timed_warp *warp)
{
    uint32_t pc = warp->next->pc;
    bool jumps = warp->next->jumps;
    if (warp->next->unit == UNIT_CONTROL && kind_of(model->machine->program->sites[pc].instruction) == KIND_BARRIER)
        port_occupy(&warp->sm->barriers, model->now, model->config->barrier_interval * TICKS_PER_CYCLE);
    bool region_ends = ++warp->next == warp->end;
    warp->earliest = region_ends ? wait_after_region(model, warp, pc) : (struct wait){model->now, pc, STALL_dependency};
    if (region_ends)
        warp->swap_rounds = 0;
    warp->fence_began = warp->earliest.until;
    if (jumps)
        warp->earliest = (struct wait){model->now + jump_latency(model, pc), pc, STALL_branch};
    if (warp->block->has_woken)
        wake_from_barrier(model, warp, pc);
    if (region_ends)
        warp_fetch(model, warp);
    else
        consult_scoreboard(model, warp);
}

/* Schedulers take their turns starting after the last that won a pipe, so that none is starved of a shared one. */
static void run_cycle(struct model *model, struct sm *sm)
{
    uint32_t schedulers = model->config->schedulers;
    for (uint32_t i = 0, s = sm->last_to_share; i < schedulers; i++) {
        s = s + 1 == schedulers ? 0 : s + 1;
        if (sm->schedulers[s].wake <= model->now)
            scheduler_take_turn(model, sm, &sm->schedulers[s]);
    }
    if (sm->ldst.wake <= model->now)
        ldst_run_cycle(model, sm);
    uint64_t wake = sm->ldst.wake;
    for (uint32_t s = 0; s < schedulers; s++)
        wake = min_u64(wake, sm->schedulers[s].wake);
    sm->wake = max_u64(wake, model->now + 1);
}

static bool may_issue_in_order(const struct model *model, const struct sm *sm)
{
    for (const struct scheduler *each = sm->schedulers; each < sm->schedulers + model->config->schedulers; each++)
        FOR_EACH_BIT (warp, each->wake <= model->now ? each->ordered : 0)
            if (each->ready_at[warp] <= model->now)
                return true;
    return false;
}

static void pause_for_turn(struct model *model, struct sm *sm)
{
    sm->wake = model->now;
    sm->turn = (struct event){.at = model->now, .order = sm->index};
    queue_push(&model->paused, &sm->turn);
}

void sm_run(struct model *model, struct sm *sm, uint64_t until, bool has_turn)
{
    struct calendar *calendar = &sm->part.calendar;
    model->part = &sm->part;
    sm->model = model;
    for (; (model->now = min_u64(sm->wake, calendar->next)) < until; has_turn = false) {
        sm->last_cycle = model->now;
        model->visits++;
        if (calendar->next == model->now)
            calendar_run(calendar, model);
        if (sm->wake <= model->now) {
            if (model->is_ordered && !has_turn && may_issue_in_order(model, sm)) {
                pause_for_turn(model, sm);
                break;
            }
            run_cycle(model, sm);
        }
        if (!sm->block_count && !sm->ldst.packets_in_flight && !sm->ldst.first) {
            model->newly_busy_sms -= sm->is_busy;
            sm->is_busy = false;
            sm->wake = NEVER;
        }
    }
    model->wakes[sm->part.number] = model->now;
}
