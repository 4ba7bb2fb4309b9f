"""Queries over Parquet files give right answers by default, however the files drift."""

import datetime as dt
import math
from decimal import Decimal

import pyarrow as pa
import pytest

from parquet_files import write


def as_text(lakelet):
    return [text for (text,) in lakelet.rows("SELECT x::VARCHAR FROM '*.parquet' ORDER BY 1")]


def write_both_orders(lakelet, one, other):
    for first, second in [(one, other), (other, one)]:
        write(lakelet, "a.parquet", {"x": first})
        write(lakelet, "b.parquet", {"x": second})
        yield


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ([1], [2.6], ["1.0", "2.6"]),
        (pa.array([16_777_217], pa.int32()), pa.array([2.5], pa.float32()), ["16777217.0", "2.5"]),
        (pa.array([-1], pa.int64()), pa.array([2**64 - 1], pa.uint64()), ["-1", str(2**64 - 1)]),
        ([Decimal("100.1")], [Decimal("2.345")], ["100.100", "2.345"]),
        ([7], [Decimal("2.5")], ["2.5", "7.0"]),
        ([None], ["a"], ["a", None]),
        (pa.array([1], pa.duration("s")), pa.array([2], pa.duration("s")), ["1", "2"]),
        ([[1]], [[2.6]], ["[1.0]", "[2.6]"]),
        ([{"a": 1}], [{"a": 2.6, "b": 3}], ["{'a': 1.0, 'b': NULL}", "{'a': 2.6, 'b': 3}"]),
        (
            [dt.date(1970, 1, 2)],
            pa.array([1], pa.timestamp("ns")),
            ["1970-01-01 00:00:00.000000001", "1970-01-02 00:00:00"],
        ),
    ],
)
def test_types_widen_without_loss(lakelet, one, other, expected):
    for _ in write_both_orders(lakelet, one, other):
        assert as_text(lakelet) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([2**53 + 1], [2.6]),
        ([[2**53 + 1]], [[2.6]]),
        ([Decimal("12345678901234567.89")], [2.6]),
        ([Decimal(10**37)], [Decimal("0.001")]),
        ([1], ["1"]),
        ([True], [2]),
        ([{"a": 1}], [1]),
        (pa.array([1], pa.timestamp("us")), pa.array([1], pa.timestamp("us", "UTC"))),
        (pa.array([1], pa.duration("s")), pa.array([1000], pa.duration("ms"))),
        ([[dt.timedelta(1)]], pa.array([[1]], pa.large_list(pa.duration("ns")))),
    ],
)
def test_what_cannot_widen_names_the_file_and_column(lakelet, one, other):
    for _ in write_both_orders(lakelet, one, other):
        message = lakelet.error("FROM '*.parquet'").replace('"', "'")
        assert "column 'x" in message and ("'a.parquet'" in message or "'b.parquet'" in message)


def test_union_by_name_converts_regardless(lakelet):
    write(lakelet, "a.parquet", {"x": [1]})
    write(lakelet, "b.parquet", {"x": ["b"]})
    assert lakelet.rows("FROM read_parquet('*.parquet', union_by_name = true)") == [("1",), ("b",)]


def test_columns_match_by_name(lakelet):
    write(lakelet, "day=1/a.parquet", {"x": [1], "y": [2]})
    write(lakelet, "day=2/b.parquet", {"y": [4], "z": [5], "x": [3.5]})
    write(lakelet, "day=3/c.parquet", {"x": [6]})
    assert lakelet.rows("SELECT day, x, y, z FROM '*/*.parquet' WHERE x <> 1") == [
        (2, 3.5, 4, 5),
        (3, 6, None, None),
    ]


def test_a_half_written_file_is_named_unless_its_partition_is_left_out(lakelet):
    sound = write(lakelet, "day=1/a.parquet", {"x": [1]}).read_bytes()
    write(lakelet, "day=2/b.parquet", {"x": [2]}).write_bytes(sound[:-20])
    assert "b.parquet" in lakelet.error("SELECT sum(x) FROM '*/*.parquet'")
    assert lakelet.rows("SELECT x FROM '*/*.parquet' WHERE day = 1") == [(1,)]


def test_nan_is_found_outside_the_bounds(lakelet):
    write(lakelet, "a.parquet", {"x": [1.0, math.nan, 3.0]})
    assert lakelet.rows("SELECT count(*) FROM 'a.parquet' WHERE x > 5") == [(1,)]
    assert lakelet.rows("SELECT isnan(max(x)) FROM 'a.parquet'") == [(True,)]


def test_the_least_text_is_whole(lakelet):
    write(lakelet, "a.parquet", {"x": ["warehouse-north"]})
    assert lakelet.rows("SELECT min(x) FROM 'a.parquet'") == [("warehouse-north",)]


def test_a_file_replaced_in_place_is_read_anew(lakelet):
    script = """COPY (SELECT 1 AS aa) TO 'a.parquet' (USE_TMP_FILE false); FROM 'a.parquet';
                COPY (SELECT 2 AS bb) TO 'a.parquet' (USE_TMP_FILE false); FROM 'a.parquet'"""
    assert lakelet.run("sql", script, "--format", "csv").stdout.split() == ["aa", "1", "bb", "2"]
