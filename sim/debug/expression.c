#include "sim/debug/expression.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "isa/arith/float.h"

enum { MAX_DEPTH = 100 };

struct reader {
    struct arena *arena;
    const char *at;
    uint32_t depth;
};

/* Longer spellings come before those that they begin with. */
static const struct {
    char spelling[3];
    uint32_t precedence;
} binary_operators[] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},
    {"&", 5},  {"<", 7},  {">", 7},  {"@", 9},  {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11},
};

static void advance(struct reader *r, size_t length)
{
    r->at += length;
    while (isspace((unsigned char)*r->at))
        r->at++;
}

static bool take(struct reader *r, const char *sign)
{
    if (strncmp(r->at, sign, strlen(sign)) != 0)
        return false;
    advance(r, strlen(sign));
    return true;
}

static _Noreturn void fail_expected(const struct reader *r, const char *what)
{
    if (*r->at)
        refuse(r->arena, "expected %s, but found '%.40s'", what, r->at);
    refuse(r->arena, "expected %s, but the line ends", what);
}

static void expect(struct reader *r, const char *sign)
{
    if (!take(r, sign))
        fail_expected(r, (char[]){'\'', *sign, '\'', '\0'});
}

static size_t name_length(const char *text)
{
    size_t length = *text == '%';
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$')
        length++;
    return isdigit((unsigned char)*text) ? 0 : length;
}

static bool take_word(struct reader *r, const char *word)
{
    return name_length(r->at) == strlen(word) && take(r, word);
}

/* Namespaces are dropped, as the symbols have none. */
static const char *parse_name(struct reader *r, const char *what)
{
    const char *name = NULL;
    do {
        size_t length = name_length(r->at);
        if (!length)
            fail_expected(r, what);
        name = arena_text(r->arena, r->at, length);
        advance(r, length);
    } while (take(r, "::"));
    return name;
}

static const struct expression *make(struct reader *r, struct expression expression)
{
    struct expression *made = ARENA_NEW(r->arena, struct expression, 1);
    *made = expression;
    return made;
}

static const struct expression *make_literal(struct reader *r, const char *end, const struct datatype *type,
                                             uint64_t bits)
{
    if (isalnum((unsigned char)*end) || errno == ERANGE)
        fail_expected(r, "a number that fits in 64 bits");
    advance(r, (size_t)(end - r->at));
    return make(r, (struct expression){EXPRESSION_LITERAL, .type = type, .number = bits});
}

static const struct expression *parse_number(struct reader *r)
{
    char *real_end = NULL, *end = NULL;
    double real = strtod(r->at, &real_end);
    errno = 0;
    uint64_t integer = strtoull(r->at, &end, 0);
    if (real_end > end && (*real_end == 'f' || *real_end == 'F'))
        return make_literal(r, real_end + 1, number_datatype(TYPE_f32), f32_bits((float)real));
    if (real_end > end)
        return make_literal(r, real_end, number_datatype(TYPE_f64), f64_bits(real));
    size_t suffix = strspn(end, "uUlL");
    bool is_unsigned = strcspn(end, "uU") < suffix || integer > INT64_MAX;
    bool is_long = strcspn(end, "lL") < suffix || integer > (is_unsigned ? UINT32_MAX : INT32_MAX);
    return make_literal(r, end + suffix, integer_datatype(is_long ? 8 : 4, !is_unsigned), integer);
}

static const struct expression *parse_choice(struct reader *r);
static const struct expression *parse_unary(struct reader *r);

static const struct expression *parse_primary(struct reader *r)
{
    errno = 0;
    if (isdigit((unsigned char)r->at[*r->at == '.']))
        return parse_number(r);
    if (r->at[0] == '\'' && r->at[1] && r->at[2] == '\'')
        return make_literal(r, r->at + 3, &char_datatype, (uint8_t)r->at[1]);
    bool is_true = take_word(r, "true");
    if (is_true || take_word(r, "false"))
        return make(r, (struct expression){EXPRESSION_LITERAL, .type = number_datatype(TYPE_pred), .number = is_true});
    if (!take(r, "("))
        return make(r, (struct expression){EXPRESSION_NAME, .name = parse_name(r, "a value")});
    const struct expression *inner = parse_choice(r);
    expect(r, ")");
    return inner;
}

static const struct expression *dereference(struct reader *r, const struct expression *pointer)
{
    return make(r, (struct expression){EXPRESSION_UNARY, '*', .operands = {pointer}});
}

static const struct expression *parse_postfix(struct reader *r)
{
    for (const struct expression *left = parse_primary(r);;) {
        if (take(r, "[")) {
            left = make(r, (struct expression){EXPRESSION_BINARY, '[', .operands = {left, parse_choice(r)}});
            expect(r, "]");
            continue;
        }
        if (take(r, "->"))
            left = dereference(r, left);
        else if (!take(r, "."))
            return left;
        left = make(r, (struct expression){EXPRESSION_MEMBER, .name = parse_name(r, "a member"), .operands = {left}});
    }
}

