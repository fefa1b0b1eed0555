#include "sim/exec/access.h"

#include <string.h>

#include "isa/arith/evaluate.h"
#include "sim/exec/fault.h"
#include "sim/exec/observer.h"

enum { MAX_ATOMIC_ELEMENTS = 8, PADDED_WORD = 16 };

/* The host's storage of a buffer always reaches the end of its last word. */
static char *find_padding(const struct block *block, uint64_t address, uint64_t bytes)
{
    const struct allocation *allocation = find_allocation(block, address - address % PADDED_WORD);
    bool is_padded = allocation && allocation->to_free && address % PADDED_WORD + bytes <= PADDED_WORD;
    return is_padded ? allocation->host + (address - allocation->address) : NULL;
}

char *find_range(const struct lanes *lanes, uint32_t lane, struct address at, uint64_t bytes, bool writes)
{
    const struct block *block = lanes->warp->block;
    char *host = NULL;
    if (at.space == SPACE_SHARED) {
        if (at.offset + bytes <= lanes->shared_bytes)
            host = lanes->shared + at.offset;
    } else if (at.space == SPACE_LOCAL) {
        if (at.offset + bytes <= lanes->local_top)
            host = local_byte(lanes, lane, (uint32_t)at.offset);
    } else if (at.space == SPACE_PARAM) {
        if (!writes && at.offset + bytes <= block->grid->param_bytes)
            host = (char *)block->grid->params + at.offset;
    } else {
        const struct allocation *allocation = find_allocation(block, at.offset);
        if (allocation && at.offset - allocation->address + bytes <= allocation->size &&
            !(writes && allocation->is_constant))
            host = allocation->host + (at.offset - allocation->address);
        else if (!writes && block->grid->pads_reads)
            host = find_padding(block, at.offset, bytes);
    }
    return host;
}

char *locate_range(struct lanes *lanes, const struct op *op, uint32_t lane, struct address at, uint32_t bytes,
                   uint32_t alignment, bool writes)
{
    char *host = find_range(lanes, lane, at, bytes, writes);
    if (host && !(at.offset & (alignment - 1)))
        return host;
    report_bad_access(lanes, op, lane, at, host ? alignment : bytes, writes, host != NULL);
    return NULL;
}

static char *locate(struct lanes *lanes, const struct op *op, uint32_t lane, struct address at, uint32_t bytes,
                    bool writes)
{
    return locate_range(lanes, op, lane, at, bytes, bytes, writes);
}

/* Every value is moved whole and in order, since other host threads may be watching it. */
static uint64_t read_host(const char *host, uint32_t bytes)
{
    switch (bytes) {
    case 1: return __atomic_load_n((const uint8_t *)host, __ATOMIC_ACQUIRE);
    case 2: return __atomic_load_n((const uint16_t *)host, __ATOMIC_ACQUIRE);
    case 4: return __atomic_load_n((const uint32_t *)host, __ATOMIC_ACQUIRE);
    default: return __atomic_load_n((const uint64_t *)host, __ATOMIC_ACQUIRE);
    }
}

static void write_host(char *host, uint32_t bytes, uint64_t value)
{
    switch (bytes) {
    case 1: __atomic_store_n((uint8_t *)host, (uint8_t)value, __ATOMIC_RELEASE); break;
    case 2: __atomic_store_n((uint16_t *)host, (uint16_t)value, __ATOMIC_RELEASE); break;
    case 4: __atomic_store_n((uint32_t *)host, (uint32_t)value, __ATOMIC_RELEASE); break;
    default: __atomic_store_n((uint64_t *)host, value, __ATOMIC_RELEASE);
    }
}

static bool replace_host(char *host, uint32_t bytes, uint64_t old, uint64_t value)
{
    switch (bytes) {
    case 2: return __sync_bool_compare_and_swap((uint16_t *)host, (uint16_t)old, (uint16_t)value);
    case 4: return __sync_bool_compare_and_swap((uint32_t *)host, (uint32_t)old, (uint32_t)value);
    default: return __sync_bool_compare_and_swap((uint64_t *)host, old, value);
    }
}

/* Returns what was there. */
#ifdef __x86_64__
/* Clang would inline this into callers that may not use the instruction. */
__attribute__((target("cx16"), noinline))
#endif
static uint128
replace_wide(char *host, uint128 old, uint128 value)
{
    return __sync_val_compare_and_swap((uint128 *)host, old, value);
}

