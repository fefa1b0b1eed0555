/* words.h: argument vectors and texts that are put together in an arena, and so inside arena_run. */
#ifndef FRONTEND_COMPILE_WORDS_H
#define FRONTEND_COMPILE_WORDS_H

#include "isa/arena.h"

/* Once it has an item, a NULL follows the last. */
struct words {
    const char **items;
    uint32_t count, capacity;
};

void words_add(struct arena *arena, struct words *words, const char *word);

/* `more` ends with NULL, or is NULL. */
void words_add_all(struct arena *arena, struct words *words, const char *const *more);
#define WORDS_ADD(arena, words, ...) words_add_all(arena, words, (const char *const[]){__VA_ARGS__, NULL})

/* Splits the text at any of the separators, except between quotes, which are dropped. */
void words_add_split(struct arena *arena, struct words *words, const char *text, const char *separators);

char *text_print(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3) __attribute__((returns_nonnull));

#endif
