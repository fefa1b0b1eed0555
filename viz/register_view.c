/* The registers that a warp wrote last: each as a row of lanes, brighter where the value is greater, and in words. */
#include "isa/arith/float.h"
#include "viz/frame.h"
#include "viz/history.h"

enum { NAME_WIDTH = 50 };

static double as_number(enum type type, uint64_t bits)
{
    if (type_is_float(type) && !type_is_pair(type))
        return float_to_double(type, bits);
    return type_is_signed(type) ? (double)sign_extend(bits, type_bits(type)) : (double)bits;
}

static struct figure spell(enum type type, uint64_t bits)
{
    struct figure value;
    if (type == TYPE_pred)
        snprintf(value.text, sizeof value.text, "%s", bits ? "true" : "false");
    else if (type_is_float(type) && !type_is_pair(type))
        snprintf(value.text, sizeof value.text, "%.7g", as_number(type, bits));
    else if (type_is_signed(type) && fabs(as_number(type, bits)) <= UINT32_MAX)
        snprintf(value.text, sizeof value.text, "%" PRId64, sign_extend(bits, type_bits(type)));
    else if (bits <= UINT32_MAX && !type_is_pair(type))
        snprintf(value.text, sizeof value.text, "%" PRIu64, bits);
    else
        snprintf(value.text, sizeof value.text, "0x%" PRIx64, bits);
    return value;
}

static struct row summarise(const struct register_value *value)
{
    enum type type = value->reg->type;
    uint32_t first = lowest_bit(value->known), set = 0;
    uint64_t step = first + 1 < MAX_TRACE_LANES ? value->values[first + 1] - value->values[first] : 0;
    bool is_uniform = true, is_strided = !type_is_float(type) && value->known >> first & 2;
    FOR_EACH_BIT (lane, value->known) {
        is_uniform &= value->values[lane] == value->values[first];
        is_strided &= value->values[lane] == value->values[first] + (lane - first) * step;
        set += value->values[lane] != 0;
    }
    struct row words = {""};
    if (is_uniform)
        row_add(&words, "", "%s", spell(type, value->values[first]).text);
    else if (type == TYPE_pred)
        row_add(&words, "", "true in %s", counted(set, "lane").text);
    else if (is_strided)
        row_add(&words, "", "%s, %+" PRId64 " a lane", spell(type, value->values[first]).text, (int64_t)step);
    else
        FOR_EACH_BIT (lane, value->known)
            row_add(&words, ", ", "%s", spell(type, value->values[lane]).text);
    return words;
}

static void draw_register(struct frame_context *frame, struct focus focus, const struct register_value *value,
                          bool is_awaited, struct box row)
{
    enum type type = value->reg->type;
    double least = INFINITY, greatest = -INFINITY;
    FOR_EACH_BIT (lane, value->known) {
        least = fmin(least, as_number(type, value->values[lane]));
        greatest = fmax(greatest, as_number(type, value->values[lane]));
    }
    struct row words = summarise(value);
    explain(frame, row, "%.100s, written by %.200s (%s):\n%.760s", value->reg->name,
            focus.launch->kernel->ptx.items[value->pc].text, place_name(focus.launch, value->pc).text, words.text);
    text(frame->canvas, take_left(&row, NAME_WIDTH), eliding(FONT_CODE, INK), "%s", value->reg->name);
    double lanes = (double)focus.launch->config->warp_size;
    struct box cells = inset(take_left(&row, lanes * fmax(floor(row.w * 0.42 / lanes), 1)), 0, 2);
    for (uint32_t lane = 0; lane < focus.launch->config->warp_size; lane++) {
        struct box cell = lane_cell(frame->canvas, focus.launch, cells, lane);
        bool is_known = value->known & bit(lane);
        double share = greatest > least ? (as_number(type, value->values[lane]) - least) / (greatest - least) : 0.25;
        fill(frame->canvas, cell, is_known ? mix(0x24507c, 0xcdeaff, share) : BACKGROUND);
        if (is_known && is_hovered(frame, cell))
            explain(frame, cell, "%.100s in lane %u is %s (%s, with the bits 0x%" PRIx64 ").", value->reg->name, lane,
                    spell(type, value->values[lane]).text, type_info[type].name, value->values[lane]);
    }
    take_left(&row, GAP);
    if (is_awaited)
        text_take(frame->canvas, &row, optional(FONT_SMALL, ORANGE, ALIGN_LEFT), "on its way:");
    text(frame->canvas, row, eliding(FONT_CODE, DIM_INK), "%s", words.text);
}

void draw_registers(struct frame_context *frame, struct focus focus, const struct history *history, struct box box)
{
    struct box heading;
    box = panel(frame, box, "Registers", &heading);
    if (!history->register_count) {
        struct row advice = {""};
        row_add(&advice, "", "Its values were not recorded here. Run with --trace-sms %u to keep them all.", focus.sm);
        notice(frame, box, history->lacks_values ? advice.text : "None has been written yet.");
        return;
    }
    text(frame->canvas, heading, optional(FONT_SMALL, DIM_INK, ALIGN_RIGHT), "newest first; brighter is greater");
    uint32_t awaited_pc = focus.cycle < history->step.ready ? history->step.blamed_pc : NO_INDEX;
    for (uint32_t i = 0; i < history->register_count && box.h >= line_height(FONT_CODE); i++)
        if (history->registers[i].known)
            draw_register(frame, focus, &history->registers[i], history->registers[i].pc == awaited_pc,
                          take_top(&box, line_height(FONT_CODE)));
}
