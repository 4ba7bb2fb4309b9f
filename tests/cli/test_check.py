"""Columns, types and contracts. The rules about values are in test_check_values.py."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa
import pytest
from arrow_samples import sample_table

from parquet_files import check, findings, options, quality, write, write_contract

HEAD = "apiVersion: v3.1.0\nkind: DataContract\nschema:\n  - name: t\n    properties:\n"


def test_gives_each_file_a_verdict(lakelet):
    write_contract(lakelet, {"qty": {"logicalType": "integer", "required": True}})
    sound = write(lakelet, "1.parquet", {"qty": [1, 2]})
    (lakelet.folder / "2.parquet").write_bytes(sound.read_bytes()[:-20])
    write(lakelet, "3.parquet", {"qty": [2.5, None]})
    lines = lakelet.run("check", "*.parquet", "--contract", "c.yaml", status=1).stdout.splitlines()
    assert lines.pop(1).startswith("error 2.parquet: '2.parquet' is truncated")
    assert lines == [
        "pass 1.parquet: 2 rows; 3 rules from the footer, 0 from the data",
        "fail 3.parquet: 2 rows; 3 rules from the footer, 0 from the data",
        "  qty: logicalType: expected integer, found double (from the footer)",
        "  qty: required: expected no nulls, found 1 null (from the footer)",
        "1 passed, 1 failed, 0 undecided, 1 not read",
    ]


def test_missing_and_extra_columns_fail_but_order_is_free(lakelet):
    write_contract(lakelet, {"a": {"required": True}, "b": {}, "C": {"physicalName": "c"}})
    assert not findings(lakelet, write(lakelet, "1.parquet", {"c": [1], "b": [1], "a": [1]}))
    path = write(lakelet, "2.parquet", {"c": [1], "d": [1]})
    missing = {("a", "present"), ("b", "present")}
    assert findings(lakelet, path).keys() == missing | {("d", "extra")}
    assert findings(lakelet, path, "--allow-extra").keys() == missing
    lenient = ["--allow-extra", "--allow-missing", "--absent", "d,e"]
    assert findings(lakelet, path, *lenient).keys() == {("a", "present"), ("d", "absent")}


def test_part_of_a_key_may_repeat(lakelet):
    write_contract(lakelet, {"a": {"primaryKey": True}, "b": {"primaryKey": True}})
    path = write(lakelet, "1.parquet", {"a": [1, 1]})
    assert findings(lakelet, path).keys() == {("b", "present")}


def test_a_date_format_may_have_an_apostrophe(lakelet):
    write_contract(lakelet, {"day": {"logicalType": "date"} | options(format="d MMM ''yy")})
    (lakelet.folder / "a.csv").write_text("day\n3 Apr '24\n")
    assert not findings(lakelet, "a.csv")


def test_a_repeated_column_fails(lakelet):
    write_contract(lakelet, {"a": {}})
    path = write(lakelet, "1.parquet", pa.table([[1], [2]], names=["a", "a"]))
    assert findings(lakelet, path, "--allow-extra").keys() == {("a", "extra")}


def test_like_ignores_what_parquet_does_not_store(lakelet):
    write(lakelet, "good.parquet", {"t": ["a"], "l": [[1]], "n": ["x"]})
    same = {"l": [[1]], "t": pa.array(["a"], pa.large_string()), "n": [None]}
    path = write(lakelet, "1.parquet", same, use_compliant_nested_type=False)
    assert check(lakelet, path, "--like", "good.parquet")[0]["verdict"] == "pass"
    path = write(lakelet, "all.parquet", sample_table())
    write(lakelet, "plain.parquet", sample_table(), store_schema=False)
    assert check(lakelet, path, "--like", "plain.parquet")[0]["verdict"] == "pass"


def test_like_names_the_part_that_differs(lakelet):
    write(lakelet, "good.parquet", {"s": [{"a": [1], "b": 1}], "d": [Decimal("100.1")]})
    path = write(lakelet, "1.parquet", {"s": [{"a": [1.5], "c": 1}], "d": [Decimal("100.345")]})
    (file,) = check(lakelet, path, "--like", "good.parquet")
    assert [(each["column"], each["expected"], each["found"]) for each in file["findings"]] == [
        ("s.a[]", "int64", "double"),
        ("s.b", "this column", "it missing"),
        ("s.c", "no such column", "an extra column of int64"),
        ("d", "decimal128(4, 1)", "decimal128(6, 3)"),
    ]


def test_each_type_name_accepts_its_type_and_refuses_a_near_one(lakelet):
    point = pa.struct([("X", pa.int32()), ("tags", pa.list_(pa.string()))])
    cases = [
        ("BIGINT", pa.int64(), pa.int32()),
        ("int8", pa.int8(), pa.uint8()),
        ("double precision", pa.float64(), pa.float32()),
        ("NUMERIC(10, 2)", pa.decimal128(10, 2), pa.decimal128(10, 3)),
        ("decimal", pa.decimal128(3, 1), pa.float64()),
        ("TEXT", pa.large_string(), pa.binary()),
        ("timestamp", pa.timestamp("ns", "UTC"), pa.date32()),
        ("timestamp[us]", pa.timestamp("us"), pa.timestamp("us", "UTC")),
        ("TIMESTAMP(3) WITH TIME ZONE", pa.timestamp("ms", "UTC"), pa.timestamp("us", "UTC")),
        ("list<item: string>", pa.large_list(pa.string()), pa.list_(pa.int8())),
        ("INT[]", pa.list_(pa.int32()), pa.int32()),
        ("FLOAT[3]", pa.list_(pa.float32(), 3), pa.float32()),
        ("fixed_size_list<item: int8>[3]", pa.list_(pa.int8(), 3), pa.list_(pa.list_(pa.int8()))),
        ("fixed_size_binary[3]", pa.binary(3), pa.list_(pa.binary(3))),
        ("FLOAT(24)", pa.float32(), pa.float64()),
        ("FLOAT(53)", pa.float64(), pa.float32()),
        ("map<string,int>", pa.map_(pa.string(), pa.int32()), pa.map_(pa.string(), pa.int8())),
        ("struct<tags:array<string>,x:int>", point, pa.struct([("X", pa.int32())])),
    ]
    write_contract(lakelet, {name: {"physicalType": name} for name, _, _ in cases})
    right = pa.schema([(name, each) for name, each, _ in cases]).empty_table()
    wrong = pa.schema([(name, each) for name, _, each in cases]).empty_table()
    assert not findings(lakelet, write(lakelet, "right.parquet", right))
    failed = findings(lakelet, write(lakelet, "wrong.parquet", wrong))
    assert [name for (name, _), each in failed.items() if each["outcome"] == "fail"] == list(
        wrong.column_names
    )


def test_reads_version_3_0(lakelet):
    columns = {
        "at": {"logicalType": "date"},
        "n": options(minimum=1, exclusiveMinimum=True, maximum=2, exclusiveMaximum=False),
        "unit": {"quality": [{"rule": "validValues", "validValues": ["kg"]}]},
    }
    write_contract(lakelet, columns, "v3.0.2", quality=[{"rule": "rowCount", "mustBe": 2}])
    values = {"at": [dt.datetime(2024, 1, 1)] * 2, "n": [1, 2], "unit": ["kg", "lb"]}
    found = findings(lakelet, write(lakelet, "1.parquet", values))
    assert found.keys() == {("n", "minimum"), ("unit", "validValues")}


@pytest.mark.parametrize(
    "column",
    [
        {"requird": True},
        {"physicalType": "GEOGRAPHY"},
        {"relationships": [{"to": "other.id"}]},
        {"quality": [{"type": "sql", "query": "SELECT 1", "mustBe": 1}]},
        {"quality": [{"type": "text", "description": "Someone has looked"}]},
        quality("entropy", mustBe=0),
        quality("nullValues", mustBeAbout=0),
        options(format="iban"),
        options(minimum=0),
        options(pattern="^(?!x)"),
    ],
    ids=str,
)
def test_an_unknown_rule_is_no_pass(lakelet, column):
    write_contract(lakelet, {"a": column})
    path = write(lakelet, "1.parquet", {"a": ["p", "q"]})
    (file,) = check(lakelet, path, "--contract", "c.yaml")
    assert file["verdict"] == "undecided"
    assert [each["outcome"] for each in file["findings"]] == ["not checked"]
    assert check(lakelet, path, "--contract", "c.yaml", "--allow-unchecked")[0]["verdict"] == "pass"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lacks `kind: DataContract`"),
        (",", "line 1: a second document"),
        (HEAD + "      - name: a\n---\nkind: Other\n", "line 7: a second document"),
        ("a: [1,\nb: {", "not valid YAML"),
        ("kind: DataContract\napiVersion: v2.2.1\n", "must be v3.0.x or v3.1.x"),
        (HEAD + "      - name: a\n        required: perhaps\n", "line 7: `required` must be true"),
        (HEAD + "      - {name: a, unique: true, unique: false}\n", "`unique` is given twice"),
        (HEAD + "      - logicalType: string\n", "line 6: a property has no `name`"),
        ((HEAD + "      - required: true\n").replace("\n", "\r"), "line 6: a property has no"),
        (HEAD + "      - a\n", "must hold keys with values"),
        (HEAD + "      - &a {name: a, properties: [*a]}\n", "nest too deeply"),
        (HEAD + "      - name: a\n  - name: u\n", "--table: t, u"),
    ],
)
def test_a_malformed_contract_names_its_fault(lakelet, text, message):
    (lakelet.folder / "c.yaml").write_text(text)
    stderr = lakelet.run("check", "1.parquet", "--contract", "c.yaml", status=1).stderr
    assert message in stderr and "c.yaml" in stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_reads_a_contract_saved_on_windows(lakelet, encoding):
    text = HEAD + "      - name: other\n  - name: u\n    properties:\n      - name: café\n"
    (lakelet.folder / "c.yaml").write_text(text, encoding, newline="\r\n")
    assert not findings(lakelet, write(lakelet, "1.parquet", {"café": [1]}), "--table", "u")


def test_min_rows_needs_no_contract_and_no_match_fails(lakelet):
    write(lakelet, "1.parquet", {"a": [1, 2]})
    lakelet.run("check", "1.parquet", "--min-rows", "2")
    short = lakelet.run("check", "1.parquet", "--min-rows", "3", status=1).stdout
    assert "expected at least 3 rows, found 2 rows" in short
    assert "No file matches" in lakelet.run("check", "*.pq", "--min-rows", "0", status=1).stdout
    lakelet.run("check", "1.parquet", status=2)


def test_checks_a_csv_file_by_its_values(lakelet):
    columns = {
        "zip": {"logicalType": "string"} | options(pattern=r"^\d{5}$"),
        "qty": {"logicalType": "integer", "required": True} | options(minimum=1, format="i8"),
        "price": {"physicalType": "DECIMAL(6,2)"} | options(maximum=100),
        "day": {"logicalType": "date"} | options(format="dd/MM/yyyy", minimum="2024-04-01"),
    }
    write_contract(lakelet, columns, quality=[{"metric": "rowCount", "mustBeLessThan": 30_002}])
    sound = "zip,qty,price,day\n" + "10001,1,2.50,03/04/2024\n" * 30_000
    (lakelet.folder / "good.csv").write_text(sound)
    assert not findings(lakelet, "good.csv")
    assert check(lakelet, "good.csv", "--min-rows", "1", "--footer-only")[0]["verdict"] != "pass"

    (lakelet.folder / "bad.csv").write_text(sound + "2134,2.6,1.005,04/03/2024\n02134,,101,soon\n")
    assert {key: each["found"] for key, each in findings(lakelet, "bad.csv").items()} == {
        ("zip", "pattern"): "1 invalid value: '2134'",
        ("qty", "logicalType"): "1 value of another type: '2.6'",
        ("qty", "format"): "1 value of another type: '2.6'",
        ("qty", "required"): "1 null",
        ("price", "physicalType"): "1 value of another type: '1.005'",
        ("price", "maximum"): "1 value out of range: 101.0",
        ("day", "logicalType"): "1 value of another type: 'soon'",
        ("day", "minimum"): "1 value out of range: 04/03/2024",
        (None, "rowCount"): "30002 rows",
    }


def test_a_csv_file_is_read_as_people_write_it(lakelet):
    write_contract(lakelet, {"item": {}, "price": {"logicalType": "number"} | options(maximum=5)})
    (lakelet.folder / "a.csv").write_text("Sales\n\nitem;price\ntea;3.50\njam;12.05\n")
    assert findings(lakelet, "a.csv")["price", "maximum"]["found"].endswith("range: 12.05")


@pytest.mark.parametrize(("late", "count"), [("3.0", 0), ("2.6", 1), ("B12", 1)])
def test_one_odd_value_deep_in_a_csv_file_is_found(lakelet, late, count):
    write_contract(lakelet, {"a": {}, "n": {"logicalType": "integer"}})
    half = "x,1000\n" * 700_001
    (lakelet.folder / "a.csv").write_text(f"a,n\n{half}x,{late}\n{half}{half}")
    found = [each["found"] for each in findings(lakelet, "a.csv").values()]
    assert found == [f"1 value of another type: '{late}'"] * count


SPELLINGS = {
    "date": (
        "DATE",
        ["2024-05-06", " 2024/5/6 ", "2024.05.06", "0001-01-01"],
        ["12/05/24", "1-2-3", "epoch", "infinity", "2024-02-30", "0000-01-01", "2024-05-06 (BC)"],
    ),
    "timestamp": (
        "TIMESTAMP",
        ["2024-05-06 8:30", "2024-05-06T18:30Z", "2024.05.06 18:30:01.5+02:00"],
        ["epoch", "24-05-06 18:30", "2024-05-06 24:00:00", "2024-05-06 18:30:00.1234567"],
    ),
    "time": ("TIME", ["18:30", "18:30:01.25"], ["1:2", "24:00:00", "2024-05-06 18:30:00"]),
    "integer": ("BIGINT", ["0", "-12", "+5"], ["2.6", "007", "0x1F", "1_000", "+4915112345678"]),
    "number": ("DOUBLE", ["2.6", ".5", "3E-5", "1e3"], ["02.5", "12E3", "1_0.5", "0x1F"]),
    "boolean": ("BOOLEAN", ["true", "FALSE"], ["t", "yes", "1"]),
}


@pytest.mark.parametrize("kind", SPELLINGS)
def test_text_has_a_type_only_if_the_scanner_would_give_it(lakelet, kind):
    sql_type, good, bad = SPELLINGS[kind]
    names = [f"c{index}" for index in range(len(good + bad))]
    write_contract(lakelet, {name: {"logicalType": kind} for name in names})
    text = f"{','.join(names)}\n{','.join(good + bad)}\n"
    (lakelet.folder / "a.csv").write_text(text)
    scanned = lakelet.rows("DESCRIBE FROM read_csv('a.csv', header = true)")
    assert [row[0] for row in scanned if row[1].split()[0] == sql_type] == names[: len(good)]
    found = findings(lakelet, "a.csv", "--csv", "header=true")
    assert [column for column, _ in found] == names[len(good) :]

    # A word below makes every column text, so each value is judged by itself.
    (lakelet.folder / "a.csv").write_text(text + ",".join("x" * len(names)) + "\n")
    found = findings(lakelet, "a.csv", "--csv", "header=true")
    assert [each["found"][0] for each in found.values()] == ["1"] * len(good) + ["2"] * len(bad)


def test_a_date_format_takes_no_special_words(lakelet):
    write_contract(lakelet, {"d": {"logicalType": "date"} | options(format="dd/MM/yy")})
    (lakelet.folder / "a.csv").write_text("d\n12/05/24\nepoch\n")
    assert findings(lakelet, "a.csv")["d", "logicalType"]["found"].endswith("type: 'epoch'")


@pytest.mark.parametrize(
    ("nest", "value"),
    [(lambda leaf: leaf, 1), (pa.list_, [1]), (lambda leaf: pa.map_(pa.int8(), leaf), [(1, 1)])],
)
def test_durations_must_have_the_same_unit(lakelet, nest, value):
    for unit in ["s", "ms"]:
        write(lakelet, f"{unit}.parquet", {"x": pa.array([value], nest(pa.duration(unit)))})
    draft = lakelet.run("inspect", "s.parquet", "--contract").stdout
    (lakelet.folder / "c.yaml").write_text(draft)
    for against in [("--like", "s.parquet"), ("--contract", "c.yaml")]:
        other, same = check(lakelet, "*.parquet", *against)
        assert (other["verdict"], same["verdict"]) == ("fail", "pass")
        (finding,) = other["findings"]
        assert "duration[s]" in finding["expected"] and "duration[ms]" in finding["found"]


@pytest.mark.parametrize("threads", [1, 2])
def test_is_a_table_function(lakelet, threads):
    write_contract(lakelet, {"a": {"unique": True}})
    write(lakelet, "1.parquet", {"a": ["x", "y"]})
    write(lakelet, "2.parquet", {"a": ["x", "y", "y"]})
    sql = """SELECT path, verdict, findings[1].found
             FROM lakelet_check('*.parquet', contract := 'c.yaml', min_rows := 1)"""
    assert lakelet.rows(sql, "--threads", threads) == [
        ("1.parquet", "pass", None),
        ("2.parquet", "fail", "1 duplicate: 'y'"),
    ]
