#!/usr/bin/env python3
"""Measures simtlab beside PoCL and Oclgrind, one thread each, and its start-up time and memory. Run by `make bench`."""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
ONE_THREAD = {"POCL_MAX_PTHREAD_COUNT": "1", "POCL_CPU_MAX_CU_COUNT": "1", "OCLGRIND_NUM_THREADS": "1"}
FUNCTIONAL_GOAL, TIMING_GOAL = 0.25, 5.0
SMALL_KERNEL_RUNS = 9


@dataclass(frozen=True)
class Benchmark:
    name: str
    power: int  # the work is the size to this power
    pocl_size: int  # takes PoCL about a second
    oclgrind_size: int  # takes Oclgrind about a second


BENCHMARKS = [
    Benchmark("saxpy", 1, 2**26, 2**20),
    Benchmark("sgemm", 3, 1024, 128),
    Benchmark("reduce", 1, 2**26, 2**17),
    Benchmark("mandelbrot", 2, 2048, 128),
    Benchmark("nbody", 2, 16384, 512),
    Benchmark("histogram", 1, 2**26, 2**20),
]


@dataclass(frozen=True)
class Host:
    """A command that takes FOLDER NAME SIZE between these words and prints KEY=VALUE fields."""

    label: str
    before: list[str]
    after: list[str]
    runs: int = 1

    def rate(self, benchmark: Benchmark, size: int) -> float:
        """Work per second, in the best run."""
        return float(size**benchmark.power) / min(self.seconds(benchmark, size) for _ in range(self.runs))

    def seconds(self, benchmark: Benchmark, size: int) -> float:
        argv = [*self.before, str(FOLDER), benchmark.name, str(size), *self.after]
        done = subprocess.run(argv, env={**os.environ, **ONE_THREAD}, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"{' '.join(argv)} ended with status {done.returncode}\n{done.stdout}{done.stderr}")
        return float(dict(field.split("=") for field in done.stdout.split())["kernel_seconds"])


def with_prefix(rate: float) -> str:
    scale, prefix = next(
        pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "K"), (1, "")) if rate >= pair[0] or not pair[1]
    )
    return f"{rate / scale:.3g}{prefix}"


def compare(ours: Host, peer: Host, size_of: Callable[[Benchmark], int], goal: float) -> None:
    print(f"{ours.label} beside {peer.label}, in work per second")
    print(f"  {'kernel':12}{'size':>10}{'simtlab':>10}{peer.label:>10}{'ratio':>9}")
    ratios = []
    for benchmark in BENCHMARKS:
        size = size_of(benchmark)
        theirs, own = peer.rate(benchmark, size), ours.rate(benchmark, size)
        ratios.append(own / theirs)
        print(
            f"  {benchmark.name:12}{size:10}{with_prefix(own):>10}{with_prefix(theirs):>10}{ratios[-1]:9.2f}",
            flush=True,
        )
    mean = statistics.geometric_mean(ratios)
    print(f"  {'geometric mean':42}{mean:9.2f}  (goal {goal:g}: {'met' if mean >= goal else 'MISSED'})\n")


def cost_of(argv: list[str]) -> tuple[float, float]:
    """Wall time in ms and peak memory in MB. Linux counts this script's own memory as a floor for the latter."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(argv[0], argv, os.environ), 0)
    if status:
        sys.exit(f"{' '.join(argv)} failed")
    return 1e3 * (time.perf_counter() - start), usage.ru_maxrss * 1024 / 1e6


def measure_footprint(simtlab: Path) -> None:
    """The buffers stay the same for every grid; the threads beyond them do nothing."""
    buffers = ["--buffer", "x:type=f32,count=1024,fill=1", "--buffer", "y:type=f32,count=1024,expect=2.5"]
    saxpy = [str(simtlab), "run", str(FOLDER / "saxpy.ptx"), "--quiet", "--threads", "1", "--block", "256", *buffers]
    print("The simtlab command on saxpy of 1024 elements (h100); a small kernel's goal is 50 ms and 50 MB")
    print(f"  {'mode':12}{'blocks':>10}{'ms':>10}{'peak MB':>10}")
    for mode, flags in (("functional", ["--functional"]), ("timing", [])):
        for blocks, runs in ((4, SMALL_KERNEL_RUNS), (4096, 1), (65536, 1)):
            costs = [cost_of([*saxpy, *flags, "--args", "1024,x,y", "--grid", str(blocks)]) for _ in range(runs)]
            milliseconds, megabytes = statistics.median(cost[0] for cost in costs), max(cost[1] for cost in costs)
            print(f"  {mode:12}{blocks:10}{milliseconds:10.1f}{megabytes:10.1f}", flush=True)
    print(f"  No peak can read below this script's own {cost_of([shutil.which('true') or 'true'])[1]:.1f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    build = parser.parse_args().build.resolve()
    if not shutil.which("oclgrind"):
        sys.exit("the peers are missing: apt-get install oclgrind pocl-opencl-icd")
    ours, opencl = str(build / "programs/bench/simtlab_host"), str(build / "programs/bench/cl_host")
    # PoCL compiles a kernel again for a large grid, so its first run may include that.
    pocl = Host("PoCL", [opencl], ["Portable Computing Language"], runs=2)
    oclgrind = Host("Oclgrind", ["oclgrind", opencl], ["Oclgrind"])
    functional = Host("Functional mode (h100)", [ours], ["h100", "functional", "1"], runs=pocl.runs)
    timing = Host("Timing mode (gtx480)", [ours], ["gtx480", "timing", "1"])
    compare(functional, pocl, lambda benchmark: benchmark.pocl_size, FUNCTIONAL_GOAL)
    compare(timing, oclgrind, lambda benchmark: benchmark.oclgrind_size, TIMING_GOAL)
    measure_footprint(build / "simtlab")


if __name__ == "__main__":
    main()
