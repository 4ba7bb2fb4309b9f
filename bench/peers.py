"""SQL engines to compare with, on their default options. Each function is for `harness.peer`."""

import json
from collections.abc import Callable
from pathlib import Path

from harness import Rows


def quoted(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def duckdb_sql(sql: str) -> Callable[[], Rows]:
    import duckdb

    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    return lambda: connection.execute(sql).fetchall()


def chdb_sql(sql: str) -> Callable[[], Rows]:
    from chdb.session import Session

    session = Session()
    session.query("SET output_format_json_quote_64bit_integers = 0")
    return lambda: json.loads(session.query(sql, "JSONCompact").bytes())["data"]
