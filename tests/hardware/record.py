"""Runs the kernels of this folder through libcuda.so.1 and prints a digest of each one's output.

On a GPU it makes the recordings that the tests compare the simulator with:

    python3 tests/hardware/record.py forms > tests/hardware/h100-forms.txt
    python3 tests/hardware/record.py programs > tests/hardware/h100-programs.txt
    python3 tests/hardware/record.py statements > tests/hardware/h100-statements.txt
    python3 tests/hardware/record.py random > tests/hardware/h100-random.txt
    python3 tests/hardware/record.py random-debug > tests/hardware/h100-random-debug.txt

The last two also take the first seed and the number of programs.
"""

import array
import ctypes
import functools
import hashlib
import itertools
import random
import re
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
sys.path.insert(0, str(FOLDER.parent / "e2e"))

import driver_client as client  # noqa: E402
import forms  # noqa: E402
import random_programs  # noqa: E402
import statements  # noqa: E402


def run(kernel, data, output_bytes, blocks, threads):
    source, target = client.upload_bytes(data), client.upload_bytes(bytes(output_bytes))
    client.must(client.launch(kernel, source, target, blocks=blocks, threads=threads))
    client.must(client.cuda.cuCtxSynchronize())
    ctypes.CDLL(None).fflush(None)
    output = client.download_bytes(target, output_bytes)
    client.must(client.cuda.cuMemFree_v2(source))
    client.must(client.cuda.cuMemFree_v2(target))
    return output


def run_ptx(ptx, *arguments):
    module = client.load(ptx.encode())
    output = run(client.function("k", module), *arguments)
    client.must(client.cuda.cuModuleUnload(module))
    return output


def run_forms(step=1, threads=256):
    """With one thread to a block, a compiler can see that the operands are the same in all lanes."""
    for name, ptx, data in itertools.islice(forms.all_forms(), 0, None, step):
        if threads == 1:
            ptx = ptx.replace("%tid.x", "0").replace("%id, 256, %t", "%id, 1, %t")
        yield name, run_ptx(ptx, data, forms.THREADS * forms.SLOT, forms.THREADS // threads, threads)


def run_statements():
    for name, ptx, data in statements.all_statements():
        yield name, run_ptx(ptx, data, statements.OUTPUT_BYTES, 1, statements.THREADS)


def run_random(first=0, count=300, debug=False):
    for seed in range(first, first + count):
        yield (
            seed,
            run_ptx(*random_programs.program(seed, debug), random_programs.OUTPUT_BYTES, 1, random_programs.THREADS),
        )


def run_programs():
    rng = random.Random(1)
    data = array.array("I", (rng.getrandbits(32) for _ in range(3 * 96))).tobytes()
    for path in sorted(FOLDER.glob("*.ptx")):
        module = client.load(path.read_bytes())
        for name in re.findall(r"\.entry (\w+)", path.read_text()):
            yield f"{path.name} {name}", run(client.function(name, module), data, len(data), 3, 96)


if __name__ == "__main__":
    client.start()
    suites = {"forms": run_forms, "programs": run_programs, "statements": run_statements, "random": run_random}
    suites["random-debug"] = functools.partial(run_random, debug=True)
    for name, output in suites[sys.argv[1]](*map(int, sys.argv[2:])):
        print(name, hashlib.sha256(output).hexdigest()[:16], flush=True)
