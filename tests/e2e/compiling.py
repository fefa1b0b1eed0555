"""What the tests that compile share: a cache of their own, and programs that can load a sanitizer build's libraries."""

import os

from harness import SOURCE, Case

SOURCES = SOURCE / "tests" / "compile"


class CompilingCase(Case):
    def execute(self, *argv, status=0, env=None):
        return super().execute(*argv, status=status, env={**self.environment(), **(env or {})})

    def environment(self):
        preload = os.environ.get("SIMTLAB_TEST_PRELOAD")
        sanitized = {"LD_PRELOAD": preload, "ASAN_OPTIONS": "detect_leaks=0"} if preload else {}
        return {"XDG_CACHE_HOME": str(self.folder / "my cache"), **sanitized}

    def assert_passes(self, name, *options):
        """Runs one of the programs that check themselves."""
        done = self.simtlab("run", "--quiet", *options, SOURCES / name)
        self.assertRegex(done.stdout, r"[1-9]\d* checks, 0 failed\n$")
        return done
