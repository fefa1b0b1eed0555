/* route.h: what the two ways to compile CUDA, through nvcc and through clang, have in common.
 * A route knows command lines; build.c knows files and the cache. All of it runs inside arena_run. */
#ifndef FRONTEND_COMPILE_ROUTE_H
#define FRONTEND_COMPILE_ROUTE_H

#include "frontend/compile/build.h"
#include "frontend/compile/digest.h"
#include "frontend/compile/files.h"

#define SOURCE_RULE "source.d"

/* One output to make. The step's other files go in its folder. */
struct step {
    const struct build *build;
    const char *folder, *output;
    const char *source, *rule_target; /* unless it links */
    struct words objects;             /* if it links */
    const char *messages;             /* what the compiler has said so far */
};

struct route {
    /* The compiler's path, or NULL if there is none. */
    const char *(*find)(struct arena *arena);
    /* Adds the other tools that the output depends on. */
    void (*identify)(struct arena *arena, struct digest *key);
    /* Makes an object or PTX, as the request's goal says, and leaves SOURCE_RULE and any other .d files. */
    void (*compile)(struct step *step);
    void (*link)(struct step *step);
    /* The command for a request with flags that we do not know. NULL if the compiler would not know them either. */
    struct words (*hand_over)(const struct build *build);
};

extern const struct route nvcc_route, clang_route;

/* Runs a tool. If it fails, so does the step, with its words on stderr. */
void step_run(struct step *step, const struct words *command);

/* The path of a file in the step's folder. */
const char *step_file(const struct step *step, const char *name);

/* Adds -l for each library that the request names, but for those of the CUDA toolkit that we provide. */
void step_add_libraries(const struct step *step, struct words *command);

/* The linker's own words for our libraries, so that the program finds them even when it is started by itself. */
struct words runtime_linker_words(const struct build *build, bool links_runtime);

/* The first program of that name on the PATH, or NULL. */
const char *find_on_path(struct arena *arena, const char *name);

#endif
