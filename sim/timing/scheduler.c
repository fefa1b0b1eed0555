/* A warp scheduler's turn. Every one of its cycles is charged to one reason and one instruction: a cycle in which
 * warps were ready goes to what blocked them, and any other idle cycle to what held up the warp that issued next. */
#include <assert.h>

#include "sim/timing/model.h"

static uint32_t pipe_count(const struct config *config, uint32_t pipe)
{
    if (pipe == PIPE_SCALAR && !config->scalar_unit)
        return config->schedulers;
    return pipe < ARITHMETIC_PIPES ? min_u64(config->pipes[pipe], config->schedulers) : 1;
}

void units_configure(struct model *model)
{
    const struct config *config = model->config;
    for (uint32_t u = 0; u < ARITHMETIC_UNITS; u++) {
        const struct unit_config *unit = &config->units[u];
        uint64_t ticks = config->warp_size * pipe_count(config, unit->pipe) * TICKS_PER_CYCLE /
                         (unit->lanes * config->alu_clock_ratio);
        model->units[u] =
            (struct unit_timing){unit->pipe, pipe_count(config, unit->pipe) < config->schedulers, ticks, unit->latency};
    }
    model->units[UNIT_SCALAR] =
        (struct unit_timing){PIPE_SCALAR, config->scalar_unit, TICKS_PER_CYCLE, config->scalar_latency};
    model->units[UNIT_MEMORY] = model->units[UNIT_SHUFFLE] = (struct unit_timing){PIPE_LDST, true, 0, 0};
    model->units[UNIT_CONSTANT] = (struct unit_timing){PIPE_CONSTANT, true, 0, 0};
    model->units[UNIT_CONTROL] = model->units[UNIT_FENCE] = (struct unit_timing){PIPE_CONTROL, false, 0, 1};
}

void scheduler_create(struct model *model, struct sm *sm, uint32_t index)
{
    struct scheduler *scheduler = &sm->schedulers[index];
    scheduler->index = index;
    scheduler->wake = scheduler->next_ready = NEVER;
    scheduler->policy_state = plugin_start(&model->launch->plugins->scheduler,
                                           setup_for_launch(&model->arena, model->launch->grid, sm->index, index));
    for (uint32_t pipe = 0; pipe < PIPE_KINDS; pipe++)
        scheduler->pipes[pipe] = &sm->pipes[pipe][index * pipe_count(model->config, pipe) / model->config->schedulers];
}

uint64_t pipe_busy_cycles(const struct model *model, enum pipe pipe)
{
    uint64_t ticks = 0, copies = pipe_count(model->config, pipe);
    assert(model->config->sm_count);
    for (uint32_t i = 0; i < model->config->sm_count; i++)
        for (uint32_t copy = 0; model->sms[i] && copy < copies; copy++)
            ticks += model->sms[i]->pipes[pipe][copy].port.busy / copies;
    return ticks / TICKS_PER_CYCLE / model->config->sm_count;
}

static inline void charge(struct model *model, const struct sm *sm, struct scheduler *scheduler, uint64_t until,
                          enum stall reason, uint32_t pc)
{
    uint64_t from = scheduler->charged_until;
    if (until <= from)
        return;
    model->tallies[pc].stalls[reason] += until - from;
    scheduler->charged_until = until;
    if (model->watcher)
        model->watcher->charged(model->watcher->context, sm->index, scheduler->index, from, until - from, reason, pc);
}

void scheduler_settle(struct model *model, const struct sm *sm, struct scheduler *scheduler, uint64_t until)
{
    struct wait wait = {0, model->no_pc, STALL_idle};
    if (scheduler->blocker.until)
        wait = scheduler->blocker;
    else if (scheduler->resident)
        wait = scheduler->warps[lowest_bit(scheduler->resident)]->wait;
    charge(model, sm, scheduler, until, wait.reason, wait.pc);
}

