"""Each limit in docs/reliability.md, from both sides, with a real process that has 1 GB.

A case takes a size, writes an input of that size in the working folder, and gives a command.
"""

import json
import struct
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from costs import GB, TRIES, cost

MB = 2**20
CASES = {}


def limit(within, *past, message):
    def add(case):
        CASES[case.__name__] = (case, within, past, message)
        return case

    return add


def sql(text, dialect="duckdb"):
    Path("script.sql").write_text(text)
    return ["sql", "-f", "script.sql", "--dialect", dialect]


def packed(codec, head, piece, size, tail=b""):
    """Members of a megabyte follow each other, so that a large file is quickly made."""
    head, piece, tail = (
        pa.compress(part, codec, asbytes=True) for part in [head, piece * (MB // len(piece)), tail]
    )
    Path("a.csv").write_bytes(head + piece * (size // MB) + tail)
    return sql("SELECT count(a) FROM read_csv('a.csv')")


@limit(63 * MB, 65 * MB, message="longer than 67108864 bytes")
def csv_record(size):
    Path("a.csv").write_bytes(b"a,b\n1," + b"x" * size + b"\n2,y\n")
    return sql("SELECT max(length(b)) FROM 'a.csv'")


@limit(MB, 10 * GB, message="longer than 67108864 bytes")
def gzip_record(size):
    return packed("gzip", b"a,b\n1,", b"x", size, b"\n")


@limit(MB, 10 * GB, message="longer than 67108864 bytes")
def zstd_quoted_lines(size):
    return packed("zstd", b'a,b\n1,"', b"x" * 15 + b"\n", size, b'"\n')


@limit(255 * MB, 100 * GB, message="more than 2000 times its size")
def zstd_ratio(size):
    return packed("zstd", b"a,b\n", b"1," + b"x" * 61 + b"\n", size)


@limit(100_000, 100_001, 5_000_000, message="more than 100000 columns")
def csv_columns(count):
    Path("a.csv").write_text(("1," * (count - 1) + "1\n") * 3)
    return sql("SELECT count(*) FROM 'a.csv'")


def workbook(cells, text="x", claimed=None):
    sheet = f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
    parts = {
        "_rels/.rels": '<r><Relationship Type="/officeDocument" Target="w.xml"/></r>',
        "w.xml": '<workbook><sheets><sheet name="s" r:id="1"/></sheets></workbook>',
        "_rels/w.xml.rels": '<r><Relationship Id="1" Type="/worksheet" Target="s.xml"/>'
        '<Relationship Id="2" Type="/sharedStrings" Target="t.xml"/></r>',
        "t.xml": f"<sst><si><t>{text}</t></si></sst>",
        "s.xml": sheet,
    }
    with zipfile.ZipFile("a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
        archive.filelist[-1].file_size = claimed or len(sheet)
    return sql("SELECT count(*) FROM read_csv('a.xlsx')")


TEXT_ROW = '<row><c t="s"><v>0</v></c></row>'


@limit(None, 300 * MB, message="200 times the file's size")
def workbook_xml(claimed):
    return workbook(TEXT_ROW * 2, claimed=claimed)


@limit(2000, 100_000, message="200 times the file's size")
def workbook_repeated_text(rows):
    return workbook(TEXT_ROW * rows, "x" * 32_000)


@limit("J", "AMJ", message="200 times the file's size")
def workbook_far_cell(column):
    cell = f'<c r="{column}1"><v>1</v></c></row>'
    return workbook(TEXT_ROW.replace("</row>", cell) + f'<row r="1048576">{cell}')


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def parquet_schema(elements, count=None):
    """A file of no rows. An element is the number of its children."""
    leaf, group = b"\x15\x02\x25\x02\x18\x01a\0", b"\x35\x02\x18\x01a\x15"
    body = b"".join(group + varint(2 * each) + b"\0" if each else leaf for each in elements)
    footer = b"\x15\x02\x19\xfc" + varint(count or len(elements)) + body + b"\x16\0\x19\x0c\0"
    Path("a.parquet").write_bytes(b"PAR1" + footer + struct.pack("<I", len(footer)) + b"PAR1")
    return sql("SELECT count(*) FROM 'a.parquet'")


@limit(200, 201, 200_000, message="more than 200 levels")
def parquet_nesting(depth):
    return parquet_schema([1] * depth + [0])


@limit(100_000, 1_000_000, message="more than 1000000 fields")
def parquet_fields(count):
    query = parquet_schema([count] + [0] * count)
    return query if count > 100_000 else ["inspect", "a.parquet"]


@limit(2, 2**25, message="damaged Parquet footer")
def parquet_claimed_fields(count):
    return parquet_schema([1, 0], count)


@limit(100 * MB, GB + 1, message="footer of more than 1024 MiB")
def parquet_footer(size):
    parquet_schema([1, 0])
    with Path("a.parquet").open("r+b") as file:
        file.seek(4 + size)
        file.write(struct.pack("<I", size) + b"PAR1")
    return sql("SELECT count(*) FROM 'a.parquet'")


@limit(64 * MB, 600 * MB, message="Out of Memory")
def parquet_page(size):
    megabytes = pa.repeat("x" * MB, size // MB)
    options = {"use_dictionary": False, "write_statistics": False, "data_page_size": GB}
    pq.write_table(pa.table({"a": megabytes}), "a.parquet", compression="zstd", **options)
    return sql("SELECT max(length(a)) FROM 'a.parquet'")


def delta_table(depth=1, info="{}"):
    schema = '{"type":"struct","fields":[{"name":"a","type":' * depth + '"long"' + "}]}" * depth
    Path("t/_delta_log").mkdir(parents=True, exist_ok=True)
    Path(f"t/_delta_log/{0:020}.json").write_text(
        '{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}\n'
        f'{json.dumps({"metaData": {"schemaString": schema}})}\n{{"commitInfo":{info}}}\n'
    )
    return sql("SELECT count(*) FROM delta.`t`")


@limit(101, 102, 100_000, message="more than 100 levels")
def delta_nesting(depth):
    return delta_table(depth)


@limit(31 * MB, 32 * MB, message="longer than 32 MiB")
def delta_action(size):
    return delta_table(info=f'["{"x" * size}"]')


@limit(1000, 1025, 10**6, message="too deep")
def delta_json_nesting(depth):
    return delta_table(info="[" * depth + "]" * depth)


def contract(more):
    pq.write_table(pa.table({"a": [1]}), "a.parquet")
    head = "apiVersion: v3.1.0\nkind: DataContract\nschema:\n- properties:\n  - name: a\n"
    Path("a.yaml").write_text(head + more)
    return ["check", "a.parquet", "--contract", "a.yaml"]


@limit(4 * MB - 100, 4 * MB, message="over 4 MiB")
def contract_size(size):
    return contract("#" * size)


@limit(249_000, 250_000, 2 * 10**6, message="more than 250000 lines")
def contract_values(count):
    return contract(f"tags: [{'1,' * count}1]")


@limit(450, 451, 2 * 10**6, message="more than 450 levels")
def contract_brackets(depth):
    return contract("tags: " + "[" * depth + "]" * depth)


@limit(450, 10**6, message="more than 450 levels")
def contract_indents(depth):
    return contract("tags:\n" + "- " * depth + "1")


@limit(120, 129, 10**6, message="depth of 128")
def json_nesting(depth):
    Path("a.json").write_text('{"a":' * depth + "1" + "}" * depth)
    return sql("SELECT count(*) FROM 'a.json'")


@limit(15 * MB, 40 * MB, message="maximum_object_size")
def json_object(size):
    Path("a.json").write_text(json.dumps({"a": "x" * size}))
    return sql("SELECT length(a) FROM 'a.json'")


@limit(1000, 1001, 10**6, message="MALFORMED_RECORD")
def spark_json_nesting(depth):
    text = f"repeat('[', {depth}) || repeat(']', {depth})"
    return sql(f"SELECT parse_json({text}) IS NULL", "databricks")


@limit(300, 1001, 500_000, message="more than 1000 levels")
def duckdb_brackets(depth):
    return sql(f"SELECT '{'(' * 2000}', " + "abs(" * depth + "1" + ")" * depth)


@limit(300, 100_000, message="more than 1000 levels")
def duckdb_case(depth):
    return sql("SELECT " + "CASE WHEN true THEN " * depth + "1" + " END" * depth)


@limit(900, 1001, 20_000, message="depth limit of 1000")
def duckdb_chain(length):
    return sql("SELECT 1" + " + 1" * length)


@limit(195, 200, 500_000, message="more than 200 deep")
def databricks_brackets(depth):
    return sql("SELECT " + "abs(" * depth + "1" + ")" * depth, "databricks")


@limit(195, 100_000, message="more than 200 deep")
def databricks_position(depth):
    return sql("SELECT " + "position(" * depth + "'1'" + " IN '1')" * depth, "databricks")


@limit(1, 100_000, message="more than 200 deep")
def databricks_frames(depth):
    frames = "count(1) OVER (ORDER BY 1 ROWS " * depth + "1" + " PRECEDING)" * depth
    return sql(f"SELECT {frames}", "databricks")


@limit(195, 201, message="more than 200 deep")
def databricks_types(depth):
    return sql(f"SELECT CAST(NULL AS {'ARRAY<' * depth}INT{'>' * depth}) IS NULL", "databricks")


@limit(890, 901, 200_000, message="longer than 900")
def databricks_chain(length):
    return sql("SELECT 1" + " + 1" * length, "databricks")


@limit(1, 50, message="longer than 900")
def databricks_chains_in_clauses(depth):
    chain = " + 1" * 800
    return sql("SELECT " + "(SELECT 1 WHERE 0 < " * depth + "1" + f"{chain})" * depth, "databricks")


@limit(8, 60, message="repeats its parts too often")
def databricks_repeats_in_macros(depth):
    return sql("SELECT " + "nullif(" * depth + "1" + ", 2)" * depth, "databricks")


@limit(8, 60, message="repeats its parts too often")
def databricks_repeats_in_syntax(depth):
    return sql(
        "SELECT " + "CASE " * depth + "1" + " WHEN 1 THEN 1 WHEN 2 THEN 2 END" * depth, "databricks"
    )


@limit(8, 13, message="more than 4096 grouping sets")
def databricks_grouping_sets(keys):
    listed = ", ".join(f"id + {i}" for i in range(keys))
    return sql(f"SELECT count(*) FROM range(1) GROUP BY CUBE ({listed})", "databricks")


@limit(50 * MB, GB + 1, message="COLLECTION_SIZE_LIMIT_EXCEEDED")
def databricks_value(size):
    return sql(f"SELECT length(repeat('x', {size}))", "databricks")


@limit(MB, 257 * MB, message="256 MiB")
def script_size(size):
    command = sql("SELECT 1" + " " * MB)
    with Path("script.sql").open("a") as file:
        file.truncate(max(size, file.tell()))
    return command


@pytest.mark.parametrize("name", CASES)
def test_both_sides_of(lakelet, monkeypatch, name):
    monkeypatch.chdir(lakelet.folder)
    case, within, past, message = CASES[name]
    used = cost(lakelet, *case(within), cap=GB)
    assert used.status == 0, used.stderr[:500]
    for size in past:
        command = case(size)
        for _ in range(TRIES):
            used = cost(lakelet, *command, cap=GB, most_seconds=10)
            assert used.status == 1
            assert message in (used.stderr + used.stdout.decode())[:500]
            if used.seconds < 2:  # a second on each of its threads
                break
        else:
            pytest.fail(f"Refusing {size} took {used.seconds} s")
