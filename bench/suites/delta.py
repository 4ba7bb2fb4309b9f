"""Delta tables beside delta-rs and Spark. Lakelet reads each contender's table for its answer.

Spark is timed once, at full scale only, and not at all with LAKELET_BENCH_SPARK=0.
"""

import functools
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

import delta_peers
from datasets import from_query, lineitem, measurements, tpch_q1
from harness import LAKELET, Case, Contender, Data, Measurement, lakelet_sql, peer, run_program
from peers import quoted

Contenders = dict[str, Contender]
VECTORS = "ALTER TABLE {t} SET TBLPROPERTIES (delta.enableDeletionVectors = true)"
TOTALS = "SELECT count(*), sum(l_quantity), sum(l_orderkey), sum(length(l_comment)) FROM {t}"


def on(table: Path, sql: str) -> str:
    return sql.replace("{t}", f"delta.`{table}`")


def with_spark(data: Data, contenders: Contenders, spark: Contender) -> Contenders:
    if data.scale < 1 or os.environ.get("LAKELET_BENCH_SPARK") == "0":
        return contenders
    return contenders | {"Spark": functools.cache(spark)}


def writing(
    data: Data,
    ours: Callable[[Path], Measurement],
    delta_rs: Callable[[Path], Contender],
    spark: list[str] | None,
    check: str,
    start_from: Path | None = None,
    vectors: bool = False,
) -> Contenders:
    """Each contender gets a new table, or its own copy of one."""

    def run(work: Callable[[Path], Measurement], can_use_vectors: bool = True) -> Measurement:
        table = data.scratch("table")
        if start_from:
            shutil.copytree(start_from, table, copy_function=os.link)
        if vectors and can_use_vectors:
            lakelet_sql(on(table, VECTORS + "; SELECT 1"))()
        os.sync()
        return replace(work(table), answer=lakelet_sql(on(table, check))().answer)

    def in_spark(table: Path) -> Measurement:
        return peer(delta_peers.spark_sql, [on(table, each) for each in spark or []], False)()

    contenders: Contenders = {
        LAKELET: partial(run, ours),
        "delta-rs": partial(run, lambda table: delta_rs(table)(), False),
    }
    return with_spark(data, contenders, partial(run, in_spark)) if spark else contenders


def statements(*sql: str) -> Callable[[Path], Measurement]:
    return lambda table: run_program("sql", on(table, ";".join(sql)), answer=lambda _: [])


def append_statements() -> list[str]:
    rows = "SELECT id, 'r' || (id % 4) AS region, id / 4 AS amount FROM range({}, {}) AS r(id)"
    sql = [f"CREATE TABLE {{t}} USING DELTA PARTITIONED BY (region) AS {rows.format(0, 200)}"]
    return sql + ["INSERT INTO {t} " + rows.format(200 * n, 200 * (n + 1)) for n in range(1, 50)]


def appends(data: Data) -> Contenders:
    sql = append_statements()
    check = "SELECT region, count(*), sum(amount) FROM {t} GROUP BY ALL ORDER BY ALL"
    return writing(
        data, statements(*sql), lambda t: peer(delta_peers.delta_rs_appends, t, 50), sql, check
    )


def make_log(table: Path, commits: int, files_each: int, checkpoint: bool) -> None:
    """A log alone, since opening a table reads no data file."""
    create = "CREATE TABLE {t} (id BIGINT, name TEXT, day INT) PARTITIONED BY (day); SELECT 1"
    lakelet_sql(on(table, create))()
    for version in range(1, commits + 1):
        with (table / f"_delta_log/{version:020}.json").open("w") as file:
            print(
                json.dumps({"commitInfo": {"timestamp": version, "operation": "WRITE"}}), file=file
            )
            for n in range(version * files_each, (version + 1) * files_each):
                stats = {
                    "numRecords": 1000,
                    "minValues": {"id": n * 1000, "name": f"a{n}"},
                    "maxValues": {"id": n * 1000 + 999, "name": f"z{n}"},
                    "nullCount": {"id": 0, "name": 0},
                }
                add = {
                    "path": f"day={n % 365}/part-00000-{uuid.uuid4()}-c000.snappy.parquet",
                    "partitionValues": {"day": str(n % 365)},
                    "size": 10_000 + n,
                    "modificationTime": n,
                    "dataChange": True,
                    "stats": json.dumps(stats, separators=(",", ":")),
                }
                print(json.dumps({"add": add}), file=file)
    if checkpoint:
        lakelet_sql(
            on(table, "ALTER TABLE {t} SET TBLPROPERTIES (delta.checkpointInterval = 1); SELECT 1")
        )()


