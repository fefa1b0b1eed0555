/* Asynchronous copies in flight. Their data is in place as soon as they execute, so what keeps time is that a wait, for
 * a group or on an mbarrier, holds its warp until the copies that it covers have had their last replies.
 * Groups are counted by warp, not by thread. */
#include "sim/timing/model.h"

static uint32_t first_address(const struct access *access)
{
    lanemask lanes = access->in_space[SPACE_SHARED];
    return lanes ? (uint32_t)access->addresses[lowest_bit(lanes)] : NO_INDEX;
}

void copy_begin(struct timed_warp *warp, struct operation *operation, const struct instruction_event *event)
{
    enum opcode op = event->op->instruction->op;
    const struct access *last = event->access;
    while (last->next)
        last = last->next;
    operation->copy = (struct copy){
        .next = warp->sm->copies,
        .warp = warp->number,
        .block = warp->warp->block->number,
        .is_bulk = op != OP_cp_async,
        .group = warp->copy_groups[op != OP_cp_async],
        .mbarrier = op == OP_cp_bulk_load ? first_address(last) : NO_INDEX,
    };
    operation->is_copy = true;
    warp->sm->copies = &operation->copy;
}

void copy_end(struct sm *sm, const struct copy *copy)
{
    struct copy **link = &sm->copies;
    while (*link != copy)
        link = &(*link)->next;
    *link = copy->next;
}

static void tie_to_mbarrier(const struct timed_warp *warp, uint32_t mbarrier)
{
    for (struct copy *copy = warp->sm->copies; copy; copy = copy->next)
        if (copy->warp == warp->number && !copy->is_bulk && copy->mbarrier == NO_INDEX)
            copy->mbarrier = mbarrier;
}

/* A test that fails leaves the warp free, to do other work or to test again. */
static bool has_passed(const struct instruction_event *event)
{
    FOR_EACH_BIT (lane, event->enabled)
        if (event_operand(event, 0, lane))
            return true;
    return false;
}

static void follow_waits(void *context, const struct instruction_event *event)
{
    struct timed_warp *warp = event->warp->owner;
    const struct instruction *instruction = event->op->instruction;
    bool is_bulk = instruction->op == OP_cp_bulk_commit || instruction->op == OP_cp_bulk_wait;
    (void)context;
    if (!event->enabled)
        return;
    if (instruction->op == OP_mbarrier_copies) {
        tie_to_mbarrier(warp, first_address(event->access));
    } else if (is_mbarrier_access(instruction)) {
        warp->awaited = (struct awaited_copies){has_passed(event), event->pc, first_address(event->access), 0, false};
    } else {
        bool commits = !instruction->operand_count, waits = !commits || instruction->op == OP_cp_wait_all;
        warp->copy_groups[is_bulk] += commits;
        int64_t left_pending = commits ? 0 : (int64_t)event_operand(event, 0, lowest_bit(event->enabled));
        warp->awaited =
            (struct awaited_copies){waits, event->pc, NO_INDEX, warp->copy_groups[is_bulk] - left_pending, is_bulk};
    }
}

bool copies_hold(struct timed_warp *warp)
{
    const struct awaited_copies *awaited = &warp->awaited;
    for (const struct copy *copy = warp->sm->copies; copy; copy = copy->next) {
        bool in_group =
            copy->warp == warp->number && copy->is_bulk == awaited->is_bulk && copy->group < awaited->groups;
        bool is_tied = copy->mbarrier == awaited->mbarrier && copy->block == warp->warp->block->number;
        if (awaited->mbarrier == NO_INDEX ? in_group : is_tied)
            return true;
    }
    return warp->awaited.is_set = false;
}

static bool watches(void *context, const struct instruction *instruction)
{
    (void)context;
    return is_copy_group(instruction) || instruction->op == OP_mbarrier_copies ||
           (is_mbarrier_access(instruction) && kind_of(instruction) == KIND_LOAD);
}

const struct observer copies_observer = {.watches = watches, .instruction = follow_waits};
