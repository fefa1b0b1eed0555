/* The device and its settings. */
#include <string.h>

#include "frontend/cuda/runtime/runtime.h"

static status get_attribute(int32_t *value, enum cudaDeviceAttr attribute, int32_t device)
{
    return cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, device);
}

static int32_t attribute_of(int32_t device, enum cudaDeviceAttr attribute)
{
    int32_t value = 0;
    get_attribute(&value, attribute, device);
    return value;
}

static status get_properties(struct cudaDeviceProp *properties, int32_t device)
{
    REQUIRE(properties, cudaErrorInvalidValue);
    memset(properties, 0, sizeof *properties);
    TRY(cuDeviceGetName(properties->name, sizeof properties->name, device));
    TRY(cuDeviceGetUuid(&properties->uuid, device));
#define CUDA_DROPPED(member, attribute) properties->member = attribute_of(device, cudaDevAttr##attribute);
#define CUDA_SINGLE(type, member, attribute) CUDA_DROPPED(member, attribute)
#define CUDA_PAIR(member, start, x, y) CUDA_DROPPED(member[0], start##x) CUDA_DROPPED(member[1], start##y)
#define CUDA_TRIPLE(member, start, x, y, z) CUDA_PAIR(member, start, x, y) CUDA_DROPPED(member[2], start##z)
#include "frontend/cuda/include/cuda_properties.def"
    return cuDeviceTotalMem(&properties->totalGlobalMem, device);
}

/* Programs are given the first device alone, also where the driver has more. */
static status give_number(int32_t *answer, int32_t number)
{
    REQUIRE(answer, cudaErrorInvalidValue);
    *answer = number;
    return cudaSuccess;
}

static status refuse_peer(int32_t peer)
{
    return peer ? cudaErrorInvalidDevice : cudaErrorPeerAccessUnsupported;
}

cudaError_t cudaRuntimeGetVersion(int32_t *version)
{
    return runtime_note(give_number(version, CUDART_VERSION));
}

cudaError_t cudaDriverGetVersion(int32_t *version)
{
    return runtime_note(cuDriverGetVersion(version));
}

// clang-format off
DEFINE_CALL(cudaGetDeviceCount, (int32_t *count), give_number(count, 1))
DEFINE_CALL(cudaGetDevice, (int32_t *device), give_number(device, 0))
DEFINE_CALL(cudaChooseDevice, (int32_t *device, const struct cudaDeviceProp *wanted),
            wanted ? give_number(device, 0) : cudaErrorInvalidValue)
DEFINE_CALL(cudaGetDeviceProperties, (struct cudaDeviceProp *properties, int32_t device),
            get_properties(properties, device))
DEFINE_CALL(cudaDeviceGetAttribute, (int32_t *value, enum cudaDeviceAttr attribute, int32_t device),
            get_attribute(value, attribute, device))
DEFINE_CALL(cudaDeviceGetPCIBusId, (char *id, int32_t length, int32_t device), cuDeviceGetPCIBusId(id, length, device))
DEFINE_CALL(cudaSetDeviceFlags, (uint32_t flags), cuDevicePrimaryCtxSetFlags(0, flags & ~CU_CTX_MAP_HOST))
DEFINE_CALL(cudaGetDeviceFlags, (uint32_t *flags), cuCtxGetFlags(flags))
DEFINE_CALL(cudaDeviceSynchronize, (void), cuCtxSynchronize())
DEFINE_CALL(cudaThreadSynchronize, (void), cuCtxSynchronize())
DEFINE_CALL(cudaDeviceSetLimit, (enum cudaLimit limit, size_t value), cuCtxSetLimit((CUlimit)limit, value))
DEFINE_CALL(cudaDeviceGetLimit, (size_t *value, enum cudaLimit limit), cuCtxGetLimit(value, (CUlimit)limit))
DEFINE_CALL(cudaDeviceSetCacheConfig, (enum cudaFuncCache preference), cuCtxSetCacheConfig((CUfunc_cache)preference))
DEFINE_CALL(cudaDeviceGetCacheConfig, (enum cudaFuncCache *preference), cuCtxGetCacheConfig((CUfunc_cache *)preference))
/* A preference that no driver has followed since Kepler. The config gives the banks' width. */
DEFINE_CALL(cudaDeviceSetSharedMemConfig, (enum cudaSharedMemConfig preference),
            (uint32_t)preference <= cudaSharedMemBankSizeEightByte ? cudaSuccess : cudaErrorInvalidValue)
DEFINE_CALL(cudaDeviceGetStreamPriorityRange, (int32_t *least, int32_t *greatest),
            cuCtxGetStreamPriorityRange(least, greatest))
DEFINE_CALL(cudaCtxResetPersistingL2Cache, (void), cuCtxResetPersistingL2Cache())
DEFINE_CALL(cudaDeviceCanAccessPeer, (int32_t *can, int32_t device, int32_t peer),
            cuDeviceCanAccessPeer(can, device, peer))
DEFINE_CALL(cudaDeviceEnablePeerAccess, (int32_t peer, uint32_t flags), flags ? cudaErrorInvalidValue : refuse_peer(peer))
DEFINE_CALL(cudaDeviceDisablePeerAccess, (int32_t peer), refuse_peer(peer))
DEFINE_CALL(cudaProfilerStart, (void), cuProfilerStart())
DEFINE_CALL(cudaProfilerStop, (void), cuProfilerStop())
// clang-format on
