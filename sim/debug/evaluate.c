/* The values of expressions, by C's rules. */
#include <string.h>

#include "isa/arith/float.h"
#include "sim/debug/expression.h"

static struct value truth(bool holds)
{
    return value_of(number_datatype(TYPE_pred), holds);
}

static bool is_float(const struct datatype *type)
{
    return type_is_float(type->scalar);
}

static struct value address_of(const struct viewpoint *view, struct value value)
{
    if (value.missing)
        value_bits(view, value);
    if (!value.in_memory)
        refuse(view->arena, "this has no address: it is not in memory");
    return value_of(pointer_datatype(view->arena, value.type, SPACE_GENERIC), value.address);
}

/* An array stands for the address of its first element. */
static struct value decay(const struct viewpoint *view, struct value value)
{
    return value.type->kind == DATA_ARRAY ? address_of(view, value_part(value, value.type->target, 0)) : value;
}

static struct value operand(const struct viewpoint *view, const struct expression *expression, uint32_t index)
{
    return decay(view, expression_evaluate(view, expression->operands[index]));
}

static double as_double(const struct viewpoint *view, struct value value)
{
    return bits_as_double(value.type->scalar, value_bits(view, value));
}

static struct value from_double(const struct datatype *type, double number)
{
    return type->scalar == TYPE_f64 ? value_of(type, f64_bits(number))
                                    : value_of(number_datatype(TYPE_f32), f32_bits((float)number));
}

static uint64_t as_integer(const struct viewpoint *view, struct value value)
{
    if (is_float(value.type))
        refuse(view->arena, "this needs an integer, not a float");
    return value_bits(view, value);
}

static struct value convert(const struct viewpoint *view, struct value value, const struct datatype *type)
{
    if (!is_scalar(type))
        refuse(view->arena, "a cast must be to a number or a pointer");
    double number = as_double(view, value);
    if (is_float(type))
        return from_double(type, number);
    if (type->scalar == TYPE_pred)
        return truth(number != 0);
    if (is_float(value.type))
        return value_of(type, number > -0x1p63 && number < 0x1p63 ? (uint64_t)(int64_t)number : 0);
    uint64_t bits = value_bits(view, value);
    bool changes_window = type->kind == DATA_POINTER && value.type->kind == DATA_POINTER;
    return value_of(type, changes_window ? bits + window_of(value.type->space) - window_of(type->space) : bits);
}

static const struct datatype *common_type(const struct datatype *a, const struct datatype *b)
{
    if (is_float(a) || is_float(b))
        return number_datatype(a->scalar == TYPE_f64 || b->scalar == TYPE_f64 ? TYPE_f64 : TYPE_f32);
    uint64_t size = max_u64(4, max_u64(a->size, b->size));
    return integer_datatype(size, (a->size < size || type_is_signed(a->scalar)) &&
                                      (b->size < size || type_is_signed(b->scalar)));
}

static struct value dereference(const struct viewpoint *view, struct value pointer, uint64_t index)
{
    const struct datatype *target = pointer.type->target;
    if (pointer.type->kind != DATA_POINTER || target->kind == DATA_VOID)
        refuse(view->arena, "this does not point to a known type; cast it, as in ((float *)x)[1]");
    return value_at(target, window_of(pointer.type->space) + value_bits(view, pointer) + index * target->size);
}

static struct value evaluate_unary(const struct viewpoint *view, const struct expression *expression)
{
    if (expression->operation == '&')
        return address_of(view, expression_evaluate(view, expression->operands[0]));
    struct value value = operand(view, expression, 0);
    const struct datatype *type = common_type(value.type, value.type);
    switch (expression->operation) {
    case '*': return dereference(view, value, 0);
    case '!': return truth(as_double(view, value) == 0);
    case '~': return value_of(type, ~as_integer(view, value));
    default:
        return is_float(type) ? from_double(type, -as_double(view, value)) : value_of(type, -value_bits(view, value));
    }
}

/* False if the operator is no comparison. */
static bool compare(uint32_t operation, bool less, bool equal, bool greater, struct value *result)
{
    switch (operation) {
    case '<': *result = truth(less); return true;
    case '>': *result = truth(greater); return true;
    case OPERATOR('<', '='): *result = truth(less || equal); return true;
    case OPERATOR('>', '='): *result = truth(greater || equal); return true;
    case OPERATOR('=', '='): *result = truth(equal); return true;
    case OPERATOR('!', '='): *result = truth(!equal); return true;
    default: return false;
    }
}

static struct value combine_floats(const struct viewpoint *view, uint32_t operation, const struct datatype *type,
                                   double a, double b)
{
    struct value result;
    if (compare(operation, a<b, a == b, a> b, &result))
        return result;
    switch (operation) {
    case '+': return from_double(type, a + b);
    case '-': return from_double(type, a - b);
    case '*': return from_double(type, a * b);
    case '/': return from_double(type, a / b);
    default: refuse(view->arena, "this operator needs integers, not floats");
    }
}

static int128 widen(const struct viewpoint *view, struct value value)
{
    uint64_t bits = value_bits(view, value);
    return type_is_signed(value.type->scalar) ? (int128)(int64_t)bits : (int128)bits;
}

