"""pyarrow judges the Parquet files of our Delta tables and of COPY."""

import json
import math
import random

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from random_columns import LEAVES, column, nested_type


def write(lakelet, table, clauses="", where="true"):
    """The one data file of a Delta table that is made from `table`, and its statistics."""
    pq.write_table(
        table.append_column("n", pa.arange(0, len(table))), lakelet.folder / "in.parquet"
    )
    query = f"SELECT * EXCLUDE (n) FROM 'in.parquet' WHERE {where}"
    lakelet.run("sql", f"CREATE TABLE delta.`t` {clauses} AS {query}", "--threads", "1")
    commit = (lakelet.folder / f"t/_delta_log/{0:020}.json").read_text().splitlines()
    (add,) = (action["add"] for action in map(json.loads, commit) if "add" in action)
    path = lakelet.folder / "t" / add["path"]
    assert add["size"] == path.stat().st_size
    return pq.ParquetFile(path, page_checksum_verification=True), json.loads(add["stats"])


def assert_same(file, table):
    for name, written in zip(table.column_names, file.read().columns, strict=True):
        assert written.type == table[name].type
        assert written.equals(table[name]), name


@pytest.mark.parametrize("codec", ["snappy", "zstd", "gzip", "lz4_raw", "uncompressed"])
def test_every_type_comes_back_with_its_bounds(lakelet, codec):
    rng = random.Random(codec)
    table = pa.table({f"c{i}": column(kind, rng, 45_000) for i, kind in enumerate(LEAVES)})
    file, stats = write(
        lakelet, table, f"TBLPROPERTIES (delta.parquet.compression.codec = '{codec}')"
    )
    assert_same(file, table)
    for i, values in enumerate(table.columns):
        chunk = file.metadata.row_group(0).column(i)
        assert codec.upper().startswith(chunk.compression)
        assert chunk.statistics.null_count == stats["nullCount"][f"c{i}"] == values.null_count
        bounds = pc.min_max(values).as_py()
        assert {"min": chunk.statistics.min, "max": chunk.statistics.max} == bounds


@pytest.mark.parametrize("seed", range(6))
def test_nested_values_come_back(lakelet, seed):
    rng = random.Random(seed)
    rows = [1, 100, 30_000][seed % 3]
    table = pa.table({f"c{i}": column(nested_type(rng, 1 + i % 3), rng, rows) for i in range(9)})
    # A filter hands the writer selections of vectors, and not flat ones.
    file, stats = write(lakelet, table, where="n % 3 != 1" if seed < 3 else "true")
    expected = table.take([n for n in range(rows) if n % 3 != 1]) if seed < 3 else table
    assert_same(file, expected)
    for name in table.column_names:
        if not pa.types.is_struct(table[name].type) and name in stats["nullCount"]:
            assert stats["nullCount"][name] == expected[name].null_count


def test_a_dictionary_that_stops_paying_gives_way_to_plain_pages(lakelet):
    n = pa.arange(0, 130_000)
    late = pc.if_else(pc.less(n, 50_000), pc.bit_wise_and(n, 7), n)
    gaps = pc.if_else(pc.equal(pc.bit_wise_and(n, 3), 0), None, late).cast(pa.string())
    long = pc.binary_repeat(n.cast(pa.string()), 20)
    lists = pa.ListArray.from_arrays(pc.divide(pa.arange(0, 130_001), 2).cast(pa.int32()), long)
    table = pa.table({"unique": n, "late": late, "gaps": gaps, "long": long, "lists": lists})
    file, stats = write(lakelet, table)
    assert_same(file, table)
    group = file.metadata.row_group(0)
    assert [group.column(i).has_dictionary_page for i in range(3)] == [False, True, True]
    assert (stats["minValues"]["late"], stats["maxValues"]["late"]) == (0, 129_999)
    found = "SELECT count(*) FROM delta.`t` WHERE late = 100000 AND gaps IS NULL"
    assert lakelet.rows(found) == [(1,)]


def test_nan_has_no_bounds_and_zeros_keep_their_signs(lakelet):
    table = pa.table({"nan": [1.0, math.nan] * 50, "zero": [0.0, -0.0] * 50})
    file, stats = write(lakelet, table)
    assert repr(file.read().to_pydict()) == repr(table.to_pydict())
    assert not file.metadata.row_group(0).column(0).statistics.has_min_max
    assert "nan" not in stats["maxValues"]
    assert lakelet.rows("SELECT count(*) FROM delta.`t` WHERE nan > 5") == [(50,)]


def test_variants_and_constants_come_back_inside_other_types(lakelet):
    rows = """SELECT i, CASE WHEN i % 3 > 0 THEN {k: i}::VARIANT END AS v,
        [i::VARIANT, NULL] AS l, {v: 'x'::VARIANT} AS s, [[1, NULL], NULL, []] AS c,
        NULL::STRUCT(a INT[]) AS n FROM range(20000) r(i)"""
    lakelet.run("sql", f"CREATE TABLE delta.`t` AS {rows}")
    text = "SELECT COLUMNS(*)::VARCHAR FROM ({} ORDER BY i)"
    assert lakelet.rows(text.format("FROM delta.`t`")) == lakelet.rows(text.format(rows))


def copy(lakelet, query, options=""):
    lakelet.run("sql", f"COPY ({query}) TO 'out.parquet' {options}")
    return pq.ParquetFile(lakelet.folder / "out.parquet", page_checksum_verification=True)


def test_copy_keeps_types_and_order(lakelet):
    rng = random.Random(1)
    kinds = [*LEAVES, *(nested_type(rng, 2) for _ in range(3))]
    table = pa.table({f"c{i}": column(kind, rng, 45_000) for i, kind in enumerate(kinds)})
    pq.write_table(table, lakelet.folder / "in.parquet", row_group_size=7000)
    file = copy(lakelet, "FROM 'in.parquet'", "(COMPRESSION zstd, ROW_GROUP_SIZE 10000)")
    assert file.metadata.created_by.startswith("lakelet") and file.num_row_groups > 2
    assert file.metadata.row_group(0).column(0).compression == "ZSTD"
    assert_same(file, table)


@pytest.mark.parametrize(
    ("value", "options"),
    [
        ("uuid()", ""),
        ("'{}'::JSON", ""),
        ("[1::UBIGINT]", ""),
        ("1", "(COMPRESSION brotli)"),
        ("1", "(KV_METADATA {a: 'b'})"),
    ],
)
def test_copy_leaves_other_types_and_options_to_duckdb(lakelet, value, options):
    assert copy(lakelet, f"SELECT {value} AS x", options).metadata.created_by.startswith("DuckDB")


def test_copy_writes_no_rows_and_partitions(lakelet):
    assert copy(lakelet, "SELECT 1 AS x LIMIT 0").read().to_pydict() == {"x": []}
    lakelet.run(
        "sql",
        "COPY (SELECT i % 2 AS p, i FROM range(4) t(i)) TO 'd' (FORMAT parquet, PARTITION_BY p)",
    )
    (file,) = (lakelet.folder / "d/p=1").iterdir()
    assert pq.ParquetFile(file).read().to_pydict() == {"i": [1, 3]}
