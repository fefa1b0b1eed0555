"""The progress bar and Ctrl-C, on a pseudo-terminal. Each test waits for output, never for a time."""

import contextlib
import os
import pty
import signal
import unittest
from pathlib import Path

from harness import DATA, PROGRAMS, SIMTLAB, TIMEOUT_SECONDS, Case, python_command

CTRL_C = b"\x03"
UNLIMITED = ("--max-instructions", "0", "--stats", "stats.json")
COUNT_TO = (DATA / "front-kernels.ptx", "--kernel", "count_to", "--block", "32")


class Terminal(Case):
    def on_terminal(self, *args, interrupt_after=None):
        """Returns the exit status and all that the terminal showed."""
        child, terminal = pty.fork()
        if child == 0:
            os.chdir(self.folder)
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.alarm(TIMEOUT_SECONDS)
            os.execv(SIMTLAB, [str(word) for word in (SIMTLAB, "run", *args)])
        shown = b""
        # Linux ends a terminal's output with EIO.
        with contextlib.suppress(OSError):
            while chunk := os.read(terminal, 4096):
                shown += chunk
                if interrupt_after and interrupt_after in shown:
                    os.write(terminal, CTRL_C)
                    interrupt_after = None
        status = os.waitpid(child, 0)[1]
        os.close(terminal)
        self.assertTrue(os.WIFEXITED(status), shown)
        return os.WEXITSTATUS(status), shown.decode()

    def assert_interrupted(self, status, shown):
        self.assertEqual(status, 130, shown)
        self.assertRegex(shown, r"count_to \[[#.]{20}\] +\d+%")
        after_bar = shown.rpartition("\r\033[K")[2]
        self.assertIn("Partial result", after_bar)
        self.assertGreater(self.read_stats()["launches"][-1]["warp_instructions"], 0)

    def test_the_bar_shows_time_left_and_ctrl_c_reports_what_ran(self):
        for mode in ([], ["--functional"]):
            args = (*COUNT_TO, "--grid", "2000000000", "--args", "100", *UNLIMITED, *mode)
            self.assert_interrupted(*self.on_terminal(*args, interrupt_after=b" left  "))

    def test_ctrl_c_stops_a_block_that_never_ends(self):
        result = self.on_terminal(*COUNT_TO, "--args", "0", *UNLIMITED, interrupt_after=b"time left unknown")
        self.assert_interrupted(*result)

    def test_ctrl_c_in_a_program_reports_too(self):
        script = f"""
            import sys
            sys.path.insert(0, {str(Path(__file__).resolve().parent)!r})
            from driver_client import *
            start()
            launch(function("count_to"), c_uint64(0))
            cuda.cuCtxSynchronize()
        """
        program = python_command(self.write("client.py", script))
        self.assert_interrupted(*self.on_terminal(*UNLIMITED, "--", *program, interrupt_after=b"time left unknown"))

    def test_quiet_shows_nothing_and_a_pipe_gets_no_bar(self):
        self.assertEqual(self.on_terminal("--quiet", PROGRAMS / "first-lesson/launch.yaml"), (0, ""))
        done = self.simtlab("run", *COUNT_TO, "--args", "0", "--max-instructions", "3e6", status=1)
        self.assertNotIn("\033", done.stderr)


if __name__ == "__main__":
    unittest.main()
