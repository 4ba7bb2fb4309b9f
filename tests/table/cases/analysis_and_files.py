"""Statistics, whole tables, loading and writing."""

import statistics
from datetime import datetime

from cases.tables import BIG, MAY, N, added, case, rows
from script import Fails, Table
from script import Options as O  # noqa: N817

# Analysis
case(
    ("summarize", O(values=["name", "age"], decimals=3)),
    gives={
        "value": ["age", "name"],
        "count": [5, 5],
        "countUnique": [3, 4],
        "countNull": [1, 1],
        "min": [10, N],
        "max": [30, N],
        "mean": [17.5, N],
        "median": [15, N],
        "sum": [70, N],
        "skew": [0.855, N],
        "stdDev": [9.574, N],
        "var": [91.667, N],
    },
    empty=None,
)
case(
    ("summarize", O(values="age", summaries=["count", "max"])),
    gives={"value": ["age"], "count": [5], "max": [30]},
    empty={"value": ["age"], "count": [0], "max": [N]},
    name="whole",
)
case(
    (
        "summarize",
        O(values=["age", "team"], categories="team", summaries={"top": "max"}, noColumnValue=True),
    ),
    gives={"team": ["a", "b"], "top": [20, 30]},
    name="named",
)
case(
    ("summarize", O(categories="age")),
    gives={"age": [10, 20, 30, N], "count": [2, 1, 1, 1]},
    name="count",
)
case(
    ("summarize", O(values="day", summaries=["min", "median", "sum"])),
    gives={"value": ["day"], "min": [MAY[0]], "median": [MAY[1]], "sum": [N]},
    empty=None,
    data="days",
    name="dates",
)
case(
    ("summarize", O(values=["day", "x"])),
    gives=Fails("type", "Dates and numbers.*toMs"),
    data="days",
    name="mixed",
)
case(
    ("summarize", O(values=["day", "x"], summaries="min", toMs=True)),
    ("getValues", "min"),
    gives=[1714521600000, -2.25],
    empty=[N, N],
    data="days",
    name="ms",
)
case(
    ("summarize", O(values=["n", "x"], summaries="max")),
    ("getTypes",),
    gives={"value": "VARCHAR", "max": "DOUBLE"},
    empty="same",
    data="days",
    name="doubles",
)
case(
    ("summarize", O(values=["id", "x"], summaries="sum")),
    ("getValues", "sum"),
    gives=[BIG + 1, 2.5],
    empty=[N, N],
    data="large",
    name="exact",
)
case(
    ("summarize", O(categories="team", outputTable="out")),
    ("db.getTable", "t"),
    gives=added(),
    name="output",
)
case(("ranks", "age", "c"), gives=added(c=[4, 1, 3, 5, 1]))
case(
    ("ranks", "age", "c", O(order="desc", categories="team", noGaps=True)),
    gives=added(c=[1, 2, 1, 2, 2]),
    name="by",
)
case(("quantiles", "age", 2, "c"), gives=added(c=[2, 1, 2, N, 1]))
case(("bins", "age", 15, "c"), gives=added(c=["[25-39]", "[10-24]", "[10-24]", N, "[10-24]"]))
case(
    ("bins", "x", 0.5, "c", O(startValue=-3)),
    gives=added(c=["[1.5-1.9]", "[1-1.4]", N, "[-2.5--2.1]"]),
    data="days",
    name="start",
)
case(
    ("bins", "age", 5, "c", O(startValue=11)),
    gives=Fails("data", "10 is below startValue"),
    name="late",
)
case(("accumulate", "age", "c", O(categories="team")), gives=added(c=[30, 10, 30, 30, 40]))
case(("rolling", "age", "c", "mean", 1, 0), gives=added(c=[N, 20, 15, N, N]))
case(
    ("proportionsHorizontal", ["x", "n"], O(decimals=2)),
    gives=added(xPerc=[0.27, 0.52, N, 9], nPerc=[0.73, 0.48, N, -8]),
    data="days",
)
case(
    ("proportionsVertical", "age", "c", O(categories="team")),
    gives=added(c=[1, 0.25, 0.5, N, 0.25]),
)
case(("zScore", "age", "c", O(decimals=2)), gives=added(c=[1.51, -0.9, 0.3, N, -0.9]))
case(("normalize", "age", "c", O(categories="team")), gives=added(c=[N, 0, 1, N, 0]))
case(
    ("updateColumn", "age", "if(age = 30, 300, age)"),
    ("outliersIQR", "age", "c"),
    ("getValues", "c"),
    gives=[True] + [False] * 4,
    empty=[],
    name="outliers",
)
XS, NS = [1.5, 1.1, -2.25], [4, 1, 2]
case(
    ("correlations",),
    gives={"x": ["x"], "y": ["n"], "corr": [statistics.correlation(XS, NS)]},
    empty={"x": ["x"], "y": ["n"], "corr": [N]},
    data="days",
)
LINE = statistics.linear_regression(NS, XS)
case(
    ("linearRegressions", O(x="n")),
    gives={
        "x": ["n"],
        "y": ["x"],
        "slope": [LINE.slope],
        "yIntercept": [LINE.intercept],
        "r2": [statistics.correlation(XS, NS) ** 2],
    },
    empty=None,
    data="days",
)
case(
    ("correlations", O(categories="g")),
    ("getValues", "g"),
    gives=["a", "b"],
    empty=[],
    data="gaps",
    name="by",
)

