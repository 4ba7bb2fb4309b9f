"""Writes the README's table of figures, and draws its chart, from docs/benchmarks.md."""

import re
import subprocess
import sys
from typing import NamedTuple

from project import PROGRAM, ROOT

BENCHMARKS = ROOT / "docs/benchmarks.md"
CHART = ROOT / "docs/speed.svg"
README = ROOT / "README.md"
START, END = "<!-- tools/headlines.py writes from here -->", "<!-- to here -->"


class Headline(NamedTuple):
    row: str  # how its row in the benchmarks starts
    peer: str  # whom the first ratio in that row is against
    label: str  # of its bar, which has room for 32 characters with the peer
    work: str


HEADLINES = [
    Headline("The same over a billion rows", "DuckDB", "Query CSV",
             "Minimum, mean and maximum by city, over a billion rows of CSV"),
    Headline("Schema and row count of 10,000", "DuckDB", "Inspect Parquet",
             "The schemas and row counts of 10,000 Parquet files"),
    Headline("Load 100 million rows", "delta-rs", "Load a table",
             "Loading 100 million rows of CSV into a Delta table"),
    Headline("`MERGE` that updates 1%", "delta-rs", "MERGE",
             "A `MERGE` that touches every file of a table of 6 million rows"),
    Headline("`OPTIMIZE` of 5,000 files", "delta-rs", "OPTIMIZE",
             "`OPTIMIZE` of 5,000 small files"),
    Headline("100,000 rows of four columns", "minilake", "Serve a result",
             "A result of 100,000 rows through the Databricks API"),
]  # fmt: skip


class Figure(NamedTuple):
    headline: Headline
    cost: str
    ratio: str


def figures(benchmarks: str) -> list[Figure]:
    """Lakelet's cost is a row's second cell, and the ratio is its first "N times" after that."""
    found = []
    for headline in HEADLINES:
        row = rf"^\| {re.escape(headline.row)}[^|]*\| ([^|]+) \|.*?([\d.]+) times(?! as| the)"
        matches = re.findall(row, benchmarks, re.MULTILINE)
        if len(matches) != 1:
            sys.exit(
                f"{BENCHMARKS} has {len(matches)} rows with a ratio that start '{headline.row}'. "
                f"Make HEADLINES in {__file__} name one."
            )
        found.append(Figure(headline, *matches[0]))
    return found


def chart(shown: list[Figure]) -> str:
    bars = ", ".join(f"('{h.label}, vs {h.peer}', {ratio})" for h, _, ratio in shown)
    query = f'FROM (VALUES {bars}) AS bars(job, "Times faster than the peer,")'
    command = [str(PROGRAM), "sql", query, "--chart", "bar", "--svg"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def readme(shown: list[Figure]) -> str:
    lines = [
        "![A bar chart of the ratios in the table below](docs/speed.svg)",
        "",
        "| Work | Lakelet | Against |",
        "|---|---|---|",
        *(
            f"| {h.work} | {cost} | {ratio} times faster than {h.peer} |"
            for h, cost, ratio in shown
        ),
    ]
    before, rest = README.read_text().split(START)
    return "\n\n".join([before + START, "\n".join(lines), END + rest.split(END)[1]])


if __name__ == "__main__":
    current = figures(BENCHMARKS.read_text())
    CHART.write_text(chart(current))
    README.write_text(readme(current))
