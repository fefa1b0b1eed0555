"""`simtlab calibrate`. The simulator stands in for the GPU, and must give back the figures of its own config.
`make check-calibrate` sets SIMTLAB_CALIBRATE_ALL, which adds whole calibrations of more chips."""

import ctypes.util
import json
import os
import re
import unittest

from harness import DATA, PROGRAMS, SIMTLAB, SOURCE, Case

H100 = PROGRAMS / "microbenchmarks" / "h100.json"
EVERYTHING = bool(os.environ.get("SIMTLAB_CALIBRATE_ALL"))

# None of these is the H100's, so none can come from the base. Each has the error that it may come back with.
SM_FIGURES = {
    "sm.count": ("6", 0),
    "clock.core": ("1500MHz", 0),
    "shared.size": ("100KiB", 0),
    "units.fp32.latency": ("6", 0),
    "units.fp32.lanes": ("64", 0),
    "units.multiply.latency": ("5", 0),
    "units.multiply.lanes": ("32", 0),
    "units.fp64.latency": ("30", 0),
    "units.fp64.lanes": ("8", 0),
    "units.sfu.latency": ("21", 0),
    "units.sfu.lanes": ("8", 0),
    "units.tensor.lanes": ("1024", 0),
    "units.tensor.overhead": ("4", 0),
    "sm.barrier_interval": ("3", 0),
    "sm.barrier_latency": ("20", 0.05),
    "sm.divergence_latency": ("30", 0.1),
    "sm.fence_latency": ("500", 0.02),
    "shared.latency": ("31", 0),
    "shared.conflict_latency": ("3", 0),
    "shared.pairs": ("false", 0),
    "shared.counts": ("false", 0),
    "shared.atomic_passes": ("2", 0),
    "shared.swap_latency": ("120", 0.02),
    "constant.interval": ("3", 0),
    "l1.latency": ("41", 0),
    "l1.width": ("64B", 0),
    "l1.lookups": ("2", 0),
    "l1.store_allocates": ("false", 0),
    "texture.lanes": ("2", 0),
    "texture.latency": ("60", 0),
}
MEMORY_FIGURES = {
    "l2.size": ("4MiB", 0),
    "l2.slices": ("4", 0),
    "dram.channels": ("4", 0),
    "dram.data_rate": ("4000MT/s", 0),
    "interconnect.width": ("64B", 0),
    "interconnect.sending": ("50%", 0),
    "l2.far_latency": ("300", 0.2),
    "l2.width": ("24B", 0.1),
    "l2.float_atomic_clocks": ("40", 0.1),
    "dram.latency": ("200ns", 0.15),  # what is left after two estimates, l2.far_latency and dram.bank_refresh
    "dram.refresh": ("20%", 0.15),
    "block.interval": ("20", 0),
    "block.efficiency": ("100%", 0.02),
    "block.latency": ("200", 0.1),
    "block.warp_interval": ("9", 0),
    "host.latency": ("7000ns", 0),
    "host.call": ("9000ns", 0),
    "host.efficiency": ("50%", 0),
}
# What those need.
BENCHMARKS = """cycle; fp32 latency; fp32 rate; multiply; fp64 latency; fp64 rate; sfu; f16; short f16; barrier of;
inner loop for; fence latency; shared latency; shared load 8B; shared maximum of; shared increment of;
shared float add latency; constant load of 8; L1 latency; L1 load 16B of; L1 load at stride 33; read after;
texture latency; texture of floats; L2 latency; L2 load 16B; L2 store 16B by one; DRAM latency; DRAM read;
atomic on one float by a lane; blocks of 1 warp; lone blocks of; upload; download; launch call"""


def figures_in(text):
    """By key: the value, and the comment."""
    return {key: (value, note) for key, value, note in re.findall(r"^([\w.]+): (\S+) +# (.*)$", text, re.MULTILINE)}


def number(value):
    return float(re.match(r"[\d.]+", value)[0])


