"""`lakelet summarize`."""

import statistics

import pytest

from parquet_files import write

SALES = """shop,day,price,"it's ""n\"\""
b,2024-01-01,1.5,1
a,2024-01-03,2.5,2
a,2024-01-05,,2
a,2024-01-07,4.5,9
"""


@pytest.fixture
def summarize(lakelet, tmp_path):
    (tmp_path / "it's.csv").write_text(SALES)
    return lambda *options: lakelet.json("summarize", "it's.csv", *options)


def values(rows):
    return [tuple(row.values()) for row in rows]


def test_chosen_summaries_by_group(summarize):
    assert summarize("--values", "PRICE", "--by", "shop", "--summaries", "min,mean,max") == [
        {"value": "price", "shop": "a", "min": 2.5, "mean": 3.5, "max": 4.5},
        {"value": "price", "shop": "b", "min": 1.5, "mean": 1.5, "max": 1.5},
    ]


def test_all_summaries(summarize):
    prices = [1.5, 2.5, 4.5]
    expected = {
        "value": "price",
        "count": 4,
        "countUnique": 3,
        "countNull": 1,
        "min": 1.5,
        "max": 4.5,
        "mean": round(statistics.mean(prices), 3),
        "median": 2.5,
        "sum": 8.5,
        "skew": 0.935,
        "stdDev": round(statistics.stdev(prices), 3),
        "var": round(statistics.variance(prices), 3),
    }
    (row,) = summarize("--values", "price", "--decimals", 3)
    assert list(row.items()) == list(expected.items())


def test_every_column_gets_what_its_type_allows(summarize):
    assert values(summarize("--summaries", "countUnique,max,sum")) == [
        ("day", 4, "2024-01-07", None),
        ('it\'s "n"', 3, 9, 14),
        ("price", 3, 4.5, 8.5),
        ("shop", 2, None, None),
    ]
    assert values(summarize("--values", "shop", "--summaries", "sum")) == [("shop", None)]


def test_groups_alone_are_counted(summarize):
    assert summarize("--by", "shop") == [{"shop": "a", "count": 3}, {"shop": "b", "count": 1}]


def test_a_pipe_is_read_whole(lakelet):
    rows = lakelet.json("summarize", "-", "--values", "price", "--summaries", "sum", stdin=SALES)
    assert values(rows) == [("price", 8.5)]


def test_columns_may_have_the_names_of_the_output(lakelet, tmp_path):
    (tmp_path / "t.jsonl").write_text('{"value": "x", "min": 2}\n{"value": "x", "min": 1}\n')
    rows = lakelet.json("summarize", "t.jsonl", "--by", "value", "--summaries", "min")
    assert values(rows) == [("min", "x", 1)]


def test_large_integers_stay_exact_beside_doubles(lakelet):
    lakelet.run("sql", "COPY (SELECT 9007199254740993 AS id, 0.5::DOUBLE AS x) TO 't.parquet'")
    rows = lakelet.json("summarize", "t.parquet", "--summaries", "max,sum")
    assert values(rows) == [("id", 2**53 + 1, 2**53 + 1), ("x", 0.5, 0.5)]


@pytest.mark.usefixtures("summarize")
def test_mistakes_are_explained(lakelet):
    message = lakelet.run("summarize", "it's.csv", "--by", "shoop", status=1).stderr
    assert 'no column "shoop". The columns are "shop", "day"' in message
    assert "|mean|" in lakelet.run("summarize", "x", "--summaries", "avg", status=2).stderr
    assert "absent.csv" in lakelet.run("summarize", "absent.csv", status=1).stderr


@pytest.mark.parametrize("odd", ["NaN", "inf", "-inf"])
def test_what_is_not_finite_spoils_only_its_own_group(lakelet, tmp_path, odd):
    (tmp_path / "t.csv").write_text(f"g,x\na,1\na,{odd}\na,3\nb,1\nb,2\nb,3\n")
    options = ["--by", "g", "--summaries", "count,skew,stdDev,var", "--format", "csv"]
    lines = lakelet.run("summarize", "t.csv", *options).stdout.splitlines()
    assert lines[1:] == ["x,a,3,nan,nan,nan", "x,b,3,0.0,1.0,1.0"]


def test_files_are_named_as_for_inspect(lakelet, tmp_path):
    write(lakelet, "in/a[1].pq", {"x": [1]})
    write(lakelet, "in/deep/b.parquet", {"x": [2]})
    write(lakelet, "in/_temporary/c.parquet", {"x": [4]})
    for name, total in [("in", 3), ("in/a[1].pq", 1), ("in/d*", 2)]:
        assert values(lakelet.json("summarize", name, "--summaries", "sum")) == [("x", total)]

    (tmp_path / "in/t.csv").write_text("x\n1\n")
    (tmp_path / "empty.pq").touch()
    for name, fault in [("in", "different kinds"), ("empty.pq", "empty"), ("*.csv", "No file")]:
        message = lakelet.run("summarize", name, status=1).stderr
        assert fault in message and "LINE" not in message


@pytest.mark.parametrize(
    ("usual", "late", "summaries", "expected"),
    [
        ("1000", "B12", "min,max", (None, None)),
        ("1000", "B12", "countUnique,mean", (2, None)),
        ("1000", "2.5", "min,max", (2.5, 1000)),
        ("", "7", "min,mean", (7, 7)),
    ],
)
def test_a_late_value_changes_the_type(lakelet, tmp_path, usual, late, summaries, expected):
    part = f"xyz,{usual}\n" * 700_001
    (tmp_path / "t.csv").write_text(f"a,n\n{part}x,{late}\n{part}{part}")
    rows = lakelet.json("summarize", "t.csv", "--values", "n", "--summaries", summaries)
    assert values(rows) == [("n", *expected)]
