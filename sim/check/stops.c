/* A launch that ended in a fault or a deadlock. The interpreter has its own message; this adds the places. */
#include <string.h>

#include "sim/check/state.h"

enum { MAX_WAITS = 4 };

struct waits {
    struct actor actors[MAX_WAITS];
    uint32_t count;
};

static void add_wait(struct waits *waits, struct actor actor)
{
    for (uint32_t i = 0; i < waits->count; i++)
        if (waits->actors[i].site == actor.site)
            return;
    if (actor.site && waits->count < MAX_WAITS)
        waits->actors[waits->count++] = actor;
}

enum wait_kind { AT_COLLECTIVE, POLLING, AT_BARRIER };

static void add_waits_of(const struct checked_block *block, const struct checked_warp *warp, enum wait_kind kind,
                         struct waits *waits)
{
    uint32_t at_barriers = 0;
    for (uint32_t id = 0; id < BARRIER_COUNT; id++)
        at_barriers |= block->barriers[id].waiting;
    for (uint32_t i = 0; kind == AT_COLLECTIVE && i < warp->arrival_count; i++)
        add_wait(waits, (struct actor){warp->arrivals[i].site->id, block->id,
                                       thread_of(warp, lowest_bit(warp->arrivals[i].lanes))});
    if (kind == AT_BARRIER && at_barriers & bit(warp->index))
        add_wait(waits, warp->at_barrier);
    if (kind == POLLING && warp->exited != warp->started)
        add_wait(waits, warp->polling);
}

static void find_waits(const struct checked_launch *launch, enum wait_kind kind, struct waits *waits)
{
    for (const struct checked_block *block = launch->all_blocks; block; block = block->next)
        for (uint32_t w = 0; block->block && w < launch->warp_count; w++)
            add_waits_of(block, &block->warps[w], kind, waits);
}

/* A wrong mask is the likeliest cause, and then a loop; those at a barrier often only wait for them. */
static void report_deadlock_found(struct checked_launch *launch)
{
    struct waits waits = {0};
    find_waits(launch, AT_COLLECTIVE, &waits);
    bool blames_mask = waits.count;
    find_waits(launch, POLLING, &waits);
    find_waits(launch, AT_BARRIER, &waits);
    struct draft *draft = finding_begin(launch, FINDING_DEADLOCK, 0, 0, 1);
    diag_append(&draft->message, "deadlock: threads wait for something that cannot happen");
    for (uint32_t i = 0; i < waits.count; i++)
        finding_add_place(launch, draft, waits.actors[i], "waiting");
    draft->advice =
        blames_mask ? "a mask names lanes that wait elsewhere: it must name just the lanes that come" : NULL;
    finding_submit(launch, draft, NULL, 0);
}

static void report_fault_found(struct checked_launch *launch, const struct diag *failure)
{
    static const char lead[] = "error: ";
    const char *cause = strstr(failure->message, lead);
    cause = cause ? cause + strlen(lead) : failure->message;
    struct draft *draft = finding_begin(launch, FINDING_FAULT, 0, 0, 1);
    diag_append(&draft->message, "%.*s", (int)strcspn(cause, "\n"), cause);
    if (launch->culprit.site)
        finding_add_place(launch, draft, launch->culprit, "stopped");
    finding_submit(launch, draft, NULL, 0);
}

void report_stop(struct checked_launch *launch, const struct diag *failure)
{
    if (failure->kind == DIAG_DEADLOCK)
        report_deadlock_found(launch);
    else if (diag_stopped_kernel(failure->kind) && failure->kind != DIAG_INTERRUPTED)
        report_fault_found(launch, failure);
}
