"""Plug-ins: the examples, and tests/plugins/probe.c, which is built against version 1 of the header."""

import csv
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, PROGRAMS, SIMTLAB, SOURCE, Case, python_command

EXAMPLES = sorted((PROGRAMS / "plugins").glob("*.c"))
OPENCL_PROGRAM = BUILD / "programs/opencl/histogram"
STENCIL, SCAN, LESSON = (PROGRAMS / name / "launch.yaml" for name in ("stencil", "scan", "first-lesson"))
# Small enough for every cache to evict, and every SM to fill.
SMALL = "--config", "fermi", "--set", "sm.count=2", "--set", "l1.size=1KiB", "--set", "l2.size=24KiB"
BUILT_IN = {
    "sm.scheduler": "lrr",
    "block.placement": "round-robin",
    "l1.indexing": "linear",
    "l1.replacement": "lru",
    "l1.bypass": "none",
    "l2.replacement": "lru",
}
PROBE = dict.fromkeys(BUILT_IN, "probe.so")
CLIENT = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
from driver_client import *
import os
os.chdir("/")
start()
launch(function("k", load(b".version 6.0\\n.target sm_30\\n.address_size 64\\n.entry k() {{ ret; }}")), threads=96)
must(cuda.cuCtxSynchronize())
"""


def settings(keys):
    return [f"--set={key}={value}" for key, value in keys.items()]


def setUpModule():
    global BUILT
    BUILT = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(BUILT.cleanup)
    for source in [*EXAMPLES, SOURCE / "tests/plugins/probe.c"]:
        output = f"{BUILT.name}/{source.stem}.so"
        subprocess.run([SIMTLAB, "plugin", "--cflags=-Werror -O0", "-o", output, source], check=True)


class PluginCase(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(BUILT.name, self.folder, dirs_exist_ok=True)

    def build(self, body, status=0):
        self.write("mine.c", f"#include <simtlab_plugin.h>\n{body}\n")
        return self.simtlab("plugin", "mine.c", status=status)


class Policies(PluginCase):
    def test_copies_of_the_built_in_policies_give_the_same_counters(self):
        for launch, more in (STENCIL, {"l1.fill": 32}), (SCAN, {"sm.dual_issue": "true"}):
            ours = self.launches(*SMALL, *settings({**BUILT_IN, **more}), launch)
            self.assertEqual(self.launches(*SMALL, *settings({**PROBE, **more}), launch), ours)

    def test_the_number_of_host_threads_changes_nothing(self):
        keys = {"sm.scheduler": "critical.so", "block.placement": "neighbours.so", "sm.count": 8}
        keys.update(dict.fromkeys(["l1.replacement", "l1.bypass", "l2.replacement"], "srrip.so"))
        one, many = (self.launches(*SMALL, *settings(keys), "--threads", count, STENCIL) for count in (1, 3))
        self.assertEqual(many, one)

    def test_they_may_hold_back_warps_blocks_and_lines(self):
        def first(mode, key):
            return self.launches(*SMALL, *settings({key: "probe.so", "plugin.parameter": mode}), STENCIL)[0]

        usual = first(0, "l1.bypass")
        self.assertGreater(first(13, "sm.scheduler")["active_cycles"], 3 * usual["active_cycles"])
        alone = first(11, "block.placement")
        self.assertEqual(alone["sm_active_cycles_sum"], alone["active_cycles"])
        self.assertLessEqual(alone["resident_warp_cycles"], 8 * alone["active_cycles"])
        self.assertGreater(first(9, "l1.replacement")["l1_misses"], usual["l1_misses"])
        self.assertEqual((first(12, "l1.bypass")["l1_misses"], usual["l1_misses"] > 0), (0, True))

    def test_an_illegal_choice_is_named(self):
        mistakes = [
            (1, "sm.scheduler", r"chose warp \d+, which is not ready"),
            (2, "sm.scheduler", "chose no warp in 1000000 turns in a row"),
            (3, "sm.scheduler", "asked about warp 63, which is not resident"),
            (4, "block.placement", r"chose SM 0 for block \d+, but that SM is full"),
            (5, "block.placement", "chose SM 2, and the chip has SMs 0 to 1"),
            (6, "block.placement", "chose no SM for block 0, although the chip is empty"),
            (7, "l1.indexing", "chose set 2, and the cache has sets 0 to 1"),
            (7, "l2.indexing", "chose set"),
            (8, "l1.replacement", "chose way 4, and the cache has ways 0 to 3"),
            (9, "l2.replacement", "chose no way for a write"),
            (10, "l1.bypass", "asked for 'l1.lime', which is not a numeric config key"),
        ]
        for mode, key, message in mistakes:
            with self.subTest(message):
                chosen = settings({key: "probe.so", "plugin.parameter": mode, "l1.ways": 4})
                done = self.simtlab("run", *SMALL, *chosen, STENCIL, status=2)
                self.assertRegex(done.stderr, rf"error: {key}: \S+/probe.so {message}")

    def test_the_examples_are_short_and_change_what_they_should(self):
        self.assertEqual([len(path.read_text().splitlines()) < 60 for path in EXAMPLES], [True] * 4)
        for launch, keys, counter in [
            (SCAN, {"sm.scheduler": "critical.so"}, "stalls"),
            (STENCIL, {"block.placement": "neighbours.so"}, "l1_misses"),
            *((STENCIL, {key: "srrip.so"}, "l1_misses") for key in ("l1.replacement", "l1.indexing", "l1.bypass")),
            (STENCIL, {"l2.replacement": "srrip.so", "l2.indexing": "srrip.so"}, "stalls"),
        ]:
            with self.subTest(keys):
                usual, changed = (self.launches(*SMALL, *more, launch) for more in ([], settings(keys)))
                self.assertNotEqual([each[counter] for each in changed], [each[counter] for each in usual])


class Observers(PluginCase):
    def test_the_counters_of_two_observers_in_both_modes(self):
        self.write("lab/chip.yaml", "extends: fermi\nplugin: {observers: [../patterns.so, ../probe.so]}")
        launch = PROGRAMS / "transpose/tiled.yaml"
        for mode in [], ["--functional"]:
            (ran,) = self.launches("--config", "lab/chip.yaml", *mode, launch)
            expected = {"uniform": 0, "contiguous": 2 * 512 * 512 // 32, "strided": 0, "scattered": 0}
            expected.update(warps=ran["warp_instructions"], threads=ran["thread_instructions"])
            self.assertEqual(
                ran["observed"], {**expected, "shared_bytes": 2 * 4 * 512 * 512, "fused": 0, "finishes": 1}
            )

    def test_the_report_has_them(self):
        watch = "--set=plugin.observers=patterns.so"
        done = self.simtlab("run", "--functional", watch, PROGRAMS / "transpose/naive.yaml")
        self.assertRegex(done.stderr, r"Observed +uniform +0\n +contiguous +8,192\n +strided +8,192\n")

    def test_a_program_that_changes_directory(self):
        chosen = settings({**PROBE, "plugin.observers": "probe.so"})
        (ran,) = self.launches(*chosen, "--", *python_command("-S", "-c", CLIENT))
        self.assertEqual(ran["observed"]["threads"], 96)

    def test_a_programs_illegal_choice_and_missing_file(self):
        program = "--", *python_command("-S", "-c", CLIENT)
        done = self.simtlab("run", *settings({**PROBE, "plugin.parameter": 5}), *program, status=None)
        self.assertIn("chose SM 132", done.stderr)
        self.assertNotEqual(done.returncode, 0)
        self.assert_refused(["run", "--set=sm.scheduler=gone.so", *program], "gone.so cannot be read")

    @unittest.skipUnless(OPENCL_PROGRAM.exists(), "needs the OpenCL driver")
    def test_an_opencl_program(self):
        chosen = settings({**PROBE, "plugin.observers": "probe.so"})
        env = {"XDG_CACHE_HOME": str(self.folder), "ASAN_OPTIONS": "detect_leaks=0"}
        self.simtlab("run", "--config=kaveri", "--stats=stats.json", *chosen, "--", OPENCL_PROGRAM, env=env)
        ran = self.read_stats()["launches"][0]
        self.assertEqual(ran["observed"]["warps"], ran["warp_instructions"])


class Sweeps(PluginCase):
    def test_a_study_varies_plug_ins_and_notices_a_new_build(self):
        self.write(
            "lab/study.yaml",
            f"""
            programs: [{LESSON}]
            configs: [fermi]
            vary: {{sm.scheduler: [lrr, ../probe.so, ../critical.so], plugin.observers: [none, ../probe.so]}}
            plot: [observed_warps]
            """,
        )
        self.simtlab("sweep", "--out", "out", "lab/study.yaml")
        with open(self.folder / "out/results.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual([row["sm.scheduler"] for row in rows[::2]], ["lrr", "../probe.so", "../critical.so"])
        self.assertEqual([row["observed_warps"] for row in rows], ["", rows[0]["warp_instructions"]] * 3)
        if shutil.which("gnuplot"):
            self.assertTrue((self.folder / "out/plots/observed_warps-by-sm.scheduler.png").exists())
        shutil.copy(self.folder / "probe.so", self.folder / "critical.so")
        self.assert_refused(["sweep", "--out", "out", "lab/study.yaml"], "sweep")
        self.assert_refused(["sweep", "--vary=l1.bypass=none,patterns.so", "--out=new", LESSON], "lacks the symbol")


class Loading(PluginCase):
    def refused(self, setting, *fragments):
        self.assert_refused(["run", f"--set={setting}", LESSON], *fragments)

    def test_what_is_not_a_plug_in_of_that_kind(self):
        self.write("text.so", "hello")
        self.refused("sm.scheduler=text.so", "text.so cannot be loaded")
        self.refused("sm.scheduler=gone.so", "gone.so cannot be read", "simtlab plugin")
        self.refused("sm.scheduler=mine.c", "build it with 'simtlab plugin mine.c', and write mine.so")
        self.refused("sm.scheduler=srrip.so", "lacks the symbol simtlab_warp_scheduler", "SIMTLAB_WARP_SCHEDULER")
        self.refused("sm.scheduler=probe.so:probe.so", "at most 1 plug-in")
        self.refused("plugin.observers=probe.so:probe.so", "'warps', a name that is already taken")
        self.refused(f"plugin.observers={'x' * 3000}.so", "2047 bytes in all")

    def test_a_newer_version_a_missing_function_and_a_bad_name(self):
        self.build(
            """SIMTLAB_CACHE_POLICY(.state_size = 1);
            SIMTLAB_OBSERVER(.counters = {"=1+1"});
            #undef SIMTLAB_PLUGIN_VERSION
            #define SIMTLAB_PLUGIN_VERSION 1000
            SIMTLAB_WARP_SCHEDULER(.state_size = 1);"""
        )
        self.refused("sm.scheduler=mine.so", "built for version 1000 of simtlab_plugin.h, and this simtlab has version")
        self.refused("l1.replacement=mine.so", "l1.replacement:", "has no .victim function")
        self.refused("plugin.observers=mine.so", "has a counter called '=1+1'")

    def test_a_failed_build_keeps_the_old_file_and_runs_say_so(self):
        shutil.copy(self.folder / "probe.so", self.folder / "mine.so")
        os.utime(self.folder / "mine.so", (0, 0))
        self.assertRegex(self.build("int f(void) { return nothing; }", status=2).stderr, r"mine.c:2:\d+: error")
        self.assertEqual(sorted(path.name for path in self.folder.glob("mine*")), ["mine.c", "mine.so"])
        (ran,) = self.launches("--set=sm.scheduler=mine.so", LESSON)
        self.assertIn("mine.c has changed since it was built", ran["notes"][0])

    def test_a_shown_config_loads_again_from_elsewhere(self):
        chosen = {"l2.indexing": "a: #b.so", "sm.scheduler": "./c.so", "plugin.observers": "d.so:/e.so"}
        shown = self.simtlab("config", "show", "fermi", *settings(chosen)).stdout
        self.assertIn(f'sm.scheduler: "{self.folder.resolve()}/c.so"', shown)
        self.write("elsewhere/chip.yaml", shown)
        self.assertEqual(self.simtlab("config", "show", "elsewhere/chip.yaml").stdout, shown)

    def test_reading_a_trace_or_a_config_loads_no_code(self):
        self.build(
            """#include <stdio.h>
            __attribute__((constructor)) static void tell(void) { fclose(fopen("loaded", "w")); }
            static uint32_t pick(void *s, const struct simtlab_warp_choice *c) { return __builtin_ctzll(c->ready); }
            SIMTLAB_WARP_SCHEDULER(.pick = pick);"""
        )
        done = self.simtlab("run", "--set=sm.scheduler=mine.so", "--trace=run.trace", LESSON, status=None)
        if not (BUILD / "simtlab-view").exists():
            self.skipTest("needs the viewer")
        self.assertEqual(done.returncode, 0)
        (self.folder / "loaded").unlink()
        self.simtlab("view", "--screenshot=run.png", "run.trace")
        self.simtlab("view", "--perfetto=run.json", "run.trace")
        self.simtlab("config", "show", "fermi", "--set=sm.scheduler=mine.so")
        self.assertFalse((self.folder / "loaded").exists())


if __name__ == "__main__":
    unittest.main()
