/* In place of the JIT, in a build without LLVM. */
#include "sim/jit/jit.h"

bool jit_is_available(enum vector_backend backend, struct diag *diag)
{
    (void)backend;
    return diag_fail(diag, DIAG_UNSUPPORTED,
                     "this build has no JIT, which needs x86-64 and LLVM 19: install llvm-19-dev and configure again");
}

bool jit_run(struct translation **translations, struct run *run)
{
    (void)translations;
    return run->options->engine == EXECUTOR_JIT ? jit_is_available(BACKEND_BEST, run->diag)
                                                : run_functionally(run, NULL);
}

void jit_forget(struct translation *translations)
{
    (void)translations;
}

bool jit_show(const struct code *code, struct dim3 block, uint32_t warp_size, enum vector_backend backend,
              jit_object_reader *read, void *context, struct diag *diag)
{
    (void)code, (void)block, (void)warp_size, (void)read, (void)context;
    return jit_is_available(backend, diag);
}
