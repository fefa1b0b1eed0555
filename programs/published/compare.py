"""Simulates every figure of figures.toml, and rewrites the tables and the plot of docs/published.md."""

import argparse
import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomllib
from measure import Board, measure

DATA = tomllib.loads((Path(__file__).parent / "figures.toml").read_text())
LARGER = 2  # the size at which convergence is checked


@dataclass(frozen=True)
class Result:
    family: str
    log: dict[str, Any]
    figure: str
    simulated: float
    unit: str

    @property
    def measured(self) -> float:
        return float(self.log["figures"][self.figure])

    @property
    def error(self) -> float:
        return self.simulated / self.measured - 1


def simulate_all(simtlab: Path, kernels: Path, size: int) -> list[Result]:
    def simulate(family: str, log: dict[str, Any], figure: str) -> Result:
        board = Board(simtlab.resolve(), kernels, log["config"], tuple(log.get("set", ())))
        return Result(family, log, figure, *measure(board, figure, size))

    jobs = [(family, log, figure) for family, logs in DATA["logs"].items() for log in logs for figure in log["figures"]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda job: simulate(*job), jobs))


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in [headings, *rows]]
    lines.insert(1, "|---" * len(headings) + "|")
    return "\n".join(lines) + "\n"


def percent(fraction: float) -> str:
    return f"{round(100 * fraction):+}%".replace("+0%", "0%")


def by_family(results: list[Result]) -> dict[str, list[Result]]:
    return {family: [result for result in results if result.family == family] for family in DATA["logs"]}


def mean_error(results: list[Result]) -> str:
    return f"{statistics.mean(abs(result.error) for result in results):.1%}"


def summary(results: list[Result]) -> str:
    rows = []
    for family, members in by_family(results).items():
        *others, worst = sorted(members, key=lambda result: abs(result.error))
        sizes = [abs(result.error) for result in members]
        figures = [len(sizes), mean_error(members), f"{statistics.median(sizes):.1%}", sum(s <= 0.15 for s in sizes)]
        named = f"{percent(worst.error)}: `{worst.figure}`, {worst.log['board']}"
        rows.append([family, *map(str, figures), named, mean_error(others)])
    return table(["Family", "Figures", "Mean error", "Median", "Within 15%", "Worst", "Mean without it"], rows)


def exclusions() -> str:
    rows = [[each["figures"], each["source"], each["reason"]] for each in DATA["excluded"]]
    return table(["Figures", "Source", "Why"], rows)


def every_figure(results: list[Result]) -> str:
    headings, text = ["Board", "Source", "Benchmark", "Unit", "Measured", "Simulated", "Error"], ""
    for family, members in by_family(results).items():
        rows = [
            [r.log["board"], r.log["source"], f"`{r.figure}`", r.unit]
            + [f"{r.measured:g}", f"{r.simulated:.4g}", percent(r.error)]
            for r in members
        ]
        logs = [log for log in DATA["logs"][family] if "assumed" in log]
        assumed = "".join(f"- {log['board']}, {log['source']}: {log['assumed']}\n" for log in logs)
        text += f"### {family}\n\n{table(headings, rows)}\n" + (f"Assumed:\n\n{assumed}\n" if logs else "")
    return text + table(["Source", "Credit"], [list(credit) for credit in DATA["credits"].items()])


def convergence(usual: list[Result], larger: list[Result]) -> str:
    rows = []
    for (family, before), after in zip(by_family(usual).items(), by_family(larger).values(), strict=True):
        changes = {
            f"`{b.figure}`, {b.log['board']}": a.simulated / b.simulated - 1 for b, a in zip(before, after, strict=True)
        }
        name = max(changes, key=lambda name: abs(changes[name]))
        mean = f"{statistics.mean(map(abs, changes.values())):.1%}"
        rows.append([family, mean, f"{percent(changes[name])}: {name}"])
    return table(["Family", "Mean change", "Largest change"], rows)


def plot(results: list[Result], picture: Path) -> None:
    script = f"""
        set terminal pngcairo size 1200,440 font "DejaVu Sans,10" noenhanced
        set multiplot layout 1,{len(DATA["logs"])}
        set logscale xy; set xrange [2:10000]; set yrange [2:10000]; set size square; set grid
        set key bottom right; set xlabel "Measured"; set ylabel "Simulated"
    """
    for family, members in by_family(results).items():
        script += f"""
            set title "{family}: mean error {mean_error(members)}"
            plot "+" using 1:(0.85 * $1):(1.15 * $1) with filledcurves linecolor "#d8d8d8" title "within 15%", \\
                "-" with points pointtype 7 pointsize 0.7 linecolor "#0072b2" title "a rate", \\
                "-" with points pointtype 9 pointsize 0.9 linecolor "#d55e00" title "a latency"
        """.rstrip(" ")
        for latencies in (False, True):
            shown = [result for result in members if (result.unit == "cycles") == latencies]
            script += "".join(f"{result.measured} {result.simulated}\n" for result in shown)
            script += "1 1\ne\n"  # off the axes, since gnuplot warns of an empty set
    drawn = subprocess.run(["gnuplot"], input=script.encode(), stdout=subprocess.PIPE, check=True)
    write_whole(picture, drawn.stdout)


def write_whole(path: Path, contents: bytes) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(contents)
    partial.replace(path)


def rewrite(page: Path, sections: dict[str, str]) -> None:
    """Each goes between <!-- NAME --> and <!-- end -->."""
    text = page.read_text()
    for name, contents in sections.items():
        start = text.index(f"<!-- {name} -->")
        text = f"{text[:start]}<!-- {name} -->\n\n{contents}\n{text[text.index('<!-- end -->', start) :]}"
    write_whole(page, text.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simtlab", type=Path)
    parser.add_argument("kernels", type=Path, help="the folder of the .cu files' PTX")
    parser.add_argument("page", type=Path)
    parser.add_argument("--convergence", action="store_true", help="also run everything at twice the size")
    options = parser.parse_args()
    results = simulate_all(options.simtlab, options.kernels, 1)
    rewrite(options.page, {"summary": summary(results), "exclusions": exclusions(), "figures": every_figure(results)})
    plot(results, options.page.with_suffix(".png"))
    print(summary(results))
    if options.convergence:
        changes = convergence(results, simulate_all(options.simtlab, options.kernels, LARGER))
        rewrite(options.page, {"convergence": changes})
        print(changes)


if __name__ == "__main__":
    main()
