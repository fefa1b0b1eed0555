/* translation.h: one kernel compiled for one geometry, a unit at a time. Private to sim/jit. */
#ifndef SIM_JIT_TRANSLATION_H
#define SIM_JIT_TRANSLATION_H

#include "sim/jit/jit.h"
#include "sim/jit/runtime.h"

enum translation_state { TRANSLATION_PARTIAL, TRANSLATION_READY, TRANSLATION_ABANDONED };

struct translation {
    struct translation *next;
    const struct code *code;
    struct geometry geometry;
    enum vector_backend backend;
    uint64_t interpreted_ns, compiled; /* in earlier launches; the latter counts warp instructions */
    uint64_t setbacks;                 /* shared between threads */
    bool is_claimed;                   /* by a launch's compiling thread */
    enum translation_state state;      /* shared between threads; what follows is read-only once it is ready */
    struct arena arena;
    const struct plan *plan;
    compiled_unit **units; /* by pc */
    uint32_t next_pc;      /* to compile */
    struct compiler *compiler;
};

/* compile.c. Compiles the next unit, and sets the state after the last or after a failure.
 * With a reader, the code goes to that and cannot be run. */
bool translate_more(struct translation *translation, jit_object_reader *read, void *context, struct diag *diag);
void translation_release(struct translation *translation);

/* run.c: for a translation that is ready, and for any other. */
warp_runner run_translated, run_untranslated;

#endif
