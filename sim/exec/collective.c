/* Shuffles, votes and their kind. The lanes of a member mask may come from different paths, even from different
 * instructions, so each path first brings its operands to a common table and then takes its results from it. */
#include "isa/arith/evaluate.h"
#include "sim/exec/control.h"
#include "sim/exec/observer.h"
#include "sim/exec/shfl.h"

/* One half's lanes at a collective. */
struct meeting {
    uint32_t present;
    uint32_t members[LANES];
    uint64_t values[LANES]; /* 0 for lanes that are not present */
};

static bool has_member_mask(const struct op *op)
{
    return modifier_of(op->instruction, GROUP_SYNC);
}

static const uint32_t *member_masks(const struct lanes *lanes, const struct op *op)
{
    return place_data(lanes, op->places[op->instruction->operand_count - 1]);
}

static void bring(struct meeting *meeting, const struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const struct instruction *instruction = op->instruction;
    const uint32_t *members = has_member_mask(op) ? member_masks(lanes, op) : NULL;
    meeting->present |= mask;
    FOR_EACH_BIT (lane, mask) {
        meeting->members[lane] = members ? members[lane] : ALL_LANES;
        if (source_count(instruction))
            meeting->values[lane] = read_lane(lanes, op->places[instruction->result_count], lane);
    }
}

static void take_shuffle(const struct meeting *meeting, struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const uint32_t *distances = place_data(lanes, op->places[3]), *controls = place_data(lanes, op->places[4]);
    uint32_t *results = place_data(lanes, op->places[0]), in_range = 0;
    enum modifier mode = modifier_of(op->instruction, GROUP_MODE);
    FOR_EACH_BIT (lane, mask) {
        struct shuffle_source source = shuffle_source(mode, lane, distances[lane], controls[lane]);
        results[lane] = (uint32_t)meeting->values[source.lane];
        in_range |= (uint32_t)source.in_range << lane;
    }
    write_predicate(lanes, op->places[1], mask, in_range);
}

static uint32_t lanes_with(const struct meeting *meeting, uint32_t among, uint64_t value)
{
    uint32_t found = 0;
    FOR_EACH_BIT (lane, among)
        found |= (uint32_t)(meeting->values[lane] == value) << lane;
    return found;
}

static uint64_t reduce(const struct meeting *meeting, const struct instruction *instruction, uint32_t group)
{
    uint64_t result = meeting->values[lowest_bit(group)];
    FOR_EACH_BIT (lane, group & (group - 1))
        result = combine_integers(modifier_of(instruction, GROUP_OPERATION), instruction->type, result,
                                  meeting->values[lane]);
    return result;
}

static uint64_t result_for(const struct meeting *meeting, const struct instruction *instruction, uint32_t group,
                           uint32_t lane)
{
    enum modifier mode = modifier_of(instruction, GROUP_MODE);
    if (instruction->op == OP_activemask)
        return group;
    if (instruction->op == OP_elect)
        return lowest_bit(group);
    if (instruction->op == OP_redux)
        return reduce(meeting, instruction, group);
    uint32_t found = lanes_with(meeting, group, instruction->op == OP_match ? meeting->values[lane] : 1);
    if (instruction->op == OP_vote)
        return mode == MOD_any ? found != 0 : found == group || (mode == MOD_uni && !found);
    return mode != MOD_all || found == group ? found : 0;
}

static void take(const struct meeting *meeting, struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const struct instruction *instruction = op->instruction;
    if (instruction->op == OP_shfl) {
        take_shuffle(meeting, lanes, op, mask);
        return;
    }
    uint32_t last_group = 0;
    uint64_t result = 0;
    FOR_EACH_BIT (lane, instruction->result_count ? mask : 0) {
        uint32_t group = (meeting->members[lane] & meeting->present) | 1U << lane;
        if (group != last_group || instruction->op == OP_match)
            result = result_for(meeting, instruction, group, lane);
        last_group = group;
        write_lane(lanes, op->places[0], lane, result);
        if (instruction->op == OP_match)
            write_lane(lanes, op->places[1], lane, result != 0);
        else if (instruction->op == OP_elect)
            write_lane(lanes, op->places[1], lane, result == lane);
    }
}

