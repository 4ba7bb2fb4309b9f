"""CSV files of many shapes, and the kinds of query that are not a grouping."""

import os
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from datasets import from_query, sales
from harness import (
    LAKELET,
    PROGRAM,
    Case,
    Contender,
    Data,
    Rows,
    json_rows,
    lakelet_sql,
    peer,
    run_process,
)
from peers import duckdb_sql, from_cold, polars_sql, quoted

BY_REGION = "SELECT region, count(*) AS n, avg(amount) AS mean FROM t GROUP BY region ORDER BY 1"


def with_tables(sql: str, tables: dict[str, Path]) -> str:
    names = ", ".join(f"{name} AS (FROM read_csv({quoted(path)}))" for name, path in tables.items())
    return f"WITH {names} {sql}"


def engines(sql: str, dates: bool = False, **tables: Path) -> dict[str, Contender]:
    """All three get the same text. Polars reads dates as text unless it is told of them."""
    query = with_tables(sql, tables)
    return {
        LAKELET: lakelet_sql(query),
        "DuckDB": peer(duckdb_sql, query),
        "Polars": peer(polars_sql, sql, tables, {"try_parse_dates": dates}),
    }


def columns_of(data: Data, name: str, rows: int, columns: list[str]) -> Path:
    count = data.rows(rows)
    sql = f"SELECT {', '.join(columns)} FROM range({count}) AS numbers(i)"
    return from_query(data, f"{name}-{count}.csv", sql)


def each(template: str, count: int) -> list[str]:
    return [template.format(n=n) for n in range(count)]


def long_text(data: Data) -> dict[str, Contender]:
    sentence = """'He said "no, thanks" to order ' || hash(i) || ' and left the café.' || chr(10)"""
    filler = "'It was raining, as it had for most of that week. '"
    body = f"{sentence} || repeat({filler}, (hash(i, 1) % 80)::INT) || {sentence} AS body"
    path = columns_of(data, "long-text", 200_000, ["i AS id", body])
    return engines("SELECT count(*) AS n, max(id) AS last FROM t WHERE body LIKE '%777%'", t=path)


def wide(data: Data, used: int) -> dict[str, Contender]:
    path = columns_of(data, "wide", 150_000, each("(hash(i, {n}) % 100000) / 100 AS c{n}", 500))
    return engines(f"SELECT {', '.join(each('avg(c{n}) AS a{n}', used))} FROM t", t=path)


def dates(data: Data) -> dict[str, Contender]:
    columns = [
        "DATE '1990-01-01' + (hash(i, 1) % 12000)::INT AS born",
        "TIMESTAMP '2020-01-01' + to_seconds((hash(i, 2) % 100000000)::INT) AS opened",
        "TIMESTAMP '2020-01-01' + to_microseconds((hash(i, 3) >> 18)::BIGINT) AS closed",
    ]
    sql = """SELECT extract(year FROM born) AS y, count(*) AS n FROM t WHERE opened < closed
             GROUP BY y ORDER BY y"""
    return engines(sql, dates=True, t=columns_of(data, "dates", 6_000_000, columns))


def doubles(data: Data) -> dict[str, Contender]:
    path = columns_of(data, "doubles", 5_000_000, each("hash(i, {n}) / 1.7e19 * 1e{n} AS c{n}", 4))
    return engines(f"SELECT {', '.join(each('avg(c{n}) AS a{n}', 4))} FROM t", t=path)


def mostly_nulls(data: Data) -> dict[str, Contender]:
    sparse = each("if(hash(i, {n}) % 20 = 0, hash(i) % 1000, NULL) AS c{n}", 30)
    path = columns_of(data, "sparse", 5_000_000, ["i AS id", *sparse])
    return engines(f"SELECT {', '.join(each('sum(c{n}) AS a{n}', 30))} FROM t", t=path)


def duckdb_from_pipe(path: Path) -> Callable[[], Rows]:
    reader, writer = os.pipe()
    query = duckdb_sql(with_tables(BY_REGION, {"t": Path(f"/dev/fd/{reader}")}))

    def work() -> Rows:
        with subprocess.Popen(["cat", path], stdout=writer):
            os.close(writer)
            return query()

    return work


def pipe(data: Data) -> dict[str, Contender]:
    path = sales(data, 5_000_000, "csv")
    sql = with_tables(BY_REGION, {"t": Path("/dev/stdin")})
    shell = 'cat "$0" | "$1" sql "$2" --format json'
    return {
        LAKELET: partial(run_process, ["sh", "-c", shell, path, PROGRAM, sql], json_rows),
        "DuckDB": peer(duckdb_from_pipe, path),
    }


