/* Vector handlers for loads and stores. A lane that falls outside the first one's region goes, with the rest after it,
 * to the handlers of access.c. */
#include <string.h>

#include "sim/exec/vector/region.h"

/* Two-dimensional blocks are often 16 wide, so uniform and contiguous addresses are looked for in rows of 16 lanes. */
enum { ROW = 16 };

/* The constant parts of a handler. */
struct shape {
    bool stores, wide_address;
    uint32_t element_bytes, elements;
};

/* Whether, in each row, every lane's base is `step` more than the one before. */
ALWAYS_INLINE bool rows_step_by(const void *bases, bool wide, uint32_t step)
{
    if (wide) {
        const uint64_t *b = bases;
        uint64_t wrong = 0;
        for (size_t i = 0; i < ROW; i++)
            wrong |= (b[i] - b[0] - i * step) | (b[ROW + i] - b[ROW] - i * step);
        return !wrong;
    }
    const uint32_t *b = bases;
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < ROW; i++)
        wrong |= (b[i] - b[0] - i * step) | (b[ROW + i] - b[ROW] - i * step);
    return !wrong;
}

#define MOVE_ROW(type)                                                                   \
    do {                                                                                 \
        type *values = (type *)registers + first_lane, *memory = (type *)host;           \
        if (stores) {                                                                    \
            INDEPENDENT for (size_t i = 0; i < ROW; i++) memory[i * stride] = values[i]; \
        } else {                                                                         \
            INDEPENDENT for (size_t i = 0; i < ROW; i++) values[i] = memory[i * stride]; \
        }                                                                                \
    } while (0)

/* One element of one row; `stride` counts elements. */
ALWAYS_INLINE void move_row(void *registers, size_t first_lane, char *host, uint32_t element_bytes, size_t stride,
                            bool stores)
{
    if (element_bytes == 4)
        MOVE_ROW(uint32_t);
    else
        MOVE_ROW(uint64_t);
}

/* For a full warp. `step` is 0 or the size of the access. */
ALWAYS_INLINE bool move_rows(struct shape shape, const struct region *region, const void *bases, void *const *registers,
                             uint32_t step)
{
    uint32_t bytes = shape.element_bytes * shape.elements;
    uint64_t first = offset_of(region, bases, shape.wide_address, 0),
             second = offset_of(region, bases, shape.wide_address, ROW);
    uint64_t span = bytes + (ROW - 1) * step;
    if (!rows_step_by(bases, shape.wide_address, step) || !fits(region, first, bytes, span) ||
        !fits(region, second, bytes, span))
        return false;
    for (uint32_t e = 0; e < shape.elements; e++) {
        char *host = region->host + e * shape.element_bytes;
        move_row(registers[e], 0, host + first, shape.element_bytes, step / shape.element_bytes, shape.stores);
        move_row(registers[e], ROW, host + second, shape.element_bytes, step / shape.element_bytes, shape.stores);
    }
    return true;
}

/* Local memory at the same address in every lane is a row of 32 words. */
ALWAYS_INLINE bool move_local_rows(struct shape shape, const struct region *region, const void *bases,
                                   void *const *registers, uint32_t mask)
{
    uint64_t base = base_of(bases, shape.wide_address, lowest_bit(mask)), wrong = 0;
    uint64_t offset = offset_of(region, bases, shape.wide_address, lowest_bit(mask));
    uint32_t bytes = shape.element_bytes * shape.elements;
    FOR_ALL_LANES (i)
        wrong |= (base_of(bases, shape.wide_address, i) ^ base) & (uint64_t)lane_is_set(mask, i);
    if (wrong || !fits(region, offset, bytes, bytes))
        return false;
    for (uint32_t e = 0; e < shape.elements; e++) {
        uint32_t *row = (uint32_t *)(region->host + (offset + e * shape.element_bytes) * LANES), *narrow = registers[e];
        uint64_t *wide = registers[e];
        if (shape.element_bytes == 4) {
            WRITE_LANES(uint32_t, shape.stores ? row : narrow, mask, (shape.stores ? narrow : row)[i]);
        } else if (shape.stores) {
            WRITE_LANES(uint32_t, row, mask, (uint32_t)wide[i]);
            WRITE_LANES(uint32_t, row + LANES, mask, (uint32_t)(wide[i] >> 32));
        } else {
            WRITE_LANES(uint64_t, wide, mask, (uint64_t)row[LANES + i] << 32 | row[i]);
        }
    }
    return true;
}

