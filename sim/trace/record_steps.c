/* Each SM's slices. A slice opens by naming the resident warps and closes with the waits that are still open, so it
 * tells every warp's state in each of its cycles without its neighbours. */
#include "sim/trace/recording.h"

enum { MAX_RECORD_BYTES = 12 * MAX_NUMBER_BYTES };

void steps_create(struct recording *recording)
{
    recording->sms = ARENA_NEW(&recording->arena, struct recorded_sm, recording->config->sm_count);
    for (uint64_t i = recording->sm_range.first; i <= recording->sm_range.last; i++) {
        struct recorded_sm *sm = &recording->sms[i];
        sm->holds = ARENA_NEW(&recording->arena, struct holds, recording->config->schedulers);
        sm->warps = ARENA_NEW(&recording->arena, struct recorded_warp, recording->slots);
    }
}

void steps_free(struct recording *recording)
{
    for (uint32_t i = 0; recording->sms && i < recording->config->sm_count; i++) {
        struct recorded_sm *sm = &recording->sms[i];
        for (uint32_t slot = 0; sm->warps && slot < recording->slots; slot++)
            free(sm->warps[slot].unissued.bytes);
        free(sm->steps.bytes);
        free(sm->lanes.bytes);
    }
}

static void introduce(struct recorded_sm *sm, struct recorded_warp *warp, uint64_t now, lanemask all_lanes)
{
    uint8_t *at = buffer_reserve(&sm->steps, MAX_RECORD_BYTES);
    if (!at)
        return;
    *at++ = RECORD_WARP;
    at = put_number(put_number(at, warp->warp->slot), now - sm->last_cycle);
    buffer_extend_to(&sm->steps, put_number(at, warp->warp->block->number));
    sm->last_cycle = warp->waits_from = now;
    warp->written_mask = all_lanes;
    warp->last_instruction = 0;
}

static void begin_slice(struct recording *recording, struct recorded_sm *sm, uint64_t from)
{
    sm->is_open = true;
    sm->from = sm->last_cycle = from;
    sm->step_count = 0;
    for (uint32_t slot = 0; slot < recording->slots; slot++)
        if (sm->warps[slot].warp)
            introduce(sm, &sm->warps[slot], from, recording->all_lanes);
}

/* What kept a ready warp back: what its scheduler found in the way of that kind of instruction meanwhile. If it found
 * nothing, other warps were picked first, and this is STALL_issued. */
static inline enum stall hold_of(const struct holds *holds, const struct recorded_warp *warp,
                                 const struct issue_event *event)
{
    uint8_t unit = event->instruction->unit;
    enum stall own = unit == UNIT_CONSTANT ? STALL_constant : unit <= UNIT_SCALAR ? STALL_pipe : STALL_registers;
    if (unit == UNIT_MEMORY || unit == UNIT_SHUFFLE) {
        bool met_global = holds->until[STALL_memory_queue] > event->ready_at;
        bool met_shared = holds->until[STALL_shared_queue] > event->ready_at;
        own = met_global && (!met_shared || holds->queue_balance >= warp->queue_balance) ? STALL_memory_queue
                                                                                         : STALL_shared_queue;
    }
    if (holds->until[own] > event->ready_at)
        return own;
    return holds->until[STALL_registers] > event->ready_at ? STALL_registers : STALL_issued;
}

ALWAYS_INLINE uint8_t *put_story(uint8_t *at, uint8_t *flags, const struct recorded_sm *sm,
                                 const struct recorded_warp *warp, const struct issue_event *event)
{
    if (event->ready_at > warp->waits_from) {
        *flags |= STEP_HAS_WAIT;
        at = put_number(at, event->now - min_u64(event->ready_at, event->now));
        *at++ = (uint8_t)event->reason;
        at = put_difference(at, (uint64_t)event->blamed_pc - (event->instruction ? event->instruction->pc : 0));
    }
    enum stall hold = event->instruction && event->ready_at < event->now
                          ? hold_of(&sm->holds[event->scheduler], warp, event)
                          : STALL_issued;
    if (hold != STALL_issued) {
        *flags |= STEP_HAS_HOLD;
        *at++ = (uint8_t)hold;
    }
    return at;
}

static inline lanemask mask_of(const struct recorded_warp *warp, const struct machine_instruction *instruction)
{
    for (uint32_t i = 0; instruction && i < warp->narrow_count; i++)
        if (instruction->pc >= warp->narrow[i].first_pc && instruction->pc < warp->narrow[i].end_pc)
            return warp->narrow[i].mask;
    return warp->mask;
}

