"""`lakelet sql --chart`."""

from xml.etree import ElementTree

import pytest

SVG = "{http://www.w3.org/2000/svg}"


def texts(lakelet, sql, kind):
    picture = ElementTree.fromstring(lakelet.run("sql", sql, "--chart", kind, "--svg").stdout)
    return [each.text for each in picture.iter(f"{SVG}text")]


def test_a_line(lakelet):
    sql = "SELECT range AS x, range * 10 AS y FROM range(3) ORDER BY x DESC"
    lines = lakelet.run(
        "sql", sql, "--chart", "line", "--width", 16, "--height", 3
    ).stdout.splitlines()
    assert lines[0] == "y by x"
    assert [line[:4] for line in lines[2:6]] == ["20 ┤", "10 ┤", " 0 ┤", "   └"]
    # The line rises from the left to the right.
    assert [len(line) for line in lines[2:5]] == sorted(
        (len(line) for line in lines[2:5]), reverse=True
    )
    assert lines[4][4] != " " and lines[6].split() == ["0", "1", "2"]


def test_bars_go_either_way_and_line_up(lakelet):
    sql = "FROM (VALUES ('語', 2), ('a\nb', -1), ('c', NULL)) t(k, v)"
    done = lakelet.run("sql", sql, "--chart", "bar", "--width", 6)
    assert done.stdout == "v by k\n\n  語   │████ 2\na\\nb ██│ -1\n"
    assert "leaves out 1 row" in done.stderr


def test_a_histogram_counts_each_value_once(lakelet):
    lines = lakelet.run(
        "sql", "SELECT range / 10 AS x FROM range(4)", "--chart", "histogram", "--bins", 3
    ).stdout
    assert [(line.split("┤")[0], line[-1]) for line in lines.splitlines()[2:]] == [
        ("  [0, 0.1) ", "1"),
        ("[0.1, 0.2) ", "1"),
        ("[0.2, 0.3] ", "2"),
    ]


@pytest.mark.parametrize(
    ("x", "labels"),
    [
        ("1990 + range * 3", {"1990", "2000", "2020"}),
        ("range * 1e6", {"2,000,000"}),
        ("range / 100", {"0.00", "0.10"}),
        ("DATE '1960-06-01' + range::INT * 2000", {"1970", "2010"}),
        ("DATE '2024-01-15' + range::INT * 20", {"2024-02", "2024-07"}),
        ("TIMESTAMP '2024-01-01 20:00' + to_hours(range * 2)", {"2024-01-02", "06:00"}),
    ],
)
def test_ticks_are_round(lakelet, x, labels):
    assert labels <= set(texts(lakelet, f"SELECT {x} AS x, range AS y FROM range(11)", "line"))


@pytest.mark.parametrize(
    "values", ["0", "7, 7", "-1.7e308, 1.7e308", "1e-320, 2e-320", "1e15, 1e15 + 0.125"]
)
@pytest.mark.parametrize("kind", ["line", "dot", "bar", "histogram"])
def test_any_finite_values_can_be_drawn(lakelet, kind, values):
    columns = "v" if kind == "histogram" else "v AS x, v"
    sql = f"SELECT {columns} FROM unnest([{values}]::DOUBLE[]) t(v)"
    for picture in ([], ["--svg"]):
        drawn = lakelet.run("sql", sql, "--chart", kind, *picture).stdout
        assert "v" in drawn and "nan" not in drawn and "inf" not in drawn


def test_labels_stay_text(lakelet):
    sql = """SELECT 1 AS "<x>", 2 AS "y&", '</text>' || chr(27) || chr(65535) AS panel"""
    assert {"y& by <x>", "</text>\\u001b\ufffd"} <= set(texts(lakelet, sql, "dot"))
    assert "\x1b" not in lakelet.run("sql", sql, "--chart", "dot").stdout


def test_a_long_line_makes_a_small_picture(lakelet):
    sql = "SELECT range AS x, hash(range) % 100 AS y FROM range(500000)"
    assert len(lakelet.run("sql", sql, "--chart", "line", "--svg").stdout) < 50_000


def test_mistakes(lakelet):
    assert "x and y" in lakelet.error("SELECT 1 AS a", "--chart", "line")
    assert "not a number" in lakelet.run("sql", "SELECT 1, 'a'", "--chart", "bar", status=2).stderr
    assert "10,000 rows at most" in lakelet.error("SELECT 1, 1 FROM range(10001)", "--chart", "bar")
    assert "need --chart" in lakelet.run("sql", "SELECT 1", "--svg", status=2).stderr
