#!/usr/bin/env python3
"""Times whole CUDA programs in functional mode under two simtlab commands, and checks that both end in the same way."""

from __future__ import annotations

import argparse
import resource
import shlex
import statistics
import subprocess
from pathlib import Path


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(simtlab: str, program: Path, limit: int) -> tuple[float, int]:
    """Processor time, the compiler's thread included, and the exit status."""
    command, *flags = shlex.split(simtlab)
    argv = [command, "run", *flags, "--functional", "--quiet", "--threads", "1", "--max-instructions", "0"]
    start = processor_seconds()
    done = subprocess.run(
        [*argv, "--", program.resolve()],
        cwd=program.parent,
        capture_output=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (limit, limit)),
    )
    return processor_seconds() - start, done.returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", help="an absolute path, with any flags: '/usr/bin/simtlab --engine interpreter'")
    parser.add_argument("after")
    parser.add_argument("programs", type=Path, nargs="+")
    parser.add_argument("--limit", type=int, default=60, help="seconds for each run")
    parser.add_argument("--runs", type=int, default=3, help="for a program of under a second; the best counts")
    arguments = parser.parse_args()
    gains = []
    for program in arguments.programs:
        runs: list[list[tuple[float, int]]] = []
        while not runs or (len(runs) < arguments.runs and runs[0][0][0] < 1):
            runs.append([cost_of(side, program, arguments.limit) for side in (arguments.before, arguments.after)])
        (before, old_status), (after, new_status) = map(min, zip(*runs))
        if old_status == new_status == 0:
            gains.append(before / after)
        outcome = f"{before / after:6.2f}" if old_status == new_status == 0 else f"status {old_status}, {new_status}"
        print(f"{program.name:30}{before:8.3f} s{after:8.3f} s  {outcome}", flush=True)
    if gains:
        print(f"geometric mean of the {len(gains)} that ended under both: {statistics.geometric_mean(gains):.2f}")


if __name__ == "__main__":
    main()
