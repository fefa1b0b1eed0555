"""What the end-to-end tests share: where things are, a scratch folder per test, and running simtlab in it."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

SOURCE = Path(os.environ.get("SIMTLAB_SOURCE", Path(__file__).parents[2])).resolve()
BUILD = Path(os.environ.get("SIMTLAB_BUILD", SOURCE)).resolve()
SIMTLAB = BUILD / "simtlab"
PROGRAMS = SOURCE / "programs"
DATA = SOURCE / "tests" / "data"
CONFIGS = sorted(path.stem for path in (SOURCE / "configs").glob("*.yaml"))

# Only ends a hung test; nothing is meant to come near it.
TIMEOUT_SECONDS = 600


def python_command(*args):
    """The argument vector of a Python that can load our libraries, which in a sanitizer build need its runtime."""
    preload = os.environ.get("SIMTLAB_TEST_PRELOAD")
    wrapper = ["env", f"LD_PRELOAD={preload}", "ASAN_OPTIONS=detect_leaks=0"] if preload else []
    return [*wrapper, os.environ.get("SIMTLAB_TEST_PYTHON", sys.executable), "-B", *args]


class Case(unittest.TestCase):
    """Each test has an empty folder, self.folder, which is the current directory of what it runs."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        """Writes bytes, or text without its indentation, and returns the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return path

    def execute(self, *argv, status=0, env=None):
        """Runs a command and checks its exit status, unless that is None. `env` adds to the environment."""
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        self.assertNotRegex(done.stderr, r"Sanitizer|runtime error:")
        if status is not None:
            self.assertEqual(done.returncode, status, f"{' '.join(done.args)}\n{done.stdout}{done.stderr}")
        return done

    def simtlab(self, *args, status=0, env=None):
        return self.execute(SIMTLAB, *args, status=status, env=env)

    def read_stats(self, name="stats.json"):
        return json.loads((self.folder / name).read_text())

    def launches(self, *args, status=0):
        """Runs `simtlab run ARGS` and returns the launches of its --stats."""
        self.simtlab("run", "--stats", "stats.json", *args, status=status)
        return self.read_stats()["launches"]

    def assert_refused(self, args, *fragments):
        """Checks that simtlab exits with 2 and that stderr has every fragment."""
        done = self.simtlab(*args, status=2)
        for fragment in fragments:
            self.assertIn(fragment, done.stderr)
        return done
