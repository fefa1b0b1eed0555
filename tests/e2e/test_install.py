"""An installed copy, staged with DESTDIR, works from another directory."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, PROGRAMS, SOURCE, Case, python_command


class Installed(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.root = Path(scratch.name).resolve()
        # The flags of the make that runs the tests name descriptors that we do not have.
        env = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MFLAGS")}
        subprocess.run(
            ["make", "-s", "-C", BUILD, "install", f"DESTDIR={cls.root}"],
            env=env,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    def only(self, pattern):
        (path,) = (path for path in self.root.rglob(pattern) if not path.is_dir())
        return path

    def exports(self, library):
        return {line.split()[-1] for line in self.execute("nm", "-D", "--defined-only", library).stdout.splitlines()}

    def test_every_example_is_installed_and_runs(self):
        installed = self.only("references.py").parent
        for path in sorted(PROGRAMS.glob("*/*.yaml")):
            with self.subTest(path):
                copy = installed / path.relative_to(PROGRAMS)
                self.assertEqual(sorted(os.listdir(copy.parent)), sorted(os.listdir(path.parent)))
                done = self.execute(self.only("simtlab"), "run", "--functional", "--config", "kepler", copy)
                self.assertIn("as expected", done.stderr)

    def test_the_command_finds_the_installed_driver_even_through_a_link(self):
        driver = self.only("simtlab/libcuda.so.1")
        (self.folder / "link").symlink_to(self.only("simtlab"))
        script = "import ctypes; print(ctypes.CDLL('libcuda.so.1').cuInit(0), open('/proc/self/maps').read())"
        done = self.execute("./link", "run", "--", *python_command("-c", script))
        self.assertEqual((done.stdout[:2], done.stderr), ("0 ", ""))
        self.assertIn(str(driver), done.stdout)

    def test_the_libraries_export_their_calls_and_nothing_else(self):
        header = self.only("simtlab.h")
        self.assertEqual(sorted(os.listdir(header.parent)), ["simtlab.h", "simtlab_plugin.h"])
        declared = set(re.findall(r"\b(simtlab_\w+)\(", header.read_text()))
        self.assertEqual(self.exports(self.only("libsimtlab.so")), declared)
        listed = set(re.findall(r"X\((\w+)\)", (SOURCE / "frontend/cuda/driver/calls.def").read_text()))
        self.assertEqual(self.exports(self.only("simtlab/libcuda.so.1")), listed)

    def test_a_plug_in_builds_against_the_installed_header(self):
        simtlab = self.only("simtlab")
        self.execute(simtlab, "plugin", "-o", "patterns.so", self.only("patterns.c"))
        launch = self.only("first-lesson/launch.yaml")
        done = self.execute(simtlab, "run", "--functional", "--set", "plugin.observers=patterns.so", launch)
        self.assertRegex(done.stderr, r"contiguous +[1-9]")

    def test_the_manuals_program_builds_with_pkg_config(self):
        self.write("answer.c", re.search(r"```c\n(.*?)```", (SOURCE / "docs/library.md").read_text(), re.DOTALL)[1])
        search = {
            "PKG_CONFIG_PATH": str(self.only("simtlab.pc").parent),
            "PKG_CONFIG_SYSROOT_DIR": str(self.root),
            "PKG_CONFIG_ALLOW_SYSTEM_CFLAGS": "1",
            "PKG_CONFIG_ALLOW_SYSTEM_LIBS": "1",
        }
        flags = shlex.split(self.execute("pkg-config", "--cflags", "--libs", "simtlab", env=search).stdout)
        compiler = shlex.split(os.environ.get("SIMTLAB_CC", "cc"))
        self.execute(*compiler, "-Wall", "-Wextra", "-Werror", "answer.c", *flags, "-o", "answer")
        done = self.execute("./answer", env={"LD_LIBRARY_PATH": str(self.only("libsimtlab.so").parent)})
        self.assertRegex(done.stdout, r"^42 in [1-9]\d* cycles\n$")


class Distribution(Case):
    @unittest.skipUnless((SOURCE / ".git").exists(), "not a checkout")
    def test_every_tracked_file_is_in_the_tarball(self):
        rule = "--eval=list: ; @:$(info $(DISTFILES))"
        named = self.execute("make", "-s", "-C", BUILD, rule, "list", env={"MAKEFLAGS": ""}).stdout.split()
        shipped = {root / name for root in (SOURCE, BUILD) for name in named}
        shipped = {Path(os.path.normpath(path)) for path in shipped}
        tracked = (SOURCE / name for name in self.execute("git", "-C", SOURCE, "ls-files").stdout.splitlines())
        self.assertEqual([path for path in tracked if path.exists() and shipped.isdisjoint([path, *path.parents])], [])


if __name__ == "__main__":
    unittest.main()
