"""A full disk or a kill never damages an earlier output, and a failed write never passes for success.

A limit on the size of files stands for both. With SIGXFSZ ignored a write past it fails, as on a full disk. Otherwise
the writer is killed in the middle of that write.
"""

import os
import re
import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from harness import BUILD, DATA, SIMTLAB, SOURCE, TIMEOUT_SECONDS, Case, python_command

DRIVER = BUILD / "frontend/cuda/.libs/libcuda.so.1"
LEFT_OUT = "built without|has no clang|not in this build"
RUN = ["run", "--quiet", "--config", "gtx480", "curve.yaml"]
ENDLESS = (
    ".version 8.0\n.target sm_75\n.address_size 64\n.entry k() { .reg .b64 a; AGAIN: add.u64 a, a, 1; bra AGAIN; }"
)
KILLED_IN_A_LAUNCH = f"""
import os, sys, threading, time
sys.path.insert(0, {str(SOURCE / "tests" / "e2e")!r})
from driver_client import *
def kill_once_traced(size):
    while os.path.getsize("out.trace.partial") == size:
        time.sleep(0.01)
    os.kill(os.getpid(), 9)
start()
threading.Thread(target=kill_once_traced, args=[os.path.getsize("out.trace.partial")]).start()
launch(function("k", load({ENDLESS.encode()!r})))
cuda.cuCtxSynchronize()
"""


