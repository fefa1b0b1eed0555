"""The simtlab command: help, options, launch flags, exit statuses, comparisons, disasm and occupancy."""

import unittest

from harness import DATA, PROGRAMS, Case

KERNELS = DATA / "front-kernels.ptx"
LESSON = PROGRAMS / "first-lesson/launch.yaml"
SQUARES = ("run", PROGRAMS / "first-lesson/squares.ptx", "--buffer", "out:type=u32,count=4")


class Usage(Case):
    def test_version_and_overview(self):
        self.assertRegex(self.simtlab("--version").stdout, r"^simtlab \d+\.\d+\.\d+\n$")
        self.assertEqual(self.simtlab(status=2).stderr, self.simtlab("--help").stdout)

    def test_mistakes(self):
        self.write("app", "#!/bin/sh\n").chmod(0o755)
        self.write("bad.ptx", ".version 6.0\n.target sm_30\n.address_size 64\n.entry k() {\n  mov.u32 %r, 1;\n}")
        for args, fragment in [
            (["rnu"], "did you mean 'simtlab run'?"),
            (["launch.yaml"], "simtlab run launch.yaml"),
            (["run"], "name a launch file"),
            (["run", "missing.yaml"], "missing.yaml"),
            (["run", PROGRAMS / "saxpy"], "this is a folder"),
            (["run", "app"], "goes after --"),
            (["run", PROGRAMS / "saxpy/saxpy.cu", "--cflags", "-c"], "--cflags cannot take"),
            (["run", "bad.ptx", "--block", "1"], "bad.ptx:5:11: error:"),
            (["run", LESSON, LESSON], "two targets"),
            (["run", LESSON, "--func"], "no option --func"),
            (["run", LESSON, "--confg=fermi"], "did you mean --config?"),
            (["run", LESSON, "--stats", "--quiet"], "--stats needs a value"),
            (["run", LESSON, "--quiet=1"], "takes no value"),
            (["run", LESSON, "--threads", "-1"], "--threads must be a whole number"),
            (["run", LESSON, "--backend", "sse"], "portable, avx2 or avx512"),
            (["run", LESSON, "--config", "fermi,"], "empty name"),
            (["run", LESSON, "--set", "sm.count"], "KEY=VALUE"),
            (["run", LESSON, "--set", "sm.cont=1"], "sm.count"),
            (["run", LESSON, "--grid", "2"], "--grid goes with a .ptx file"),
            (["run", LESSON, "--print", "in"], "the buffers are out"),
            (["run", LESSON, "--stats", "no/folder.json"], "cannot write"),
            (["run", LESSON, "--stats", "."], "cannot write"),
            (["run", LESSON, "--config", "fermi,gcn", "--stats", "s.json"], "--stats takes one config"),
            (["run", "--"], "followed by a program"),
            (["run", "--", "./missing"], "cannot run './missing'"),
            (["run", "--print", "x", "--", "true"], "does not apply to a program"),
            ([*SQUARES, "--args", "out,4"], "needs --block"),
            ([*SQUARES, "--block", "4", "--buffer", "x"], "must look like"),
            ([*SQUARES, "--block", "4", "--buffer", "x:f32"], "must be KEY=VALUE"),
            ([*SQUARES, "--block", "4", "--buffer", "x:typ=f32"], "--buffer x: error: a buffer has no key 'typ'"),
            ([*SQUARES, "--block", "4", "--buffer", "out:type=u8,count=1"], "used twice"),
            ([*SQUARES, "--block", "4", "--args", "[out,4"], "does not end with ]"),
            (["disasm", "--", "true"], "not a program"),
            (["occupancy"], "--block 256"),
            (["occupancy", "--config", "fermi", "--block", "1024", "--registers", "63"], "registers"),
        ]:
            with self.subTest(args):
                self.assertEqual(self.assert_refused(args, fragment).stdout, "")


