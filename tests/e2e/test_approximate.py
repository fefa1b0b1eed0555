"""The approximate instructions against a part of the H100's sweep. `make check-approximate` compares all of it."""

import math
import random
import struct
import unittest

from harness import SOURCE, python_command
from kernels import KernelCase

FOLDER = SOURCE / "tests" / "hardware" / "sfu"
FUNCTIONS = {
    "rcp": lambda x: 1 / x,
    "rsqrt": lambda x: 1 / math.sqrt(x),
    "sqrt": math.sqrt,
    "ex2": lambda x: 2**x,
    "lg2": math.log2,
    "sin": math.sin,
    "cos": math.cos,
}


def bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


class ApproximateTest(KernelCase):
    def assert_matches_recording(self, ranges, *options):
        program = python_command(FOLDER / "sweep.py", "--ranges", *map(str, ranges))
        done = self.simtlab("run", "--quiet", "--functional", *options, "--", *program, status=None)
        if "this host cannot run" in done.stderr:
            self.skipTest(done.stderr.strip())
        self.assertEqual(done.returncode, 0, done.stderr)
        expected = []
        for form, scattered, *digests in map(str.split, (FOLDER / "h100-ranges.txt").read_text().splitlines()):
            expected.append(" ".join([form, scattered, *(digests[n] for n in ranges if digests)]))
        self.assertEqual(done.stdout.splitlines(), expected)

    def test_scattered_inputs_on_each_back_end(self):
        for backend in ["portable", "avx2", "avx512"]:
            with self.subTest(backend):
                self.assert_matches_recording([], "--backend", backend)

    def test_every_input_of_a_range(self):
        """Between 1/8 and 8, where no function is constant."""
        self.assert_matches_recording(random.Random(1).sample(range(0x3E, 0x41), 1))

    def test_constants_give_the_nearest_float_as_in_the_assembler(self):
        constants = [n / 64 for n in range(65, 129)]
        for name, function in FUNCTIONS.items():
            with self.subTest(name):
                body = "".join(
                    f"mov.f32 %f0, {x}; {name}.approx.f32 %f1, %f0; st.global.f32 [%data+{4 * i}], %f1;"
                    for i, x in enumerate(constants)
                )
                nearest = [bits(function(x)) for x in constants]
                self.assertEqual(self.words_after(body, "--quiet", words=64), nearest)
                self.assertNotEqual(self.words_after(body, "--quiet", "--no-contraction", words=64), nearest)


if __name__ == "__main__":
    unittest.main()
