/* Loose round robin: the first ready warp after the one that issued last. */
#include <simtlab_plugin.h>

struct state {
    uint32_t last;
};

static uint32_t pick(void *state, const struct simtlab_warp_choice *choice)
{
    struct state *own = state;
    do
        own->last = (own->last + 1) % 64;
    while (!(choice->ready >> own->last & 1));
    return own->last;
}

/* One of the warp's loads has looked for the line at this address in L1. */
static void loaded(void *state, uint32_t warp, uint64_t address, bool hit)
{
}

SIMTLAB_WARP_SCHEDULER(.state_size = sizeof(struct state), .pick = pick, .loaded = loaded);
