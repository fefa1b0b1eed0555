#!/usr/bin/env python3
"""Measures simtlab beside PoCL and Oclgrind, on several threads, and as jobs grow. Run by `make bench`."""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
ONE_THREAD = {"POCL_MAX_PTHREAD_COUNT": "1", "POCL_CPU_MAX_CU_COUNT": "1", "OCLGRIND_NUM_THREADS": "1"}
RUNS, SMALL_KERNEL_RUNS, TINY_LAUNCHES = 3, 9, 10000


@dataclass(frozen=True)
class Benchmark:
    name: str
    power: int  # the work is the size to this power
    pocl_size: int  # takes PoCL about a second
    oclgrind_size: int  # takes Oclgrind about a second
    threaded_size: int  # fills an H100, and takes timing mode about a second


BENCHMARKS = [
    Benchmark("saxpy", 1, 2**26, 2**20, 2**22),
    Benchmark("sgemm", 3, 1024, 128, 320),
    Benchmark("reduce", 1, 2**26, 2**17, 2**21),
    Benchmark("mandelbrot", 2, 2048, 128, 512),
    Benchmark("nbody", 2, 16384, 512, 4096),
    Benchmark("histogram", 1, 2**26, 2**20, 2**22),
]


@dataclass(frozen=True)
class Host:
    """A command that takes FOLDER NAME SIZE between these words and prints KEY=VALUE fields."""

    label: str
    before: list[str]
    after: list[str]
    goal: float | None = None  # for its rate over the first host's, by geometric mean

    def rate(self, benchmark: Benchmark, size: int) -> float:
        argv = [*self.before, str(FOLDER), benchmark.name, str(size), *self.after]
        done = subprocess.run(argv, env={**os.environ, **ONE_THREAD}, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"{' '.join(argv)} ended with status {done.returncode}\n{done.stdout}{done.stderr}")
        seconds = float(dict(field.split("=") for field in done.stdout.split())["kernel_seconds"])
        return float(size**benchmark.power) / seconds

    def on_threads(self, threads: int, goal: float | None) -> Host:
        return replace(self, label=f"{threads} threads", after=[*self.after[:-1], str(threads)], goal=goal)


def with_prefix(rate: float) -> str:
    scale, prefix = next(
        pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "K"), (1, "")) if rate >= pair[0] or not pair[1]
    )
    return f"{rate / scale:.3g}{prefix}"


def compare(title: str, hosts: list[Host], size_of: Callable[[Benchmark], int]) -> None:
    """The hosts take turns, and each counts its best run: PoCL compiles a kernel again for a large grid."""
    print(f"{title}: work per second, and its ratio to the first")
    print(f"  {'kernel':12}{'size':>10}{hosts[0].label:>10}", *(f"{host.label:>16}" for host in hosts[1:]))
    rows = []
    for benchmark in BENCHMARKS:
        runs = [[host.rate(benchmark, size_of(benchmark)) for host in hosts] for _ in range(RUNS)]
        first, *rates = map(max, zip(*runs))
        rows.append([rate / first for rate in rates])
        cells = (f"{with_prefix(rate):>9}{rate / first:7.2f}" for rate in rates)
        print(f"  {benchmark.name:12}{size_of(benchmark):10}{with_prefix(first):>10}", *cells, flush=True)
    means = [statistics.geometric_mean(column) for column in zip(*rows)]
    print(f"  {'geometric mean':32}", *(f"{mean:16.2f}" for mean in means))
    verdicts = (
        f"{host.goal:g} {'met' if mean >= host.goal else 'MISSED'}" if host.goal else ""
        for host, mean in zip(hosts[1:], means)
    )
    print(f"  {'goal':32}", *(f"{verdict:>16}" for verdict in verdicts), end="\n\n")


