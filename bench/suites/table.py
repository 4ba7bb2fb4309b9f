"""The table API, beside a baseline that runs each step at once in DuckDB."""

import ast
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from datasets import from_query, measurements
from harness import (
    LAKELET,
    ROOT,
    Case,
    Contender,
    Data,
    Measurement,
    Rows,
    lakelet_sql,
    run_process,
)
from peers import quoted
from suites.command_line import digest

PROGRAMS = ROOT / "bench/table"
PACKAGE = ROOT / "build/packages"
BASELINE = "Baseline"
BY_CITY = """SELECT 'temp' AS value, city, min(temp), avg(temp), max(temp) FROM {}
GROUP BY city ORDER BY city"""


def run_script(*command: str | Path, whole_process: bool, may_spill: bool = True) -> Measurement:
    """A program that may not spill has a temporary folder that cannot be created."""
    variables = {"PYTHONPATH": str(PACKAGE)} | ({} if may_spill else {"TMPDIR": os.devnull})

    def last_line(output: Path) -> Rows:
        line = output.read_text().splitlines()[-1]
        # A Python script prints a dict, since importing `json` would slow its start. JavaScript
        # writes a double that happens to be whole as an integer.
        return [
            [json.loads(line, parse_int=float) if command[0] == "node" else ast.literal_eval(line)]
        ]

    done = run_process(command, last_line, variables=variables)
    report = done.answer[0][0]
    seconds = done.seconds if whole_process else report["seconds"]
    return replace(done, seconds=seconds, answer=report["answer"])


def in_node(program: str, *files: Path, may_spill: bool = True) -> dict[str, Contender]:
    script = partial(run_script, "node", PROGRAMS / "programs.mjs")
    return {
        LAKELET: partial(
            script, "lakelet", program, *files, whole_process=True, may_spill=may_spill
        ),
        BASELINE: partial(script, "baseline", program, *files, whole_process=False),
    }


def by_city(data: Data, in_python: bool) -> dict[str, Contender]:
    path = measurements(data, 10**8)
    contenders = in_node("1brc", path, may_spill=False)
    if in_python:
        command: list[str | Path] = [sys.executable, PROGRAMS / "program.py", path]
        contenders[LAKELET] = partial(run_script, *command, whole_process=True, may_spill=False)
    return contenders | {"SQL": lakelet_sql(BY_CITY.format(quoted(path)))}


def temperatures(data: Data) -> Path:
    """Daily readings of 773 stations in 20 columns, some of them mostly empty: about 1.7 GB."""
    count = data.rows(22_000_000)
    days = max(1, count // 773)

    def reading(seed: int, missing: int) -> str:
        return f"if(hash(i, {seed}, 0) % 100 < {missing}, NULL, hash(i, {seed}) % 700 / 10 - 35)"

    columns = [
        f"DATE '1940-01-01' + (i % {days})::INT AS time",
        f"1100000 + i // {days} * 37 AS station",
        f"'STATION ' || i // {days} AS station_name",
        f"round({reading(1, 8)}, 1) AS tas",
        *(f"round({reading(n, 8 if n < 4 else 60)}, 1) AS reading_{n}" for n in range(2, 8)),
        *(f"if(hash(i, {n}) % 20 = 0, 'E', NULL) AS flag_{n}" for n in range(8, 15)),
        f"round(42 + i // {days} / 23, 3) AS lat",
        f"round(-60 - i // {days} / 11, 3) AS lon",
        f"['QC', 'ON', 'BC'][1 + i // {days} % 3] AS prov",
    ]
    sql = f"SELECT {', '.join(columns)} FROM range({count}) AS numbers(i)"
    return from_query(data, f"temperatures-{count}.csv", sql)


def pipeline(data: Data) -> dict[str, Contender]:
    cleaned = data.scratch("cleaned.csv")

    def with_file(run: Contender) -> Measurement:
        done = run()
        return replace(done, answer=[*done.answer, *digest(cleaned)])

    contenders = in_node("pipeline", temperatures(data), cleaned)
    return {name: partial(with_file, run) for name, run in contenders.items()}


def cases(data: Data) -> Iterator[Case]:
    yield Case("1brc-typescript", partial(by_city, data, in_python=False), 15, against=BASELINE)
    yield Case("1brc-python", partial(by_city, data, in_python=True), 15, against=BASELINE)
    yield Case("log-table", lambda: in_node("log", measurements(data, 10**8)), 10)
    # The skew of a symmetric column is near zero, so only its absolute error means anything.
    yield Case(
        "all-summaries",
        lambda: in_node("all-summaries", measurements(data, 10**8)),
        2,
        tolerances={7: 1e-9, 9: 1e-5, 10: 1e-9},
    )
    yield Case("pipeline", partial(pipeline, data), 2, tolerances={4: 1e-9})
