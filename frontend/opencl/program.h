/* program.h: programs, their kernels, and running those over a range. */
#ifndef FRONTEND_OPENCL_PROGRAM_H
#define FRONTEND_OPENCL_PROGRAM_H

#include "frontend/opencl/command.h"
#include "frontend/opencl/compiler/compiler.h"

struct _cl_program { // NOLINT(bugprone-reserved-identifier)
    struct object object;
    char *source; /* NULL if it came from a binary or from linking */
    bool was_linked;
    bool names_arguments;    /* -cl-kernel-arg-info was given, to it or to one of its parts */
    uint32_t kernel_objects; /* while there are any, it cannot be built again */
    /* A build changes these, under the lock. */
    cl_build_status status;
    char *options, *log;
    enum binary_kind kind;
    char *binary;
    /* Of an executable that has been built; otherwise NULL */
    json_t *kernels;
    struct loaded_module *module;
};

enum argument_kind {
    ARGUMENT_VALUE,
    ARGUMENT_BUFFER,
    ARGUMENT_LOCAL,
    ARGUMENT_IMAGE,
    ARGUMENT_SAMPLER,
    ARGUMENT_PIPE,
    ARGUMENT_QUEUE
};

struct argument {
    const char *name, *type, *base_type, *space, *access, *qualifiers; /* the program's */
    enum argument_kind kind;
    bool is_set;
    uint64_t local_bytes;
    /* Not held, as the specification has it; the number shows whether it is still the same one. */
    struct object *object;
    uint64_t object_number;
};

struct _cl_kernel { // NOLINT(bugprone-reserved-identifier)
    struct object object;
    cl_program program; /* held */
    struct kernel *code;
    const char *attributes;
    bool is_uniform; /* its work-groups must divide the range */
    struct argument *arguments;
    char *params;
};

/* build.c. Frees what a build has loaded. */
void program_unload(cl_program program);

/* program.c. Without source or binary. */
cl_program program_create(cl_context context);

/* range.c */

/* local_size[0] is 0 if we are to choose. */
struct ndrange {
    uint32_t dimensions;
    uint64_t offset[3], global_size[3], local_size[3];
};

/* Gives a launch its grid, block and environment. The grid of an empty range has no volume. */
cl_int shape_launch(cl_context context, struct ndrange range, bool is_uniform, struct launch *launch);

/* children.c. Runs a launch, then all that it enqueues from the device. */
struct outcome run_with_children(cl_program program, const struct launch *launch);

#endif