class Calibrating(Case):
    def calibrate(self, *args):
        self.simtlab("calibrate", "--quiet", "-o", "out.yaml", *args)
        return (self.folder / "out.yaml").read_text()

    def calibrate_simulator(self, chip, *args):
        command = [SIMTLAB, "calibrate", "--quiet", "--repeats", 1, "-o", "measured.yaml", *args]
        self.simtlab("run", "--quiet", "--config", chip, "--", *command)
        return (self.folder / "measured.yaml").read_text()

    def assert_recovered(self, text, known):
        found = figures_in(text)
        for key, (value, error) in known.items():
            with self.subTest(key):
                self.assertRegex(found[key][1], r"^\[(MICRO|DEVICE)\]")
                if error:
                    self.assertAlmostEqual(number(found[key][0]), number(value), delta=error * number(value))
                else:
                    self.assertEqual(found[key][0], value)


class TheSimulator(Calibrating):
    def test_it_gives_back_its_own_figures(self):
        known = SM_FIGURES | MEMORY_FIGURES
        self.write("known.yaml", "extends: h100\n" + "".join(f"{key}: {value}\n" for key, (value, _) in known.items()))
        only = [] if EVERYTHING else [word for name in BENCHMARKS.split(";") for word in ("--only", name.strip())]
        text = self.calibrate_simulator("known.yaml", *only)
        self.assert_recovered(text, known)
        self.assertEqual(self.calibrate("--from", "measured.json"), text)
        self.assertTrue(self.launches("--config", "measured.yaml", PROGRAMS / "saxpy" / "launch.yaml")[0]["cycles"])

    @unittest.skipUnless(EVERYTHING, "takes minutes")
    def test_the_h100_gives_back_every_figure_that_was_measured_on_it(self):
        fitted = figures_in(self.calibrate("--from", H100))
        known = {
            key: (value, 0 if value in ("true", "false") else 0.2)
            for key, (value, note) in fitted.items()
            if note.startswith("[") and key not in ("dram.refresh", "l2.write_cost")
        }
        # These are small differences from 100%, so they are held to so many points.
        known |= {key: (fitted[key][0], 8 / number(fitted[key][0])) for key in ("dram.refresh", "l2.write_cost")}
        # The model adds to these: an address's arithmetic, and queueing that the rules only estimate.
        known |= {
            key: (fitted[key][0], 0.4) for key in ("constant.latency", "interconnect.spread", "dram.load_latency")
        }
        self.assert_recovered(self.calibrate_simulator("h100"), known)

    @unittest.skipUnless(EVERYTHING, "takes minutes")
    def test_older_chips_give_back_their_units_and_skip_what_they_lack(self):
        for chip in ("gtx480", "k20"):
            shown = dict(re.findall(r"^([\w.]+): (.+)$", self.simtlab("config", "show", chip).stdout, re.MULTILINE))
            keys = [f"units.{unit}.{figure}" for unit in ("multiply", "sfu") for figure in ("lanes", "latency")]
            text = self.calibrate_simulator(chip, "--base", chip)
            self.assert_recovered(text, {key: (shown[key], 0.1) for key in [*keys, "clock.core", "shared.latency"]})
            self.assertEqual(figures_in(text)["units.tensor.lanes"][1], "inherited")