static bool waits_with(const struct warp *warp, const struct path *path, const struct instruction *kind)
{
    if (!path->mask || path->state != PATH_AT_COLLECTIVE)
        return false;
    const struct instruction *own = warp->block->grid->code->ops[path->pc].instruction;
    return own->op == kind->op && modifier_of(own, GROUP_MODE) == modifier_of(kind, GROUP_MODE);
}

/* The lanes whose members have all come or exited, and can themselves go on. */
static uint32_t complete_lanes(const struct meeting *meeting, uint32_t alive)
{
    uint32_t complete = meeting->present, before;
    do {
        before = complete;
        FOR_EACH_BIT (lane, complete)
            if (meeting->members[lane] & alive & ~complete)
                complete &= ~(1U << lane);
    } while (complete != before);
    return complete;
}

static void try_meeting(struct warp *warp, uint32_t half, const struct instruction *kind)
{
    const struct op *ops = warp->block->grid->code->ops;
    struct meeting meeting = {0};
    for (const struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (waits_with(warp, path, kind)) {
            struct lanes lanes = lanes_in(warp, path->frame, half);
            bring(&meeting, &lanes, &ops[path->pc], half_of(path->mask, half));
        }
    }
    uint32_t complete = complete_lanes(&meeting, half_of(warp->alive, half));
    if (complete)
        NOTIFY(warp->block->grid, lanes_met, warp, (lanemask)complete << LANES * half);
    for (uint32_t i = 0; complete && i < warp->path_count; i++) {
        struct path *path = &warp->paths[i];
        uint32_t mask = half_of(path->mask, half) & complete;
        if (!mask || !waits_with(warp, path, kind))
            continue;
        struct lanes lanes = lanes_in(warp, path->frame, half);
        take(&meeting, &lanes, &ops[path->pc], mask);
        path = path_split(warp, path, (lanemask)mask << LANES * half);
        path->state = PATH_READY;
        path->pc++;
    }
}

void collective_retry(struct warp *warp)
{
    for (uint32_t i = 0; i < warp->path_count; i++)
        for (uint32_t half = 0; half < warp->half_count; half++)
            if (warp->paths[i].state == PATH_AT_COLLECTIVE && half_of(warp->paths[i].mask, half))
                try_meeting(warp, half, warp->block->grid->code->ops[warp->paths[i].pc].instruction);
    warp_merge_paths(warp);
}

static bool needs_other_lanes(const struct warp *warp, const struct op *op, lanemask enabled)
{
    for (uint32_t half = 0; has_member_mask(op) && half < warp->half_count; half++) {
        uint32_t absent = half_of(warp->alive & ~enabled, half);
        FOR_EACH_BIT (lane, absent ? half_of(enabled, half) : 0)
            if (member_masks(&warp->halves[half], op)[lane] & absent)
                return true;
    }
    return false;
}

bool collective_run_alone(struct warp *warp, const struct op *op, lanemask enabled)
{
    if (needs_other_lanes(warp, op, enabled))
        return false;
    NOTIFY(warp->block->grid, lanes_met, warp, enabled);
    for (uint32_t half = 0; op->instruction->result_count && half < warp->half_count; half++) {
        if (!half_of(enabled, half) || (op->wrapped && op->wrapped(&warp->halves[half], op, half_of(enabled, half))))
            continue;
        struct meeting meeting = {0};
        bring(&meeting, &warp->halves[half], op, half_of(enabled, half));
        take(&meeting, &warp->halves[half], op, half_of(enabled, half));
    }
    return true;
}

bool execute_collective(struct warp *warp, const struct op *op, lanemask enabled)
{
    struct path *path = warp->current;
    if (collective_run_alone(warp, op, enabled)) {
        path->pc++;
        return true;
    }
    if (enabled != path->mask)
        path_split(warp, path, path->mask & ~enabled)->pc++;
    path->state = PATH_AT_COLLECTIVE;
    warp->block->progressed = true;
    collective_retry(warp);
    return true;
}
