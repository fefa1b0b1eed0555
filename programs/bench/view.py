"""Measures what tracing costs, and how quickly the viewer opens, seeks and draws. Usage: view.py BUILD_FOLDER"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[1]
CHIPS = ("fermi", "h100")
VIEWS = ("chip", "sm", "warp", "timeline", "timeline, whole launch")
REPEATS = 3

# Each is a little over ten million warp instructions.
WORKLOADS = {
    "matmul": f"""
        program: {json.dumps(str(PROGRAMS / "matmul" / "matmul.ptx"))}
        buffers:
          a: {{type: f32, count: [448, 448], fill: random}}
          b: {{type: f32, count: [448, 448], fill: random}}
          c: {{type: f32, count: [448, 448]}}
        launches: [{{kernel: matmul, grid: [28, 28], block: [16, 16], args: [448, a, b, c]}}]
        """,
    "mandelbrot": f"""
        program: {json.dumps(str(PROGRAMS / "mandelbrot" / "mandelbrot.ptx"))}
        buffers:
          out: {{type: u8, count: [640, 768]}}
        launches:
          - {{kernel: mandelbrot, grid: [48, 40], block: [16, 16], args: [[-2.25, -1.25, 0.00390625, 200], out]}}
        """,
}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU time."""
    wall, cpu = time.perf_counter(), cpu_seconds()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - wall, cpu_seconds() - cpu


def measure(build: Path, folder: Path, name: str, chip: str) -> None:
    launch, trace, stats = folder / "launch.yaml", folder / "bench.trace", folder / "stats.json"
    launch.write_text(WORKLOADS[name])
    run = [str(build / "simtlab"), "run", "--quiet", "--config", chip, "--stats", str(stats), str(launch)]
    pairs = [(timed(run), timed([*run, "--trace", str(trace)])) for _ in range(REPEATS)]
    instructions = json.loads(stats.read_text())["launches"][0]["warp_instructions"]
    print(f"{name} on {chip}: {instructions:,} warp instructions, a trace of {trace.stat().st_size / 1e6:.1f} MB")
    for index, kind in enumerate(("wall", "CPU")):
        plain, traced = (min(pair[side][index] for pair in pairs) for side in (0, 1))
        print(f"  {kind} time: {plain:.2f} s, {traced:.2f} s traced: {traced / plain:.2f} times (target: 2)")
    figures = json.loads(subprocess.check_output([build / "programs" / "bench" / "view_host", trace]))
    for view, row in zip(VIEWS, figures["views"]):
        print(
            f"  {view:22}  opens in {row['open_ms']:4.0f} ms (1000), slowest seek {row['seek_ms']:3.0f} ms (100),"
            f" {row['fps']:4.0f} frames/s (30)"
        )
    print(f"  peak memory {figures['peak_kib'] * 1024 / 1e6:.0f} MB (300)", flush=True)


def measure_examples(build: Path, folder: Path) -> None:
    """Short runs keep a larger share of their register values, so tracing costs them more."""
    ratios = {}
    for launch in sorted(PROGRAMS.glob("*/launch.yaml")):
        run = [str(build / "simtlab"), "run", "--quiet", "--config", CHIPS[0], str(launch)]
        plain = min(timed(run)[1] for _ in range(REPEATS))
        traced = min(timed([*run, "--trace", str(folder / "bench.trace")])[1] for _ in range(REPEATS))
        ratios[launch.parent.name] = f"{traced / plain:.2f} ({1e3 * plain:.0f} ms)"
    print(f"CPU time with a trace over that without, on {CHIPS[0]}:")
    print("\n".join(f"  {name:22}  {ratio}" for name, ratio in ratios.items()), flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure_examples(Path(sys.argv[1]).resolve(), Path(folder))
        for name in WORKLOADS:
            for chip in CHIPS:
                measure(Path(sys.argv[1]).resolve(), Path(folder), name, chip)


if __name__ == "__main__":
    main()
