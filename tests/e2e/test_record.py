"""simtlab record and validate. Where a test records, simtlab's own driver or PoCL stands for the GPU.

The real recordings are from an H100 80GB HBM3 with driver 580.178.04:

    simtlab record -o tests/data/recording-format-1.rec tests/record/curve.yaml
    simtlab cc --clang -lineinfo tests/record/kernels.cu && simtlab record -o tests/record/kernels.h100.rec -- ./a.out
"""

import re
import shutil
import unittest
from pathlib import Path

from compiling import CompilingCase
from harness import BUILD, DATA, SOURCE, Case, python_command

SOURCES = SOURCE / "tests" / "record"
REAL = DATA / "recording-format-1.rec"
DRIVER = "--driver", BUILD / "frontend/cuda/.libs/libcuda.so.1"
OPENCL_PROGRAM = BUILD / "tests" / "record" / "objects"
POCL = Path("/etc/OpenCL/vendors/pocl.icd")
STORE = "    st.global.b32 [%y], %bits;"

CLIENT = f"""
import ctypes, sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
from driver_client import *
start()
kernel, x, y = function("curve", load(open("curve.ptx", "rb").read())), upload(*range(32)), upload(*[0] * 32)
for _ in range(int(sys.argv[1])):
    launch(kernel, x, y, c_int(32), threads=32)
exec(sys.argv[2])
"""


class CurveCase(Case):
    def setUp(self):
        super().setUp()
        for name in "curve.yaml", "curve.ptx", "kernels.cu":
            shutil.copy(SOURCES / name, self.folder)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        self.assertIn(old, text)
        self.write(name, text.replace(old, new, 1))

    def validate(self, *options, against=REAL, status=0):
        return self.simtlab("validate", "--against", against, *options, "curve.yaml", status=status).stderr


class AgainstTheH100(CurveCase):
    def plant(self, flip):
        """Flips bits of one element, in the first launch only."""
        plant = f"setp.eq.u32 %p, %i, 45; @%p xor.b32 %bits, %bits, {flip};"
        self.edit("curve.ptx", STORE, f"{plant}\n{STORE}")

    def test_the_same_bits(self):
        said = self.validate("--stats", "stats.json")
        self.assertIn("Recorded on NVIDIA H100 80GB HBM3, with libcuda.so.580.178.04", said)
        self.assertRegex(said, r"2 +[\d.]+ us +[\d.]+ us +[\d.]+ +curve")
        self.assertIn("2 launches: 2 identical", said)
        self.assertEqual(len(self.read_stats()["launches"]), 2)
        self.assertEqual(self.validate("--quiet", "--functional", "--shuffle", "5", "--config", "gcn"), "")

    def test_one_planted_bit(self):
        self.plant(1)
        said = self.validate(status=1)
        self.assertIn("launch 1, of curve, differs from the GPU in buffer 'y' (argument 2), element 45 (f32", said)
        real, simulated = (int(bits, 16) for bits in re.findall(r"\(0x(\w+)\)", said))
        self.assertEqual(real ^ simulated, 1)
        self.assertIn("1 ulp away\n  stored by block (1, 0, 0), thread (13, 0, 0)\n  at kernels.cu:18", said)
        self.assertIn("y[i] = __sinf", said)
        # The second launch reads y, and has been given the GPU's.
        self.assertIn("2 launches: 1 identical, 1 different\n", said)
        self.assertNotIn("inputs", said)

    def test_tolerances(self):
        self.plant(8)
        self.assertIn("1 within the tolerance", self.validate("--ulp", "8"))
        self.assertIn("8 ulp away", self.validate("--ulp", "7", status=1))
        self.validate("--relative", "1e-6")
        self.validate("--relative", "4e-7", status=1)
        self.assertIn("--relative needs a number", self.validate("--relative", "-1", status=2))

    def test_a_store_that_is_missing_or_extra(self):
        self.edit("curve.ptx", STORE, "    st.global.b32 [%x], %bits;")
        self.assertRegex(self.validate(status=1), r"buffer 'x' \(argument 1\), element 0 (.*\n){3}  stored by")
        self.edit("curve.ptx", "    st.global.b32 [%x], %bits;", "")
        self.assertIn("no simulated thread stored it", self.validate(status=1))

    def test_different_inputs(self):
        self.edit("curve.yaml", "z, 40", "z, 41")
        self.assertIn("the host gave different inputs: argument 3", self.validate(status=1))
        self.edit("curve.yaml", "random", "iota")
        self.assertIn("the host gave different inputs: buffer 'x'", self.validate(status=1))

    def test_float_atomics(self):
        self.edit("curve.ptx", STORE, "    red.global.add.f32 [%y], %in;")
        self.assertIn("the result depends on the order of atomics", self.validate(status=1))
        self.assertIn("2 different by the order of atomics", self.validate("--allow-atomic-order"))

    def test_a_fault(self):
        self.edit("curve.ptx", STORE, "    trap;")
        self.assertIn("1 launch: 1 stopped", self.validate(status=1))

    def test_another_program(self):
        launch = "  - {kernel: curve, grid: [2], block: [32], args: [y, z, 40]}\n"
        for old, new, cause in [
            ("grid: [2]", "grid: [3]", "has 96 threads along x, but had 64"),
            ("grid: [2], block: [32]", "grid: [1], block: [64]", "has blocks of 64 along x"),
            ("count: 64", "count: 65", "has 260 bytes, but had 256 there, in buffer 'x'"),
            (launch, "", "it has 2 launches and this run made 1"),
            (launch, 2 * launch, "launch 3, of curve, comes after its last one"),
        ]:
            shutil.copy(SOURCES / "curve.yaml", self.folder)
            self.edit("curve.yaml", old, new)
            said = self.validate(status=2)
            self.assertIn(cause, said)
            self.assertIn("another program", said)
        other = SOURCE / "programs/saxpy/launch.yaml"
        self.assert_refused(["validate", "--against", REAL, other], "of saxpy, was one of curve there")

    def test_broken_files(self):
        whole = REAL.read_bytes()
        last_frame = whole.rindex(b"\x28\xb5\x2f\xfd")
        cases = [(whole[:size], "truncated") for size in (0, 9, 20, 100, last_frame, len(whole) - 1)]
        for at in 20, 150, last_frame - 50, len(whole) - 1:
            cases.append((whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :], "damaged"))
        cases += [(whole.replace(b"ing 1", b"ing 2", 1), "not version 1"), (b"program: x\n", "not a recording")]
        for contents, cause in cases:
            self.write("bad.rec", contents)
            self.assertRegex(self.validate(against="bad.rec", status=2), f"^bad.rec: error: .*{cause}")
        self.assertIn("regular file", self.validate(against=".", status=2))
        self.assertIn("No such file", self.validate(against="none.rec", status=2))


