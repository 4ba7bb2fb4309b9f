"""Rows and figures out, printing, and mistakes."""

import statistics

from cases.tables import N, case, rows
from script import Fails, Prints
from script import Options as O  # noqa: N817

# Rows and figures out
CY, AL, ANON, BO, DI = ({key: each[0] for key, each in rows(at).items()} for at in range(5))
for step, gives, empty in [
    (
        ("getData", O(columns="name", conditions="age < 25")),
        [{"name": "Al"}, {"name": N}, {"name": "Di"}],
        [],
    ),
    (("getDataAsCSV", O(conditions="age > 10")), "name,team,age\nCy,b,30\n,a,20", "name,team,age"),
    (("getTop", 2, O(conditions="team = 'a'")), [AL, ANON], []),
    (("getBottom", 2), [DI, BO], []),
    (("getFirstRow",), CY, N),
    (("getLastRow", O(conditions="team = 'b'")), BO, N),
    (("getRow", "age = 30", O(noCheck=True)), CY, N),
    (("getValues", "age"), [30, 10, 20, N, 10], []),
    (("getUniques", "age"), [10, 20, 30, N], []),
    (("getNbRows", O(conditions="age = 10")), 2, 0),
    (("getNbColumns",), 3, 3),
    (("getNbValues",), 15, 0),
    (("getNbCharacters", "name"), 8, 0),
    (("hasColumn", "nope"), False, False),
    (("getMin", "name"), "Al", N),
    (("getMax", "age"), 30, N),
    (("getExtent", "age"), [10, 30], [N, N]),
    (("getSum", "age"), 70, N),
    (("getMean", "age"), 17.5, N),
    (("getMedian", "age"), 15, N),
    (("getQuantile", "age", 0.75), 22.5, N),
    (("getStdDev", "age", O(decimals=1)), 9.6, N),
    (("getVar", "age"), statistics.variance([30, 10, 20, 10]), N),
    (("getSkew", "age", O(decimals=2)), 0.85, N),
]:
    case(step, gives=gives, empty=("just", empty))
case(("getBottom", 2, O(originalOrder=True)), gives=[BO, DI], empty=[], name="order")
case(("getRow", "age = 10"), gives=Fails("value", "Several rows match"), name="several")
case(
    ("selectColumns", "age"),
    ("getSchema",),
    gives=[
        {
            "column_name": "age",
            "column_type": "BIGINT",
            "null": "YES",
            "key": N,
            "default": N,
            "extra": N,
        }
    ],
    empty="same",
)
case(
    ("selectColumns", "age"),
    ("getDescription",),
    gives=[{"column": "age", "type": "BIGINT", "count": 5, "unique": 3, "null": 1}],
    empty=[{"column": "age", "type": "BIGINT", "count": 0, "unique": 0, "null": 0}],
)

# Printing
AGE = ("selectColumns", "age")


def grid(heading, *lines, after=""):
    width = max(map(len, lines))
    head, *body = (f"│ {line:>{width}} │\n" for line in lines)
    rule = "─" * (width + 2)
    body = f"├{rule}┤\n{''.join(body)}" if body else ""
    return f"\n{heading}:\n┌{rule}┐\n{head}{body}└{rule}┘\n{after}"


