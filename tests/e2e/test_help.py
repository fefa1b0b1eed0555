"""What is made from the command and option tables: --help and its examples, the man page and bash's completions."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, CONFIGS, PROGRAMS, SIMTLAB, SOURCE, Case, python_command

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
DRIVER = BUILD / "frontend/cuda/.libs/libcuda.so.1"
# What needs a window, a cluster, the reader's own sources, or a long time.
CANNOT_RUN = r"simtlab view (?!.*--(screenshot|gif|perfetto))|--slurm|main\.cu|^make |simtlab calibrate"
LEFT_OUT = r"not in this build|built without|needs? .*clang 19"
# Stands in for the reader's program.
APP = """
    import ctypes
    cuda = ctypes.CDLL("libcuda.so.1")
    context, module, kernel = (ctypes.c_void_p() for _ in range(3))
    ptx = b".version 6.0\\n.target sm_30\\n.address_size 64\\n.entry k() { ret; }"
    assert not (cuda.cuInit(0) or cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0))
    assert not cuda.cuModuleLoadData(ctypes.byref(module), ptx)
    assert not cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"k")
    assert not (cuda.cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, None, None, None) or cuda.cuCtxSynchronize())
"""


def printed(*args):
    return subprocess.run([SIMTLAB, *args], capture_output=True, text=True, check=True).stdout


COMMANDS = re.findall(r"^  ([\w-]+)  +(?! |not in this build)", printed("--help"), re.MULTILINE)
HELP = {command: printed(command, "--help") for command in COMMANDS}


def options(command):
    return re.findall(r"^  (-[\w-]+)", HELP[command], re.MULTILINE)


def examples(command):
    return [line.strip() for line in HELP[command].partition("\nExamples:\n")[2].replace("\\\n", "").splitlines()]


class Help(Case):
    def test_every_command_has_usage_and_examples_of_its_own_options(self):
        self.assertLessEqual({"run", "cc", "occupancy", "config"}, set(COMMANDS))
        for command in COMMANDS:
            with self.subTest(command):
                self.assertTrue(HELP[command].startswith(f"Usage: simtlab {command} "))
                self.assertEqual(printed("help", command), HELP[command])
                calls = re.findall(rf"simtlab {command} ((?:(?! -- )[^&|\n])*)", "\n".join(examples(command)))
                self.assertTrue(calls)
                self.assertLessEqual(set(re.findall(r"(?<!\S)--[\w-]+", " ".join(calls))), set(options(command)))

    def test_the_manual_has_every_option(self):
        manual = "".join(page.read_text() for page in (SOURCE / "docs").glob("*.md"))
        self.assertEqual({flag for command in COMMANDS for flag in options(command) if flag not in manual}, set())

    def test_the_examples_run(self):
        shutil.copytree(PROGRAMS, self.folder / "programs", copy_function=os.symlink)
        self.write("app.py", APP)
        self.write("known.txt", "")
        self.write("bin/python3", f'#!/bin/sh\nexec {" ".join(python_command("-S"))} "$@"\n').chmod(0o755)
        self.write("app", "#!/bin/sh\nexec python3 app.py\n").chmod(0o755)
        (self.folder / "bin/simtlab").symlink_to(SIMTLAB)
        env = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "XDG_CACHE_HOME": str(self.folder)}
        for command in COMMANDS:
            for example in examples(command):
                if re.search(CANNOT_RUN, example):
                    continue
                # The simulator stands in for the GPU.
                example = example.replace("simtlab record", f"simtlab record --driver '{DRIVER}'")
                with self.subTest(example):
                    done = self.execute("sh", "-c", example, env=env, status=None)
                    self.assertTrue(done.returncode == 0 or re.search(LEFT_OUT, done.stderr), done.stderr)


class ManPage(Case):
    @unittest.skipUnless(shutil.which("groff"), "needs groff")
    def test_it_typesets_cleanly_and_has_all_of_the_help(self):
        done = self.execute("groff", "-man", "-Tascii", "-P-cbou", "-ww", "-rLL=100n", BUILD / "simtlab.1")
        self.assertEqual(done.stderr, "")
        page = " ".join(done.stdout.split())
        for command in COMMANDS:
            for line in HELP[command].removeprefix("Usage:").splitlines():
                self.assertIn(" ".join(line.split()).removesuffix(":"), page)


@unittest.skipUnless(BASH_COMPLETION.exists(), "needs bash-completion")
class Completion(Case):
    def test_what_tab_offers(self):
        self.write("launch.yaml", "")
        self.write("lab/a b.ptx", "")
        expected = {
            "occ": {"occupancy"},
            "help di": {"disasm"},
            "run --co": {"--config", "--cold-caches"},
            "profile --h": {"--help", "--html"},
            "run --config g": {"gcn", *(name for name in CONFIGS if name[0] == "g")},
            "run --config la": {"lab", "launch.yaml"},
            "run --config=fe": {"fermi"},
            "run --config fermi,ke": {"fermi,kepler"},
            "run --set sm.cou": {"sm.count="},
            "run --set sm.count=": set(),
            "run --backend av": {"avx2", "avx512"},
            "run --threads ": set(),
            "run --quiet la": {"lab", "launch.yaml"},
            "run --config fermi lab/": {"lab/a b.ptx"},
            "run -- app --c": set(),
            "sweep --out l": {"lab"},
            "config ": {"list", "show", "keys"},
            "config show k2": {"k20"},
            "nonsense ": set(),
        }
        # As bash does, break words at =.
        script = r"""
            . "$1"; . "$2"; simtlab=$3; shift 3
            for line; do
                COMP_LINE="simtlab $line" COMP_POINT=${#COMP_LINE} COMPREPLY=()
                read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
                [[ $line != *' ' ]] || COMP_WORDS+=('')
                COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                _simtlab "$simtlab"
                (IFS='|'; echo "${COMPREPLY[*]}")
            done"""
        ours = SOURCE / "frontend/cli/simtlab.bash"
        done = self.execute("bash", "-c", script, "bash", BASH_COMPLETION, ours, SIMTLAB, *expected)
        offered = [set(line.split("|")) - {""} for line in done.stdout.splitlines()]
        self.assertEqual(dict(zip(expected, offered)), expected)


if __name__ == "__main__":
    unittest.main()
