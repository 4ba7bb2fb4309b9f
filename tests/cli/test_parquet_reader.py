"""DuckDB's reader, which reads a file named alone, judges ours, which reads the rest of a glob."""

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


def answers(lakelet, source, names):
    totals = f"SELECT count(*), sum(hash(*COLUMNS(*), file_row_number))::VARCHAR FROM '{source}' t"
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
    pq.write_table(table[:0], lakelet.folder / "0.parquet")
    pq.write_table(table, lakelet.folder / "1.parquet", **options)
    assert answers(lakelet, "*.parquet", columns) == answers(lakelet, "1.parquet", columns)


def test_both_readers_agree_on_the_corpus(lakelet, corpus):
    total = "SELECT count(*) AS n, sum(hash(*COLUMNS(*)))::VARCHAR AS hash FROM {};"
    compared = 0
    for path in sorted((corpus / "parquet/data").glob("*.parquet")):
        if path.name.startswith("large_string_map"):  # 4 GB of text
            continue
        for name in "ab":
            shutil.copyfile(path, lakelet.folder / f"{name}.parquet")
        alone = total.format("(FROM 'a.parquet' UNION ALL FROM 'b.parquet')")
        with lakelet.start("sql", alone + total.format("'*.parquet'"), "--format", "jsonl") as run:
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
    write(lakelet, "a.parquet", {"x": ["text"]})
    path = write(lakelet, "b.parquet", {"x": ["text"]}, compression="none", write_statistics=False)
    path.write_bytes(path.read_bytes().replace(sound, damaged))
    message = lakelet.error("SELECT max(x) FROM '*.parquet'")
    assert f"'b.parquet' is damaged: in the column 'x', {fault}" in message
