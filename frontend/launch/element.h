/* element.h: the element types of buffers, and single values between text, bytes and numbers. */
#ifndef FRONTEND_LAUNCH_ELEMENT_H
#define FRONTEND_LAUNCH_ELEMENT_H

#include <float.h>
#include <stddef.h>

#include "isa/types.h"

/* Holds every value of every element type exactly. */
typedef long double number;
_Static_assert(LDBL_MANT_DIG >= 64, "a number must hold any 64-bit integer");

#define ELEMENT_TYPE_NAMES "u8, u16, u32, u64, s8, s16, s32, s64, f16, f32 and f64"

/* By its PTX, C or NumPy name in any letter case; TYPE_none if there is none. */
enum type element_type_named(const char *name);
enum type element_type_of(enum type_class class, uint64_t bytes);

/* Decimal, 0x hexadecimal, with an exponent, inf, nan, true or false. For f32 and f64, rounded as that type would be.
 * Fails on anything else, and on a finite value that would overflow. */
bool number_parse(const char *text, enum type type, number *value);

/* Whether the text is a float in C: it has a point or an exponent, or is inf or nan. */
bool number_written_as_float(const char *text);

number element_least(enum type type);
number element_greatest(enum type type);

/* Whether storing the value would lose nothing but, for a float type, precision. */
bool element_holds(enum type type, number value);

number element_load(enum type type, const void *array, uint64_t index);

/* Floats round to nearest. Integers wrap; the value must be whole and fit 64 bits. */
void element_store(enum type type, void *array, uint64_t index, number value);
number element_round(enum type type, number value);

struct number_text {
    char text[40];
};

/* With the fewest digits that read back as the same element. */
struct number_text element_format(enum type type, number value);

#endif
