/* cp.async and cp.async.bulk. */
#include <string.h>

#include "sim/exec/tensor/tensor.h"

enum { DESTINATION, SOURCE, SIZE, MBARRIER };

/* The place of a variable or a number has its offset in it already. */
static struct address operand_address(const struct lanes *lanes, const struct op *op, uint32_t operand,
                                      enum space space, uint32_t lane)
{
    const struct operand *written = &op->instruction->operands[operand];
    uint64_t offset =
        read_lane(lanes, op->places[operand], lane) + (written->kind == OPERAND_REGISTER ? written->value : 0);
    return (struct address){space, space == SPACE_SHARED ? (uint32_t)offset : offset};
}

static struct address source_address(const struct lanes *lanes, const struct op *op, uint32_t lane)
{
    return operand_address(lanes, op, SOURCE, op->space == SPACE_SHARED ? SPACE_GLOBAL : SPACE_SHARED, lane);
}

static uint32_t bytes_to_read(const struct lanes *lanes, const struct op *op, uint32_t lane)
{
    uint32_t value = (uint32_t)read_lane(lanes, op->places[SIZE], lane);
    return op->places[SIZE].class != SLOT_PREDICATE ? value : value ? 0 : access_bytes(op->instruction);
}

/* What is not read is filled with zeros. */
static bool copy(struct lanes *lanes, const struct op *op, uint32_t lane, uint32_t read, uint32_t written)
{
    uint32_t alignment = access_bytes(op->instruction);
    const char *from =
        read ? locate_range(lanes, op, lane, source_address(lanes, op, lane), read, alignment, false) : "";
    char *to = from ? locate_range(lanes, op, lane, lane_address(lanes, op, lane), written, alignment, true) : NULL;
    if (!to)
        return false;
    memcpy(to, from, read);
    memset(to + read, 0, written - read);
    lanes->warp->wrote = true;
    return true;
}

bool copy_async(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    uint32_t bytes = access_bytes(op->instruction);
    FOR_EACH_BIT (lane, mask) {
        uint32_t read = bytes_to_read(lanes, op, lane);
        if (read > bytes)
            return report_fault(lanes, op, lane, DIAG_ILLEGAL_INSTRUCTION,
                                "the source size, %u bytes, is more than the %u that are copied", read, bytes);
        if (!copy(lanes, op, lane, read, bytes))
            return false;
    }
    return true;
}

bool copy_in_bulk(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    FOR_EACH_BIT (lane, mask) {
        uint32_t bytes = bytes_to_read(lanes, op, lane);
        if (bytes % ROW_BYTES)
            return report_fault(lanes, op, lane, DIAG_ILLEGAL_INSTRUCTION,
                                "a bulk copy of %u bytes: its size must be a multiple of 16", bytes);
        if (bytes && !copy(lanes, op, lane, bytes, bytes))
            return false;
        if (op->instruction->op == OP_cp_bulk_load &&
            !mbarrier_complete_bytes(lanes, op, lane, operand_address(lanes, op, MBARRIER, SPACE_SHARED, lane), bytes))
            return false;
    }
    return true;
}

/* Lanes that move the same number of bytes share an access. */
static void describe_side(struct access_list *list, const struct op *op, lanemask enabled, enum op_kind kind)
{
    bool is_fixed = kind == KIND_STORE && op->instruction->op == OP_cp_async;
    uint32_t sizes[MAX_WARP_SIZE];
    FOR_EACH_BIT (lane, enabled) {
        sizes[lane] = is_fixed ? access_bytes(op->instruction)
                               : bytes_to_read(&list->warp->halves[lane / LANES], op, lane % LANES);
        enabled &= sizes[lane] ? UINT64_MAX : ~bit(lane);
    }
    while (enabled) {
        struct access *access = add_access(list, kind, sizes[lowest_bit(enabled)]);
        FOR_EACH_BIT (lane, enabled) {
            if (sizes[lane] != access->bytes)
                continue;
            const struct lanes *lanes = &list->warp->halves[lane / LANES];
            access_at(access, lane, (kind == KIND_LOAD ? source_address : lane_address)(lanes, op, lane % LANES));
            enabled &= ~bit(lane);
        }
    }
}

void describe_copy(struct access_list *list, const struct op *op, lanemask enabled)
{
    describe_side(list, op, enabled, KIND_LOAD);
    describe_side(list, op, enabled, KIND_STORE);
    if (op->instruction->op == OP_cp_bulk_load) {
        struct access *access = add_access(list, KIND_ATOMIC, sizeof(uint64_t));
        FOR_EACH_BIT (lane, enabled)
            access_at(access, lane,
                      operand_address(&list->warp->halves[lane / LANES], op, MBARRIER, SPACE_SHARED, lane % LANES));
    }
    if (!list->last)
        add_access(list, KIND_LOAD, ROW_BYTES);
}