def opening(data: Data, commits: int, files_each: int, checkpoint: bool) -> Contenders:
    make = partial(make_log, commits=commits, files_each=files_each, checkpoint=checkpoint)
    table = data.cached(f"delta-log-{commits}-{files_each}", make)
    contenders = {
        LAKELET: lakelet_sql(on(table, "SELECT numFiles FROM (DESCRIBE DETAIL {t})")),
        "delta-rs": peer(delta_peers.delta_rs_open, table),
    }
    return with_spark(
        data, contenders, peer(delta_peers.spark_sql, [on(table, "DESCRIBE DETAIL {t}")], True)
    )


def lineitem_table(data: Data) -> Path:
    source = lineitem(data, "parquet")
    create = f"CREATE TABLE {{t}} AS FROM {quoted(source)}; SELECT 1"
    return data.cached(
        f"delta-lineitem-{data.scale:g}", lambda path: lakelet_sql(on(path, create))()
    )


def write(data: Data) -> Contenders:
    source = lineitem(data, "parquet")
    ours = statements(f"CREATE TABLE {{t}} AS FROM {quoted(source)}")
    spark = [f"CREATE TABLE {{t}} USING DELTA AS SELECT * FROM parquet.`{source}`"]
    return writing(data, ours, lambda t: peer(delta_peers.delta_rs_write, t, source), spark, TOTALS)


def load(data: Data) -> Contenders:
    source = measurements(data, 100_000_000)
    spark = [
        "CREATE TEMP VIEW m (city STRING, temp DOUBLE) USING csv "
        f"OPTIONS (path {quoted(source)}, header true, sep ';')",
        "CREATE TABLE {t} USING DELTA AS SELECT * FROM m",
    ]
    return writing(
        data,
        lambda table: run_program("load", source, "--into", table, answer=lambda _: []),
        lambda table: peer(delta_peers.delta_rs_write, table, source),
        spark,
        "SELECT city, count(*), min(temp), max(temp) FROM {t} GROUP BY ALL ORDER BY ALL",
    )


def query(data: Data) -> Contenders:
    def as_floats(contender: Contender) -> Measurement:
        done = contender()
        rows = [[float(x) if isinstance(x, Decimal) else x for x in row] for row in done.answer]
        return replace(done, answer=rows)

    table = lineitem_table(data)
    sql = on(table, tpch_q1("{t}"))
    contenders: Contenders = {
        LAKELET: lakelet_sql(sql),
        "delta-rs": partial(as_floats, peer(delta_peers.delta_rs_query, table, tpch_q1("t"))),
    }
    return with_spark(
        data, contenders, partial(as_floats, peer(delta_peers.spark_sql, [sql], True))
    )


def merge(data: Data, vectors: bool) -> Contenders:
    rows = f"FROM {quoted(lineitem(data, 'parquet'))} WHERE l_orderkey % 100 ="
    changes = f"""SELECT * REPLACE (CAST(l_quantity + 1 AS DECIMAL(15,2)) AS l_quantity) {rows} 1
        UNION ALL SELECT * REPLACE (-l_orderkey AS l_orderkey) {rows} 2"""
    source = from_query(data, f"lineitem-changes-{data.scale:g}.parquet", changes)
    sql = f"""MERGE INTO {{t}} t USING {{}} s ON {delta_peers.KEYS}
        WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
    return writing(
        data,
        statements(sql.replace("{}", quoted(source))),
        lambda table: peer(delta_peers.delta_rs_merge, table, source),
        [sql.replace("{}", f"parquet.`{source}`")],
        TOTALS,
        lineitem_table(data),
        vectors,
    )


def delete(data: Data) -> Contenders:
    condition = "l_partkey % 100 = 1"
    sql = "DELETE FROM {t} WHERE " + condition
    return writing(
        data,
        statements(sql),
        lambda table: peer(delta_peers.delta_rs_delete, table, condition),
        [sql],
        TOTALS,
        lineitem_table(data),
        vectors=True,
    )


def cases(data: Data) -> Iterator[Case]:
    yield Case("appends", partial(appends, data), target=2)
    yield Case("open-log", partial(opening, data, data.rows(1000), 1, False), target=5)
    yield Case("open-checkpoint", partial(opening, data, 1, data.rows(200_000), True), target=3)
    yield Case("write", partial(write, data), target=1.2)
    yield Case("load", partial(load, data), target=5)
    # The peers give averages as decimals of six places.
    yield Case("q1", partial(query, data), target=1.2, tolerances=dict.fromkeys([6, 7, 8], 1e-6))
    yield Case("merge", partial(merge, data, False), target=1.5)
    yield Case("merge-vectors", partial(merge, data, True), target=4)
    yield Case("delete-vectors", partial(delete, data), target=10)
