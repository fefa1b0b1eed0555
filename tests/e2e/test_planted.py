"""simtlab check finds each planted bug at its line and nothing else, and finds nothing in correct code."""

import unittest
from collections import defaultdict

from harness import PROGRAMS
from planted import PLANTED, CheckCase, Kernels

SOUND = Kernels("sound.cu")
VARIANTS = [[], ["--config", "gcn"], ["--shuffle", "1"], ["--shuffle", "2", "--config", "fermi"]]


def blamed_lines(document):
    """By kernel. Both sides of a race are to blame, as are both of two barriers."""
    lines = defaultdict(set)
    for finding in document["findings"]:
        sides = 2 if finding["kind"] == "race" or "different barriers" in finding["message"] else 1
        if finding["severity"] == "error":
            places = finding["places"][:sides]
            lines[finding["kernel"]] |= {(finding["kind"], place["file"], place["line"]) for place in places}
    return lines


def stops_the_run(bugs):
    return any(kind in ("deadlock", "fault") for kind, _, _ in bugs)


class PlantedBugs(CheckCase):
    def assert_found(self, kernels, ptx, names, *options):
        self.write("launch.yaml", kernels.launch_file(ptx, names))
        found = blamed_lines(self.check("launch.yaml", *options, status=1)[1])
        for name in names:
            with self.subTest(name, options=options):
                self.assertEqual(found[name], kernels.bugs[name])

    def findings_in_correct_code(self, kernels, ptx, *options):
        self.write("launch.yaml", kernels.launch_file(ptx, list(kernels.shapes)))
        _, document = self.check("launch.yaml", *options, status=0)
        self.assertEqual(document["launches"], len(kernels.shapes))
        return {(finding["kernel"], finding["kind"]) for finding in document["findings"]}

    def test_every_kernel_has_a_bug_and_there_are_enough(self):
        self.assertEqual(set(PLANTED.bugs), set(PLANTED.shapes))
        self.assertGreaterEqual(len(PLANTED.bugs), 70)

    def test_bugs_are_found_in_one_run_on_any_chip_and_in_any_order(self):
        names = [name for name, bugs in PLANTED.bugs.items() if not stops_the_run(bugs)]
        for options in VARIANTS:
            self.assert_found(PLANTED, "planted.ptx", names, *options)

    def test_bugs_that_stop_the_run(self):
        for name, bugs in PLANTED.bugs.items():
            if stops_the_run(bugs):
                self.assert_found(PLANTED, "planted.ptx", [name])

    def test_corrected_twins_are_clean(self):
        for options in VARIANTS:
            self.assertEqual(self.findings_in_correct_code(PLANTED, "corrected.ptx", *options), set())

    def test_debug_builds_and_asynchronous_instructions(self):
        for name in ("locals", "async"):
            kernels = Kernels(f"{name}.cu")
            self.assert_found(kernels, f"{name}-planted.ptx", list(kernels.shapes))
            self.assertEqual(self.findings_in_correct_code(kernels, f"{name}-corrected.ptx"), set())

    def test_sound_idioms_make_at_most_a_note(self):
        notes = {("same_value_read_back", "same-value"), ("return_before_barrier", "early-exit")}
        for options in VARIANTS:
            self.assertEqual(self.findings_in_correct_code(SOUND, "sound.ptx", *options), notes)

    def test_examples_are_clean(self):
        for launch_file in sorted(PROGRAMS.glob("*/*.yaml")):
            with self.subTest(launch_file):
                self.assertEqual(self.check(launch_file, status=0)[1]["findings"], [])


if __name__ == "__main__":
    unittest.main()
