"""The approximate instructions against a part of the H100's sweep. `make check-approximate` compares all of it."""

import random
import unittest

from harness import SOURCE, Case, python_command

FOLDER = SOURCE / "tests" / "hardware" / "sfu"


class ApproximateTest(Case):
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


if __name__ == "__main__":
    unittest.main()
