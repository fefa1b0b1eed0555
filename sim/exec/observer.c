#include "sim/exec/observer.h"

#include <string.h>

#include "sim/exec/tensor/tensor.h"
#include "sim/texture/instructions.h"

void observers_subscribe(struct grid *grid)
{
    const struct program *program = grid->code->program;
    for (uint32_t i = 0; i < grid->observer_count; i++)
        if (grid->observers[i]->admit)
            grid->gate = grid->observers[i];
    for (uint32_t pc = 0; pc < program->size; pc++) {
        grid->watchers[pc] = 0;
        for (uint32_t i = 0; i < grid->observer_count; i++) {
            const struct observer *observer = grid->observers[i];
            if (observer->watches && observer->watches(observer->context, program->sites[pc].instruction))
                grid->watchers[pc] |= bit(i);
        }
    }
}

uint64_t event_operand(const struct instruction_event *event, uint32_t operand, uint32_t lane)
{
    struct lanes lanes = lanes_in(event->warp, event->frame, lane / LANES);
    enum type type = event->op->instruction->operands[operand].type;
    return read_lane(&lanes, op_places(event->op)[operand], lane % LANES) & low_bits(type_bits(type));
}

/* `kept` has the bits of a sum that count. */
static void offset_lanes(uint64_t *restrict addresses, const void *restrict bases, bool wide, uint64_t offset,
                         uint64_t kept)
{
    if (wide)
        for (uint32_t lane = 0; lane < LANES; lane++)
            addresses[lane] = (((const uint64_t *)bases)[lane] + offset) & kept;
    else
        for (uint32_t lane = 0; lane < LANES; lane++)
            addresses[lane] = (((const uint32_t *)bases)[lane] + offset) & kept;
}

static void resolve_lanes(struct access *access, lanemask enabled)
{
    FOR_EACH_BIT (lane, enabled) {
        struct address address = resolve_generic(access->addresses[lane]);
        access->addresses[lane] = address.offset;
        access->in_space[address.space] |= bit(lane);
    }
}

void observe_access(const struct warp *warp, const struct op *op, lanemask enabled, struct access *access)
{
    if (describe_tensor_accesses(warp, op, enabled, access))
        return;
    memset(access->in_space, 0, sizeof access->in_space);
    access->kind = kind_of(op->instruction);
    access->is_served_elsewhere = false;
    access->next = NULL;
    access->bytes = access_bytes(op->instruction);
    if (uses_image(op->instruction)) {
        observe_image_access(warp, op, enabled, access);
        return;
    }
    /* As lane_address, for all lanes at once. */
    struct place base = op_places(op)[op->instruction->result_count];
    bool is_narrow = op->space != SPACE_GENERIC && (window_of(op->space) || base.class == SLOT_32);
    for (uint32_t half = 0; half < warp->half_count; half++)
        offset_lanes(access->addresses + half * LANES, place_data(&warp->halves[half], base), base.class == SLOT_64,
                     op->offset + (op->frame_relative ? warp->halves[half].local_base : 0),
                     is_narrow ? UINT32_MAX : UINT64_MAX);
    if (op->space == SPACE_GENERIC)
        resolve_lanes(access, enabled);
    else
        access->in_space[op->space] = enabled;
}

void observe_instruction(const struct instruction_event *event)
{
    const struct grid *grid = event->warp->block->grid;
    FOR_EACH_BIT (i, grid->watchers[event->pc])
        grid->observers[i]->instruction(grid->observers[i]->context, event);
}
