"""The JIT against the interpreter, and against the H100's recordings. `make check-jit` does the same at length."""

import re
import unittest

from harness import BUILD, SOURCE, Case, python_command


class JitTest(Case):
    def test_random_kernels_give_the_same_memory_counts_and_faults(self):
        program = python_command(SOURCE / "tests/jit/compare.py", BUILD / ".libs/libsimtlab.so", 0, 40)
        finished, faulted = map(int, re.findall(r"\d+", self.execute(*program).stdout))
        self.assertEqual(finished + faulted, 40)
        self.assertGreater(finished, 30)


if __name__ == "__main__":
    unittest.main()
