"""simtlab sweep. Figures are checked against single runs, and against arithmetic on the launch overhead."""

import csv
import html
import json
import shutil
import unittest

from harness import DATA, PROGRAMS, python_command
from sweeping import LESSON, SIXTY_FOUR, SweepCase, wait_until

FERMI = ["--config", "fermi", "--plot", "none"]
TWO_LAUNCHES = """
    import sys
    from ctypes import CDLL, byref, c_void_p, pointer
    cuda, context, module, kernel = CDLL("libcuda.so.1"), c_void_p(), c_void_p(), c_void_p()
    cuda.cuInit(0)
    cuda.cuCtxCreate_v2(byref(context), 0, 0)
    cuda.cuModuleLoad(byref(module), sys.argv[1].encode())
    cuda.cuModuleGetFunction(byref(kernel), module, b"squares")
    zero = pointer(c_void_p())
    for threads in 32, 64:
        cuda.cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, None, (type(zero) * 2)(zero, zero), None)
    cuda.cuCtxSynchronize()
"""


class Sweeps(SweepCase):
    def test_a_killed_sweep_resumes_to_the_same_results(self):
        self.sweep(*SIXTY_FOUR, out="whole")
        rows = self.rows("whole")
        keys = ("l2.latency", "launch.overhead", "sm.scheduler")
        self.assertEqual(len({(row["config"], *(row[key] for key in keys)) for row in rows}), 64)
        for row in rows[5], rows[62]:
            [alone] = self.launches("--config", row["config"], *(f"--set={key}={row[key]}" for key in keys), LESSON)
            counters = {name: value for name, value in alone.items() if isinstance(value, int) and name in row}
            self.assertIn("cycles", counters)
            self.assertEqual({name: int(row[name]) for name in counters}, counters)
            self.assertAlmostEqual(float(row["speedup"]), float(rows[0]["seconds"]) / alone["seconds"], places=6)

        process = self.start("--threads", "1", *SIXTY_FOUR)
        wait_until(lambda: len(self.records()) >= 5)
        process.kill()
        process.wait()
        before = self.records()
        self.assertIn(f"Resuming: {len(before)} ran", self.sweep(*SIXTY_FOUR).stderr)
        self.assertLessEqual(before.items(), self.records().items())
        self.assert_same_results("whole", "out")

        self.write("out/points/7.json", b"")
        self.assertIn("7.json is damaged", self.sweep(*SIXTY_FOUR).stderr)
        self.assert_same_results("whole", "out")

    def test_another_sweeps_folder_is_refused(self):
        shutil.copytree(LESSON.parent, self.folder / "lesson")
        args = [*FERMI, "--vary", "sm.count=1", "lesson/launch.yaml"]
        self.sweep(*args)
        for change in ["--cold-caches"], ["--set", "l1.ways=2"], ["--config", "gcn"]:
            self.assertIn("different sweep", self.sweep(*args, *change, status=2).stderr)
        ptx = self.folder / "lesson/squares.ptx"
        ptx.write_text(ptx.read_text() + "\n")
        self.assertIn("different sweep", self.sweep(*args, status=2).stderr)
        self.assertIn("not a sweep's", self.sweep(*args, out="lesson", status=2).stderr)

    def test_invalid_points_come_first_and_do_not_stop_the_rest(self):
        args = [*FERMI, "--vary", "l1.line=128,96", "--vary", "block.max_threads=16,32", LESSON]
        listed = self.sweep("--dry-run", *args).stderr
        self.assertRegex(listed, r"point 0 \(first-lesson on fermi, l1.line=128B, block.max_threads=16\)")
        self.assertIn("1 valid, 3 invalid", listed)
        self.assertFalse((self.folder / "out").exists())
        self.assertTrue(self.sweep(*args).stderr.startswith(listed))
        self.assertEqual(
            [(row["status"], row["speedup"]) for row in self.rows()],
            [("invalid", ""), ("ok", "1"), ("invalid", ""), ("invalid", "")],
        )

    def test_a_failed_point_is_recorded_once(self):
        self.write("wrong.yaml", LESSON.read_text().replace("49", "50"))
        shutil.copy(LESSON.parent / "squares.ptx", self.folder)
        self.sweep(*FERMI, "wrong.yaml", LESSON, status=1)
        wrong, right = self.rows()
        self.assertEqual((wrong["status"], right["status"]), ("failed", "ok"))
        self.assertIn("50", wrong["error"])
        before = self.records()
        self.sweep(*FERMI, "wrong.yaml", LESSON, status=1)
        self.assertEqual(before, self.records())

    def test_programs_that_are_stopped_run_again(self):
        self.write("app", '#!/bin/sh\necho "$1"\n[ -e seen ] && exit 3\n: >seen\nkill $$\n').chmod(0o755)
        for status in "missing", "failed":
            self.sweep(*FERMI, "--", "./app", "a b", status=1)
            self.assertEqual(self.rows()[0]["status"], status)
        self.assertEqual(self.rows()[0]["error"], "the exit status was 3")
        self.assertEqual((self.folder / "out/points/0.out").read_text(), "a b\n")

    def test_a_program_that_ignores_a_refused_launch_has_failed(self):
        self.write("app.py", TWO_LAUNCHES)
        program = python_command("app.py", LESSON.parent / "squares.ptx")
        self.sweep(*FERMI, "--vary", "block.max_threads=32,64", "--", *program, status=1)
        rows = self.rows()
        self.assertEqual([(row["status"], row["speedup"]) for row in rows], [("failed", ""), ("ok", "1"), ("ok", "1")])
        self.assertIn("64 threads is too large", rows[0]["error"])

    def test_sensitivity_ranks_the_overhead_of_a_tiny_launch_first(self):
        keys = ["--keys", "host.lanes,launch,block.latency", "--set", "launch.overhead=100000"]
        report = self.sweep(*FERMI, "--sensitivity", *keys, LESSON).stderr
        self.assertRegex(report, r"launch.overhead +100000 +1.9\dx +0.50x")
        results = self.results()
        cycles = results["points"][0]["launches"][0]["cycles"]
        first, second, last = results["sensitivity"]
        self.assertEqual((first["key"], second["key"]), ("launch.overhead", "block.latency"))
        self.assertAlmostEqual(first["halved"], cycles / (cycles - 50000))
        self.assertAlmostEqual(first["doubled"], cycles / (cycles + 100000))
        self.assertEqual(last, {"baseline": 0, "key": "host.lanes", "halved": 1, "doubled": 1})

    def test_format_1_is_still_read_and_written(self):
        self.sweep(DATA / "study-format-1.yaml")
        with (DATA / "sweep-format-1.csv").open(newline="") as stream:
            kept = list(csv.DictReader(stream))
        stable = ["format", "point", "program", "config", "block.max_threads", "status", "launch", "warp_instructions"]
        for old, new in zip(kept, self.rows(), strict=True):
            self.assertLessEqual(old.keys(), new.keys())
            self.assertEqual([old[name] for name in stable], [new[name] for name in stable])
        kept = json.loads((DATA / "sweep-format-1.json").read_text())
        self.assertLessEqual(kept.keys(), self.results().keys())
        for old, new in zip(kept["points"], self.results()["points"], strict=True):
            self.assertLessEqual(old.keys(), new.keys())
            self.assertEqual(old["values"], new["values"])

    def test_a_study_is_the_same_sweep_as_its_flags(self):
        self.sweep(*FERMI, "--vary", "l1.size=8192, 16KiB", LESSON, out="flags")
        text = f"\ufeffPrograms: {LESSON}\r\n\r\nconfigs: fermi\r\nvary:\r\n  L1: {{size: [8kib, 16KiB]}}\r\n"
        self.sweep("--plot", "none", self.write("study.yaml", text.encode()))
        self.assert_same_results("flags", "out")

    @unittest.skipUnless(shutil.which("gnuplot"), "needs gnuplot")
    def test_names_stay_text(self):
        names = ['=1+1,"a"', "`echo b` 5%d x_1 @c \\n '"]
        study = {"programs": [{"name": name, "run": str(LESSON)} for name in names], "configs": "fermi"}
        self.sweep(self.write("study.yaml", json.dumps(study)))
        self.assertEqual([row["program"] for row in self.rows()], ["'" + names[0], names[1]])
        self.assertEqual((self.folder / "out/plots/cycles-by-program.png").read_bytes()[:4], b"\x89PNG")
        script = (self.folder / "out/plots/cycles-by-program.gp").read_text()
        drawn = self.execute("gnuplot", self.write("svg.gp", script.replace("pngcairo", "svg"))).stdout
        for text in [*names, "cycles by program"]:
            self.assertIn(f">{text}<", html.unescape(drawn))

    def test_results_stand_without_gnuplot(self):
        done = self.sweep("--config", "fermi,gcn", LESSON, env={"PATH": str(self.folder)})
        self.assertIn("install gnuplot", done.stderr)
        self.assertEqual(len(self.rows()), 2)

    def test_mistakes(self):
        self.write("new.yaml", "format: 2\nprograms: [a]\n")
        self.write("typo.yaml", f"programs: {LESSON}\nvary:\n  sm.count: [1, two]\n")
        many = ",".join(map(str, range(1, 102)))
        for args, fragment in [
            ([], "name a study file"),
            (["--vary", "sm.cuont=1", LESSON], "sm.count"),
            (["--vary", "sm.count", LESSON], "needs a key and '='"),
            (["--vary", "sm.count=1,1", LESSON], "twice"),
            (["--vary", "l1.line=96", LESSON], "every point is invalid"),
            (["--vary", f"sm.count={many}", "--vary", f"l1.mshrs={many}", LESSON], "more than 10000 points"),
            (["--plot", "cyles", LESSON], "did you mean cycles?"),
            (["--sensitivity", "--functional", LESSON], "compares times"),
            (["--stats", "s.json", LESSON], "cannot be given --stats"),
            ([PROGRAMS / "saxpy/saxpy.ptx", "--kernel", "nope", "--block", "1"], "nope"),
            (["--", "./absent"], "missing"),
            (["new.yaml"], "new.yaml:1:9: error: this study has format 2"),
            (["typo.yaml"], "typo.yaml:3:17: error:"),
            (["--config", "gcn", DATA / "study-format-1.yaml"], "does not go with a study file"),
        ]:
            with self.subTest(args=args):
                self.assert_refused(["sweep", "--out", "out", *args], fragment)
        self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
