"""Rules about values, and what settles each: the footer, or the data in doubt."""

import datetime as dt
import math
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from parquet_files import check, findings, options, quality, write, write_contract


def outcome(lakelet, values, column, *flags, **writing):
    """Of the last rule on one column."""
    write_contract(lakelet, {"x": column})
    path = write(lakelet, "1.parquet", {"x": values}, **writing)
    finding = list(findings(lakelet, path, "--all-rules", *flags).values())[-1]
    return finding["outcome"], finding["evidence"]


def valid(*values):
    return quality("invalidValues", mustBe=0, arguments={"validValues": values})


REQUIRED = {"required": True}
UNSIGNED = pa.array([1, 4_000_000_000], pa.uint32())
INSTANT = pa.array([1], pa.timestamp("ns", "Europe/Paris"))


@pytest.mark.parametrize(
    ("values", "column", "expected", "evidence"),
    [
        ([1, None], REQUIRED, "fail", "footer"),
        ([None, None], REQUIRED, "fail", "footer"),
        ([None, None], options(minimum=1), "pass", "footer"),
        ([0, 5], options(minimum=0), "pass", "footer"),
        ([0, 5], options(exclusiveMinimum=0), "fail", "footer"),
        ([0, 5], options(maximum=4.5), "fail", "footer"),
        ([2**53 + 1], options(maximum=2**53), "fail", "footer"),
        (UNSIGNED, options(maximum=3_000_000_000), "fail", "footer"),
        (UNSIGNED, options(minimum=-1), "pass", "footer"),
        ([Decimal("-1.50")], options(minimum=-1.499), "fail", "footer"),
        ([dt.date(2024, 1, 1)], options(minimum="2024-01-01"), "pass", "footer"),
        ([dt.time(9)], options(maximum="08:59:59"), "fail", "footer"),
        (INSTANT, options(maximum="1970-01-01T01:00:00+01:00"), "fail", "footer"),
        (INSTANT, options(maximum="9999-12-31"), "pass", "footer"),
        ([1.0, 9.0], options(maximum=5), "fail", "footer"),
        ([1.0, 3.0], options(maximum=5), "pass", "data"),
        ([1.0, math.nan, 3.0], options(maximum=5), "fail", "data"),
        ([1.0, math.nan, 3.0], options(minimum=0), "fail", "data"),
        (pa.array([0.1], pa.float32()), options(maximum=0.1), "pass", "data"),
        (pa.array([0.1]).cast(pa.float16()), options(minimum=0.1), "pass", "data"),
        (pa.array([0.0999]).cast(pa.float16()), options(minimum=0.1), "fail", "footer"),
        ([0.3, 0.7], options(multipleOf=0.1), "pass", "data"),
        ([0, 7, 10], options(multipleOf=5), "fail", "data"),
        (["é", "ü"], options(maxLength=1), "pass", "data"),
        (["a", "bcd", "e"], {"physicalType": "VARCHAR(2)"}, "fail", "data"),
        (["abc", "b"], options(maxLength=2), "fail", "footer"),
        (["a'1", "b"], options(pattern="^[a-z]('1)?$"), "pass", "data"),
        (["a@b.org", "nobody"], options(format="email"), "fail", "data"),
        ([1, 2, 3], valid(1, 2, 3), "pass", "footer"),
        ([1, 2, 3], valid(1, 3), "fail", "data"),
        (["kg", None], valid("kg"), "pass", "footer"),
        (["a", "N/A", "A"], quality("missingValues", missingValues=["N/A"]), "fail", "data"),
        ([1, None], quality("nullValues", mustBeLessThan=50, unit="percent"), "fail", "footer"),
        ([1, None], quality("nullValues", mustBeBetween=[0, 1]), "pass", "footer"),
        ([1, 2, 1], {"unique": True}, "fail", "footer"),
        ([1, 9, None, None], {"unique": True}, "pass", "data"),
        ([[1, 2], [3, 3]], options(uniqueItems=True), "fail", "data"),
        ([[1], [], None], options(minItems=1), "fail", "data"),
        ([[1], [], None], {"items": REQUIRED}, "pass", "footer"),
        ([[1, None]], {"items": REQUIRED}, "fail", "footer"),
        ([[1], [-1]], {"items": options(minimum=0)}, "fail", "footer"),
        ([{"a": 1}, None], {"properties": [{"name": "a"} | REQUIRED]}, "pass", "footer"),
        ([{"a": None}], {"properties": [{"name": "a"} | REQUIRED]}, "fail", "footer"),
    ],
)
def test_the_footer_and_the_data_agree(lakelet, values, column, expected, evidence):
    assert outcome(lakelet, values, column) == (expected, evidence)
    assert outcome(lakelet, values, column, write_statistics=False)[0] == expected


def test_missing_statistics_prove_nothing(lakelet):
    bare = {"write_statistics": False}
    assert outcome(lakelet, [1, 2], options(minimum=0), **bare) == ("pass", "data")
    undecided = outcome(lakelet, [1, 2], options(minimum=0), "--footer-only", **bare)
    assert undecided == ("undecided", None)


def test_an_inexact_bound_proves_no_failure(lakelet, corpus):
    write_contract(lakelet, {"utf8_full_truncation": options(minLength=3)})
    path = corpus / "parquet/data/binary_truncated_min_max.parquet"
    assert not findings(lakelet, path, "--allow-extra")


