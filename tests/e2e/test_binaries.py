"""Programs and modules as compilers make them. The tests of nvcc's own output need nvcc."""

import ctypes
import os
import re
import shutil
import struct
import sys
import unittest

from compiling import CompilingCase
from harness import BUILD, DATA, SOURCE, python_command

CUDA = SOURCE / "tests" / "cuda"
LIBRARIES = BUILD / "frontend" / "cuda" / ".libs"
KERNELS = (DATA / "front-kernels.ptx").read_bytes()
LOADER = f"""
import sys
sys.path.insert(0, {str(SOURCE / "tests" / "e2e")!r})
from driver_client import *
start()
for path in sys.argv[1:]:
    module, data = c_void_p(), upload(1)
    result = cuda.cuModuleLoad(byref(module), path.encode())
    if result:
        show(result)
    else:
        must(launch(function("increase", module), data, c_uint32(2)))
        print(download(data, 1), flush=True)
"""
LZ4, ZSTD = 0x2000, 0x8000


def compress(flag, text):
    room = ctypes.create_string_buffer(2 * len(text))
    if flag == LZ4:
        size = ctypes.CDLL("liblz4.so.1").LZ4_compress_default(text, room, len(text), len(room))
    else:
        size = ctypes.CDLL("libzstd.so.1").ZSTD_compress(room, len(room), text, len(text), 3)
    return room.raw[:size]


def entry(text, level=75, kind=1, flag=0):
    body = compress(flag, text) if flag else text
    padded = body + bytes(8 - len(body) % 8)
    header = struct.pack(
        "<HHIQIIHHIIIQQQ", kind, 257, 80, len(padded), len(body), 0, 0, 8, level, 0, 0, flag, 0, len(text)
    )
    return header + bytes(16) + padded


def fatbin(*entries):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(b"".join(entries))) + b"".join(entries)


class Modules(CompilingCase):
    def load(self, *images, config="h100"):
        paths = [self.write(f"image{i}", image) for i, image in enumerate(images)]
        return self.simtlab("run", "--quiet", "--config", config, "--", *python_command("-c", LOADER, *paths))

    def test_ptx_may_be_compressed(self):
        images = (fatbin(entry(b"\x7fELF", kind=2), entry(KERNELS, flag=flag)) for flag in (0, LZ4, ZSTD))
        self.assertEqual(self.load(*images).stdout, "[3]\n" * 3)

    def test_the_newest_ptx_that_the_chip_runs_is_taken_or_else_the_oldest(self):
        image = fatbin(entry(b"wrong", 120), entry(KERNELS, 80), entry(b"wrong", 75))
        self.assertEqual(self.load(image).stdout, "[3]\n")
        self.assertEqual(self.load(fatbin(entry(b"wrong", 90), entry(KERNELS, 75)), config="fermi").stdout, "[3]\n")

    def test_machine_code_alone_is_refused_with_the_flag(self):
        done = self.load(fatbin(entry(b"\x7fELF", kind=2)))
        self.assertEqual(done.stdout, "NO_BINARY_FOR_GPU\n")
        self.assertIn("code=compute_90", done.stderr)

    def test_damage_is_refused(self):
        whole = fatbin(entry(KERNELS, flag=ZSTD))
        damaged = (whole[:10], whole[:40], whole[:-9], whole[:96] + bytes(len(whole) - 96), fatbin(bytes(64)))
        self.assertEqual(self.load(*damaged).stdout, "INVALID_IMAGE\n" * len(damaged))

    def test_files_put_end_to_end_are_linked(self):
        start = b".version 7.0\n.target sm_75\n.address_size 64\n"
        caller = b""".extern .func (.reg .u32 y) scale (.reg .u32 x);
            .global .u32 own = 100;
            .visible .entry increase(.param .u64 p, .param .u32 n) {
                .reg .u32 a, b; .reg .u64 d;
                ld.param.u64 d, [p]; ld.param.u32 a, [n]; call (b), scale, (a);
                ld.global.u32 a, [own]; add.u32 b, a, b; st.global.u32 [d], b; }"""
        callee = b""".global .u32 own = 7;
            .visible .func (.reg .u32 y) scale (.reg .u32 x) { ld.global.u32 y, [own]; mul.lo.u32 y, x, y; }"""
        done = self.load(start + caller + start + callee, start + caller + (start + callee) * 2)
        self.assertEqual(done.stdout, "[114]\nINVALID_PTX\n")
        self.assertIn("'scale' is defined twice", done.stderr)


