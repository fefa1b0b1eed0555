"""A small ctypes client of libcuda.so.1, for the programs that tests run under `simtlab run --`."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p

from harness import DATA

cuda = ctypes.CDLL("libcuda.so.1")
KERNELS = (DATA / "front-kernels.ptx").read_bytes()


def name_of(result):
    name = c_char_p()
    cuda.cuGetErrorName(result, byref(name))
    return name.value.decode()


def show(*results):
    print(*(name_of(result).replace("CUDA_", "").replace("ERROR_", "") for result in results), flush=True)


def must(result):
    if result:
        raise RuntimeError(name_of(result))


def start():
    device, context = c_int(), c_void_p()
    must(cuda.cuInit(0))
    must(cuda.cuDeviceGet(byref(device), 0))
    must(cuda.cuDevicePrimaryCtxRetain(byref(context), device))
    must(cuda.cuCtxSetCurrent(context))


def load(ptx=KERNELS):
    module = c_void_p()
    must(cuda.cuModuleLoadData(byref(module), ptx))
    return module


def function(name, module=None):
    handle = c_void_p()
    must(cuda.cuModuleGetFunction(byref(handle), module or load(), name.encode()))
    return handle


def upload_bytes(data):
    address, size = c_uint64(), c_size_t(len(data))
    must(cuda.cuMemAlloc_v2(byref(address), size))
    must(cuda.cuMemcpyHtoD_v2(address, data, size))
    return address


def download_bytes(address, size):
    data = ctypes.create_string_buffer(size)
    must(cuda.cuMemcpyDtoH_v2(data, address, c_size_t(size)))
    return data.raw


def upload(*words):
    return upload_bytes(bytes((c_uint32 * len(words))(*words)))


def download(address, count):
    return list(memoryview(download_bytes(address, 4 * count)).cast("I"))


def launch(kernel, *args, blocks=1, threads=1):
    pointers = (c_void_p * len(args))(*map(ctypes.addressof, args))
    return cuda.cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, None, pointers if args else None, None)
