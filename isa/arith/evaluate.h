/* evaluate.h: what one lane of an arithmetic instruction computes. These are the rules; the interpreter's vector
 * handlers are faster ways to the same bits, and are tested against them. */
#ifndef ISA_ARITH_EVALUATE_H
#define ISA_ARITH_EVALUATE_H

#include "isa/module.h"

enum { MAX_LANE_OPERANDS = 5 };

/* For kinds up to KIND_MOVE, except cvta and isspacep, which depend on the device's address map.
 * Sources hold just the bits of their types, and predicates 0 or 1 with any "!" applied.
 * A signed integer from cvt is sign-extended to 64 bits. */
void evaluate(const struct instruction *instruction, const uint64_t sources[MAX_LANE_OPERANDS],
              uint64_t results[MAX_LANE_OPERANDS]);

/* Whether the assembler works out this approximate instruction of a constant by itself, and what it then gets. */
bool fold_approximate(const struct instruction *instruction, uint64_t operand, uint64_t *result);

/* What atom or red leaves in memory that held `old`. */
uint64_t evaluate_atomic(const struct instruction *instruction, enum space space, uint64_t old, uint64_t b, uint64_t c);

/* min, max, add, and, or, xor on integers, for atomics and reductions. */
uint64_t combine_integers(enum modifier operation, enum type type, uint64_t a, uint64_t b);

#endif