case(
    AGE,
    ("logTable", 2),
    gives=grid("t", "age", "30", "10", after="5 rows in total (2 shown)\n"),
    empty=grid("t", "age", after="0 rows in total\n"),
)
case(
    AGE,
    ("logTable", O(types=True, conditions="age IS NULL")),
    gives=grid("t", "age", "NULL", after="1 row in total\n")
    .replace("─" * 6, "─" * 8)
    .replace(" age │", "   age │\n│ BIGINT │")
    .replace("NULL", "  NULL"),
    empty=None,
    name="types",
)
case(
    AGE,
    ("logBottom", 2),
    gives=grid("t, last rows", "age", "10", "NULL"),
    empty=grid("t, last rows", "age"),
)
case(
    ("logUniques", "age"),
    gives=grid("t, unique values", "age", "10", "20", "30", "NULL"),
    empty=grid("t, unique values", "age"),
)
case(AGE, ("logColumns",), gives=grid("t", "column", "age   "), empty="same")
case(AGE, ("logTypes",), gives=Prints("│ age    │ BIGINT │"), empty="same")
case(("logExtent", "age"), gives=Prints("│  10 │  30 │"), empty=Prints("│ NULL │ NULL │"))
case(
    AGE,
    ("logDescription",),
    gives=Prints("│ age    │ BIGINT │     5 │      3 │    1 │"),
    empty=Prints("│     0 │"),
)
case(("logNbRows",), gives="\nt: 5 rows\n", empty="\nt: 0 rows\n")
NOTHING = Fails("data", "no values to draw")
case(
    ("logBarChart", "name", "age", O(width=3, compact=True, showTotal=True)),
    gives="\nage by name\n\n  Cy ┤███ 30\n  Al ┤█ 10\nNULL ┤██ 20\n  Di ┤█ 10\n\nTotal: 70\n",
    empty=NOTHING,
)
case(
    ("logHistogram", "age", O(bins=2, width=2, compact=True)),
    gives="\ncount by age\n\n[10, 20) ┤██ 2\n[20, 30] ┤██ 2\n",
    empty=NOTHING,
)
case(("logLineChart", "day", "n"), gives=Prints("2024-05-01"), empty=NOTHING, data="days")
case(
    ("logDotChart", "n", "x", O(width=30, height=5)),
    gives=Prints("x by n"),
    empty=NOTHING,
    data="days",
)
case(("getLineChart", "day", "n"), gives=Prints(">2024-05-02</text>"), empty=NOTHING, data="days")
case(("getDotChart", "n", "x"), gives=Prints("<circle"), empty=NOTHING, data="days")
case(("getBarChart", "name", "age"), gives=Prints("<title>Cy: 30</title>"), empty=NOTHING)
case(("getHistogram", "age"), gives=Prints("<title>[10, 12): 2</title>"), empty=NOTHING)

# Users' text stays text
ODD = 'it\'s "a"'
case(
    ("keep", {ODD: "'; DROP TABLE t; --"}),
    ("renameTable", ODD),
    ("sort", {ODD: "asc"}),
    gives=rows(0, data="odd"),
    data="odd",
    name="odd",
)
case(("logTable",), gives=Prints("<b>\\u001b"), empty=None, data="odd", name="odd")
case(
    ("getBarChart", ODD, "__proto__"),
    gives=Prints("&#60;b&#62;\\u001b"),
    empty=None,
    data="odd",
    name="odd",
)

# Mistakes
COLUMNS = 'The columns are "name", "team", "age"'
for step, kind, words in [
    (("selectColumns", "nope"), "name", f'no column "nope". {COLUMNS}'),
    (("filter", "nope > 1"), "name", f'"nope" not found.*{COLUMNS}'),
    (("summarize", O(values="age", categories="nope")), "name", COLUMNS),
    (("getMean", "name"), "type", '"name" is VARCHAR, not a number'),
    (("skip", "three"), "type", "count must be a number, not the text 'three'"),
    (("selectRows", -1), "value", "count must be at least 0"),
    (("getTop", 1.5), "type", "whole number"),
    (("sort", {"age": "up"}), "value", "one of 'asc', 'desc'"),
    (("convert", {"age": "INT); DROP TABLE t"}), "value", "no type"),
    (("addColumn", "AGE", "integer", "1"), "value", f'already a column "age". {COLUMNS}'),
    (("renameColumns", {"age": "Name"}), "value", "Two columns"),
    (("removeColumns", ["name", "team", "age"]), "value", "at least one column"),
    (("removeRows", "true) UNION (SELECT 1"), "data", "do not pair up"),
    (("writeData", "a.doc"), "value", "must end in"),
    (("buffer", "a", 1), "unsupported", "Geospatial"),
    (("aiQuery", "why?"), "unsupported", "Language-model"),
    (("toSheet", "x"), "unsupported", "Online services"),
]:
    case(step, gives=Fails(kind, rf"^{step[0]}\(\): .*{words}"), name="mistake")
case(
    ("db.done",),
    ("db.done",),
    ("getData",),
    gives=Fails("value", r"closed by done\(\)"),
    name="closed",
)
