/* files.h: whole files to and from an arena, and so inside arena_run. */
#ifndef FRONTEND_COMPILE_FILES_H
#define FRONTEND_COMPILE_FILES_H

#include "isa/arena.h"

/* A NUL follows the bytes. */
char *read_into(struct arena *arena, const char *path, size_t *size);
void write_file(struct arena *arena, const char *path, const char *bytes, size_t size);

/* A program stays executable. */
void copy_file(struct arena *arena, const char *from, const char *to);

#endif
