/* benchmarks.h: the rows of programs/microbenchmarks/list.def as a table, and the PTX of their kernels. */
#ifndef FRONTEND_CALIBRATE_BENCHMARKS_H
#define FRONTEND_CALIBRATE_BENCHMARKS_H

#include <stdbool.h>
#include <stdint.h>

/* What a result is. All but the first are in nanoseconds, between two events. */
enum method {
    MORE_STEPS,    /* cycles for each step of a thread, by the SM's clock */
    LONGER_KERNEL, /* for each further turn */
    MORE_BLOCKS,   /* for each further block on every SM */
    MORE_LAUNCHES, /* for each further launch that was already queued */
    MORE_CALLS,    /* the same when the GPU waits for the host */
    ONE_LAUNCH,    /* what a launch adds between two events */
    UPLOADS,       /* for each further copy of `a` bytes */
    DOWNLOADS,
};

/* What the caches hold when the kernel starts. From ADVANCING on, steps are numbered on through turns and launches. */
enum start {
    REPEATING, /* what the first turn touched, since every turn is the same; it fits well inside the L2 */
    ADVANCING,
    EVICTED, /* none of the memory */
    STORED,  /* its beginning, as all SMs' stores left it */
    ADDED,   /* the same after atomics */
};

enum texel { NO_TEXTURE, TEXEL_FLOAT, TEXEL_BYTES, TEXEL_FLOATS };

/* A row with no name begins a group, which has the name of its file. */
struct benchmark {
    const char *name, *kernel, *group;
    uint32_t least_capability;
    enum method method;
    enum start start;
    enum texel texel;
    uint32_t blocks_per_sm; /* 0 for one block in all */
    uint32_t threads, turns;
    uint32_t a, b, c;
    bool has_tile; /* the group's kernels get TILE_WORDS of shared memory */
    bool fills_sm; /* with its shared memory, so that an SM has one block at a time */
    bool filters, is_pageable;
};

/* Ends with a row that has neither a name nor a group. */
extern const struct benchmark benchmarks[];

const struct benchmark *benchmark_find(const char *name);
const struct benchmark *benchmark_group(const struct benchmark *benchmark);

/* Without the directives that open a module. */
const char *group_ptx(const struct benchmark *group);

static inline bool is_last_row(const struct benchmark *row)
{
    return !row->name && !row->group;
}

static inline const char *benchmark_unit(const struct benchmark *benchmark)
{
    return benchmark->method == MORE_STEPS ? "cycles" : "ns";
}

#endif
