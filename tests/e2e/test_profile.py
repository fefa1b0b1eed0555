"""simtlab profile in the terminal: the advice, the listing, the sums, programs and bad input."""

import os
import re
import unittest
from collections import Counter

from harness import PROGRAMS, python_command
from profiled import HABITS, TRANSPOSE, ProfileCase
from test_driver import PRELUDE

SMALL_CHIP = ["--config", "fermi", "--set", "sm.count=4", "--set", "launch.overhead=0"]


class Advice(ProfileCase):
    def test_a_trace_can_be_recorded_beside_the_profile(self):
        done = self.simtlab("profile", "--trace", "t.trace", PROGRAMS / "transpose" / "tiled.yaml", status=None)
        if "zstd" in done.stderr:
            self.skipTest("this build has no traces")
        self.assertIn("32-way bank conflict in 'tile'", done.stderr)
        self.simtlab("run", "--trace", "alone.trace", PROGRAMS / "transpose" / "tiled.yaml")
        self.assertEqual((self.folder / "t.trace").read_bytes(), (self.folder / "alone.trace").read_bytes())

    def test_the_transposes_need_coalescing_then_padding_then_neither(self):
        for chip in ("fermi", "kepler", "gcn", "h100"):
            with self.subTest(chip):
                naive, tiled, padded = (
                    self.advice("--config", chip, TRANSPOSE / f"{name}.yaml") for name in ("naive", "tiled", "padded")
                )
                self.assertRegex(naive[0], r"^line 9: uncoalesced store to 'out', 32 sectors.* 2,048 bytes apart")
                self.assertRegex(tiled[0], r"^line 22: (16|32)-way bank conflict in 'tile', \d+% of stalls.* row to 33")
                self.assertNotRegex(" ".join(padded).lower(), "coalesc|conflict|bank")

    def habit(self, kernel, grid=48, block=256, *more):
        return self.advice(*SMALL_CHIP, *HABITS, "--kernel", kernel, "--grid", grid, "--block", block, *more)

    def test_each_fault_comes_first_in_the_kernel_that_has_it(self):
        for launch, expected in [
            (["fields"], r"line 8: uncoalesced load from 'in'.* 32 bytes apart and use 4 .* structures"),
            (["gather"], r"line 13: uncoalesced load.* unrelated addresses"),
            (["column", 24, "16,16"], r"line 24: 8-way bank conflict in 'tile'.* 16 elements apart.* row to 18"),
            (["uneven"], r"line 32: divergent branch.* 9\d% of the lanes"),
            (["total"], r"line 39: contended atomic on 'out', 32 lanes"),
            (["table"], r"line 46: local memory"),
            (["lookup"], r"line 57: non-uniform constant read of 'weights', 32 addresses"),
            (["promoted"], r"line 66: FP64 arithmetic, at 1/8 of the FP32 rate"),
            (["quotient"], r"line 75: division"),
            (["waves"], r"line 84: special functions"),
            (["relay", 4, 1024], r"line 95: warps wait at a barrier"),
            (["chain", 1], r"The grid is too small: 1 block for 4 SMs"),
            (["chain", 64, 8], r"A block of 8 threads leaves 75% .* multiple of 32"),
            (["chain", 16, 32, "--shared", 20000], r"Occupancy is only 4% .* by shared memory.* 12 KiB .* 4 blocks"),
            (["straggler"], r"A long tail"),
        ]:
            with self.subTest(launch):
                self.assertRegex(self.habit(*launch)[0], "^" + expected)

    def test_atomics_that_meet_only_at_the_l2_are_contended_too(self):
        text = self.profile("--config", "fermi", PROGRAMS / "histogram/launch.yaml")
        self.assertRegex(text, r"histogram_global on .*\n\n  1\. line \d+: contended atomic")
        launches = self.launches("--config", "fermi", PROGRAMS / "histogram/launch.yaml")
        self.assertEqual(launches[0]["bottleneck_kind"], "atomic_collisions")

    def test_a_good_kernel_is_told_its_limit_and_nothing_else(self):
        advice = self.advice("--config", "fermi", *HABITS, "--kernel", "copy", "--grid", "256", "--block", "256")
        self.assertEqual(len(advice), 2)
        self.assertRegex(advice[0], "^Nothing in the code stands out")
        self.assertRegex(advice[1], "^DRAM sets the pace")

    def test_the_estimate_is_near_what_the_fix_saves(self):
        options = ["--config", "fermi", "--set", "launch.overhead=0"]
        before, after = (
            self.launches(*options, TRANSPOSE / name)[0]["cycles"] for name in ("tiled.yaml", "padded.yaml")
        )
        estimate = re.search(r"save about (\d+)%", self.advice(*options, TRANSPOSE / "tiled.yaml")[0])[1]
        self.assertAlmostEqual(int(estimate), 100 * (1 - after / before), delta=20)


