"""Aggregation inside the scan gives the ordinary plan's answers."""

import csv
import json
import random

import pytest

ORDINARY = "SET disabled_optimizers = 'extension';"

KEYS = [
    "few",
    "many",
    "code",
    "day",
    "price",
    "flag",
    "upper(few)",
    "year(day)",
    "code % 3",
    "part",
]
NUMBERS = [
    "code",
    "huge",
    "price",
    "mixed",
    "ratio",
    "sparse",
    "price * code",
    "code::DECIMAL(9,2)",
    "part",
]
FILTERS = [
    "price > 0",
    "few LIKE 'k%'",
    "code % 7 = 1 AND flag",
    "sparse IS NULL",
    "code < -1000",
    "part = 1",
]
VALUES = {
    "few": lambda r: r.choice(["", "k1", "K1", "a,b", 'q"q', "two\nlines", "long" * 12, "é"]),
    "many": lambda r: f"customer_{r.randrange(5000):06}",
    "code": lambda r: r.randrange(-50, 50),
    "huge": lambda r: r.choice([-1, 1, 1]) * r.randrange(2**63),
    "price": lambda r: f"{r.uniform(-99, 99):.2f}",
    "mixed": lambda r: r.choice(["1", "1.0", "-0.0", " 2.5", "1e3", "0.125", "-77.5"]),
    "ratio": lambda r: r.random(),
    "sparse": lambda r: r.randrange(9) if r.random() < 0.05 else "",
    "day": lambda r: f"20{r.randrange(20, 24)}-0{r.randrange(1, 9)}-15",
    "flag": lambda r: r.choice(["true", "false", ""]),
}


def write_files(folder, r):
    for part in range(r.randint(1, 3)):
        names = r.sample(list(VALUES), len(VALUES))
        (folder / f"part={part}").mkdir()
        with (folder / f"part={part}/a.csv").open("w", newline="") as file:
            writer = csv.writer(
                file,
                delimiter=r.choice(",;\t|"),
                lineterminator=r.choice(["\n", "\r\n"]),
                quoting=r.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
            )
            writer.writerow(names)
            writer.writerows(
                [VALUES[name](r) for name in names] for _ in range(r.choice([300, 6000]))
            )


def random_query(r):
    keys = r.sample(KEYS, r.choice([0, 1, 1, 2, 3]))
    calls = ["count(*)", f"count({r.choice(list(VALUES))})", f"{r.choice(['min', 'max'])}(day)"]
    calls += [f"{r.choice(['min', 'max', 'sum', 'avg'])}({r.choice(NUMBERS)})" for _ in range(6)]
    columns = [f"{each} AS c{i}" for i, each in enumerate(keys + r.sample(calls, r.randint(1, 6)))]
    where = f"WHERE {r.choice(FILTERS)}" if r.random() < 0.5 else ""
    order = "ORDER BY " + ", ".join(f"c{i}" for i in range(len(keys))) if keys else ""
    source = f"read_csv('*/a.csv', buffer_size={r.choice([5000, 200000])})"
    return f"SELECT {', '.join(columns)} FROM {source} {where} GROUP BY ALL {order}"


def results(lakelet, script, *options):
    text = lakelet.run("sql", "--format", "jsonl", *options, stdin=script).stdout
    return [json.loads(line) for line in text.splitlines()]


def is_aggregated_in_the_scan(lakelet, sql):
    return "aggregate_csv" in lakelet.run("sql", f"EXPLAIN {sql}").stdout.lower()


@pytest.mark.parametrize("seed", range(8))
def test_random_queries(lakelet, tmp_path, seed):
    r = random.Random(seed)
    write_files(tmp_path, r)
    queries = [random_query(r) for _ in range(15)]
    script = "".join(f"SELECT $${query}$$ AS query; {query};" for query in queries)
    assert is_aggregated_in_the_scan(lakelet, queries[0])
    ours = results(lakelet, script, "--threads", r.randint(1, 4))
    query = None
    for row, expected in zip(ours, results(lakelet, ORDINARY + script), strict=True):
        query = row.get("query", query)
        for name, value in expected.items():
            close = pytest.approx(value, rel=1e-9, abs=1e-7) if isinstance(value, float) else value
            assert row[name] == close, query


@pytest.mark.parametrize("distinct", [40_000, 1_000_000])
def test_more_groups_than_the_scan_may_hold(lakelet, distinct):
    rows = f"SELECT 'k' || range % {distinct} AS k, range % 7 AS j, range AS v FROM range(1000000)"
    lakelet.run("sql", f"COPY ({rows}) TO 'a.csv'")
    groups = "SELECT k, j, count(*), sum(v), max(v) FROM {} GROUP BY ALL"
    digest = f"SELECT count(*), sum(hash(g)) FROM ({groups}) g"
    ours = lakelet.rows(digest.format("'a.csv'"), "--memory-limit", "200MB", "--threads", 2)
    assert ours == lakelet.rows(digest.format(f"({rows})"))


def test_sums_of_short_decimals_are_exact(lakelet, tmp_path):
    (tmp_path / "a.csv").write_text("v\n" + "0.1\n" * 1_000_000)
    assert lakelet.rows("SELECT sum(v), avg(v) FROM 'a.csv'") == [(100_000.0, 0.1)]


def test_nan_is_the_greatest_value(lakelet, tmp_path):
    (tmp_path / "a.csv").write_text("k,v\na,1.5\na,NaN\na,-inf\nb,NaN\nc,\n")
    sql = "SELECT concat_ws(' ', k, min(v), max(v), sum(v), count(v)) FROM 'a.csv'"
    sql += " GROUP BY k ORDER BY k"
    assert lakelet.rows(sql) == lakelet.rows(ORDINARY + sql)
    assert lakelet.rows(sql)[0][0].startswith("a -inf nan")


@pytest.mark.parametrize(
    ("select", "applies"),
    [
        (
            "k, min(v), round(mean(v), 1) FROM 'a.csv' WHERE v > 0 GROUP BY k HAVING count(*) > 0",
            True,
        ),
        ("sum(w) FROM (SELECT v + 1 AS w FROM 'a.csv')", True),
        ("median(v) FROM 'a.csv'", False),
        ("count(DISTINCT v), sum(DISTINCT v), count(k) FROM 'a.csv'", None),
        ("sum(v) FILTER (k = 'a') FROM 'a.csv'", False),
        ("sum(v) FROM 'a.csv' WHERE random() < 2", False),
        ("k, sum(v) FROM 'a.csv' GROUP BY ROLLUP (k)", None),
    ],
)
def test_which_plans_the_rule_takes(lakelet, tmp_path, select, applies):
    (tmp_path / "a.csv").write_text("k,v\na,1\na,2\nb,4\n")
    sql = f"SELECT {select} ORDER BY ALL"
    assert applies is None or is_aggregated_in_the_scan(lakelet, sql) == applies
    assert lakelet.rows(sql) == lakelet.rows(ORDINARY + sql)
