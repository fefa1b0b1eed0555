#include "frontend/compile/files.h"

#include <stdlib.h>

#include "sim/file.h"

enum { MAX_FILE_BYTES = 1 << 30 };

char *read_into(struct arena *arena, const char *path, size_t *size)
{
    char *bytes = file_read(path, MAX_FILE_BYTES, size, arena->diag);
    if (!bytes)
        arena_abandon(arena);
    char *copy = arena_text(arena, bytes, *size);
    free(bytes);
    return copy;
}

void write_file(struct arena *arena, const char *path, const char *bytes, size_t size)
{
    struct output_file file;
    if (!output_open(&file, path, arena->diag))
        arena_abandon(arena);
    fwrite(bytes, 1, size, file.stream);
    if (!output_commit(&file, arena->diag))
        arena_abandon(arena);
}
