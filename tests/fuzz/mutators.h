/* mutators.h: changes to an input that keep enough of its form to reach the parser behind it. For libFuzzer alone. */
#ifndef TESTS_FUZZ_MUTATORS_H
#define TESTS_FUZZ_MUTATORS_H

#include <stddef.h>

#include "isa/bits.h"

struct mutant {
    uint8_t *bytes;
    size_t size, room;
    uint64_t seed;
};

typedef void mutator(struct mutant *mutant);

/* text_mutator.c */
mutator mutate_bytes, mutate_text;
/* Puts `size` bytes, which may be the mutant's own, in the place of `length` of them, if there is room. */
void splice(struct mutant *mutant, size_t at, size_t length, const void *bytes, size_t size);
/* Brings in a statement or a word of another input. */
void borrow_text(struct mutant *mutant, const uint8_t *other, size_t size);

/* packed_mutators.c. Each unpacks one part of the file, changes it and packs it again. */
mutator mutate_fatbin, mutate_trace, mutate_recording;

static inline uint64_t choose(struct mutant *mutant, uint64_t count)
{
    return scramble(mutant->seed += 0x9e3779b97f4a7c15U) % count;
}

#endif
