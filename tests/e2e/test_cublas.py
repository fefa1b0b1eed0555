"""cuBLAS: its results, its kernels in the statistics, and both of its versions."""

import unittest

from compiling import SOURCES, CompilingCase
from harness import BUILD, python_command

CLIENT = """
import ctypes
for version in 12, 13:
    blas, number = ctypes.CDLL(f"libcublas.so.{version}"), ctypes.c_int()
    blas.cublasGetVersion_v2(None, ctypes.byref(number))
    blas.cublasGetStatusName.restype = ctypes.c_char_p
    print(number.value, {blas.cublasGetStatusName(blas.cublasStrsm_v2()).decode() for _ in range(2)}.pop())
    print(ctypes.CDLL(f"libcublasLt.so.{version}").cublasLtCreate(ctypes.byref(ctypes.c_void_p())))
"""

TIMED = """
#include <cublas_v2.h>
#include <cuda_runtime.h>
int main(void) {
    cublasHandle_t handle;
    float *a, one = 1;
    return cublasCreate(&handle) || cudaMalloc((void **)&a, 2 * 64 * 64 * sizeof *a) ||
           cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, 64, 64, 64, &one, a, 64, a, 64, &one, a + 64 * 64, 64) ||
           cublasDestroy(handle);
}
"""


class Blas(CompilingCase):
    def test_results(self):
        self.simtlab("cc", "--clang", SOURCES / "blas.cpp")
        done = self.simtlab("run", "--quiet", "--functional", "--threads", "1", "--", "./a.out")
        self.assertRegex(done.stdout, r"^\d{3,} checks, 0 failed\n$")
        self.assertIn("SGEMM  parameter number 13 had an illegal value", done.stderr)

    def test_kernels_are_timed(self):
        self.simtlab("cc", "--clang", self.write("timed.c", TIMED), "-lcublas")
        (launch,) = self.launches("--config", "fermi", "--", "./a.out")
        self.assertEqual(launch["kernel"], "cublas_sgemm")
        self.assertGreater(launch["thread_instructions"], 64**3)
        self.assertGreater(launch["cycles"], 64**3 // 32)

    def test_versions_and_missing_calls(self):
        done = self.simtlab("run", "--", *python_command("-c", CLIENT))
        self.assertEqual(done.stdout, "120000 CUBLAS_STATUS_NOT_SUPPORTED\n0\n130000 CUBLAS_STATUS_NOT_SUPPORTED\n0\n")
        self.assertEqual(done.stderr.count("cublasStrsm_v2 is not supported"), 2)
        symbols = self.execute("nm", "-D", BUILD / "frontend/cublas/libcublas.so.12").stdout
        self.assertIn("cublasSgemm_v2@@libcublas.so.12", symbols)


if __name__ == "__main__":
    unittest.main()