def small_files(data: Data) -> dict[str, Contender]:
    def split(folder: Path) -> None:
        folder.mkdir()
        with sales(data, 5_000_000, "csv").open() as lines:
            header = next(lines)
            for number in range(data.rows(5000)):
                text = header + "".join(next(lines) for _ in range(200))
                (folder / f"{number:04}.csv").write_text(text)

    return engines(BY_REGION, t=data.cached(f"small-files-{data.rows(5000)}", split) / "*.csv")


def join(data: Data) -> dict[str, Contender]:
    columns = ["'code-' || i AS code", "'family ' || hash(i) % 40 AS family"]
    codes = from_query(data, "codes.csv", f"SELECT {', '.join(columns)} FROM range(50000) AS r(i)")
    sql = """SELECT family, sum(count_0) AS total FROM t JOIN u ON t.code_0 = u.code
             GROUP BY family ORDER BY family"""
    return engines(sql, t=sales(data, 5_000_000, "csv"), u=codes)


def late_type(data: Data, share: float) -> dict[str, Contender]:
    """One value, after a share of the rows, has a fraction.

    The peers fail unless they are told to read every row for the types.
    """
    odd = int((data.rows(10_000_000) - 1) * share)
    amount = f"if(i = {odd}, '0.5', (hash(i, 1) % 1000)::VARCHAR) AS amount"
    columns = ["'region ' || hash(i) % 12 AS region", amount]
    path = columns_of(data, f"type-at-{share:g}", 10_000_000, columns)
    whole = f"WITH t AS (FROM read_csv({quoted(path)}, sample_size=-1)) {BY_REGION}"
    return {
        LAKELET: lakelet_sql(with_tables(BY_REGION, {"t": path})),
        "DuckDB": peer(duckdb_sql, whole),
        "Polars": peer(polars_sql, BY_REGION, {"t": path}, {"infer_schema_length": None}),
    }


def cases(data: Data) -> Iterator[Case]:
    def on_sales(sql: str, rows: int = 5_000_000, extension: str = "csv") -> dict[str, Contender]:
        return engines(sql, t=sales(data, rows, extension))

    def brief(sql: str, rows: int) -> dict[str, Contender]:
        """So little work that starting is most of it, so the peers' import is timed too."""
        tables = {"t": sales(data, rows, "csv")}
        return {
            LAKELET: lakelet_sql(with_tables(sql, tables)),
            "DuckDB": peer(from_cold, duckdb_sql, with_tables(sql, tables)),
            "Polars": peer(from_cold, polars_sql, sql, tables, {}),
        }

    yield Case("long-text", partial(long_text, data), 2)
    yield Case("3-of-500-columns", partial(wide, data, 3), 2)
    yield Case("500-columns", partial(wide, data, 500), 2)
    yield Case("dates", partial(dates, data), 2)
    yield Case("doubles", partial(doubles, data), 2)
    yield Case("mostly-nulls", partial(mostly_nulls, data), 2)
    # Unpacking is most of these two, and a library's work.
    yield Case("gzip", partial(on_sales, BY_REGION, 1_000_000, "csv.gz"), 1)
    yield Case("zstd", partial(on_sales, BY_REGION, 1_000_000, "csv.zst"), 1)
    yield Case("pipe", partial(pipe, data), 2)
    yield Case("5000-files", partial(small_files, data), 2)
    chosen = "SELECT * EXCLUDE (day) FROM t WHERE code_0 = 'code-123' ORDER BY id"
    yield Case("filter", partial(on_sales, chosen), 2)
    yield Case("count", partial(on_sales, "SELECT count(*) AS n FROM t"), 2)
    yield Case("count-with-start", partial(brief, "SELECT count(*) AS n FROM t", 5_000_000), 2)
    yield Case("limit", partial(brief, "SELECT id, region, amount FROM t LIMIT 10", 5_000_000), 2)
    yield Case("1000-rows", partial(brief, BY_REGION, 1000), 2)
    # DuckDB joins, sorts and takes the median.
    yield Case("join", partial(join, data), 1)
    middle = f"LIMIT 10 OFFSET {data.rows(4_000_000)}"
    in_order = f"SELECT id, product, amount FROM t ORDER BY amount, id {middle}"
    yield Case("sort", partial(on_sales, in_order), 1)
    median = "SELECT region, median(amount) AS middle FROM t GROUP BY region ORDER BY region"
    yield Case("median", partial(on_sales, median), 1)
    yield Case("late-type", partial(late_type, data, 1), 2)
    # No sample falls here, so the statement is run a second time.
    yield Case("unsampled-type", partial(late_type, data, 0.97), 2)
