/* A program that compiles at run time asks NVRTC or nvJitLink for machine code, and hands that to the driver.
 * It is given the PTX instead. Where that cannot be arranged, the driver says that the module has none. */
#include <stdio.h>
#include <string.h>

#include "frontend/cuda/redirect/patch.h"

enum { MAX_LINK_OPTIONS = 256 };

typedef int32_t creation(void **handle, uint32_t count, const char **options);
typedef int32_t retrieval(void *handle, void *answer);

/* Each of nvJitLink's calls has a twin with the release in its name, which stays as it is. */
static struct {
    creation *create;
    retrieval *ptx, *ptx_size, *cubin, *cubin_size;
} linker;

/* It can give PTX only when it optimises at link time. */
static int32_t create_linker(void **handle, uint32_t count, const char **options)
{
    const char *extended[MAX_LINK_OPTIONS + 1];
    for (uint32_t i = 0; count <= MAX_LINK_OPTIONS && i < count; i++) {
        if (strcmp(options[i], "-lto") == 0) {
            memcpy(extended, options, count * sizeof *options);
            extended[count] = "-ptx";
            return linker.create(handle, count + 1, extended);
        }
    }
    return linker.create(handle, count, options);
}

static bool has_ptx(void *handle)
{
    size_t size = 0;
    return linker.ptx_size(handle, &size) == 0 && size;
}

static int32_t get_code(void *handle, void *code)
{
    return (has_ptx(handle) ? linker.ptx : linker.cubin)(handle, code);
}

static int32_t get_code_size(void *handle, void *size)
{
    return (has_ptx(handle) ? linker.ptx_size : linker.cubin_size)(handle, size);
}

static void *twin_of(const struct loaded_file *file, const char *call)
{
    char name[64];
    void *code = NULL;
    for (uint32_t release = 12; !code && release <= 13; release++) {
        snprintf(name, sizeof name, "__nvJitLink%s_%u_0", call, release);
        code = function_named(file, name).code;
    }
    return code;
}

static void divert(const struct loaded_file *file, const char *name, void *target)
{
    struct file_function function = function_named(file, name);
    if (function.code && target)
        function_divert(function, target);
}

static void divert_linker(const struct loaded_file *file)
{
    linker.create = twin_of(file, "Create");
    linker.ptx = twin_of(file, "GetLinkedPtx");
    linker.ptx_size = twin_of(file, "GetLinkedPtxSize");
    linker.cubin = twin_of(file, "GetLinkedCubin");
    linker.cubin_size = twin_of(file, "GetLinkedCubinSize");
    if (!linker.create || !linker.ptx || !linker.ptx_size || !linker.cubin || !linker.cubin_size)
        return;
    divert(file, "nvJitLinkCreate", create_linker);
    divert(file, "nvJitLinkGetLinkedCubin", get_code);
    divert(file, "nvJitLinkGetLinkedCubinSize", get_code_size);
}

void make_compiler_give_ptx(const struct loaded_file *file)
{
    if (strstr(file->name, "libnvJitLink.so") && !linker.create)
        divert_linker(file);
    if (!strstr(file->name, "libnvrtc.so"))
        return;
    divert(file, "nvrtcGetCUBIN", function_named(file, "nvrtcGetPTX").code);
    divert(file, "nvrtcGetCUBINSize", function_named(file, "nvrtcGetPTXSize").code);
}
