/* What an SM has issued lately, seen three ways: by scheduler, by register bank and by pipeline. */
#include "viz/frame.h"

enum { MOST_RECENT = 4096, PICK_WIDTH = 17, MEMORY_CYCLES = 32, SLICES_BACK = 4 };

struct recent {
    uint32_t count;
    const struct step *steps[MOST_RECENT];
};

/* The issues of the last `cycles`, this one included, by every `stride`th slot from `first_slot`. */
static void find_recent(struct focus focus, uint64_t cycles, uint32_t first_slot, uint32_t stride,
                        struct recent *recent)
{
    uint64_t from = focus.cycle + 1 - min_u64(cycles, focus.cycle + 1);
    uint32_t index = slice_index_at(focus.launch, focus.sm, from);
    const struct slice *slice;
    recent->count = 0;
    for (uint32_t i = 0; i < SLICES_BACK && (slice = slice_load(focus.launch, focus.sm, index + i)); i++) {
        for (uint32_t slot = first_slot; slot < focus.launch->slots; slot += stride)
            for (const struct step *step = slice_seek(slice, slot, from);
                 step < slot_end(slice, slot) && step->at <= focus.cycle && recent->count < MOST_RECENT; step++)
                if (!step->is_open)
                    recent->steps[recent->count++] = step;
        if (slice->to > focus.cycle)
            return;
    }
}

static const struct trace_machine_instruction *issued_by(struct focus focus, const struct step *step)
{
    return &focus.launch->kernel->machine.items[step->instruction];
}

static void explain_issue(struct frame_context *frame, struct focus focus, const struct step *step, struct box box)
{
    if (!is_hovered(frame, box))
        return;
    const struct trace_machine_instruction *instruction = issued_by(focus, step);
    explain(frame, box, "In cycle %s, warp %u issued to the %s unit for %.200s (%s).", grouped(step->at).text,
            step->slot, unit_names[instruction->unit], focus.launch->kernel->ptx.items[instruction->pc].text,
            place_name(focus.launch, instruction->pc).text);
}

/* A cell is one of the scheduler's turns; the newest is on the left, and they move right as in the pipelines. */
void draw_picks(struct frame_context *frame, struct focus focus, uint32_t scheduler, struct box box)
{
    const struct config *config = focus.launch->config;
    uint32_t turns = (uint32_t)fmin(fmax(box.w / PICK_WIDTH, 1), MAX_TRACE_LANES);
    struct recent recent;
    find_recent(focus, turns * config->issue_interval, scheduler, config->schedulers, &recent);
    explain(frame, box,
            "The warps that scheduler %u picked in its last %u turns, the newest on the left. In an empty turn, no "
            "warp could issue.",
            scheduler, turns);
    uint64_t drawn = 0;
    for (uint32_t i = 0; i < recent.count; i++) {
        const struct step *step = recent.steps[i];
        uint32_t age = (focus.cycle - step->at) / config->issue_interval;
        struct box cell = grid_cell(box, turns, 1, age, 1);
        if (drawn & bit(age)) {
            fill(frame->canvas, take_bottom(&cell, 3), WHITE);
            continue;
        }
        drawn |= bit(age);
        fill(frame->canvas, cell, age ? mix(GREEN, PANEL, 0.35) : GREEN);
        text(frame->canvas, cell, optional(FONT_SMALL, DARK_INK, ALIGN_CENTRE), "%u", step->slot);
        explain_issue(frame, focus, step, cell);
    }
    FOR_EACH_BIT (age, low_bits(turns) & ~drawn)
        fill(frame->canvas, grid_cell(box, turns, 1, age, 1), BACKGROUND);
}

