"""The examples check their own results; here they run on every chip."""

import sys
import unittest

from harness import CONFIGS, PROGRAMS, Case

EXAMPLES = sorted(PROGRAMS.glob("*/launch.yaml"))


class Examples(Case):
    def test_every_file_is_right_on_every_chip(self):
        self.assertGreaterEqual(len(EXAMPLES), 11)
        for path in sorted(PROGRAMS.glob("*/*.yaml")):
            with self.subTest(path):
                done = self.simtlab("run", "--functional", "--config", ",".join(CONFIGS), path)
                self.assertIn(f"as expected on all {len(CONFIGS)} chips", done.stderr)

    def test_every_example_is_right_when_timed_on_each_family(self):
        for path in EXAMPLES:
            with self.subTest(path):
                done = self.simtlab("run", "--config", "fermi,kepler,gcn,h100", path)
                self.assertIn("as expected on all 4 chips", done.stderr)

    def test_printf_goes_to_stdout(self):
        done = self.simtlab("run", "--quiet", PROGRAMS / "recursion/launch.yaml")
        self.assertEqual((done.stdout, done.stderr), ("fibonacci(15) = 610\n", ""))

    def test_the_data_files_are_those_of_the_reference_script(self):
        self.execute(sys.executable, "-B", PROGRAMS / "references.py", ".")
        names = sorted(path.relative_to(PROGRAMS) for path in PROGRAMS.rglob("*.npy"))
        self.assertEqual(sorted(path.relative_to(self.folder) for path in self.folder.rglob("*.*")), names)
        for name in names:
            self.assertTrue((self.folder / name).read_bytes() == (PROGRAMS / name).read_bytes(), name)


if __name__ == "__main__":
    unittest.main()
