"""The longer tests of compiling, for `make check-compile`: the math library, 16-bit floats, the examples and nvcc."""

import re
import shutil
import unittest

from compiling import SOURCES, CompilingCase
from harness import PROGRAMS


class Clang(CompilingCase):
    def test_mathematics(self):
        print(self.assert_passes("mathematics.cu", "--clang", "--functional").stdout)

    def test_narrow_floats(self):
        for arch in "sm_80", "sm_90":
            self.assert_passes("narrow.cu", "--clang", "--functional", f"--cflags=-arch={arch}")

    def test_other_flags(self):
        for flags in "-G", "--use_fast_math -arch=sm_75 -std=c++11", "-rdc=true --default-stream per-thread -O2":
            with self.subTest(flags):
                self.assert_passes("textbook.cu", "--clang", "--functional", f"--cflags={flags}")

    def test_undefined_device_functions(self):
        for call, fragment in ("part(*x)", "part is not defined here"), ("j0(*x)", "j0 needs nvcc"):
            self.write("k.cu", f"__device__ double part(double); __global__ void k(double *x) {{ *x = {call}; }}")
            self.assert_refused(["cc", "--clang", "-c", "k.cu"], fragment)

    def test_examples(self):
        for source in sorted(PROGRAMS.glob("*/*.cu")):
            if (source.parent / "launch.yaml").exists():
                with self.subTest(source.name):
                    launch = shutil.copytree(source.parent, self.folder / source.stem) / "launch.yaml"
                    launch.write_text(re.sub(r"(?m)^(program: \S+)\.ptx", r"\1.cu", launch.read_text()))
                    self.assertIn("as expected", self.simtlab("run", "--clang", "--functional", launch).stderr)


@unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
class Nvcc(CompilingCase):
    """NVIDIA's headers must give the same results as ours."""

    def test_programs(self):
        for name in "textbook.cu", "narrow.cu":
            self.assert_passes(name, "--functional")

    def test_blas(self):
        self.simtlab("cc", SOURCES / "blas.cpp", "-lcublas")
        self.assertIn(" 0 failed", self.simtlab("run", "--quiet", "--", "./a.out").stdout)


if __name__ == "__main__":
    unittest.main()
