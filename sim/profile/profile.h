/* profile.h: the launches of a run, summed by kernel, instruction and source line, from the records of recorder.h.
 * Holds its own copy of everything, and all its text is printable. */
#ifndef SIM_PROFILE_PROFILE_H
#define SIM_PROFILE_PROFILE_H

#include "sim/profile/listing.h"
#include "sim/profile/pattern.h"
#include "sim/report/metrics.h"

struct profiled_file {
    const char *path;
    enum file_kind kind;
};

struct profiled_instruction {
    const char *text;
    uint32_t line; /* an index into the kernel's lines */
    uint32_t ptx_line, access_bytes;
    enum op_kind kind;
    bool is_fp64, is_matrix;
    struct tally tally;
    struct pattern pattern;
    uint64_t most_executions; /* in one launch, which is the one that the pattern is from */
    bool pattern_is_stale;    /* the launch being read has more */
};

struct profiled_line {
    const struct profiled_file *file;
    uint32_t number;
    const char *text;
    LIST(const struct profiled_instruction *) code; /* empty for a line that is only context */
    struct tally tally;
};

struct kernel_profile {
    uint64_t id, launches, longest_cycles;
    bool shapes_differ;
    struct config config;        /* with the launch overhead of all the launches, so that it matches the sums */
    struct launch_result result; /* the sums, the longest launch's shape, and the last outcome other than success */
    struct metrics metrics;
    LIST(struct profiled_file) files;
    LIST(struct profiled_line) lines;
    LIST(struct profiled_instruction) code;
    struct tally in_code; /* the part of the sums that belongs to instructions */
};

/* Starts zeroed, but for the config. */
struct profile {
    struct config config;
    struct arena arena;
    LIST(struct kernel_profile *) kernels; /* in the order of their first launches */
    uint64_t cycles, untimed_launches;
};

/* Removes the "profile" member, which leaves the record as --stats shows it. */
bool profile_take(struct profile *profile, json_t *record, struct diag *diag);
void profile_free(struct profile *profile);

/* The scheduler cycles that a tally was charged with, and those of them in which nothing issued. */
uint64_t charged_cycles(const struct tally *tally);
uint64_t stalled_cycles(const struct tally *tally);

/* How many times a warp ran the line: the count of its most executed instruction. */
uint64_t line_executions(const struct profiled_line *line);

#endif