static struct value combine_whole(const struct viewpoint *view, uint32_t operation, const struct datatype *type,
                                  int128 a, int128 b)
{
    struct value result;
    if (compare(operation, a<b, a == b, a> b, &result))
        return result;
    if (!b && (operation == '/' || operation == '%'))
        refuse(view->arena, "division by zero");
    switch (operation) {
    case '+': return value_of(type, (uint64_t)(a + b));
    case '-': return value_of(type, (uint64_t)(a - b));
    case '*': return value_of(type, (uint64_t)a * (uint64_t)b);
    case '/': return value_of(type, (uint64_t)(a / b));
    case '%': return value_of(type, (uint64_t)(a % b));
    case '&': return value_of(type, (uint64_t)(a & b));
    case '|': return value_of(type, (uint64_t)(a | b));
    case '^': return value_of(type, (uint64_t)(a ^ b));
    case OPERATOR('<', '<'): return value_of(type, (uint64_t)((uint128)a << min_u64((uint64_t)b, 64)));
    default: return value_of(type, (uint64_t)(a >> min_u64((uint64_t)b, 64)));
    }
}

static struct value move_pointer(const struct viewpoint *view, struct value pointer, struct value distance, bool back)
{
    uint64_t step = max_u64(pointer.type->target->size, 1), bits = value_bits(view, pointer);
    if (distance.type->kind == DATA_POINTER && back)
        return value_of(number_datatype(TYPE_s64),
                        (uint64_t)((int64_t)(bits - value_bits(view, distance)) / (int128)step));
    step *= as_integer(view, distance);
    return value_of(pointer.type, back ? bits - step : bits + step);
}

static struct value combine(const struct viewpoint *view, uint32_t operation, struct value a, struct value b)
{
    if ((operation == '+' || operation == '-') && a.type->kind == DATA_POINTER)
        return move_pointer(view, a, b, operation == '-');
    if (operation == '+' && b.type->kind == DATA_POINTER)
        return move_pointer(view, b, a, false);
    bool shifts = operation == OPERATOR('<', '<') || operation == OPERATOR('>', '>');
    const struct datatype *type = common_type(a.type, shifts && !is_float(b.type) ? a.type : b.type);
    a = convert(view, a, type);
    b = convert(view, b, type);
    if (is_float(type))
        return combine_floats(view, operation, type, as_double(view, a), as_double(view, b));
    return combine_whole(view, operation, type, widen(view, a), widen(view, b));
}

static struct value repeat(const struct viewpoint *view, struct value first, uint64_t count)
{
    if (!count || count > UINT32_MAX)
        refuse(view->arena, "the count after '@' must be from 1 to %u", UINT32_MAX);
    return value_at(array_datatype(view->arena, first.type, count), address_of(view, first).held[0]);
}

static struct value evaluate_binary(const struct viewpoint *view, const struct expression *expression)
{
    const struct expression *left = expression->operands[0], *right = expression->operands[1];
    if (expression->operation == OPERATOR('&', '&'))
        return truth(expression_holds(view, left) && expression_holds(view, right));
    if (expression->operation == OPERATOR('|', '|'))
        return truth(expression_holds(view, left) || expression_holds(view, right));
    struct value a = expression_evaluate(view, left), b = operand(view, expression, 1);
    switch (expression->operation) {
    case '@': return repeat(view, a, as_integer(view, b));
    case '[': return dereference(view, decay(view, a), as_integer(view, b));
    default: return combine(view, expression->operation, decay(view, a), b);
    }
}

/* As in gdb, a dot also follows a pointer. */
static struct value evaluate_member(const struct viewpoint *view, const struct expression *expression)
{
    struct value record = expression_evaluate(view, expression->operands[0]), member;
    if (record.type->kind == DATA_POINTER)
        record = dereference(view, record, 0);
    if (!find_member(view, record, expression->name, &member))
        refuse(view->arena, "%.200s has no member '%.200s'", record.type->name ? record.type->name : "this",
               expression->name);
    return member;
}

static const struct datatype *type_of_cast(const struct viewpoint *view, const struct expression *cast)
{
    const struct symbols *symbols = view->grid->code->program->stepping->symbols;
    const struct datatype *type = cast->type;
    for (uint32_t i = 0; !type && i < symbols->named_types.count; i++)
        if (symbols->named_types.items[i]->size && !strcmp(symbols->named_types.items[i]->name, cast->name))
            type = symbols->named_types.items[i];
    if (!type)
        refuse(view->arena, "no variable of this kernel has the type '%.200s'", cast->name);
    for (uint64_t i = 0; i < cast->number; i++)
        type = pointer_datatype(view->arena, type, i ? SPACE_GENERIC : cast->space);
    return type;
}

static struct value evaluate(const struct viewpoint *view, const struct expression *expression)
{
    switch (expression->kind) {
    case EXPRESSION_LITERAL: return value_of(expression->type, expression->number);
    case EXPRESSION_NAME: return value_of_name(view, expression->name);
    case EXPRESSION_MEMBER: return evaluate_member(view, expression);
    case EXPRESSION_UNARY: return evaluate_unary(view, expression);
    case EXPRESSION_BINARY: return evaluate_binary(view, expression);
    case EXPRESSION_CHOICE:
        return expression_evaluate(view, expression->operands[expression_holds(view, expression->operands[0]) ? 1 : 2]);
    case EXPRESSION_CAST: return convert(view, operand(view, expression, 0), type_of_cast(view, expression));
    default:
        return value_of(pointer_datatype(view->arena, &void_datatype, SPACE_GENERIC),
                        window_of(expression->space) + as_integer(view, operand(view, expression, 0)));
    }
}

struct value expression_evaluate(const struct viewpoint *view, const struct expression *expression)
{
    return value_behind(view, evaluate(view, expression));
}

bool expression_holds(const struct viewpoint *view, const struct expression *expression)
{
    return as_double(view, decay(view, expression_evaluate(view, expression))) != 0;
}
