"""The six benchmark kernels, at small sizes, on every chip."""

import unittest

from harness import BUILD, CONFIGS, PROGRAMS, Case

SIZES = {"saxpy": 20001, "sgemm": 48, "reduce": 10001, "mandelbrot": 48, "nbody": 300, "histogram": 20001}


class Benchmarks(Case):
    def measure(self, name, config, mode, threads):
        host = BUILD / "programs/bench/simtlab_host"
        done = self.execute(host, PROGRAMS / "bench", name, SIZES[name], config, mode, threads)
        fields = dict(field.split("=") for field in done.stdout.split())
        self.assertEqual(fields["result"], "ok")
        return fields

    def test_results_are_the_same_everywhere_and_cycles_repeat(self):
        self.assertGreaterEqual(len(CONFIGS), 10)
        for name in SIZES:
            checksums = set()
            for config in CONFIGS:
                with self.subTest(name=name, config=config):
                    functional = self.measure(name, config, "functional", 2)
                    timed, again = self.measure(name, config, "timing", 1), self.measure(name, config, "timing", 3)
                    self.assertNotIn("cycles", functional)
                    self.assertEqual(timed["cycles"], again["cycles"])
                    self.assertEqual(timed["warp_instructions"], functional["warp_instructions"])
                    checksums |= {run["checksum"] for run in (functional, timed, again)}
            self.assertEqual(len(checksums), 1, name)


if __name__ == "__main__":
    unittest.main()