static uint128 exchange_wide(char *host, uint128 value)
{
    for (uint128 old = 0, found;; old = found)
        if ((found = replace_wide(host, old, value)) == old)
            return old;
}

static uint128 read_pair(const struct lanes *lanes, const struct place *halves, uint32_t lane)
{
    return (uint128)read_lane(lanes, halves[1], lane) << 64 | read_lane(lanes, halves[0], lane);
}

/* No other host thread may see half of a strong .b128 or .v2.b64 access. */
static bool moves_whole_pair(const struct instruction *instruction, enum space space)
{
    return space == SPACE_GLOBAL && instruction->elements == 2 && type_bits(instruction->type) == 64 &&
           is_strong_access(instruction);
}

/* The words of local memory are not next to each other on the host. */
static char *advance(char *host, enum space space, uint32_t distance)
{
    return space == SPACE_LOCAL ? host + (distance & ~3U) * LANES + (distance & 3) : host + distance;
}

static uint64_t read_value(char *host, enum space space, uint32_t bytes)
{
    if (space == SPACE_LOCAL && bytes == 8)
        return read_host(host, 4) | read_host(advance(host, space, 4), 4) << 32;
    return read_host(host, bytes);
}

static void write_value(char *host, enum space space, uint32_t bytes, uint64_t value)
{
    if (space == SPACE_LOCAL && bytes == 8) {
        write_host(advance(host, space, 4), 4, value >> 32);
        bytes = 4;
    }
    write_host(host, bytes, value);
}

bool read_generic(struct lanes *lanes, const struct op *op, uint32_t lane, uint64_t address, uint32_t bytes,
                  uint64_t *value)
{
    struct address at = resolve_generic(address);
    char *host = locate(lanes, op, lane, at, bytes, false);
    if (host)
        *value = read_value(host, at.space, bytes);
    return host;
}

bool write_generic(struct lanes *lanes, const struct op *op, uint32_t lane, uint64_t address, uint32_t bytes,
                   uint64_t value)
{
    struct address at = resolve_generic(address);
    char *host = locate(lanes, op, lane, at, bytes, true);
    if (!host)
        return false;
    write_value(host, at.space, bytes, value);
    NOTIFY(lanes->warp->block->grid, call_wrote, lanes->warp, lanes->first_lane + lane, address, bytes);
    return true;
}

void note_change(struct lanes *lanes, uint32_t lane, struct address at)
{
    struct warp *warp = lanes->warp;
    if (at.space == SPACE_LOCAL)
        return;
    warp->wrote = true;
    if (warp->awaiting_lanes && at.offset == warp->awaited_address &&
        !(warp->awaiting_lanes & bit(lanes->first_lane + lane)))
        warp->block->runner->needed_independent_threads = true;
}

/* As the first lane, which is left out. */
static uint32_t lanes_at_same_address(const struct lanes *lanes, const struct op *op, uint32_t mask)
{
    struct place base = op->places[op->instruction->result_count];
    uint64_t address = read_lane(lanes, base, lowest_bit(mask));
    uint32_t same = 0;
    if (lane_address(lanes, op, lowest_bit(mask)).space == SPACE_LOCAL)
        return 0;
    FOR_EACH_BIT (lane, mask & (mask - 1))
        same |= (uint32_t)(read_lane(lanes, base, lane) == address) << lane;
    return same;
}

bool load_by_lane(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const struct instruction *instruction = op->instruction;
    uint32_t bytes = type_bytes(instruction->type);
    bool extends_sign = type_is_signed(instruction->type);
    if (op->polls)
        lanes->warp->polled_address = lane_address(lanes, op, lowest_bit(mask)).offset;
    /* Lanes that wait for a flag all read the same one. */
    uint32_t first = lowest_bit(mask), followers = op->polls ? lanes_at_same_address(lanes, op, mask) : 0;
    FOR_EACH_BIT (lane, mask & ~followers) {
        struct address at = lane_address(lanes, op, lane);
        char *host = locate(lanes, op, lane, at, bytes * instruction->elements, false);
        if (!host)
            return false;
        uint64_t pair[2];
        if (moves_whole_pair(instruction, at.space))
            host = memcpy(pair, &(uint128){replace_wide(host, 0, 0)}, sizeof pair);
        for (uint32_t i = 0; i < instruction->elements; i++) {
            uint64_t value = read_value(advance(host, at.space, i * bytes), at.space, bytes);
            write_lane(lanes, op->places[i], lane, extends_sign ? (uint64_t)sign_extend(value, 8 * bytes) : value);
        }
    }
    for (uint32_t i = 0; followers && i < instruction->elements; i++) {
        uint64_t value = read_lane(lanes, op->places[i], first);
        FOR_EACH_BIT (lane, followers)
            write_lane(lanes, op->places[i], lane, value);
    }
    return true;
}

