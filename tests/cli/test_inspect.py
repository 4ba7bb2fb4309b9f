import csv
import datetime as dt
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from arrow_samples import sample_table

from parquet_files import check, write


def fields(file):
    return [(field["name"], field["type"], field["nullable"]) for field in file["fields"]]


def arrow_fields(path):
    return [(field.name, str(field.type), field.nullable) for field in pq.read_schema(path)]


def columns(lakelet, path):
    (file,) = lakelet.json("inspect", path, "--columns")
    return {column["path"]: column for column in file["column_details"]}


def test_shows_fields_then_counts(lakelet):
    product = pa.array(["tea"] * 1497, pa.large_string())
    moments = [dt.datetime(2024, 5, 6)] * 1497
    write(lakelet, "orders.parquet", {"order_id": range(1497), "date": moments, "product": product})
    assert lakelet.run("inspect", "orders.parquet").stdout.splitlines() == [
        "orders.parquet",
        "  order_id int64",
        "  date timestamp[us]",
        "  product large_string",
        "rows: 1497",
        "row groups: 1",
        "columns: 3",
    ]


@pytest.mark.parametrize(
    "option",
    [
        {},
        {"store_schema": False},
        {"use_compliant_nested_type": False},
        {"use_deprecated_int96_timestamps": True},
        {"store_decimal_as_integer": True},
        {"version": "1.0"},
    ],
    ids=str,
)
def test_agrees_with_pyarrow_on_every_type_and_passes_its_own_draft(lakelet, option):
    path = write(lakelet, "all.parquet", sample_table(), **option)
    assert fields(lakelet.json("inspect", path)[0]) == arrow_fields(path)
    (lakelet.folder / "c.yaml").write_text(lakelet.run("inspect", path, "--contract").stdout)
    assert check(lakelet, path, "--contract", "c.yaml", "--footer-only")[0]["findings"] == []


def test_agrees_with_the_corpus(lakelet, corpus):
    with (corpus / "parquet/manifest.tsv").open() as manifest:
        expected = list(csv.DictReader(manifest, delimiter="\t"))
    paths = [corpus / "parquet/data" / line["file"] for line in expected]
    files = lakelet.json("inspect", *paths, "--row-groups", "--metadata", status=1)
    for line, path, file in zip(expected, paths, files, strict=True):
        if line["magic"] == "PARE":
            assert file.keys() == {"path", "error"} and "is encrypted" in file["error"]
        elif path.stem == "incorrect_map_schema":
            assert (file["rows"], file["row_groups"]) == (1, 1)
        else:
            rows = 6 if path.stem == "repeated_no_annotation" else int(line["rows"])
            assert file["rows"] == rows
            assert [file["row_groups"], file["columns"], len(file["fields"])] == [
                int(line[key]) for key in ("row_groups", "columns", "top_level_fields")
            ]
            assert file.get("writer", "") == line["created_by"]
            assert fields(file) == arrow_fields(path)


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("incorrect_map_schema.parquet", "keys may be null"),
        ("map_no_value.parquet", "keys but no values"),
        ("repeated_no_annotation.parquet", "says 0 rows, but its row groups hold 6"),
        ("unknown-logical-type.parquet", "logical type that is not known"),
        ("encrypt_columns_plaintext_footer.parquet.encrypted", "some columns are encrypted"),
    ],
)
def test_notes_oddities(lakelet, corpus, name, note):
    assert note in lakelet.run("inspect", corpus / "parquet/data" / name).stdout


def test_marks_inexact_bounds_and_ignores_nan_bounds(lakelet, corpus):
    shortened = corpus / "parquet/data/binary_truncated_min_max.parquet"
    column = columns(lakelet, shortened)["utf8_full_truncation"]
    assert [column[key] for key in ("min", "min_is_exact", "max")] == ["Al", False, "Kf"]
    assert "≤ Kf (inexact)" in lakelet.run("inspect", shortened, "--columns").stdout
    assert columns(lakelet, corpus / "parquet/data/nan_in_stats.parquet")["x"]["max"] is None


def test_shows_meaning_that_only_arrow_holds_beside_the_stored_type(lakelet):
    write(lakelet, "a.parquet", {"wait": pa.array([5], pa.duration("s"))})
    assert "wait duration[s] (stored as int64)" in lakelet.run("inspect", "a.parquet").stdout


def test_adds_up_statistics_over_row_groups(lakelet):
    values = {
        "unsigned": pa.array([1, 4_000_000_000, None], pa.uint32()),
        "money": [Decimal("-0.05"), Decimal("12.50"), Decimal("3.00")],
        "day": [None, dt.date(1969, 12, 31), dt.date(2024, 2, 29)],
        "half": pa.array([1.5, -2.0, 0.25], pa.float16()),
    }
    path = write(lakelet, "a.parquet", values, row_group_size=1, compression="zstd")
    found = columns(lakelet, path)
    assert {name: (c["min"], c["max"], c["nulls"]) for name, c in found.items()} == {
        "unsigned": ("1", "4000000000", 1),
        "money": ("-0.05", "12.50", 0),
        "day": ("1969-12-31", "2024-02-29", 1),
        "half": ("-2", "1.5", 0),
    }
    chunks = [pq.read_metadata(path).row_group(group).column(0) for group in range(3)]
    assert found["unsigned"]["compressed_bytes"] == sum(c.total_compressed_size for c in chunks)
    assert found["unsigned"]["codec"] == "ZSTD"
    assert set(found["unsigned"]["encodings"]) == set(chunks[0].encodings)
    groups = lakelet.json("inspect", path, "--row-groups")[0]["row_group_details"]
    assert [group["columns"][1]["max"] for group in groups] == ["-0.05", "12.50", "3.00"]


