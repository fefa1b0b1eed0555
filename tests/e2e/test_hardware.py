"""The simulator against the H100 recordings in tests/hardware."""

import os
import unittest

from harness import SOURCE, Case, python_command

FOLDER = SOURCE / "tests" / "hardware"
# The driver moves or removes code in these before it fuses; see "Limits" in docs/contraction.md.
FUSED_OTHERWISE = {110, 119, 166, 211, 216, 250, 261, 293}


def recording(suite):
    return (FOLDER / f"h100-{suite}.txt").read_text().splitlines()


class RecordedCase(Case):
    def run_suite(self, suite, *options, arguments=()):
        program = python_command(FOLDER / "record.py", suite, *arguments)
        done = self.simtlab("run", "--quiet", *options, "--", *program, status=None)
        if "this host cannot run" in done.stderr:
            self.skipTest(done.stderr.strip())
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.splitlines()

    def assert_matches_recording(self, suite, *options):
        self.assertEqual(self.run_suite(suite, *options), recording(suite))

    def differing_seeds(self, recorded, suite, first, count, *options):
        lines = self.run_suite(suite, *options, arguments=[first, count])
        self.assertEqual(len(lines), count)
        return {int(line.split()[0]) for line in set(lines) - set(recording(recorded))}


class HardwareTest(RecordedCase):
    def test_instruction_forms_on_each_back_end(self):
        for backend in ["portable", "avx2", "avx512"]:
            with self.subTest(backend):
                self.assert_matches_recording("forms", "--functional", "--backend", backend)

    def test_programs_on_each_family_in_both_modes(self):
        runs = [(config, mode) for config in ["fermi", "kepler", "gcn", "h100"] for mode in [["--functional"], []]]
        # Under the sanitizers or an emulator each run takes ten times as long.
        is_slow = os.environ.get("SIMTLAB_TEST_PRELOAD") or os.environ.get("SIMTLAB_TEST_PYTHON")
        for config, mode in runs[::5] if is_slow else runs:
            with self.subTest(config=config, mode=mode):
                self.assert_matches_recording("programs", "--config", config, *mode)

    def test_statements(self):
        self.assert_matches_recording("statements", "--functional")

    def test_random_programs(self):
        shares = [["--functional"], ["--functional", "--backend", "portable"], ["--config", "gcn"], []]
        for i, options in enumerate(shares):
            with self.subTest(options):
                expected = FUSED_OTHERWISE.intersection(range(75 * i, 75 * (i + 1)))
                self.assertEqual(self.differing_seeds("random", "random", 75 * i, 75, *options), expected)

    def test_random_programs_without_contraction(self):
        self.assert_matches_recording("random-debug", "--functional")
        self.assertEqual(
            self.differing_seeds("random-debug", "random", 0, 100, "--functional", "--no-contraction"), set()
        )


if __name__ == "__main__":
    unittest.main()
