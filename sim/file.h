/* file.h: whole files in, and files out that appear only once they are complete. */
#ifndef SIM_FILE_H
#define SIM_FILE_H

#include <stddef.h>
#include <stdio.h>

#include "isa/diag.h"

/* Returns the bytes with a NUL after them, for the caller to free. Refuses a file of more than `limit` bytes. */
char *file_read(const char *path, size_t limit, size_t *size, struct diag *diag);

struct output_file {
    FILE *stream;
    char *path, *temporary;
};

/* Writing goes to a temporary name, which output_commit renames. After output_open succeeds, call exactly one of
 * output_commit and output_discard. A path that is not a regular file, such as /dev/stdout, is written in place. */
bool output_open(struct output_file *file, const char *path, struct diag *diag);
bool output_commit(struct output_file *file, struct diag *diag);
void output_discard(struct output_file *file);

#endif
