/* Which code serves which instruction, and the few that need none of their own. */
#include "sim/exec/tensor/tensor.h"

/* A checker may have left out lanes whose addresses are bad. */
bool require_whole_warp(const struct lanes *lanes, const struct op *op, uint32_t mask)
{
    const struct warp *warp = lanes->warp;
    uint32_t present = warp->block->grid->gate ? half_of(warp->current->mask, lanes->first_lane / LANES) : mask;
    return present == ALL_LANES ||
           report_fault(lanes, op, lowest_bit(mask), DIAG_ILLEGAL_INSTRUCTION,
                        "a matrix instruction needs all 32 lanes of a warp, but only lanes 0x%08x execute it", present);
}

/* Every shared address is the block's own, of rank 0. */
static bool map_in_cluster(struct lanes *lanes, const struct op *op, uint32_t mask)
{
    bool maps = op->instruction->op == OP_mapa;
    FOR_EACH_BIT (lane, mask) {
        uint32_t rank = maps ? (uint32_t)read_lane(lanes, op->places[2], lane) : 0;
        if (rank)
            return report_fault(lanes, op, lane, DIAG_BAD_ADDRESS, "there is no block of rank %u in a cluster of one",
                                rank);
        write_lane(lanes, op->places[0], lane, maps ? read_lane(lanes, op->places[1], lane) : 0);
    }
    return true;
}

handler *choose_tensor_handler(const struct op *op)
{
    switch (op->instruction->op) {
    case OP_ldmatrix: return load_tiles;
    case OP_stmatrix: return store_tiles;
    case OP_movmatrix: return transpose_tile;
    case OP_wmma_load: return load_fragment;
    case OP_wmma_store: return store_fragment;
    case OP_cp_async: return copy_async;
    case OP_cp_bulk_load:
    case OP_cp_bulk_store: return copy_in_bulk;
    case OP_mbarrier_pending: return read_pending_count;
    case OP_mapa:
    case OP_getctarank: return map_in_cluster;
    default: return is_mbarrier_access(op->instruction) ? operate_on_mbarrier : NULL;
    }
}

struct access *add_access(struct access_list *list, enum op_kind kind, uint32_t bytes)
{
    const struct block *block = list->warp->block;
    struct access *further =
        block->runner->further_accesses ? block->runner->further_accesses : block->grid->further_accesses;
    struct access *access = !list->last ? list->first : list->last == list->first ? further : list->last + 1;
    if (list->last)
        list->last->next = access;
    *access = (struct access){.kind = kind, .bytes = bytes};
    return list->last = access;
}

bool describe_tensor_accesses(const struct warp *warp, const struct op *op, lanemask enabled, struct access *access)
{
    const struct instruction *instruction = op->instruction;
    if (!instruction->matrix && kind_of(instruction) != KIND_COPY)
        return false;
    access_describer *describe = kind_of(instruction) == KIND_COPY ? describe_copy
                                 : instruction->op == OP_wgmma     ? describe_warpgroup_product
                                 : instruction->op == OP_ldmatrix || instruction->op == OP_stmatrix ? describe_tiles
                                                                                                    : describe_fragment;
    describe(&(struct access_list){access, NULL, warp}, op, enabled);
    return true;
}
