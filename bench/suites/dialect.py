"""The `databricks` dialect, beside the `duckdb` dialect and Spark."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path

from datasets import measurements
from harness import LAKELET, ROOT, Case, Contender, Data, Rows, peer, run_program
from peers import quoted

OTHER_DIALECT = "duckdb SQL"
WITHIN_15_PERCENT = 1 / 1.15

BY_CITY = """SELECT city, min(temp) AS a, round(mean(temp), 1) AS b, max(temp) AS c
FROM measurements GROUP BY city ORDER BY city"""

SMALL = """SELECT upper(k) AS k, sum(n * 2) AS total FROM (VALUES ('a', {0}), ('b', 2)) t(k, n)
WHERE n >= 0 AND k LIKE '_' GROUP BY k ORDER BY k"""


def json_lines(output: Path) -> Rows:
    return [list(json.loads(line).values()) for line in output.read_text().splitlines()]


def in_dialect(dialect: str, script: Path) -> Contender:
    options = ["--dialect", dialect, "--format", "jsonl"]
    return lambda: run_program("sql", "-f", script, *options, answer=json_lines)


def warm_spark(views: list[str], queries: list[str]) -> Callable[[], Rows]:
    """Spark has run every query once before it is timed."""
    sys.path.append(str(ROOT / "tools"))
    from local_spark import start_spark

    with tempfile.TemporaryDirectory() as folder:
        spark = start_spark(Path(folder))
    for view in views:
        spark.sql(view)

    def plain(value: object) -> object:
        if isinstance(value, Decimal):
            return float(value)
        return value.isoformat() if isinstance(value, date) else value

    def work() -> Rows:
        return [list(map(plain, row)) for sql in queries for row in spark.sql(sql).collect()]

    work()
    return work


def tpch_tables(data: Data) -> list[Path]:
    command = [str(Path(sys.executable).parent / "tpchgen-cli"), "parquet", "-s", str(data.scale)]
    folder = data.cached(
        f"tpch-{data.scale:g}-all",
        lambda path: subprocess.run(
            [*command, "--output-dir", path], check=True, capture_output=True
        ),
    )
    return sorted(folder.glob("*.parquet"))


def cases(data: Data) -> Iterator[Case]:
    def contenders(sources: dict[str, str], queries: list[str]) -> dict[str, Contender]:
        script = data.scratch("dialect.sql")
        views = [f"CREATE TEMP VIEW {name} AS SELECT * FROM {sql}" for name, sql in sources.items()]
        script.write_text(";\n".join(views + queries))
        return {
            LAKELET: in_dialect("databricks", script),
            OTHER_DIALECT: in_dialect("duckdb", script),
        }

    def by_city(with_spark: bool) -> dict[str, Contender]:
        path = quoted(measurements(data, 10**8))
        ours = contenders({}, [BY_CITY.replace("measurements", f"read_csv({path})")])
        view = f"""CREATE TEMP VIEW measurements (city STRING, temp DOUBLE) USING csv
        OPTIONS (path {path}, sep ';', header 'true')"""
        return ours | ({"Spark": peer(warm_spark, [view], [BY_CITY])} if with_spark else {})

    def tpch(with_spark: bool) -> dict[str, Contender]:
        folder = ROOT / ".deps/duckdb/source/extension/tpch/dbgen/queries"
        queries = [each.read_text().strip().removesuffix(";") for each in sorted(folder.glob("q*"))]
        tables = tpch_tables(data)
        ours = contenders({each.stem: f"read_parquet({quoted(each)})" for each in tables}, queries)
        views = [
            f"CREATE TEMP VIEW {each.stem} AS SELECT * FROM parquet.`{each}`" for each in tables
        ]
        return ours | ({"Spark": peer(warm_spark, views, queries)} if with_spark else {})

    # Spark's decimals end at six places, and a mean that ends in a 5 may be rounded either way.
    places, halves = dict.fromkeys(range(10), 1e-6), {2: 0.1001}
    yield Case("1brc", lambda: by_city(False), WITHIN_15_PERCENT, halves)
    yield Case("tpch", lambda: tpch(False), WITHIN_15_PERCENT, places)
    yield Case("1brc-spark", lambda: by_city(True), 10, halves, on_request=True, against="Spark")
    yield Case("tpch-spark", lambda: tpch(True), 10, places, on_request=True, against="Spark")
    yield Case("small", lambda: contenders({}, [SMALL.format(i) for i in range(data.rows(1000))]))