void scheduler_set_wait(struct model *model, struct timed_warp *warp, struct wait wait)
{
    struct scheduler *scheduler = warp->scheduler;
    uint64_t own = bit(warp->index);
    bool is_long = wait.reason == STALL_memory || wait.reason == STALL_barrier;
    warp->wait = wait;
    scheduler->ready &= ~own;
    scheduler->wants[scheduler->wanted[warp->index]] &= ~own;
    if (warp->next)
        scheduler->wants[scheduler->wanted[warp->index] = model->units[warp->next->unit].pipe] |= own;
    scheduler->long_wait = is_long ? scheduler->long_wait | own : scheduler->long_wait & ~own;
    scheduler->due = wait.until != NEVER ? scheduler->due | own : scheduler->due & ~own;
    scheduler->ready_at[warp->index] = wait.until;
    scheduler->next_ready = min_u64(scheduler->next_ready, wait.until);
    scheduler->wake = min_u64(scheduler->wake, wait.until);
    wake_sm(warp->sm, wait.until);
}

static void find_ready_warps(struct scheduler *scheduler, uint64_t now)
{
    uint64_t ready = 0, next_ready = NEVER;
    FOR_EACH_BIT (warp, scheduler->due) {
        uint64_t at = scheduler->ready_at[warp];
        ready |= (uint64_t)(at <= now) << warp;
        next_ready = min_u64(next_ready, at <= now ? NEVER : at);
    }
    scheduler->ready |= ready;
    scheduler->due &= ~ready;
    scheduler->long_wait &= ~ready;
    scheduler->next_ready = next_ready;
}

/* Until when nothing can issue to the pipe; NEVER if that is up to the load/store unit. */
static inline struct wait pipe_wait(const struct model *model, const struct sm *sm, const struct scheduler *scheduler,
                                    uint32_t pipe)
{
    if (pipe != PIPE_LDST) {
        const struct pipe_state *state = scheduler->pipes[pipe];
        return (struct wait){port_free_cycle(&state->port), state->last_pc,
                             pipe == PIPE_CONSTANT ? STALL_constant : STALL_pipe};
    }
    const struct operation *head = sm->ldst.first;
    if (sm->ldst.length < model->config->ldst_queue)
        return (struct wait){0};
    return (struct wait){NEVER, head->instruction->pc, head->requests.count ? STALL_memory_queue : STALL_shared_queue};
}

/* What stops every instruction, whatever its pipe. */
static inline bool is_held_up(const struct model *model, const struct sm *sm, const struct scheduler *scheduler)
{
    return max_u64(sm->fp64_issue.until, scheduler->collector_free_at[scheduler->next_collector]) > model->now;
}

/* The ready warps that can issue. */
static uint64_t find_eligible(const struct model *model, const struct sm *sm, const struct scheduler *scheduler)
{
    uint64_t eligible = scheduler->ready, end = (model->now + 1) * TICKS_PER_CYCLE;
    if (is_held_up(model, sm, scheduler))
        return 0;
    for (uint64_t left = eligible; left;) {
        uint32_t pipe = scheduler->wanted[lowest_bit(left)];
        bool is_busy = pipe == PIPE_LDST ? sm->ldst.length >= model->config->ldst_queue
                                         : scheduler->pipes[pipe]->port.free_at >= end;
        eligible &= ~(scheduler->wants[pipe] & -(uint64_t)is_busy);
        left &= ~scheduler->wants[pipe];
    }
    return eligible;
}

/* When none can: of the waits in their way, the one that ends first. */
static struct wait find_blocker(const struct model *model, const struct sm *sm, const struct scheduler *scheduler)
{
    if (sm->fp64_issue.until > model->now)
        return sm->fp64_issue;
    if (is_held_up(model, sm, scheduler))
        return (struct wait){scheduler->collector_free_at[scheduler->next_collector],
                             scheduler->warps[lowest_bit(scheduler->ready)]->next->pc, STALL_registers};
    struct wait blocker = {0};
    for (uint64_t left = scheduler->ready; left;) {
        uint32_t pipe = scheduler->wanted[lowest_bit(left)];
        struct wait wait = pipe_wait(model, sm, scheduler, pipe);
        if (!blocker.until || wait.until < blocker.until)
            blocker = wait;
        left &= ~scheduler->wants[pipe];
    }
    return blocker;
}

/* It has the banks to itself and reads them in one cycle, so no later instruction can tell that it was there. */
static bool reads_at_once(const struct model *model, const struct scheduler *scheduler,
                          const struct machine_instruction *instruction)
{
    const struct config *config = model->config;
    return config->issue_warps + config->dual_issue == 1 && scheduler->collectors_idle_at <= model->now &&
           instruction->bank_read_count <= config->register_ports + (instruction->banks[0] != instruction->banks[1]);
}

