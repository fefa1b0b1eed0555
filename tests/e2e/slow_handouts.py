"""Follows each lab's handout in a copy of programs/, with the solution for the reader's work."""

import os
import re
import shutil
import unittest

from compiling import CompilingCase
from harness import BUILD, PROGRAMS, SOURCE

# Keeps the plots, to be looked at.
KEEP = os.environ.get("SIMTLAB_KEEP_PLOTS")


def commands(text):
    return "".join(re.findall(r"^    (\S.*\n)", text, re.MULTILINE))


class Handouts(CompilingCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(PROGRAMS, self.folder / "programs", ignore=shutil.ignore_patterns("mine.*", "results"))
        (self.folder / "build").symlink_to(BUILD)
        self.write("quickstart", "#!/bin/sh\n").chmod(0o755)

    def test_each_lab_ends_with_its_plots(self):
        labs = sorted(self.folder.glob("programs/labs/[1-9]-*"))
        self.assertEqual(len(labs), 8)
        for lab in labs:
            with self.subTest(lab.name):
                handout = (lab / "README.md").read_text()
                before, after = handout.split("## Change")
                suffix = next(lab.glob("solution.*")).suffix
                asides = re.findall(r"`(simtlab (?:run|sweep|plugin|config) [^`]+)`", after)
                script = f"{commands(before)}cp solution{suffix} mine{suffix}\n{commands(after)}" + "\n".join(asides)
                self.assertIn("\nDone.\n", self.execute("sh", "-ec", script).stdout)
                plots = re.findall(r"results/plots/\S+\.png", handout)
                self.assertTrue(plots)
                for plot in plots:
                    self.assertEqual((lab / plot).read_bytes()[:4], b"\x89PNG")
                    if KEEP:
                        shutil.copy(lab / plot, f"{KEEP}/{lab.name[0]}-{os.path.basename(plot)}")

    def test_the_manuals_first_plug_in(self):
        page = (SOURCE / "docs/plugins.md").read_text().split("## ")[0]
        _, source, after = re.split(r"```c?\n", page)
        self.write("youngest.c", source)
        said = self.execute("sh", "-ec", f'PATH="$PWD/build:$PATH"\n{commands(after)}').stderr
        self.assertRegex(said, r"youngest.so +\d+")


if __name__ == "__main__":
    unittest.main()
