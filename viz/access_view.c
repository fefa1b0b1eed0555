/* How a warp's current or latest access falls on the shared-memory banks, or on cache lines. */
#include "sim/timing/cache.h"
#include "viz/footprint.h"
#include "viz/frame.h"
#include "viz/history.h"

static const struct paint useful = {GREEN, PLAIN}, wasteful = {VERMILION, HATCHED};

static void draw_caption(struct frame_context *frame, struct box *box, bool is_good, const char *verdict,
                         const char *detail)
{
    struct box line = take_top(box, line_height(FONT_BODY));
    explain(frame, line, "%s: %s.", verdict, detail);
    text_take(frame->canvas, &line, pen(FONT_BOLD, is_good ? GREEN : 0xff8a4d), "%s", verdict);
    if (text_width(frame->canvas, FONT_SMALL, detail) > line.w)
        line = take_top(box, line_height(FONT_SMALL));
    text(frame->canvas, line, pen(FONT_SMALL, INK), "%s", detail);
    take_top(box, 4);
}

static void draw_bank_cell(struct frame_context *frame, const struct lanes_record *access,
                           const struct bank_footprint *banks, uint64_t lanes, struct box cell)
{
    uint32_t first = lowest_bit(lanes);
    fill_painted(frame->canvas, cell, banks->conflicted & lanes ? wasteful : useful);
    if (cell.w >= 13 && count_bits(lanes) == 1)
        text(frame->canvas, cell, optional(FONT_TINY, DARK_INK, ALIGN_CENTRE), "%u", first);
    else if (cell.w >= 13)
        text(frame->canvas, cell, optional(FONT_TINY, DARK_INK, ALIGN_CENTRE), "\u00d7%u", count_bits(lanes));
    if (is_hovered(frame, cell))
        explain(frame, cell, "Bank %u serves %s, at byte %s of shared memory, in turn %u.", banks->bank[first],
                lane_list(lanes).text, grouped(access->values[first]).text, banks->level[first] + 1);
}

static void draw_banks(struct frame_context *frame, struct focus focus, const struct lanes_record *access,
                       struct box box)
{
    enum { FEWEST_LEVELS = 4 };
    struct bank_footprint banks = footprint_on_banks(focus.launch, access);
    struct row verdict = {""}, detail = {""};
    if (banks.conflicts)
        row_add(&verdict, "", "%u-way bank conflict", banks.ways);
    if (focus.launch->kernel->ptx.items[access->pc].is_atomic)
        row_add(&detail, "", "atomics on one bank also take turns");
    else if (banks.conflicts)
        row_add(&detail, "", "%u passes where %u would do", banks.passes, banks.passes - banks.conflicts);
    else
        row_add(&detail, "", "%u pass%s for %s", banks.passes, banks.passes == 1 ? "" : "es",
                counted(count_bits(access->mask), "lane").text);
    draw_caption(frame, &box, !banks.conflicts, banks.conflicts ? verdict.text : "No bank conflict", detail.text);
    explain(frame, box,
            "Each column is a bank of shared memory. A bank serves one row in each pass, so lanes that want different "
            "rows of one bank stack up and take turns.");
    struct box axis = take_bottom(&box, line_height(FONT_TINY) + 1);
    uint32_t levels = max_u64(banks.levels, FEWEST_LEVELS), every = box.w / banks.banks >= 14 ? 1 : 4;
    for (uint32_t bank = 0; bank < banks.banks; bank++) {
        struct box label = grid_cell(axis, banks.banks, 1, bank, 1);
        fill(frame->canvas, grid_cell(box, banks.banks, 1, bank, 1), BACKGROUND);
        if (bank % every == 0)
            text(frame->canvas, inset(label, every > 1 ? -6 : 0, 0), optional(FONT_TINY, DIM_INK, ALIGN_CENTRE), "%u",
                 bank);
    }
    for (uint64_t left = access->mask, together = 0; left; left &= ~together) {
        uint32_t bank = banks.bank[lowest_bit(left)], level = banks.level[lowest_bit(left)];
        together = 0;
        FOR_EACH_BIT (lane, left)
            together |= (uint64_t)(banks.bank[lane] == bank && banks.level[lane] == level) << lane;
        struct box column = grid_cell(box, banks.banks, 1, bank, 1);
        draw_bank_cell(frame, access, &banks, together,
                       grid_cell(column, 1, levels, levels - 1 - level, box.h / levels >= 3 ? 1 : 0));
    }
}

static struct row address_name(const struct trace_launch *launch, enum space space, uint64_t address)
{
    struct row name = {""};
    for (uint32_t i = 0; space != SPACE_LOCAL && !*name.text && i < launch->buffers.count; i++) {
        const struct trace_buffer *buffer = &launch->buffers.items[i];
        if (address - buffer->address < buffer->size)
            row_add(&name, "", "%.100s + %s", buffer->name, grouped(address - buffer->address).text);
    }
    if (!*name.text)
        row_add(&name, "", "0x%" PRIx64, address);
    return name;
}