/* A collector holds the instruction until each bank has had a port free for it. Returns the cycles that this adds. */
static uint32_t collect_operands(const struct model *model, struct scheduler *scheduler,
                                 const struct machine_instruction *instruction)
{
    uint64_t ports = model->config->register_ports, first_read = model->now * ports, last_read = first_read;
    for (uint32_t i = 0; i < instruction->bank_read_count; i++) {
        uint64_t *bank = &scheduler->bank_free_at[instruction->banks[i]];
        *bank = max_u64(*bank, first_read) + 1;
        last_read = max_u64(last_read, *bank - 1);
    }
    uint32_t delay = 0;
    while (first_read + (delay + 1) * ports <= last_read)
        delay++;
    scheduler->collector_free_at[scheduler->next_collector] = model->now + delay + 1;
    scheduler->collectors_idle_at = max_u64(scheduler->collectors_idle_at, model->now + delay + 1);
    if (++scheduler->next_collector == model->config->register_collectors)
        scheduler->next_collector = 0;
    return delay;
}

static void reserve_results(struct timed_warp *warp, uint64_t until, enum stall reason)
{
    for (uint32_t i = 0; i < warp->next->result_count; i++)
        warp->scoreboard[warp->next->results[i]] = (struct wait){until, warp->next->pc, reason};
}

/* One that every lane has skipped has no work, but still takes a pass through its unit. */
static struct operation *take_access(struct model *model, struct timed_warp *warp)
{
    if (warp->next->spill_words)
        return spill_operation(model, warp);
    struct recorded_access recorded = warp->accesses[warp->next->access];
    warp->accesses[warp->next->access] = (struct recorded_access){0};
    if (recorded.operation)
        return recorded.operation;
    struct operation *operation = operation_create(model);
    operation->shared_passes = recorded.shared_passes;
    operation->shared_conflicts = recorded.shared_conflicts;
    return operation;
}

/* A shuffle crosses the shared-memory banks' crossbar, one pass for each 32 lanes. */
static void start_operation(struct model *model, struct timed_warp *warp)
{
    const struct machine_instruction *instruction = warp->next;
    struct operation *operation =
        instruction->unit == UNIT_SHUFFLE ? operation_create(model) : take_access(model, warp);
    if (instruction->unit == UNIT_SHUFFLE)
        operation->shared_passes = warp->warp->half_count;
    if (instruction->unit == UNIT_MEMORY && !operation->shared_passes && !operation->requests.count)
        operation->shared_passes = 1;
    operation->warp = warp;
    operation->warp_number = warp->number;
    operation->instruction = instruction;
    warp->operations_in_flight++;
    if (instruction->unit == UNIT_CONSTANT)
        port_occupy(&warp->scheduler->pipes[PIPE_CONSTANT]->port, model->now,
                    operation->requests.count * model->config->constant_interval * TICKS_PER_CYCLE);
    reserve_results(warp, NEVER,
                    instruction->unit == UNIT_CONSTANT ? STALL_constant
                    : operation->requests.count        ? STALL_memory
                                                       : STALL_shared);
    ldst_accept(model, warp->sm, operation);
}

static void issue(struct model *model, struct sm *sm, struct timed_warp *warp, bool is_second)
{
    const struct machine_instruction *instruction = warp->next;
    const struct unit_timing *unit = &model->units[instruction->unit];
    struct scheduler *scheduler = warp->scheduler;
    struct wait waited = warp->wait;
    uint64_t *counters = model->tallies[instruction->pc].counters;
    if (!warp->entered)
        warp_enter_region(model, warp);
    uint32_t delay = reads_at_once(model, scheduler, instruction) ? 0 : collect_operands(model, scheduler, instruction);
    warp->issued++;
    counters[CTR_machine_instructions]++;
    counters[CTR_register_conflicts] += delay;
    counters[CTR_dual_issues] += is_second;
    counters[CTR_scalar_instructions] += instruction->unit == UNIT_SCALAR;
    scheduler->pipes[unit->pipe]->last_pc = instruction->pc;
    if (unit->pipe == PIPE_LDST || unit->pipe == PIPE_CONSTANT) {
        start_operation(model, warp);
    } else {
        port_occupy(&scheduler->pipes[unit->pipe]->port, model->now,
                    (uint64_t)unit->ticks * (1 + instruction->repeats));
        uint32_t passes = instruction->unit == UNIT_MULTIPLY ? 1 + instruction->repeats : 1;
        reserve_results(warp, model->now + delay + passes * unit->latency, STALL_dependency);
    }
    if (unit->pipe == PIPE_LDST || (unit->is_shared && sm->ldst.length < model->config->ldst_queue))
        sm->last_to_share = scheduler->index;
    if (instruction->unit == UNIT_FP64 && model->config->fp64_blocks_issue)
        sm->fp64_issue = (struct wait){model->now + 1, instruction->pc, STALL_pipe};
    if (model->watcher)
        model->watcher->issued(model->watcher->context,
                               &(struct issue_event){model->now, waited.until, waited.reason, sm->index,
                                                     scheduler->index, warp->warp, instruction, delay, is_second,
                                                     waited.pc});
    warp_advance(model, warp);
}

