/* steps.h: what compiling and linking share. Private to the compiler. */
#ifndef FRONTEND_OPENCL_COMPILER_STEPS_H
#define FRONTEND_OPENCL_COMPILER_STEPS_H

#include "frontend/compile/digest.h"
#include "frontend/opencl/compiler/compiler.h"

#define FAIL(job, ...) arena_fail((job)->arena, DIAG_BAD_INPUT, (struct location){0}, __VA_ARGS__)

/* One entry of the cache. */
struct step {
    struct opencl_job *job;
    const char *product;
    void (*make)(struct step *step);
    const void *input;
    const char *folder; /* for `make` to fill */
};

/* Makes the entry unless it is there, adds what the compiler said then to the log, and returns the product's path. */
const char *step_take(struct step *step, struct digest key, const char *const *searched);
const char *step_path(const struct step *step, const char *name);

/* A key that changes with the compiler, and with our use of it. */
struct digest step_key(void);

/* Runs clang for PTX with these arguments. */
void step_run_clang(const struct step *step, const struct words *arguments);

/* Takes every line that starts so out of the text, which it returns. */
char *drop_lines(char *text, const char *start);

/* ir.c. Adds the kernels that an object defines to an array. */
void ir_describe_kernels(struct arena *arena, const char *object, json_t *kernels);

/* Returns the object with what the PTX back end would get wrong put right. */
const char *ir_adapt(struct arena *arena, const char *object);

#endif
