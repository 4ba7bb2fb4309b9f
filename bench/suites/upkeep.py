"""OPTIMIZE, ZORDER and VACUUM beside delta-rs and Spark, each on its own copy of a table.

The answer is the table's totals, and for VACUUM the files that are left too.
"""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import delta_peers
import upkeep_peers
from harness import (
    LAKELET,
    Case,
    Contender,
    Data,
    Measurement,
    Rows,
    in_new_process,
    lakelet_sql,
    peer,
    run_program,
)
from suites.delta import Contenders, append_statements, on, statements, with_spark

NO_CHECK = "SET spark.databricks.delta.retentionDurationCheck.enabled = false"
TOTALS = "SELECT count(*), sum(hash(t)) FROM {t} t"
ORDER = ("customer", "product")


def totals(table: Path) -> Rows:
    return lakelet_sql(on(table, TOTALS))().answer


def totals_and_files(table: Path) -> Rows:
    files = [file for file in table.rglob("*.parquet") if file.parent.name != "_delta_log"]
    return [*totals(table), [len(files)]]


def totals_and_skipping(table: Path) -> Rows:
    shares = in_new_process(upkeep_peers.skipped_shares, table, ORDER)
    writer = lakelet_sql(on(table, "SELECT engineInfo FROM (DESCRIBE HISTORY {t}) LIMIT 1"))()
    print(f"  a point query skips {shares[0]:.0%} and {shares[1]:.0%} of {writer.answer[0][0]}")
    return totals(table)


def events(data: Data, files: int, rows_each: int, then: str) -> Path:
    def make(path: Path) -> None:
        in_new_process(upkeep_peers.write_events, path, files, rows_each)
        statements(f"CONVERT TO DELTA parquet.`{path}`", then)(path)

    return data.cached(f"upkeep-{files}-{rows_each}", make)


def contenders(
    data: Data,
    source: Path | None,
    sql: list[str],
    peers: dict[str, Callable[[Path], Contender]],
    answer: Callable[[Path], Rows],
    options: Sequence[str] = (),
    spark_first: Sequence[str] = (),
) -> Contenders:
    def run(contender: Callable[[Path], Contender]) -> Measurement:
        table = data.scratch("table")
        if source:
            shutil.copytree(source, table)
        os.sync()
        return replace(contender(table)(), answer=answer(table))

    def ours(table: Path) -> Contender:
        return partial(run_program, "sql", on(table, ";".join(sql)), *options, answer=lambda _: [])

    def spark(table: Path) -> Contender:
        return peer(delta_peers.spark_sql, [on(table, s) for s in [*spark_first, *sql]], False)

    runs = {name: partial(run, each) for name, each in {LAKELET: ours, **peers}.items()}
    return with_spark(data, dict(runs), partial(run, spark))


def cycle(data: Data) -> Contenders:
    sql = [
        NO_CHECK,
        *append_statements(),
        "OPTIMIZE {t}",
        "OPTIMIZE {t} WHERE region = 'r1' ZORDER BY (id, amount)",
        "VACUUM {t} RETAIN 0 HOURS DRY RUN",
        "VACUUM {t} RETAIN 0 HOURS",
    ]
    delta_rs = partial(peer, upkeep_peers.delta_rs_cycle)
    return contenders(data, None, sql, {"delta-rs": delta_rs}, totals_and_files)


def optimize(
    data: Data, files: int, megabytes: int, order: Sequence[str], *options: str
) -> Contenders:
    size = megabytes << 20
    rows = data.rows(10_000_000)
    files = data.rows(files) + 1 if data.scale < 1 else files
    target = f"ALTER TABLE {{t}} SET TBLPROPERTIES (delta.targetFileSize = {size})"
    return contenders(
        data,
        events(data, files, rows // files, target),
        ["OPTIMIZE {t}" + (f" ZORDER BY ({', '.join(order)})" if order else "")],
        {"delta-rs": lambda table: peer(upkeep_peers.delta_rs_optimize, table, order, size)},
        totals_and_skipping if order else totals,
        options,
        spark_first=[f"SET spark.databricks.delta.optimize.maxFileSize = {size}"],
    )


def vacuum(data: Data) -> Contenders:
    return contenders(
        data,
        events(data, data.rows(10_000), 100, "OPTIMIZE {t}"),
        [NO_CHECK, "VACUUM {t} RETAIN 0 HOURS"],
        {
            "delta-rs": partial(peer, upkeep_peers.delta_rs_vacuum),
            "rm": partial(peer, upkeep_peers.plain_rm),
        },
        totals_and_files,
    )


def cases(data: Data) -> Iterator[Case]:
    yield Case("cycle", partial(cycle, data), target=2)
    yield Case("optimize", partial(optimize, data, 5000, 128, ()), target=2)
    yield Case("zorder", partial(optimize, data, 20, 8, ORDER), target=2)
    small = ("--memory-limit", "256MB")
    yield Case("zorder-256mb", partial(optimize, data, 20, 8, ORDER, *small), on_request=True)
    yield Case("vacuum", partial(vacuum, data), target=3, against="delta-rs")
