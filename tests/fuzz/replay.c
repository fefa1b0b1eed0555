/* Gives files to a target without libFuzzer, and prints a line for each: replay TARGET FILE... */
#include <stdlib.h>
#include <string.h>

#include "sim/file.h"
#include "tests/fuzz/targets.h"

int main(int argc, char **argv)
{
    const struct target *target = argc > 1 ? target_named(argv[1]) : NULL;
    REQUIRE(target);
    for (int i = 2; i < argc; i++) {
        struct diag diag;
        size_t size = 0;
        char *text = file_read(argv[i], MAX_PTX_BYTES, &size, &diag);
        /* Without the NUL and the spare room after it, so that a sanitizer sees a read past the end. */
        uint8_t *bytes = text ? realloc(text, size ? size : 1) : NULL;
        REQUIRE(bytes);
        const char *outcome = target_try(target, bytes, size, &diag) ? "accepted" : diag.message;
        printf("%.*s\n", (int)strcspn(outcome, "\n"), outcome);
        free(bytes);
    }
    return 0;
}