def cost_of(argv: list[str]) -> tuple[float, float]:
    """Wall time in ms and peak memory in MB. Linux counts this script's own memory as a floor for the latter."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(argv[0], argv, os.environ), 0)
    if status:
        sys.exit(f"{' '.join(argv)} failed")
    return 1e3 * (time.perf_counter() - start), usage.ru_maxrss * 1024 / 1e6


def measure_growth(simtlab: list[str]) -> None:
    print("The whole simtlab command on saxpy (h100, one thread)")
    print(f"  {'mode':12}{'elements':>12}{'ms':>10}{'MB beyond the buffers':>24}")
    for mode, flags, size in (("functional", ["--functional"], 2**25), ("timing", [], 2**20)):
        for count, runs in ((1024, SMALL_KERNEL_RUNS), (size, RUNS), (10 * size, RUNS)):
            buffers = [word for name in "xy" for word in ("--buffer", f"{name}:type=f32,count={count},fill=1")]
            launch = ["--block", "256", "--grid", str(count // 256), "--args", f"{count},x,y"]
            costs = [cost_of([*simtlab, str(FOLDER / "saxpy.ptx"), *flags, *buffers, *launch]) for _ in range(runs)]
            milliseconds, megabytes = statistics.median(cost[0] for cost in costs), max(cost[1] for cost in costs)
            print(f"  {mode:12}{count:12}{milliseconds:10.1f}{megabytes - 8 * count / 1e6:24.1f}", flush=True)
    print(f"  No peak can read below this script's own {cost_of([shutil.which('true') or 'true'])[1]:.1f} MB.")


def measure_tiny_launches(simtlab: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(FOLDER / "saxpy.ptx", folder)).with_suffix(".yaml")
        expected = 2.5 * TINY_LAUNCHES
        path.write_text(
            "program: saxpy.ptx\n"
            f"buffers: {{x: {{type: f32, count: 256, fill: 1}}, y: {{type: f32, count: 256, expect: {expected}}}}}\n"
            "launches:\n" + "  - {grid: [1], block: [256], args: [256, x, y]}\n" * TINY_LAUNCHES
        )
        milliseconds, _ = cost_of([*simtlab, "--functional", str(path)])
    print(f"  {TINY_LAUNCHES} launches of one block, functional: {milliseconds:.0f} ms")


def compare_with_peers(build: Path, functional: Host, timing: Host) -> None:
    if not shutil.which("oclgrind"):
        sys.exit("the peers are missing: apt-get install oclgrind pocl-opencl-icd")
    opencl = str(build / "programs/bench/cl_host")
    pocl = Host("PoCL", [opencl], ["Portable Computing Language"])
    cold = replace(functional, label="JIT, cold", after=["h100", "functional", "1"], goal=None)
    interpreter = replace(functional, label="interpreter", after=["h100", "interpreter", "1"], goal=0.3)
    compare("Functional mode", [pocl, functional, cold, interpreter], lambda benchmark: benchmark.pocl_size)
    oclgrind = Host("Oclgrind", ["oclgrind", opencl], ["Oclgrind"])
    fermi = replace(timing, label="gtx480", after=["gtx480", "timing", "1"], goal=15)
    compare("Timing mode", [oclgrind, fermi, timing], lambda benchmark: benchmark.oclgrind_size)


def compare_threads(mode: str, host: Host, goal: float, size_of: Callable[[Benchmark], int]) -> None:
    cores = len(os.sched_getaffinity(0))
    hosts = [host.on_threads(threads, goal if threads == 2 else None) for threads in sorted({2, cores} - {1})]
    compare(f"{mode} mode on several threads (h100)", [replace(host, label="1 thread"), *hosts], size_of)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parts = ["peers", "threads", "growth"]
    parser.add_argument("--only", choices=parts, help="run one part; only `peers` needs OpenCL")
    arguments = parser.parse_args()
    build, chosen = arguments.build.resolve(), [arguments.only] if arguments.only else parts
    ours = [str(build / "programs/bench/simtlab_host")]
    functional, timing = Host("JIT", ours, ["h100", "jit", "1"], 1.5), Host("h100", ours, ["h100", "timing", "1"], 10)
    if "peers" in chosen:
        compare_with_peers(build, functional, timing)
    if "threads" in chosen:
        compare_threads("Functional", functional, 1.7, lambda benchmark: benchmark.pocl_size)
        compare_threads("Timing", timing, 1.4, lambda benchmark: benchmark.threaded_size)
    if "growth" in chosen:
        simtlab = [str(build / "simtlab"), "run", "--quiet", "--threads", "1"]
        measure_growth(simtlab)
        measure_tiny_launches(simtlab)


if __name__ == "__main__":
    main()