def test_a_count_of_nans_settles_a_float(lakelet):
    write_contract(lakelet, {"x": options(maximum=5)})
    lakelet.run("sql", "COPY (SELECT 1::DOUBLE AS x) TO '1.parquet'")
    lakelet.run("sql", "COPY (SELECT unnest([1, 'nan'::DOUBLE]) AS x) TO '2.parquet'")
    files = check(lakelet, "*.parquet", "--contract", "c.yaml", "--footer-only")
    assert [file["verdict"] for file in files] == ["pass", "fail"]


@pytest.mark.parametrize("others", ["i % 5", "i / 7"])
def test_written_footers_count_every_nan(lakelet, others):
    write_contract(lakelet, {"x": options(maximum=1e9)})
    x = f"CASE i % 10 WHEN 0 THEN 'nan'::DOUBLE WHEN 1 THEN NULL ELSE {others} END AS x"
    lakelet.run("sql", f"COPY (SELECT {x} FROM range(50000) t(i)) TO 'a.parquet'")
    done = lakelet.run("check", "a.parquet", "--contract", "c.yaml", "--footer-only", status=1)
    assert "found at least 5000 values" in done.stdout


def test_int96_reaches_the_year_9999(lakelet):
    far, old = [dt.datetime(9999, 12, 31)], {"use_deprecated_int96_timestamps": True}
    assert outcome(lakelet, far, options(maximum="9999-12-31"), **old) == ("pass", "data")
    assert outcome(lakelet, far, options(maximum="9999-12-30"), **old) == ("fail", "data")


def test_reads_only_the_columns_and_row_groups_in_doubt(lakelet):
    values = [1, 1, 1, 2, 4, 5, 1, 1, 1, 2, 3, 5, 1, 1, 1]
    columns = {"x": values, "file_row_number": values}
    path = write(lakelet, "[1].parquet", columns, row_group_size=3)
    footer, content = pq.read_metadata(path), bytearray(path.read_bytes())
    for group, column in [(0, 0), (2, 0), (4, 0), *((group, 1) for group in range(5))]:
        chunk = footer.row_group(group).column(column)
        start, size = chunk.dictionary_page_offset, chunk.total_compressed_size
        content[start : start + size] = b"\xff" * size
    path.write_bytes(content)
    write_contract(lakelet, {"x": valid(1, 2, 3, 5), "file_row_number": REQUIRED})
    assert findings(lakelet, path)["x", "invalidValues"]["found"] == "1 invalid value: 4"
    write_contract(lakelet, {"x": {}, "file_row_number": valid(1, 2, 3, 5)})
    (file,) = check(lakelet, path, "--contract", "c.yaml")
    assert file["verdict"] == "error" and "[1].parquet" in file["error"]


def test_keys_span_columns_and_row_groups(lakelet):
    key = {"primaryKey": True}
    repeats = {"metric": "duplicateValues", "mustBe": 1, "arguments": {"properties": ["a"]}}
    write_contract(lakelet, {"a": key, "A": key}, quality=[repeats])
    path = write(lakelet, "1.parquet", {"a": [1, 2, 1], "A": [1, 1, 2]}, row_group_size=1)
    assert not findings(lakelet, path)
    path = write(lakelet, "2.parquet", {"a": [1, 2, 1], "A": [1, None, 1]}, row_group_size=1)
    assert findings(lakelet, path).keys() == {("a, A", "primaryKey"), ("A", "primaryKey")}


def test_random_files_get_the_verdicts_of_a_plain_loop(lakelet):
    def present(values):
        return [value for value in values if value is not None]

    rules = {
        "required": (REQUIRED, lambda values: None not in values),
        "minimum": (options(minimum=1), lambda values: all(v >= 1 for v in present(values))),
        "below": (options(exclusiveMaximum=5), lambda values: all(v < 5 for v in present(values))),
        "valid": (valid(1, 2, 4), lambda values: set(values) <= {None, 1, 2, 4}),
        "even": (options(multipleOf=2), lambda values: all(v % 2 == 0 for v in present(values))),
        "unique": ({"unique": True}, lambda v: len(set(present(v))) == len(present(v))),
        "missing": (
            quality("missingValues", missingValues=[3], mustBeBetween=[1, 2]),
            lambda values: 1 <= values.count(None) + values.count(3) <= 2,
        ),
    }
    contract = {name: rule for name, (rule, _) in rules.items()}
    contract["list"] = {"items": {"properties": [{"name": n} | r for n, r in contract.items()]}}
    write_contract(lakelet, contract)
    rng, expected = random.Random(7), []
    for number in range(60):
        kind = rng.choice([pa.int8(), pa.uint64(), pa.float64(), pa.decimal128(4, 1)])
        pool = rng.sample([None, *range(7)], rng.randint(1, 4))
        rows = rng.randint(1, 7)
        values = {name: rng.choices(pool, k=rows) for name in rules}
        table = pa.table({name: pa.array(each, kind) for name, each in values.items()})
        lists = [rng.choice([[row], [None, row]]) for row in table.to_pylist()]
        table = table.append_column("list", pa.array(lists, pa.list_(pa.struct(table.schema))))
        writing = {"row_group_size": rng.randint(1, 4), "write_statistics": rng.random() < 0.7}
        write(lakelet, f"{number:02}.parquet", table, **writing)
        failed = {name for name, (_, holds) in rules.items() if not holds(values[name])}
        expected.append(failed | {f"list[].{name}" for name in failed})
    files = check(lakelet, "*.parquet", "--contract", "c.yaml")
    assert [{each["column"] for each in file["findings"]} for file in files] == expected
