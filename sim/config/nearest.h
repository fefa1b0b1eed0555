/* nearest.h: what a misspelt word was meant to be. */
#ifndef SIM_CONFIG_NEAREST_H
#define SIM_CONFIG_NEAREST_H

#include <stddef.h>

/* The candidate with the fewest edits from `word`, for "did you mean"; NULL only if there are no candidates. */
const char *nearest_word(const char *word, const char *const *candidates, size_t count);

#endif
