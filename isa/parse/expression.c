/* Literals and constant expressions, which follow C with 64-bit integers and doubles. */
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "isa/arith/float.h"
#include "isa/bits.h"
#include "isa/parse/parser.h"

static bool is_float(struct constant constant)
{
    return constant.kind >= CONSTANT_F32;
}

static double as_double(struct constant constant)
{
    switch (constant.kind) {
    case CONSTANT_SIGNED: return (double)(int64_t)constant.bits;
    case CONSTANT_UNSIGNED: return (double)constant.bits;
    case CONSTANT_F32: return f32_from_bits((uint32_t)constant.bits);
    default: return f64_from_bits(constant.bits);
    }
}

static struct constant from_double(double value)
{
    return (struct constant){CONSTANT_F64, f64_bits(value)};
}

static struct constant from_truth(bool value)
{
    return (struct constant){CONSTANT_SIGNED, value};
}

/* The program that we run inside may have chosen a locale with a decimal comma. */
static double read_decimal(struct parser *p, const char *start, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        diag_no_memory(p->arena->diag);
        arena_abandon(p->arena);
    }
    double value = strtod_l(start, end, plain);
    freelocale(plain);
    return value;
}

static struct constant parse_literal(struct parser *p)
{
    struct token token = expect_kind(p, TOKEN_NUMBER, "a number");
    const char *start = token.text.start;
    char prefix = start[0] == '0' && token.text.length > 2 ? (char)(start[1] | 0x20) : '\0';
    struct constant constant;
    char *end;
    bool valid = true;
    if (prefix == 'f' || prefix == 'd') {
        constant = (struct constant){prefix == 'f' ? CONSTANT_F32 : CONSTANT_F64, strtoull(start + 2, &end, 16)};
        valid = token.text.length == (prefix == 'f' ? 10U : 18U);
    } else if (prefix != 'x' && strcspn(start, ".eE,;\n") < token.text.length) {
        constant = from_double(read_decimal(p, start, &end));
    } else {
        errno = 0;
        constant.bits = prefix == 'b' ? strtoull(start + 2, &end, 2) : strtoull(start, &end, 0);
        if (errno)
            parse_fail(p, token.at, "'%.*s' does not fit in 64 bits", TEXT_ARGS(token.text));
        constant.kind = *end == 'U' || constant.bits > INT64_MAX ? CONSTANT_UNSIGNED : CONSTANT_SIGNED;
        end += *end == 'U';
    }
    if (!valid || end != start + token.text.length)
        parse_fail(p, token.at, "'%.*s' is not a number; write 12, 0xc, 1.5, or 0f and 8 hex digits",
                   TEXT_ARGS(token.text));
    return constant;
}

static void require_integer(struct parser *p, struct token sign, struct constant constant)
{
    if (is_float(constant))
        parse_fail(p, sign.at, "'%.*s' needs integers", TEXT_ARGS(sign.text));
}

static struct constant parse_unary(struct parser *p);

static struct constant parse_parenthesised(struct parser *p)
{
    if (next_is(p, ".s64") || next_is(p, ".u64")) {
        struct token cast = take(p);
        expect(p, ")");
        struct constant value = parse_unary(p);
        require_integer(p, cast, value);
        return (struct constant){text_is(cast.text, ".s64") ? CONSTANT_SIGNED : CONSTANT_UNSIGNED, value.bits};
    }
    struct constant value = parse_constant(p);
    expect(p, ")");
    return value;
}

static void go_deeper(struct parser *p)
{
    if (++p->expression_depth > MAX_NESTING)
        parse_fail(p, p->token.at, "this expression nests more than %d deep", MAX_NESTING);
}

static struct constant parse_unary(struct parser *p)
{
    struct token sign = p->token;
    struct constant value;
    go_deeper(p);
    if (take_if(p, "(")) {
        value = parse_parenthesised(p);
    } else if (take_if(p, "WARP_SZ")) {
        value = (struct constant){CONSTANT_SIGNED, 32};
    } else if (take_if(p, "+")) {
        value = parse_unary(p);
    } else if (take_if(p, "-")) {
        value = parse_unary(p);
        value.bits = is_float(value) ? value.bits ^ bit(value.kind == CONSTANT_F32 ? 31 : 63) : -value.bits;
    } else if (take_if(p, "!") || take_if(p, "~")) {
        value = parse_unary(p);
        require_integer(p, sign, value);
        value = text_is(sign.text, "!") ? from_truth(!value.bits) : (struct constant){CONSTANT_UNSIGNED, ~value.bits};
    } else {
        value = parse_literal(p);
    }
    p->expression_depth--;
    return value;
}

/* Negative, zero or positive. */
static int32_t compare(struct constant a, struct constant b)
{
    if (is_float(a) || is_float(b))
        return (as_double(a) > as_double(b)) - (as_double(a) < as_double(b));
    uint64_t bias = a.kind == CONSTANT_SIGNED && b.kind == CONSTANT_SIGNED ? bit(63) : 0;
    return ((a.bits ^ bias) > (b.bits ^ bias)) - ((a.bits ^ bias) < (b.bits ^ bias));
}

