"""DuckDB's reader judges ours."""

import json
import random
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from parquet_files import write
from random_columns import LEAVES, column

# A filter goes to the reader only if it compares a column with constants.
CONDITIONS = [
    "{c} IS NULL",
    "{c} = getvariable('middle')",
    "{c} > getvariable('middle') AND n % 7 < 3",
    "({c} < getvariable('middle') OR {c} IS NULL) AND n BETWEEN 2500 AND 7001",
    "{c} IS NOT NULL AND c0 >= 0 AND file_row_number > 4200",
    "{c} IN (SELECT getvariable('middle'))",
]


def by_duckdb(path):
    """Any option of the format leaves a file to DuckDB's reader."""
    return f"read_parquet('{path}', binary_as_string = false)"


def answers(lakelet, source, names):
    totals = f"SELECT count(*), sum(hash(*COLUMNS(*), file_row_number))::VARCHAR FROM {source} t"
    script = [totals]
    for name in names:
        script.append(f"SET VARIABLE middle = (SELECT quantile_disc({name}, 0.5) FROM '1.parquet')")
        script += [f"{totals} WHERE {condition.format(c=name)}" for condition in CONDITIONS]
    return lakelet.run("sql", ";".join(script), "--format", "jsonl").stdout.splitlines()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"use_dictionary": False, "store_decimal_as_integer": True},
        {"compression": "none", "dictionary_pagesize_limit": 600, "data_page_size": 3000},
        {"compression": "zstd", "data_page_version": "2.0", "row_group_size": 2100},
        {"compression": "lz4", "data_page_version": "2.0", "use_dictionary": False},
        {"write_batch_size": 37, "data_page_size": 100, "write_page_checksum": True},
        {"use_dictionary": False, "column_encoding": {"c3": "DELTA_BINARY_PACKED"}},
    ],
    ids=json.dumps,
)
def test_both_readers_agree(lakelet, options):
    rng = random.Random(json.dumps(options))
    columns = {f"c{i}": column(kind, rng, 9000) for i, kind in enumerate(LEAVES)}
    fields = [pa.field(name, each.type, each.null_count > 0) for name, each in columns.items()]
    table = pa.table(columns, pa.schema(fields)).append_column("n", pa.arange(0, 9000))
    pq.write_table(table, lakelet.folder / "1.parquet", **options)
    expected = answers(lakelet, by_duckdb("1.parquet"), columns)
    assert answers(lakelet, "'1.parquet'", columns) == expected


@pytest.mark.parametrize("first", [0, 2047, 2048, 7777, 19_999])
def test_other_columns_join_at_the_first_row_that_passes(lakelet, first):
    """Their pages end in other places than those of the filter's column."""
    texts = [None if n % 11 == 0 else f"{n:030}" for n in range(40_000)]
    columns = {"n": [n % 20_000 for n in range(40_000)], "text": texts}
    layout = {"row_group_size": 20_000, "data_page_size": 50_000, "write_batch_size": 100}
    write(lakelet, "a.parquet", columns, use_dictionary=False, compression="none", **layout)
    found = lakelet.rows(f"SELECT text FROM 'a.parquet' WHERE n >= {first}")
    assert [text for (text,) in found] == texts[first:20_000] + texts[20_000 + first :]


def test_one_file_keeps_what_duckdb_adds_to_a_scan(lakelet):
    write(lakelet, "p=7/a.parquet", {"x": ["a", "bcd", None] * 3}, row_group_size=2)
    for query, expected in {
        "SELECT sum(strlen(x))::INT FROM 'p=7/a.parquet'": [(12,)],
        "SELECT max(file_row_group_number) FROM 'p=7/a.parquet' WHERE x = 'a'": [(3,)],
        "FROM read_parquet('p=7/a.parquet', filename = true, file_row_number = true) "
        "SELECT x, p, filename, file_row_number ORDER BY x DESC, 4 DESC LIMIT 1": [
            ("bcd", 7, "p=7/a.parquet", 7)
        ],
    }.items():
        assert lakelet.rows(query) == expected


def test_both_readers_agree_on_the_corpus(lakelet, corpus):
    total = "SELECT count(*) AS n, sum(hash(*COLUMNS(*)))::VARCHAR AS hash FROM {};"
    compared = 0
    for path in sorted((corpus / "parquet/data").glob("*.parquet")):
        if path.name.startswith("large_string_map"):  # 4 GB of text
            continue
        for name in "ab":
            shutil.copyfile(path, lakelet.folder / f"{name}.parquet")
        script = total.format(by_duckdb("*.parquet")) + total.format("'*.parquet'")
        with lakelet.start("sql", script, "--format", "jsonl") as run:
            lines = run.communicate()[0].splitlines()
        assert run.returncode in (0, 1) and lines[:1] == lines[1:], path.name
        compared += len(lines) // 2
    assert compared > 40


@pytest.mark.parametrize(
    ("sound", "damaged", "fault"),
    [
        (b"\x04\0\0\0text", b"\x04\0\0\0te\xfft", "a text is not UTF-8"),
        (b"\x04\0\0\0text", b"\x05\0\0\0text", "a length runs past the end of its page"),
    ],
)
def test_damage_is_named_without_checksums(lakelet, sound, damaged, fault):
    path = write(lakelet, "b.parquet", {"x": ["text"]}, compression="none", write_statistics=False)
    path.write_bytes(path.read_bytes().replace(sound, damaged))
    message = lakelet.error("SELECT max(x) FROM 'b.parquet'")
    assert f"'b.parquet' is damaged: in the column 'x', {fault}" in message


def patch(path, *changes):
    content = path.read_bytes()
    for old, new in changes:
        assert content.count(old) == 1
        content = content.replace(old, new)
    path.write_bytes(content)


BARE = {"write_statistics": False, "store_schema": False}


def test_pages_that_old_arrow_says_are_not_compressed(lakelet):
    values = [n % 3 for n in range(100)]
    path = write(
        lakelet, "a.parquet", {"x": values}, data_page_version="2.0", use_dictionary=False, **BARE
    )
    patch(path, (b"\x15\0\x11", b"\x15\0\x12"))  # the page's is_compressed
    assert lakelet.rows("FROM 'a.parquet'") == [(value,) for value in values]


def test_booleans_with_a_dictionary(lakelet):
    """pyarrow writes none, so this retypes integers. The bits of the 2 are the dictionary."""
    path = write(lakelet, "a.parquet", {"x": pa.array([2, 0, 0, 2], pa.int32())}, **BARE)
    patch(path, (b"\x15\x02\x25\x02", b"\x15\0\x25\x02"), (b"\x1c\x15\x02", b"\x1c\x15\0"))
    assert lakelet.rows("FROM 'a.parquet'") == [(False,), (True,), (True,), (False,)]
