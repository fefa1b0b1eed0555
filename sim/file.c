#include "sim/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "isa/bits.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum { FIRST_READ_BYTES = 16 << 10, MAX_LINKS = 40 };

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

static bool skip_prefix(const char **text, const char *prefix)
{
    bool is_there = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += is_there ? strlen(prefix) : 0;
    return is_there;
}

char *file_read_lines(const char *path, size_t limit, struct diag *diag)
{
    size_t size = 0;
    char *text = file_read(path, limit, &size, diag), *to = text;
    if (!text)
        return NULL;
    if (strlen(text) != size) {
        diag_fail_at(diag, DIAG_BAD_INPUT, (struct location){.file = path}, "this is not text; save it as UTF-8");
        free(text);
        return NULL;
    }
    for (const char *from = text; *from;) {
        if (skip_prefix(&from, "\r\n") || skip_prefix(&from, "\r"))
            *to++ = '\n';
        else if (skip_prefix(&from, NO_BREAK_SPACE))
            *to++ = ' ';
        else if (!skip_prefix(&from, BYTE_ORDER_MARK))
            *to++ = *from++;
    }
    *to = '\0';
    return text;
}

static void release(struct output_file *file)
{
    if (file->temporary && file->has_name)
        unlink(file->temporary);
    free(file->path);
    free(file->destination);
    free(file->temporary);
    *file = (struct output_file){0};
}

/* NULL if there is no memory. */
static char *beside(const char *path, const char *name)
{
    char *joined = NULL;
    int folder_length = *name == '/' ? 0 : (int)(basename(path) - path);
    return asprintf(&joined, "%.*s%s", folder_length, path, name) < 0 ? NULL : joined;
}

/* The links of /proc stand for open descriptors, whose files must not be replaced under them. */
static bool is_ordinary_link(const struct stat *status)
{
    struct stat proc;
    return S_ISLNK(status->st_mode) && (lstat("/proc/self", &proc) != 0 || proc.st_dev != status->st_dev);
}

/* A rename would replace a link instead of the file that it names. The mode is 0 if there is no such file yet. */
static bool find_destination(struct output_file *file, struct stat *status)
{
    file->destination = strdup(file->path);
    for (uint32_t links = 0; file->destination && links < MAX_LINKS; links++) {
        if (lstat(file->destination, status) != 0) {
            status->st_mode = 0;
            return errno == ENOENT;
        }
        if (!is_ordinary_link(status))
            return true;
        char name[PATH_MAX] = "", *link = file->destination;
        if (readlink(link, name, sizeof name - 1) < 0)
            return false;
        file->destination = beside(link, name);
        free(link);
    }
    errno = file->destination ? ELOOP : ENOMEM;
    return false;
}

/* Some file systems, such as NFS, have no files without names. Unlike mkstemp, both ways respect the umask. */
static FILE *open_temporary(struct output_file *file)
{
    uint32_t suffix = 0;
    if (getentropy(&suffix, sizeof suffix) != 0)
        return NULL;
    char name[NAME_MAX], *folder = beside(file->destination, ".");
    snprintf(name, sizeof name, "simtlab-%08" PRIx32 ".tmp", suffix);
    file->temporary = beside(file->destination, name);
    int descriptor = folder && file->temporary ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE) : -1;
    free(folder);
    if (descriptor < 0 && file->temporary) {
        descriptor = open(file->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
        file->has_name = descriptor >= 0;
    }
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!stream && descriptor >= 0)
        close(descriptor);
    return stream;
}

bool output_open(struct output_file *file, const char *path, struct diag *diag)
{
    if (!*path)
        return diag_fail(diag, DIAG_BAD_INPUT, "the name of the file to write is empty");
    *file = (struct output_file){.path = strdup(path)};
    if (!file->path)
        return diag_no_memory(diag);
    struct stat status = {0};
    if (find_destination(file, &status))
        file->stream = !status.st_mode || S_ISREG(status.st_mode) ? open_temporary(file) : fopen(path, "abe");
    if (!file->stream) {
        fail_with_errno(path, "write", diag);
        release(file);
        return false;
    }
    if (status.st_mode)
        output_set_permissions(file, status.st_mode);
    return true;
}

/* A file system without permissions refuses, which is no reason to lose the output. */
void output_set_permissions(struct output_file *file, mode_t mode)
{
    if (file->temporary)
        fchmod(fileno(file->stream), mode & ACCESSPERMS);
}

static bool give_name(struct output_file *file)
{
    char descriptor[sizeof "/proc/self/fd/2147483647"];
    snprintf(descriptor, sizeof descriptor, "/proc/self/fd/%d", fileno(file->stream));
    return file->has_name = linkat(AT_FDCWD, descriptor, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
}

bool output_commit(struct output_file *file, struct diag *diag)
{
    bool written =
        fflush(file->stream) == 0 && !ferror(file->stream) && (!file->temporary || file->has_name || give_name(file));
    written &= fclose(file->stream) == 0;
    written = written && (!file->temporary || rename(file->temporary, file->destination) == 0);
    if (written)
        file->has_name = false;
    else
        fail_with_errno(file->path, "write", diag);
    release(file);
    return written;
}

void output_discard(struct output_file *file)
{
    fclose(file->stream);
    release(file);
}
