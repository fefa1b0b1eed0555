#include "sim/jit/llvm.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct llvm_api llvm;

static struct {
    pthread_mutex_t lock;
    bool is_tried, is_closed;
    char failure[256];
} library = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* A launch may still be running when a program ends and LLVM's static destructors run. */
static void close_library(void *unused)
{
    (void)unused;
    __atomic_store_n(&library.is_closed, true, __ATOMIC_RELAXED);
    pthread_mutex_lock(&library.lock);
    pthread_mutex_unlock(&library.lock);
}

static void close_at_exit(void)
{
    close_library(NULL);
}

/* The thread that was in LLVM does not come along. */
static void reset_in_child(void)
{
    library.is_closed |= pthread_mutex_trylock(&library.lock) != 0;
    library.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

/* glibc's hook for C++ thread_local. Unlike atexit, it is sure to run before whatever LLVM registers later. */
int call_at_thread_exit(void (*function)(void *), void *argument, void *in_module) __asm__("__cxa_thread_atexit_impl");

static __attribute__((constructor)) void watch_process(void)
{
    pthread_atfork(NULL, NULL, reset_in_child);
    if (gettid() == getpid())
        call_at_thread_exit(close_library, NULL, &library);
}

static void *find(void *handle, const char *name)
{
    void *function = handle ? dlsym(handle, name) : NULL;
    if (!function && !*library.failure)
        snprintf(library.failure, sizeof library.failure, "%s", dlerror());
    return function;
}

static void load(void)
{
    void *handle = dlopen(LLVM_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    library.is_tried = true;
#define AS_LOOKUP(name) llvm.name = find(handle, "LLVM" #name);
    LLVM_FUNCTIONS(AS_LOOKUP)
    if (*library.failure)
        return;
    llvm.InitializeX86TargetInfo();
    llvm.InitializeX86Target();
    llvm.InitializeX86TargetMC();
    llvm.InitializeX86AsmPrinter();
    atexit(close_at_exit); /* for an exit from another thread */
}

bool llvm_enter(struct diag *diag)
{
    pthread_mutex_lock(&library.lock);
    bool is_closed = __atomic_load_n(&library.is_closed, __ATOMIC_RELAXED);
    if (!is_closed && !library.is_tried)
        load();
    if (!is_closed && !*library.failure)
        return true;
    llvm_leave();
    return is_closed ? diag_fail(diag, DIAG_INTERRUPTED, "the process is ending")
                     : diag_fail(diag, DIAG_UNSUPPORTED, "the JIT needs LLVM 19: %s", library.failure);
}

void llvm_leave(void)
{
    pthread_mutex_unlock(&library.lock);
}
