#include "frontend/compile/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define WIDE(high, low) ((uint128)(high) << 64 | (low))

static void mix(struct digest *digest, const void *bytes, size_t size)
{
    uint128 state = digest->state;
    for (size_t i = 0; i < size; i++)
        state = (state ^ ((const uint8_t *)bytes)[i]) * WIDE(0x1000000, 0x13b);
    digest->state = state;
}

struct digest digest_start(void)
{
    return (struct digest){WIDE(0x6c62272e07bb0142, 0x62b821756295c58d)};
}

void digest_add(struct digest *digest, const void *bytes, size_t size)
{
    mix(digest, &size, sizeof size);
    mix(digest, bytes, size);
}

void digest_add_text(struct digest *digest, const char *text)
{
    digest_add(digest, text, strlen(text));
}

void digest_add_file(struct digest *digest, const char *path)
{
    FILE *stream = fopen(path, "rbe");
    digest_add_text(digest, stream ? "file" : "no file");
    if (!stream)
        return;
    char chunk[BUFSIZ];
    for (size_t got = sizeof chunk; got == sizeof chunk;) {
        got = fread(chunk, 1, sizeof chunk, stream);
        digest_add(digest, chunk, got);
    }
    fclose(stream);
}

void digest_add_tool(struct digest *digest, const char *path)
{
    struct stat status;
    digest_add_text(digest, path);
    if (stat(path, &status) == 0)
        digest_add(digest, (int64_t[]){status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                   3 * sizeof(int64_t));
}

struct digest_name digest_name(struct digest digest)
{
    struct digest_name name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64, (uint64_t)(digest.state >> 64),
             (uint64_t)digest.state);
    return name;
}
