/* build.h: carries out a request, through the cache. What compilers say goes to stderr.
 * Called inside arena_run on the request's arena, which is where failures land and where the returned paths live. */
#ifndef FRONTEND_COMPILE_BUILD_H
#define FRONTEND_COMPILE_BUILD_H

#include "frontend/compile/request.h"

struct build {
    struct request request;
    const char *header_folder, *library_folder; /* our own */
    bool hides_warnings;
    /* Set by build_begin. */
    const struct route *route;
    const char *compiler;
};

/* Chooses the compiler, once the request has been read. */
void build_begin(struct build *build);

/* Compiles one source, to PTX if that is the goal and otherwise to an object. Gives the file in the cache. */
const char *build_source(const struct build *build, const char *source);

/* Compiles and links all the inputs. Gives the program in the cache, which is named after the first. */
const char *build_program(const struct build *build);

/* Writes the files that nvcc would. */
void build_outputs(const struct build *build);

/* The command that leaves everything to the compiler, for a request that is none of our business; else no words. */
struct words build_handover(const struct build *build);

#endif