# Tables
case(
    ("cloneTable", O(conditions="team = 'a'", columns="age", offset=1, nbRows=1)),
    gives={"age": [20]},
)
case(("cloneTable", "copy"), ("skip", 4), ("db.getTable", "t"), gives=added(), name="clone")
case(
    ("renameTable", "u"),
    ("db.getTableNames",),
    gives=["more", "teams", "towns", "u"],
    empty="same",
    name="renamed",
)
case(("renameTable", "u"), ("getTableName",), gives="u", empty="same")
case(
    ("removeTable",),
    ("getData",),
    gives=Fails("name", 'table "t". The tables are "more"'),
    name="removed",
)
case(("db.removeTables", [Table("more"), "t"]), ("db.hasTable", "t"), gives=False, empty="same")
case(("db.selectTables", "teams"), ("db.logTableNames",), gives="Tables: teams\n", empty="same")
QUERY = O(returnDataFrom="query")
case(
    ("skip", 3),
    ("db.customQuery", "SELECT count(age) AS n FROM T", QUERY),
    gives=[{"n": 1}],
    empty=[{"n": 0}],
)
case(
    ("skip", 3),
    ("db.customQuery", "UPDATE t SET age = 1"),
    ("getValues", "age"),
    gives=[1, 1],
    empty=[],
    name="updated",
)
case(
    ("cloneTable", "u"),
    ("db.customQuery", "DELETE FROM t"),
    ("getNbRows",),
    gives=5,
    empty=0,
    name="unshared",
)
case(
    ("skip", 4),
    ("db.customQuery", "CREATE TABLE u AS SELECT name FROM t"),
    ("db.getTable", "u"),
    gives={"name": ["Di"]},
    name="created",
)
case(
    ("db.customQuery", "CREATE VIEW v AS FROM t"),
    ("skip", 4),
    ("db.customQuery", "SELECT name FROM v", QUERY),
    gives=[{"name": "Di"}],
    empty=[],
    name="view",
)
case(("db.customQuery", "SELECT 1"), gives=None, empty="same", name="silent")
case(
    ("filter", "team IN (FROM teams SELECT team)"),
    ("db.customQuery", "DROP TABLE teams"),
    ("getNbRows",),
    gives=3,
    empty=0,
    name="at-once",
)

# Files
for file in ["a/b.csv", "b.tsv", "b.json", "b.jsonl", "b.parquet"]:
    case(
        ("writeData", file),
        ("loadData", file),
        gives=added(),
        empty=None if "json" in file else ...,
        data="days",
        name=file,
    )
