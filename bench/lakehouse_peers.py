"""The peers' side of the lakehouse and conversion suites. Each function is for `harness.peer`."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path

from delta_peers import Work
from harness import Rows
from peers import quoted

CATALOG_ROWS = """SELECT i AS id, 'row ' || i AS label, i / 4 AS amount, current_date AS day
FROM range(100) AS numbers(i)"""


def as_in_json(rows: Rows) -> Rows:
    def plain(value: object) -> object:
        if isinstance(value, Decimal):
            return float(value)
        return value.isoformat() if isinstance(value, date) else value

    return [list(map(plain, row)) for row in rows]


def duckdb_views(files: Mapping[str, Path], queries: list[str]) -> Work:
    import duckdb

    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")

    def work() -> Rows:
        for name, glob in files.items():
            connection.execute(f"CREATE VIEW {name} AS FROM {quoted(glob)}")
        return as_in_json([row for sql in queries for row in connection.execute(sql).fetchall()])

    return work


def duckdb_catalog(path: Path, tables: int) -> Work:
    """Only ten tables have rows, since each that does takes a block of 256 KB."""
    import duckdb

    def work() -> Rows:
        with duckdb.connect(path) as connection:
            connection.execute(f"BEGIN; CREATE TABLE t0 AS {CATALOG_ROWS}")
            for number in range(1, tables):
                connection.execute(f"CREATE TABLE t{number} AS FROM t0 WHERE {number} < 10")
            connection.execute("COMMIT; CHECKPOINT")
        return []

    return work


def duckdb_database(path: Path, sql: str) -> Work:
    import duckdb

    opened = []  # closing it is not timed

    def work() -> Rows:
        opened.append(duckdb.connect(path, read_only=True))
        return list(opened[0].execute(sql).fetchall())

    return work


def polars_query(table: Path, sql: str) -> Work:
    import deltalake  # noqa: F401 (or Polars would import it while it is timed)
    import polars

    def work() -> Rows:
        return list(polars.SQLContext(t=polars.scan_delta(table)).execute(sql).collect().rows())

    return work


def polars_convert(source: Path, separator: str, target: Path) -> Work:
    """To a Parquet file, or else to a Delta table."""
    import deltalake  # noqa: F401
    import polars

    def work() -> Rows:
        rows = polars.scan_csv(source, separator=separator, try_parse_dates=True)
        if target.suffix == ".parquet":
            rows.sink_parquet(target, compression="snappy")
        else:
            rows.sink_delta(target)
        return []

    return work


def delta_rs_partitions(source: Path, table: Path) -> Work:
    import deltalake
    import pyarrow.parquet

    def work() -> Rows:
        deltalake.write_deltalake(table, pyarrow.parquet.read_table(source), partition_by="store")
        return []

    return work


def delta_rs_changes(table: Path) -> Work:
    import deltalake
    import polars

    totals = [polars.len(), polars.sum("quantity"), polars.max("email", "_commit_version")]
    columns = ["_change_type", "quantity", "email", "_commit_version"]

    def work() -> Rows:
        changes = polars.DataFrame(deltalake.DeltaTable(table).load_cdf(1, columns=columns))
        return list(changes.group_by("_change_type").agg(totals).sort("_change_type").rows())

    return work


def delta_rs_footers(table: Path) -> Work:
    """The least that a check of a table does: delta-rs names its files, and each footer is read."""
    import deltalake
    import polars

    def work() -> Rows:
        files = deltalake.DeltaTable(table).file_uris()
        return [[len(files), polars.scan_parquet(files).select(polars.len()).collect().item()]]

    return work
