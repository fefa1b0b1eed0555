/* listing.h: a kernel's code as a profile shows it: the source lines that it came from, a few around them, and each
 * PTX instruction under its line. It is JSON because it may have to leave the process that has the module.
 *
 *   {"files": [[PATH, FILE_KIND]...], "lines": [[FILE, NUMBER, TEXT]...],
 *    "code": [[LINE, PTX_LINE, TEXT, OP_KIND, IS_FP64, ACCESS_BYTES]...]}
 *
 * FILE and LINE are indexes. Lines are in order of file and number, and code in order of pc. All text is printable. */
#ifndef SIM_PROFILE_LISTING_H
#define SIM_PROFILE_LISTING_H

#include <jansson.h>

#include "sim/report/source.h"

enum file_kind {
    FILE_SOURCE,
    FILE_MISSING, /* named by the PTX but not found, so its lines have no text */
    FILE_PTX,     /* stands in for the source of instructions that have no line information */
};

/* Works inside arena_run. NULL if JSON runs out of memory. */
json_t *listing_json(struct arena *arena, const struct program *program, const struct sources *sources);

#endif
