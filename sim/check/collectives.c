/* Shuffles, votes and warp syncs: whether their masks are right, the order that they make, and the doubts that they
 * pass from lane to lane. The lanes of one meeting may have come from different instructions. */
#include "sim/check/state.h"
#include "sim/exec/shfl.h"

struct meeting {
    struct visit visits[LANES]; /* by arrival */
    const struct call_site *sites[LANES];
    uint32_t visit_count;
    uint32_t present;
    uint32_t members[LANES];
    uint8_t visit_of[LANES];
    uint32_t doubtful; /* lanes, in the value that they bring */
    struct doubt doubts[LANES];
};

static const uint32_t *member_masks(const struct visit *visit)
{
    const struct instruction *instruction = visit->op->instruction;
    struct lanes values = values_of(visit);
    if (!modifier_of(instruction, GROUP_SYNC))
        return NULL;
    return place_data(&values, op_places(visit->op)[instruction->operand_count - 1]);
}

/* Returns NULL at a repeat. */
static struct draft *begin_mask_finding(const struct visit *visit, const struct call_site *site, uint32_t lane,
                                        const char *message)
{
    struct draft *draft = finding_begin(visit->launch, FINDING_SYNC_MASK, site->id, site->id, 1);
    if (!draft)
        return NULL;
    diag_append(&draft->message, "%s", message);
    finding_add_place(visit->launch, draft, actor_of(visit, site, lane), "lane %u with mask 0x%08x", lane,
                      member_masks(visit)[lane]);
    draft->advice = "the mask must name just the lanes that come; take it from a __ballot_sync() before the branch";
    return draft;
}

void collective_arrive(const struct visit *visit)
{
    const uint32_t *members = member_masks(visit);
    const struct call_site *site = site_of(visit);
    struct checked_warp *warp = visit->warp;
    warp->arrivals[warp->arrival_count++] = (struct arrival){visit->op, visit->frame, site, visit->lanes};
    FOR_EACH_BIT (lane, members ? visit->lanes : 0) {
        struct draft *draft =
            members[lane] & bit(lane) ? NULL : begin_mask_finding(visit, site, lane, "a lane is not in its own mask");
        if (draft)
            finding_submit(visit->launch, draft, warp, lane);
    }
}

static void bring(struct meeting *meeting, const struct visit *visit, const struct call_site *site)
{
    const struct instruction *instruction = visit->op->instruction;
    const uint32_t *members = member_masks(visit);
    bool has_value = instruction->result_count && source_count(instruction) && instruction->op != OP_elect;
    const struct marks *value = has_value ? operand_marks(visit, instruction->result_count) : NULL;
    FOR_EACH_BIT (lane, visit->lanes) {
        meeting->members[lane] = members ? members[lane] : visit->lanes;
        meeting->visit_of[lane] = (uint8_t)meeting->visit_count;
    }
    FOR_EACH_BIT (lane, value ? value->doubtful & visit->lanes : 0) {
        meeting->doubts[lane] = value->doubts[lane];
        meeting->doubtful |= 1U << lane;
    }
    meeting->sites[meeting->visit_count] = site;
    meeting->visits[meeting->visit_count++] = *visit;
}

/* Moves the lanes that are present from the warp's arrivals to the meeting. */
static void gather(struct meeting *meeting, struct visit visit)
{
    struct checked_warp *warp = visit.warp;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < warp->arrival_count; i++) {
        struct arrival arrival = warp->arrivals[i];
        visit.op = arrival.op;
        visit.frame = arrival.frame;
        visit.registers = warp->frames.items[arrival.frame->depth].registers;
        visit.lanes = arrival.lanes & meeting->present;
        if (visit.lanes)
            bring(meeting, &visit, arrival.site);
        if (arrival.lanes &= ~meeting->present)
            warp->arrivals[kept++] = arrival;
    }
    warp->arrival_count = kept;
}

