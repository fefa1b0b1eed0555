/* source.h: the text of the files that a program's .file directives name, as lines that are safe to show.
 * A file that is missing, too large or not a regular file has no lines; only a lack of memory is an error. */
#ifndef SIM_REPORT_SOURCE_H
#define SIM_REPORT_SOURCE_H

#include "isa/program.h"

enum { MAX_SOURCE_BYTES = 4 << 20 };

struct source_text {
    uint32_t number;          /* in .file and .loc */
    const char *path;         /* as the PTX gives it; printable */
    LIST(const char *) lines; /* line 1 first; printable, and without their line ends */
};

/* All zero is an empty set. */
struct sources {
    struct arena arena;
    LIST(struct source_text) files;
};

/* Adds every file that the program's instructions come from. Nothing points into the program afterwards. */
bool sources_load(struct sources *sources, const struct program *program, struct diag *diag);

/* Adds one file, unless its number is known. It is looked for as written, then relative to the PTX file's folder,
 * then by its base name in that folder. */
bool sources_add(struct sources *sources, struct source_file file, const char *ptx_path, struct diag *diag);
void sources_free(struct sources *sources);

/* NULL if there is no such file, or no such line. */
const struct source_text *sources_file(const struct sources *sources, uint32_t number);
const char *sources_line(const struct sources *sources, struct source_line at);

/* What follows the last slash or, as the PTX may have been compiled on Windows, backslash. */
const char *base_name(const char *path);

/* A copy in valid UTF-8, with tabs as spaces, and U+FFFD for bad bytes, control characters and direction overrides. */
char *printable_text(struct arena *arena, struct text text);

#endif
