"""Each lab's check passes its solution, and not its starting point."""

import os
import sys
import unittest

from compiling import CompilingCase
from harness import BUILD, PROGRAMS

LABS = sorted((PROGRAMS / "labs").glob("[1-9]-*"))
PATH = {"PATH": f"{BUILD}:{os.environ['PATH']}"}
HAS_CLANG = (BUILD / "frontend/cublas/libcublas.so.13").exists()


class Labs(CompilingCase):
    def check(self, lab, file, status):
        argv = sys.executable, "-B", "-S", lab.parent / "check.py", lab.name[0], file
        return self.execute(*argv, status=status, env=PATH)

    def assert_tells_apart(self, lab, start, solution):
        with self.subTest(lab.name):
            self.assertRegex(self.check(lab, solution, 0).stdout, r"\A(ok .*\n)+Done.\n\Z")
            self.assertRegex(self.check(lab, start, 1).stdout, r"MISS (.*\n)+Not yet.\n\Z")

    def compile_together(self, labs, name):
        """One run of the compiler in place of six."""
        self.write(
            "all.cu", "".join(f'namespace lab{lab.name[0]} {{\n#include "{lab}/{name}.cu"\n}}\n' for lab in labs)
        )
        self.simtlab("cc", "--clang", "-ptx", "all.cu", "-o", f"{name}.ptx")
        return f"{name}.ptx"

    @unittest.skipUnless(HAS_CLANG, "needs clang")
    def test_the_kernels(self):
        labs = [lab for lab in LABS if (lab / "start.cu").exists()]
        self.assertEqual(len(labs), 6)
        start, solution = self.compile_together(labs, "start"), self.compile_together(labs, "solution")
        for lab in labs:
            self.assert_tells_apart(lab, start, solution)

    def test_the_plug_ins(self):
        labs = [lab for lab in LABS if (lab / "start.c").exists()]
        self.assertEqual(len(labs), 2)
        for lab in labs:
            self.assert_tells_apart(lab, lab / "start.c", lab / "solution.c")

    def test_a_kernel_that_does_nothing_does_not_pass(self):
        entry = ".entry stir(.param .u32 rounds, .param .u64 data) { ret; }"
        self.write("idle.ptx", f".version 6.0\n.target sm_30\n.address_size 64\n{entry}")
        self.assertRegex(self.check(LABS[0], "idle.ptx", 1).stderr, r"data\[0\] is 1000, expected")


if __name__ == "__main__":
    unittest.main()
