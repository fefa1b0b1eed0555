#include "sim/config/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "isa/bits.h"

enum { MAX_COMPARED_LETTERS = 64 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* An edit inserts, removes or changes a letter, or swaps two neighbours. */
static uint32_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, MAX_COMPARED_LETTERS), b_length = strnlen(b, MAX_COMPARED_LETTERS);
    uint8_t edits[MAX_COMPARED_LETTERS + 1][MAX_COMPARED_LETTERS + 1] = {{0}};
    for (size_t i = 0; i <= MAX_COMPARED_LETTERS; i++)
        edits[i][0] = edits[0][i] = (uint8_t)i;
    for (size_t i = 1; i <= a_length; i++) {
        for (size_t j = 1; j <= b_length; j++) {
            uint64_t best = min_u64(edits[i - 1][j], edits[i][j - 1]) + 1;
            best = min_u64(best, edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = min_u64(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)best;
        }
    }
    return edits[a_length][b_length];
}

const char *nearest_word(const char *word, const char *const *candidates, size_t count)
{
    const char *nearest = NULL;
    uint32_t fewest = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        uint32_t edits = edit_distance(word, candidates[i]);
        if (edits < fewest) {
            fewest = edits;
            nearest = candidates[i];
        }
    }
    return nearest;
}
