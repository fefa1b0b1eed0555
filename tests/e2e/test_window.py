"""The real window, on a virtual X server of the tests' own, driven by keys and the mouse."""

import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import SIMTLAB, TIMEOUT_SECONDS, Case
from viewing import ENDLESS, ENDLESS_FLAGS, KERNEL, SAMPLE, Frame, away_from_desktop, wait_for

SKIPPED = 77
ISSUING, BARRIER, ACCENT = 0x6CF5BD, 0xF0E442, 0x56B4E9


def cycle_of(frame):
    return int(re.search(r"cycle ([\d,]+)", frame.words)[1].replace(",", ""))


class Window(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.screen = Path(scratch.name) / "Xvfb_screen0"
        options = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1920x1080x24"]
        server = subprocess.Popen(
            ["Xvfb", *options, "-fbdir", scratch.name], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        cls.addClassCleanup(server.communicate)
        cls.addClassCleanup(server.terminate)
        display = int(server.stdout.readline())

        cls.env = {**away_from_desktop(scratch.name), "DISPLAY": f":{display}", "SDL_VIDEODRIVER": "x11"}

    def xdotool(self, *args):
        return self.execute("xdotool", *args, env=self.env).stdout

    def open(self, *args):
        self.text, self.events = self.folder / "text.json", 0
        self.xdotool("mousemove", 1919, 1079)
        self.viewer = subprocess.Popen(
            [str(word) for word in (SIMTLAB, "view", *args)],
            cwd=self.folder,
            env={**os.environ, **self.env, "SIMTLAB_VIEW_TEXT": str(self.text)},
            start_new_session=True,
        )
        self.addCleanup(self.kill_viewer)
        wait_for(self.text.exists, self.viewer)
        self.window = self.xdotool("search", "--sync", "--name", "^simtlab$").split()[0]
        self.xdotool("windowmove", self.window, 0, 0, "windowfocus", "--sync", self.window)
        return self.frame()

    def kill_viewer(self):
        if self.viewer.poll() is None:
            os.killpg(self.viewer.pid, 9)
            self.viewer.wait()

    def close(self):
        self.xdotool("key", "q")
        self.assertEqual(self.viewer.wait(TIMEOUT_SECONDS), 0)

    def frame(self, condition=lambda frame: True):
        """The first frame after all the input so far that meets the condition."""

        def probe():
            frame = Frame(self.text)
            return frame if frame.events >= self.events and condition(frame) else None

        frame = wait_for(probe, self.viewer)
        self.assertEqual(frame.faults(), [])
        return frame

    def press(self, *keys):
        self.events += len(keys)
        self.xdotool("key", *keys)
        return self.frame()

    def click(self, x, y, button=1):
        self.events += 1
        self.xdotool("mousemove", x, y, "click", button)
        return self.frame()

    def assert_pixel(self, x, y, colour):
        def pixel():
            with self.screen.open("rb") as screen:
                header = struct.unpack(">25I", screen.read(100))
                screen.seek(header[0] + 12 * header[19] + y * header[12] + 4 * x)
                return int.from_bytes(screen.read(3), "little")

        wait_for(lambda: pixel() == colour, self.viewer)

    def test_stepping_through_a_warp_agrees_with_stats(self):
        # A short branch would be predicated, and no lane would wait.
        ptx = KERNEL.with_suffix(".ptx")
        self.write(ptx.name, ptx.read_bytes().replace(b"JOIN:", b"add.u32 %value, %value, %other;" * 8 + b"JOIN:"))
        launch_file = self.write(KERNEL.name, KERNEL.read_bytes())
        (launch, _) = self.launches("--config", "fermi", "--trace", "a.trace", launch_file)
        frame = self.open("a.trace", "--at", 0, "--view", "warp")
        self.assertIn(f"{launch['cycles']:,} cycles", frame.words)
        self.assertIn("starting", frame.words)
        frames = [self.press("n")]
        while cycle_of(frame := self.press("n")) > cycle_of(frames[-1]):
            frames.append(frame)
        warps, seen = 8, " ".join(frame.words for frame in frames)
        self.assertEqual(len(frames) * warps, launch["machine_instructions"])
        self.assertIn(f"{launch['global_store_sectors'] // warps} sectors in 8 lines", seen)
        self.assertIn(f"{launch['shared_conflicts'] // warps + 1}-way bank conflict", seen)
        self.assertRegex(seen, "8 of 32 active.{0,200}24 wait to reconverge at line 10")
        self.assertIn("%value 7, +3 a lane", seen)
        x, y = frame.middle_of("I", above=200)
        self.assert_pixel(x + 7, y, ISSUING)
        self.assertEqual(cycle_of(self.press("p")), cycle_of(frames[-2]))
        barrier = next(i for i, frame in enumerate(frames) if "This access line 6" in frame.words) + 1
        self.assertIn("B barrier from line 7", self.press("Home", *["n"] * (barrier + 1), "Right").words)
        self.assert_pixel(x + 7, y, BARRIER)
        self.close()

    def test_clicks_drill_down_and_pointing_explains(self):
        frame = self.open(SAMPLE, "--at", 150)
        frame = self.click(*frame.middle_of("SM 1"))
        self.assertRegex(frame.words, "SM 1 4 of 48 warps.*Scheduler 1")
        x, y = frame.middle_of("SM")
        self.assert_pixel(x - 30, y, ACCENT)
        x, y = frame.middle_of("Scheduler 1")
        self.xdotool("mousemove", x + 20, y + 72)
        self.assertIn("Warp 3, of block 3", self.frame(lambda frame: "Warp 3" in frame.overlay).overlay)
        frame = self.click(x + 20, y + 72)
        self.assertRegex(frame.words, "SM 1 Warp 3 .*warp 1 of block 3")
        self.xdotool("mousemove", *next(text["box"][:2] for text in frame.texts if text["text"] == "sleep"))
        self.frame(lambda frame: "Asleep in nanosleep" in frame.overlay)
        self.assertIn("SM 0 Warp 2", self.press("Up", "bracketleft").words)
        self.assertIn("interconnect", self.press("Escape", "Escape").words)
        self.assertIn("launch 2 of 2", self.press("Next").words)
        self.assertIn("play or pause", self.press("question").overlay)
        self.assertNotIn("play or pause", self.click(5, 300).overlay)
        self.close()

    def test_playing_seeking_zooming_and_resizing(self):
        frame = self.open(SAMPLE, "--at", 0, "--view", "timeline")
        self.assertIn("32 cycles/s", self.press("plus").words)
        self.press("space")
        self.frame(lambda frame: cycle_of(frame) > 3)
        paused = cycle_of(self.press("space"))
        self.assertEqual(cycle_of(self.press("Right", "Right", "Left", "shift+Right")), paused + 101)
        last = cycle_of(self.press("End"))
        self.assertIn(f"cycles 0 to {last:,}", frame.words)
        self.assertAlmostEqual(cycle_of(self.click(640, 640)), last / 2, delta=2)

        def shown(frame):
            return [
                int(end.replace(",", "")) for end in re.search(r"cycles ([\d,]+) to ([\d,]+)", frame.words).groups()
            ]

        first, end = shown(self.press("z"))
        self.assertAlmostEqual(end - first, last / 2, delta=2)
        left, right = shown(self.click(640, 300, button=4))
        self.assertTrue(first < left < right < end)
        self.events += 1
        self.xdotool("mousemove", 800, 300, "mousedown", 1, "mousemove", 500, 300, "mouseup", 1)
        self.assertGreater(shown(self.frame())[0], left)
        self.xdotool("windowsize", self.window, 1920, 1080)
        large = self.frame(lambda frame: frame.size == [1920, 1080])
        self.assertGreater(large.texts[0]["box"][3], frame.texts[0]["box"][3])
        self.assertIn("interconnect", self.click(*large.middle_of("Chip")).words)
        self.close()

    def test_it_follows_two_running_simulations_and_stops_them(self):
        self.write("endless.ptx", ENDLESS)

        def recorded(frame):
            return [int(cycle.replace(",", "")) for cycle in re.findall(r"up to cycle ([\d,]+) so far", frame.words)]

        first = recorded(self.open("--config", "fermi,gcn", *ENDLESS_FLAGS))
        self.assertEqual(len(first), 2)
        self.frame(lambda frame: all(now > before for now, before in zip(recorded(frame), first)))
        self.close()
        with self.assertRaises(ProcessLookupError):
            os.killpg(self.viewer.pid, 0)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["endless.ptx", "text.json"])


if __name__ == "__main__":
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        print("skipped: the window's tests need Xvfb and xdotool")
        sys.exit(SKIPPED)
    unittest.main()
