"""Choosing rows, and choosing, computing and converting columns."""

from datetime import date

from cases.tables import MAY, N, added, case, rows
from script import Fails, Table
from script import Options as O  # noqa: N817

# Rows
case(("filter", "age > 10 && team === 'a' || name === 'Cy'"), gives=rows(0, 2))
case(("filter", "age !== null && name != '&&' -- why"), gives=rows(0, 1, 4), name="null")
case(("filter", "team IN (SELECT team FROM teams)"), gives=rows(1, 2, 4), name="subquery")
case(("filter", "t.age > 20"), gives=rows(0), name="qualified")
case(("removeRows", "age < 25"), gives=rows(0, 3))
case(("keep", {"team": "a", "name": ["Di", N, "Cy"]}), gives=rows(2, 4))
case(("keep", {"age": list(range(15, 200))}), gives=rows(0, 2), name="long")
case(("keep", {"day": MAY[0]}), gives=rows(1, data="days"), data="days", name="date")
case(("remove", {"age": [10, 20]}), gives=rows(0, 3))
case(("remove", {"age": 10, "name": "Al"}), gives=rows(0, 2, 3, 4), name="both")
case(("selectRows", 2, O(offset=1)), gives=rows(1, 2))
case(("skip", 3), gives=rows(3, 4))
case(("sample", 99, O(seed=1)), gives=rows(0, 1, 2, 3, 4))
case(("sample", "40%"), ("getNbRows",), gives=2, empty=0, name="sampled")
case(("removeDuplicates", O(on="team")), gives=rows(0, 1))
case(("selectColumns", "age"), ("removeDuplicates",), gives={"age": [30, 10, 20, N]}, name="all")
case(("removeMissing",), gives=rows(0, 1, 4))
case(("removeMissing",), gives=rows(0, 4, data="texts"), data="texts", name="texts")
case(
    ("removeMissing", O(columns="age", missingValues=[10], invert=True)),
    gives=rows(1, 3, 4),
    name="invert",
)
case(("sort", {"age": "desc"}), gives=rows(0, 2, 1, 4, 3))
case(("sort",), gives=rows(1, 3, 0, 4, 2), name="all")
case(
    ("loadArray", [{"s": each} for each in "zéa"]),
    ("sort", {"s": "asc"}, O(lang={"s": "fr"})),
    gives={"s": [*"aéz"]},
    empty=None,
    name="lang",
)
case(
    ("insertRows", [{"age": 5, "name": "Ed"}]),
    ("skip", 4),
    gives={"name": ["Di", "Ed"], "team": ["a", N], "age": [10, 5]},
    name="inserted",
)
case(
    ("insertRows", [{"age": 5}]),
    ("getTypes",),
    gives={"name": "VARCHAR", "team": "VARCHAR", "age": "BIGINT"},
    empty="same",
    name="inserted",
)
case(
    ("insertRows", [{"age": 5.5}]),
    gives=Fails("data", 'insertRows().*5.5 does not fit the column "age"'),
)
case(
    ("insertTables", Table("more")),
    ("getValues", "name"),
    gives=["Cy", "Al", N, "Bo", "Di", "Ed"],
    empty=["Ed"],
    name="stacked",
)
case(
    ("insertTables", [Table("teams")], O(unifyColumns=True)),
    ("getValues", "floor"),
    gives=[N] * 5 + [3, 1, 0],
    empty=[3, 1, 0],
    name="unified",
)
case(("insertTables", Table("teams")), gives=Fails("name", 'no column "floor"'))

