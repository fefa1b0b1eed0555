/* Finds the row of ops.def that accepts a mnemonic such as "ld.global.nc.v4.f32". */
#include <string.h>
#include <strings.h>

#include "isa/bits.h"
#include "isa/parse/parser.h"

static bool same_text(struct text a, const char *start, size_t length)
{
    return a.length == length && !memcmp(a.start, start, length);
}

/* Returns the words that the spelling accounts for as a mask, or -1. */
static int32_t match_spelling(const struct mnemonic *mnemonic, const char *spelling)
{
    size_t length = strcspn(spelling, ".");
    if (!same_text(mnemonic->opcode, spelling, length))
        return -1;
    if (!spelling[length])
        return 0;
    return mnemonic->word_count && text_is(mnemonic->words[0], spelling + length + 1) ? 1 : -1;
}

static bool match_types(const struct mnemonic *mnemonic, const struct op_info *row)
{
    if (row->types == ANY_TYPES)
        return true;
    uint32_t wanted = (row->types != 0) + (row->second_types != 0);
    enum opcode op = (enum opcode)(row - op_info);
    bool names_third = op == OP_cvt_pack && mnemonic->type_count == 3 && mnemonic->types[2] == TYPE_b32;
    if (is_video(op) && op != OP_vset && op != OP_vset2 && op != OP_vset4) {
        if (!(row->types & bit(mnemonic->types[2])))
            return false;
        names_third = true;
    }
    return mnemonic->type_count == wanted + names_third && (wanted < 1 || row->types & bit(mnemonic->types[0])) &&
           (wanted < 2 || row->second_types & bit(mnemonic->types[1]));
}

/* The first word not yet used that is one of the choices "a|b|c", as a mask. */
static uint32_t match_choice(const struct mnemonic *mnemonic, const char *choices, uint32_t used)
{
    for (;; choices++) {
        size_t length = strcspn(choices, "|] ");
        for (uint32_t i = 0, shape[3]; i < mnemonic->word_count; i++)
            if (!(used & bit(i)) && (*choices == '#' ? read_shape(mnemonic->words[i], shape)
                                                     : same_text(mnemonic->words[i], choices, length)))
                return (uint32_t)bit(i);
        choices += length;
        if (*choices != '|')
            return 0;
    }
}

struct mismatch {
    struct text missing; /* choices of which one is needed */
    struct text extra;   /* a word that does not belong */
    uint32_t matched;    /* words that do */
};

static struct mismatch match_modifiers(const struct mnemonic *mnemonic, const char *pattern, uint32_t used)
{
    struct mismatch mismatch = {0};
    while (*pattern) {
        bool optional = *pattern == '[';
        size_t length = strcspn(pattern, " ");
        uint32_t word = match_choice(mnemonic, pattern + optional, used);
        if (!word && !optional)
            mismatch.missing = (struct text){pattern, length};
        used |= word;
        pattern += length + (pattern[length] == ' ');
    }
    if (used != low_bits(mnemonic->word_count))
        mismatch.extra = mnemonic->words[lowest_bit(~used)];
    mismatch.matched = count_bits(used);
    return mismatch;
}

static void apply_word(struct instruction *form, struct text word)
{
    struct text space = {word.start, min_u64(word.length, strcspn(word.start, ":"))};
    for (enum space i = SPACE_GLOBAL; i < SPACE_COUNT; i++)
        if (text_is(space, space_names[i]))
            form->space = i;
    if (text_is(word, "v2") || text_is(word, "v4") || text_is(word, "v8"))
        form->elements = (uint8_t)(word.start[1] - '0');
    for (enum modifier i = MOD_NONE + 1; i < MOD_COUNT; i++)
        if (text_is(word, modifier_info[i].spelling))
            form->modifiers[modifier_info[i].group] = (uint8_t)i;
}

