/* A criticality-aware warp scheduler. A block ends, or passes a barrier, only when its slowest warp does. So the warps
 * that most others are waiting for go first, and among equals the oldest.
 *
 *     simtlab plugin critical.c
 *     simtlab run --config fermi --set sm.scheduler=critical.so ../reduce/launch.yaml */
#include <simtlab_plugin.h>

struct state {
    uint32_t warps_per_block;
};

static void start(void *state, const struct simtlab_setup *setup)
{
    struct state *own = state;
    uint32_t threads = setup->block[0] * setup->block[1] * setup->block[2];
    uint32_t lanes = setup->config(setup, "sm.warp_size");
    own->warps_per_block = (threads + lanes - 1) / lanes;
}

/* Warps that have ended wait too: the block holds their places until it ends. */
static uint32_t others_waiting(const struct state *own, const struct simtlab_warp *warp)
{
    return own->warps_per_block - warp->block_warps + warp->block_waiting;
}

static uint32_t pick(void *state, const struct simtlab_warp_choice *choice)
{
    uint32_t best = SIMTLAB_NONE, most = 0;
    SIMTLAB_FOR_EACH (warp, choice->ready) {
        uint32_t waiting = others_waiting(state, choice->warp(choice, warp));
        if (best == SIMTLAB_NONE || waiting > most || (waiting == most && choice->age[warp] < choice->age[best])) {
            best = warp;
            most = waiting;
        }
    }
    return best;
}

SIMTLAB_WARP_SCHEDULER(.state_size = sizeof(struct state), .start = start, .pick = pick);
