"""The cost of starting the program, and of printing many rows."""

import hashlib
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
    Measurement,
    Rows,
    lakelet_sql,
    peer,
    run_program,
)
from peers import duckdb_sql, quoted


def duckdb_from_cold() -> Callable[[], Rows]:
    """For once the import is timed too, as starting is what is compared."""

    def work() -> Rows:
        return duckdb_sql("SELECT 1")()

    return work


def digest(path: Path) -> Rows:
    """Stands for a file's bytes, and deletes it so that it is never written to the disk."""
    hasher = hashlib.sha1()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            hasher.update(block)
    path.unlink()
    return [[hasher.hexdigest()]]


def printing(data: Data, ours: str, theirs: str) -> dict[str, Contender]:
    path = sales(data, 10_000_000, "parquet")
    sql = f"SELECT id, day, region, product, amount, code_0 FROM {quoted(path)}"
    output = data.scratch("output")

    def duckdb_copy() -> Measurement:
        copied = peer(duckdb_sql, f"COPY ({sql}) TO {quoted(output)} (FORMAT {theirs})")()
        return replace(copied, answer=digest(output))

    return {
        LAKELET: partial(run_program, "sql", sql, "--format", ours, output=output, answer=digest),
        "DuckDB": duckdb_copy,
    }


def cases(data: Data) -> Iterator[Case]:
    yield Case(
        "start", lambda: {LAKELET: lakelet_sql("SELECT 1"), "DuckDB": peer(duckdb_from_cold)}
    )
    yield Case("print-csv", partial(printing, data, "csv", "csv"), target=1)
    yield Case("print-jsonl", partial(printing, data, "jsonl", "json"), target=1)