static struct instruction build_form(struct parser *p, struct location at, const struct mnemonic *mnemonic,
                                     enum opcode op)
{
    struct instruction form = {.op = op, .type = mnemonic->types[0], .second_type = mnemonic->types[1], .elements = 1};
    /* The one instruction with two modifiers of a group is a saturating video shift. */
    uint32_t saturates = is_video(op) ? match_choice(mnemonic, "sat", 0) : 0;
    for (uint32_t i = 0; i < mnemonic->word_count; i++)
        if (!(saturates & bit(i)))
            apply_word(&form, mnemonic->words[i]);
    if (is_video(op))
        describe_video(p, &form, mnemonic->types, saturates);
    imply_mbarrier_order(&form);
    const char *wrong = instruction_flaw(&form);
    if (!wrong)
        wrong = read_matrix_form(p, mnemonic, &form);
    if (wrong)
        parse_refuse(p, at, "cannot run '%.*s': %s", TEXT_ARGS(mnemonic->whole), wrong);
    /* Like a .b128 register, such an access is a vector of two halves. */
    if (accesses_memory(&form) && form.type == TYPE_b128) {
        form.type = TYPE_b64;
        form.elements = 2;
    }
    return form;
}

static bool is_known_in_lower_case(struct text opcode)
{
    for (enum opcode op = 0; op < OP_COUNT; op++)
        if (!strncasecmp(opcode.start, op_info[op].spelling, opcode.length) && !op_info[op].spelling[opcode.length])
            return true;
    return false;
}

static struct instruction find_form(struct parser *p, struct location at, const struct mnemonic *mnemonic)
{
    bool spelling_known = false;
    struct mismatch nearest = {0};
    for (enum opcode op = 0; op < OP_COUNT; op++) {
        int32_t used = match_spelling(mnemonic, op_info[op].spelling);
        spelling_known |= used >= 0;
        if (used < 0 || !match_types(mnemonic, &op_info[op]))
            continue;
        struct mismatch mismatch = match_modifiers(mnemonic, op_info[op].modifiers, (uint32_t)used);
        if (!mismatch.missing.length && !mismatch.extra.length)
            return build_form(p, at, mnemonic, op);
        if ((!nearest.missing.length && !nearest.extra.length) || mismatch.matched > nearest.matched)
            nearest = mismatch;
    }
    if (nearest.extra.length)
        parse_refuse(p, at, "cannot run '%.*s': .%.*s is unknown or not supported here", TEXT_ARGS(mnemonic->whole),
                     TEXT_ARGS(nearest.extra));
    if (text_is(nearest.missing, "#"))
        parse_refuse(p, at, "cannot run '%.*s': it needs a shape, such as .m16n16k16", TEXT_ARGS(mnemonic->whole));
    if (nearest.missing.length)
        parse_refuse(p, at, "cannot run '%.*s': it needs one of the modifiers %.*s", TEXT_ARGS(mnemonic->whole),
                     TEXT_ARGS(nearest.missing));
    parse_refuse(p, at, "cannot run '%.*s': %s", TEXT_ARGS(mnemonic->whole),
                 spelling_known                             ? "its type is missing, unknown or not supported"
                 : is_known_in_lower_case(mnemonic->opcode) ? "PTX instructions are written in lower case"
                                                            : "the instruction is unknown or not supported");
}

struct instruction parse_mnemonic(struct parser *p, struct token opcode)
{
    struct text words[MAX_WORDS];
    uint32_t count = 0;
    while (p->token.kind == TOKEN_DIRECTIVE) {
        if (count == MAX_WORDS)
            parse_refuse(p, opcode.at, "cannot run '%.*s': it has too many modifiers", TEXT_ARGS(opcode.text));
        struct text word = take(p).text;
        words[count++] = (struct text){word.start + 1, word.length - 1};
    }
    struct text whole = {opcode.text.start,
                         (size_t)(p->previous.text.start - opcode.text.start) + p->previous.text.length};
    const uint32_t *known = table_find(&p->forms, whole, 0);
    if (known)
        return p->known_forms.items[*known];

    struct mnemonic mnemonic = {.whole = whole, .opcode = opcode.text};
    if (text_is(opcode.text, "barrier"))
        mnemonic.opcode.length = strlen("bar");
    if (text_is(opcode.text, "brkpt"))
        mnemonic.opcode = (struct text){"trap", strlen("trap")};
    for (uint32_t i = 0; i < count; i++) {
        enum type type = type_named(words[i]);
        if (type)
            mnemonic.types[mnemonic.type_count++] = type;
        else
            mnemonic.words[mnemonic.word_count++] = words[i];
    }
    struct instruction form = find_form(p, opcode.at, &mnemonic);
    *LIST_ADD(p->arena, p->known_forms) = form;
    table_put(p->arena, &p->forms, whole, 0, p->known_forms.count - 1);
    return form;
}
