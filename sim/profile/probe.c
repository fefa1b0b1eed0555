#include "sim/profile/probe.h"

#include <stdlib.h>
#include <string.h>

#include "isa/names.h"

enum { SAMPLE_COUNT = 24 };

#define NO_STRIDE UINT64_MAX

struct samples {
    uint64_t seen;
    uint64_t strides[SAMPLE_COUNT], addresses[SAMPLE_COUNT];
    bool had_neighbours;
    enum space space;
    uint64_t first_address;
    const char *buffer;
};

/* Whether more than half of the values are the same, and which. */
static bool find_majority(const uint64_t *values, uint32_t count, uint64_t *winner)
{
    uint32_t lead = 0, votes = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!lead)
            *winner = values[i];
        lead = values[i] == *winner ? lead + 1 : lead - 1;
    }
    for (uint32_t i = 0; i < count; i++)
        votes += values[i] == *winner;
    return 2 * votes > count;
}

static uint64_t stride_of(const uint64_t *addresses, lanemask lanes)
{
    uint64_t gaps[MAX_WARP_SIZE], stride = 0;
    uint32_t count = 0;
    FOR_EACH_BIT (lane, lanes & lanes >> 1)
        gaps[count++] = max_u64(addresses[lane], addresses[lane + 1]) - min_u64(addresses[lane], addresses[lane + 1]);
    return !count || find_majority(gaps, count, &stride) ? stride : NO_STRIDE;
}

static void note_target(struct samples *samples, const struct instruction_event *event, uint32_t lane)
{
    for (enum space space = 0; space < SPACE_COUNT; space++)
        if (event->access->in_space[space] & bit(lane))
            samples->space = space;
    samples->first_address = event->access->addresses[lane];
    if (samples->space != SPACE_GLOBAL && samples->space != SPACE_CONST)
        return;
    const struct allocation *allocation = memory_find(event->warp->block->grid->memory, samples->first_address);
    samples->buffer = allocation ? allocation->name : NULL;
}

/* Reservoir sampling: every execution has the same chance of being kept, and most cost only a hash. */
static void sample(void *context, const struct instruction_event *event)
{
    struct samples *samples = &((struct probe *)context)->by_pc[event->pc];
    lanemask lanes = 0;
    for (enum space space = 0; space < SPACE_COUNT; space++)
        lanes |= event->access->in_space[space];
    if (!lanes)
        return;
    if (!samples->seen)
        note_target(samples, event, lowest_bit(lanes));
    uint64_t slot = samples->seen < SAMPLE_COUNT ? samples->seen : scramble(samples->seen) % (samples->seen + 1);
    samples->seen++;
    if (slot >= SAMPLE_COUNT)
        return;
    samples->had_neighbours |= (lanes & lanes >> 1) != 0;
    samples->strides[slot] = stride_of(event->access->addresses, lanes);
    samples->addresses[slot] = event->access->addresses[lowest_bit(lanes)];
}

static bool watches(void *context, const struct instruction *instruction)
{
    (void)context;
    return accesses_memory(instruction) && instruction->space != SPACE_PARAM;
}

void probe_start(struct probe *probe, struct arena *arena, const struct program *program)
{
    *probe = (struct probe){{.context = probe, .watches = watches, .instruction = sample},
                            program,
                            ARENA_NEW(arena, struct samples, program->size)};
}

static const char *array_of(const struct probe *probe, const struct samples *samples)
{
    if (samples->space != SPACE_SHARED)
        return samples->buffer ? plain_variable_name(samples->buffer) : NULL;
    uint32_t offset;
    const struct variable *variable = program_shared_variable(probe->program, samples->first_address, &offset);
    return variable ? plain_variable_name(variable->name) : NULL;
}

struct pattern probe_pattern(const struct probe *probe, uint32_t pc)
{
    const struct samples *samples = &probe->by_pc[pc];
    uint32_t count = min_u64(samples->seen, SAMPLE_COUNT), irregular = 0;
    uint64_t address = 0;
    struct pattern pattern = {
        .same_address = count > 1 && find_majority(samples->addresses, count, &address),
        .array = array_of(probe, samples),
    };
    for (uint32_t i = 0; i < count; i++)
        irregular += samples->strides[i] == NO_STRIDE;
    if (2 * irregular > count)
        pattern.spacing = SPACING_IRREGULAR;
    else if (samples->had_neighbours)
        pattern.spacing = find_majority(samples->strides, count, &pattern.stride) ? SPACING_FIXED : SPACING_CHANGING;
    return pattern;
}
