"""Each kind of text file gives the same result however an editor has saved it, or a message that names the cause."""

import re
import shutil
import unittest

from harness import DATA, SOURCE, Case

MARK = "\ufeff"
SAVINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "a byte order mark": lambda text: (MARK + text).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "blanks at the ends of lines": lambda text: (text.replace("\n", "  \n") + "\n\n").encode(),
}
YAML_SAVINGS = {
    **SAVINGS,
    "UTF-16": lambda text: text.encode("utf-16"),
    "document markers": lambda text: f"---\n{text}...\n".encode(),
    "capital keys": lambda text: re.sub(r"^\w+:", lambda key: key[0].upper(), text, flags=re.M).encode(),
}
LINE_SAVINGS = {
    **SAVINGS,
    "indented": lambda text: re.sub(r"^(?=.)", "\t ", text, flags=re.M).encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
}
SCRIPT = "# The first round\nbreak sum.cu:9\ncontinue\nprint threadIdx.x\nnext\ninfo locals\n"


class Variations(Case):
    def setUp(self):
        super().setUp()
        for path in [
            *(SOURCE / "docs" / "debug").glob("sum.*"),
            *DATA.glob("launch-format-1.*"),
            DATA / "front-kernels.ptx",
        ]:
            shutil.copyfile(path, self.folder / path.name)

    def result(self, args):
        done = self.simtlab(*args, status=None)
        if "not in this build" in done.stderr:
            self.skipTest(done.stderr)
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        return done.returncode, re.sub(r" +\n", "\n", done.stdout), done.stderr

    def assert_same(self, name, savings, args, shows):
        text, expected = (self.folder / name).read_text(), self.result(args)
        self.assertEqual(expected[0], 0, expected)
        self.assertIn(shows, expected[1] + expected[2])
        for saving, save in savings.items():
            with self.subTest(saving):
                self.write(name, save(text))
                self.assertEqual(self.result(args), expected)

    def test_a_config(self):
        self.write("chip.yaml", (SOURCE / "configs" / "k20.yaml").read_bytes())
        self.assert_same("chip.yaml", YAML_SAVINGS, ["config", "show", "chip.yaml"], "sm.count: 13")

    def test_a_launch_file(self):
        args = ["run", "--config", "gtx480", "launch-format-1.yaml", "--print", "listed"]
        self.assert_same("launch-format-1.yaml", YAML_SAVINGS, args, "1 2 33 34")

    def test_a_study(self):
        self.write("study.yaml", "# SMs\nprograms: [sum.yaml]\nconfigs: gtx480\nvary:\n  sm.count: [1]\nplot: none\n")
        self.assert_same("study.yaml", YAML_SAVINGS, ["sweep", "study.yaml", "--out", "out"], "sm.count")

    def test_suppressions(self):
        self.write("sum.yaml", (self.folder / "sum.yaml").read_text().replace(", fill: 1", ""))
        self.write("known.txt", "# Known\nrace other.cu:7\nuninitialised sum\n")
        self.assert_same(
            "known.txt", LINE_SAVINGS, ["check", "sum.yaml", "--suppressions", "known.txt"], "1 suppressed"
        )

    def test_a_debugger_script(self):
        self.write("script", SCRIPT)
        self.assert_same("script", LINE_SAVINGS, ["debug", "-x", "script", "sum.yaml"], "sum.cu:9")

    def test_ptx_with_its_lines(self):
        self.assert_same("sum.ptx", SAVINGS, ["profile", "--config", "gtx480", "sum.yaml"], "sum.cu")

    def test_ptx_with_its_debug_information(self):
        self.write("script", SCRIPT)
        self.assert_same("sum.ptx", SAVINGS, ["debug", "-x", "script", "sum.yaml"], "sum.cu:9")

    def test_linked_ptx_files_may_each_have_a_byte_order_mark(self):
        self.write(
            "both.ptx", "".join(MARK + (self.folder / name).read_text() for name in ["front-kernels.ptx", "sum.ptx"])
        )
        self.assertIn("sum:", self.simtlab("disasm", "both.ptx").stdout)

    def test_what_cannot_be_read_is_named(self):
        ptx, launch = (self.folder / "sum.ptx").read_text(), (self.folder / "sum.yaml").read_text()
        cases = [
            ("sum.ptx", ptx.replace("\t", "\u00a0").encode(), "no-break space"),
            ("sum.ptx", ptx.encode("utf-16"), "save it as ASCII or UTF-8"),
            ("sum.yaml", f"```yaml\n{launch}```\n".encode(), "Markdown"),
            ("sum.yaml", launch.replace("  ", "\t").encode(), "has a tab"),
        ]
        for name, content, cause in cases:
            self.write(name, content)
            self.assert_refused(["run", "sum.yaml"], f"{name}:", cause)


if __name__ == "__main__":
    unittest.main()
