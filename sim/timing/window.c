/* Runs every part through one window, on the launching thread or with the crew. */
#include <string.h>

#include "sim/timing/chip.h"

/* In visits, each of which takes some tenths of a microsecond. */
enum {
    THREAD_START = 1 << 10, /* pays for starting a thread */
    BUSY_WINDOW = 1 << 7,   /* pays for meeting */
};

enum { MANY_SMS = 24 }; /* outgrow the caches of a host's core */

static void add_model(struct chip *chip, struct model *model)
{
    model->fault_order = NEVER;
    chip->models[chip->model_count++] = model;
}

void windows_configure(struct chip *chip)
{
    const struct config *config = chip->model.config;
    uint64_t length = min_u64(config->link_latency + config->l2_latency / 2, config->block_latency);
    chip->window.length = chip->is_in_lock_step ? 1 : length;
    chip->window.lag = chip->window.length - min_u64(chip->window.length, config->link_latency);
    chip->model.prefetches =
        !chip->is_in_lock_step && min_u64(config->sm_count, dim3_volume(chip->model.launch->grid->size)) >= MANY_SMS;
    chip->turns.next = chip->mailboxes.first_request = chip->mailboxes.first_reply = NEVER;
    chip->models = ARENA_NEW(&chip->model.arena, struct model *, chip->threads);
    add_model(chip, &chip->model);
}

static uint64_t earliest(const uint64_t *wakes, uint32_t count, uint64_t first)
{
    for (uint32_t i = 0; i < count; i++)
        first = min_u64(first, wakes[i]);
    return first;
}

bool window_open(struct chip *chip)
{
    const struct model *model = &chip->model;
    struct window *window = &chip->window;
    uint64_t for_partitions = earliest(model->wakes, model->partitions, chip->mailboxes.first_request);
    uint64_t start = earliest(model->wakes + model->partitions, chip->sms_in_use, chip->mailboxes.first_reply);
    start = min_u64(min_u64(start, next_placement(chip)), min_u64(for_partitions, NEVER - window->lag) + window->lag);
    if (start == NEVER)
        return false;
    window->start = max_u64(start, window->end);
    window->end = window->start + window->length;
    return true;
}

/* The other parts have pushed this one out of the host's caches. Misses that are asked for together overlap. */
static void prefetch(const struct model *model, const struct part *part, uint64_t until)
{
    const struct event *events[MAX_FORESEEN];
    uint32_t count = model->prefetches ? calendar_foresee(&part->calendar, until, events) : 0;
    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(events[i]->next);
        if (part->number < model->partitions)
            l2_prefetch(model, events[i]);
        else
            ldst_prefetch(model, model->sms[part->number - model->partitions], events[i]);
    }
}

/* One that holds no request has only write-backs to do. Those count up to the launch's end, which may lie anywhere in
 * this window, so they wait for the next. */
static void run_partition(struct model *model, const struct window *window, struct part *part)
{
    model->part = part;
    prefetch(model, part, window->end - window->lag);
    for (; (model->now = part->calendar.next) < window->end - window->lag; model->visits++) {
        if (!part->requests_held && model->now > window->start)
            break;
        calendar_run(&part->calendar, model);
    }
    model->wakes[part->number] = model->now;
}

struct visit {
    struct model *model;
    struct sm *sm;
    uint64_t until;
    bool has_turn;
};

static void run_sm_job(void *context)
{
    const struct visit *visit = context;
    sm_run(visit->model, visit->sm, visit->until, visit->has_turn);
}

/* Of several faults, the first in the chip's order is kept. */
static void run_sm(struct model *model, struct sm *sm, uint64_t until, bool has_turn)
{
    struct visit visit = {model, sm, until, has_turn};
    if (!has_turn)
        prefetch(model, &sm->part, until);
    if (arena_run(&model->arena, &model->runner.fault, run_sm_job, &visit))
        return;
    if (order_of(model->now, sm->index) < model->fault_order) {
        model->fault_order = order_of(model->now, sm->index);
        model->fault = model->runner.fault;
    }
}

struct collection {
    struct model *model;
    struct chip *chip;
    uint32_t part;
};

static void run_shared_part(void *context)
{
    const struct collection *task = context;
    struct model *model = task->model;
    const struct window *window = &task->chip->window;
    collect_mail(model, &task->chip->mailboxes, task->part);
    if (model->wakes[task->part] >= window->end)
        return;
    if (task->part < model->partitions)
        run_partition(model, window, model->parts[task->part]);
    else
        run_sm(model, model->sms[task->part - model->partitions], window->end, false);
}

static void run_task(void *context, uint32_t member, uint32_t part)
{
    struct chip *chip = context;
    struct model *model = chip->models[member];
    if (!arena_run(&model->arena, &model->fault, run_shared_part, &(struct collection){model, chip, part}))
        model->fault_order = 0;
}

static void hire_crew(struct chip *chip, uint32_t members)
{
    struct model *leader = &chip->model;
    struct mailboxes *mailboxes = &chip->mailboxes;
    while (chip->model_count < members) {
        struct model *model = ARENA_NEW(&leader->arena, struct model, 1);
        memcpy(model, leader, offsetof(struct model, arena));
        model->tallies = ARENA_NEW(&leader->arena, struct tally, model->no_pc + 1);
        model->runner.further_accesses = ARENA_NEW(&leader->arena, struct access, MAX_FURTHER_ACCESSES);
        add_model(chip, model);
    }
    mailboxes->senders = members;
    mailboxes->stride = round_up(leader->partitions + leader->config->sm_count, HOST_LINE / sizeof(struct event *));
    mailboxes->delivered = ARENA_NEW(&leader->arena, struct event *, members * mailboxes->stride);
    mailboxes->posted = ARENA_NEW(&leader->arena, struct event *, members * mailboxes->stride);
    chip->crew = crew_create(members, run_task, chip);
    if (!chip->crew)
        chip->threads = 1;
}