static void draw_sector(struct canvas *canvas, struct box box, uint32_t bytes)
{
    fill_painted(canvas, box, bytes ? wasteful : (struct paint){FAINT, PLAIN});
    FOR_EACH_BIT (byte, bytes)
        fill_painted(canvas, grid_cell(box, SECTOR_BYTES, 1, byte, 0), useful);
}

static void draw_line_use(struct frame_context *frame, struct focus focus, enum space space,
                          const struct line_use *line, uint32_t sectors, struct box box)
{
    enum { NAME_WIDTH = 110, TALLEST_LINE = 22 };
    uint32_t bytes = 0;
    for (uint32_t sector = 0; sector < sectors; sector++)
        bytes += count_bits(line->bytes[sector]);
    box.h = fmin(box.h, TALLEST_LINE);
    if (is_hovered(frame, box))
        explain(frame, box,
                "The line at %s: %u of its %u bytes are wanted, by %s. Memory moves whole sectors of %d bytes, so the "
                "hatched bytes travel for nothing.",
                address_name(focus.launch, space, line->address).text, bytes, sectors * SECTOR_BYTES,
                lane_list(line->lanes).text, SECTOR_BYTES);
    if (box.w > 2 * NAME_WIDTH && box.h >= 11)
        text(frame->canvas, take_left(&box, NAME_WIDTH), eliding(FONT_SMALL, DIM_INK), "%s",
             address_name(focus.launch, space, line->address).text);
    for (uint32_t sector = 0; sector < sectors; sector++)
        draw_sector(frame->canvas, grid_cell(box, sectors, 1, sector, 1), line->bytes[sector]);
}

/* Two things take turns by address, however the lines fall: atomics on one word, and constants from different ones. */
static void draw_lines_caption(struct frame_context *frame, struct focus focus, const struct lanes_record *access,
                               const struct line_footprint *lines, struct box *box)
{
    uint32_t addresses = 0, lanes = count_bits(access->mask);
    for (uint64_t left = access->mask; left; addresses++)
        left &= ~lanes_with_value(access, access->values[lowest_bit(left)]);
    struct row detail = {""};
    if (focus.launch->kernel->ptx.items[access->pc].is_atomic && addresses < lanes) {
        row_add(&detail, "", "%u lanes take turns at %u address%s", lanes, addresses, addresses > 1 ? "es" : "");
        draw_caption(frame, box, false, "Atomics collide", detail.text);
    } else if (access->detail == SPACE_CONST) {
        row_add(&detail, "", "%u address%s, one in each pass", addresses, addresses > 1 ? "es" : "");
        draw_caption(frame, box, addresses == 1, addresses == 1 ? "Broadcast" : "Not uniform", detail.text);
    } else {
        bool is_good = lines->sectors == lines->ideal_sectors;
        row_add(&detail, "", "%s in %s", counted(lines->sectors, "sector").text,
                counted(lines->line_count, "line").text);
        if (!is_good)
            row_add(&detail, ", ", "where %u would do", lines->ideal_sectors);
        draw_caption(frame, box, is_good, is_good ? "Coalesced" : "Not coalesced", detail.text);
    }
}

static void draw_lines(struct frame_context *frame, struct focus focus, const struct lanes_record *access,
                       struct box box)
{
    struct line_footprint lines;
    footprint_on_lines(focus.launch, access, &lines);
    draw_lines_caption(frame, focus, access, &lines, &box);
    explain(frame, box,
            "Each bar is a cache line of %u bytes, cut into sectors. Green bytes are those that lanes want.",
            lines.line_bytes);
    uint32_t columns = (uint32_t)ceil(sqrt(lines.line_count / 4.0));
    columns = is_power_of_two(columns) ? columns : bit(highest_bit(columns) + 1);
    uint32_t rows = divide_up(lines.line_count, columns);
    box.h = fmin(box.h, rows * 26);
    for (uint32_t i = 0; i < lines.line_count; i++) {
        struct box column = grid_cell(box, columns, 1, i / rows, 1.5 * GAP);
        draw_line_use(frame, focus, access->detail, &lines.lines[i], lines.line_bytes / SECTOR_BYTES,
                      grid_cell(column, 1, rows, i % rows, box.h / rows >= 6 ? 2 : 1));
    }
}

void draw_access(struct frame_context *frame, struct focus focus, const struct history *history, struct box box)
{
    const struct lanes_record *access = &history->access;
    const char *title = history->awaits_access && access->pc == history->step.blamed_pc ? "Awaited"
                        : access->pc == step_pc(focus.launch, &history->step)           ? "This access"
                                                                                        : "Last access";
    struct box heading;
    box = panel(frame, box, access->mask ? title : "Access", &heading);
    if (!access->mask) {
        notice(frame, box, "The warp has not accessed memory lately.");
        return;
    }
    text_take(frame->canvas, &heading, optional(FONT_SMALL, DIM_INK, ALIGN_RIGHT), "%s",
              place_name(focus.launch, access->pc).text);
    text(frame->canvas, heading, eliding(FONT_CODE, DIM_INK), "%s", focus.launch->kernel->ptx.items[access->pc].text);
    (access->detail == SPACE_SHARED ? draw_banks : draw_lines)(frame, focus, access, box);
}
