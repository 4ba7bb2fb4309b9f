"""The programs of the suite `libraries`, each for `harness.peer`. `side` is a module's name."""

import sys
from collections.abc import Callable
from importlib import import_module
from operator import methodcaller
from pathlib import Path
from typing import Any

from harness import ROOT, Rows
from peers import quoted

# Freeing the rows is not part of the work.
_kept: list[object] = []


def _library(side: str) -> Any:
    sys.path.insert(0, str(ROOT / "build/packages"))
    return import_module(side)


def _simple_table() -> Any:
    """With its engine started, as a peer's is by `connect`."""
    database = _library("lakelet").SimpleDB()
    database.custom_query("SELECT 1")
    return database.new_table()


def _read_with_pyarrow(path: Path) -> Any:
    return import_module("pyarrow.parquet").read_table(path)


def statements(side: str, count: int) -> Callable[[], Rows]:
    connection = _library(side).connect()
    connection.execute("CREATE TEMP TABLE t AS SELECT i, 'n' || i AS s FROM range(1000) n(i)")
    sql = "SELECT s, i * 2 FROM t WHERE i = ?"
    return lambda: [connection.execute(sql, [n % 1000]).fetchone() for n in range(count)]


def query(sql: str) -> Callable[[], Rows]:
    connection = _library("lakelet").connect()
    return lambda: list(connection.execute(sql).fetchall())


def _reader(side: str, form: str, path: Path) -> Callable[[], Any]:
    if side == "polars":
        read = _library(side).read_parquet
        return lambda: read(path).rows() if form == "tuples" else read(path).to_dicts()
    if side == "pyarrow":
        import_module("pyarrow.dataset")
        import_module("pyarrow.parquet")
        return lambda: _read_with_pyarrow(path).to_pylist()
    if form == "dicts":
        table = _simple_table()
        return lambda: table.load_data(path).get_data()
    connection, sql = _library(side).connect(), f"FROM {quoted(path)}"
    if form == "tuples":
        return lambda: connection.execute(sql).fetchall()
    if form == "iterate":
        return lambda: [sum(row[0] for row in iter(connection.execute(sql).fetchone, None))]
    for module in {"pyarrow", "pyarrow" if form == "arrow" else form}:
        import_module(module)
    theirs = {"arrow": "to_arrow_table", "pandas": "df", "polars": "pl"}
    method = f"to_{form}" if side == "lakelet" else theirs[form]
    convert = methodcaller(method)
    return lambda: convert(connection.sql(sql))


def rows_out(side: str, form: str, path: Path, times: int) -> Callable[[], Rows]:
    read = _reader(side, form, path)

    def row(rows: Any, at: int) -> list[object]:
        if form == "arrow":
            return [column[at].as_py() for column in rows.columns]
        if form == "pandas":
            return list(map(str, rows.iloc[at]))  # or else the harness would import pandas
        if form == "polars":
            return list(rows.row(at))
        return list(rows[at].values() if form == "dicts" else rows[at])

    def work() -> Rows:
        for _ in range(times):
            _kept[:] = [rows := read()]
        if form == "iterate":
            return [rows]
        return [[len(rows)], *(row(rows, at) for at in (0, len(rows) // 2, -1))]

    return work


_TOTALS = "SELECT count(*), sum(amount), max(code_0), min(day)::DATE FROM t"


def frame_in(side: str, path: Path) -> Callable[[], Rows]:
    connection, frame = _library(side).connect(), _read_with_pyarrow(path)

    def work() -> Rows:
        connection.register("frame", frame)
        connection.execute("CREATE TEMP TABLE t AS FROM frame")
        return list(connection.execute(_TOTALS).fetchall())

    return work


def frame_query(side: str, path: Path) -> Callable[[], Rows]:
    connection, frame = _library(side).connect(), _read_with_pyarrow(path).combine_chunks()

    def work() -> Rows:
        connection.register("t", frame)
        sql = "SELECT region, sum(amount) FROM t WHERE id % 3 > 0 GROUP BY 1 ORDER BY 1"
        return list(connection.execute(sql).fetchall())

    return work


def dicts_in(side: str, path: Path) -> Callable[[], Rows]:
    rows = _read_with_pyarrow(path).to_pylist()
    if side == "lakelet":
        table = _simple_table()
        return lambda: [[table.load_array(rows).get_sum("amount"), table.get_nb_rows()]]
    library, compute = _library(side), import_module("pyarrow.compute")

    def work() -> Rows:
        if side == "polars":
            frame = library.DataFrame(rows)
            return [[frame["amount"].sum(), len(frame)]]
        frame = library.Table.from_pylist(rows)
        return [[compute.sum(frame["amount"]).as_py(), len(frame)]]

    return work


def executemany(side: str, path: Path) -> Callable[[], Rows]:
    connection = _library(side).connect()
    rows = connection.execute(f"FROM {quoted(path)}").fetchall()
    connection.execute(f"CREATE TEMP TABLE t AS FROM {quoted(path)} LIMIT 0")

    def work() -> Rows:
        connection.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)", rows)
        return list(connection.execute(_TOTALS).fetchall())

    return work


def inspect(side: str, folder: Path, times: int) -> Callable[[], Rows]:
    """The first call is not timed, since each side imports more in it."""
    files = sorted(folder.iterdir())
    library = _library(side) if side == "lakelet" else import_module("pyarrow.parquet")

    def work() -> Rows:
        if side == "lakelet":
            found = [(file["rows"], file["fields"]) for file in library.inspect(files)]
            return [[rows, *(field["name"] for field in fields)] for rows, fields in found]
        footers = map(library.read_metadata, files)
        return [[each.num_rows, *each.schema.to_arrow_schema().names] for each in footers]

    def repeated() -> Rows:
        return [row for _ in range(times) for row in work()]

    work()
    return repeated
