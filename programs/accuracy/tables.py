"""Compares the runs of `make accuracy` with the H100's recordings, and rewrites the tables of the page."""

import csv
import json
import statistics
import sys
from pathlib import Path

HERE = Path(__file__).parent
MARK = "<!-- `make accuracy` writes the rest. -->\n"
# A heading, our counter and the recording's column.
QUANTITIES = [
    ("Cycles", "cycles", "cycles"),
    ("Active cycles", "active_cycles", "sm_active_cycles"),
    ("Instructions", "machine_instructions", "warp_insts"),
    ("Registers", "registers", "registers"),
    ("Load sectors", "global_load_sectors", "global_ld_sectors"),
    ("Store sectors", "global_store_sectors", "global_st_sectors"),
    ("DRAM reads", "dram_read_bytes", "dram_read_bytes"),
]


def error(simulated: float, measured: float) -> float:
    return (simulated - measured) / max(measured, 1)


def percent(fraction: float) -> str:
    return f"{round(100 * fraction):+}%".replace("+0%", "0%")


def table(title: str, headings: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in [headings, *rows]]
    lines.insert(1, "|---" * len(headings) + "|")
    return f"\n## {title}\n\n" + "\n".join(lines) + "\n"


def lines_of(path: Path) -> list[str]:
    return path.read_text().splitlines()


def launches_in(path: Path) -> list[dict[str, int]]:
    launches: list[dict[str, int]] = json.loads(path.read_text())["launches"]
    return launches


def summary_row(heading: str, errors: list[float]) -> list[str]:
    sizes = [abs(each) for each in errors]
    figures = [f"{figure:.1%}" for figure in (statistics.mean(sizes), statistics.median(sizes), max(sizes))]
    return [heading, *figures, *(f"{sum(size <= bound for size in sizes)} of {len(sizes)}" for bound in (0.02, 0.1))]


def workload_tables(runs: Path) -> str:
    rows, errors = [], []
    for card in csv.DictReader(lines_of(HERE / "workloads" / "h100.csv")):
        ours = launches_in(runs / f"{card['program']}.json")[int(card["launch"])]
        errors.append([error(ours[counter], int(card[column])) for _, counter, column in QUANTITIES])
        name = f"`{card['program']}` {card['launch']}"
        rows.append([name, f"{int(card['cycles']):,}", f"{ours['cycles']:,}", *map(percent, errors[-1])])
    headings = [heading for heading, _, _ in QUANTITIES]
    summary = [summary_row(heading, [each[i] for each in errors]) for i, heading in enumerate(headings)]
    return table(
        "Error over the workloads", ["Quantity", "Mean", "Median", "Worst", "Within 2%", "Within 10%"], summary
    ) + table("Every launch", ["Launch", "H100 cycles", "Simulated", *headings], rows)


def comparison(title: str, figures: list[tuple[str, float, float]]) -> str:
    rows = [[name, f"{card:,.1f}", f"{ours:,.1f}", percent(error(ours, card))] for name, card, ours in figures]
    return table(title, ["Benchmark", "H100", "Simulated", "Error"], rows)


def microbenchmark_tables(runs: Path) -> str:
    ours = {name: float(value) for path in runs.glob("*.csv") for name, value in csv.reader(lines_of(path))}
    steps = [(name, float(card), ours[name]) for name, card in csv.reader(lines_of(HERE / "microbenchmarks-h100.csv"))]
    cold = zip(csv.DictReader(lines_of(HERE / "cold-h100.csv")), launches_in(runs / "cold.csv.json"), strict=True)
    starts = [
        (f"`{card['kernel']}`, {card['blocks']} x {card['threads']}", float(card["cycles"]), float(launch["cycles"]))
        for card, launch in cold
    ]
    return comparison("Microbenchmarks, in cycles a step", steps) + comparison("Cold launches, in cycles", starts)


def main() -> None:
    runs, page = map(Path, sys.argv[1:])
    tables = workload_tables(runs) + microbenchmark_tables(runs)
    page.write_text(page.read_text().split(MARK)[0] + MARK + tables)
    print(tables.split("\n## Every")[0])


if __name__ == "__main__":
    main()