def heed_ctrl_c():
    """A shell's background jobs ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class OutputCase(Case):
    def setUp(self):
        super().setUp()
        for name in "curve.yaml", "curve.ptx":
            shutil.copy(SOURCE / "tests" / "record" / name, self.folder)
        self.write("endless.ptx", ENDLESS)
        self.environment = {"XDG_CACHE_HOME": str(self.folder / "cache")}

    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file() and "cache" not in path.parts)
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths if path.suffix != ".partial"}

    def start(self, *args, **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True, **options}
        environment = {**os.environ, **self.environment}
        return subprocess.Popen([SIMTLAB, *args], cwd=self.folder, env=environment, stdin=subprocess.DEVNULL, **options)

    def run_with_room(self, room, on_signal, *args):
        def limit():
            signal.signal(signal.SIGXFSZ, on_signal)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        process = self.start(*args, preexec_fn=limit)
        said = process.communicate(timeout=TIMEOUT_SECONDS)[1]
        self.assertNotEqual(process.returncode, 0, said)
        self.assertNotRegex(said, r"Sanitizer|runtime error:")
        return said

    def make(self, *args):
        done = self.simtlab(*args, status=None, env=self.environment)
        if done.returncode and re.search(LEFT_OUT, done.stderr):
            self.skipTest(done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr)

    def assert_survives(self, pattern, *args):
        """Makes the output, then makes it again with room for nine tenths of it."""
        self.make(*args)
        path = max(self.folder.glob(pattern), key=os.path.getsize)
        room = path.stat().st_size * 9 // 10
        before = self.files()
        self.assertIn("error: ", self.run_with_room(room, signal.SIG_IGN, *args))
        self.assertEqual(self.files(), before)
        self.run_with_room(room, signal.SIG_DFL, *args)
        self.assertEqual({name: self.files().get(name) for name in before}, before)


class EveryWriter(OutputCase):
    def test_statistics(self):
        self.assert_survives("out.json", *RUN, "--stats", "out.json")

    def test_saved_buffers(self):
        self.write("curve.yaml", (self.folder / "curve.yaml").read_text().replace("random", "random, save: out.npy"))
        self.assert_survives("out.npy", *RUN)

    def test_findings(self):
        self.assert_survives("out.json", "check", "curve.yaml", "--json", "out.json")

    def test_profile_pages(self):
        self.assert_survives("out.html", "profile", "--config", "gtx480", "curve.yaml", "--html", "out.html")

    def test_traces(self):
        self.assert_survives("out.trace", *RUN, "--trace", "out.trace")

    def test_what_the_viewer_writes(self):
        view = ["view", DATA / "trace-format-1.trace"]
        self.assert_survives("out.json", *view, "--perfetto", "out.json")
        self.assert_survives("out.png", *view, "--size", "640x360", "--screenshot", "out.png")
        self.assert_survives("out.gif", *view, "--size", "640x360", "--cycles", "0-1", "--gif", "out.gif")

    def test_recordings(self):
        self.assert_survives("out.rec", "record", "--driver", DRIVER, "-o", "out.rec", "curve.yaml")

    @unittest.skipUnless(shutil.which("gnuplot"), "needs gnuplot")
    def test_sweeps(self):
        sweep = ["sweep", "--config", "gtx480", "--vary", "sm.count=1,2", "--out", "out", "curve.yaml"]
        for name in "out/results.csv", "out/results.json":
            self.assert_survives(name, *sweep, "--plot", "none")
        self.make(*sweep, "--plot", "cycles")
        before = self.files()
        self.write("bin/gnuplot", f'#!/bin/sh\ntrap "" XFSZ\nulimit -f 1\nexec {shutil.which("gnuplot")} "$@"\n').chmod(
            0o755
        )
        done = self.simtlab(*sweep, "--plot", "cycles", env={"PATH": f"{self.folder}/bin:{os.environ['PATH']}"})
        self.assertIn("plots are missing", done.stderr)
        shutil.rmtree(self.folder / "bin")
        self.assertEqual(self.files(), before)

    def test_compiled_files(self):
        self.write("main.c", "int main(void) { return 7; }")
        self.assert_survives("main.o", "cc", "--clang", "-c", "main.c")
        self.assert_survives("app", "cc", "--clang", "main.o", "-o", "app")
        self.assertTrue(os.access(self.folder / "app", os.X_OK))

    def test_the_compile_cache_keeps_nothing_of_a_failed_step(self):
        self.write("main.c", "int main(void) { return 7; }")
        self.make("cc", "--clang", "-c", "main.c")
        whole = (self.folder / "main.o").read_bytes()
        shutil.rmtree(self.folder / "cache")
        for on_signal in signal.SIG_IGN, signal.SIG_DFL:
            self.run_with_room(len(whole) // 2, on_signal, "cc", "--clang", "-c", "main.c")
        self.make("cc", "--clang", "-c", "main.c")
        self.assertEqual((self.folder / "main.o").read_bytes(), whole)


class Names(OutputCase):
    def test_a_link_is_kept_and_so_is_what_it_names(self):
        (self.folder / "links").mkdir()
        (self.folder / "links/out.json").symlink_to("../real.json")
        self.assert_survives("real.json", *RUN, "--stats", "links/out.json")
        self.assertTrue((self.folder / "links/out.json").is_symlink())

    def test_a_private_file_stays_private(self):
        path = self.write("out.json", "")
        path.chmod(0o600)
        self.make(*RUN, "--stats", path)
        self.assertEqual((path.stat().st_mode & 0o777, path.read_text()[0]), (0o600, "{"))

    def test_the_longest_name(self):
        self.make(*RUN, "--stats", "n" * 255)
        self.assert_refused([*RUN, "--stats", "n" * 256], "File name too long")

    def test_a_log_on_standard_output_is_added_to(self):
        with self.write("log", "earlier\n").open("a") as log:
            self.start(*RUN, "--stats", "/dev/stdout", stdout=log).communicate()
        self.assertRegex((self.folder / "log").read_text(), r"\Aearlier\n\{")


class Signals(OutputCase):
    def test_a_stopped_recording_leaves_the_earlier_one_and_nothing_else(self):
        record = ["record", "--driver", DRIVER, "-o", "out.rec"]
        self.make(*record, "curve.yaml")
        before = self.files()
        try:
            os.close(os.open(self.folder, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            self.skipTest("this file system has no files without names")
        for number in signal.SIGINT, signal.SIGKILL:
            process = self.start(*record, "endless.ptx", "--grid", "1", "--block", "1", preexec_fn=heed_ctrl_c)
            self.addCleanup(process.kill)
            while process.poll() is None and "libcuda" not in Path(f"/proc/{process.pid}/maps").read_text():
                time.sleep(0.01)
            process.send_signal(number)
            process.communicate(timeout=TIMEOUT_SECONDS)
            self.assertIn(process.returncode, [-number, 128 + number])
            self.assertEqual(self.files(), before)

    def test_the_trace_of_a_killed_program_does_not_replace_a_whole_one(self):
        self.make(*RUN, "--trace", "out.trace")
        before = self.files()
        program = python_command("-c", KILLED_IN_A_LAUNCH)
        done = self.simtlab("run", "--config", "gtx480", "--trace", "out.trace", "--", *program, status=137)
        self.assertIn("out.trace.partial", done.stderr)
        self.assertEqual(self.files(), before)


class StandardOutput(OutputCase):
    def test_a_failed_write_is_an_error(self):
        self.write("script", "info warps\nhelp\n")
        commands = [
            ["--help"],
            ["--version"],
            ["config", "show", "gtx480"],
            ["disasm", "curve.ptx"],
            [*RUN, "--print", "y"],
            [*RUN, "--stats", "/dev/stdout"],
            ["debug", "-x", "script", "curve.yaml"],
        ]
        for command in commands:
            with self.subTest(command=command), open("/dev/full", "w") as full:
                process = self.start(*command, stdout=full)
                said = process.communicate(timeout=TIMEOUT_SECONDS)[1]
                self.assertEqual(process.returncode, 2, said)
                self.assertRegex(said, f"cannot write.*(No space left|disk full)|{LEFT_OUT}")


if __name__ == "__main__":
    unittest.main()