# Columns
case(
    ("selectColumns", ["AGE", "name"]),
    gives={"age": [30, 10, 20, N, 10], "name": rows(*range(5))["name"]},
)
case(("removeColumns", ["name", "age"]), gives={"team": [*"baaba"]})
case(
    ("renameColumns", {"name": "age", "age": "n"}),
    ("getColumns",),
    gives=["age", "team", "n"],
    empty="same",
    name="renamed",
)
case(
    ("renameColumns", {"name": "Prénom & ID", "team": "teamName", "age": "%"}),
    ("cleanColumnNames",),
    ("getColumns",),
    gives=["prenomId", "teamName", "column2"],
    empty="same",
    name="cleaned",
)
case(("addColumn", "c", "string", "name || '!'"), gives=added(c=["Cy!", "Al!", N, "Bo!", "Di!"]))
case(
    ("addColumn", "c", "integer", "sum(age) OVER (PARTITION BY team)"),
    gives=added(c=[30, 40, 40, 30, 40]),
    name="window",
)
case(
    ("updateColumn", "age", "CASE WHEN age === 10 || age === 20 THEN 0 END"),
    gives=added(age=[N, 0, 0, N, 0]),
)
case(("updateColumn", "age", "age / 4"), gives=added(age=[7.5, 2.5, 5, N, 2.5]), name="widens")
case(("addRowNumber", "c"), gives=added(c=[0, 1, 2, 3, 4]))
case(("addRowNumber", "c", O(categories="team")), gives=added(c=[0, 0, 1, 1, 2]), name="by")
case(("cloneColumn", "age", "c"), gives=added(c=[30, 10, 20, N, 10]))
case(("cloneColumnWithOffset", "age", "c"), gives=added(c=[N, 30, 10, 20, N]))
case(
    ("cloneColumnWithOffset", "age", "c", O(offset=-1, categories="team")),
    gives=added(c=[N, 20, 10, N, N]),
    name="by",
)
case(("round", "x"), gives=added(x=[2, 1, N, -2]), data="days")
case(
    ("round", "x", O(decimals=2, method="ceiling")),
    gives=added(x=[1.5, 1.1, N, -2.25]),
    data="days",
    name="exact",
)
case(
    ("round", "x", O(decimals=1, method="floor")),
    gives=added(x=[1.5, 1.1, N, -2.3]),
    data="days",
    name="floor",
)
case(
    ("setTypes", {"a": "datetime", "b": "float"}),
    ("getTypes",),
    gives={"a": "TIMESTAMP", "b": "DOUBLE"},
    empty="same",
    name="set",
)
case(
    ("replaceNulls", "all", 0),
    gives=added(name=["Cy", "Al", "0", "Bo", "Di"], age=[30, 10, 20, 0, 10]),
)
case(
    ("replaceNulls", "day", MAY[6]),
    gives=added(day=[MAY[3], MAY[0], MAY[6], MAY[1]]),
    data="days",
    name="date",
)
case(("fill", "v", O(categories="g")), gives=added(v=[1, 5, 1, 9, 5, 9]), data="gaps")
case(
    ("keep", {"g": "a"}),
    ("fill", "v", O(interpolateBy="at")),
    ("getValues", "v"),
    gives=[1, 3, 9, 11],
    empty=[],
    data="gaps",
    name="by",
)
case(
    ("selectRows", 4),
    ("fill", "v", O(interpolate=True)),
    ("getValues", "v"),
    gives=[1, 5, 7, 9],
    empty=[],
    data="gaps",
    name="line",
)
case(
    ("convert", {"s": "double"}, O(**{"try": True})),
    gives={"s": [1250, N, N, N, -1234567.5, 7]},
    data="amounts",
)
case(
    ("convert", {"s": "double"}),
    ("lower", "s"),
    gives=Fails("type", '"s" is DOUBLE, not text'),
    data="amounts",
)
case(
    ("convert", {"s": "double"}),
    ("getNbRows",),
    gives=Fails("data", r"convert\(\), which ran for getNbRows\(\).*3,50"),
    data="amounts",
    name="bad",
)
case(
    ("convert", {"day": "string"}, O(datetimeFormat="%d/%m")),
    gives=added(day=["04/05", "01/05", N, "02/05"]),
    data="days",
    name="format",
)
case(
    ("convert", {"day": "bigint"}),
    ("convert", {"day": "date"}),
    gives=added(),
    data="days",
    name="milliseconds",
)
case(
    ("updateColumn", "name", "age || '/2024/05'"),
    ("convert", {"name": "date"}, O(datetimeFormat="%d/%Y/%m")),
    ("getMax", "name"),
    gives=date(2024, 5, 30),
    empty=None,
    name="parsed",
)
case(
    ("convert", {"name": "date"}, O(datetimeFormat="%Y", **{"try": True})),
    gives=added(name=[N] * 5),
    name="try-format",
)
