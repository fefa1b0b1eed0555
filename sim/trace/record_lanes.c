/* What a warp's lanes did in each stretch of PTX: where the others were parked, addresses and results. The records are
 * staged until the warp's next issue, to which they then belong. */
#include "sim/trace/recording.h"

enum { MAX_TAG_BYTES = 2 * MAX_NUMBER_BYTES, MAX_UNISSUED_BYTES = 64 << 10, VALUE_BYTES_PER_EVENT = 2 };

static uint8_t *begin_record(struct recording *recording, enum lanes_kind kind, uint32_t pc, uint32_t detail)
{
    uint8_t *at = buffer_reserve(&recording->staged, MAX_TAG_BYTES + MAX_LANES_BYTES);
    return at ? put_number(put_number(at, (uint64_t)pc * LANES_KINDS + kind), detail) : NULL;
}

static void stage_lanes(struct recording *recording, enum lanes_kind kind, uint32_t pc, uint32_t detail, lanemask mask,
                        const uint64_t *values)
{
    uint8_t *at = begin_record(recording, kind, pc, detail);
    if (at)
        buffer_extend_to(&recording->staged, put_lanes(at, recording->all_lanes, mask, values));
}

/* With the class known in each loop, the compiler makes vector code of it. */
static void read_half(const struct lanes *lanes, struct place place, uint64_t bits, uint64_t *restrict values)
{
    if (place.class == SLOT_32)
        for (uint32_t lane = 0; lane < LANES; lane++)
            values[lane] = ((const uint32_t *)place_data(lanes, place))[lane] & bits;
    else if (place.class == SLOT_PREDICATE)
        for (uint32_t lane = 0, set = read_predicate(lanes, place); lane < LANES; lane++, set >>= 1)
            values[lane] = set & 1;
    else
        for (uint32_t lane = 0; lane < LANES; lane++)
            values[lane] = ((const uint64_t *)place_data(lanes, place))[lane] & bits;
}

static void stage_results(struct recording *recording, const struct instruction_event *event)
{
    const struct instruction *instruction = event->op->instruction;
    size_t size_before = recording->staged.size;
    for (uint32_t i = 0; i < instruction->result_count; i++) {
        if (instruction->operands[i].kind != OPERAND_REGISTER)
            continue;
        uint64_t values[MAX_WARP_SIZE], bits = low_bits(type_bits(instruction->operands[i].type));
        for (uint32_t half = 0; half < event->warp->half_count; half++) {
            struct lanes lanes = lanes_in(event->warp, event->frame, half);
            if (half_of(event->enabled, half))
                read_half(&lanes, op_places(event->op)[i], bits, values + half * LANES);
        }
        stage_lanes(recording, LANES_VALUE, event->pc, i, event->enabled, values);
    }
    recording->value_bytes += recording->staged.size - size_before;
}

/* Each lane that is parked gets the value pc * PARKED_KINDS + why; one that is neither parked nor running has exited.
 */
static void stage_paths(struct recording *recording, const struct instruction_event *event)
{
    const struct warp *warp = event->warp;
    uint64_t places[MAX_WARP_SIZE];
    lanemask parked = warp->alive & ~event->active, placed = 0;
    for (const struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        FOR_EACH_BIT (lane, path->mask & parked)
            places[lane] = (uint64_t)path->pc * PARKED_KINDS + path->state;
        placed |= path->mask;
        for (const struct join *join = path->mask ? path->join : NULL; join && parked & ~placed; join = join->outer) {
            FOR_EACH_BIT (lane, join->arrived & parked)
                places[lane] = (uint64_t)join->pc * PARKED_KINDS + PARKED_AT_JOIN;
            placed |= join->arrived;
        }
    }
    stage_lanes(recording, LANES_PATHS, event->pc, recording->keeps_values, parked & placed, places);
}

static bool can_afford_values(const struct recording *recording, const struct recorded_warp *warp)
{
    if (recording->value_bytes < recording->value_allowance)
        return true;
    return warp == recording->sms[recording->sm_range.first].warps &&
           recording->value_bytes - recording->value_allowance < VALUE_BYTES_PER_EVENT * recording->work;
}

static void begin_stretch(struct recording *recording, struct recorded_warp *warp,
                          const struct instruction_event *event)
{
    struct recorded_warp *other = recording->staged_for;
    if (other && other != warp && other->unissued.size < MAX_UNISSUED_BYTES)
        buffer_move(&other->unissued, &recording->staged);
    if (other != warp || recording->staged.size > MAX_UNISSUED_BYTES)
        recording->staged.size = 0;
    recording->staged_for = warp;
    recording->collective.warp = NULL;
    recording->keeps_values = can_afford_values(recording, warp);
    if (event->warp->alive != event->active || recording->keeps_values)
        stage_paths(recording, event);
}

static void note_mask(const struct machine *machine, struct recorded_warp *warp, const struct instruction_event *event)
{
    if (machine->sites[event->pc].region_start == event->pc) {
        warp->mask = event->active;
        warp->narrow_count = 0;
    } else if (event->active != warp->mask && warp->narrow_count < MAX_NARROW_STRETCHES) {
        warp->narrow[warp->narrow_count++] =
            (struct narrow_stretch){event->pc, machine->program->sites[event->pc].stretch_end, event->active};
    }
}

static void on_instruction(void *context, const struct instruction_event *event)
{
    struct recording *recording = context;
    if (recording->is_over)
        return;
    if (!event->pc || recording->machine->program->sites[event->pc - 1].stretch_end == event->pc) {
        struct recorded_warp *warp = recorded_warp_of(recording, event->warp);
        if (warp)
            note_mask(recording->machine, warp, event);
        recording->keeps_lanes = warp && range_has(recording->cycles, event->warp->clock);
        if (recording->keeps_lanes)
            begin_stretch(recording, warp, event);
    }
    if (!recording->keeps_lanes || !event->enabled)
        return;
    for (const struct access *access = event->access; access; access = access->next)
        for (uint32_t space = 0; space < SPACE_COUNT; space++)
            if (access->in_space[space] && space != SPACE_PARAM)
                stage_lanes(recording, LANES_ACCESS, event->pc, space, access->in_space[space], access->addresses);
    if (!recording->keeps_values)
        return;
    if (event->op->run)
        stage_results(recording, event);
    else if (kind_of(event->op->instruction) == KIND_COLLECTIVE)
        recording->collective = *event;
}

/* A collective is announced before it takes effect, and takes none while it waits for lanes on another path. */
static void stage_collective(struct recording *recording)
{
    const struct warp *warp = recording->collective.warp;
    bool is_waiting = false;
    for (uint32_t i = 0; i < warp->path_count; i++)
        is_waiting |= warp->paths[i].state == PATH_AT_COLLECTIVE;
    if (!is_waiting)
        stage_results(recording, &recording->collective);
}

void lanes_collect(struct recording *recording, struct recorded_warp *warp, struct byte_buffer *lanes)
{
    if (lanes)
        buffer_move(lanes, &warp->unissued);
    warp->unissued.size = 0;
    if (recording->staged_for != warp)
        return;
    if (lanes && recording->collective.warp)
        stage_collective(recording);
    if (lanes)
        buffer_move(lanes, &recording->staged);
    recording->staged.size = 0;
    recording->staged_for = NULL;
}

static bool watches(void *context, const struct instruction *instruction)
{
    (void)context, (void)instruction;
    return true;
}

struct observer lanes_observer(struct recording *recording)
{
    return (struct observer){.context = recording, .watches = watches, .instruction = on_instruction};
}
