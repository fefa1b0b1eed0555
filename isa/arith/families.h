/* families.h: the parts that evaluate() is made of. Private to isa/arith.
 * Each handles one element; evaluate() takes packed pairs apart. */
#ifndef ISA_ARITH_FAMILIES_H
#define ISA_ARITH_FAMILIES_H

#include "isa/arith/evaluate.h"
#include "isa/arith/float.h"

uint64_t evaluate_integer(const struct instruction *instruction, enum type type, const uint64_t *in, uint64_t *carry);
uint64_t evaluate_bits(const struct instruction *instruction, const uint64_t *in);
uint64_t evaluate_float(const struct instruction *instruction, enum type type, const uint64_t *in);
/* An approximate f32 quotient, and then the two factors that it is the product of. */
void evaluate_quotient(const struct instruction *instruction, uint64_t a, uint64_t b, uint64_t results[3]);
uint64_t evaluate_video(const struct instruction *instruction, const uint64_t *in);
uint64_t evaluate_approximate(const struct instruction *instruction, enum type type, uint64_t a, uint64_t b);
uint64_t evaluate_conversion(const struct instruction *instruction, const uint64_t *in);

enum rounding rounding_of(const struct instruction *instruction);
uint64_t flush_subnormal(enum type type, uint64_t bits);
uint64_t flush_if_asked(const struct instruction *instruction, enum type type, uint64_t bits);
/* Rounds, then applies .ftz, .sat, .relu and .satfinite. */
uint64_t finish_float(const struct instruction *instruction, enum type type, struct real value);

static inline int128 integer_value(enum type type, uint64_t bits)
{
    return type_is_signed(type) ? (int128)sign_extend(bits, type_bits(type)) : (int128)bits;
}

static inline int128 saturate(enum type type, int128 value)
{
    int128 greatest = low_bits(type_bits(type) - type_is_signed(type)),
           least = type_is_signed(type) ? -greatest - 1 : 0;
    return value < least ? least : value > greatest ? greatest : value;
}

#endif
