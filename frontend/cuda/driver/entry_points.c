/* Finding a call by its name and the release that the caller was written for. */
#include <dlfcn.h>
#include <string.h>

#include "frontend/cuda/driver/driver.h"

enum { NEWEST_SUFFIX = 4, MAX_NAME = 128 };

/* The releases that brought _v2, _v3 and _v4, for calls that changed after CUDA 11.0. */
static const struct {
    const char *name;
    int32_t releases[NEWEST_SUFFIX - 1];
} changes[] = {
    {"cuCtxCreate", {3020, 11040, 12050}},
    {"cuCtxGetDevice", {13000}},
    {"cuCtxSynchronize", {13000}},
    {"cuGetProcAddress", {12000}},
    {"cuGraphAddDependencies", {12030}},
    {"cuGraphAddKernelNode", {12000}},
    {"cuGraphExecKernelNodeSetParams", {12000}},
    {"cuGraphExecUpdate", {12000}},
    {"cuGraphGetEdges", {12030}},
    {"cuGraphKernelNodeGetParams", {12000}},
    {"cuGraphKernelNodeSetParams", {12000}},
    {"cuGraphNodeGetDependencies", {12030}},
    {"cuGraphRemoveDependencies", {12030}},
    {"cuMemAdvise", {12020}},
    {"cuMemPrefetchAsync", {12020}},
    {"cuStreamGetCaptureInfo", {11030, 12030}},
    {"cuStreamGetCtx", {12050}},
};

static uint32_t newest_suffix(const char *name, int32_t release)
{
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        if (strcmp(changes[i].name, name) != 0)
            continue;
        uint32_t suffix = 1;
        while (suffix < NEWEST_SUFFIX && changes[i].releases[suffix - 1] && changes[i].releases[suffix - 1] <= release)
            suffix++;
        return suffix;
    }
    return NEWEST_SUFFIX;
}

static void *find_symbol(void *library, const char *name, int32_t release, bool per_thread)
{
    static const char *const twins[] = {"_ptsz", "_ptds", ""};
    void *function = NULL;
    for (uint32_t suffix = newest_suffix(name, release); !function && suffix; suffix--) {
        for (size_t twin = per_thread ? 0 : COUNT_OF(twins) - 1; !function && twin < COUNT_OF(twins); twin++) {
            char symbol[MAX_NAME];
            if (suffix > 1)
                snprintf(symbol, sizeof symbol, "%s_v%u%s", name, suffix, twins[twin]);
            else
                snprintf(symbol, sizeof symbol, "%s%s", name, twins[twin]);
            function = dlsym(library, symbol);
        }
    }
    return function;
}

CUresult cuGetProcAddress(const char *name, void **function, int32_t version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *status)
{
    Dl_info self;
    REQUIRE(name && function && flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, CUDA_ERROR_INVALID_VALUE);
    void *library = dladdr(changes, &self) ? dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    REQUIRE(library, CUDA_ERROR_UNKNOWN);
    bool is_call = strncmp(name, "cu", 2) == 0 && name[2] >= 'A' && name[2] <= 'Z';
    *function =
        is_call ? find_symbol(library, name, version, flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) : NULL;
    dlclose(library);
    if (status)
        *status = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return *function || status ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

/* The tables are undocumented, and only NVIDIA's own libraries ask for them. */
CUresult cuGetExportTable(const void **table, const CUuuid *id)
{
    static bool explained;
    (void)id;
    if (!__atomic_exchange_n(&explained, true, __ATOMIC_RELAXED))
        fputs("simtlab: warning: one of NVIDIA's closed libraries asked for cuGetExportTable, which is not supported, "
              "so its calls will fail.\n"
              "  If it is the static CUDA runtime, simtlab could not replace it, most likely because the program is "
              "stripped: link with '-cudart shared', or do not strip it.\n",
              stderr);
    (void)GIVE(table, NULL);
    return CUDA_ERROR_NOT_SUPPORTED;
}
