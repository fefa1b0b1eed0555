/* compiler.h: OpenCL C to PTX, by clang, with every step kept in the cache. Knows no chip and no device.
 * Each kind of binary is text that starts with a line naming its kind and format. An object is LLVM IR, and a library
 * is objects in a row. An executable is PTX whose second line describes its kernels in JSON.
 * Everything here runs inside arena_run. */
#ifndef FRONTEND_OPENCL_COMPILER_COMPILER_H
#define FRONTEND_OPENCL_COMPILER_COMPILER_H

#include <jansson.h>

#include "frontend/compile/files.h"
#include "frontend/compile/words.h"

enum binary_kind { BINARY_NONE, BINARY_OBJECT, BINARY_LIBRARY, BINARY_EXECUTABLE, BINARY_KINDS };

/* The first line of each. */
extern const char *const binary_headings[BINARY_KINDS];

struct opencl_job {
    struct arena *arena;
    const char *log; /* what the compiler has said so far; starts as "" */
    /* From opencl_read_options */
    struct words flags, include_folders;
    bool unoptimised, makes_library, names_arguments;
};

/* Fails on one that OpenCL does not have for this step. Both lists end with NULL. */
void opencl_read_options(struct opencl_job *job, const char *const *options, bool compiles);

struct source_text {
    const char *name, *text;
};

/* Puts texts in files that last, since profiles and the debugger show them. Returns their folder. */
const char *opencl_keep_sources(struct opencl_job *job, const struct source_text *sources, uint32_t count);

/* Returns an object. */
const char *opencl_compile(struct opencl_job *job, const char *path);

/* Both take objects and libraries. The second returns the path of an executable. */
const char *opencl_make_library(struct opencl_job *job, const struct words *binaries);
const char *opencl_link(struct opencl_job *job, const struct words *binaries);

enum binary_kind binary_kind(const char *bytes, size_t size);

/* A new reference to the array of an executable's kernels; NULL if that is damaged. Needs no arena. */
json_t *executable_kernels(const char *executable);

#endif
