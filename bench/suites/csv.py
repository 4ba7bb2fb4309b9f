"""Queries over CSV files."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from datasets import lineitem, measurements, sales, tpch_q1
from harness import (
    LAKELET,
    Case,
    Contender,
    Data,
    Measurement,
    Rows,
    lakelet_sql,
    peer,
    run_process,
)
from peers import chdb_sql, duckdb_sql, quoted

BY_CITY = """SELECT city, MIN(temp) AS min_temp, ROUND(MEAN(temp), 1) AS mean_temp,
MAX(temp) AS max_temp FROM {table} {where} GROUP BY city ORDER BY city LIMIT 10"""

BY_TWO_KEYS = "SELECT region, product, avg(amount) FROM {table} GROUP BY 1, 2 ORDER BY 1, 2"


def sql_engines(path: Path, sql: str, separator: str = ",") -> dict[str, Contender]:
    """Lakelet and DuckDB get the same text. chDB has to be told the layout."""
    query = sql.replace("{table}", f"read_csv({quoted(path)})")
    chdb_query = sql.replace("{table}", f"file({quoted(path)}, CSVWithNames)")
    chdb_query = (
        f"{chdb_query.replace('MEAN(', 'avg(')} SETTINGS format_csv_delimiter='{separator}'"
    )
    return {
        LAKELET: lakelet_sql(query),
        "DuckDB": peer(duckdb_sql, query),
        "chDB": peer(chdb_sql, chdb_query),
    }


def polars_by_city(path: Path, separator: str, above: float | None) -> Callable[[], Rows]:
    import polars as pl

    def work() -> Rows:
        frame, temp = pl.scan_csv(path, separator=separator), pl.col("temp")
        if above is not None:
            frame = frame.filter(temp > above)
        totals = frame.group_by("city").agg(a=temp.min(), b=temp.mean().round(1), c=temp.max())
        return list(totals.sort("city").head(10).collect().rows())

    return work


def polars_by_two_keys(path: Path) -> Callable[[], Rows]:
    import polars as pl

    keys, mean = ["region", "product"], pl.col("amount").mean()
    return lambda: pl.scan_csv(path).group_by(keys).agg(mean).sort(keys).collect().rows()


def polars_q1(path: Path) -> Callable[[], Rows]:
    import polars as pl

    keys = ["l_returnflag", "l_linestatus"]
    quantity, price, discount = map(pl.col, ["l_quantity", "l_extendedprice", "l_discount"])
    sums = [quantity, price, price * (1 - discount), price * (1 - discount) * (1 + pl.col("l_tax"))]
    means = [quantity, price, discount]
    totals = [*(each.sum() for each in sums), *(each.mean() for each in means), pl.len()]
    return lambda: (
        pl.scan_csv(path, schema_overrides={"l_shipdate": pl.Date})
        .filter(pl.col("l_shipdate") <= date(1998, 9, 2))
        .group_by(keys)
        .agg(each.alias(str(position)) for position, each in enumerate(totals))
        .sort(keys)
        .collect()
        .rows()
    )


def on_one_thread(data: Data) -> dict[str, Contender]:
    sql = BY_CITY.format(table=f"read_csv({quoted(measurements(data, 10**8))})", where="")
    return {
        LAKELET: lakelet_sql(sql, "--threads", "1"),
        "DuckDB": peer(duckdb_sql, f"SET threads = 1; {sql}"),
    }


def from_the_disk(data: Data) -> dict[str, Contender]:
    """The file leaves the page cache before each run. `wc` shows how fast the disk gives it."""
    path = measurements(data, 10**8)
    totals = (
        f"SELECT count(*) AS n, min(temp), mean(temp), max(temp) FROM {quoted(path)} GROUP BY city"
    )

    def lines(output: Path) -> Rows:
        return [[int(output.read_text().split()[0]) - 1]]

    def cold(contender: Contender) -> Contender:
        def run() -> Measurement:
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            return contender()

        return run

    return {
        LAKELET: cold(lambda: rows_in_all(lakelet_sql(totals)())),
        "wc": cold(lambda: run_process(["wc", "-l", path], lines)),
    }


def rows_in_all(groups: Measurement) -> Measurement:
    return replace(groups, answer=[[sum(row[0] for row in groups.answer)]])


def cases(data: Data) -> Iterator[Case]:
    def by_city(
        name: str, target: float, *options: str, rows: int = 10**8, above: float | None = None
    ) -> Case:
        def prepare() -> dict[str, Contender]:
            path = measurements(data, rows, *options)
            separator = "," if "," in options else ";"
            sql = BY_CITY.replace("{where}", "" if above is None else f"WHERE temp > {above}")
            polars = peer(polars_by_city, path, separator, above)
            return sql_engines(path, sql, separator) | {"Polars": polars}

        # A mean that ends in a 5 may be rounded either way.
        return Case(name, prepare, target, {2: 0.1001}, on_request=rows > 10**8, against="DuckDB")

    def two_keys() -> dict[str, Contender]:
        path = sales(data, 5_000_000, "csv")
        return sql_engines(path, BY_TWO_KEYS) | {"Polars": peer(polars_by_two_keys, path)}

    def q1() -> dict[str, Contender]:
        path = lineitem(data, "csv")
        return sql_engines(path, tpch_q1("{table}")) | {"Polars": peer(polars_q1, path)}

    yield by_city("1brc", 20)
    yield by_city("where", 5, above=20)
    yield by_city("billion", 20, rows=10**9)
    yield Case("one-thread", partial(on_one_thread, data), 20, {2: 0.1001})
    yield Case("cold", partial(from_the_disk, data), 1, on_request=True)
    yield by_city("10k-keys", 5, "--stations", "10000")
    yield by_city("numbered-keys", 5, "--stations", "10000", "--prefix", "customer_")
    yield by_city("two-decimals", 5, "--decimals", "2")
    yield by_city("crlf", 5, "--crlf")
    yield by_city("commas", 5, "--separator", ",")
    yield by_city("all-quoted", 5, "--quote-all")
    yield Case("20-columns", two_keys, 3)
    yield Case("tpch-q1", q1, 2)
    yield by_city("2m-keys", 2, "--stations", "2000000")
    yield by_city("2m-keys-few-rows", 2, "--stations", "2000000", rows=20_000_000)
