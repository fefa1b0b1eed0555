/* Vector handlers for shuffles and votes among lanes that run together. They return false, having done nothing, for
 * what they leave to collective.c. */
#include "sim/exec/shfl.h"
#include "sim/exec/vector/lanes.h"

ALWAYS_INLINE bool shuffle(struct lanes *lanes, const struct op *op, uint32_t mask, enum modifier mode)
{
    const uint32_t *own = place_data(lanes, op->places[2]), *distances = place_data(lanes, op->places[3]);
    const uint32_t *controls = place_data(lanes, op->places[4]);
    uint32_t values[LANES], sources[LANES], in_range = 0;
    FOR_ALL_LANES (i) {
        struct shuffle_source source = shuffle_source(mode, i, distances[i], controls[i]);
        values[i] = own[i] & (uint32_t)lane_is_set(mask, i);
        sources[i] = source.lane;
        in_range |= -(uint32_t)source.in_range & lane_bits[i];
    }
    WRITE_LANES(uint32_t, place_data(lanes, op->places[0]), mask, values[sources[i]]);
    write_predicate(lanes, op->places[1], mask, in_range);
    return true;
}

#define SHUFFLE(mode)                                                                   \
    static bool shuffle_##mode(struct lanes *lanes, const struct op *op, uint32_t mask) \
    {                                                                                   \
        return shuffle(lanes, op, mask, MOD_##mode);                                    \
    }
SHUFFLE(up)
SHUFFLE(down)
SHUFFLE(bfly)
SHUFFLE(idx)

static bool forms_one_group(const struct lanes *lanes, const struct op *op, uint32_t mask)
{
    if (!modifier_of(op->instruction, GROUP_SYNC))
        return true;
    const uint32_t *members = place_data(lanes, op->places[2]);
    uint32_t left_out = 0;
    FOR_ALL_LANES (i)
        left_out |= ~members[i] & (uint32_t)lane_is_set(mask, i);
    return !(left_out & mask);
}

static bool vote(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    if (!forms_one_group(lanes, op, mask))
        return false;
    enum modifier mode = modifier_of(op->instruction, GROUP_MODE);
    uint32_t ayes = read_predicate(lanes, op->places[1]) & mask;
    if (mode == MOD_ballot)
        WRITE_LANES(uint32_t, place_data(lanes, op->places[0]), mask, ayes);
    else
        write_predicate(lanes, op->places[0], mask,
                        -(uint32_t)(mode == MOD_any ? ayes != 0 : ayes == mask || (mode == MOD_uni && !ayes)));
    return true;
}

handler *FOR_BACKEND(choose_collective)(struct op *op)
{
    static handler *const shuffles[MOD_COUNT] = {
        [MOD_up] = shuffle_up, [MOD_down] = shuffle_down, [MOD_bfly] = shuffle_bfly, [MOD_idx] = shuffle_idx};
    const struct instruction *instruction = op->instruction;
    if (instruction->op == OP_shfl)
        return op->places[2].class == SLOT_32 ? shuffles[modifier_of(instruction, GROUP_MODE)] : NULL;
    return instruction->op == OP_vote || instruction->op == OP_ballot ? vote : NULL;
}