class Recording(CurveCase):
    def client(self, launches, then="pass"):
        return "--", *python_command("-c", CLIENT, launches, then)

    def test_a_launch_file(self):
        printed = self.simtlab("record", *DRIVER, "-o", "run.rec", "--print", "z", "curve.yaml").stdout
        self.assertEqual(printed, self.simtlab("run", "--print", "z", "curve.yaml").stdout)
        self.assertIn("2 identical", self.validate(against="run.rec"))

    def test_both_at_once_from_flags(self):
        flags = "--block", "32", "--buffer", "x:type=f32,count=32,fill=iota", "--args", "x,x,32"
        self.assertIn("1 launch: 1 identical", self.simtlab("validate", *DRIVER, "curve.ptx", *flags).stderr)

    def test_a_program_and_its_status(self):
        self.simtlab("record", *DRIVER, "-o", "run.rec", *self.client(2, "exit(3)"), status=3)
        validate = "validate", "--against", "run.rec"
        self.assertIn("2 identical", self.simtlab(*validate, *self.client(2, "exit(3)")).stderr)
        self.assertIn("is 0, but was 3", self.simtlab(*validate, *self.client(2), status=1).stderr)
        self.assert_refused([*validate, *self.client(3)], "comes after its last one")

    def test_refusals_leave_no_file(self):
        record = "record", "-o", "run.rec"
        self.assert_refused([*record, *DRIVER, *self.client(1, "cuda.cuGraphLaunch(1, None)")], "cuGraphLaunch")
        self.assert_refused([*record, *DRIVER, "--", "true"], "launched no kernel")
        self.assert_refused([*record, "--driver", "libm.so.6", "curve.yaml"], "not a CUDA driver")
        self.assert_refused(["record", "curve.yaml"], "needs -o FILE")
        self.edit("curve.ptx", STORE, "    trap;")
        self.assert_refused([*record, *DRIVER, "curve.yaml"], "could not finish kernel curve")
        self.assertEqual(list(self.folder.glob("*run.rec*")), [])


@unittest.skipUnless((BUILD / "frontend/cublas/libcublas.so.13").exists(), "needs clang")
class Compiled(CompilingCase):
    def test_pointers_variables_and_atomics(self):
        self.simtlab("cc", "--clang", "-lineinfo", SOURCES / "kernels.cu")
        against = "validate", "--functional", "--against", SOURCES / "kernels.h100.rec"
        said = self.simtlab(*against, "--", "./a.out", status=1).stderr
        self.assertRegex(said, r"may depend on the order of atomics.*\n.*kernels.cu:36")
        self.assertIn("was not compared: malloc heap", said)
        self.assertIn("5 launches: 4 identical, 1 different\n", said)
        self.simtlab(*against, "--allow-atomic-order", "--", "./a.out")
        said = self.simtlab(*against, "--allow-atomic-order", "--", "./a.out", "2", status=1).stderr
        self.assertIn("3 identical, 1 different by the order of atomics, 1 different after different inputs", said)
        self.assertIn("5 identical", self.simtlab("validate", *DRIVER, "--", "./a.out").stderr)

    def validate_opencl(self, platform, status=0):
        env = {"OCL_ICD_VENDORS": str(platform), "ASAN_OPTIONS": "detect_leaks=0"}
        return self.simtlab("validate", "--functional", "--", OPENCL_PROGRAM, env=env, status=status).stderr

    @unittest.skipUnless(POCL.exists() and OPENCL_PROGRAM.exists(), "needs OpenCL and PoCL")
    def test_opencl_on_pocl(self):
        said = self.validate_opencl(POCL, status=1)
        self.assertRegex(said, r"launch 2, of gather, .*\(argument 3\), element 259 \(f32(.*\n){2}.*1 ulp away\n")
        self.assertRegex(said, r"thread \(3, 0, 0\)\n.*objects.cl:17")
        self.assertIn("2 launches: 1 identical, 1 different\n", said)
        self.assertNotIn("note:", said)

    @unittest.skipUnless(OPENCL_PROGRAM.exists(), "needs OpenCL")
    def test_opencl_on_our_own_platform(self):
        said = self.validate_opencl(BUILD / "frontend/opencl/.libs/libsimtlab-opencl.so")
        self.assertIn("2 launches: 2 identical\n", said)


if __name__ == "__main__":
    unittest.main()
