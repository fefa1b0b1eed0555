/* A warp's place in the source and in the PTX. */
#include "viz/frame.h"
#include "viz/history.h"

enum { NUMBER_WIDTH = 38, MARK_WIDTH = 14 };

struct listing {
    uint32_t first, end;
};

/* It turns by half pages, so that the text stands still while the warp moves through it. */
static struct listing rows_around(uint32_t current, uint32_t count, struct box box)
{
    uint32_t rows = (uint32_t)fmax(box.h / line_height(FONT_CODE), 1), page = max_u64(rows / 2, 1);
    uint32_t start = current / page * page, first = start - min_u64(start, rows / 4);
    first = min_u64(first, count - min_u64(count, rows));
    return (struct listing){first, min_u64(first + rows, count)};
}

/* Returns the part of the row that is left for the text. */
static struct box begin_row(struct canvas *canvas, struct box *box, uint32_t number, const colour *highlight)
{
    struct box row = take_top(box, line_height(FONT_CODE)), whole = row;
    struct box mark = take_left(&row, MARK_WIDTH);
    if (highlight) {
        fill(canvas, inset(whole, -3, 0), mix(PANEL, *highlight, 0.28));
        fill_arrow(canvas, centred(mark, 8, 10), RIGHT, *highlight);
    }
    text(canvas, take_left(&row, NUMBER_WIDTH - GAP), optional(FONT_CODE, highlight ? INK : FADED_INK, ALIGN_RIGHT),
         "%u", number);
    take_left(&row, GAP);
    return row;
}

static uint32_t common_indent(const struct trace_source *source, struct listing listing)
{
    uint32_t indent = UINT32_MAX;
    for (uint32_t i = listing.first; i < listing.end; i++) {
        size_t spaces = strspn(source->lines.items[i], " ");
        if (source->lines.items[i][spaces])
            indent = min_u64(indent, spaces);
    }
    return indent;
}

static uint32_t current_pc(struct focus focus, const struct history *history)
{
    uint32_t pc = pc_at(focus.launch, &history->step, focus.cycle);
    return pc == NO_INDEX ? 0 : pc;
}

static colour highlight_of(struct focus focus, const struct history *history)
{
    uint32_t state = state_at(&history->step, focus.cycle);
    return mix(look_of(state).paint.colour, WHITE, ink_on(state) == WHITE ? 0.4 : 0);
}

/* Compilers give some instructions no line; the source then stays at the last one that had one. */
const struct trace_instruction *source_place(struct focus focus, const struct history *history)
{
    for (uint32_t pc = current_pc(focus, history) + 1; pc-- > 0;) {
        const struct trace_instruction *instruction = &focus.launch->kernel->ptx.items[pc];
        if (instruction->source && instruction->source_line <= instruction->source->lines.count)
            return instruction;
    }
    return NULL;
}

void draw_source(struct frame_context *frame, struct focus focus, const struct history *history, struct box box)
{
    const struct trace_instruction *current = source_place(focus, history);
    colour highlight = highlight_of(focus, history);
    const struct trace_source *source = current->source;
    box = panel(frame, box, source->name, NULL);
    struct listing listing = rows_around(current->source_line - 1, source->lines.count, box);
    uint32_t indent = common_indent(source, listing);
    for (uint32_t i = listing.first; i < listing.end; i++) {
        const char *line = source->lines.items[i];
        bool is_current = i + 1 == current->source_line;
        struct box row = begin_row(frame->canvas, &box, i + 1, is_current ? &highlight : NULL);
        text(frame->canvas, row, eliding(FONT_CODE, is_current ? WHITE : DIM_INK), "%s", line + strnlen(line, indent));
        explain(frame, row, "%.600s", line + strspn(line, " "));
    }
}

static uint32_t lanes_parked_at(const struct history *history, uint32_t pc)
{
    uint32_t count = 0;
    FOR_EACH_BIT (lane, history->parked.mask)
        count += history->parked.values[lane] / PARKED_KINDS == pc;
    return count;
}

void draw_ptx(struct frame_context *frame, struct focus focus, const struct history *history, struct box box)
{
    uint32_t current = current_pc(focus, history);
    colour highlight = highlight_of(focus, history);
    const struct trace_kernel *kernel = focus.launch->kernel;
    const struct trace_instruction *here = &kernel->ptx.items[current];
    struct box heading;
    box = panel(frame, box, "PTX", &heading);
    text(frame->canvas, heading, optional(FONT_SMALL, DIM_INK, ALIGN_RIGHT), "faint instructions take no time");
    struct listing listing = rows_around(current, kernel->ptx.count, box);
    for (uint32_t pc = listing.first; pc < listing.end; pc++) {
        const struct trace_instruction *instruction = &kernel->ptx.items[pc];
        struct box row = begin_row(frame->canvas, &box, instruction->ptx_line, pc == current ? &highlight : NULL);
        explain(frame, row, "%.400s\nFrom %s.%s", instruction->text, place_name(focus.launch, pc).text,
                instruction->is_folded ? " It takes no time: an assembler folds it into another instruction." : "");
        if (here->source && instruction->source == here->source && instruction->source_line == here->source_line)
            fill(frame->canvas, (struct box){row.x - 5, row.y, 2, row.h}, highlight);
        uint32_t parked = lanes_parked_at(history, pc);
        if (parked)
            text_take(frame->canvas, &row, optional(FONT_SMALL, ACCENT, ALIGN_RIGHT), "\u25c0 %s",
                      counted(parked, "lane").text);
        if (pc == history->step.blamed_pc && focus.cycle < history->step.ready)
            text_take(frame->canvas, &row, optional(FONT_SMALL, highlight, ALIGN_RIGHT), "\u25c0 waited for");
        if (instruction->label)
            text_take(frame->canvas, &row, optional(FONT_CODE, ACCENT, ALIGN_LEFT), "%s:", instruction->label);
        text(frame->canvas, row,
             eliding(FONT_CODE, pc == current            ? WHITE
                                : instruction->is_folded ? FADED_INK
                                                         : mix(DIM_INK, INK, 0.5)),
             "%s", instruction->text);
    }
}