bool store_by_lane(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const struct instruction *instruction = op->instruction;
    uint32_t bytes = type_bytes(instruction->type);
    FOR_EACH_BIT (lane, mask) {
        struct address at = lane_address(lanes, op, lane);
        char *host = locate(lanes, op, lane, at, bytes * instruction->elements, true);
        if (!host)
            return false;
        if (moves_whole_pair(instruction, at.space)) {
            uint128 value = read_pair(lanes, op->places + 1, lane);
            if (exchange_wide(host, value) != value)
                note_change(lanes, lane, at);
            continue;
        }
        for (uint32_t i = 0; i < instruction->elements; i++) {
            char *element = advance(host, at.space, i * bytes);
            uint64_t value = read_lane(lanes, op->places[1 + i], lane) & low_bits(8 * bytes);
            if (value != read_value(element, at.space, bytes))
                note_change(lanes, lane, at);
            write_value(element, at.space, bytes, value);
        }
    }
    return true;
}

/* Returns the old value, and in `changed` whether memory now differs. */
static uint64_t update_element(const struct instruction *instruction, enum space space, char *host, uint64_t b,
                               uint64_t c, bool *changed)
{
    uint32_t bytes = type_bytes(instruction->type);
    uint64_t kept = low_bits(8 * bytes), old, value;
    do {
        old = read_host(host, bytes);
        value = evaluate_atomic(instruction, space, old, b & kept, c & kept) & kept;
    } while (space != SPACE_SHARED && !replace_host(host, bytes, old, value));
    if (space == SPACE_SHARED)
        write_host(host, bytes, value);
    *changed |= value != old;
    return old;
}

/* A vector is atomic element by element, and .b128 as a whole. Returns whether memory changed. */
static bool update_lane(struct lanes *lanes, const struct op *op, uint32_t lane, enum space space, char *host)
{
    const struct instruction *instruction = op->instruction;
    const struct place *results = op_places(op), *b = results + instruction->result_count + 1;
    const struct place *c = instruction->op == OP_atom_cas ? b + instruction->elements : b;
    uint32_t bytes = type_bytes(instruction->type);
    uint64_t old[MAX_ATOMIC_ELEMENTS];
    bool changed = false;
    if (instruction->type == TYPE_b64 && instruction->elements == 2) {
        uint128 first = read_pair(lanes, b, lane), value = read_pair(lanes, c, lane);
        uint128 found = instruction->op == OP_atom_cas ? replace_wide(host, first, value) : exchange_wide(host, value);
        changed = found != value && (instruction->op != OP_atom_cas || found == first);
        memcpy(old, &found, sizeof found);
    } else {
        for (uint32_t i = 0; i < instruction->elements; i++)
            old[i] = update_element(instruction, space, host + i * bytes, read_lane(lanes, b[i], lane),
                                    read_lane(lanes, c[i], lane), &changed);
    }
    for (uint32_t i = 0; instruction->result_count && i < instruction->elements; i++)
        write_lane(lanes, results[i], lane, old[i]);
    return changed;
}

bool atomic_by_lane(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    if (op->polls)
        lanes->warp->polled_address = lane_address(lanes, op, lowest_bit(mask)).offset;
    FOR_EACH_BIT (lane, mask) {
        struct address at = lane_address(lanes, op, lane);
        if (at.space == SPACE_LOCAL)
            return report_fault(lanes, op, lane, DIAG_BAD_ADDRESS,
                                "atomics work on global and shared memory, not local");
        char *host = locate(lanes, op, lane, at, access_bytes(op->instruction), true);
        if (!host)
            return false;
        if (update_lane(lanes, op, lane, at.space, host))
            note_change(lanes, lane, at);
    }
    return true;
}