void draw_register_banks(struct frame_context *frame, struct focus focus, uint32_t scheduler, struct box box)
{
    const struct config *config = focus.launch->config;
    struct recent recent;
    find_recent(focus, config->issue_interval, scheduler, config->schedulers, &recent);
    uint32_t reads[MAX_REGISTER_BANKS] = {0}, delay = 0, banks = min_u64(config->register_banks, MAX_REGISTER_BANKS);
    for (uint32_t i = 0; i < recent.count; i++) {
        const struct trace_machine_instruction *instruction = issued_by(focus, recent.steps[i]);
        for (uint32_t read = 0; read < instruction->bank_read_count; read++)
            reads[instruction->banks[read] % MAX_REGISTER_BANKS]++;
        delay += recent.steps[i]->bank_delay;
    }
    for (uint32_t bank = 0; bank < banks; bank++) {
        struct box cell = grid_cell(box, banks, 1, bank, 2);
        bool conflicts = reads[bank] > config->register_ports;
        fill_painted(frame->canvas, cell,
                     conflicts ? look_of(STALL_registers).paint
                               : (struct paint){reads[bank] ? ACCENT : BACKGROUND, PLAIN});
        if (reads[bank])
            text(frame->canvas, cell, optional(FONT_BOLD, conflicts ? WHITE : DARK_INK, ALIGN_CENTRE), "%u",
                 reads[bank]);
        if (is_hovered(frame, cell))
            explain(frame, cell,
                    "Register bank %u of scheduler %u is asked for %s in this turn, and gives %" PRIu64
                    " a cycle. The banks hold up this turn's instructions by %s.",
                    bank, scheduler, counted(reads[bank], "operand").text, config->register_ports,
                    counted(delay, "cycle").text);
    }
}

/* 0 where it depends on the instruction. */
static uint64_t latency_of(const struct config *config, uint32_t unit)
{
    return unit < ARITHMETIC_UNITS ? config->units[unit].latency : unit == UNIT_SCALAR ? config->scalar_latency : 0;
}

static void draw_pipeline(struct frame_context *frame, struct focus focus, uint32_t unit, struct box row)
{
    enum { MOST_STAGES = 128 };
    uint64_t latency = latency_of(focus.launch->config, unit);
    uint32_t stages = latency ? min_u64(latency, MOST_STAGES) : MEMORY_CYCLES, depth[MOST_STAGES] = {0};
    if (latency)
        explain(frame, row, "The %s pipeline: an instruction enters on the left, and its result is ready %s later.",
                unit_names[unit], counted(latency, "cycle").text);
    else
        explain(frame, row, "What entered the %s unit in the last %u cycles, the newest on the left.", unit_names[unit],
                stages);
    text(frame->canvas, take_left(&row, 56), optional(FONT_SMALL, DIM_INK, ALIGN_LEFT), "%s", unit_names[unit]);
    struct recent recent;
    find_recent(focus, stages, 0, 1, &recent);
    uint32_t deepest[MOST_STAGES] = {0};
    for (uint32_t i = 0; i < recent.count; i++)
        deepest[focus.cycle - recent.steps[i]->at] += issued_by(focus, recent.steps[i])->unit == unit;
    for (uint32_t stage = 0; stage < stages; stage++)
        fill(frame->canvas, grid_cell(row, stages, 1, stage, 1), BACKGROUND);
    for (uint32_t i = 0; i < recent.count; i++) {
        const struct step *step = recent.steps[i];
        uint32_t stage = focus.cycle - step->at;
        if (issued_by(focus, step)->unit != unit)
            continue;
        struct box cell = grid_cell(grid_cell(row, stages, 1, stage, 1), deepest[stage], 1, depth[stage]++, 0.5);
        fill(frame->canvas, cell, !stage ? GREEN : latency ? ACCENT : unit >= UNIT_CONTROL ? DIM_INK : ORANGE);
        text(frame->canvas, cell, optional(FONT_TINY, DARK_INK, ALIGN_CENTRE), "%u", step->slot);
        explain_issue(frame, focus, step, cell);
    }
}

void draw_pipelines(struct frame_context *frame, struct focus focus, struct box box)
{
    struct box heading;
    box = panel(frame, box, "Pipelines", &heading);
    text(frame->canvas, heading, optional(FONT_SMALL, DIM_INK, ALIGN_LEFT),
         "instructions move right, one step a cycle; numbers are warps");
    uint32_t count = count_bits(focus.launch->kernel->units), index = 0;
    uint32_t rows = count <= 3 ? 3 : min_u64(divide_up(count, 2), 4);
    FOR_EACH_BIT (unit, focus.launch->kernel->units) {
        struct box column = grid_cell(box, divide_up(count, rows), 1, index / rows, 2 * GAP);
        draw_pipeline(frame, focus, unit, grid_cell(column, 1, rows, index++ % rows, 3));
    }
}
