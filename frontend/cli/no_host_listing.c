#include "frontend/cli/host_listing.h"

bool list_host_code(const struct kernel *kernel, const struct host_target *target, FILE *stream, struct diag *diag)
{
    (void)kernel, (void)target, (void)stream;
    return diag_fail(diag, DIAG_UNSUPPORTED,
                     "this build cannot list host code, which needs x86-64, LLVM 19, capstone and libdw");
}
