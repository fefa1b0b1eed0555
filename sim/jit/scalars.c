/* Moves scalars between a warp's own store of them and the lanes of its registers. */
#include "sim/jit/runtime.h"

static uint64_t *base_of(const struct plan *plan, const struct warp *warp, const struct register_plan *reg,
                         uint32_t lane)
{
    return (uint64_t *)(warp->scalars + reg->scalar_offset) + (lane >> lowest_bit(plan->geometry.chunk));
}

static uint64_t distance_of(const struct plan *plan, const struct register_plan *reg, uint32_t lane)
{
    return (uint64_t)reg->shape.stride * (lane & (plan->geometry.chunk - 1));
}

static void *lanes_of(const struct warp *warp, const struct register_plan *reg, uint32_t lane)
{
    return warp->kernel_frame->registers[lane / LANES] + reg->place.offset;
}

void spread_scalars(const struct plan *plan, struct warp *warp, uint32_t pc, lanemask lanes)
{
    const index_list *live = &plan->ops[pc].segment->scalars;
    for (uint32_t i = 0; i < live->count; i++) {
        const struct register_plan *reg = &plan->registers[0][live->items[i]];
        FOR_EACH_BIT (lane, reg->is_mirrored || reg->scalar_offset == NO_INDEX ? 0 : lanes) {
            uint64_t bits = *base_of(plan, warp, reg, lane) + distance_of(plan, reg, lane);
            if (reg->place.class == SLOT_64)
                ((uint64_t *)lanes_of(warp, reg, lane))[lane % LANES] = bits;
            else
                ((uint32_t *)lanes_of(warp, reg, lane))[lane % LANES] = (uint32_t)bits;
        }
    }
}

static uint64_t base_seen_from(const struct plan *plan, const struct warp *warp, const struct register_plan *reg,
                               uint32_t lane)
{
    if (reg->place.class == SLOT_64)
        return ((const uint64_t *)lanes_of(warp, reg, lane))[lane % LANES] - distance_of(plan, reg, lane);
    return (uint32_t)(((const uint32_t *)lanes_of(warp, reg, lane))[lane % LANES] - distance_of(plan, reg, lane));
}

static lanemask first_chunk(const struct plan *plan, lanemask lanes)
{
    return lanes & low_bits(plan->geometry.chunk) << (lowest_bit(lanes) & -plan->geometry.chunk);
}

static bool fits_shape(const struct plan *plan, const struct warp *warp, const struct register_plan *reg,
                       lanemask chunk)
{
    if (reg->place.class == SLOT_PREDICATE) {
        uint32_t half = lowest_bit(chunk) / LANES, lanes = half_of(chunk, half);
        uint32_t truths = *(const uint32_t *)lanes_of(warp, reg, lowest_bit(chunk)) & lanes;
        return !truths || truths == lanes;
    }
    uint64_t base = base_seen_from(plan, warp, reg, lowest_bit(chunk)), wrong = base & low_bits(reg->shape.zeros);
    FOR_EACH_BIT (lane, chunk)
        wrong |= base ^ base_seen_from(plan, warp, reg, lane);
    return !wrong;
}

bool gather_scalars(const struct plan *plan, struct warp *warp, uint32_t pc, lanemask lanes)
{
    const index_list *live = &plan->ops[pc].segment->scalars;
    for (lanemask chunk; lanes; lanes &= ~chunk) {
        chunk = first_chunk(plan, lanes);
        for (uint32_t i = 0; i < live->count; i++) {
            const struct register_plan *reg = &plan->registers[0][live->items[i]];
            if (!fits_shape(plan, warp, reg, chunk))
                return false;
            if (reg->scalar_offset != NO_INDEX)
                *base_of(plan, warp, reg, lowest_bit(chunk)) = base_seen_from(plan, warp, reg, lowest_bit(chunk));
        }
    }
    return true;
}

/* Lanes in a function are, for the kernel's registers, at its call. */
static void spread_from(const struct plan *plan, struct warp *warp, const struct frame *frame, uint32_t pc,
                        lanemask lanes)
{
    for (; frame->caller; frame = frame->caller)
        pc = frame->call_pc;
    spread_scalars(plan, warp, pc, lanes);
}

void spread_warp(const struct plan *plan, struct warp *warp, const struct path *except)
{
    for (const struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path != except && path->mask)
            spread_from(plan, warp, path->frame, path->pc, path->mask);
        for (const struct join *join = path->mask ? path->join : NULL; join; join = join->outer)
            spread_from(plan, warp, join->frame, join->pc, join->arrived);
    }
    warp->is_compiled = false;
}
