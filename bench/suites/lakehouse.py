"""Large Delta tables and catalogs, beside whichever peer is fastest at each job.

DuckDB reads or writes the same rows as plain Parquet files, with no log, checksums or syncs.
"""

import shutil
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import delta_peers
import lakehouse_peers
from datasets import from_query, lineitem, orders
from harness import LAKELET, ROOT, Case, Data, lakelet_sql, peer, run_program
from peers import from_cold, quoted
from suites.delta import (
    TOTALS,
    VECTORS,
    Contenders,
    lineitem_table,
    make_log,
    on,
    statements,
    writing,
)
from suites.dialect import json_lines, tpch_tables
from suites.upkeep import events

BY_COUNTRY = "SELECT country, count(*), sum(quantity), max(store) FROM {t} GROUP BY 1 ORDER BY 1"
PARTITIONED = "CREATE TABLE {t} PARTITIONED BY (store) AS FROM "


def table_from(data: Data, name: str, *sql: str) -> Path:
    return data.cached(f"delta-{name}-{data.scale:g}", statements(*sql))


def readers(table: Path, sql: str, same_files: str | None = None) -> Contenders:
    """`same_files` is a glob of the table's files, if they hold its rows and no others."""
    contenders = {
        LAKELET: lakelet_sql(on(table, sql)),
        "delta-rs": peer(delta_peers.delta_rs_query, table, sql.replace("{t}", "t")),
        "Polars": peer(lakehouse_peers.polars_query, table, sql.replace("{t}", "t")),
    }
    if same_files:
        views = {"t": table / same_files}
        contenders["DuckDB"] = peer(lakehouse_peers.duckdb_views, views, [sql.replace("{t}", "t")])
    return contenders


def tpch(data: Data) -> Contenders:
    folder = ROOT / ".deps/duckdb/source/extension/tpch/dbgen/queries"
    queries = [each.read_text().strip().removesuffix(";") for each in sorted(folder.glob("q*"))]
    tables = {
        each.stem: table_from(data, each.stem, f"CREATE TABLE {{t}} AS FROM {quoted(each)}")
        for each in tpch_tables(data)
    }
    views = [on(table, f"CREATE TEMP VIEW {name} AS FROM {{t}}") for name, table in tables.items()]
    script = data.scratch("tpch.sql")
    script.write_text(";\n".join(views + queries))
    files = {name: table / "*.parquet" for name, table in tables.items()}
    return {
        LAKELET: partial(run_program, "sql", "-f", script, "--format", "jsonl", answer=json_lines),
        "DuckDB": peer(lakehouse_peers.duckdb_views, files, queries),
    }


def small_query(data: Data) -> Contenders:
    source = quoted(orders(data, 5_000_000, "parquet"))
    table = table_from(data, "small", f"CREATE TABLE {{t}} AS FROM {source} LIMIT 1000")
    sql = BY_COUNTRY.replace("{t}", "t")
    return {
        LAKELET: lakelet_sql(on(table, BY_COUNTRY)),
        "delta-rs": peer(from_cold, delta_peers.delta_rs_query, table, sql),
        "DuckDB": peer(
            from_cold,
            lakehouse_peers.duckdb_views,
            {"t": table / "*.parquet"},
            [sql],
        ),
    }


def point_lookup(data: Data) -> Contenders:
    """The log names every file, but only the one that holds the row is on the disk."""

    def make(table: Path) -> None:
        make_log(table, 1, data.rows(100_000), checkpoint=True)
        statements(
            "ALTER TABLE {t} SET TBLPROPERTIES (delta.checkpointInterval = 10)",
            "INSERT INTO {t} SELECT i, 'name ' || i, 7 FROM range(1000) AS numbers(i)",
        )(table)

    table = data.cached(f"delta-lookup-{data.scale:g}", make)
    return readers(table, "SELECT id, name, day FROM {t} WHERE id = 123")


def write_partitions(data: Data) -> Contenders:
    source = orders(data, 5_000_000, "parquet")
    delta_rs = partial(peer, lakehouse_peers.delta_rs_partitions, source)
    ours = statements(PARTITIONED + quoted(source))
    return writing(data, ours, delta_rs, None, BY_COUNTRY)


def read_partitions(data: Data) -> Contenders:
    table = table_from(data, "partitions", PARTITIONED + quoted(orders(data, 5_000_000, "parquet")))
    return readers(table, BY_COUNTRY, "store=*/*.parquet")


def deletion_vectors(data: Data) -> Contenders:
    """Four statements have each deleted a tenth of the rows, from all over every file."""
    deletions = [f"DELETE FROM {{t}} WHERE hash(l_comment) % 10 = {n}" for n in range(4)]
    create = f"CREATE TABLE {{t}} AS FROM {quoted(lineitem(data, 'parquet'))}"
    sql = """SELECT l_shipmode, count(*), sum(l_partkey), max(l_suppkey) FROM {t}
        GROUP BY 1 ORDER BY 1"""
    return readers(table_from(data, "deleted", create, VECTORS, *deletions), sql)


