/* arguments.h: what `simtlab calibrate` hands every microbenchmark's kernel, and what comes back. For C and CUDA. */
#ifndef PROGRAMS_MICROBENCHMARKS_ARGUMENTS_H
#define PROGRAMS_MICROBENCHMARKS_ARGUMENTS_H

#include <stdint.h>

enum { MAX_TIMED_BLOCKS = 4096, TILE_WORDS = 4096, SCRATCH_WORDS = 4096, TEXTURE_SIDE = 512 };

enum { FAR_WORDS = 33 * 32 }; /* between loads that are to share neither a line nor a slice */

struct timings {
    uint32_t steps_per_turn;
    uint32_t cycles[MAX_TIMED_BLOCKS];
    uint32_t scratch[SCRATCH_WORDS] __attribute__((aligned(128)));
};

struct arguments {
    uint64_t words;   /* random floats from 1 to 2, since hardware may have a short cut for zeros */
    uint64_t timings; /* a struct timings */
    uint64_t texture; /* of the same */
    uint32_t word_mask;
    int32_t turns;
    int32_t first_turn, advance; /* turn t has the number first_turn + t * advance */
    uint32_t zero;               /* which the compiler cannot know */
    uint32_t a, b, c;            /* from the benchmark's row in list.def */
};

#endif