enum operator_id {
    OR,
    AND,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    EQ,
    NE,
    LT,
    GT,
    LE,
    GE,
    SHL,
    SHR,
    ADD,
    SUB,
    MUL,
    DIV,
    REM,
    NO_OPERATOR
};

static const struct {
    const char *spelling;
    uint32_t precedence;
} operators[NO_OPERATOR] = {
    {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
    {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

static struct constant apply_to_integers(enum operator_id id, struct constant a, struct constant b)
{
    enum constant_kind kind = a.kind == CONSTANT_SIGNED ? b.kind : a.kind;
    uint64_t x = a.bits, y = b.bits;
    switch (id) {
    case OR: return from_truth(x || y);
    case AND: return from_truth(x && y);
    case BIT_OR: return (struct constant){kind, x | y};
    case BIT_XOR: return (struct constant){kind, x ^ y};
    case BIT_AND: return (struct constant){kind, x & y};
    case SHL: return (struct constant){a.kind, x << y % 64};
    case SHR:
        return (struct constant){a.kind, a.kind == CONSTANT_SIGNED ? (uint64_t)((int64_t)x >> y % 64) : x >> y % 64};
    case ADD: return (struct constant){kind, x + y};
    case SUB: return (struct constant){kind, x - y};
    case MUL: return (struct constant){kind, x * y};
    case DIV:
        return (struct constant){kind, kind == CONSTANT_SIGNED ? (uint64_t)((int128)(int64_t)x / (int64_t)y) : x / y};
    default: return (struct constant){CONSTANT_UNSIGNED, x % y};
    }
}

static struct constant apply(struct parser *p, struct token token, enum operator_id id, struct constant a,
                             struct constant b)
{
    bool floats = is_float(a) || is_float(b);
    switch (id) {
    case EQ: return from_truth(compare(a, b) == 0);
    case NE: return from_truth(compare(a, b) != 0);
    case LT: return from_truth(compare(a, b) < 0);
    case GT: return from_truth(compare(a, b) > 0);
    case LE: return from_truth(compare(a, b) <= 0);
    case GE: return from_truth(compare(a, b) >= 0);
    default: break;
    }
    if (floats && id >= ADD && id <= DIV) {
        double x = as_double(a), y = as_double(b);
        return from_double(id == ADD ? x + y : id == SUB ? x - y : id == MUL ? x * y : x / y);
    }
    require_integer(p, token, is_float(a) ? a : b);
    if ((id == DIV || id == REM) && !b.bits)
        parse_fail(p, token.at, "this constant expression divides by zero");
    return apply_to_integers(id, a, b);
}

static enum operator_id next_operator(const struct parser *p)
{
    enum operator_id id = 0;
    while (id < NO_OPERATOR && !next_is(p, operators[id].spelling))
        id++;
    return id;
}

static struct constant parse_binary(struct parser *p, uint32_t precedence)
{
    struct constant left = parse_unary(p);
    for (enum operator_id id; (id = next_operator(p)) != NO_OPERATOR && operators[id].precedence >= precedence;) {
        struct token token = take(p);
        left = apply(p, token, id, left, parse_binary(p, operators[id].precedence + 1));
    }
    return left;
}

struct constant parse_constant(struct parser *p)
{
    struct constant condition = parse_binary(p, 1);
    if (!take_if(p, "?"))
        return condition;
    go_deeper(p);
    struct constant if_true = parse_constant(p);
    expect(p, ":");
    struct constant if_false = parse_constant(p);
    p->expression_depth--;
    return condition.bits ? if_true : if_false;
}

uint64_t parse_integer(struct parser *p)
{
    struct location at = p->token.at;
    return constant_bits(p, at, parse_constant(p), TYPE_u64);
}

uint64_t parse_count(struct parser *p, uint64_t limit, const char *what)
{
    struct location at = p->token.at;
    struct constant count = parse_literal(p);
    if (is_float(count) || count.bits > limit)
        parse_fail(p, at, "%s must be a whole number of at most %llu", what, (unsigned long long)limit);
    return count.bits;
}

uint64_t constant_bits(struct parser *p, struct location at, struct constant constant, enum type type)
{
    enum type_class class = type_info[type].class;
    if (class == CLASS_BITS && is_float(constant) && type_bits(type) >= 32)
        type = type_bits(type) == 32 ? TYPE_f32 : TYPE_f64;
    /* As on hardware, a 0f literal keeps its 32 bits even where a double is read. */
    if (constant.kind == CONSTANT_F32 && (type == TYPE_f32 || type == TYPE_f64))
        return constant.bits;
    if (type == TYPE_f32)
        return f32_bits((float)as_double(constant));
    if (type == TYPE_f64)
        return f64_bits(as_double(constant));
    if (is_float(constant))
        parse_fail(p, at, "a float constant cannot be used as .%s", type_info[type].name);
    return class == CLASS_PREDICATE ? constant.bits != 0 : constant.bits & low_bits(type_bits(type));
}
