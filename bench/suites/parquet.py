"""Inspecting and checking Parquet files. pyarrow writes them, on its defaults."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from harness import (
    LAKELET,
    PROGRAM,
    Case,
    Contender,
    Data,
    Measurement,
    Rows,
    in_new_process,
    lakelet_sql,
    peak_bytes,
    peer,
    run_program,
)
from peers import duckdb_sql, quoted

REQUIRED = ["id", "customer", "day", "quantity", "price", "weight", "region"]
RANGES: dict[str, tuple[Any, Any]] = {
    "id": (0, 10**12),
    "customer": (0, 10**7),
    "day": ("2015-01-01", "2030-01-01"),
    "quantity": (1, 100),
    "price": (0, 10_000),
}
# pyarrow does not count NaNs, so no footer of its making proves the range of a float.
FLOAT_RANGES = RANGES | {"weight": (0, 50)}


def write_orders(folder: Path, files: int, rows: int) -> None:
    import duckdb
    import pyarrow.parquet as pq

    folder.mkdir()
    for file in range(files):
        if file == 0 or rows > 1000:
            table = duckdb.sql(
                "SELECT i AS id, (hash(i, 1) % 10_000_000)::BIGINT AS customer,"
                " DATE '2015-01-01' + (hash(i, 2) % 3650)::INT AS day,"
                " (1 + hash(i, 3) % 100)::INT AS quantity,"
                " ((hash(i, 4) % 1_000_000) / 100)::DECIMAL(12, 2) AS price,"
                " (hash(i, 5) % 50_000_000) / 1e6 AS weight, 'region ' || hash(i, 6) % 12 AS region"
                f" FROM range({file * rows}, {(file + 1) * rows}) AS numbers(i)"
            ).to_arrow_table()
        pq.write_table(table.slice(file % 7), folder / f"{file:05}.parquet")


def orders(data: Data, files: int, rows: int) -> Path:
    name = f"orders-{files}-of-{rows}"
    return data.cached(name, lambda path: in_new_process(write_orders, path, files, rows))


def write_wide(path: Path, row_groups: int) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    values = pa.array([row / 7 for row in range(10 * row_groups)])
    table = pa.table({f"column_{number}": values for number in range(1000)})
    pq.write_table(table, path, row_group_size=10)


def totals(output: Path) -> Rows:
    """The rows of all the files, and their fields."""
    files = json.loads(output.read_text())
    return [[sum(file["rows"] for file in files), sum(len(file["fields"]) for file in files)]]


def polars_totals(folder: Path) -> Callable[[], Rows]:
    import polars as pl

    return lambda: [
        [
            pl.scan_parquet(folder).select(pl.len()).collect().item(),
            sum(len(pl.read_parquet_schema(path)) for path in folder.iterdir()),
        ]
    ]


def pyarrow_totals(folder: Path) -> Callable[[], Rows]:
    import pyarrow.parquet as pq

    def work() -> Rows:
        footers = map(pq.read_metadata, folder.iterdir())
        counts = [(footer.num_rows, len(footer.schema.to_arrow_schema())) for footer in footers]
        return [list(map(sum, zip(*counts, strict=True)))]

    return work


def many_files(data: Data) -> dict[str, Contender]:
    folder = orders(data, data.rows(10_000), 100)
    files = quoted(folder / "*.parquet")
    sql = (
        f"SELECT (SELECT sum(num_rows) FROM parquet_file_metadata({files})),"
        f" (SELECT count(type) FROM parquet_schema({files}))"
    )
    return {
        LAKELET: partial(run_program, "inspect", folder, "--format", "json", answer=totals),
        "DuckDB": peer(duckdb_sql, sql),
        "Polars": peer(polars_totals, folder),
        "pyarrow": peer(pyarrow_totals, folder),
    }


def footer_timer(path: Path) -> Measurement:
    command = [PROGRAM.with_name("footer_timer"), path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        seconds, *fields = process.stdout.read().splitlines()
        usage = os.wait4(process.pid, 0)[2]
    return Measurement(float(seconds), peak_bytes(usage), [[each.split()[0] for each in fields]])


def polars_schema(path: Path) -> Callable[[], Rows]:
    import polars as pl

    pl.read_parquet_schema(path)
    return lambda: [list(pl.read_parquet_schema(path))]


def pyarrow_schema(path: Path) -> Callable[[], Rows]:
    import pyarrow.parquet as pq

    pq.read_schema(path)
    return lambda: [pq.read_schema(path).names]


def wide_footer(data: Data) -> dict[str, Contender]:
    groups = data.rows(50)
    path = data.cached(f"wide-{groups}.parquet", lambda to: in_new_process(write_wide, to, groups))
    return {
        LAKELET: partial(footer_timer, path),
        "Polars": peer(polars_schema, path),
        "pyarrow": peer(pyarrow_schema, path),
    }


def large_orders(data: Data) -> Path:
    return orders(data, 100, data.rows(350_000))


def verdicts(output: Path) -> Rows:
    return [[file["path"], file["verdict"] == "pass"] for file in json.loads(output.read_text())]


def contract(data: Data, ranges: dict[str, tuple[Any, Any]], prune: bool) -> dict[str, Contender]:
    """With `prune`, each rule is a filter of its own, so DuckDB can skip row groups too."""
    folder = large_orders(data)
    columns: dict[str, dict[str, Any]] = {n: {"name": n, "required": True} for n in REQUIRED}
    faults = [f"{name} IS NULL" for name in REQUIRED]
    for name, (least, most) in ranges.items():
        columns[name]["logicalTypeOptions"] = {"minimum": least, "maximum": most}
        faults += [f"{name} < {least!r}", f"{name} > {most!r}"]
    path = data.scratch("contract.yaml")
    table = {"name": "orders", "properties": list(columns.values())}
    path.write_text(json.dumps({"apiVersion": "v3.1.0", "kind": "DataContract", "schema": [table]}))

    files = quoted(folder / "*.parquet")
    sql = f"SELECT filename, NOT bool_or({' OR '.join(faults)}) FROM {files} GROUP BY 1 ORDER BY 1"
    if prune:
        failed = " UNION ".join(f"SELECT filename FROM {files} WHERE {fault}" for fault in faults)
        sql = f"SELECT file, file NOT IN ({failed}) FROM glob({files}) ORDER BY 1"
    arguments: list[str | Path] = ["check", folder, "--contract", path, "--format", "json"]
    return {
        LAKELET: partial(run_program, *arguments, answer=verdicts),
        "DuckDB": peer(duckdb_sql, sql),
    }


def query(data: Data) -> dict[str, Contender]:
    """What it costs a query that Lakelet first compares the schemas of all its files."""
    files = quoted(orders(data, data.rows(10_000), 100) / "*.parquet")
    sql = f"SELECT sum(quantity) FROM {files}"
    return {LAKELET: lakelet_sql(sql), "DuckDB": peer(duckdb_sql, sql)}


def cases(data: Data) -> Iterator[Case]:
    yield Case("many-files", partial(many_files, data), target=4)
    yield Case("wide-footer", partial(wide_footer, data), target=2)
    yield Case("contract", partial(contract, data, RANGES, prune=False), target=10)
    yield Case("contract-pruned", partial(contract, data, RANGES, prune=True))
    yield Case("contract-floats", partial(contract, data, FLOAT_RANGES, prune=False))
    yield Case("query-many-files", partial(query, data))
