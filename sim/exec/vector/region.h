/* region.h: the one piece of memory that an access's first lane points into, against which the others are checked. */
#ifndef SIM_EXEC_VECTOR_REGION_H
#define SIM_EXEC_VECTOR_REGION_H

#include "sim/exec/access.h"
#include "sim/exec/vector/lanes.h"

struct region {
    char *host;
    uint64_t bias; /* a base register plus this is an offset from `host` */
    uint64_t size;
    bool is_local;
};

ALWAYS_INLINE uint64_t base_of(const void *bases, bool wide, size_t lane)
{
    return wide ? ((const uint64_t *)bases)[lane] : ((const uint32_t *)bases)[lane];
}

ALWAYS_INLINE uint64_t offset_of(const struct region *region, const void *bases, bool wide, size_t lane)
{
    uint64_t offset = base_of(bases, wide, lane) + region->bias;
    return wide ? offset : (uint32_t)offset;
}

/* Its size is 0 if there is none. */
ALWAYS_INLINE struct region find_region(const struct lanes *lanes, const struct op *op, uint64_t base, bool stores)
{
    if (op->space == SPACE_SHARED)
        return (struct region){lanes->shared, op->offset, lanes->shared_bytes, false};
    uint64_t address = base + op->offset;
    enum space space = op->space == SPACE_GENERIC ? space_of_generic(address) : op->space;
    uint64_t bias = op->offset - (op->space == SPACE_GENERIC ? window_of(space) : 0);
    if (space == SPACE_SHARED)
        return (struct region){lanes->shared, bias, lanes->shared_bytes, false};
    if (space == SPACE_LOCAL)
        return (struct region){lanes->local, bias + (op->frame_relative ? lanes->local_base : 0), lanes->local_top,
                               true};
    const struct grid *grid = lanes->warp->block->grid;
    if (space == SPACE_PARAM)
        return (struct region){(char *)grid->params, bias, stores ? 0 : grid->param_bytes, false};
    const struct allocation *found = find_allocation(lanes->warp->block, address);
    if (!found || (stores && found->is_constant))
        return (struct region){0};
    return (struct region){found->host, bias - found->address, found->size, false};
}

ALWAYS_INLINE bool fits(const struct region *region, uint64_t offset, uint32_t alignment, uint64_t bytes)
{
    return offset < region->size && offset + bytes <= region->size && !(offset & (alignment - 1));
}

ALWAYS_INLINE bool find_offsets(const struct region *region, const void *bases, bool wide, uint32_t mask,
                                uint32_t bytes, uint64_t *offsets)
{
    uint64_t wrong = 0;
    FOR_ALL_LANES (i) {
        offsets[i] = offset_of(region, bases, wide, i);
        uint64_t is_outside = (offsets[i] | (region->size - bytes - offsets[i])) >> 63;
        wrong |= (is_outside | (offsets[i] & (bytes - 1))) & (uint64_t)lane_is_set(mask, i);
    }
    return !wrong;
}

/* Returns whether every lane's access, of `bytes`, is aligned and within the first one's region. */
ALWAYS_INLINE bool locate_lanes(const struct lanes *lanes, const struct op *op, uint32_t mask, uint32_t bytes,
                                struct region *region, uint64_t *offsets)
{
    struct place base = op->places[op->instruction->result_count];
    const void *bases = place_data(lanes, base);
    bool wide = base.class == SLOT_64;
    *region = find_region(lanes, op, base_of(bases, wide, lowest_bit(mask)), kind_of(op->instruction) != KIND_LOAD);
    return wide ? find_offsets(region, bases, true, mask, bytes, offsets)
                : find_offsets(region, bases, false, mask, bytes, offsets);
}

#endif
