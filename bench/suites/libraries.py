"""What people do through Python and TypeScript, beside the clients of DuckDB, Polars and pyarrow.

The Python programs are in `libraries/in_python.py`, and the others in `libraries/in_node.mjs`.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from datasets import from_query, sales
from harness import LAKELET, ROOT, Case, Contender, Data, Rows, peer
from libraries import in_python
from peers import quoted
from suites.parquet import orders
from suites.table import run_script

PROGRAMS = ROOT / "bench/libraries"
Contenders = dict[str, Contender]


def six_columns(data: Data, rows: int) -> Path:
    """Integers, dates, doubles, and texts with 12, 200 and 50,000 values."""
    source = quoted(sales(data, rows, "parquet"))
    sql = f"SELECT id, day, region, product, amount, code_0 FROM {source}"
    return from_query(data, f"six-columns-{data.rows(rows)}.parquet", sql)


def other_types(data: Data, rows: int) -> Path:
    """Decimals, timestamps, small numbers, lists, and long texts that never repeat."""
    sql = f"""SELECT (hash(i, 1) % 1000000 / 100)::DECIMAL(12, 2) AS price,
        TIMESTAMP '2020-01-01' + to_microseconds((hash(i, 2) % 1e14)::BIGINT) AS seen,
        if(i % 7 = 0, NULL, hash(i, 3) % 100)::SMALLINT AS units, (i % 64 / 8)::FLOAT AS share,
        i % 3 = 0 AS paid, 'Café ' || md5(i::TEXT) AS note, range(i % 4) AS steps
        FROM range({data.rows(rows)}) AS numbers(i)"""
    return from_query(data, f"other-types-{data.rows(rows)}.parquet", sql)


def small_csv(data: Data) -> Path:
    sql = """SELECT i AS id, 'shop ' || hash(i, 1) % 20 AS shop,
        if(i % 9 = 0, NULL, hash(i, 2) % 500) AS units, hash(i, 3) % 10000 / 100 AS price
        FROM range(1000) AS numbers(i)"""
    return from_query(data, "shops-1000.csv", sql)


def python(set_up: Callable[..., Callable[[], Rows]], peers: str, *arguments: object) -> Contenders:
    return {name: peer(set_up, name.lower(), *arguments) for name in [LAKELET, *peers.split()]}


def python_process(program: str, peers: str, *arguments: Path) -> Contenders:
    is_whole = program != "pipeline-again"
    command = partial(run_script, sys.executable, PROGRAMS / "script.py", whole_process=is_whole)
    names = [LAKELET, *peers.split()]
    return {name: partial(command, name.lower(), program, *arguments) for name in names}


def node(program: str, argument: str | Path = "", whole_process: bool = False) -> Contenders:
    command = partial(run_script, "node", PROGRAMS / "in_node.mjs", whole_process=whole_process)
    return {name: partial(command, name.lower(), program, argument) for name in (LAKELET, "DuckDB")}


def cases(data: Data) -> Iterator[Case]:
    large = partial(six_columns, data, 10**6)
    small = partial(six_columns, data, 1000)
    others = partial(other_types, data, 300_000)
    statements = data.rows(2000)

    def rows_out(form: str, peers: str, path: Callable[[], Path], times: int = 1) -> Contenders:
        return python(in_python.rows_out, peers, form, path(), times)

    def inspect(files: int, times: int) -> Contenders:
        return python(in_python.inspect, "pyarrow", orders(data, files, 100), times)

    # Where DuckDB does most of the work on both sides, the target is to be no slower.
    yield Case("python-start", lambda: python_process("start", "DuckDB Polars"), 1)
    yield Case(
        "python-small-script",
        lambda: python_process("pipeline", "DuckDB Polars", small_csv(data)),
        1,
    )
    yield Case(
        "python-small-again",
        lambda: python_process("pipeline-again", "DuckDB Polars", small_csv(data)),
        1,
    )
    yield Case("python-statements", lambda: python(in_python.statements, "DuckDB", statements), 1)
    yield Case("tuples", partial(rows_out, "tuples", "DuckDB Polars", large), 2)
    yield Case("tuples-small", partial(rows_out, "tuples", "DuckDB", small, data.rows(200)), 1)
    yield Case("tuples-other-types", partial(rows_out, "tuples", "DuckDB Polars", others), 2)
    yield Case("iterate", partial(rows_out, "iterate", "DuckDB", large), 2)
    yield Case("dicts", partial(rows_out, "dicts", "Polars pyarrow", large), 2)
    yield Case("arrow", partial(rows_out, "arrow", "DuckDB", large), 1)
    yield Case("arrow-small", partial(rows_out, "arrow", "DuckDB", small, data.rows(200)), 1)
    yield Case("pandas", partial(rows_out, "pandas", "DuckDB", large), 1)
    yield Case("polars", partial(rows_out, "polars", "DuckDB", large), 1)
    yield Case("frame-query", lambda: python(in_python.frame_query, "DuckDB", large()), 1)
    yield Case("frame-in", lambda: python(in_python.frame_in, "DuckDB", large()), 1)
    yield Case(
        "dicts-in",
        lambda: python(in_python.dicts_in, "Polars pyarrow", six_columns(data, 300_000)),
        2,
    )
    yield Case(
        "executemany", lambda: python(in_python.executemany, "DuckDB", six_columns(data, 3000)), 2
    )
    yield Case("inspect-one", partial(inspect, 1, data.rows(500)), 2)
    yield Case("inspect-many", partial(inspect, data.rows(2000), 1), 2)

    yield Case("node-start", lambda: node("start", whole_process=True), 1)
    yield Case("node-small-script", lambda: node("pipeline", small_csv(data), True), 1)
    yield Case("node-statements", lambda: node("statements", str(statements)), 1)
    yield Case("objects", lambda: node("objects", large()), 2)
    yield Case("objects-in", lambda: node("objects-in", str(data.rows(300_000))), 2)
