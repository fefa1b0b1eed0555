#!/usr/bin/env python3
"""Checks the work on one lab: that its results are right, and that its counters show the lesson."""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Work:
    """One file under check. A lab's function runs it, and states what must hold."""

    def __init__(self, lab: Path, file: Path, scratch: Path) -> None:
        self.lab, self.file, self.scratch = lab, file, scratch
        self.misses = 0

    def simtlab(self, *words: str | Path) -> None:
        if subprocess.run(["simtlab", *words], cwd=self.lab, check=False).returncode != 0:
            sys.exit("Not yet: see the error above.")

    def run(self, launch: str, chip: str, *options: str | Path) -> Any:
        stats = self.scratch / "stats.json"
        self.simtlab("run", "--quiet", "--stats", stats, "--config", chip, *options, launch)
        return json.loads(stats.read_text())["launches"][0]

    def run_kernel(self, chip: str, *options: str, launch: str = "launch.yaml") -> Any:
        return self.run(launch, chip, "--program", self.file, *options)

    def beside_built_in(self, launch: str, key: str, built_in: str, counter: str) -> float:
        """A counter under the plug-in, as a multiple of that under a built-in policy."""
        plugin = self.scratch / "mine.so"
        if not plugin.exists():
            self.simtlab("plugin", "-o", plugin, self.file)
        ours, theirs = (self.run(launch, "chip.yaml", f"--set={key}={policy}") for policy in (plugin, built_in))
        return float(ours[counter] / theirs[counter])

    def report(self, holds: bool, what: str, value: float, goal: str) -> None:
        self.misses += not holds
        print(f"{'ok  ' if holds else 'MISS'}  {what}: {round(value, 2):,} (goal: {goal})")

    def at_most(self, what: str, value: float, most: float) -> None:
        self.report(value <= most, what, value, f"at most {most:,}")

    def at_least(self, what: str, value: float, least: float) -> None:
        self.report(value >= least, what, value, f"at least {least:,}")


def divergence(work: Work) -> None:
    ran = work.run_kernel("fermi")
    work.at_least("share of lanes in use", ran["lane_utilisation"], 0.95)
    work.at_most("warp instructions", ran["warp_instructions"], 120_000)


def coalescing(work: Work) -> None:
    ran = work.run_kernel("fermi")
    for kind in "load", "store":
        waste = ran[f"global_{kind}_sectors"] / ran[f"global_{kind}_ideal_sectors"]
        work.at_most(f"sectors that {kind}s touch for each that they need", waste, 1.1)


def bank_conflicts(work: Work) -> None:
    ran = work.run_kernel("fermi")
    work.at_most("bank conflicts", ran["shared_conflicts"], 0)
    work.at_most("atomics on global memory", ran["global_atomic_requests"], 120)
    work.at_most("lanes whose atomics collide", ran["atomic_collisions"], 0)


def occupancy(work: Work) -> None:
    work.at_least("occupancy", work.run_kernel("fermi")["occupancy"]["theoretical"], 0.6)
    cycles = [
        work.run_kernel("fermi", "--set=sm.max_blocks=1", f"--set=dram.latency={latency}ns")["active_cycles"]
        for latency in (2000, 4000)
    ]
    # Cycles that 2000 ns more latency add for each of an SM's 8 blocks, in units of those 2000 ns at 700 MHz.
    work.at_most("times that a lone block waits for DRAM", (cycles[1] - cycles[0]) / 8 / 1400, 2.5)


def reduction(work: Work) -> None:
    rung = {n: work.run_kernel("chip.yaml", launch=f"rung{n}.yaml") for n in range(2, 6)}
    work.at_most("rung 2, requests to shared memory", rung[2]["shared_requests"], 10_000)
    work.at_most("rung 3, requests to shared memory", rung[3]["shared_requests"], 10_000)
    work.at_most("rung 3, bank conflicts", rung[3]["shared_conflicts"], 0)
    work.at_most("rung 4, barriers", rung[4]["barriers"], 2_000)
    work.at_most("rung 5, barriers", rung[5]["barriers"], 256)
    work.at_most("rung 5, atomics on global memory", rung[5]["global_atomic_requests"], 128)


def three_chips(work: Work) -> None:
    fermi, kepler, gcn = (work.run_kernel(chip, "--set=sm.count=2") for chip in ("fermi", "kepler", "gcn"))
    work.at_most("Fermi, FP64 operations", fermi["fp64_operations"], 0)
    work.at_most("Kepler, sectors read from L2", kepler["l2_read_hits"] + kepler["l2_read_misses"], 5_000)
    work.at_least("GCN, share of lanes in use", gcn["lane_utilisation"], 0.95)


def scheduler(work: Work) -> None:
    for launch, counter, most in ("rows", "l1_misses", 0.25), ("rows", "cycles", 0.6), ("stream", "cycles", 1.25):
        ratio = work.beside_built_in(f"{launch}.yaml", "sm.scheduler", "gto", counter)
        work.at_most(f"{launch}, {counter} as a multiple of gto's", ratio, most)


def cache_policy(work: Work) -> None:
    for launch, most in ("loop", 0.55), ("phases", 1.4):
        ratio = work.beside_built_in(f"{launch}.yaml", "l1.replacement", "lru", "l1_misses")
        work.at_most(f"{launch}, l1_misses as a multiple of lru's", ratio, most)


CHECKS: list[Callable[[Work], None]] = [
    divergence, coalescing, bank_conflicts, occupancy, reduction, three_chips, scheduler, cache_policy
]  # fmt: skip


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab", type=int, choices=range(1, len(CHECKS) + 1))
    parser.add_argument("file", type=Path, help="a kernel's .cu or .ptx file, or a plug-in's .c file")
    arguments = parser.parse_args()
    if not arguments.file.is_file():
        parser.error(f"there is no file {arguments.file}")
    if not shutil.which("simtlab"):
        parser.error("simtlab is not on the PATH")
    lab = next(Path(__file__).resolve().parent.glob(f"{arguments.lab}-*"))
    with tempfile.TemporaryDirectory() as scratch:
        work = Work(lab, arguments.file.resolve(), Path(scratch))
        CHECKS[arguments.lab - 1](work)
    print("Not yet." if work.misses else "Done.")
    return 1 if work.misses else 0


if __name__ == "__main__":
    sys.exit(main())