class Calls(CompilingCase):
    def test_an_unsupported_call_names_itself_once(self):
        script = """
from ctypes import CDLL
for library in "libcudart.so.12", "libcudart.so.13":
    runtime = CDLL(library)
    print(runtime.cudaGraphicsMapResources(), runtime.cudaGraphicsMapResources(), runtime.cudaGetLastError())
print(CDLL("libcuda.so.1").cuMulticastCreate())"""
        done = self.simtlab("run", "--", *python_command("-c", script))
        self.assertEqual(done.stdout, "801 801 801\n" * 2 + "801\n")
        self.assertEqual(done.stderr.count("cudaGraphicsMapResources is not supported"), 2)
        self.assertIn("cuMulticastCreate is not supported", done.stderr)

    def test_the_list_in_the_docs_is_current(self):
        listed = self.execute(*python_command(SOURCE / "scripts" / "list_calls.py", LIBRARIES)).stdout
        self.assertEqual(listed, (SOURCE / "docs" / "cuda-calls.md").read_text(), "run make cuda-calls")


@unittest.skipUnless(shutil.which("nvcc") and (LIBRARIES / "simtlab-redirect.so").exists(), "needs nvcc")
class StaticRuntime(CompilingCase):
    def nvcc(self, *args):
        self.execute("nvcc", *args, env={"LD_PRELOAD": os.environ.get("LD_PRELOAD", "")})

    def test_separate_compilation_and_launches_from_the_device(self):
        self.nvcc("-arch=compute_75", "-rdc=true", CUDA / "linked.cu", CUDA / "linked_part.cu", "-o", "linked")
        # The card lost the device's fill and copy, although the programming guide orders them.
        expected = (CUDA / "linked.h100.txt").read_text().replace("copied 0", "copied 1010101")
        for mode in ("--functional", "--config=kepler"):
            done = self.simtlab("run", mode, "--", "./linked")
            self.assertEqual(done.stdout, expected)
            # descend(3) launches 1 + 2 + 4 grids, and each of their threads and its own launches add_total.
            self.assertRegex(done.stderr, r"\n +15 .* add_total\n")

    def test_an_embedded_cubin_gives_its_registers_to_a_chip_that_would_run_it(self):
        self.write("k.cu", 'extern "C" __global__ void increase(int *p, int n) { *p = *p / n + n; }')
        self.nvcc("-arch=sm_90", "-ptx", "k.cu")
        # Without its optimiser the assembler needs more than any estimate would.
        flags = ["-arch=sm_90", "-Xptxas=-v,-O0", "-fatbin", "k.ptx", "-o", "k.fatbin"]
        used = re.search(r"Used (\d+) registers", self.execute("nvcc", *flags, env={"LD_PRELOAD": ""}).stderr)
        for level, is_taken in (("9.0", True), ("8.0", False)):
            options = ["--set", f"compute_capability={level}", "--set", "registers.min_per_thread=1"]
            self.simtlab("run", *options, "--stats", "stats.json", "--", *python_command("-c", LOADER, "k.fatbin"))
            self.assertEqual(self.read_stats()["launches"][0]["registers"] == int(used[1]), is_taken)

    def test_a_library_that_is_opened_later_and_a_stripped_one(self):
        self.write(
            "square.cu",
            """
            __global__ void kernel(int *p) { *p *= *p; }
            extern "C" int square(int n) {
                int *p;
                if (cudaMallocManaged(&p, 4)) return -1;
                *p = n;
                kernel<<<1, 1>>>(p);
                cudaStreamSynchronize(0);
                return *p;
            }
            """,
        )
        self.nvcc("-G", "--default-stream=per-thread", "-shared", "-Xcompiler=-fPIC", "square.cu", "-o", "square.so")
        command = (sys.executable, "-c", "import ctypes; print(ctypes.CDLL('./square.so').square(12))")
        self.assertEqual(self.simtlab("run", "--", *command).stdout, "144\n")
        self.execute("strip", "square.so")
        done = self.simtlab("run", "--", *command)
        self.assertEqual(done.stdout, "-1\n")
        self.assertIn("-cudart shared", done.stderr)


if __name__ == "__main__":
    unittest.main()
