"""Runs random kernels on both engines of libsimtlab, and fails at the first whose memory, counts or error differ.

python3 tests/jit/compare.py build/.libs/libsimtlab.so FIRST_SEED COUNT
"""

import collections
import ctypes
import random
import sys

import random_kernels

FUNCTIONAL, THREADS, MAX_INSTRUCTIONS, ENGINE = 0, 1, 3, 5
INTERPRETER, JIT = 1, 2
OUTCOMES = ["finished", "faulted"]
BLOCKS = 3


class Dim3(ctypes.Structure):
    _fields_ = [(axis, ctypes.c_uint32) for axis in "xyz"]


def run(library, seed, engine):
    ptx, block = random_kernels.kernel(seed)
    data = ctypes.create_string_buffer(random.Random(seed).randbytes(random_kernels.BUFFER_BYTES))
    size = ctypes.c_size_t(random_kernels.BUFFER_BYTES)
    gpu, module, address = ctypes.c_void_p(library.simtlab_create()), ctypes.c_void_p(), ctypes.c_uint64()

    def call(name, *arguments, worst=0):
        status = getattr(library, f"simtlab_{name}")(gpu, *arguments)
        assert status <= worst, f"seed {seed}: {library.simtlab_error(gpu).decode()}"
        return status

    call("configure", b"gcn" if seed % 4 == 0 else b"h100")
    for option, value in {FUNCTIONAL: 1, THREADS: 1, MAX_INSTRUCTIONS: 10**6, ENGINE: engine}.items():
        call("set_option", option, ctypes.c_uint64(value))
    call("load", b"k.ptx", ptx.encode(), ctypes.c_size_t(len(ptx)), ctypes.byref(module))
    call("alloc", b"buffer", size, ctypes.byref(address))
    call("write", address, data, size)
    arguments = (ctypes.c_void_p * 1)(ctypes.addressof(address))
    status = call("launch", module, b"k", Dim3(BLOCKS, 1, 1), Dim3(*block), 0, arguments, ctypes.c_size_t(1), worst=1)
    outcome = {"status": status, "error": library.simtlab_error(gpu) if status else None}
    for name in ["warp_instructions", "thread_instructions"]:
        count = ctypes.c_uint64()
        call("counter", name.encode(), ctypes.byref(count))
        outcome[name] = count.value
    call("read", data, address, size)
    library.simtlab_destroy(gpu)
    return {**outcome, "memory": data.raw}


def main(path, first, count):
    library = ctypes.CDLL(path)
    library.simtlab_create.restype, library.simtlab_error.restype = ctypes.c_void_p, ctypes.c_char_p
    outcomes = collections.Counter()
    for seed in range(int(first), int(first) + int(count)):
        expected, got = run(library, seed, INTERPRETER), run(library, seed, JIT)
        if differing := [name for name in expected if expected[name] != got[name]]:
            sys.exit(f"seed {seed}: the engines differ in {', '.join(differing)}")
        outcomes[OUTCOMES[expected["status"]]] += 1
    print(*(f"{outcomes[name]} {name}" for name in OUTCOMES), sep=", ")


if __name__ == "__main__":
    main(*sys.argv[1:])
