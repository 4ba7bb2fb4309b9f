"""SQL engines to compare with, on their default options. Each function is for `harness.peer`."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from harness import Rows


def quoted(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def duckdb_sql(sql: str) -> Callable[[], Rows]:
    import duckdb

    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    return lambda: connection.execute(sql).fetchall()


def polars_sql(
    sql: str, tables: Mapping[str, Path], options: Mapping[str, Any]
) -> Callable[[], Rows]:
    """Over CSV files, each read with those options."""
    import polars as pl

    def work() -> Rows:
        frames = {name: pl.scan_csv(path, **options) for name, path in tables.items()}
        return list(pl.SQLContext(frames).execute(sql, eager=True).rows())

    return work


def from_cold(set_up: Callable[..., Callable[[], Rows]], *arguments: object) -> Callable[[], Rows]:
    """Times the import and the connection too, though not Python's own start."""

    def work() -> Rows:
        return set_up(*arguments)()

    return work


def chdb_sql(sql: str) -> Callable[[], Rows]:
    from chdb.session import Session

    session = Session()
    session.query("SET output_format_json_quote_64bit_integers = 0")
    return lambda: json.loads(session.query(sql, "JSONCompact").bytes())["data"]
