/* request.h: a command line in nvcc's style, and the same flags as each of the two compilers takes them.
 * Everything lives in the request's arena, so these functions are called inside arena_run. */
#ifndef FRONTEND_COMPILE_REQUEST_H
#define FRONTEND_COMPILE_REQUEST_H

#include "frontend/compile/words.h"

enum goal { GOAL_PROGRAM, GOAL_OBJECT, GOAL_PTX, GOAL_DEVICE_LINK, GOAL_VERSION };
enum language { LANGUAGE_UNKNOWN, LANGUAGE_CUDA, LANGUAGE_CXX, LANGUAGE_C, LANGUAGE_BINARY };

/* The runs of clang that a flag is for. */
enum pass { PASS_DEVICE, PASS_HOST, PASS_LINK, PASS_COUNT };

struct request {
    struct arena *arena;
    enum goal goal;
    enum language language; /* from -x, for every source */
    uint32_t arch;          /* 80 for sm_80; 0 if none was named */
    bool arch_is_specific;  /* as sm_90a is */
    bool wants_clang, is_verbose, is_relocatable, debugs_device, writes_rule;
    const char *output, *standard, *rule_path, *rule_target; /* or NULL */
    const char *foreign_flag;                                /* the first that only nvcc knows, or NULL */
    struct words inputs, include_folders, library_folders, libraries;
    struct words clang_flags[PASS_COUNT];
    struct words nvcc_flags;     /* those that every step gets */
    struct words nvcc_arguments; /* all, in order, but for the architecture and the kind of runtime */
};

/* Adds to a request that starts zeroed but for its arena. `arguments` ends with NULL. */
void request_read(struct request *request, const char *const *arguments);
enum language request_language(const struct request *request, const char *path);

/* The architecture to compile for, such as "sm_80". */
const char *request_target(const struct request *request);

#endif