def test_does_not_invent_statistics(lakelet):
    path = write(lakelet, "a.parquet", {"x": [1, None]}, write_statistics=False)
    assert columns(lakelet, path)["x"]["nulls"] is None
    far = [dt.datetime(9999, 12, 31)]
    path = write(lakelet, "b.parquet", {"x": far}, use_deprecated_int96_timestamps=True)
    assert columns(lakelet, path)["x"]["max"] is None
    assert lakelet.rows("SELECT year(x) FROM 'b.parquet'") == [(9999,)]


def test_shows_metadata_without_control_codes(lakelet):
    table = pa.table({"a\x1b[2J\nb": [1]}).replace_schema_metadata({"job": b"\xff7"})
    text = lakelet.run("inspect", write(lakelet, "a.parquet", table), "--metadata").stdout
    assert "writer: parquet-cpp-arrow" in text and r"job: \xFF7" in text
    assert "\x1b" not in text and "\nb" not in text


def test_names_each_kind_of_broken_file_and_reports_the_rest(lakelet):
    sound = write(lakelet, "a.parquet", {"x": range(1000)}).read_bytes()
    broken = {
        "is empty": b"",
        "is truncated": sound[:-20],
        "is truncated: its footer": sound[:100] + sound[3000:],
        "is encrypted": sound[:-4] + b"PARE",
        "is not a Parquet file": b"id,name\n1,Ann\n",
        "damaged Parquet footer": sound[:-8] + b"\xff\xff\xff\x7fPAR1",
    }
    for number, content in enumerate(broken.values()):
        (lakelet.folder / f"b{number}.parquet").write_bytes(content)
    first, *rest = lakelet.json("inspect", "*.parquet", "gone.parquet", "*.none", status=1)
    assert first["rows"] == 1000 and "error" not in first
    for fault, file in zip([*broken, "No such file", "No file matches"], rest, strict=True):
        assert fault in file["error"] and file["path"] in file["error"]


def test_groups_many_files_by_schema(lakelet):
    write(lakelet, "in/1.parquet", {"id": [1], "name": ["a"]})
    write(lakelet, "in/2.parquet", {"id": [2, 3], "name": pa.array("bc", pa.large_string())})
    write(lakelet, "in/day=2/3.parquet", {"id": [2.6], "tax": [True]})
    write(lakelet, "in/4.parquet", {"name": ["d"], "id": [4]})
    (lakelet.folder / "in/_SUCCESS").touch()
    text = lakelet.run("inspect", "in").stdout
    assert "schema 1: 2 files, 3 rows\n  id int64\n  name string\n  in in/1.parquet\n" in text
    assert "  has its columns in another order\n  in in/4.parquet\n" in text
    assert "  has id as double, not int64\n  adds tax bool\n  lacks name\n" in text
    assert "files: 4\nrows: 5\nrow groups: 4\n" in text


def test_groups_differ_by_meaning_and_not_by_layout(lakelet):
    def table(unit, zone, text):
        waits = pa.array([[1]], pa.list_(pa.duration(unit)))
        return {"w": waits, "t": pa.array([1], pa.timestamp("us", zone)), "s": text}

    write(lakelet, "1.parquet", table("s", "UTC", ["a"]))
    large = table("s", "UTC", pa.array(["a"], pa.large_string()))
    write(lakelet, "2.parquet", large, use_compliant_nested_type=False)
    write(lakelet, "3.parquet", table("ms", "Asia/Tokyo", pa.array(["a"]).dictionary_encode()))
    text = lakelet.run("inspect", "*.parquet").stdout
    assert "schema 1: 2 files" in text
    assert (
        "  has w as list<duration[ms]>, not list<duration[s]>\n"
        "  has t as timestamp[us, tz=Asia/Tokyo], not timestamp[us, tz=UTC]\n"
        "  in 3.parquet\n"
    ) in text


def test_describes_a_csv_file_by_all_its_rows(lakelet):
    (lakelet.folder / "a.csv").write_text("id;v\n" + "1;7\n" * 50_000 + "2;B12\n")
    text = lakelet.run("inspect", "a.csv").stdout
    assert "  id int64\n  v string\nrows: 50001\ncolumns: 2\nseparator: ;\n" in text
    assert "full read" in text


def test_is_a_table_function(lakelet):
    write(lakelet, "a.parquet", {"x": [1, 5]})
    (lakelet.folder / "b.parquet").touch()
    sql = """SELECT path, rows, fields[1].type, column_details[1].max, error IS NULL AS sound,
                    row_group_details[1].rows AS first, metadata[1].key
             FROM lakelet_inspect(['*.parquet'], columns := true, row_groups := true,
                                  metadata := true)"""
    assert lakelet.rows(sql) == [
        ("a.parquet", 2, "int64", "5", True, 2, "ARROW:schema"),
        ("b.parquet", None, None, None, False, None, None),
    ]
    locked = "SET enable_external_access = false; FROM lakelet_inspect('a.parquet')"
    assert "cannot read files" in lakelet.error(locked)