static bool is_worth_sharing(struct chip *chip)
{
    uint32_t members = min_u64(chip->threads, chip->model.config->sm_count + 1);
    if (members == 1 || chip->sms_in_use == 1 || chip->recent_visits < BUSY_WINDOW)
        return false;
    if (!chip->crew && chip->visits >= (uint64_t)members * THREAD_START)
        hire_crew(chip, min_u64(members, dim3_volume(chip->model.launch->grid->size) + 1));
    return chip->crew && crew_is_willing(chip->crew);
}

static void run_together(struct chip *chip)
{
    struct mailboxes *mailboxes = &chip->mailboxes;
    struct event **posted = mailboxes->posted;
    for (uint32_t i = 0; i < chip->model_count; i++) {
        chip->models[i]->outbox = posted + (size_t)i * mailboxes->stride;
        chip->models[i]->first_request = chip->models[i]->first_reply = NEVER;
    }
    crew_run(chip->crew, chip->model.partitions + chip->sms_in_use);
    chip->model.outbox = NULL;
    mailboxes->posted = mailboxes->delivered;
    mailboxes->delivered = posted;
    mailboxes->first_request = mailboxes->first_reply = NEVER;
    for (uint32_t i = 0; i < chip->model_count; i++) {
        mailboxes->first_request = min_u64(mailboxes->first_request, chip->models[i]->first_request);
        mailboxes->first_reply = min_u64(mailboxes->first_reply, chip->models[i]->first_reply);
    }
}

static void collect_all_mail(struct chip *chip)
{
    struct mailboxes *mailboxes = &chip->mailboxes;
    if (mailboxes->first_request == NEVER && mailboxes->first_reply == NEVER)
        return;
    for (uint32_t part = 0; part < chip->model.partitions + chip->sms_in_use; part++)
        collect_mail(&chip->model, mailboxes, part);
    mailboxes->first_request = mailboxes->first_reply = NEVER;
}

/* The partitions go first, so that here too they know nothing of this window's requests. */
static void run_alone(struct chip *chip)
{
    struct model *model = &chip->model;
    const struct window *window = &chip->window;
    const uint64_t *sm_wakes = model->wakes + model->partitions;
    collect_all_mail(chip);
    for (uint32_t i = 0; i < model->partitions; i++)
        if (model->wakes[i] < window->end)
            run_partition(model, window, model->parts[i]);
    for (uint32_t i = 0; i < chip->sms_in_use; i++)
        if (sm_wakes[i] < window->end && (!chip->is_in_lock_step || model->fault_order == NEVER))
            run_sm(model, model->sms[i], window->end, false);
}

static void take_paused_sms(struct chip *chip, struct model *from)
{
    for (struct event *turn; (turn = queue_pop(&from->paused));)
        calendar_add(&chip->turns, turn);
}

/* Every other SM is then at a later place in the order, or at the window's end. */
static void give_turns(struct chip *chip)
{
    struct model *leader = &chip->model;
    while (chip->turns.next != NEVER) {
        struct sm *sm = (struct sm *)calendar_take(&chip->turns);
        if (order_of(sm->turn.at, sm->index) > leader->fault_order)
            return;
        run_sm(leader, sm, chip->window.end, true);
        take_paused_sms(chip, leader);
    }
}

static void take_fault(struct model *leader, const struct model *from)
{
    if (from->fault_order >= leader->fault_order)
        return;
    leader->fault_order = from->fault_order;
    leader->fault = from->fault;
}

static void take_counts(struct chip *chip, struct model *from)
{
    take_vacancies(chip, from);
    chip->recent_visits += from->visits;
    chip->busy_sms += from->newly_busy_sms;
    chip->warp_instructions += from->runner.warp_instructions;
    from->visits = from->newly_busy_sms = 0;
}

void window_run(struct chip *chip)
{
    struct model *leader = &chip->model;
    if (is_worth_sharing(chip))
        run_together(chip);
    else
        run_alone(chip);
    for (uint32_t i = 0; i < chip->model_count; i++) {
        take_fault(leader, chip->models[i]);
        take_paused_sms(chip, chip->models[i]);
    }
    give_turns(chip);
    chip->recent_visits = chip->warp_instructions = 0;
    for (uint32_t i = 0; i < chip->model_count; i++)
        take_counts(chip, chip->models[i]);
    chip->visits += chip->recent_visits;
    if (leader->fault_order == NEVER)
        return;
    *leader->arena.diag = leader->fault;
    arena_abandon(&leader->arena);
}

uint64_t last_cycle(const struct chip *chip)
{
    uint64_t last = 0;
    for (uint32_t i = 0; i < chip->sms_in_use; i++)
        last = max_u64(last, chip->model.sms[i] ? chip->model.sms[i]->last_cycle : 0);
    return last;
}

void finish_partitions(struct chip *chip)
{
    struct model *model = &chip->model;
    uint64_t last = last_cycle(chip);
    for (uint32_t i = 0; i < model->partitions; i++)
        if (model->wakes[i] <= last)
            run_partition(model, &(struct window){.start = last, .end = last + 1}, model->parts[i]);
}

void dismiss_helpers(struct chip *chip)
{
    struct model *leader = &chip->model;
    crew_destroy(chip->crew);
    for (uint32_t i = 0; i < chip->model_count; i++) {
        run_collect(leader->launch->run, &chip->models[i]->runner);
        for (uint32_t pc = 0; i && pc <= leader->no_pc; pc++)
            tally_add(&leader->tallies[pc], &chip->models[i]->tallies[pc]);
    }
}
