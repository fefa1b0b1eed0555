"""Records a set of programs on an NVIDIA GPU with Nsight Compute: record.py OUTPUT.csv PROGRAM..."""

import csv
import statistics
import subprocess
import sys
from pathlib import Path

RUNS = 3
# A column of the recording, and its metric.
METRICS = {
    "cycles": "gpc__cycles_elapsed.max",
    "sm_active_cycles": "sm__cycles_active.max",
    "warp_insts": "smsp__inst_executed.sum",
    "registers": "launch__registers_per_thread",
    "global_ld_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_st_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "dram_read_bytes": "dram__bytes_read.sum",
}
NCU = "ncu --clock-control none --cache-control all --csv --page raw --print-units base --print-kernel-base mangled"


def profile(program: Path) -> list[dict[str, str]]:
    command = [*NCU.split(), "--metrics", ",".join(METRICS.values()), str(program.resolve())]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    return [row for row in rows if row["ID"]]


def rows_of(program: Path) -> list[list[str | int]]:
    rows: list[list[str | int]] = []
    for launch, runs in enumerate(zip(*(profile(program) for _ in range(RUNS)), strict=True)):
        figures = [[round(float(run[metric].replace(",", ""))) for run in runs] for metric in METRICS.values()]
        medians = [statistics.median_low(each) for each in figures]
        rows.append([program.stem, launch, runs[0]["Kernel Name"], *medians, min(figures[0]), max(figures[0])])
    return rows


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    output, *programs = map(Path, sys.argv[1:])
    rows = [row for program in programs for row in rows_of(program)]
    with output.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows([["program", "launch", "kernel", *METRICS, "cycles_min", "cycles_max"], *rows])


if __name__ == "__main__":
    main()
