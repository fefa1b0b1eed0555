"""The viewer without a display: screenshots, animations, and the layout of every view."""

import itertools
import struct
import unittest

from harness import PROGRAMS, Case
from viewing import KERNEL, SAMPLE, Frame, away_from_desktop

VIEWS = ("chip", "sm", "warp", "timeline")
TRANSPOSE = PROGRAMS / "transpose" / "launch.yaml"
NO_DISPLAY = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "SDL_VIDEODRIVER": ""}


def count_gif_frames(data):
    at, frames = 13 + 3 * 256, 0
    while data[at] != ord(";"):
        is_image = data[at] == ord(",")
        at += 11 if is_image else 2
        frames += is_image
        while data[at]:
            at += data[at] + 1
        at += 1
    return frames


class Pictures(Case):
    def shoot(self, *args):
        self.simtlab("view", "--screenshot", "a.png", *args, env={**NO_DISPLAY, "SIMTLAB_VIEW_TEXT": "text.json"})
        return Frame(self.folder / "text.json")

    def test_no_text_overlaps_or_is_cut_off(self):
        chips = ("fermi", "kepler", "gcn", "h100")
        for chip in chips:
            self.simtlab("run", "--config", chip, "--trace", f"{chip}.trace", "--trace-launches", "1-2", TRANSPOSE)
        sides = [[f"{chip}.trace", "--launch", 2] for chip in chips]
        sides += [["fermi.trace", "h100.trace", "--launch", "2,1"], ["gcn.trace", "kepler.trace", "--launch", "1,2"]]
        for side, view, size in itertools.product(sides, VIEWS, ("1280x720", "1920x1080")):
            with self.subTest(side=side, view=view, size=size):
                frame = self.shoot(*side, "--view", view, "--size", size)
                self.assertGreater(len(frame.texts), 80)
                self.assertEqual(frame.faults(), [])

    def test_odd_chips_and_sizes(self):
        settings = ("sm.count=1", "sm.count=1024", "sm.schedulers=16")
        for (setting, size), view in itertools.product(zip(settings, ("640x360", "900x1400", "3840x2160")), VIEWS):
            with self.subTest(setting=setting, view=view):
                self.assertEqual(self.shoot("--set", setting, KERNEL, "--view", view, "--size", size).faults(), [])

    def test_the_moment_that_it_picks_shows_why_each_transpose_is_slow(self):
        launches = self.launches("--config", "fermi", "--trace", "a.trace", TRANSPOSE)
        findings = (
            "Not coalesced 32 sectors in 32 lines, where 4 would do",
            "32-way bank conflict",
            "No bank conflict",
        )
        for number, (launch, finding) in enumerate(zip(launches, findings), 1):
            words = self.shoot("a.trace", "--launch", number, "--view", "warp").words
            cycles = max(launch["stalls"].values())
            for expected in (
                finding,
                launch["bottleneck"],
                f"{launch['cycles']:,} cycles",
                f"{launch['warp_instructions']:,} warp instructions",
                f"IPC {launch['ipc']:.2f}",
                f" {100 * cycles / sum(launch['stalls'].values()):.0f}%",
            ):
                self.assertIn(expected, words)

    def test_two_configs_stand_side_by_side(self):
        frame = self.shoot("--config", "fermi,gcn", KERNEL, "--view", "warp", "--size", "1600x900")
        self.assertTrue(frame.middle_of("gtx480")[0] < 800 < frame.middle_of("hd7970")[0])
        self.assertRegex(frame.words, "of 32 active.*of 64 active")
        png = (self.folder / "a.png").read_bytes()
        self.assertEqual((png[:4], struct.unpack(">II", png[16:24])), (b"\x89PNG", (1600, 900)))

    def test_colliding_atomics_are_named(self):
        words = self.shoot(PROGRAMS / "spin-lock" / "launch.yaml", "--config", "fermi", "--view", "warp").words
        self.assertRegex(words, r"Atomics collide \d+ lanes take turns at 1 address")

    def test_values_past_the_allowance_are_missing_and_the_advice_brings_them_back(self):
        place = ["a.trace", "--view", "warp", "--sm", 1, "--warp", 1, "--at", 20000]
        run = ["run", "--config", "fermi", "--trace", "a.trace", PROGRAMS / "nbody" / "launch.yaml"]
        self.simtlab(*run)
        self.assertIn("Run with --trace-sms 1", self.shoot(*place).words)
        self.simtlab(*run, "--trace-sms", 1)
        self.assertIn("newest first", self.shoot(*place).words)

    def test_source_stays_text(self):
        self.assertIn("<b>%s %n</b>", self.shoot(SAMPLE, "--view", "warp", "--at", 0, "--size", "2400x720").words)

    def test_an_animation_has_a_frame_for_each_cycle_of_a_short_range(self):
        options = ["--gif", "a.gif", "--cycles", "100-111", "--view", "chip,warp", "--size", "640x360"]
        self.simtlab("view", SAMPLE, *options, env={**NO_DISPLAY, "SIMTLAB_VIEW_TEXT": "text.json"})
        gif = (self.folder / "a.gif").read_bytes()
        self.assertEqual((gif[:6], struct.unpack("<HH", gif[6:10]), count_gif_frames(gif)), (b"GIF89a", (640, 360), 12))
        self.assertRegex(Frame(self.folder / "text.json").words, "cycle 111.*Registers")

    def test_a_window_without_a_display_suggests_pictures(self):
        blind = {**NO_DISPLAY, **away_from_desktop(self.folder), "SDL_VIDEODRIVER": "dummy"}
        for target, env in ((KERNEL, NO_DISPLAY), (SAMPLE, blind)):
            self.assertRegex(self.simtlab("view", target, status=2, env=env).stderr, "display.*--screenshot.*--gif")

    def test_bad_requests(self):
        for options, message in (
            ([SAMPLE, "--at", 10**6], "--at 1000000 is not in the trace"),
            ([SAMPLE, "--sm", 2], "which has 0 to 1"),
            ([SAMPLE, "--warp", 99], "--warp 99 is not"),
            ([SAMPLE, "--launch", 3], "there is no launch 3"),
            ([SAMPLE, "--view", "lane"], "chip, sm, warp or timeline"),
            ([SAMPLE, "--size", "10x10"], "--size must be"),
            ([SAMPLE, "--config", "gcn"], "does not apply to a trace"),
            ([SAMPLE, SAMPLE, SAMPLE], "three targets"),
            ([KERNEL, "--config", "fermi,gcn,h100"], "not 3"),
            ([KERNEL, "--functional"], "--functional has none"),
            (["missing.trace"], "cannot read"),
            (["missing.yaml"], "cannot read"),
            (["--", "true"], "nothing to show"),
            ([], "name a launch file"),
        ):
            self.assert_refused(["view", "--screenshot", "a.png", *options], message)
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