class Listing(ProfileCase):
    def test_lines_and_instructions_add_up_to_the_stats(self):
        target = ["--config", "gcn", PROGRAMS / "reduce/launch.yaml"]
        launches = self.launches(*target)
        self.profile("--stats", "stats.json", "--html", "page.html", *target)
        self.assertEqual(self.read_stats()["launches"], launches)
        kernels = self.page_data()["kernels"]
        self.assertEqual([kernel["symbol"] for kernel in kernels], [launch["kernel"] for launch in launches])
        for kernel, launch in zip(kernels, launches, strict=True):
            lines = [line for file in kernel["files"] for line in file["lines"]]
            for rows in (lines, [instruction for line in lines for instruction in line["code"]]):
                counters, stalls = (
                    sum((Counter(row["tally"][part]) for row in rows), Counter()) for part in ("counters", "stalls")
                )
                self.assertLessEqual({"warp_instructions", "global_load_sectors", "branches"}, set(counters))
                self.assertEqual(dict(counters), {name: launch[name] for name in counters})
                self.assertEqual(stalls, +Counter({**launch["stalls"], "idle": 0, "launch": 0}))

    def test_the_source_is_annotated_and_ptx_lists_instructions(self):
        self.write("kernel.cu", "int i = threadIdx.x;\nout[32 * i] = i;\n}\n")
        text = self.profile(*self.strided())
        self.assertRegex(
            text, r"% #+ +256 +100% +2  out\[32 \* i\] = i;\n(.*\n)? +\^ store 32 sectors/request \(ideal 4\)"
        )
        self.assertNotIn("st.global", text)
        self.assertRegex(self.profile("--ptx", *self.strided()), r"256 +100% +\| +st.global.u32 \[%rd2\], %r1\n")

    def test_the_source_is_found_as_written_beside_the_ptx_or_by_its_base_name(self):
        for number, (written, actual) in enumerate(
            [("src/a.cu", "src/a.cu"), ("src/b.cu", "ptx/src/b.cu"), ("/no/such/folder/c.cu", "ptx/c.cu")]
        ):
            self.write(actual, f"first\nsecond {number}\n")
            self.assertIn(f"2  second {number}\n", self.profile(*self.strided(written, "ptx/kernel.ptx")))

    def test_odd_bytes_in_the_source_are_harmless(self):
        self.write("kernel.cu", b"\xef\xbb\xbffirst\r\na\tb\x1b[2J\0\xff\xc2\x9b\xe2\x80\xae\xc3\xa9\r\n" + b"x" * 500)
        text = self.profile(*self.strided())
        self.assertIn("1  first\n", text)
        self.assertIn("2  a   b\ufffd[2J\ufffd\ufffd\ufffd\ufffd\u00e9\n", text)
        self.assertIn("xxx...\n", text)

    def test_without_the_source_file_the_lines_are_still_named(self):
        os.mkfifo(self.folder / "pipe.cu")
        self.write("huge.cu", b"x\n" * (3 << 20))
        for source in ("missing.cu", "pipe.cu", "huge.cu"):
            text = self.profile(*self.strided(source))
            self.assertIn(f"1. {source}:2: uncoalesced store", text)
            self.assertIn(f"The source file {source} could not be read", text)

    def test_without_line_information_it_works_by_ptx_line(self):
        args = self.strided()
        path = self.folder / "kernel.ptx"
        path.write_text(re.sub(r"\.(loc|file) .*", "", path.read_text()))
        text = self.profile(*args)
        self.assertIn("1. PTX line 14: uncoalesced store", text)
        self.assertIn("14  st.global.u32", text)
        self.assertIn("-lineinfo", text)


class Runs(ProfileCase):
    def test_a_program_s_launches_are_summed_by_kernel_across_processes(self):
        body = """
parent = os.fork()
start()
data, increase = upload(*range(64)), function("increase")
for turn in range(499):
    must(launch(increase, data, c_uint32(1), threads=1 + turn % 64))
must(launch(function("increase"), data, c_uint32(1)))
if parent:
    os.wait()
    must(launch(function("nothing")))
    sys.exit(5)
"""
        script = self.write("client.py", PRELUDE + body)
        text = self.profile(*SMALL_CHIP, "--stats", "stats.json", "--", *python_command(script), status=5)
        launches = self.read_stats()["launches"]
        cycles = sum(launch["cycles"] for launch in launches if launch["kernel"] == "increase")
        self.assertRegex(text, rf" {cycles:,} +1,000  increase\n.* 1  nothing\n")
        self.assertIn("1,000 launches, the longest with", text)
        self.assertLess(len(text.splitlines()), 60)
        self.assertNotIn("profile", launches[0])

    def test_a_launch_that_is_stopped_profiles_what_ran(self):
        text = self.profile(*self.strided(words=20000), "--html", "page.html", status=1)
        self.assertRegex(text, r"(?s)error: .*stopped by a bad address; the profile covers what ran.*Executed")
        self.assertIn("bad address", self.page_data()["kernels"][0]["caveats"][0])

    def test_ctrl_c_profiles_what_ran(self):
        body = """
import signal
signal.signal(signal.SIGINT, lambda *_: os._exit(130))
start()
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
os.kill(os.getpid(), signal.SIGINT)
launch(function("count_to"), c_uint64(1 << 60))
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
"""
        text = self.profile("--", *python_command(self.write("client.py", PRELUDE + body)), status=130)
        self.assertRegex(text, r"(?s)count_to on .*stopped by an interrupt.*Executed")

    def test_quiet_leaves_only_the_page(self):
        self.assertEqual(self.profile("--quiet", "--html", "page.html", *self.strided()), "")
        self.assertEqual(self.page_data()["kernels"][0]["advice"][0]["kind"], "uncoalesced_stores")

    def test_bad_input_is_refused_before_the_run(self):
        self.assert_refused(["profile", "--functional", *self.strided()], "--functional counts none")
        self.assert_refused(["profile", *self.strided(), "--config", "fermi,gcn"], "takes one config")
        self.assert_refused(["profile", "--html", "no/page.html", "--", "touch", "ran"], "no/page.html")
        self.assert_refused(["profile", "--html", "page.html", "missing.yaml"], "missing.yaml")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["kernel.ptx"])


if __name__ == "__main__":
    unittest.main()
