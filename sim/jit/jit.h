/* jit.h: compiles hot kernels to host code for functional mode. It changes speed and nothing else: results, faults,
 * counts and the order in which warps run are the interpreter's. No thread of its own outlasts a launch. */
#ifndef SIM_JIT_JIT_H
#define SIM_JIT_JIT_H

#include "sim/exec/run.h"

/* What is kept of one kernel between launches: a list, with one entry for each kind of block. NULL at first. */
struct translation;

/* As run_functionally for a whole grid that nobody observes. */
bool jit_run(struct translation **translations, struct run *run);
void jit_forget(struct translation *translations);

/* Fails with the reason if this build or the back end has no JIT. */
bool jit_is_available(enum vector_backend backend, struct diag *diag);

/* An ELF object with one function. In its line table, a line is a pc plus one. */
typedef bool jit_object_reader(void *context, const void *object, size_t size, struct diag *diag);

/* Compiles a kernel for a kind of block, only to show each piece of the code to `read`. */
bool jit_show(const struct code *code, struct dim3 block, uint32_t warp_size, enum vector_backend backend,
              jit_object_reader *read, void *context, struct diag *diag);

#endif