class FromMeasurements(Calibrating):
    def changed(self, change):
        measurements = json.loads(H100.read_text())
        change(measurements)
        return self.write("changed.json", json.dumps(measurements))

    def test_the_h100s_config_is_what_its_measurements_give(self):
        def fitted_part(text):
            return text[text.index("# What the device says") : text.index("# Not measured")]

        committed = fitted_part((SOURCE / "configs" / "h100.yaml").read_text())
        self.assertGreater(committed.count("[MICRO]"), 50)
        self.assertEqual(fitted_part(self.calibrate("--from", H100)), committed, "run 'make h100-config'")

    def test_the_h100_was_measured_by_todays_benchmarks(self):
        command = [SIMTLAB, "calibrate", "-o", "none.yaml"]
        done = self.simtlab(
            "run",
            "--quiet",
            "--config",
            "fermi",
            "--set",
            "block.max_threads=1",
            "--functional",
            "--",
            *command,
            "--repeats",
            1,
        )
        names = re.findall(r"^  (\S.*?) +(?:beyond this GPU|-?[\d.]+ \w+)$", done.stderr, re.MULTILINE)
        recorded = [name for table in json.loads(H100.read_text())["results"].values() for name in table]
        self.assertEqual(sorted(names), sorted(recorded))

    def test_the_first_format_is_still_read(self):
        figures = figures_in(self.calibrate("--from", DATA / "measurements-1.json", "--base", "k20"))
        self.assertEqual(figures["shared.latency"], ("23", "[MICRO] shared latency 23.0 cycles"))
        self.assertEqual(figures["sm.count"], ("132", "[DEVICE]"))
        self.assertEqual(figures["sm.dual_issue"], ("true", "inherited"))
        self.assertEqual(figures["l1.mshrs"][1], "inherited")

    def test_a_result_that_makes_no_sense_leaves_the_bases_figure_and_says_so(self):
        path = self.changed(lambda file: file["results"]["cycles"].update({"L2 latency": 1e300, "sfu rate": -1}))
        figures = figures_in(self.calibrate("--from", path))
        self.assertIn("inherited: the measurements give a figure outside 1 to 10000", figures["l2.latency"][1])
        self.assertEqual(figures["units.sfu.lanes"], ("16", "inherited"))

    def test_a_devices_name_stays_text(self):
        self.calibrate("--from", self.changed(lambda file: file.update(device='a "b": #c\nsm.count: 1')))
        shown = self.simtlab("config", "show", "out.yaml").stdout
        self.assertIn('description: "a \\"b\\": #c sm.count: 1"', shown)
        self.assertIn("\nsm.count: 132\n", shown)

    def test_a_byte_order_mark_and_crlf_change_nothing(self):
        path = self.write("marked.json", b"\xef\xbb\xbf" + H100.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.calibrate("--from", path), self.calibrate("--from", H100))

    def test_damaged_files_are_refused_and_the_old_config_is_kept(self):
        self.write("out.yaml", "kept")
        for change, message in [
            (lambda file: file.update(format=2), "use a newer simtlab"),
            (lambda file: file["properties"].pop("sms"), "'sms' must be a whole number"),
            (lambda file: file["results"]["ns"].update(cycle="fast"), "'cycle' must be a number"),
            (lambda file: file["properties"].update(l2_bytes=128), "name a nearer one with --base"),
        ]:
            self.assert_refused(["calibrate", "-o", "out.yaml", "--from", self.changed(change)], message)
        self.assert_refused(["calibrate", "-o", "out.yaml", "--from", self.write("cut.json", "{\n")], "cut.json:2:")
        self.assertEqual((self.folder / "out.yaml").read_text(), "kept")


class Refusals(Case):
    def test_bad_command_lines(self):
        for args, message in [
            ([], "needs -o FILE"),
            (["-o", "a.yaml", "a.json"], "did you mean --from 'a.json'"),
            (["-o", "a.json", "--from", "a.json"], "would replace the measurements"),
            (["-o", "a.yaml", "--from", H100, "--repeats", 3], "--from measures nothing"),
            (["-o", "a.yaml", "--only", "warp drive"], "none of the groups: arithmetic"),
            (["-o", "a.yaml", "--driver", "libm.so.6"], "not a CUDA driver"),
        ]:
            self.assert_refused(["calibrate", *args], message)
        self.assertEqual(list(self.folder.iterdir()), [])

    @unittest.skipIf(ctypes.util.find_library("cuda"), "this machine has a driver")
    def test_a_machine_without_a_gpu(self):
        self.assert_refused(["calibrate", "-o", "a.yaml"], "there is no GPU to measure", "--from")
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