ALWAYS_INLINE void put_step(const struct recording *recording, struct recorded_sm *sm, struct recorded_warp *warp,
                            const struct issue_event *event, uint8_t flags, size_t lanes_bytes)
{
    uint8_t *start = buffer_reserve(&sm->steps, MAX_RECORD_BYTES);
    if (!start)
        return;
    uint32_t instruction = event->instruction ? (uint32_t)(event->instruction - recording->machine->code.items) + 1 : 0;
    uint8_t *at = put_number(put_number(start + 1, (uint64_t)(warp - sm->warps)), event->now - sm->last_cycle);
    at = put_difference(at, (uint64_t)instruction - warp->last_instruction);
    at = put_story(at, &flags, sm, warp, event);
    lanemask mask = mask_of(warp, event->instruction);
    if (mask != warp->written_mask) {
        flags |= STEP_HAS_MASK;
        at = put_mask(at, recording->all_lanes, warp->written_mask = mask);
    }
    if (event->bank_delay) {
        flags |= STEP_HAS_DELAY;
        at = put_number(at, event->bank_delay);
    }
    if (lanes_bytes) {
        flags |= STEP_HAS_LANES;
        at = put_number(at, lanes_bytes);
    }
    *start = flags;
    buffer_extend_to(&sm->steps, at);
    sm->last_cycle = event->now;
    warp->last_instruction = instruction;
    warp->waits_from = event->now + 1;
}

static void end_slice(struct recording *recording, struct recorded_sm *sm, uint64_t to)
{
    for (struct recorded_warp *warp = sm->warps; warp < sm->warps + recording->slots; warp++) {
        if (!warp->warp || !warp->warp->owner)
            continue;
        struct issue_event event = timing_next_issue(warp->warp);
        event.now = to;
        put_step(recording, sm, warp, &event, RECORD_OPEN_WAIT, 0);
    }
    struct chunk_header header = {CHUNK_LANES, (uint32_t)(sm - recording->sms), sm->from, to, 0, 0};
    if (sm->lanes.size || sm->lanes.out_of_memory)
        sink_add(recording->sink, header, &sm->lanes);
    header.kind = CHUNK_SLICE;
    if (sm->steps.size || sm->steps.out_of_memory)
        sink_add(recording->sink, header, &sm->steps);
    sm->is_open = false;
}

void steps_begin_slices(struct recording *recording, uint64_t from)
{
    for (uint64_t i = recording->sm_range.first; i <= recording->sm_range.last; i++)
        begin_slice(recording, &recording->sms[i], from);
}

void steps_end_slices(struct recording *recording, uint64_t to)
{
    for (uint64_t i = recording->sm_range.first; i <= recording->sm_range.last; i++)
        if (recording->sms[i].is_open && recording->sms[i].from < to)
            end_slice(recording, &recording->sms[i], to);
}

void steps_place_block(struct recording *recording, const struct block *block)
{
    struct recorded_sm *sm = &recording->sms[block->sm];
    for (const struct warp *placed = block->warps; sm->warps && placed < block->warps + block->warp_count; placed++) {
        struct recorded_warp *warp = &sm->warps[placed->slot];
        lanes_collect(recording, warp, NULL);
        warp->warp = placed;
        warp->mask = placed->alive;
        warp->narrow_count = 0;
        if (sm->is_open)
            introduce(sm, warp, recording->now, recording->all_lanes);
    }
}

void steps_issue(struct recording *recording, const struct issue_event *event)
{
    struct recorded_sm *sm = &recording->sms[event->sm];
    if (!sm->is_open)
        return;
    if (sm->step_count >= SLICE_STEPS && event->now > sm->last_cycle) {
        end_slice(recording, sm, event->now);
        begin_slice(recording, sm, event->now);
    }
    struct recorded_warp *warp = &sm->warps[event->warp->slot];
    size_t lanes_before = sm->lanes.size;
    if (recording->staged_for == warp || warp->unissued.size)
        lanes_collect(recording, warp, &sm->lanes);
    sm->step_count++;
    put_step(recording, sm, warp, event, event->is_second ? RECORD_ISSUE | STEP_IS_SECOND : RECORD_ISSUE,
             sm->lanes.size - lanes_before);
    warp->queue_balance = sm->holds[event->scheduler].queue_balance;
}
