/* Handlers for atomics on one value of 32 or 64 bits, when all lanes lie in one region. */
#include "isa/arith/evaluate.h"
#include "sim/exec/vector/region.h"

enum update { ADD_WORD, ADD_FLOAT, ANY_UPDATE };

ALWAYS_INLINE uint64_t updated(const struct op *op, enum update update, bool is_shared, uint64_t old, uint64_t b)
{
    if (update == ADD_WORD)
        return (uint32_t)(old + b);
    if (update == ANY_UPDATE)
        return evaluate_atomic(op->instruction, is_shared ? SPACE_SHARED : SPACE_GLOBAL, old, b, 0) &
               low_bits(type_bits(op->instruction->type));
    if (is_shared)
        return result32(f32_from_bits(old) + f32_from_bits(b));
    return flushed32(f32_from_bits(flush_f32(old)) + f32_from_bits(flush_f32(b)));
}

/* Lanes that follow each other at one address make one update, which other host threads see whole.
 * Returns the bits that have changed. */
#define UPDATE_LANES(name, type)                                                                                 \
    ALWAYS_INLINE type name(const struct op *op, enum update update, char *host, bool is_shared,                 \
                            const uint64_t *offsets, const type *values, type *results, uint32_t mask)           \
    {                                                                                                            \
        type changes = 0, value, old;                                                                            \
        for (; is_shared && mask; mask &= mask - 1) {                                                            \
            uint32_t lane = lowest_bit(mask);                                                                    \
            old = results[lane] = *(type *)(host + offsets[lane]);                                               \
            changes |= old ^ (*(type *)(host + offsets[lane]) = updated(op, update, true, old, values[lane]));   \
        }                                                                                                        \
        for (uint32_t rest; mask; mask = rest) {                                                                 \
            uint64_t offset = offsets[lowest_bit(mask)];                                                         \
            old = __atomic_load_n((type *)(host + offset), __ATOMIC_RELAXED);                                    \
            do {                                                                                                 \
                value = old;                                                                                     \
                for (rest = mask; rest && offsets[lowest_bit(rest)] == offset; rest &= rest - 1) {               \
                    results[lowest_bit(rest)] = value;                                                           \
                    value = updated(op, update, false, value, values[lowest_bit(rest)]);                         \
                    changes |= value ^ old;                                                                      \
                }                                                                                                \
            } while (!__atomic_compare_exchange_n((type *)(host + offset), &old, value, false, __ATOMIC_SEQ_CST, \
                                                  __ATOMIC_RELAXED));                                            \
        }                                                                                                        \
        return changes;                                                                                          \
    }
UPDATE_LANES(update_uint32_t, uint32_t)
UPDATE_LANES(update_uint64_t, uint64_t)

#define HANDLER(name, type, update)                                                                          \
    static bool name(struct lanes *lanes, const struct op *op, uint32_t mask)                                \
    {                                                                                                        \
        const struct place *sources = op->places + op->instruction->result_count;                            \
        struct region region;                                                                                \
        uint64_t offsets[LANES];                                                                             \
        type results[LANES] = {0};                                                                           \
        if (lanes->warp->awaiting_lanes || !locate_lanes(lanes, op, mask, sizeof(type), &region, offsets) || \
            region.is_local)                                                                                 \
            return atomic_by_lane(lanes, op, mask);                                                          \
        if (op->polls)                                                                                       \
            lanes->warp->polled_address = lane_address(lanes, op, lowest_bit(mask)).offset;                  \
        lanes->warp->wrote |= update_##type(op, update, region.host, region.host == lanes->shared, offsets,  \
                                            place_data(lanes, sources[1]), results, mask) != 0;              \
        if (op->instruction->result_count)                                                                   \
            WRITE_LANES(type, place_data(lanes, op->places[0]), mask, results[i]);                           \
        return true;                                                                                         \
    }
HANDLER(add_words, uint32_t, ADD_WORD)
HANDLER(add_floats, uint32_t, ADD_FLOAT)
HANDLER(update_words, uint32_t, ANY_UPDATE)
HANDLER(update_doublewords, uint64_t, ANY_UPDATE)

handler *FOR_BACKEND(choose_atomic)(struct op *op)
{
    const struct instruction *instruction = op->instruction;
    enum type type = instruction->type;
    enum slot_class class = slot_class_of(type);
    if (instruction->op < OP_atom || instruction->op > OP_red_float || instruction->elements != 1 ||
        type_bits(type) < 32 || op->places[instruction->result_count + 1].class != class ||
        (instruction->result_count && op->places[0].class != class))
        return NULL;
    if (class == SLOT_64)
        return update_doublewords;
    if (modifier_of(instruction, GROUP_OPERATION) != MOD_add)
        return update_words;
    return type == TYPE_f32 ? add_floats : type_is_float(type) ? update_words : add_words;
}
