#include "frontend/launch/element.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "isa/bits.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied as the low bytes of a word");

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_FRACTION_BITS = 10, HALF_BIAS = 15 };
enum { HALF_GREATEST = 65504, NUMBER_TEXT_LIMIT = 400, ROUND_TRIP_DIGITS = 17 };

static const struct {
    enum type type;
    const char *synonyms[5];
} element_types[] = {
    {TYPE_u8, {"uint8", "uint8_t", "uchar", "unsigned char"}},
    {TYPE_u16, {"uint16", "uint16_t", "ushort", "unsigned short"}},
    {TYPE_u32, {"uint32", "uint32_t", "uint", "unsigned", "unsigned int"}},
    {TYPE_u64, {"uint64", "uint64_t", "ulong", "unsigned long long", "size_t"}},
    {TYPE_s8, {"i8", "int8", "int8_t", "char"}},
    {TYPE_s16, {"i16", "int16", "int16_t", "short"}},
    {TYPE_s32, {"i32", "int32", "int32_t", "int"}},
    {TYPE_s64, {"i64", "int64", "int64_t", "long", "long long"}},
    {TYPE_f16, {"float16", "half"}},
    {TYPE_f32, {"float32", "float"}},
    {TYPE_f64, {"float64", "double"}},
};

enum type element_type_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(element_types); i++) {
        enum type type = element_types[i].type;
        if (strcasecmp(name + (name[0] == '.'), type_info[type].name) == 0)
            return type;
        for (size_t j = 0; j < COUNT_OF(element_types[i].synonyms) && element_types[i].synonyms[j]; j++)
            if (strcasecmp(name, element_types[i].synonyms[j]) == 0)
                return type;
    }
    return TYPE_none;
}

enum type element_type_of(enum type_class class, uint64_t bytes)
{
    for (size_t i = 0; i < COUNT_OF(element_types); i++) {
        enum type type = element_types[i].type;
        if (type_info[type].class == class && type_bytes(type) == bytes)
            return type;
    }
    return TYPE_none;
}

/* Drops what strtod does not know: the _ of 1_000, the f of 2.5f and the point of YAML's .inf and .nan. */
static bool to_c_spelling(const char *text, char *plain)
{
    size_t length = 0;
    for (const char *at = text; *at; at++) {
        bool after_digit = at > text && isdigit((unsigned char)at[-1]);
        bool separator = *at == '_' && after_digit && isdigit((unsigned char)at[1]);
        bool suffix = tolower((unsigned char)*at) == 'f' && !at[1] && after_digit && strchr(text, '.');
        bool yaml_point = *at == '.' && !after_digit && (strcasecmp(at, ".inf") == 0 || strcasecmp(at, ".nan") == 0);
        if (length == NUMBER_TEXT_LIMIT)
            return false;
        if (!separator && !suffix && !yaml_point)
            plain[length++] = *at;
    }
    plain[length] = '\0';
    return length > 0;
}

bool number_parse(const char *text, enum type type, number *value)
{
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0) {
        *value = strcasecmp(text, "true") == 0;
        return true;
    }
    char plain[NUMBER_TEXT_LIMIT + 1], *end = NULL;
    if (!to_c_spelling(text, plain))
        return false;
    errno = 0;
    *value = strtold(plain, &end);
    if (*end || (errno == ERANGE && isinf(*value)))
        return false;
    /* Read again, because rounding twice can miss by one unit. */
    number rounded = type == TYPE_f32 ? strtof(plain, NULL) : type == TYPE_f64 ? strtod(plain, NULL) : *value;
    if (isfinite(rounded))
        *value = rounded;
    return true;
}

bool number_written_as_float(const char *text)
{
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
        return false;
    return strpbrk(text, strpbrk(text, "xX") ? ".pP" : ".eEnN") != NULL;
}

number element_greatest(enum type type)
{
    if (type_is_float(type))
        return type == TYPE_f16 ? HALF_GREATEST : type == TYPE_f32 ? FLT_MAX : DBL_MAX;
    return (number)low_bits(type_bits(type) - type_is_signed(type));
}

number element_least(enum type type)
{
    if (type_is_float(type))
        return -element_greatest(type);
    return type_is_signed(type) ? -element_greatest(type) - 1 : 0;
}

bool element_holds(enum type type, number value)
{
    if (type_is_float(type))
        return !isfinite(value) || isfinite(element_round(type, value));
    return value >= element_least(type) && value <= element_greatest(type) && value == rintl(value);
}

static number from_half(uint64_t bits)
{
    int exponent = (int)((bits & HALF_INFINITY) >> HALF_FRACTION_BITS);
    uint64_t fraction = bits & low_bits(HALF_FRACTION_BITS);
    number size = fraction ? NAN : INFINITY;
    if ((bits & HALF_INFINITY) != HALF_INFINITY)
        size = ldexp((double)(fraction | (exponent ? bit(HALF_FRACTION_BITS) : 0)),
                     (exponent ? exponent : 1) - HALF_BIAS - HALF_FRACTION_BITS);
    return bits & HALF_SIGN ? -size : size;
}

static uint64_t to_half(number value)
{
    if (isnan(value))
        return HALF_NAN;
    number size = fminl(fabsl(value), 2 * HALF_GREATEST);
    int exponent = size < 0x1p-14 ? 1 - HALF_BIAS : ilogbl(size);
    uint64_t significand = (uint64_t)rintl(ldexpl(size, HALF_FRACTION_BITS - exponent));
    /* The significand's leading bit, and any carry from rounding, add to the exponent field. */
    uint64_t bits = ((uint64_t)(exponent + HALF_BIAS - 1) << HALF_FRACTION_BITS) + significand;
    return (signbit(value) ? HALF_SIGN : 0) | min_u64(bits, HALF_INFINITY);
}

union element {
    uint64_t bits;
    float f32;
    double f64;
};

number element_load(enum type type, const void *array, uint64_t index)
{
    union element element = {0};
    memcpy(&element, (const uint8_t *)array + index * type_bytes(type), type_bytes(type));
    switch (type) {
    case TYPE_f16: return from_half(element.bits);
    case TYPE_f32: return element.f32;
    case TYPE_f64: return element.f64;
    default: return type_is_signed(type) ? (number)sign_extend(element.bits, type_bits(type)) : (number)element.bits;
    }
}

void element_store(enum type type, void *array, uint64_t index, number value)
{
    union element element = {0};
    switch (type) {
    case TYPE_f16: element.bits = to_half(value); break;
    case TYPE_f32: element.f32 = (float)value; break;
    case TYPE_f64: element.f64 = (double)value; break;
    default: element.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    }
    memcpy((uint8_t *)array + index * type_bytes(type), &element, type_bytes(type));
}

number element_round(enum type type, number value)
{
    uint64_t stored = 0;
    element_store(type, &stored, 0, value);
    return element_load(type, &stored, 0);
}

struct number_text element_format(enum type type, number value)
{
    struct number_text out;
    if (!type_is_float(type) || (value == rintl(value) && fabsl(value) < 1e15)) {
        snprintf(out.text, sizeof out.text, "%.0Lf", value);
        return out;
    }
    for (int digits = 1; digits <= ROUND_TRIP_DIGITS; digits++) {
        snprintf(out.text, sizeof out.text, "%.*Lg", digits, value);
        if (element_round(type, strtod(out.text, NULL)) == value)
            break;
    }
    return out;
}
