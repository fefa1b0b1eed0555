"""Timing a part of a run: some of its launches (--timed-kernels), or some of a grid's blocks (--sample)."""

import unittest

from harness import BUILD, PROGRAMS, Case, python_command
from kernels import KernelCase
from test_traces import CLIENT

TRANSPOSES = PROGRAMS / "transpose" / "launch.yaml"
OPENCL_EXAMPLE = BUILD / "programs" / "opencl" / "enqueue"

FIVE_LAUNCHES = f"""
    program: {PROGRAMS / "saxpy" / "saxpy.ptx"}
    buffers:
      x: {{type: f32, count: 256, fill: 1}}
      y: {{type: f32, count: 256, expect: 10}}
    launches:
      - {{kernel: saxpy, grid: [1], block: [256], args: [256, 2.0, x, y], repeat: 5}}
    """


class TimedKernelsTest(Case):
    def timed(self, *args, status=0):
        launches = self.launches("--config", "fermi", "--timed-kernels", *args, status=status)
        return [number for number, launch in enumerate(launches, 1) if launch["cycles"] is not None]

    def test_a_chosen_launch_has_the_figures_of_a_full_run(self):
        options = ["--config", "fermi", "--cold-caches", TRANSPOSES]
        full, chosen = self.launches(*options), self.launches("--timed-kernels", "*_tiled", *options)
        self.assertEqual(chosen[1], full[1])
        self.assertEqual([launch["cycles"] for launch in chosen], [None, full[1]["cycles"], None])
        self.assertEqual(chosen[2]["warp_instructions"], full[2]["warp_instructions"])

    def test_names_and_ranges(self):
        five = self.write("five.yaml", FIVE_LAUNCHES)
        for text, expected in [
            ("2", [2]),
            ("2-3", [2, 3]),
            ("4-", [4, 5]),
            ("1, 3-4", [1, 3, 4]),
            ("1,gemm<4, 8>", [1]),
        ]:
            self.assertEqual(self.timed(text, five), expected)
        self.assertEqual(self.timed("sax?y", five), [1, 2, 3, 4, 5])
        self.assertEqual(self.timed("1", "--timed-kernels", "5", five), [1, 5])

    def test_only_chosen_launches_are_reported(self):
        five = self.write("five.yaml", FIVE_LAUNCHES)
        said = self.simtlab("run", "--timed-kernels", "2-3", five).stderr
        self.assertEqual(said.count("saxpy on h100"), 1)
        self.assertIn("Repetition 3 of 5", said)
        self.assertIn("chose none of the 5 launches", self.simtlab("run", "--timed-kernels", "sxapy", five).stderr)

    def test_cuda_program(self):
        client = python_command(self.write("client.py", CLIENT))
        # Its second launch is made twice, by a forked child and by itself.
        self.assertEqual(self.timed("2", "--", *client, status=5), [2, 3])

    @unittest.skipUnless(OPENCL_EXAMPLE.exists(), "needs OpenCL")
    def test_opencl_program_and_the_launches_of_its_kernels(self):
        options = ["--config", "gcn", "--stats", "stats.json", "--timed-kernels", "2"]
        done = self.simtlab("run", *options, "--", OPENCL_EXAMPLE, env={"ASAN_OPTIONS": "detect_leaks=0"})
        self.assertEqual(
            [launch["cycles"] is not None for launch in self.read_stats()["launches"]], [False, True, False]
        )
        self.assertRegex(done.stderr, r"launches +timed +cycles")

    def test_refusals(self):
        for text in ["0", "3-2", "-2", "2x", "a,,b", "99999999999999999999"]:
            self.assert_refused(["run", "--timed-kernels", text, TRANSPOSES], "--timed-kernels takes")
        self.assert_refused(["run", "--timed-kernels", "k" * 2000, TRANSPOSES], "at most")
        self.assert_refused(["run", "--timed-kernels", "1", "--functional", TRANSPOSES], "times nothing")
        self.assert_refused(["run", "--sample", "0", TRANSPOSES], "--sample")
        self.assert_refused(["run", "--sample", "4", "--trace", "t", TRANSPOSES], "--sample")
        self.assert_refused(["profile", "--sample", "4", TRANSPOSES], "--sample")


