"""delta-rs and Spark, doing the work of the Delta suite. Each function is for `harness.peer`."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import ROOT, Rows

Work = Callable[[], Rows]
KEYS = "t.l_orderkey = s.l_orderkey AND t.l_linenumber = s.l_linenumber"


def delta_rs_query(table: Path, sql: str) -> Work:
    """The table is `t` in the query."""
    import deltalake
    import pyarrow

    def work() -> Rows:
        builder = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(table))
        rows = pyarrow.table(builder.execute(sql).read_all()).to_pylist()
        return [list(row.values()) for row in rows]

    return work


def delta_rs_open(table: Path) -> Work:
    import deltalake

    return lambda: [[len(deltalake.DeltaTable(table).file_uris())]]


def delta_rs_appends(table: Path, count: int) -> Work:
    import deltalake
    import pyarrow

    ids = [range(200 * n, 200 * (n + 1)) for n in range(count)]
    batches = [
        pyarrow.table(
            {"id": each, "region": [f"r{i % 4}" for i in each], "amount": [i / 4 for i in each]}
        )
        for each in ids
    ]

    def work() -> Rows:
        for batch in batches:
            deltalake.write_deltalake(table, batch, mode="append", partition_by="region")
        return []

    return work


def delta_rs_write(table: Path, source: Path) -> Work:
    import deltalake
    import pyarrow.csv
    import pyarrow.dataset

    def work() -> Rows:
        if source.suffix == ".csv":
            options = pyarrow.csv.ParseOptions(delimiter=";")
            rows = pyarrow.csv.open_csv(source, parse_options=options)
        else:
            rows = pyarrow.dataset.dataset(source).scanner().to_reader()
        deltalake.write_deltalake(table, rows)
        return []

    return work


def delta_rs_merge(table: Path, source: Path) -> Work:
    import deltalake
    import pyarrow.parquet

    def work() -> Rows:
        rows = pyarrow.parquet.read_table(source)
        merge = deltalake.DeltaTable(table).merge(rows, KEYS, source_alias="s", target_alias="t")
        merge.when_matched_update_all().when_not_matched_insert_all().execute()
        return []

    return work


def delta_rs_delete(table: Path, condition: str) -> Work:
    import deltalake

    def work() -> Rows:
        deltalake.DeltaTable(table).delete(condition)
        return []

    return work


def spark_sql(statements: list[str], answers: bool) -> Work:
    """Spark has started, and has written and read a small table, before it is timed."""
    sys.path.append(str(ROOT / "tools"))
    from local_spark import start_spark

    with tempfile.TemporaryDirectory() as folder:
        spark = start_spark(Path(folder))
        spark.sql(f"CREATE TABLE delta.`{folder}/warm` USING DELTA AS SELECT 1 AS n")
        spark.sql(f"SELECT * FROM delta.`{folder}/warm`").collect()

    def work() -> Rows:
        results: list[Any] = [spark.sql(each).collect() for each in statements]
        if statements[-1].startswith("DESCRIBE DETAIL"):
            return [[results[-1][0].numFiles]]
        return [list(row) for row in results[-1]] if answers else []

    return work