struct issue_event timing_next_issue(const struct warp *warp)
{
    const struct timed_warp *timed = warp->owner;
    return (struct issue_event){.ready_at = timed->wait.until,
                                .reason = timed->wait.reason,
                                .sm = timed->sm->index,
                                .scheduler = timed->scheduler->index,
                                .warp = warp,
                                .instruction = timed->next,
                                .blamed_pc = timed->wait.pc};
}

/* The two are neighbours in one region, independent, and not both for the load/store unit. */
static bool can_issue_second(const struct model *model, const struct sm *sm, const struct timed_warp *warp,
                             uint32_t first_pipe)
{
    const struct scheduler *scheduler = warp->scheduler;
    uint32_t pipe = scheduler->wanted[warp->index];
    return warp->next && warp->entered && warp->wait.until <= model->now &&
           (pipe != PIPE_LDST || first_pipe != PIPE_LDST) &&
           scheduler->collector_free_at[scheduler->next_collector] <= model->now &&
           sm->fp64_issue.until <= model->now && pipe_wait(model, sm, scheduler, pipe).until <= model->now;
}

/* Returns whether anything issued; if not, the scheduler's blocker says why, unless its policy declined. */
static bool issue_from_ready_warps(struct model *model, struct sm *sm, struct scheduler *scheduler)
{
    const struct config *config = model->config;
    uint32_t issued = 0;
    for (uint64_t for_used_pipes = 0; issued < config->issue_warps && scheduler->ready; issued++) {
        uint64_t eligible = find_eligible(model, sm, scheduler) & ~for_used_pipes;
        if (!eligible) {
            if (!issued) {
                const struct wait *waited = &scheduler->warps[lowest_bit(scheduler->ready)]->wait;
                charge(model, sm, scheduler, model->now, waited->reason, waited->pc);
                scheduler->blocker = find_blocker(model, sm, scheduler);
            }
            break;
        }
        uint32_t chosen = choose_warp(model, sm, scheduler, eligible);
        if (chosen == SIMTLAB_NONE)
            break;
        struct timed_warp *warp = scheduler->warps[chosen];
        uint32_t pipe = scheduler->wanted[chosen];
        charge(model, sm, scheduler, model->now, warp->wait.reason, warp->wait.pc);
        charge(model, sm, scheduler, model->now + config->issue_interval, STALL_issued, warp->next->pc);
        for_used_pipes |= scheduler->wants[pipe];
        issue(model, sm, warp, false);
        if (config->dual_issue && can_issue_second(model, sm, warp, pipe))
            issue(model, sm, warp, true);
    }
    return issued;
}

void scheduler_take_turn(struct model *model, struct sm *sm, struct scheduler *scheduler)
{
    uint64_t now = model->now, interval = model->config->issue_interval;
    uint64_t until_turn = interval > 1 ? (scheduler->index + interval - now % interval) % interval : 0;
    if (until_turn || scheduler->charged_until > now) {
        scheduler->wake = until_turn ? now + until_turn : scheduler->charged_until;
        return;
    }
    if (scheduler->blocker.until)
        charge(model, sm, scheduler, now, scheduler->blocker.reason, scheduler->blocker.pc);
    scheduler->blocker.until = 0;
    if (scheduler->next_ready <= now)
        find_ready_warps(scheduler, now);
    uint64_t wake = NEVER;
    if (scheduler->ready)
        wake = !issue_from_ready_warps(model, sm, scheduler) ? scheduler->blocker.until
               : scheduler->ready                            ? now
                                                             : NEVER;
    scheduler->wake = max_u64(min_u64(wake, scheduler->next_ready), now + interval);
}
