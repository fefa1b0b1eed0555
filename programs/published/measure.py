"""Simulates one published figure on its board."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import benchmarks
from benchmarks import Chip, Launch


@dataclass(frozen=True)
class Board:
    simtlab: Path
    kernels: Path  # the folder of the compiled .cu files
    config: str
    settings: tuple[str, ...]

    def command(self, *words: str | Path) -> str:
        settings = [word for setting in self.settings for word in ("--set", setting)]
        arguments = [self.simtlab, *words, *settings]
        return subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True).stdout

    def chip(self) -> Chip:
        shown = self.command("config", "show", self.config)
        keys = {key: int(value) for key, value in re.findall(r"^([\w.]+): (\d+)", shown, re.MULTILINE)}
        threads = keys["sm.max_warps"] * keys["sm.warp_size"]
        return Chip(keys["sm.count"], threads, keys["clock.core"], self.resident_blocks)

    def resident_blocks(self, program: str, kernel: str) -> int:
        ptx = self.kernels / f"{program}.ptx"
        shown = self.command("occupancy", "--config", self.config, "--kernel", kernel, "--block=256", ptx)
        return int(re.findall(r"occupancy \d+%: (\d+) block", shown)[0])

    def cycles(self, launch: Launch) -> int:
        arguments = [*launch.buffers, *launch.arguments]
        launches = [{"kernel": launch.kernel, "grid": launch.grid, "block": launch.block, "args": arguments}]
        if launch.links:
            launches.insert(0, {"kernel": "link", "grid": launch.links, "block": 1, "args": arguments})
        buffers = {name: {"type": "u8", "count": size} for name, size in launch.buffers.items()}
        with tempfile.TemporaryDirectory() as name:
            program, plan, stats = (Path(name, file) for file in ("chain.ptx", "launch.yaml", "stats.json"))
            if launch.program.isidentifier():
                program = self.kernels.resolve() / f"{launch.program}.ptx"
            else:
                program.write_text(launch.program)
            plan.write_text(json.dumps({"program": str(program), "buffers": buffers, "launches": launches}))
            one_sm = ["--set", "sm.count=1"] if launch.on_one_sm else []
            self.command(
                "run",
                "--quiet",
                "--threads=1",
                "--cold-caches",
                "--config",
                self.config,
                *one_sm,
                "--stats",
                stats,
                plan,
            )
            return int(json.loads(stats.read_text())["launches"][-1]["cycles"])


def in_unit(unit: str, work_per_cycle: float, mhz: int) -> float:
    if unit == benchmarks.CYCLES:
        return 1 / work_per_cycle
    return work_per_cycle * {benchmarks.PER_CLOCK: 1, benchmarks.MILLION_CELLS: mhz}.get(unit, mhz / 1000)


def measure(board: Board, figure: str, size: int) -> tuple[float, str]:
    """The rate of the work that doubling the size adds, in which the start and the end of a launch cancel."""
    chip = board.chip()
    variants = benchmarks.launches(figure, chip, size)
    cycles, fastest = min((board.cycles(variant), i) for i, variant in enumerate(variants))
    small, large = variants[fastest], benchmarks.launches(figure, chip, 2 * size)[fastest]
    rate = small.work / cycles if small.is_whole else (large.work - small.work) / (board.cycles(large) - cycles)
    return in_unit(small.unit, rate, chip.mhz), small.unit