ALWAYS_INLINE uint64_t local_offset(uint64_t offset, size_t lane)
{
    return (offset & ~(uint64_t)3) * LANES + 4 * lane + (offset & 3);
}

/* Returns the lanes that are left. */
ALWAYS_INLINE uint32_t move_scattered(struct shape shape, const struct region *region, const void *bases,
                                      void *const *registers, uint32_t mask)
{
    uint32_t bytes = shape.element_bytes * shape.elements;
    for (; mask; mask &= mask - 1) {
        uint32_t lane = lowest_bit(mask);
        uint64_t offset = offset_of(region, bases, shape.wide_address, lane);
        if (!fits(region, offset, bytes, bytes))
            break;
        for (uint32_t e = 0; e < shape.elements; e++) {
            char *value = (char *)registers[e] + lane * shape.element_bytes;
            char *host = region->host +
                         (region->is_local ? local_offset(offset + 4 * e, lane) : offset + e * shape.element_bytes);
            memcpy(shape.stores ? host : value, shape.stores ? value : host, shape.element_bytes);
        }
    }
    return mask;
}

ALWAYS_INLINE bool transfer(struct lanes *lanes, const struct op *op, uint32_t mask, struct shape shape)
{
    const void *bases = place_data(lanes, op->places[shape.stores ? 0 : shape.elements]);
    struct region region = find_region(lanes, op, base_of(bases, shape.wide_address, lowest_bit(mask)), shape.stores);
    uint32_t bytes = shape.element_bytes * shape.elements;
    void *registers[4];
    for (uint32_t e = 0; e < shape.elements; e++)
        registers[e] = place_data(lanes, op->places[shape.stores + e]);
    if (region.is_local) {
        if (move_local_rows(shape, &region, bases, registers, mask))
            return true;
        if (shape.element_bytes == 4)
            mask = move_scattered(shape, &region, bases, registers, mask);
    } else {
        if (shape.stores)
            lanes->warp->wrote = true;
        bool uniform = !shape.stores && base_of(bases, shape.wide_address, 0) == base_of(bases, shape.wide_address, 1);
        if (mask == ALL_LANES && (uniform ? move_rows(shape, &region, bases, registers, 0)
                                          : move_rows(shape, &region, bases, registers, bytes)))
            return true;
        mask = move_scattered(shape, &region, bases, registers, mask);
    }
    return !mask || (shape.stores ? store_by_lane : load_by_lane)(lanes, op, mask);
}

#define SHAPES_OF(X, stores, wide) \
    X(stores, wide, 4, 1) X(stores, wide, 4, 2) X(stores, wide, 4, 4) X(stores, wide, 8, 1) X(stores, wide, 8, 2)
#define SHAPES(X) SHAPES_OF(X, 0, 0) SHAPES_OF(X, 0, 1) SHAPES_OF(X, 1, 0) SHAPES_OF(X, 1, 1)

#define AS_HANDLER(stores, wide, bytes, elements)                                                                 \
    static bool transfer_##stores##wide##bytes##elements(struct lanes *lanes, const struct op *op, uint32_t mask) \
    {                                                                                                             \
        return transfer(lanes, op, mask, (struct shape){stores, wide, bytes, elements});                          \
    }
SHAPES(AS_HANDLER)

#define AS_ROW(stores, wide, bytes, elements) \
    [stores][wide][bytes / 8][elements / 2] = transfer_##stores##wide##bytes##elements,
static handler *const transfers[2][2][2][3] = {SHAPES(AS_ROW)};

/* One value in a 32-bit register, a lane at a time: bytes, halves, and words that other threads may be watching. */
#define SINGLE_TRANSFER(name, type, load_order, store_order)                                             \
    static bool name(struct lanes *lanes, const struct op *op, uint32_t mask)                            \
    {                                                                                                    \
        bool stores = !op->instruction->result_count, is_strong = sizeof(type) == 4;                     \
        struct region region;                                                                            \
        uint64_t offsets[LANES];                                                                         \
        if (!locate_lanes(lanes, op, mask, sizeof(type), &region, offsets) ||                            \
            (is_strong && lanes->warp->awaiting_lanes))                                                  \
            return (stores ? store_by_lane : load_by_lane)(lanes, op, mask);                             \
        if (op->polls)                                                                                   \
            lanes->warp->polled_address = lane_address(lanes, op, lowest_bit(mask)).offset;              \
        if (region.is_local)                                                                             \
            FOR_ALL_LANES (i)                                                                            \
                offsets[i] = local_offset(offsets[i], i);                                                \
        uint32_t *values = place_data(lanes, op->places[stores]), changes = !is_strong;                  \
        FOR_EACH_BIT (lane, stores ? 0 : mask)                                                           \
            values[lane] = (uint32_t)__atomic_load_n((type *)(region.host + offsets[lane]), load_order); \
        FOR_EACH_BIT (lane, stores ? mask : 0) {                                                         \
            type *host = (type *)(region.host + offsets[lane]);                                          \
            changes |= is_strong ? values[lane] ^ (uint32_t)__atomic_load_n(host, __ATOMIC_RELAXED) : 0; \
            __atomic_store_n(host, (type)values[lane], store_order);                                     \
        }                                                                                                \
        lanes->warp->wrote |= stores && changes && !region.is_local;                                     \
        return true;                                                                                     \
    }
