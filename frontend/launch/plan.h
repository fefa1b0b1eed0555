/* plan.h: a launch description, read and checked as far as it can be without a device: the PTX text, the buffers and
 * the launches. One plan can be run on many configs; job.h binds it to each. */
#ifndef FRONTEND_LAUNCH_PLAN_H
#define FRONTEND_LAUNCH_PLAN_H

#include "frontend/launch/buffer.h"

enum { LAUNCH_FORMAT = 1 };

struct planned_launch {
    const struct node *node;
    const struct node *kernel; /* NULL: the module's only kernel */
    const struct node *args;   /* NULL: none */
    struct dim3 grid, block;   /* the block is all 0 if it was left to the kernel's .reqntid */
    uint32_t shared_bytes;
    uint64_t repeat;
};

/* Turns source code into a PTX file, whose path it writes in PATH_MAX bytes. */
struct plan_compiler {
    bool (*to_ptx)(const void *context, const char *source, char *ptx_path, struct diag *diag);
    const void *context;
};

/* Starts zeroed but for its first two members, and needs plan_free even after a failure. */
struct plan {
    struct plan_compiler compiler;
    const char *other_program; /* in place of the one that the file names; or NULL */
    struct pool pool;
    struct document *document;
    const char *program_path, *ptx;
    size_t ptx_size;
    struct buffer *buffers; /* the variables come last */
    size_t buffer_count;
    struct planned_launch *launches;
    size_t launch_count;
};

bool plan_read_file(struct plan *plan, const char *path, struct diag *diag);

/* The tree has the keys of a launch file and must outlive the plan. Paths are relative to the file `base`. */
bool plan_read_tree(struct plan *plan, const struct node *root, const char *base, struct diag *diag);

/* Reads the PTX alone, compiling it first if the file is source code. */
bool plan_read_program(struct plan *plan, const char *path, struct diag *diag);

/* Whether the file's name marks it as PTX or source code, and not as a launch file. */
bool path_is_program(const char *path);

/* Asks for a buffer to be printed after the run. */
bool plan_print_buffer(struct plan *plan, const char *name, struct diag *diag);
void plan_free(struct plan *plan);

#endif
