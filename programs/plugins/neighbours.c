/* A locality-aware block scheduler. Neighbouring blocks often read the same lines, so it sends them to one SM in runs,
 * where they share an L1. plugin.parameter is the length of a run, or 0 for 2.
 *
 *     simtlab plugin neighbours.c
 *     simtlab run --config fermi --set block.placement=neighbours.so ../matmul/launch.yaml */
#include <simtlab_plugin.h>

struct state {
    uint64_t run_length;
};

static void start(void *state, const struct simtlab_setup *setup)
{
    struct state *own = state;
    own->run_length = setup->config(setup, "plugin.parameter");
    if (!own->run_length)
        own->run_length = 2;
}

static uint32_t pick(void *state, const struct simtlab_block_choice *choice)
{
    const struct state *own = state;
    if (choice->block % own->run_length && choice->room[choice->previous])
        return choice->previous;
    uint32_t emptiest = 0;
    for (uint32_t sm = 1; sm < choice->sm_count; sm++)
        if (choice->room[sm] > choice->room[emptiest])
            emptiest = sm;
    /* A new run waits until one SM can take all of it. */
    uint64_t needed = own->run_length < choice->capacity ? own->run_length : choice->capacity;
    return choice->room[emptiest] >= needed ? emptiest : SIMTLAB_NONE;
}

SIMTLAB_BLOCK_SCHEDULER(.state_size = sizeof(struct state), .start = start, .pick = pick);
