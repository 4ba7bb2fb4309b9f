"""Data files and queries for any suite."""

import os
import subprocess
import sys
from pathlib import Path

from harness import PROGRAM, ROOT, Data, peer
from peers import duckdb_sql, quoted


def contest_stations() -> Path | None:
    """The 413 stations of the One Billion Row Challenge, if the public test files are at hand."""
    stations = Path(os.environ.get("LAKELET_CORPUS", "")) / "1brc/stations-413.txt"
    return stations if stations.is_file() else None


def measurements(data: Data, rows: int, *options: str) -> Path:
    """A file from `lakelet generate 1brc`, by default with the contest's stations or 413 others."""
    words = [option.strip("-").replace(",", "comma") for option in options]
    if "--stations" not in options:
        stations = contest_stations()
        words.append("contest" if stations else "made-up")
        options += ("--stations", str(stations or 413))
    count = str(data.rows(rows))
    command: list[str | Path] = [PROGRAM, "generate", "1brc", "--rows", count, *options, "--out"]
    return data.cached(
        "-".join(["1brc", count, *words]) + ".csv",
        lambda path: subprocess.run([*command, path], check=True, capture_output=True),
    )


def from_query(data: Data, name: str, sql: str) -> Path:
    """What DuckDB writes for a query, in the format of the name's extension."""
    return data.cached(name, lambda path: peer(duckdb_sql, f"COPY ({sql}) TO {quoted(path)}")())


def sales(data: Data, rows: int, extension: str) -> Path:
    """Twenty columns of integers, decimals, dates and text, the same in every run."""
    columns = [
        "i AS id",
        "DATE '2015-01-01' + (hash(i, 1) % 3650)::INT AS day",
        "'region ' || hash(i, 2) % 12 AS region",
        "'product ' || hash(i, 3) % 200 AS product",
        "(hash(i, 4) % 100000) / 100 AS amount",
        *(f"(hash(i, {10 + n}) % 10000)::BIGINT AS count_{n}" for n in range(5)),
        *(f"(hash(i, {20 + n}) % 100000) / 1000 AS share_{n}" for n in range(5)),
        *(f"'code-' || hash(i, {30 + n}) % 50000 AS code_{n}" for n in range(5)),
    ]
    count = data.rows(rows)
    sql = f"SELECT {', '.join(columns)} FROM range({count}) AS numbers(i)"
    return from_query(data, f"sales-{count}.{extension}", sql)


def orders(data: Data, rows: int, extension: str) -> Path:
    """A shop's orders: ids, times, money, flags, a few words, unique text and gaps."""
    countries = (
        "['Brazil', 'Côte d''Ivoire', 'France', 'Germany', 'India', 'Japan', 'Korea, South']"
    )
    words = "['please', 'leave', 'at', 'the', 'door,', 'gift', 'wrap', 'call', 'before', 'noon']"
    note = " || ' ' || ".join(f"{words}[1 + (hash(i, {20 + n}) % 10)::INT]" for n in range(6))
    columns = [
        "i AS id",
        "TIMESTAMP '2024-01-01' + to_seconds(i * 7 + (hash(i, 1) % 7)::INT) AS placed",
        "(hash(i, 2) % 1000)::INT AS store",
        f"{countries}[1 + (hash(i, 3) % 7)::INT] AS country",
        "'user' || hash(i, 4) % 2000000 || '@example.com' AS email",
        "1 + (hash(i, 5) % 20)::INT AS quantity",
        "(hash(i, 6) % 100000) / 100 AS price",
        "if(hash(i, 7) % 4 = 0, (hash(i, 8) % 50) / 100, NULL) AS discount",
        "hash(i, 9) % 10 > 0 AS paid",
        "DATE '2024-01-03' + (i * 7 // 86400 + hash(i, 10) % 9)::INT AS shipped",
        f"if(hash(i, 11) % 3 = 0, {note}, NULL) AS note",
    ]
    count = max(data.rows(rows), 100)
    sql = f"SELECT {', '.join(columns)} FROM range({count}) AS numbers(i)"
    return from_query(data, f"shop-orders-{count}.{extension}", sql)


def lineitem(data: Data, extension: str) -> Path:
    """TPC-H's largest table at scale 1, as `csv` or `parquet`."""
    generator = Path(sys.executable).parent / "tpchgen-cli"
    options = [extension, "--scale-factor", str(data.scale), "--tables", "lineitem", "--output-dir"]
    folder = data.cached(
        f"tpch-{data.scale:g}-{extension}",
        lambda path: subprocess.run([generator, *options, path], check=True, capture_output=True),
    )
    return folder / f"lineitem.{extension}"


def tpch_q1(table: str) -> str:
    """The text that comes with DuckDB's source, reading from `table`."""
    query = ROOT / ".deps/duckdb/source/extension/tpch/dbgen/queries/q01.sql"
    return query.read_text().replace("lineitem", table).strip().removesuffix(";")
