/* What a program registers before main: its binaries, and the host addresses that stand for their kernels and
 * variables. A binary is loaded into a context when something in it is first used there. */
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "frontend/cuda/runtime/runtime.h"

enum symbol_kind { SYMBOL_KERNEL, SYMBOL_VARIABLE, SYMBOL_MANAGED };

struct symbol {
    const void *host; /* for managed memory, where the host keeps its pointer to it */
    enum symbol_kind kind;
    const char *name;
    struct binary *binary;
    struct symbol *next;
    unsigned long long context_id; /* in which `function` was found */
    CUfunction function;
};

struct instance {
    struct instance *next;
    unsigned long long context_id;
    CUmodule module;
    status failure;
};

/* What compilers put around a fat binary, or around bare PTX. */
struct wrapper {
    uint32_t magic, version;
    const void *image;
};

struct binary {
    const struct wrapper *wrapper; /* first, since compiled code takes the handle for a pointer to it */
    struct binary *next;
    struct symbol *symbols;
    struct instance *instances;
};

static struct {
    pthread_mutex_t lock;
    struct binary *binaries;
    void *symbols_by_host;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void unlock(pthread_mutex_t *const *lock)
{
    pthread_mutex_unlock(*lock);
}

#define LOCK_REGISTRY                                                        \
    pthread_mutex_t *held __attribute__((cleanup(unlock))) = &registry.lock; \
    pthread_mutex_lock(held)

static int compare_symbols(const void *first, const void *second)
{
    uintptr_t a = (uintptr_t)((const struct symbol *)first)->host, b = (uintptr_t)((const struct symbol *)second)->host;
    return (a > b) - (a < b);
}

static struct symbol *find_symbol(const void *host)
{
    struct symbol **found = tfind(&(struct symbol){.host = host}, &registry.symbols_by_host, compare_symbols);
    return found ? *found : NULL;
}

/* With -rdc=true the wrapper also lists the files to link, and NVIDIA's driver takes a wrapper only as a library. */
static status load_image(const struct wrapper *wrapper, CUmodule *module)
{
    CUlibrary library;
    if (wrapper->version == 1)
        return cuModuleLoadData(module, wrapper->image);
    TRY(cuLibraryLoadData(&library, wrapper, NULL, NULL, 0, NULL, NULL, 0));
    return cuLibraryGetModule(module, library);
}

static status load(const struct binary *binary, CUmodule *module)
{
    TRY(load_image(binary->wrapper, module));
    for (const struct symbol *symbol = binary->symbols; symbol; symbol = symbol->next)
        if (symbol->kind == SYMBOL_MANAGED)
            TRY(cuModuleGetGlobal((CUdeviceptr *)symbol->host, NULL, *module, symbol->name));
    return cudaSuccess;
}

/* A binary that cannot be loaded is not tried, or explained, again. */
static status find_module(struct binary *binary, CUmodule *module)
{
    unsigned long long context_id;
    TRY(cuCtxGetId(NULL, &context_id));
    struct instance *instance = binary->instances;
    while (instance && instance->context_id != context_id)
        instance = instance->next;
    if (!instance) {
        REQUIRE(instance = malloc(sizeof *instance), cudaErrorMemoryAllocation);
        *instance = (struct instance){.next = binary->instances, .context_id = context_id};
        instance->failure = load(binary, &instance->module);
        binary->instances = instance;
    }
    *module = instance->module;
    return instance->failure;
}

status find_function(const void *kernel, CUfunction *function)
{
    LOCK_REGISTRY;
    struct symbol *symbol = find_symbol(kernel);
    unsigned long long context_id;
    REQUIRE(kernel, cudaErrorInvalidDeviceFunction);
    REQUIRE(symbol && symbol->kind == SYMBOL_KERNEL, cudaErrorInvalidResourceHandle);
    TRY(cuCtxGetId(NULL, &context_id));
    if (!symbol->function || symbol->context_id != context_id) {
        CUmodule module;
        TRY(find_module(symbol->binary, &module));
        TRY(cuModuleGetFunction(&symbol->function, module, symbol->name));
        symbol->context_id = context_id;
    }
    *function = symbol->function;
    return cudaSuccess;
}

static struct symbol *search(bool (*matches)(const struct symbol *symbol, const void *wanted), const void *wanted)
{
    for (const struct binary *binary = registry.binaries; binary; binary = binary->next)
        for (struct symbol *symbol = binary->symbols; symbol; symbol = symbol->next)
            if (matches(symbol, wanted))
                return symbol;
    return NULL;
}

static bool is_managed_at(const struct symbol *symbol, const void *address)
{
    return symbol->kind == SYMBOL_MANAGED && address && *(void *const *)symbol->host == address;
}

static bool has_function(const struct symbol *symbol, const void *function)
{
    return symbol->function == function;
}

status find_variable(const void *host, CUdeviceptr *address, size_t *size)
{
    LOCK_REGISTRY;
    const struct symbol *symbol = find_symbol(host);
    CUmodule module;
    REQUIRE(symbol ? symbol->kind != SYMBOL_KERNEL : !!(symbol = search(is_managed_at, host)), cudaErrorInvalidSymbol);
    TRY(find_module(symbol->binary, &module));
    status result = cuModuleGetGlobal(address, size, module, symbol->name);
    return result == CUDA_ERROR_NOT_FOUND ? cudaErrorInvalidSymbol : result;
}

const void *kernel_of_function(CUfunction function)
{
    LOCK_REGISTRY;
    const struct symbol *symbol = search(has_function, function);
    return symbol ? symbol->host : NULL;
}

/* These calls cannot fail, so what there is no memory for is reported as unknown when it is used. A template's kernel
 * may be registered by several binaries, and the first is kept. */
static void add_symbol(struct binary *binary, enum symbol_kind kind, const void *host, const char *name)
{
    LOCK_REGISTRY;
    struct symbol *symbol = binary ? malloc(sizeof *symbol) : NULL;
    if (!symbol)
        return;
    *symbol = (struct symbol){host, kind, name, binary, .next = binary->symbols};
    binary->symbols = symbol;
    tsearch(symbol, &registry.symbols_by_host, compare_symbols);
}

/* Compilers pass some of these further arguments, which describe what the PTX says anyway. */
struct binary *register_binary(const void *wrapper) SIMTLAB_SYMBOL("__cudaRegisterFatBinary");
void end_binary(struct binary *binary) SIMTLAB_SYMBOL("__cudaRegisterFatBinaryEnd");
void unregister_binary(struct binary *binary) SIMTLAB_SYMBOL("__cudaUnregisterFatBinary");
char start_binary(struct binary *binary) SIMTLAB_SYMBOL("__cudaInitModule");
#define REGISTRATION(symbol, kind)                                                                         \
    void register_##kind(struct binary *binary, const void *host, const char *, const char *name)          \
        SIMTLAB_SYMBOL(symbol);                                                                            \
    void register_##kind(struct binary *binary, const void *host, const char *same_name, const char *name) \
    {                                                                                                      \
        (void)same_name;                                                                                   \
        add_symbol(binary, SYMBOL_##kind, host, name);                                                     \
    }
REGISTRATION("__cudaRegisterFunction", KERNEL)
REGISTRATION("__cudaRegisterVar", VARIABLE)
REGISTRATION("__cudaRegisterManagedVar", MANAGED)

struct binary *register_binary(const void *wrapper)
{
    LOCK_REGISTRY;
    struct binary *binary = malloc(sizeof *binary);
    if (binary) {
        *binary = (struct binary){wrapper, .next = registry.binaries};
        registry.binaries = binary;
    }
    return binary;
}

/* Nothing is loaded before it is used, so the end of a binary's symbols needs no action. */
void end_binary(struct binary *binary)
{
    (void)binary;
}

/* Host code calls this before it touches a managed variable. */
char start_binary(struct binary *binary)
{
    CUmodule module;
    if (!binary || runtime_note(runtime_start()))
        return false;
    LOCK_REGISTRY;
    return !runtime_note(find_module(binary, &module));
}

/* Its modules stay with their contexts, since the program may be ending while a kernel still runs. */
void unregister_binary(struct binary *binary)
{
    LOCK_REGISTRY;
    struct binary **link = &registry.binaries;
    while (*link && *link != binary)
        link = &(*link)->next;
    if (!*link)
        return;
    *link = binary->next;
    for (struct symbol *symbol; (symbol = binary->symbols); free(symbol)) {
        binary->symbols = symbol->next;
        if (find_symbol(symbol->host) == symbol)
            tdelete(symbol, &registry.symbols_by_host, compare_symbols);
    }
    for (struct instance *instance; (instance = binary->instances); free(instance))
        binary->instances = instance->next;
    free(binary);
}
