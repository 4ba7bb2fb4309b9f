"""Cases of the CSV and Delta suites through Python, TypeScript and HTTP, beside the fastest peer.

These three are timed as the peer is, once the engine has started. `Lakelet` is the command line.
"""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from datasets import orders, sales
from harness import LAKELET, Case, Contender, Data, Rows, Sql, in_new_process, peer
from libraries import in_python
from peers import quoted
from suites import csv_shapes, lakehouse, libraries, server

INTERFACES = ("Python", "TypeScript", "HTTP")
Contenders = Mapping[str, Contender]


def over_http(sql: str, running: server.Server) -> tuple[float, Rows]:
    start = time.perf_counter()
    reply = json.loads(running.connection.send(running.statement(sql)))
    seconds = time.perf_counter() - start
    if "manifest" not in reply:
        raise RuntimeError(reply["status"])
    numbers = {"INT": int, "LONG": int, "DECIMAL": float, "DOUBLE": float}
    types = [numbers.get(each["type_name"], str) for each in reply["manifest"]["schema"]["columns"]]
    rows = reply["result"].get("data_array", [])
    return seconds, [[read(cell) for read, cell in zip(types, row, strict=True)] for row in rows]


def through_each(prepare: Callable[[], Contenders], rival: str) -> Contenders:
    contenders = prepare()
    sql = contenders[LAKELET]
    assert isinstance(sql, Sql)
    return {
        LAKELET: sql,
        "Python": peer(in_python.query, sql.text),
        "TypeScript": libraries.node("sql", sql.text)[LAKELET],
        "HTTP": partial(in_new_process, server.measure, LAKELET, partial(over_http, sql.text)),
        rival: contenders[rival],
    }


def cases(data: Data) -> Iterator[Case]:
    def by_region(rows: int) -> Contenders:
        return csv_shapes.engines(csv_shapes.BY_REGION, t=sales(data, rows, "csv"))

    def small_table() -> Contenders:
        create = f"CREATE TABLE {{t}} AS FROM {quoted(orders(data, 1000, 'parquet'))}"
        table = lakehouse.table_from(data, "few-orders", create)
        return lakehouse.readers(table, lakehouse.BY_COUNTRY, "*.parquet")

    chosen: list[tuple[str, Callable[[], Contenders], str, float]] = [
        ("csv-small", partial(by_region, 1000), "Polars", 1),
        ("csv-large", partial(by_region, 5_000_000), "Polars", 2),
        ("long-text", partial(csv_shapes.long_text, data), "Polars", 2),
        ("500-columns", partial(csv_shapes.wide, data, 500), "Polars", 2),
        ("5000-files", partial(csv_shapes.small_files, data), "Polars", 2),
        ("delta-small", small_table, "DuckDB", 1),
        ("point-lookup", partial(lakehouse.point_lookup, data), "delta-rs", 2),
        ("deletion-vectors", partial(lakehouse.deletion_vectors, data), "Polars", 2),
    ]
    for name, prepare, rival, target in chosen:
        yield Case(name, partial(through_each, prepare, rival), target, interfaces=INTERFACES)
