/* Oldest first. Once lines are often lost before their next use, only the oldest warp that can move may use L1. */
#include <simtlab_plugin.h>

enum { REMEMBERED = 2039, TOLERATED = 32 };

struct state {
    uint64_t missed[REMEMBERED];
    uint32_t lost;
};

static void loaded(void *state, uint32_t warp, uint64_t address, bool hit)
{
    struct state *own = state;
    if (hit)
        return;
    own->lost += own->missed[address % REMEMBERED] == address;
    own->missed[address % REMEMBERED] = address;
}

static uint32_t oldest(const struct simtlab_warp_choice *choice, uint64_t warps)
{
    uint32_t best = SIMTLAB_NONE;
    SIMTLAB_FOR_EACH (warp, warps)
        if (best == SIMTLAB_NONE || choice->age[warp] < choice->age[best])
            best = warp;
    return best;
}

static uint32_t pick(void *state, const struct simtlab_warp_choice *choice)
{
    if (((struct state *)state)->lost < TOLERATED)
        return oldest(choice, choice->ready);
    /* A warp at a barrier waits for the others, so it must not hold them back. */
    uint64_t moving = 0, allowed = 0;
    SIMTLAB_FOR_EACH (warp, choice->resident) {
        const struct simtlab_warp *shown = choice->warp(choice, warp);
        moving |= (uint64_t)(shown->kind != SIMTLAB_BARRIER) << warp;
        allowed |= (uint64_t)!shown->uses_l1 << warp;
    }
    if (moving)
        allowed |= UINT64_C(1) << oldest(choice, moving);
    return oldest(choice, choice->ready & allowed);
}

SIMTLAB_WARP_SCHEDULER(.state_size = sizeof(struct state), .pick = pick, .loaded = loaded);