SINGLE_TRANSFER(transfer_u8, uint8_t, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
SINGLE_TRANSFER(transfer_s8, int8_t, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
SINGLE_TRANSFER(transfer_u16, uint16_t, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
SINGLE_TRANSFER(transfer_s16, int16_t, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
SINGLE_TRANSFER(transfer_strongly, uint32_t, __ATOMIC_ACQUIRE, __ATOMIC_RELEASE)

static handler *choose_narrow(enum type type)
{
    if (type_bytes(type) == 1)
        return type_is_signed(type) ? transfer_s8 : transfer_u8;
    return type_is_signed(type) ? transfer_s16 : transfer_u16;
}

/* Loads that extend what they read: into a 64-bit register, or several bytes or halves at once. */
static bool load_extending(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    uint32_t bytes = type_bytes(op->instruction->type);
    uint64_t offsets[LANES], values[LANES] = {0}, sign = type_is_signed(op->instruction->type) ? bit(8 * bytes - 1) : 0;
    struct region region;
    if (!locate_lanes(lanes, op, mask, access_bytes(op->instruction), &region, offsets) || region.is_local)
        return load_by_lane(lanes, op, mask);
    for (uint32_t e = 0; e < op->instruction->elements; e++) {
        FOR_EACH_BIT (lane, mask) {
            const void *host = region.host + offsets[lane] + e * bytes;
            values[lane] = bytes == 1   ? *(const uint8_t *)host
                           : bytes == 2 ? *(const uint16_t *)host
                                        : *(const uint32_t *)host;
        }
        if (op->places[e].class == SLOT_64)
            WRITE_LANES(uint64_t, place_data(lanes, op->places[e]), mask, (values[i] ^ sign) - sign);
        else
            WRITE_LANES(uint32_t, place_data(lanes, op->places[e]), mask, (uint32_t)((values[i] ^ sign) - sign));
    }
    return true;
}

#define PARAMETER_LOAD(name, type)                                                                      \
    static bool name(struct lanes *lanes, const struct op *op, uint32_t mask)                           \
    {                                                                                                   \
        const struct grid *grid = lanes->warp->block->grid;                                             \
        if (!fits(&(struct region){.size = grid->param_bytes}, op->offset, sizeof(type), sizeof(type))) \
            return load_by_lane(lanes, op, mask);                                                       \
        type value = *(const type *)(grid->params + op->offset);                                        \
        WRITE_LANES(type, place_data(lanes, op->places[0]), mask, value);                               \
        return true;                                                                                    \
    }
PARAMETER_LOAD(load_parameter32, uint32_t)
PARAMETER_LOAD(load_parameter64, uint64_t)

handler *FOR_BACKEND(choose_access)(struct op *op)
{
    const struct instruction *instruction = op->instruction;
    struct place base = op_places(op)[instruction->result_count];
    uint32_t bytes = type_bytes(instruction->type);
    bool stores = kind_of(instruction) == KIND_STORE;
    if (kind_of(instruction) == KIND_ATOMIC)
        return FOR_BACKEND(choose_atomic)(op);
    handler *otherwise = stores || is_strong_access(instruction) || bytes > 4 ? NULL : load_extending;
    for (uint32_t e = 0; e < instruction->elements; e++)
        if (op->places[stores + e].class != slot_class_of(instruction->type))
            return otherwise;
    if (is_strong_access(instruction))
        return bytes == 4 && instruction->elements == 1 ? transfer_strongly : NULL;
    if (bytes < 4)
        return instruction->elements == 1 ? choose_narrow(instruction->type) : otherwise;
    if (op->space == SPACE_PARAM && base.bank == BANK_CONSTANTS && !stores && instruction->elements == 1)
        return bytes == 4 ? load_parameter32 : load_parameter64;
    return transfers[stores][base.class == SLOT_64][bytes / 8][instruction->elements / 2];
}
