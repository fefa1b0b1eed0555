#include "sim/plugin/observing.h"

#include "sim/plugin/setup.h"

static struct text address_as_key(const struct instruction *const *instruction)
{
    return (struct text){(const char *)instruction, sizeof(const struct instruction *)};
}

static bool watches(void *context, const struct instruction *instruction)
{
    struct observing *observing = context;
    return table_find(&observing->watched, address_as_key(&instruction), 0);
}

static void tell(struct observing *observing, const struct simtlab_event *event)
{
    FOR_EACH_BIT (i, observing->watchers[event->instruction->pc])
        observing->plugins->observers[i].observer.executed(observing->states[i], event, observing->counters[i]);
}

/* Of a copy's or a matrix instruction's several accesses, the first is shown. */
static void on_instruction(void *context, const struct instruction_event *event)
{
    struct observing *observing = context;
    const struct access *access = event->access;
    struct simtlab_event shown = {.instruction = &observing->instructions[event->pc],
                                  .block = event->warp->block->number,
                                  .warp = event->warp->index,
                                  .sm = event->warp->block->sm,
                                  .cycle = event->warp->clock,
                                  .active = event->active,
                                  .enabled = event->enabled};
    if (access) {
        shown.global = access->in_space[SPACE_GLOBAL];
        shown.shared = access->in_space[SPACE_SHARED];
        shown.local = access->in_space[SPACE_LOCAL];
        shown.constant = access->in_space[SPACE_CONST];
        shown.addresses = access->addresses;
        shown.bytes = access->bytes;
    }
    tell(observing, &shown);
}

static void describe_instruction(struct observing *observing, uint32_t pc)
{
    const struct site *site = &observing->grid->code->program->sites[pc];
    const struct instruction *instruction = site->instruction;
    observing->instructions[pc] = (struct simtlab_instruction){
        pc, plugin_kind(kind_of(instruction)),
        arena_text(&observing->arena, instruction->text.length ? instruction->text.start : "",
                   instruction->text.length),
        instruction->line, instruction->source.line};
    for (uint32_t i = 0; i < observing->plugins->observer_count; i++) {
        const struct simtlab_observer *observer = &observing->plugins->observers[i].observer;
        if (observer->executed &&
            (!observer->watches || observer->watches(observing->states[i], &observing->instructions[pc])))
            observing->watchers[pc] |= bit(i);
    }
    if (observing->watchers[pc])
        table_put(&observing->arena, &observing->watched, address_as_key(&site->instruction), 0, pc);
}

static void prepare(void *context)
{
    struct observing *observing = context;
    uint32_t size = observing->grid->code->program->size;
    for (uint32_t i = 0; i < observing->plugins->observer_count; i++)
        observing->states[i] = plugin_start(&observing->plugins->observers[i],
                                            setup_for_launch(&observing->arena, observing->grid, SIMTLAB_NONE, 0));
    observing->instructions = ARENA_NEW(&observing->arena, struct simtlab_instruction, size);
    observing->watchers = ARENA_NEW(&observing->arena, uint8_t, size);
    for (uint32_t pc = 0; pc < size; pc++)
        describe_instruction(observing, pc);
}

bool observing_begin(struct observing *observing, const struct plugins *plugins, struct grid *grid, struct diag *diag)
{
    *observing =
        (struct observing){.plugins = plugins,
                           .grid = grid,
                           .observer = {.context = observing, .watches = watches, .instruction = on_instruction}};
    if (!plugins->observer_count)
        return true;
    if (!arena_run(&observing->arena, diag, prepare, observing)) {
        arena_free(&observing->arena);
        return false;
    }
    grid->observers[grid->observer_count++] = &observing->observer;
    return true;
}

uint32_t observing_end(struct observing *observing, struct observed observed[MAX_OBSERVED])
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < observing->plugins->observer_count; i++) {
        const struct simtlab_observer *observer = &observing->plugins->observers[i].observer;
        if (observer->finish)
            observer->finish(observing->states[i], observing->counters[i]);
        for (uint32_t c = 0; c < SIMTLAB_MAX_COUNTERS && observer->counters[c]; c++)
            observed[count++] = (struct observed){observer->counters[c], observing->counters[i][c]};
    }
    arena_free(&observing->arena);
    return count;
}
