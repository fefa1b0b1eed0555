/* file.h: whole files in, and files out that appear only once they are complete. */
#ifndef SIM_FILE_H
#define SIM_FILE_H

#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

#include "isa/diag.h"

/* Returns the bytes with a NUL after them, for the caller to free. Refuses a file of more than `limit` bytes. */
char *file_read(const char *path, size_t limit, size_t *size, struct diag *diag);

/* For files of lines that people type. Takes out a byte order mark, ends every line with \n alone, makes no-break
 * spaces plain, and refuses NULs. */
char *file_read_lines(const char *path, size_t limit, struct diag *diag);

struct output_file {
    FILE *stream;
    char *path;
    char *destination; /* where the path's links lead */
    char *temporary;   /* a name beside that; NULL if the file is written in place */
    bool has_name;     /* it gets one as late as possible, so that a kill leaves nothing behind */
};

/* Writing goes to a temporary file, which output_commit puts in the place of the one that the path leads to. After
 * output_open succeeds, call exactly one of output_commit and output_discard. A device, a pipe or a descriptor, such as
 * /dev/stdout, is appended to in place. */
bool output_open(struct output_file *file, const char *path, struct diag *diag);
bool output_commit(struct output_file *file, struct diag *diag);
void output_discard(struct output_file *file);

/* In place of an earlier file's permissions, which are otherwise kept. */
void output_set_permissions(struct output_file *file, mode_t mode);

#endif
