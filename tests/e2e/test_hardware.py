"""The simulator against the H100 recordings in tests/hardware."""

import unittest

from harness import SOURCE, Case, python_command

FOLDER = SOURCE / "tests" / "hardware"


class HardwareTest(Case):
    def assert_matches_recording(self, suite, *options):
        program = python_command(FOLDER / "record.py", suite)
        done = self.simtlab("run", "--quiet", *options, "--", *program, status=None)
        if "this host cannot run" in done.stderr:
            self.skipTest(done.stderr.strip())
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.splitlines(), (FOLDER / f"h100-{suite}.txt").read_text().splitlines())

    def test_instruction_forms_on_each_back_end(self):
        for backend in ["portable", "avx2", "avx512"]:
            with self.subTest(backend):
                self.assert_matches_recording("forms", "--functional", "--backend", backend)

    def test_programs_on_each_family_in_both_modes(self):
        for config in ["fermi", "kepler", "gcn", "h100"]:
            for mode in [["--functional"], []]:
                with self.subTest(config=config, mode=mode):
                    self.assert_matches_recording("programs", "--config", config, *mode)


if __name__ == "__main__":
    unittest.main()
