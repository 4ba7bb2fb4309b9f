"""CSV into Parquet and into Delta. Lakelet reads each contender's output for its answer."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from datasets import measurements, orders
from harness import LAKELET, Case, Contender, Data, Measurement, lakelet_sql, peer, run_program
from lakehouse_peers import polars_convert
from peers import duckdb_sql, from_cold, quoted
from suites.delta import Contenders, on

CHECK = "SELECT count(*), sum(hash(t)) FROM {t} t"


def converting(
    data: Data, source: Path, separator: str, to_delta: bool, cold: bool = False
) -> Contenders:
    """DuckDB writes a Parquet file in either case. With `cold` the peers' start is timed too."""
    start = partial(peer, from_cold) if cold else peer

    def run(convert: Callable[[Path], Contender], is_delta: bool) -> Measurement:
        target = data.scratch("table" if is_delta else "output.parquet")
        os.sync()
        done = convert(target)()
        check = on(target, CHECK) if is_delta else CHECK.replace("{t}", quoted(target))
        return replace(done, answer=lakelet_sql(check)().answer)

    def copy(target: Path) -> str:
        return f"COPY (FROM {quoted(source)}) TO {quoted(target)}"

    def ours(target: Path) -> Contender:
        arguments = ["load", source, "--into", target] if to_delta else ["sql", copy(target)]
        return partial(run_program, *arguments, answer=lambda _: [])

    return {
        LAKELET: partial(run, ours, to_delta),
        "DuckDB": partial(run, lambda target: start(duckdb_sql, copy(target)), False),
        "Polars": partial(run, partial(start, polars_convert, source, separator), to_delta),
    }


def cases(data: Data) -> Iterator[Case]:
    def mixed(rows: int, to_delta: bool) -> Contenders:
        return converting(data, orders(data, rows, "csv"), ",", to_delta, cold=rows <= 1000)

    def two_columns() -> Contenders:
        return converting(data, measurements(data, 30_000_000), ";", to_delta=False)

    yield Case("parquet-1brc", two_columns, target=2)
    yield Case("parquet-orders", partial(mixed, 5_000_000, False), target=2)
    yield Case("delta-orders", partial(mixed, 5_000_000, True), target=2)
    yield Case("parquet-small", partial(mixed, 1000, False), target=1)
