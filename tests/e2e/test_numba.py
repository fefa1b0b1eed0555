"""numba-cuda on our driver. SIMTLAB_NUMBA_PYTHON names a Python that has it."""

import os
import unittest

from compiling import CompilingCase
from harness import SOURCE

PYTHON = os.environ.get("SIMTLAB_NUMBA_PYTHON")


@unittest.skipUnless(PYTHON, "needs SIMTLAB_NUMBA_PYTHON")
class Numba(CompilingCase):
    def test_kernels_give_what_numpy_does(self):
        done = self.simtlab("run", "--stats", "stats.json", "--", PYTHON, SOURCE / "tests/cuda/numba_kernels.py")
        self.assertEqual(done.stdout, "right\n")
        self.assertEqual([launch["blocks"] for launch in self.read_stats()["launches"]], [16, 4])


if __name__ == "__main__":
    unittest.main()
