/* access.h: memory one lane at a time, with every check. The vector handlers fall back on this for anything unusual,
 * so it is the only place that reports a bad address. */
#ifndef SIM_EXEC_ACCESS_H
#define SIM_EXEC_ACCESS_H

#include "sim/exec/warp.h"

struct address {
    enum space space; /* never generic */
    uint64_t offset;
};

static inline struct address resolve_generic(uint64_t address)
{
    enum space space = space_of_generic(address);
    return (struct address){space, address - window_of(space)};
}

static inline struct address lane_address(const struct lanes *lanes, const struct op *op, uint32_t lane)
{
    struct place base = op_places(op)[op->instruction->result_count];
    uint64_t offset = read_lane(lanes, base, lane) + op->offset + (op->frame_relative ? lanes->local_base : 0);
    if (op->space == SPACE_GENERIC)
        return resolve_generic(offset);
    /* The hardware ignores the upper half of an address in a window. */
    return (struct address){op->space, window_of(op->space) || base.class == SLOT_32 ? (uint32_t)offset : offset};
}

/* As memory_find, but quick for the buffers that this host thread has just used. */
static inline const struct allocation *find_allocation(const struct block *block, uint64_t address)
{
    struct runner *runner = block->runner;
    for (uint32_t i = 0; i < COUNT_OF(runner->recent); i++)
        if (runner->recent[i] && address - runner->recent[i]->address < runner->recent[i]->size)
            return runner->recent[i];
    return runner->recent[runner->next_recent++ % COUNT_OF(runner->recent)] = memory_find(block->grid->memory, address);
}

/* Read and write up to 8 aligned bytes at a generic address, on behalf of `op`. */
bool read_generic(struct lanes *lanes, const struct op *op, uint32_t lane, uint64_t address, uint32_t bytes,
                  uint64_t *value);
bool write_generic(struct lanes *lanes, const struct op *op, uint32_t lane, uint64_t address, uint32_t bytes,
                   uint64_t value);

/* Where the bytes start on the host; NULL if they are out of bounds. */
char *find_range(const struct lanes *lanes, uint32_t lane, struct address at, uint64_t bytes, bool writes);

/* The same, but it reports a fault, for a misaligned address too. `alignment` is a power of two. */
char *locate_range(struct lanes *lanes, const struct op *op, uint32_t lane, struct address at, uint32_t bytes,
                   uint32_t alignment, bool writes);

/* Tells the watch on forward progress that memory has changed. */
void note_change(struct lanes *lanes, uint32_t lane, struct address at);

handler load_by_lane, store_by_lane, atomic_by_lane;

#endif
