#include "sim/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "isa/bits.h"

enum { FIRST_READ_BYTES = 16 << 10 };

static bool fail_with_errno(const char *path, const char *verb, struct diag *diag)
{
    return diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = path}, "cannot %s this file: %s", verb,
                        strerror(errno));
}

static bool fail_too_large(const char *path, size_t limit, struct diag *diag)
{
    return diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = path},
                        "the file is larger than the limit of %zu bytes; check that it is the right one", limit);
}

/* A pipe does not know its size, so the buffer grows until a read falls short. The caller frees *bytes. */
static bool read_to_end(FILE *stream, const char *path, size_t limit, char **bytes, size_t *size, struct diag *diag)
{
    struct stat status;
    size_t expected = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (expected > limit)
        return fail_too_large(path, limit, diag);
    for (size_t room = max_u64(expected, FIRST_READ_BYTES);; room *= 2) {
        size_t capacity = min_u64(room, limit) + 1;
        char *grown = realloc(*bytes, capacity);
        if (!grown)
            return diag_no_memory(diag);
        *bytes = grown;
        *size += fread(grown + *size, 1, capacity - *size, stream);
        if (ferror(stream))
            return fail_with_errno(path, "read", diag);
        if (*size > limit)
            return fail_too_large(path, limit, diag);
        if (*size < capacity) {
            grown[*size] = '\0';
            return true;
        }
    }
}

char *file_read(const char *path, size_t limit, size_t *size, struct diag *diag)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        fail_with_errno(path, "read", diag);
        return NULL;
    }
    char *bytes = NULL;
    *size = 0;
    if (!read_to_end(stream, path, limit, &bytes, size, diag)) {
        free(bytes);
        bytes = NULL;
    }
    fclose(stream);
    return bytes;
}

static void release(struct output_file *file)
{
    free(file->path);
    free(file->temporary);
    *file = (struct output_file){0};
}

/* Unlike mkstemp, this leaves the new file's permissions to the umask. */
static FILE *open_temporary(struct output_file *file)
{
    uint32_t suffix = 0;
    if (getentropy(&suffix, sizeof suffix) != 0)
        return NULL;
    if (asprintf(&file->temporary, "%s.%08" PRIx32 ".tmp", file->path, suffix) < 0) {
        file->temporary = NULL;
        return NULL;
    }
    return fopen(file->temporary, "wbxe");
}

bool output_open(struct output_file *file, const char *path, struct diag *diag)
{
    if (!*path)
        return diag_fail(diag, DIAG_BAD_INPUT, "the name of the file to write is empty");
    *file = (struct output_file){.path = strdup(path)};
    if (!file->path)
        return diag_no_memory(diag);
    /* lstat, because a rename would replace a symbolic link instead of the file that it names. */
    struct stat status;
    bool in_place = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    file->stream = in_place ? fopen(path, "wbe") : open_temporary(file);
    if (file->stream)
        return true;
    fail_with_errno(path, "write", diag);
    release(file);
    return false;
}

bool output_commit(struct output_file *file, struct diag *diag)
{
    bool written = !ferror(file->stream);
    written &= fclose(file->stream) == 0;
    written = written && (!file->temporary || rename(file->temporary, file->path) == 0);
    if (!written) {
        fail_with_errno(file->path, "write", diag);
        if (file->temporary)
            unlink(file->temporary);
    }
    release(file);
    return written;
}

void output_discard(struct output_file *file)
{
    fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    release(file);
}
