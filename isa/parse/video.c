/* The operands of the video instructions, which select bytes and half-words: "vadd4 d.b31, a.b0123, b, c". */
#include <string.h>

#include "isa/parse/parser.h"

enum { RESULT, A, B };

static enum type narrowed(enum type type, uint32_t bits)
{
    if (bits == 32)
        return type;
    return type_is_signed(type) ? (bits == 8 ? TYPE_s8 : TYPE_s16) : (bits == 8 ? TYPE_u8 : TYPE_u16);
}

void describe_video(struct parser *p, struct instruction *form, const enum type types[3], bool saturates)
{
    struct video *video = ARENA_NEW(p->arena, struct video, 1);
    bool compares = form->op == OP_vset || form->op == OP_vset2 || form->op == OP_vset4;
    video->ways = form->op >= OP_vadd4 ? 4 : form->op >= OP_vadd2 ? 2 : 1;
    video->saturates = saturates;
    for (uint32_t i = RESULT; i <= B; i++) {
        enum type type = !compares ? types[i] : i == RESULT ? TYPE_u32 : types[i - 1];
        video->operands[i].type = narrowed(type, 32 / video->ways);
        for (uint32_t way = 0; way < video->ways; way++)
            video->operands[i].parts[way] = (uint8_t)(way + (i == B ? video->ways : 0));
    }
    video->written = (uint8_t)((1U << video->ways) - 1);
    form->video = video;
}

/* ".b3210" or ".h10": the digits run from the last way to the first. */
static void parse_selector(struct parser *p, struct video *video, uint32_t position)
{
    struct token selector = take(p);
    struct video_operand *operand = &video->operands[position];
    const char *text = selector.text.start;
    uint32_t bits = text[1] == 'b' ? 8 : 16, per_word = 32 / bits;
    size_t digits = selector.text.length - 2;
    bool is_mask = position == RESULT && video->ways > 1;
    uint32_t choices = video->ways == 1 || is_mask ? per_word : 2 * per_word, written = 0;
    bool fits = (text[1] == 'b' || text[1] == 'h') && (video->ways == 1 || video->ways == per_word) && digits &&
                (is_mask ? digits <= video->ways : digits == video->ways);
    for (size_t way = 0; fits && way < digits; way++) {
        uint32_t part = (uint32_t)(text[1 + digits - way] - '0');
        fits = part < choices;
        written |= fits ? 1U << part : 0;
        if (!is_mask)
            operand->parts[way] = (uint8_t)(part + (video->ways == 1 && position == B ? per_word : 0));
    }
    if (!fits)
        parse_fail(p, selector.at, "'%.*s' is no selector for this operand; write one like %s",
                   TEXT_ARGS(selector.text),
                   video->ways == 1   ? ".b0 or .h1"
                   : video->ways == 2 ? ".h10"
                                      : ".b3210");
    operand->type = narrowed(operand->type, bits);
    if (is_mask)
        video->written = (uint8_t)written;
}

static bool take_negation(struct parser *p, enum opcode op)
{
    if (op != OP_vmad || !next_is(p, "-"))
        return false;
    /* Before a number it is only the number's sign. */
    char after = p->cursor[strspn(p->cursor, " \t")];
    return (after < '0' || after > '9') && take_if(p, "-");
}

void parse_video_operands(struct parser *p, struct instruction *instruction)
{
    struct video *video = ARENA_NEW(p->arena, struct video, 1);
    *video = *instruction->video;
    instruction->video = video;
    instruction->result_count = 1;
    for (uint32_t i = RESULT; i <= B; i++) {
        if (i != RESULT)
            expect(p, ",");
        video->negates_product ^= i != RESULT && take_negation(p, instruction->op);
        push(p, parse_value(p, TYPE_u32, i == RESULT ? IS_RESULT : 0));
        if (p->token.kind == TOKEN_DIRECTIVE)
            parse_selector(p, video, i);
    }
    if (type_bits(video->operands[RESULT].type) < 32 || modifier_of(instruction, GROUP_OPERATION) ||
        instruction->op == OP_vmad) {
        expect(p, ",");
        video->negates_addend = take_negation(p, instruction->op);
        push(p, parse_value(p, TYPE_u32, 0));
    }
}
