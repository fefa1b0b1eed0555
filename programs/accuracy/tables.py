"""Compares the runs of `make accuracy` with the H100's recordings: tables.py RUNS DOCS

A set is a folder beside this file that holds programs and their h100.csv; its runs are in RUNS/SET/PROGRAM.json.
Rewrites the summary of DOCS/accuracy.md, its plot, and DOCS/accuracy-launches.md.
"""

import csv
import json
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
START, END = "<!-- `make accuracy` writes from here -->\n", "<!-- to here. -->\n"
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
PLOTTED = QUANTITIES[:2]
MARKS = [(7, "#d55e00"), (8, "#009e73"), (4, "#0072b2"), (12, "#cc79a7"), (2, "#000000")]  # gnuplot's point, colour


@dataclass
class Launch:
    name: str
    kernel: str
    measured: dict[str, int]
    simulated: dict[str, int]

    def error(self, counter: str) -> float:
        """A count of something that the card has none of is 100% off."""
        measured, simulated = self.measured[counter], self.simulated[counter]
        return (simulated - measured) / (measured or simulated or 1)


def read_set(recording: Path, runs: Path) -> list[Launch]:
    launches = []
    for card in csv.DictReader(recording.read_text().splitlines()):
        stats = json.loads((runs / recording.parent.name / f"{card['program']}.json").read_text())
        ours = stats["launches"][int(card["launch"])]
        if ours["kernel"] != card["kernel"]:
            sys.exit(
                f"{recording}: {card['program']} ran {ours['kernel']} in place of {card['kernel']}; record it again"
            )
        measured = {counter: int(card[column]) for _, counter, column in QUANTITIES}
        launches.append(Launch(f"{card['program']} {card['launch']}", ours["kernel_name"], measured, ours))
    return launches


def percent(fraction: float) -> str:
    return f"{round(100 * fraction):+}%".replace("+0%", "0%")


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |\n" for row in [headings, *rows]]
    lines.insert(1, "|---" * len(headings) + "|\n")
    return "".join(lines)


def sizes(launches: list[Launch], counter: str) -> list[float]:
    return [abs(launch.error(counter)) for launch in launches]


def overview_row(name: str, launches: list[Launch]) -> list[str]:
    row = [f"[{name}](accuracy-launches.md#{name})", str(len(launches))]
    for _, counter, _ in PLOTTED:
        row += [f"{statistics.mean(sizes(launches, counter)):.1%}", f"{max(sizes(launches, counter)):.1%}"]
    return [*row, f"{statistics.mean(sizes(launches, 'machine_instructions')):.1%}"]


def overview(sets: dict[str, list[Launch]]) -> str:
    headings = ["Set", "Launches", "Cycles, mean", "Worst", "Active cycles, mean", "Worst", "Instructions, mean"]
    return table(headings, [overview_row(name, launches) for name, launches in sets.items()])


def summary_row(heading: str, errors: list[float]) -> list[str]:
    figures = [f"{figure:.1%}" for figure in (statistics.mean(errors), statistics.median(errors), max(errors))]
    return [heading, *figures, *(f"{sum(each <= bound for each in errors)} of {len(errors)}" for bound in (0.02, 0.1))]


def launch_row(launch: Launch) -> list[str]:
    cycles = [f"{figures['cycles']:,}" for figures in (launch.measured, launch.simulated)]
    errors = [percent(launch.error(counter)) for _, counter, _ in QUANTITIES]
    return [launch.name, f"`{launch.kernel}`", *cycles, *errors]


def section(name: str, launches: list[Launch]) -> str:
    summary = [summary_row(heading, sizes(launches, counter)) for heading, counter, _ in QUANTITIES]
    headings = ["Launch", "Kernel", "H100 cycles", "Simulated", *(heading for heading, _, _ in QUANTITIES)]
    return (
        f"\n## {name}\n\n"
        + table(["Error of", "Mean", "Median", "Worst", "Within 2%", "Within 10%"], summary)
        + "\n"
        + table(headings, [launch_row(launch) for launch in launches])
    )


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def panel(sets: dict[str, list[Launch]], heading: str, counter: str) -> list[str]:
    every = [launch for launches in sets.values() for launch in launches]
    figures = [side[counter] for launch in every for side in (launch.measured, launch.simulated)]
    span = f"[{min(figures) / 1.3}:{max(figures) * 1.3}]"
    lines = [f"set title '{heading}'", f"set xrange {span}", f"set yrange {span}", "unset label"]
    worst = max(every, key=lambda launch: abs(launch.error(counter)))
    side = "right offset -1,0" if worst.error(counter) > 0 else "left offset 1,0"
    lines.append(f"set label {quoted(worst.name)} at {worst.measured[counter]},{worst.simulated[counter]} {side}")
    curves = [
        "x lc '#555555' title 'exact'",
        "1.2*x lc '#999999' dt 2 title '20% off'",
        "0.8*x lc '#999999' dt 2 notitle",
    ]
    points = []
    for number, (name, launches) in enumerate(sets.items()):
        point, colour = MARKS[(number - len(sets) + 3) % len(MARKS)]
        title = quoted(f"{name}: {statistics.mean(sizes(launches, counter)):.1%}")
        curves.append(f"'-' with points pt {point} ps 0.7 lc '{colour}' title {title}")
        points += [*(f"{launch.measured[counter]} {launch.simulated[counter]}" for launch in launches), "e"]
    return [*lines, "plot " + ", ".join(curves), *points]


def plot(sets: dict[str, list[Launch]]) -> str:
    script = [
        "set terminal svg size 1000,500 font 'sans-serif,13' noenhanced background '#ffffff'",
        "set multiplot layout 1,2",
        "set logscale xy; set size square; set key left top Left reverse; set format xy '%.0s%c'; set grid",
        "set xlabel 'H100'; set ylabel 'simulated'",
        *(line for heading, counter, _ in PLOTTED for line in panel(sets, heading, counter)),
        "unset multiplot\n",
    ]
    return subprocess.run(["gnuplot"], input="\n".join(script), stdout=subprocess.PIPE, text=True, check=True).stdout


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    runs, docs = map(Path, sys.argv[1:])
    sets = {path.parent.name: read_set(path, runs) for path in sorted(HERE.glob("*/h100.csv"))}
    before, rest = (docs / "accuracy.md").read_text().split(START)
    introduction = "# Every launch\n\nHow far each launch of the [accuracy sets](accuracy.md) is from the H100. "
    pages = {
        "accuracy.md": before + START + overview(sets) + END + rest.split(END)[1],
        "accuracy.svg": plot(sets),
        "accuracy-launches.md": introduction
        + "`make accuracy` writes this page.\n"
        + "".join(section(name, launches) for name, launches in sets.items()),
    }
    for name, text in pages.items():
        (docs / name).write_text(text)
    print(overview(sets), end="")


if __name__ == "__main__":
    main()
