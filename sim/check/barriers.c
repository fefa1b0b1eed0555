/* Block barriers that not all threads come to. A thread that has exited is not waited for, so such a barrier opens all
 * the same. Returning early is common and harmless; going round the barrier to the code after it is a bug. */
#include <string.h>

#include "sim/check/state.h"

/* bar and barrier.aligned promise that the threads execute the same instruction. */
static bool is_aligned(const struct instruction *instruction)
{
    struct text mnemonic = instruction_mnemonic(instruction);
    if (instruction->op == OP_cluster_wait)
        return false;
    return strncmp(mnemonic.start, "barrier", strlen("barrier")) != 0 ||
           memmem(mnemonic.start, mnemonic.length, ".aligned", strlen(".aligned"));
}

static void check_same_barrier(const struct visit *visit, const struct call_site *site, struct actor first)
{
    struct checked_launch *launch = visit->launch;
    if (first.site == site->id || !is_aligned(visit->op->instruction) ||
        !is_aligned(site_instruction(launch, first.site)) ||
        !sites_differ(launch, site, launch->sites.items[first.site]))
        return;
    uint32_t lane = lowest_bit(visit->lanes);
    struct draft *draft = finding_begin(launch, FINDING_DIVERGENT_BARRIER, first.site, site->id, 1);
    if (!draft)
        return;
    diag_append(&draft->message, "threads of a block wait for each other at different barriers");
    finding_add_place(launch, draft, first, "barrier");
    finding_add_place(launch, draft, actor_of(visit, site, lane), "other barrier");
    draft->advice = "all threads must come to the same __syncthreads(): move it out of the branch";
    finding_submit(launch, draft, visit->warp, lane);
}

void barrier_arrive(const struct visit *visit, uint32_t id)
{
    const struct instruction *instruction = visit->op->instruction;
    struct checked_warp *warp = visit->warp;
    struct checked_barrier *barrier = &visit->block->barriers[id];
    if (instruction->op == OP_bar_arrive) {
        order_arrive(visit->launch, visit->block, warp, barrier);
        return;
    }
    const struct call_site *site = site_of(visit);
    if (instruction->result_count)
        forbid_doubts(visit, operand_marks(visit, instruction->operand_count - 1), 1, "is counted at a barrier");
    clear_results(visit, visit->lanes);
    barrier->is_counted |= visit->block->block->barriers[id].expected != 0;
    /* With a count, warps may have roles of their own. */
    if (barrier->waiting & bit(warp->index))
        check_same_barrier(visit, site, warp->at_barrier);
    else if (barrier->waiting && !barrier->is_counted)
        check_same_barrier(visit, site, barrier->first);
    warp->at_barrier = actor_of(visit, site, lowest_bit(visit->lanes));
    if (!barrier->waiting)
        barrier->first = warp->at_barrier;
    barrier->waiting |= 1U << warp->index;
}

uint32_t lanes_gone_past(struct checked_launch *launch, const struct checked_warp *warp, uint32_t exited,
                         const struct call_site *site)
{
    uint32_t past = 0, judged = 0;
    bool is_past = false;
    FOR_EACH_BIT (lane, exited) {
        uint32_t last = last_access_of(warp, lane);
        if (last != judged)
            is_past = last && site_is_past(launch, launch->sites.items[last], site);
        judged = last;
        past |= (uint32_t)is_past << lane;
    }
    return past;
}

static void report_absence(struct checked_launch *launch, const struct checked_block *block,
                           const struct checked_barrier *barrier, const struct checked_warp *absent, uint32_t past)
{
    struct draft *draft =
        finding_begin(launch, past ? FINDING_DIVERGENT_BARRIER : FINDING_EARLY_EXIT, barrier->first.site, 0, 1);
    if (!draft)
        return;
    diag_append(&draft->message,
                past ? "some threads of a block skip a barrier" : "some threads of a block exit before a barrier");
    finding_add_place(launch, draft, barrier->first, "barrier");
    if (past)
        finding_add_place(
            launch, draft,
            (struct actor){last_access_of(absent, lowest_bit(past)), block->id, thread_of(absent, lowest_bit(past))},
            "access after skipping it");
    draft->advice =
        past ? "all threads must come to a __syncthreads(): move it out of the branch, or make the loop's count uniform"
             : "this works from compute capability 7.0 on, but is undefined before that and in OpenCL";
    finding_submit(launch, draft, &block->warps[barrier->first.thread / LANES], barrier->first.thread % LANES);
}

static void check_absent_threads(struct checked_launch *launch, const struct checked_block *block,
                                 const struct checked_barrier *barrier)
{
    bool any_exited = false;
    for (const struct checked_warp *warp = block->warps; warp < block->warps + launch->warp_count; warp++) {
        uint32_t exited = warp->started & ~living_lanes(warp),
                 past = lanes_gone_past(launch, warp, exited, launch->sites.items[barrier->first.site]);
        if (past) {
            report_absence(launch, block, barrier, warp, past);
            return;
        }
        any_exited |= exited != 0;
    }
    if (any_exited)
        report_absence(launch, block, barrier, NULL, 0);
}

void barrier_release(struct checked_launch *launch, struct checked_block *block, uint32_t id)
{
    struct checked_barrier *barrier = &block->barriers[id];
    if (barrier->waiting && !barrier->is_counted)
        check_absent_threads(launch, block, barrier);
    FOR_EACH_BIT (index, barrier->waiting)
        block->warps[index].polling.site = 0;
    order_barrier(launch, block, barrier);
}
