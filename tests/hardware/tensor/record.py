"""Runs matrix and asynchronous instructions through libcuda.so.1 and prints a digest of each kernel's output.

On a GPU it makes the recordings that the tests compare the simulator with:

    for suite in forms forms-long async producers; do python3 record.py $suite > h100-$suite.txt; done

async.ptx comes from `nvcc -ptx -arch=sm_90 async.cu`, and producers/ from Triton 3.6.0 and numba-cuda 0.30.4.
"""

import ctypes
import hashlib
import random
import re
import struct
import sys
from ctypes import c_uint32, c_uint64, c_void_p
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
sys.path.insert(0, str(FOLDER.parents[1] / "e2e"))

import driver_client as client  # noqa: E402
import matrix_forms  # noqa: E402


def run(kernel, inputs, output_bytes, grid, block, arguments=lambda *buffers: buffers, shared_bytes=0):
    """`arguments` makes the kernel's own from the buffers, of which the output is the last."""
    buffers = [client.upload_bytes(data) for data in [*inputs, bytes(output_bytes)]]
    values = arguments(*buffers)
    pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
    client.must(client.cuda.cuLaunchKernel(kernel, *grid, 1, *block, 1, shared_bytes, None, pointers, None))
    client.must(client.cuda.cuCtxSynchronize())
    output = client.download_bytes(buffers[-1], output_bytes)
    for buffer in buffers:
        client.must(client.cuda.cuMemFree_v2(buffer))
    return output


def run_form(form):
    module = client.load(form.ptx.encode())
    output = run(client.function("k", module), [form.data], form.output_bytes, (form.blocks, 1), (form.threads, 1))
    client.must(client.cuda.cuModuleUnload(module))
    return form.name, output


def run_async():
    text = (FOLDER / "async.ptx").read_text()
    module, data = client.load(text.encode()), random.Random(1).randbytes(3 * 96 * 64)
    for name in re.findall(r"\.entry (\w+)", text):
        yield name, run(client.function(name, module), [data], len(data), (3, 1), (96, 1))


def floats(rng, code, count):
    return struct.pack(f"<{count}{code}", *(8 * rng.random() - 4 for _ in range(count)))


def triton_arguments(*sizes):
    """Triton adds two pointers to scratch memory, which these kernels do not use."""
    return lambda *buffers: [*buffers, *map(c_uint32, sizes), c_uint64(), c_uint64()]


def run_matmul(kernel, rng):
    m, n, k = 128, 192, 224
    inputs = [floats(rng, "e", m * k), floats(rng, "e", k * n)]
    return run(kernel, inputs, 2 * m * n, (n // 64, m // 64), (128, 1), triton_arguments(n, k), 24576)


def run_softmax(kernel, rng):
    rows, n = 24, 784
    return run(kernel, [floats(rng, "f", rows * n)], 4 * rows * n, (rows, 1), (128, 1), triton_arguments(n), 64)


def run_vector_add(kernel, rng):
    n = 5008
    return run(kernel, [floats(rng, "f", n), floats(rng, "f", n)], 4 * n, (5, 1), (128, 1), triton_arguments(n))


def run_relax(kernel, rng):
    rows, n = 45, 70

    def as_arrays(*buffers):
        fields = [[0, 0, rows * n, 4, buffer.value, rows, n, 4 * n, 4] for buffer in buffers]
        return [c_uint64(field) for array in fields for field in array]

    return run(kernel, [floats(rng, "f", rows * n)], 4 * rows * n, (5, 3), (16, 16), as_arrays)


def run_producers():
    runners = {"matmul": run_matmul, "softmax": run_softmax, "vector": run_vector_add, "relax": run_relax}
    for path in sorted((FOLDER / "producers").glob("*.ptx")):
        kernel = client.function(re.search(r"\.entry (\w+)", path.read_text())[1], client.load(path.read_bytes()))
        yield path.name, runners[path.name.split("_")[1]](kernel, random.Random(1))


SUITES = {
    "forms": lambda: map(run_form, matrix_forms.all_forms(1)),
    "forms-long": lambda: map(run_form, matrix_forms.all_forms(40)),
    "async": run_async,
    "producers": run_producers,
}

if __name__ == "__main__":
    client.start()
    for name, output in SUITES[sys.argv[1]]():
        print(name, hashlib.sha256(output).hexdigest()[:16], flush=True)
