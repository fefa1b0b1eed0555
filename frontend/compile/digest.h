/* digest.h: 128-bit FNV-1a, which names the cache's entries. It guards against accidents, not against forgery. */
#ifndef FRONTEND_COMPILE_DIGEST_H
#define FRONTEND_COMPILE_DIGEST_H

#include <stddef.h>

#include "isa/bits.h"

struct digest {
    uint128 state;
};

struct digest_name {
    char text[2 * sizeof(struct digest) + 1];
};

struct digest digest_start(void);

/* Each call adds one field: "ab" then "c" differs from "a" then "bc". */
void digest_add(struct digest *digest, const void *bytes, size_t size);
void digest_add_text(struct digest *digest, const char *text);

/* The file's bytes; or the fact that it cannot be read. */
void digest_add_file(struct digest *digest, const char *path);

/* For a compiler or a library, too large to read each time: its path, size and time of change. */
void digest_add_tool(struct digest *digest, const char *path);

struct digest_name digest_name(struct digest digest);

#endif
