/* bench.h: the six benchmarks' inputs, launch shapes and checks, shared by the simtlab and OpenCL hosts.
 * Every kernel takes the size and then its buffers, and every buffer holds 4-byte words. */
#ifndef PROGRAMS_BENCH_BENCH_H
#define PROGRAMS_BENCH_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WORD_BYTES = 4, MAX_BUFFERS = 3, EXIT_MISMATCH = 1, EXIT_ERROR = 2 };

struct host_buffer {
    void *words;
    size_t count;
};

struct problem {
    const char *name;
    int32_t size;
    uint32_t dimensions;         /* 1 or 2 */
    uint32_t blocks, block_side; /* along each of them */
    uint32_t buffer_count;
    struct host_buffer buffers[MAX_BUFFERS]; /* the last is the output */
    bool (*check)(const struct problem *problem);
};

/* Ends the program with EXIT_ERROR and this message. */
_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct problem problem_create(const char *name, const char *size);

/* Checks the output, prints the line's last fields, frees the buffers and returns the exit status. */
int problem_finish(struct problem *problem, double seconds);

/* The text of NAME.EXTENSION in a folder, for the caller to free. */
char *problem_read_kernel(const struct problem *problem, const char *folder, const char *extension);

double seconds_now(void);

#endif
