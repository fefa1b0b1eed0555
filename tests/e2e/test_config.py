"""Config files and `simtlab config`, and that the docs keep up with the tables of keys, counters and stalls."""

import re
import unittest

from harness import CONFIGS, DATA, SOURCE, Case


def keys_of(shown):
    """The `key: value` lines of `config show`."""
    return dict(line.split(": ", 1) for line in shown.splitlines() if line and not line.startswith("#"))


class ConfigCase(Case):
    def show(self, *args):
        return self.simtlab("config", "show", *args).stdout

    def assert_shows(self, args, expected):
        keys = keys_of(self.show(*args))
        self.assertEqual({key: keys[key] for key in expected}, expected)

    def assert_file_refused(self, content, *fragments):
        self.write("chip.yaml", content)
        self.assert_refused(["config", "show", "chip.yaml"], *fragments)


class Command(ConfigCase):
    def test_list_has_every_file_in_configs(self):
        rows = [line.split() for line in self.simtlab("config", "list").stdout.splitlines()[1:]]
        self.assertEqual(sorted(row[0] for row in rows), CONFIGS)
        self.assertIn(["k20", "kepler", "13", "3519", "208"], [row[:5] for row in rows])

    def test_what_show_prints_loads_to_the_same_chip(self):
        for name in CONFIGS:
            with self.subTest(name):
                shown = self.show(name)
                self.assertEqual(self.show(self.write("copy.yaml", shown)), shown)
                self.assertEqual(self.show(SOURCE / "configs" / f"{name}.yaml"), shown)

    def test_totals_follow_set(self):
        shown = self.show("--set", "sm.count=10", "--config", "fermi", "--set=DRAM.data_rate=1 GT/s")
        self.assertRegex(shown, r"# Peak FP32 +896.0 GFLOP/s")  # 10 SMs x 32 lanes x 1.4 GHz x 2
        self.assertRegex(shown, r"# Peak DRAM bandwidth +48.0 GB/s")  # 384 bits
        self.assertRegex(shown, r"# L1 cache +160KiB")

    def test_rules_are_checked_after_the_last_set(self):
        self.assert_refused(["config", "show", "fermi", "--set", "l1.line=64"], "l1.fill is 128B", "l1.line is 64B")
        self.assert_shows(["fermi", "--set", "l1.line=64", "--set", "l1.fill=64"], {"l1.line": "64B"})

    def test_bad_arguments(self):
        self.assertIn("config show", self.simtlab("config", "--help").stdout)
        for args, fragment in [
            ([], "list, show and keys"),
            (["shwo"], "'shwo'"),
            (["list", "fermi"], "takes no chip"),
            (["show", "fermi", "kepler"], "one chip"),
            (["show", "gtx48"], "gtx480 (fermi)"),
            (["show", ""], "missing"),
            (["show", "."], "cannot read"),
            (["show", "--set"], "needs a value"),
            (["show", "--set", "sm.count"], "KEY=VALUE"),
            (["show", "--set", "l2.szie=1MiB"], "did you mean 'l2.size'"),
            (["show", "--fast"], "no option --fast"),
        ]:
            with self.subTest(args):
                self.assert_refused(["config", *args], fragment)


