"""What the tests of local and Slurm sweeps share."""

import csv
import json
import subprocess
import time

from harness import PROGRAMS, SIMTLAB, TIMEOUT_SECONDS, Case

LESSON = PROGRAMS / "first-lesson" / "launch.yaml"
SIXTY_FOUR = [
    *("--config", "fermi,gcn", "--vary", "l2.latency=20,50,100,200", "--vary", "launch.overhead=0,10,100,1000"),
    *("--vary", "sm.scheduler=lrr,gto", "--plot", "none", LESSON),
]


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


class SweepCase(Case):
    def sweep(self, *args, out="out", status=0, env=None):
        return self.simtlab("sweep", "--out", out, *args, status=status, env=env)

    def start(self, *args, out="out"):
        """A sweep in the background."""
        argv = [SIMTLAB, "sweep", "--out", out, *args]
        process = subprocess.Popen(argv, cwd=self.folder, stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def rows(self, out="out"):
        with (self.folder / out / "results.csv").open(newline="") as stream:
            return list(csv.DictReader(stream))

    def results(self, out="out"):
        return json.loads((self.folder / out / "results.json").read_text())

    def records(self, out="out"):
        """Each record's inode, which changes if it is written again."""
        return {path.name: path.stat().st_ino for path in (self.folder / out / "points").glob("*.json")}

    def assert_same_results(self, first, second):
        for name in ("results.csv", "results.json"):
            self.assertEqual((self.folder / first / name).read_text(), (self.folder / second / name).read_text())
