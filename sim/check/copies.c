/* cp.async. The interpreter copies at once, which would hide a missing wait, so each word of shared memory remembers
 * the group of copies that it belongs to. */
#include <string.h>

#include "sim/check/state.h"

struct flight {
    uint32_t site; /* 0 if no copy has gone there */
    uint32_t thread, group;
};

void copies_start_block(const struct checked_launch *launch, struct checked_block *block)
{
    if (!block->flights)
        return;
    memset(block->flights, 0, block->shared.words * sizeof *block->flights);
    for (uint32_t w = 0; w < launch->warp_count; w++)
        memset(block->warps[w].copy_groups, 0, sizeof block->warps[w].copy_groups);
}

void count_copy_groups(const struct visit *visit)
{
    enum opcode op = visit->op->instruction->op;
    bool waits_for_all = op == OP_cp_wait_all || op == OP_mbarrier_copies;
    uint64_t spared = op == OP_cp_wait ? source_of(visit->op->instruction, 0)->value : 0;
    FOR_EACH_BIT (lane, visit->lanes) {
        struct copy_groups *groups = &visit->warp->copy_groups[lane];
        groups->committed += op == OP_cp_commit || waits_for_all;
        if (op == OP_cp_wait || waits_for_all)
            groups->landed = max_u64(groups->landed, groups->committed - min_u64(spared, groups->committed));
    }
}

static void report_early_access(const struct visit *visit, const struct touch *touch, uint32_t lane,
                                const struct flight *flight)
{
    struct checked_launch *launch = visit->launch;
    struct draft *draft = finding_begin(launch, FINDING_RACE, touch->site->id, flight->site, 1);
    if (!draft)
        return;
    diag_append(&draft->message, "data race in shared memory, with an asynchronous copy");
    finding_add_place(launch, draft, actor_of(visit, touch->site, lane), "%s", access_noun(touch->kind));
    finding_add_place(launch, draft, (struct actor){flight->site, visit->block->id, flight->thread}, "earlier copy");
    finding_add_address(launch, draft, region_around(visit, SPACE_SHARED, touch->addresses[lane]),
                        touch->addresses[lane]);
    draft->advice =
        "the thread that copies must commit the copy and wait for it, before any barrier that others rely on";
    finding_submit(launch, draft, visit->warp, lane);
}

void check_copies(const struct visit *visit, const struct touch *touch)
{
    struct checked_block *block = visit->block;
    bool starts_copy = visit->op->instruction->op == OP_cp_async;
    if (starts_copy && !block->flights)
        block->flights = ARENA_NEW(&visit->launch->arena, struct flight, block->shared.words);
    FOR_EACH_BIT (lane, block->flights ? touch->lanes : 0) {
        struct flight *flight = &block->flights[touch->addresses[lane] / WORD_BYTES];
        for (uint32_t word = 0; starts_copy && word < touch->bytes / WORD_BYTES; word++)
            flight[word] = (struct flight){touch->site->id, thread_of(visit->warp, lane),
                                           visit->warp->copy_groups[lane].committed};
        if (!starts_copy && flight->site &&
            flight->group >= block->warps[flight->thread / LANES].copy_groups[flight->thread % LANES].landed)
            report_early_access(visit, touch, lane, flight);
    }
}