static enum space parse_space(struct reader *r)
{
    for (enum space space = SPACE_GLOBAL; space < SPACE_COUNT; space++)
        if (take_word(r, space_names[space]))
            return space;
    fail_expected(r, "global, shared, local, const or param after '@'");
}

/* NULL, with nothing taken, unless one of C's own types or of PTX's comes next. */
static const struct datatype *parse_basic_type(struct reader *r)
{
    static const struct {
        const char *name;
        enum type type;
    } names[] = {{"bool", TYPE_pred},    {"float", TYPE_f32},   {"double", TYPE_f64},   {"half", TYPE_f16},
                 {"size_t", TYPE_u64},   {"int8_t", TYPE_s8},   {"uint8_t", TYPE_u8},   {"int16_t", TYPE_s16},
                 {"uint16_t", TYPE_u16}, {"int32_t", TYPE_s32}, {"uint32_t", TYPE_u32}, {"int64_t", TYPE_s64},
                 {"uint64_t", TYPE_u64}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (take_word(r, names[i].name))
            return number_datatype(names[i].type);
    if (take_word(r, "void"))
        return &void_datatype;
    bool is_unsigned = take_word(r, "unsigned"), has_sign = is_unsigned || take_word(r, "signed");
    if (take_word(r, "char"))
        return has_sign ? integer_datatype(1, !is_unsigned) : &char_datatype;
    uint32_t bytes = take_word(r, "short") ? 2 : 0;
    while (take_word(r, "long"))
        bytes = 8;
    return take_word(r, "int") || bytes || has_sign ? integer_datatype(bytes ? bytes : 4, !is_unsigned) : NULL;
}

/* NULL, with nothing taken, if the brackets hold no type. A name of the source's is one only before a star. */
static const struct expression *parse_cast(struct reader *r)
{
    struct reader ahead = *r;
    struct expression cast = {.kind = EXPRESSION_CAST};
    if (!take(&ahead, "("))
        return NULL;
    cast.space = take(&ahead, "@") ? parse_space(&ahead) : SPACE_GENERIC;
    take_word(&ahead, "const");
    take_word(&ahead, "struct");
    if (!(cast.type = parse_basic_type(&ahead)) && name_length(ahead.at))
        cast.name = parse_name(&ahead, "a type");
    while (take(&ahead, "*"))
        cast.number++;
    if (!(cast.type || (cast.name && cast.number)) || !take(&ahead, ")"))
        return NULL;
    *r = ahead;
    cast.operands[0] = parse_unary(r);
    return make(r, cast);
}

static const struct expression *parse_prefixed(struct reader *r)
{
    char sign = *r->at;
    if (sign && strchr("-!~*&", sign)) {
        advance(r, 1);
        return make(r, (struct expression){EXPRESSION_UNARY, sign, .operands = {parse_unary(r)}});
    }
    if (take(r, "@")) {
        enum space space = parse_space(r);
        return make(r, (struct expression){EXPRESSION_IN_SPACE, .space = space, .operands = {parse_unary(r)}});
    }
    const struct expression *cast = parse_cast(r);
    return cast ? cast : parse_postfix(r);
}

static const struct expression *parse_unary(struct reader *r)
{
    if (++r->depth > MAX_DEPTH)
        refuse(r->arena, "an expression may nest %d deep", MAX_DEPTH);
    const struct expression *expression = parse_prefixed(r);
    r->depth--;
    return expression;
}

static const struct expression *parse_binary(struct reader *r, uint32_t least)
{
    for (const struct expression *left = parse_unary(r);;) {
        size_t i = 0;
        while (i < COUNT_OF(binary_operators) &&
               strncmp(r->at, binary_operators[i].spelling, strlen(binary_operators[i].spelling)) != 0)
            i++;
        if (i == COUNT_OF(binary_operators) || binary_operators[i].precedence < least)
            return left;
        const char *spelling = binary_operators[i].spelling;
        take(r, spelling);
        left = make(r, (struct expression){EXPRESSION_BINARY, OPERATOR(spelling[0], spelling[1]),
                                           .operands = {left, parse_binary(r, binary_operators[i].precedence + 1)}});
    }
}

static const struct expression *parse_choice(struct reader *r)
{
    const struct expression *condition = parse_binary(r, 0);
    if (*r->at == '=')
        refuse(r->arena, "the debugger changes no values; to compare, write ==");
    if (!take(r, "?"))
        return condition;
    const struct expression *first = parse_choice(r);
    expect(r, ":");
    return make(r, (struct expression){EXPRESSION_CHOICE, .operands = {condition, first, parse_choice(r)}});
}

const struct expression *expression_parse(struct arena *arena, const char **text)
{
    struct reader reader = {arena, *text, 0};
    advance(&reader, 0);
    const struct expression *expression = parse_choice(&reader);
    *text = reader.at;
    return expression;
}

const struct expression *expression_parse_all(struct arena *arena, const char *text)
{
    const struct expression *expression = expression_parse(arena, &text);
    if (*text)
        fail_expected(&(struct reader){arena, text, 0}, "an operator");
    return expression;
}