class Run(Case):
    def test_flags_describe_a_launch(self):
        done = self.simtlab(*SQUARES, "--grid=2", "--block", "2,1", "--args", "out", "--args", "3", "--print", "out")
        self.assertEqual(done.stdout, "out[0]: 0 1 4 0\n")
        self.assertIn("cycles", done.stderr)

    def test_flags_take_structures_lists_and_variables(self):
        run = ("run", KERNELS, "--quiet", "--block", "1", "--kernel")
        buffer = ("--buffer", "x:type=f64, values=[7, 8]")
        done = self.simtlab(*run, "structure", *buffer, "--args", "[3,f64=0.5,x+1]", "--print", "x")
        self.assertEqual((done.stdout, done.stderr), ("x[0]: 7 1.5\n", ""))
        done = self.simtlab(
            *run, "use_variables", "--repeat", "2", "--variable", "counter:type=u32", "--print", "counter"
        )
        self.assertEqual(done.stdout, "counter[0]: 85\n")

    def test_stats_follow_the_mode_and_the_config(self):
        (timed,) = self.launches("--config", "fermi", LESSON)
        self.assertEqual((self.read_stats()["format"], self.read_stats()["config"]), (1, "gtx480"))
        (functional,) = self.launches("--functional", "--backend", "portable", "--threads", "2", LESSON)
        self.assertEqual(self.read_stats()["config"], "h100")
        self.assertIsNone(functional["cycles"])
        self.assertEqual((functional["warp_instructions"], timed["warp_instructions"]), (14, 14))
        (slower,) = self.launches("--config", "fermi", "--set", "launch.overhead=900000", LESSON)
        self.assertTrue(0 < timed["cycles"] < 900000 < slower["cycles"])

    def test_cold_caches_empty_the_l2_between_launches(self):
        stencil = PROGRAMS / "stencil/launch.yaml"
        warm, cold = self.launches(stencil)[1], self.launches("--cold-caches", stencil)[1]
        self.assertLess(warm["dram_read_bytes"], cold["dram_read_bytes"])

    def test_a_fault_exits_with_1_and_still_writes_stats(self):
        done = self.simtlab(*SQUARES, "--block", "5", "--args", "out,5", "--stats", "stats.json", "--quiet", status=1)
        self.assertRegex(done.stderr, r"(?s)squares\.ptx:\d+.*out")
        self.assertEqual([launch["kernel"] for launch in self.read_stats()["launches"]], ["squares"])

    def test_an_endless_kernel_stops_at_the_limit(self):
        endless = (KERNELS, "--kernel", "count_to", "--block", "1", "--args", "0", "--max-instructions", "1e4")
        for mode in ([], ["--functional"]):
            (launch,) = self.launches(*endless, *mode, status=1)
            self.assertGreaterEqual(launch["warp_instructions"], 10000)

    def test_a_comparison_has_each_chips_own_cycles(self):
        names = ["gtx480", "k20", "hd7970"]
        table = self.simtlab("run", "--config", "fermi, kepler,gcn", LESSON).stderr
        cycles = [str(self.launches("--config", name, LESSON)[0]["cycles"]) for name in names]
        rows = [line.split() for line in table.splitlines()]
        self.assertIn(names, rows)
        self.assertIn(["cycles", *cycles], rows)
        self.assertIn("as expected on all 3 chips", table)

    def test_a_comparison_checks_every_chip_before_it_runs_one(self):
        args = [*SQUARES, "--config", "h100,fermi", "--block", "4", "--shared", "100KiB", "--args", "out,4"]
        self.assertEqual(self.assert_refused([*args, "--print", "out"], "shared").stdout, "")


class Inspect(Case):
    def test_disasm_lists_every_kernel_or_the_chosen_one(self):
        everything = self.simtlab("disasm", PROGRAMS / "transpose/launch.yaml").stdout
        chosen = self.simtlab("disasm", PROGRAMS / "transpose/transpose.ptx", "--kernel", "transpose_tiled").stdout
        self.assertIn(chosen, everything)
        self.assertIn("transpose_naive", everything)
        self.assertNotIn("transpose_naive", chosen)
        self.assertIn("st.shared", chosen)

    def test_occupancy_shows_what_each_resource_allows(self):
        text = self.simtlab(
            "occupancy", "--config", "fermi", "--block", "16x16", "--registers", 40, "--shared", "8KiB"
        ).stdout
        self.assertRegex(
            text, r"warp slots +8 +48 +6\n +block slots +1 +8 +8\n +registers +10240 +32768 +3  <- the limit"
        )
        self.assertRegex(text, r"shared bytes +8192 +49152 +6\n +occupancy 50%")

    def test_occupancy_of_a_target_agrees_with_its_run(self):
        matmul = PROGRAMS / "matmul/launch.yaml"
        (launch,) = self.launches("--functional", "--config", "kepler", matmul)
        text = self.simtlab("occupancy", "--config", "kepler", matmul).stdout
        self.assertIn(f"matmul on k20: 256 threads, {launch['registers']} registers per thread, 2048 bytes", text)
        self.assertIn(f": {launch['occupancy']['blocks_per_sm']} blocks,", text)
        from_ptx = self.simtlab("occupancy", "--config", "kepler", PROGRAMS / "matmul/matmul.ptx", "--block", "256")
        self.assertEqual(from_ptx.stdout, text)


if __name__ == "__main__":
    unittest.main()
