#include "sim/jit/llvm.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

struct llvm_api llvm;
static char load_failure[256];

static void *find(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;
    if (!function && !*load_failure)
        snprintf(load_failure, sizeof load_failure, "%s", dlerror());
    return function;
}

static void load(void)
{
    void *library = dlopen(LLVM_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
#define AS_LOOKUP(name) llvm.name = find(library, "LLVM" #name);
    LLVM_FUNCTIONS(AS_LOOKUP)
    if (*load_failure)
        return;
    llvm.InitializeX86TargetInfo();
    llvm.InitializeX86Target();
    llvm.InitializeX86TargetMC();
    llvm.InitializeX86AsmPrinter();
}

bool llvm_load(struct diag *diag)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return !*load_failure || diag_fail(diag, DIAG_UNSUPPORTED, "the JIT needs LLVM 19: %s", load_failure);
}
