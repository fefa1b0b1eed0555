/* registration.h: the host's side of a file that has __managed__ variables or relocatable device code.
 * Clang reaches a managed variable through a pointer only in its HIP dialect, so the host's pass over such a file is
 * run in that dialect. Its code then calls functions named __hip*, which are defined here on CUDA's runtime. */
#pragma GCC system_header
#undef __HIP__
#undef __HIPCC__
#define __CUDA__ 1

#include "../cuda_runtime.h"

#undef __managed__
#define __managed__ __attribute__((managed))

#define SIMTLAB_HOOK(Result, name, parameters)                          \
    __attribute__((used)) static Result name parameters __asm__(#name); \
    static Result name parameters
#define SIMTLAB_SAME_CALL(Result, name, parameters, ...) \
    extern "C" Result __cuda##name parameters;           \
    SIMTLAB_HOOK(Result, __hip##name, parameters)        \
    {                                                    \
        return __cuda##name(__VA_ARGS__);                \
    }
#define SIMTLAB_LAUNCH(name)                                                                                   \
    SIMTLAB_HOOK(cudaError_t, name,                                                                            \
                 (const void *kernel, dim3 grid, dim3 block, void **args, size_t shared, cudaStream_t stream)) \
    {                                                                                                          \
        return cudaLaunchKernel(kernel, grid, block, args, shared, stream);                                    \
    }

SIMTLAB_LAUNCH(hipLaunchKernel)
SIMTLAB_LAUNCH(hipLaunchKernel_spt)
SIMTLAB_SAME_CALL(int, PopCallConfiguration, (dim3 * grid, dim3 *block, size_t *shared, cudaStream_t *stream), grid,
                  block, shared, stream)
SIMTLAB_SAME_CALL(int, RegisterFunction,
                  (void *binary, void *host, const char *, const char *name, int, void *, void *, void *, void *,
                   void *),
                  binary, host, name, name, -1, nullptr, nullptr, nullptr, nullptr, nullptr)
SIMTLAB_SAME_CALL(void, RegisterVar,
                  (void *binary, void *host, const char *, const char *name, int is_extern, size_t size,
                   int is_constant, int),
                  binary, host, name, name, is_extern, size, is_constant, 0)

extern "C" {
unsigned __hipPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0) __asm__("__cudaPushCallConfiguration");
void *__cudaRegisterFatBinary(const void *wrapper);
void __cudaUnregisterFatBinary(void *binary);
void __cudaRegisterManagedVar(void *binary, void **host, const char *, const char *name, int, size_t size, int, int);
}

namespace __simtlab
{
/* A fat binary with one entry, of plain PTX. */
static const struct {
    uint32_t __magic = 0xba55ed50;
    uint16_t __version = 1, __header_size = 16;
    uint64_t __entries_size = 64 + SIMTLAB_PTX_SIZE;
    uint16_t __kind = 1, __entry_version = 0x101;
    uint32_t __entry_header_size = 64;
    uint64_t __payload_size = SIMTLAB_PTX_SIZE, __unused[6] = {};
    char __text[SIMTLAB_PTX_SIZE] = {
#embed "device.ptx"
    };
} __code = {};

struct __wrapper {
    uint32_t __magic, __version;
    const void *__image, *__linked_images;
};

struct __binary {
    void *__handle;
    unsigned __users;
};

#ifdef __CUDACC_RDC__
/* The linker gathers every file's code in one section, and they share one binary. */
__attribute__((used, retain, section("simtlab_device_code"))) static const void *__listed = &__code;
extern "C" __attribute__((visibility("hidden"))) const void *__start_simtlab_device_code[],
    *__stop_simtlab_device_code[];
__attribute__((weak, visibility("hidden"))) __binary __own;

static __wrapper __wrap()
{
    size_t count = __stop_simtlab_device_code - __start_simtlab_device_code;
    static void *list = calloc(count + 1, sizeof(void *));
    return {0x466243b1, 2, &__code, memcpy(list, __start_simtlab_device_code, count * sizeof(void *))};
}
#else
static __binary __own;

static __wrapper __wrap()
{
    return {0x466243b1, 1, &__code, nullptr};
}
#endif

SIMTLAB_HOOK(void *, __hipRegisterFatBinary, (const void *))
{
    static const __wrapper wrapper = __wrap();
    if (__own.__users++ == 0)
        __own.__handle = __cudaRegisterFatBinary(&wrapper);
    return __own.__handle;
}

SIMTLAB_HOOK(void, __hipUnregisterFatBinary, (void *binary))
{
    if (--__own.__users == 0)
        __cudaUnregisterFatBinary(binary);
}

/* Nothing runs before the host's first access, so the pointer is fetched at once. `spare` is an address of its own. */
SIMTLAB_HOOK(void, __hipRegisterManagedVar,
             (void *binary, void **pointer, void *spare, const char *name, size_t size, unsigned))
{
    __cudaRegisterManagedVar(binary, pointer, name, name, 0, size, 0, 0);
    __cudaRegisterVar(binary, spare, name, name, 0, size, 0, 0);
    cudaGetSymbolAddress(pointer, (const void *)spare);
}
} // namespace __simtlab