def change_feed(data: Data) -> Contenders:
    source = quoted(orders(data, 5_000_000, "parquet"))
    sql = [
        f"""CREATE TABLE {{t}} TBLPROPERTIES (delta.enableChangeDataFeed = true)
        AS FROM {source} LIMIT 0"""
    ]
    for n in range(20):
        rows = f"id >= {data.rows(100_000) * n} AND id < {data.rows(100_000) * (n + 1)}"
        sql.append(f"INSERT INTO {{t}} FROM {source} WHERE {rows}")
        sql.append(f"UPDATE {{t}} SET quantity = quantity + 1 WHERE {rows} AND store < 100")
    table = table_from(data, "feed", *sql)
    query = """SELECT _change_type, count(*), sum(quantity), max(email), max(_commit_version)
        FROM {t} GROUP BY 1 ORDER BY 1"""
    return {
        LAKELET: lakelet_sql(query.replace("{t}", f"table_changes_by_path({quoted(table)}, 1)")),
        "delta-rs": peer(lakehouse_peers.delta_rs_changes, table),
    }


def merge_one_row(data: Data, vectors: bool) -> Contenders:
    row = f"""SELECT * REPLACE ('changed' AS l_comment) FROM {quoted(lineitem(data, "parquet"))}
        LIMIT 1 OFFSET {data.rows(3_000_000)}"""
    source = from_query(data, f"lineitem-row-{data.scale:g}.parquet", row)
    sql = f"""MERGE INTO {{t}} t USING {quoted(source)} s ON {delta_peers.KEYS}
        WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
    return writing(
        data,
        statements(sql),
        lambda table: peer(delta_peers.delta_rs_merge, table, source),
        None,
        TOTALS,
        lineitem_table(data),
        vectors,
    )


def doctor(data: Data) -> Contenders:
    table = events(data, data.rows(5000), 2000, "SELECT 1")
    sql = f"SELECT live_files, rows FROM delta_doctor({quoted(f'delta.`{table}`')})"
    return {LAKELET: lakelet_sql(sql), "delta-rs": peer(lakehouse_peers.delta_rs_footers, table)}


def make_home(home: Path, tables: int) -> None:
    """Copies one table, since a statement for each would wait for the disk many times."""
    create = f"CREATE TABLE t0 AS {lakehouse_peers.CATALOG_ROWS}; SELECT 1"
    lakelet_sql(create, "--home", home)()
    [first] = (home / "tables").iterdir()
    with closing(sqlite3.connect(home / "catalog.sqlite")) as catalog, catalog:
        catalog.execute("CREATE TEMP TABLE copy AS SELECT * FROM entries WHERE name = 't0'")
        for number in range(1, tables):
            copy = shutil.copytree(first, first.with_name(str(uuid.uuid4())))
            catalog.execute("UPDATE copy SET id = ?, name = ?", (copy.name, f"t{number}"))
            catalog.execute("INSERT INTO entries SELECT * FROM copy")


def catalog(data: Data, sql: str) -> Contenders:
    """The peer is a database file of DuckDB's with the same tables, and opening it is timed."""
    tables = data.rows(10_000)
    home = data.cached(f"home-{tables}", partial(make_home, tables=tables))
    database = data.cached(
        f"catalog-{tables}.duckdb",
        lambda path: peer(lakehouse_peers.duckdb_catalog, path, tables)(),
    )
    return {
        LAKELET: lakelet_sql(sql, "--home", home),
        "DuckDB": peer(lakehouse_peers.duckdb_database, database, sql),
    }


def cases(data: Data) -> Iterator[Case]:
    yield Case("tpch", partial(tpch, data), target=1)
    yield Case("small-query", partial(small_query, data), target=1)
    yield Case("point-lookup", partial(point_lookup, data), target=2)
    yield Case("write-partitions", partial(write_partitions, data), target=2)
    yield Case("read-partitions", partial(read_partitions, data), target=2)
    yield Case("deletion-vectors", partial(deletion_vectors, data), target=2)
    yield Case("change-feed", partial(change_feed, data), target=2)
    yield Case("merge-one-row", partial(merge_one_row, data, False), target=2)
    yield Case("merge-one-row-vectors", partial(merge_one_row, data, True), target=2)
    yield Case("doctor", partial(doctor, data), target=2)
    columns = """SELECT data_type, count(*) FROM information_schema.columns
        WHERE table_name LIKE 't%' AND column_name IN ('id', 'label') GROUP BY 1 ORDER BY 1"""
    yield Case("catalog-tables", partial(catalog, data, "SHOW TABLES"), target=2)
    yield Case("catalog-columns", partial(catalog, data, columns), target=1)
    yield Case("catalog-query", partial(catalog, data, "SELECT sum(id) FROM t7"), target=2)
