/* targets.h: each parser that we wrote, as a function that gives it a file's bytes and then uses what it accepted.
 * They know nothing of libFuzzer. They run in the folder that seeds.py fills, and find their other files there. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stddef.h>

#include "sim/device/device.h"

/* Returns whether the input was accepted. */
typedef bool target_function(const uint8_t *bytes, size_t size, struct diag *diag);
target_function try_ptx, try_fatbin, try_config, try_launch, try_npy, try_trace, try_recording;

struct target {
    const char *name;
    target_function *function;
};

/* NULL if there is none. */
const struct target *target_named(const char *name);

/* Aborts if the input is refused without a message. */
bool target_try(const struct target *target, const uint8_t *bytes, size_t size, struct diag *diag);

/* For the targets themselves, which abort where a promise is broken or their own files are missing. */
#define REQUIRE(condition) ((condition) ? (void)0 : fail_requirement(#condition, __FILE__, __LINE__))
_Noreturn void fail_requirement(const char *condition, const char *file, int line);

/* Writes the bytes to a file in the current folder, and returns its name. */
const char *as_file(const char *name, const uint8_t *bytes, size_t size);
FILE *null_stream(void);

/* A built-in chip with so little memory that no input can fill the host's. */
const struct config *small_chip(bool has_64_lanes);

/* Prepares and lists each of the module's kernels, and runs a block of it for a few instructions. */
bool exercise_ptx(const struct config *config, bool functional, const char *ptx, size_t size, struct diag *diag);

#endif