case(
    ("writeData", "b.csv", O(compression=True)),
    ("loadData", "b.csv.gz"),
    gives=added(),
    name="gzip",
)
case(
    ("writeData", "b.json", O(dataAsArrays=True)),
    ("loadData", "b.json"),
    ("getValues", "age"),
    gives=[[30, 10, 20, N, 10]],
    empty=[[]],
    name="arrays",
)
case(
    ("writeData", "b.csv", O(formatDates=True)),
    ("loadData", "b.csv", O(allText=True)),
    ("getMin", "day"),
    gives="2024-05-01T00:00:00.000Z",
    empty=None,
    data="days",
    name="iso",
)
case(
    ("summarize", O(values="id", summaries="sum")),
    ("writeData", "b.parquet"),
    ("loadData", "b.parquet"),
    ("convert", {"sum": "bigint"}),
    ("getValues", "sum"),
    gives=[BIG + 1],
    empty=[N],
    data="large",
    name="wide",
)
case(
    ("writeData", "b.db"),
    ("removeTable",),
    ("db.loadDB", "b.db"),
    ("db.getTable", "t"),
    gives=added(),
    name="duckdb",
)
case(
    ("db.writeDB", "b.db"),
    ("db.removeTables", "all"),
    ("db.loadDB", "b.db"),
    ("db.getTableNames",),
    gives=["more", "t", "teams", "towns"],
    empty="same",
    name="loaded",
)
case(
    ("writeDelta", "./d"),
    ("writeDelta", "./d", O(mode="append")),
    ("loadData", "d"),
    ("getNbRows",),
    gives=10,
    empty=0,
    name="delta",
)
case(
    ("writeDelta", "orders", O(partitionBy="team")),
    ("skip", 1),
    ("writeDelta", "orders", O(mode="overwrite")),
    ("loadDelta", "main.default.orders", O(version=0)),
    ("sort",),
    gives=rows(1, 3, 0, 4, 2),
    name="delta",
)
case(("writeDelta", "d"), ("writeDelta", "d"), gives=Fails("value", "exists"))
FILES = {
    "in/a.csv": "n;s\n1;x\n2;\n",
    "in/b.csv": "s;k\ny;007\n",
    "bad.txt": "title\n1,a\n2,b,c\n3,d\n",
}
for name, arguments, gives in [
    ("columns", ("in/a.csv", O(columns=["s"], limit=1)), {"s": ["x"]}),
    (
        "unify",
        ("in/*.csv", O(unifyColumns=True, fileName=True)),
        {
            "n": [1, 2, N],
            "s": ["x", N, "y"],
            "k": [N, N, "007"],
            "filename": ["in/a.csv"] * 2 + ["in/b.csv"],
        },
    ),
    ("override", ("in/a.csv", O(columnTypes={"n": "VARCHAR"})), {"n": ["1", "2"], "s": ["x", N]}),
    (
        "options",
        (
            "bad.txt",
            O(
                header=False,
                skip=1,
                delim=",",
                ignoreErrors=True,
                columnTypes={"a": "integer", "b": "string"},
            ),
        ),
        {"a": [1, 3], "b": ["a", "d"]},
    ),
    ("missing", ("absent.csv",), Fails("missing", r"loadData\(\).*absent.csv")),
    ("s3", ("s3://bucket/a.csv",), Fails("unsupported", "s3://")),
    ("differ", (["in/a.csv", "in/b.csv"],), Fails("data", "unifyColumns")),
]:
    case(("loadData", *arguments), gives=gives, empty=None, files=FILES, name=name)
case(
    ("loadDataFromDirectory", "in", O(unifyColumns=True)),
    ("getValues", "s"),
    gives=["x", N, "y"],
    empty=None,
    files=FILES,
    name="folder",
)
NOON = datetime(2024, 5, 1, 12, 30)
case(
    ("loadArray", [{"a": BIG, "t": NOON, "l": [1, N]}, {"a": 1, "o": {"k": True}, "z": N}]),
    gives={"a": [BIG, 1], "t": [NOON, N], "l": [[1, N], N], "o": [N, {"k": True}], "z": [N, N]},
    empty=None,
)
case(
    ("loadArray", [{"a": 1}, {"a": "x"}]),
    gives=Fails("type", 'column "a" has values of several types'),
    name="mixed",
)
