#include "viz/history.h"

enum { SLICES_BACK = 48, SLICES_AHEAD = 8, STEPS_BACK = 4096, RECORDS_PER_STEP = 2048 };

struct walk {
    struct history *history;
    const struct trace_launch *launch;
    uint32_t current_pc, steps;
    bool is_past_stretch; /* it has gone back beyond the start of the latest stretch to issue */
    bool has_paths;
};

/* How recently the instruction issued: 0 if it is the current one, and NO_INDEX if it is not among the latest. */
static uint32_t recency(const struct walk *walk, uint32_t pc, bool counts_current)
{
    if (counts_current && pc == walk->current_pc)
        return 0;
    for (uint32_t i = 0; i < walk->history->issue_count; i++)
        if (walk->history->issues[i].pc == pc)
            return i + 1;
    return NO_INDEX;
}

static bool has_taken_effect(const struct walk *walk, uint32_t pc)
{
    const struct history *history = walk->history;
    if (walk->is_past_stretch || history->issue_count == HISTORY_ISSUES)
        return true;
    if (walk->launch->kernel->ptx.items[pc].is_folded)
        return history->issue_count && pc < history->issues[0].pc;
    return recency(walk, pc, false) != NO_INDEX;
}

static void note_value(struct walk *walk, const struct lanes_record *record)
{
    struct history *history = walk->history;
    const struct trace_register *reg = &walk->launch->kernel->ptx.items[record->pc].results.items[record->detail];
    struct register_value *value = history->registers, *end = value + history->register_count;
    while (value < end && strcmp(value->reg->name, reg->name) != 0)
        value++;
    if (value == history->registers + HISTORY_REGISTERS)
        return;
    if (value == end) {
        *value = (struct register_value){.reg = reg, .pc = record->pc};
        history->register_count++;
    }
    FOR_EACH_BIT (lane, record->mask & ~value->known)
        value->values[lane] = record->values[lane];
    value->known |= record->mask;
}

/* Records can only be decoded forwards, so their starts are found first. Returns whether they had values. */
static bool read_lanes(struct walk *walk, struct cursor cursor, bool has_issued)
{
    struct history *history = walk->history;
    const uint8_t *starts[RECORDS_PER_STEP];
    struct lanes_record record;
    uint32_t count = 0, best_recency = history->access.mask ? 0 : NO_INDEX;
    bool has_values = false;
    for (const uint8_t *at = cursor.at; count < RECORDS_PER_STEP && lanes_next(walk->launch, &cursor, &record);
         at = cursor.at)
        starts[count++] = at;
    while (count--) {
        lanes_next(walk->launch, &(struct cursor){starts[count], cursor.end, false}, &record);
        if (record.kind == LANES_PATHS) {
            has_values |= record.detail != 0;
            if (!walk->has_paths && !(record.mask & history->step.mask))
                history->parked = record;
            walk->has_paths = true;
        } else if (record.kind == LANES_ACCESS && (has_issued || !history->awaits_access)) {
            uint32_t rank = recency(walk, record.pc, history->awaits_access || !walk->is_past_stretch);
            if (rank < best_recency) {
                best_recency = rank;
                history->access = record;
            }
        } else if (record.kind == LANES_VALUE && has_issued && !history->lacks_values &&
                   has_taken_effect(walk, record.pc)) {
            note_value(walk, &record);
        }
    }
    return has_values;
}

static void visit(struct walk *walk, const struct slice *slice, const struct step *step, bool has_issued)
{
    struct history *history = walk->history;
    const struct trace_machine_instruction *instruction = &walk->launch->kernel->machine.items[step->instruction];
    if (has_issued && history->issue_count < HISTORY_ISSUES)
        history->issues[history->issue_count++] = (struct past_issue){step->at, step->mask, instruction->pc};
    walk->steps++;
    if (!instruction->starts_stretch)
        return;
    bool has_values = read_lanes(walk, step_lanes(walk->launch, slice, step), has_issued);
    history->lacks_values |= has_issued && !has_values;
    walk->is_past_stretch |= has_issued;
    walk->has_paths = true;
}

static bool wants_more(const struct walk *walk)
{
    const struct history *history = walk->history;
    return walk->steps < STEPS_BACK && (history->issue_count < HISTORY_ISSUES || !history->access.mask ||
                                        (history->register_count < HISTORY_REGISTERS && !history->lacks_values));
}

/* A wait that its slice's end cuts short goes on in a later one, which knows what it leads to. */
static void look_ahead(struct walk *walk, struct focus focus, uint32_t index)
{
    const struct slice *slice;
    for (uint32_t i = 1; i <= SLICES_AHEAD && (slice = slice_load(focus.launch, focus.sm, index + i)); i++) {
        const struct step *step = step_at(slice, focus.slot, slice->from);
        if (!step || step->block != walk->history->step.block)
            return;
        if (!step->is_open) {
            walk->history->step.mask = step->mask;
            walk->history->step.instruction = step->instruction;
            if (!walk->history->awaits_access)
                walk->current_pc = step_pc(focus.launch, step);
            visit(walk, slice, step, false);
            return;
        }
    }
}

bool history_read(struct history *history, struct focus focus)
{
    const struct slice *slice = slice_at(focus.launch, focus.sm, focus.cycle);
    const struct step *step = step_at(slice, focus.slot, focus.cycle);
    if (!step)
        return false;
    /* Of a dual issue, the second is the one to show. */
    if (step + 1 < slot_end(slice, focus.slot) && step[1].at == focus.cycle)
        step++;
    *history = (struct history){.step = *step};
    history->awaits_access = focus.cycle < step->ready && step->blamed_pc != NO_INDEX &&
                             (step->reason == STALL_memory || step->reason == STALL_shared) &&
                             focus.launch->kernel->ptx.items[step->blamed_pc].access_bytes;
    struct walk walk = {.history = history,
                        .launch = focus.launch,
                        .current_pc = history->awaits_access ? step->blamed_pc : step_pc(focus.launch, step)};
    uint32_t index = slice_index_at(focus.launch, focus.sm, focus.cycle);
    if (step->is_open)
        look_ahead(&walk, focus, index);
    const struct step *end = step + 1;
    for (uint32_t back = 1; slice; back++) {
        for (step = end; step > slice->steps + slice->slot_starts[focus.slot];) {
            if ((--step)->block != history->step.block || !wants_more(&walk))
                return true;
            if (!step->is_open)
                visit(&walk, slice, step, step->at <= focus.cycle);
        }
        slice = back <= SLICES_BACK ? slice_load(focus.launch, focus.sm, index - back) : NULL;
        end = slice ? slot_end(slice, focus.slot) : NULL;
    }
    return true;
}
