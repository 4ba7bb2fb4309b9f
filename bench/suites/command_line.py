"""The cost of starting the program, and of printing many rows."""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from datasets import sales
from harness import (
    LAKELET,
    Case,
    Contender,
    Data,
    Rows,
    lakelet_sql,
    peer,
    run_program,
)
from peers import duckdb_sql, from_cold, quoted

COLUMNS = ["id", "day", "region", "product", "amount", "code_0"]
# The peers write the same rows, but do not look for formulas in them.
DUCKDB_SHEET = "FORMAT csv, FORCE_QUOTE (day, region, product, code_0), NEW_LINE '\\r\\n'"
POLARS_SHEET = {"quote_style": "non_numeric", "line_terminator": "\r\n"}


def digest(path: Path, skipped_lines: int = 0) -> Rows:
    """Stands for a file's bytes, without white space. Deletes it before it reaches the disk."""
    hasher = hashlib.sha1()
    with path.open("rb") as file:
        for _ in range(skipped_lines):
            file.readline()
        while block := file.read(1 << 20):
            hasher.update(block.translate(None, b" \t\n"))
    path.unlink()
    return [[hasher.hexdigest()]]


def polars_copy(path: Path, output: Path, sink: str, options: dict[str, str]) -> Callable[[], Rows]:
    import polars as pl

    def work() -> Rows:
        getattr(pl.scan_parquet(path).select(COLUMNS), sink)(output, **options)
        return []

    return work


def printing(data: Data, name: str) -> dict[str, Contender]:
    path = sales(data, 10_000_000, "parquet")
    sql = f"SELECT {', '.join(COLUMNS)} FROM {quoted(path)}"
    output = data.scratch("output")
    cells = f"SELECT concat('| ', concat_ws(' | ', {', '.join(COLUMNS)}), ' |') FROM ({sql})"
    copied, options, sink = {
        "csv": (sql, "FORMAT csv", "sink_csv"),
        "spreadsheet": (sql, DUCKDB_SHEET, "sink_csv"),
        "jsonl": (sql, "FORMAT json", "sink_ndjson"),
        "json": (sql, "FORMAT json, ARRAY", None),
        "markdown": (cells, "FORMAT csv, HEADER false", None),
    }[name]
    is_sheet = name == "spreadsheet"  # whose header alone has a byte order mark

    def written(contender: Contender) -> Contender:
        return lambda: replace(contender(), answer=digest(output, int(is_sheet)))

    ours = partial(digest, skipped_lines=2 if name == "markdown" else int(is_sheet))
    contenders: dict[str, Contender] = {
        LAKELET: partial(run_program, "sql", sql, "--format", name, output=output, answer=ours),
        "DuckDB": written(peer(duckdb_sql, f"COPY ({copied}) TO {quoted(output)} ({options})")),
    }
    if sink:
        style = POLARS_SHEET if is_sheet else {}
        contenders["Polars"] = written(peer(polars_copy, path, output, sink, style))
    return contenders


def table(data: Data) -> dict[str, Contender]:
    """A table shows the first and last rows, and counts them all. The last id is compared."""
    sql = f"SELECT {', '.join(COLUMNS)} FROM {quoted(sales(data, 10_000_000, 'parquet'))}"
    return {
        LAKELET: partial(run_program, "sql", sql, answer=lambda path: last_id(path.read_text())),
        "DuckDB": peer(duckdb_table, sql),
    }


def last_id(text: str) -> Rows:
    return [[re.findall(r"^\W+(\d+)\W+\d{4}-", text, re.MULTILINE)[-1]]]


def duckdb_table(sql: str) -> Callable[[], Rows]:
    import duckdb

    connection = duckdb.connect()

    def work() -> Rows:
        # Unless its rows are stored first, DuckDB stops at 10,000 of them.
        connection.execute(f"CREATE TABLE result AS {sql}")
        return last_id(str(connection.sql("FROM result OFFSET (SELECT count(*) - 1 FROM result)")))

    return work


def cases(data: Data) -> Iterator[Case]:
    start = {LAKELET: lakelet_sql("SELECT 1"), "DuckDB": peer(from_cold, duckdb_sql, "SELECT 1")}
    yield Case("start", lambda: start, 2)
    for name in ("csv", "spreadsheet", "json", "jsonl", "markdown"):
        yield Case(f"print-{name}", partial(printing, data, name), 2)
    yield Case("print-table", partial(table, data), 1)