class Files(ConfigCase):
    def test_format_1_still_loads(self):
        expected = {
            "name": '"sample"',
            "description": '"A small chip that uses every kind of value"',
            "compute_capability": "3.5",
            "clock.core": "1400MHz",
            "clock.alu_ratio": "2",
            "sm.count": "3",
            "sm.scheduler": "two-level",
            "sm.dual_issue": "true",
            "registers.count": "65536",
            "units.shift.pipe": "int",
            "units.fp64.latency": "20",
            "l1.size": "24KiB",
            "l2.size": "1536KiB",
            "l2.replacement": "fifo",
            "dram.data_rate": "5000MT/s",
            "dram.activate": "13.75ns",
            "dram.refresh": "4%",
        }
        self.assert_shows([DATA / "config-format-1.yaml"], expected)

    def test_windows_encodings_change_nothing(self):
        sample = DATA / "config-format-1.yaml"
        for encoding in ["utf-8-sig", "utf-16"]:
            saved = self.write("saved.yaml", sample.read_text().replace("\n", "\r\n").encode(encoding))
            self.assertEqual(self.show(saved), self.show(sample))

    def test_extends_is_relative_to_its_file(self):
        self.write("lab/base/wide.yaml", "name: wide\nextends: kepler\nsm: {count: 20, scheduler: lrr}\n")
        self.write("lab/mine.yaml", "sm.count: 30\nextends: base/wide.yaml\nl2:\n")
        expected = {"name": '"mine"', "sm.count": "30", "sm.scheduler": "lrr", "sm.max_warps": "64"}
        self.assert_shows(["lab/mine.yaml"], expected)

    def test_odd_labels_survive_show(self):
        self.write("chip.yaml", f"name: 'a: \"b\" #c'\ndescription: {'é' * 200}\n")
        shown = self.show("chip.yaml")
        self.assertEqual(keys_of(shown)["description"], f'"{"é" * 79}"')
        self.assertEqual(self.show(self.write("copy.yaml", shown)), shown)

    def test_extends_ends(self):
        self.write("other.yaml", "name: other\nextends: ./chip.yaml\n")
        self.assert_file_refused("extends: other.yaml\n", "other.yaml:2:10: error", "cycle")
        for link in range(20):
            self.write(f"{link}.yaml", f"extends: {link + 1}.yaml\n")
        self.assert_file_refused("extends: 0.yaml\n", "at most 16")

    def test_mistakes_are_located(self):
        for content, *fragments in [
            ("sm:\n  count: 4\n  shceduler: lrr\n", "chip.yaml:3:3: error", "did you mean 'sm.scheduler'"),
            ("name: x\ndarm:\n  channels: 4\n", "chip.yaml:2:1: error", "did you mean 'dram.channels'"),
            ("extend: fermi\n", "chip.yaml:1:1: error", "did you mean 'extends'"),
            ("extends: fermy\n", "chip.yaml:1:10: error", "gtx480 (fermi)"),
            ("extends: [k20, k40]\n", "chip.yaml:1:10: error", "one value"),
            ("sm:\n  count: many\n", "chip.yaml:2:10: error", "1 to 1024"),
            ("sm.count:\n", "chip.yaml:1:", "a whole number"),
            ("sm.count: [1, 2]\n", "chip.yaml:1:11: error", "one value"),
            ("sm: 4\n", "chip.yaml:1:1: error", "group of keys"),
            ("sm.count: 4\nsm:\n  count: 5\n", "chip.yaml:3:3: error", "already set on line 1"),
            ("extends: gcn\n\nl1.fill: 128B\n", "chip.yaml:3:10: error", "l1.fill is 128B", "l1.line is 64B"),
            ("extends: fermi\nl1.line: 64B\n", "chip.yaml:2:10: error", "l1.fill is 128B", "l1.line is 64B"),
            ("warp_drive: on\nformat: 2\n", "chip.yaml:2:9: error", "newer simtlab"),
            ("sm:\n\tcount: 4\n", "chip.yaml:2:1: error", "tab"),
            ("sm.count=4\n", "chip.yaml:1:1: error", "'key: value'"),
            ("", "chip.yaml:1:1: error", "no keys"),
        ]:
            with self.subTest(content):
                self.assert_file_refused(content, *fragments)


class Docs(Case):
    def assert_has_rows(self, page, rows):
        lines = (SOURCE / "docs" / page).read_text().splitlines()
        self.assertTrue(rows)
        self.assertEqual([row for row in rows if row not in lines], [], f"docs/{page} lacks these rows")

    def test_every_key_is_described(self):
        listed = self.simtlab("config", "keys").stdout
        keys = re.findall(r"^(\S+) +(.+) \(default (.+)\)\n +(.+)$", listed, re.MULTILINE)
        self.assertEqual(2 * len(keys), len(listed.splitlines()))
        self.assert_has_rows("configs.md", ["| `{}` | {} | {} | {} |".format(*key) for key in keys])

    def test_every_counter_is_described(self):
        table = (SOURCE / "sim" / "counters.def").read_text()
        counters = re.findall(r'^COUNTER\((\w+), "(.+)", (\w+), "(.+)"\)$', table, re.MULTILINE)
        self.assertEqual(len(counters), table.count("COUNTER("))
        modes = {"ALWAYS": "both", "TIMED": "timing"}
        rows = [f"| `{name}` | {unit} | {modes[known]} | {meaning} |" for name, unit, known, meaning in counters]
        self.assert_has_rows("report.md", rows)

    def test_every_stall_reason_is_described(self):
        table = (SOURCE / "sim" / "stalls.def").read_text()
        stalls = re.findall(r'^STALL\((\w+), "(.+)", "(.+)", "(.+)"\)$', table, re.MULTILINE)
        self.assertEqual(len(stalls), table.count("STALL("))
        self.assert_has_rows("report.md", ["| `{}` | {} | {} | {} |".format(*stall) for stall in stalls])

    def test_every_figure_has_a_listed_source(self):
        listed = set(re.findall(r"^\| (\[\w+\]) \|", (SOURCE / "docs" / "configs.md").read_text(), re.MULTILINE))
        for name in CONFIGS:
            figures = (SOURCE / "configs" / f"{name}.yaml").read_text().split("\n\n", 1)[1]
            for line in re.findall(r"^ *\w+: [^#\n].*$", figures, re.MULTILINE):
                with self.subTest(config=name, line=line):
                    self.assertRegex(line, r"# (estimated|\[\w+\])")
                    self.assertLessEqual(set(re.findall(r"\[\w+\]", line)), listed)


if __name__ == "__main__":
    unittest.main()
