#include "frontend/compile/files.h"

#include <stdlib.h>
#include <sys/stat.h>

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

/* A mode of 0 leaves the permissions to output_open. */
static void write_with_mode(struct arena *arena, const char *path, const char *bytes, size_t size, mode_t mode)
{
    struct output_file file;
    if (!output_open(&file, path, arena->diag))
        arena_abandon(arena);
    if (mode)
        output_set_permissions(&file, mode);
    fwrite(bytes, 1, size, file.stream);
    if (!output_commit(&file, arena->diag))
        arena_abandon(arena);
}

void write_file(struct arena *arena, const char *path, const char *bytes, size_t size)
{
    write_with_mode(arena, path, bytes, size, 0);
}

void copy_file(struct arena *arena, const char *from, const char *to)
{
    size_t size = 0;
    struct stat status;
    const char *bytes = read_into(arena, from, &size);
    write_with_mode(arena, to, bytes, size, stat(from, &status) == 0 && status.st_mode & S_IXUSR ? status.st_mode : 0);
}
