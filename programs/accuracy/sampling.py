"""Prints how far --sample is from timing every block, for each launch of these targets that is large enough for it."""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

BENCH = Path(__file__).parents[1] / "bench"
Launch = dict[str, Any]


def benchmark(name: str, size: int, grid: str, block: str, **words: int) -> list[str]:
    buffers = [flag for buffer, count in words.items() for flag in ("--buffer", f"{buffer}:type=f32,count={count}")]
    arguments = ",".join([str(size), *words])
    return [str(BENCH / f"{name}.ptx"), "--grid", grid, "--block", block, "--args", arguments, *buffers]


def saxpy(size: int) -> list[str]:
    return benchmark("saxpy", size, str(size // 256), "256", x=size, y=size)


def reduce(size: int) -> list[str]:
    return benchmark("reduce", size, str(size // 256), "256", values=size, sums=size // 256)


def tiled(name: str, size: int, *buffers: str) -> list[str]:
    return benchmark(name, size, f"{size // 16},{size // 16}", "16,16", **dict.fromkeys(buffers, size * size))


BENCHMARKS = {
    "gtx480": [saxpy(2**22), reduce(2**21), tiled("sgemm", 576, "a", "b", "c"), tiled("mandelbrot", 1024, "out")],
    "h100": [saxpy(2**25), reduce(2**23), tiled("mandelbrot", 2048, "out")],
}


def launches(command: list[str], *options: str) -> list[Launch]:
    with tempfile.TemporaryDirectory() as folder:
        stats = Path(folder) / "stats.json"
        subprocess.run([*command[:2], "--stats", stats, *options, *command[2:]], check=True, stdout=subprocess.DEVNULL)
        found: list[Launch] = json.loads(stats.read_text())["launches"]
    return found


def compare(simtlab: str, config: str, target: list[str], waves: str) -> list[float]:
    command = [simtlab, "run", "--quiet", "--cold-caches", "--config", config, *target]
    estimates = {n: each for n, each in enumerate(launches(command, "--sample", waves), 1) if each["estimated"]}
    exact = launches(command, "--timed-kernels", ",".join(map(str, estimates))) if estimates else []
    errors = []
    for number, estimate in estimates.items():
        errors.append(estimate["cycles"] / exact[number - 1]["cycles"] - 1)
        share = estimate["sampled_blocks"] / estimate["blocks"]
        cells = [
            config,
            f"`{estimate['kernel_name']}`",
            f"{estimate['blocks']:,}",
            f"{share:.0%}",
            f"{errors[-1]:+.1%}",
        ]
        print("| " + " | ".join(cells) + " |", flush=True)
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simtlab")
    parser.add_argument("programs", nargs="*", help="CUDA programs, which run on gtx480")
    parser.add_argument("--waves", default="4")
    options = parser.parse_args()
    cases = [(config, target) for config, targets in BENCHMARKS.items() for target in targets]
    cases += [("gtx480", ["--", program]) for program in options.programs]
    cases.sort(key=lambda case: case[0])
    print("| Chip | Kernel | Blocks | Timed | Error in cycles |\n|---|---|---|---|---|")
    errors = [abs(each) for config, target in cases for each in compare(options.simtlab, config, target, options.waves)]
    print(
        f"\n{len(errors)} launches: median {statistics.median(errors):.1%}, mean {statistics.mean(errors):.1%}, "
        f"worst {max(errors):.1%}"
    )


if __name__ == "__main__":
    main()