SMALL_CHIP = ["--config", "fermi", "--set", "sm.count=4", "--set", "l2.size=24KiB"]
WAVE = 4 * 8
INCREMENT = "ld.global.u32 %r2, [%own]; add.u32 %r2, %r2, %id; st.global.u32 [%own], %r2;"


class SamplingTest(KernelCase):
    def both(self, body, blocks=30 * WAVE + 5):
        launch = {"grid": blocks, "block": 128, "words": blocks * 128}
        return self.measure(body, *SMALL_CHIP, **launch), self.measure(body, *SMALL_CHIP, "--sample", 4, **launch)

    def test_an_even_grid_is_estimated_closely(self):
        for body in [INCREMENT, "fma.rn.f32 %f0, %f0, 1.5, 0.5;" * 40]:
            full, sampled = self.both(body)
            self.assertEqual((full["estimated"], full["sampled_blocks"]), (False, None))
            self.assertTrue(sampled["estimated"])
            self.assertIn(sampled["sampled_blocks"], range(6 * WAVE + 5, 15 * WAVE, WAVE))
            for exact in ["blocks", "warp_instructions", "thread_instructions"]:
                self.assertEqual(sampled[exact], full[exact])
            self.assertAlmostEqual(sampled["cycles"], full["cycles"], delta=0.05 * full["cycles"])
            for near in ["active_cycles", "machine_instructions", "dram_read_bytes", "alu_busy_cycles"]:
                self.assertAlmostEqual(sampled[near], full[near], delta=0.1 * full[near], msg=near)
            self.assertEqual(sum(sampled["stalls"].values()), sampled["cycles"] * 4 * 2)

    def test_every_block_runs_once_and_the_report_says_estimate(self):
        launch = {"grid": 20 * WAVE, "block": 32, "words": 20 * WAVE * 32}
        self.assertEqual(self.words_after(INCREMENT, *SMALL_CHIP, "--sample", 1, **launch), list(range(20 * WAVE * 32)))
        self.assertIn("(an estimate)", self.run_body(INCREMENT, *SMALL_CHIP, "--sample", 1, **launch).stderr)

    def test_a_small_grid_is_timed_whole(self):
        full, sampled = self.both(INCREMENT, blocks=11 * WAVE)
        self.assertEqual(sampled, full)

    def test_uneven_blocks_get_a_warning(self):
        body = "shr.u32 %r2, %r0, 5; again: setp.gt.s32 %p0, %r2, 0; sub.u32 %r2, %r2, 1; @%p0 bra again;"
        self.assertIn("may be far off", self.both(body)[1]["notes"][-1])

    def test_the_estimate_does_not_depend_on_threads(self):
        launch = {"grid": 4000, "block": 256, "words": 4000 * 256}
        one, three = (
            self.measure(INCREMENT, "--config", "fermi", "--sample", 8, "--threads", n, **launch) for n in (1, 3)
        )
        self.assertTrue(one["estimated"])
        self.assertEqual(one, three)

    def test_a_sampled_block_that_waits_for_a_later_one_gets_it(self):
        body = f"""
            setp.eq.u32 %p0, %r0, {3 * WAVE}; @%p0 st.volatile.global.u32 [%data], 1;
            setp.ne.u32 %p1, %r0, {3 * WAVE - 1}; @%p1 bra done;
            wait: ld.volatile.global.u32 %r2, [%data]; setp.eq.u32 %p2, %r2, 0; @%p2 bra wait;
            done:
            """
        launch = self.measure(body, *SMALL_CHIP, "--sample", 1, grid=10 * WAVE)
        self.assertEqual((launch["outcome"], launch["estimated"], launch["blocks"]), ("completed", False, 10 * WAVE))

    def test_a_fault_after_the_sample_leaves_no_estimate(self):
        self.run_body(INCREMENT, *SMALL_CHIP, "--sample", 1, grid=20 * WAVE, words=19 * WAVE * 32, status=1)
        self.assertIsNone(self.read_stats()["launches"][0]["cycles"])


if __name__ == "__main__":
    unittest.main()
