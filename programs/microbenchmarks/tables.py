"""Compares the runs of `make calibration` with the H100's measurements, and rewrites the tables of the page."""

import json
import statistics
import sys
from pathlib import Path

HERE = Path(__file__).parent
MARK = "<!-- `make calibration` writes the rest. -->\n"


def results_in(path: Path) -> dict[str, tuple[float, str]]:
    tables: dict[str, dict[str, float]] = json.loads(path.read_text())["results"]
    return {name: (value, unit) for unit, table in tables.items() for name, value in table.items()}


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in [headings, *rows]]
    lines.insert(1, "|---" * len(headings) + "|")
    return "\n" + "\n".join(lines) + "\n"


def summary_row(group: str, errors: list[float]) -> list[str]:
    sizes = [abs(error) for error in errors]
    within = f"{sum(size <= 0.1 for size in sizes)} of {len(sizes)}"
    return [group, f"{statistics.mean(sizes):.0%}", f"{statistics.median(sizes):.0%}", f"{max(sizes):.0%}", within]


def main() -> None:
    runs, page = map(Path, sys.argv[1:])
    card = results_in(HERE / "h100.json")
    errors: dict[str, list[float]] = {}
    details = ""
    for group in sorted(source.stem for source in HERE.glob("*.cu")):
        rows = []
        for name, (ours, unit) in results_in(runs / f"{group}.json").items():
            measured = card[name][0]
            errors.setdefault(group, []).append(ours / measured - 1)
            error = f"{round(100 * errors[group][-1]):+}%".replace("+0%", "0%")
            rows.append([name + (" (ns)" if unit == "ns" else ""), f"{measured:,.1f}", f"{ours:,.1f}", error])
        details += f"\n### {group}\n" + table(["Benchmark", "H100", "Simulated", "Error"], rows)
    errors["All"] = [error for each in errors.values() for error in each]
    summary = table(["Group", "Mean", "Median", "Worst", "Within 10%"], [summary_row(*each) for each in errors.items()])
    page.write_text(page.read_text().split(MARK)[0] + MARK + summary + details)
    print(summary)


if __name__ == "__main__":
    main()
