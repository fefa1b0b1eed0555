"""The CUDA runtime, against what the same programs printed on an H100."""

import unittest

from compiling import CompilingCase
from harness import SOURCE

CUDA = SOURCE / "tests" / "cuda"
MODES = (("--functional",), ("--config", "h100"))


class Runtime(CompilingCase):
    def build(self, name, *flags):
        self.simtlab("cc", "--clang", "-w", "-pthread", *flags, CUDA / f"{name}.cu", "-o", name)
        return (CUDA / f"{name}.h100.txt").read_text()

    def output(self, mode, name, *args):
        return self.simtlab("run", "--quiet", *mode, "--", f"./{name}", *args).stdout

    def assert_as_recorded(self, name, *flags):
        recorded = self.build(name, *flags)
        for mode in MODES:
            with self.subTest(mode):
                self.assertEqual(self.output(mode, name).splitlines(), recorded.splitlines())

    def test_edges_and_faults(self):
        recorded = self.build("behaviour")
        for mode in MODES:
            faults = ("null", "misaligned", "trap", "assert")
            after = "".join(f"== {fault}\n" + self.output(mode, "behaviour", fault) for fault in faults)
            self.assertEqual((self.output(mode, "behaviour") + after).splitlines(), recorded.splitlines())

    def test_memory(self):
        self.assert_as_recorded("memory")

    def test_streams(self):
        self.assert_as_recorded("streams")

    def test_graphs(self):
        self.assert_as_recorded("graphs")


if __name__ == "__main__":
    unittest.main()