static void check_agreement(const struct meeting *meeting, uint32_t lane, uint32_t group)
{
    const struct visit *visit = &meeting->visits[meeting->visit_of[lane]];
    FOR_EACH_BIT (other, group) {
        if (!((meeting->members[other] ^ meeting->members[lane]) & living_lanes(visit->warp)))
            continue;
        struct draft *draft = begin_mask_finding(visit, meeting->sites[meeting->visit_of[lane]], lane,
                                                 "lanes that meet have different masks");
        if (draft) {
            finding_add_place(visit->launch, draft, actor_of(visit, meeting->sites[meeting->visit_of[other]], other),
                              "lane %u with mask 0x%08x", (uint32_t)other, meeting->members[other]);
            finding_submit(visit->launch, draft, visit->warp, lane);
        }
        return;
    }
}

static void check_absent_lanes(const struct meeting *meeting, uint32_t lane)
{
    const struct visit *visit = &meeting->visits[meeting->visit_of[lane]];
    const struct call_site *site = meeting->sites[meeting->visit_of[lane]];
    const struct checked_warp *warp = visit->warp;
    uint32_t past =
        lanes_gone_past(visit->launch, warp, meeting->members[lane] & warp->started & ~living_lanes(warp), site);
    struct draft *draft = past ? begin_mask_finding(visit, site, lane, "a mask names lanes that do not come") : NULL;
    if (!draft)
        return;
    uint32_t absent = lowest_bit(past);
    finding_add_place(visit->launch, draft,
                      actor_of(visit, visit->launch->sites.items[last_access_of(warp, absent)], absent),
                      "access by lane %u after skipping it", absent);
    finding_submit(visit->launch, draft, warp, lane);
}

static void take_shuffle(const struct meeting *meeting, const struct visit *visit, const struct call_site *site)
{
    const struct place *places = visit->op->places;
    struct lanes values = values_of(visit);
    const uint32_t *distances = place_data(&values, places[3]), *controls = place_data(&values, places[4]);
    enum modifier mode = modifier_of(visit->op->instruction, GROUP_MODE);
    FOR_EACH_BIT (lane, visit->lanes) {
        uint32_t from = shuffle_source(mode, lane, distances[lane], controls[lane]).lane;
        struct origin origin = {from, site->id, .thread = thread_of(visit->warp, lane)};
        if (!(meeting->present & (meeting->members[lane] | bit(lane)) & bit(from)))
            marks_set_doubt(visit->launch, operand_marks(visit, 0), lane, (struct doubt){UINT32_MAX, origin});
        else if (meeting->doubtful & bit(from))
            marks_set_doubt(visit->launch, operand_marks(visit, 0), lane, meeting->doubts[from]);
    }
}

static void take_vote(const struct meeting *meeting, const struct visit *visit)
{
    const struct instruction *instruction = visit->op->instruction;
    FOR_EACH_BIT (lane, meeting->doubtful && instruction->result_count ? visit->lanes : 0) {
        uint32_t doubtful = meeting->doubtful & meeting->members[lane];
        if (!doubtful)
            continue;
        struct doubt doubt = {instruction->op == OP_ballot ? doubtful : UINT32_MAX,
                              meeting->doubts[lowest_bit(doubtful)].origin};
        doubt.origin.is_computed = true;
        marks_set_doubt(visit->launch, operand_marks(visit, 0), lane, doubt);
    }
}

void collective_meet(struct checked_launch *launch, struct checked_block *block, struct checked_warp *warp,
                     uint32_t lanes)
{
    struct meeting meeting;
    meeting.visit_count = meeting.doubtful = 0;
    meeting.present = lanes;
    gather(&meeting, (struct visit){launch, block, warp, .lanes = 0});
    for (uint32_t left = lanes, group; left; left &= ~group) {
        uint32_t lane = lowest_bit(left);
        group = (meeting.members[lane] & lanes) | 1U << lane;
        check_agreement(&meeting, lane, group);
        check_absent_lanes(&meeting, lane);
        if (meeting.visits[meeting.visit_of[lane]].op->instruction->op != OP_activemask)
            order_lanes(launch, block, warp, group);
    }
    for (uint32_t i = 0; i < meeting.visit_count; i++) {
        const struct visit *visit = &meeting.visits[i];
        clear_results(visit, visit->lanes);
        if (visit->op->instruction->op == OP_shfl)
            take_shuffle(&meeting, visit, meeting.sites[i]);
        else
            take_vote(&meeting, visit);
    }
}
