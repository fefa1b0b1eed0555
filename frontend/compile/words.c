#include "frontend/compile/words.h"

#include <stdio.h>
#include <string.h>

void words_add(struct arena *arena, struct words *words, const char *word)
{
    *LIST_ADD(arena, *words) = word;
    *LIST_ADD(arena, *words) = NULL;
    words->count--;
}

void words_add_all(struct arena *arena, struct words *words, const char *const *more)
{
    while (more && *more)
        words_add(arena, words, *more++);
}

void words_add_split(struct arena *arena, struct words *words, const char *text, const char *separators)
{
    char *copy = arena_alloc(arena, strlen(text) + 1);
    while (*(text += strspn(text, separators))) {
        words_add(arena, words, copy);
        for (char quote = 0; *text && (quote || !strchr(separators, *text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? 0 : *text;
            else
                *copy++ = *text;
        }
        copy++;
    }
}

char *text_print(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = arena_alloc(arena, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}
