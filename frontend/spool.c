#include "frontend/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SPOOL_VARIABLE "SIMTLAB_SPOOL"

FILE *spool_create(struct diag *diag)
{
    int descriptor = memfd_create("simtlab-launches", MFD_CLOEXEC);
    FILE *spool = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!spool) {
        diag_fail(diag, DIAG_NO_MEMORY, "cannot make a file for the program's launches: %s", strerror(errno));
        return NULL;
    }
    /* Named by path, because a program may close the descriptors that it inherits. */
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/fd/%d", (long)getpid(), descriptor);
    if (setenv(SPOOL_VARIABLE, path, 1) == 0)
        return spool;
    fclose(spool);
    diag_no_memory(diag);
    return NULL;
}

bool spool_was_used(FILE *spool)
{
    struct stat status;
    return fstat(fileno(spool), &status) == 0 && status.st_size > 0;
}

bool spool_replay(FILE *spool, const struct run_hooks *hooks, struct diag *diag)
{
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    while (ok && hooks->record && getline(&line, &capacity, spool) > 0) {
        if (line[0] == '\n')
            continue;
        json_t *record = json_loads(line, 0, NULL);
        ok = record ? hooks->record(hooks->context, record, diag)
                    : diag_fail(diag, DIAG_BAD_INPUT, "the program left a damaged record of a launch");
        json_decref(record);
    }
    free(line);
    return ok;
}

static bool append_line(const char *line, size_t size, struct diag *diag)
{
    const char *path = getenv(SPOOL_VARIABLE);
    if (!path)
        return true;
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    bool written = descriptor >= 0 && write(descriptor, line, size) == (ssize_t)size;
    if (!written)
        diag_fail(diag, DIAG_BAD_INPUT, "cannot reach the simtlab command that started this program: %s: %s", path,
                  strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return written;
}

bool spool_announce(struct diag *diag)
{
    return append_line("\n", 1, diag);
}

bool spool_append(const json_t *record, struct diag *diag)
{
    char *line = json_dumps(record, JSON_COMPACT);
    if (!line)
        return diag_no_memory(diag);
    size_t length = strlen(line);
    line[length] = '\n';
    bool written = append_line(line, length + 1, diag);
    free(line);
    return written;
}

bool spool_record(void *context, json_t *launch, struct diag *diag)
{
    (void)context;
    return spool_append(launch, diag);
}
