"""--trace and its limits, as seen through the export to Perfetto, which needs no SDL."""

import json
import subprocess
import unittest
from pathlib import Path

from harness import DATA, SIMTLAB, Case, python_command
from viewing import ENDLESS, ENDLESS_FLAGS, KERNEL, SAMPLE, wait_for

CLIENT = f"""
    import os, sys
    from ctypes import *
    sys.path.insert(0, {str(Path(__file__).resolve().parent)!r})
    from driver_client import *
    os.chdir("/")
    start()
    kernel = function("sample", load(open({str(DATA / "view-kernel.ptx")!r}, "rb").read()))
    out = upload_bytes(bytes(8192))
    def go(blocks):
        must(cuda.cuLaunchKernel(kernel, blocks, 1, 1, 64, 1, 1, 0, None, (c_void_p * 1)(addressof(out)), None))
    go(1)
    if os.fork() == 0:
        go(2)
        os._exit(0)
    os.wait()
    go(3)
    os._exit(5)
    """


class Traces(Case):
    def export(self, *args):
        self.simtlab("view", "--perfetto", "out.json", *args)
        return json.loads((self.folder / "out.json").read_text())["traceEvents"]

    def issues(self, *args):
        return [event for event in self.export(*args) if event.get("cat") == "issue"]

    def test_the_export_agrees_with_stats_and_tracing_changes_nothing(self):
        for chip in ("fermi", "gcn"):
            launches = self.launches("--config", chip, "--trace", "a.trace", KERNEL)
            self.assertEqual(launches, self.launches("--config", chip, KERNEL))
            for number, launch in enumerate(launches, 1):
                events = self.export("a.trace", "--launch", number)
                spans = [event for event in events if event["ph"] == "X"]
                self.assertEqual(sum(span["cat"] == "issue" for span in spans), launch["machine_instructions"])
                self.assertEqual(sum(span["dur"] for span in spans), launch["resident_warp_cycles"])
                self.assertIn("DRAM GB/s", {event["name"] for event in events if event["ph"] == "C"})

    def test_the_same_run_gives_the_same_bytes(self):
        for name in ("a.trace", "b.trace"):
            self.simtlab("run", "--trace", name, KERNEL)
        self.assertEqual((self.folder / "a.trace").read_bytes(), (self.folder / "b.trace").read_bytes())
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["a.trace", "b.trace"])

    def test_limits(self):
        whole = self.issues("--config", "fermi", KERNEL, "--launch", 2, "--sm", 1, "--cycles", "120-200")
        limits = ["--trace-launches", "2-", "--trace-sms", "1", "--trace-cycles", "120-200"]
        self.simtlab("run", "--config", "fermi", "--trace", "a.trace", *limits, KERNEL)
        self.assertTrue(whole)
        self.assertEqual(self.issues("a.trace"), whole)
        self.assert_refused(["view", "--perfetto", "b.json", "--launch", 1, "a.trace"], "there is no launch 1")

    def test_a_program_that_forks_changes_folder_and_leaves_abruptly(self):
        launches = self.launches("--trace", "a.trace", "--", *python_command(self.write("client.py", CLIENT)), status=5)
        counts = [len(self.issues("a.trace", "--launch", number)) for number in (1, 2, 3)]
        self.assertEqual(counts, [launch["machine_instructions"] for launch in launches])
        self.simtlab("view", "--perfetto", "live.json", "--launch", 3, "--", *python_command("client.py"), status=5)
        self.assertEqual((self.folder / "live.json").read_bytes(), (self.folder / "out.json").read_bytes())

    def test_a_killed_run_leaves_a_readable_trace_and_the_earlier_one(self):
        self.write("endless.ptx", ENDLESS)
        earlier, partial = self.write("a.trace", SAMPLE.read_bytes()), self.folder / "a.trace.partial"
        with subprocess.Popen([SIMTLAB, "run", "--trace", "a.trace", *ENDLESS_FLAGS], cwd=self.folder) as run:
            try:
                wait_for(lambda: partial.exists() and partial.stat().st_size > 20000, run)
            finally:
                run.kill()
        self.assertEqual(earlier.read_bytes(), SAMPLE.read_bytes())
        self.assertGreater(len(self.issues(partial, "--cycles", "0-2000")), 100)

    def test_a_stopped_launch_is_kept(self):
        self.write("endless.ptx", ENDLESS)
        (launch,) = self.launches("--trace", "a.trace", "--max-instructions", 3000, *ENDLESS_FLAGS, status=1)
        self.assertEqual(len(self.issues("a.trace")), launch["machine_instructions"])

    def test_a_run_without_a_launch_keeps_the_earlier_trace(self):
        earlier = self.write("a.trace", b"earlier")
        self.assert_refused(["run", "--trace", "a.trace", "missing.yaml"], "missing.yaml")
        done = self.simtlab("run", "--trace", "a.trace", "--trace-launches", 9, KERNEL)
        self.assertIn("no launch was traced", done.stderr)
        self.assertEqual((list(self.folder.iterdir()), earlier.read_bytes()), ([earlier], b"earlier"))

    def test_bad_options(self):
        for options, message in (
            (["--trace", "a.trace", "--functional"], "--functional has none"),
            (["--trace-sms", "1"], "goes with --trace FILE"),
            (["--trace", "a.trace", "--trace-sms", "132"], "names no SM"),
            (["--trace", "a.trace", "--trace-cycles", "9-3"], "rising range"),
            (["--trace", "a.trace", "--trace-launches", "0"], "a number from 1"),
            (["--trace", "a.trace", "--config", "fermi,gcn"], "takes one config"),
            (["--trace", "nowhere/a.trace"], "cannot write the trace"),
            (["--trace", "."], "regular file"),
        ):
            self.assert_refused(["run", *options, KERNEL], message)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_bad_files(self):
        sample = SAMPLE.read_bytes()
        for content, message in (
            (b"", "not a trace"),
            (b"launches: []\n" * 9, "not a trace"),
            (sample[:12] + b"\2" + sample[13:], "use a newer simtlab"),
            (sample[:100], "cut off at its start"),
            (sample[:20] + b"\xff" + sample[21:], "damaged at byte 16"),
        ):
            self.assert_refused(["view", "--perfetto", "out.json", self.write("bad.trace", content)], message)
        self.assertFalse((self.folder / "out.json").exists())

    def test_the_command_does_not_link_sdl(self):
        self.assertNotIn(b"libSDL2", SIMTLAB.read_bytes())


if __name__ == "__main__":
    unittest.main()
