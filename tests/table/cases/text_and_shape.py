"""Changing texts, reshaping and joining."""

from cases.tables import MAY, N, added, case, rows
from script import Fails, Table
from script import Options as O  # noqa: N817

# Text
for step, values in [
    (("trim", "s"), ["Éa, b", "", N, "NULL", "x,y,z"]),
    (("lower", "s"), [" éa, b\t", "", N, "null", "x,y,z"]),
    (("upper", ["s"]), [" ÉA, B\t", "", N, "NULL", "X,Y,Z"]),
    (("capitalize", "s"), [" éa, b\t", "", N, "Null", "X,y,z"]),
    (("replace", "all", {",": "'", "'y": ""}), [" Éa' b\t", "", N, "NULL", "x'z"]),
    (("pad", "s", 7), [" Éa, b\t", "0000000", N, "000NULL", "00x,y,z"]),
    (("truncate", "s", 2), [" É", "", N, "NU", "x,"]),
    (("left", "s", 1), [" ", "", N, "N", "x"]),
    (("right", "s", 2), ["b\t", "", N, "LL", ",z"]),
    (("splitExtract", "s", ",", 1, "s"), [" b\t", "", N, "", "y"]),
    (("normalizeString", "s", "s"), ["ea b", "", N, "null", "xyz"]),
    (("unnest", "s", ","), [" Éa", " b\t", "", N, "NULL", "x", "y", "z"]),
]:
    case(step, gives={"s": values}, data="texts")
case(
    ("trim", "name", O(character="CDo", method="leftTrim")),
    gives=added(name=["y", "Al", N, "Bo", "i"]),
    name="left",
)
case(
    ("replace", "name", {"A": "x", "Bo": "Al", "Al": "y"}, O(entireString=True)),
    gives=added(name=["Cy", "y", N, "Al", "Di"]),
    name="entire",
)
case(
    ("replace", "name", {"[A-C]": "-"}, O(regex=True)),
    gives=added(name=["-y", "-l", N, "-o", "Di"]),
    name="regex",
)
case(
    ("replace", "name", {chr(97 + n): str(n) for n in range(26)}),
    gives=added(name=["C24", "A11", N, "B14", "D8"]),
    name="many",
)
case(("pad", "name", 1), gives=Fails("data", r"pad\(\).*longer than 1"), name="long")
case(
    ("splitSpread", "s", ",", ["a", "b"], O(noCheck=True)),
    gives=added(a=[" Éa", "", N, "NULL", "x"], b=[" b\t", "", N, "", "y"]),
    data="texts",
)
case(
    ("splitSpread", "s", ",", ["a", "b"]),
    gives=Fails("data", "'x,y,z' has more than 2 parts"),
    data="texts",
    name="long",
)
case(
    ("concatenate", ["name", "age"], "c", O(separator="-")),
    gives=added(c=["Cy-30", "Al-10", "20", "Bo", "Di-10"]),
)
case(
    ("concatenateRow", ["name", "team"], "c"),
    ("skip", 2),
    ("getMax", "c"),
    gives="name:\nUnknown\n\nteam:\na",
    empty=None,
    name="row",
)
case(
    ("fuzzyClean", "city", "city", 80),
    gives={"city": ["Montreal", "Toronto", N, "Montreal", "Montreal", "Toronto"]},
    data="cities",
)
case(
    ("fuzzyClean", "city", "c", 90, O(keep="longestString")),
    gives=added(c=["Montreal", "Torontoo", N, "Montréal", "Montreal", "Torontoo"]),
    data="cities",
    name="longest",
)

# Shape and joins
case(
    ("longer", ["x", "n"], "k", "v"),
    ("selectRows", 4, O(offset=2)),
    gives={"day": [MAY[0], MAY[0], N, N], "k": [*"xnxn"], "v": [1.1, 1, N, 3]},
    data="days",
    name="longer",
)
case(
    ("wider", "g", "v"),
    gives={"at": [0, 1, 4, 5], "a": [1, N, 9, N], "b": [5, N, N, N]},
    empty={"at": []},
    data="gaps",
)
case(
    ("removeColumns", "name"),
    ("wider", "team", "age"),
    gives=Fails("data", 'Several rows have a value for the column "a"'),
    name="twice",
)
case(("nest", "name", "+", "team"), gives={"team": ["a", "b"], "name": ["Al+Di", "Cy+Bo"]})
case(
    ("selectColumns", "v"),
    ("updateColumn", "v", "v // 3"),
    ("repeatRows", "v", O(index="i")),
    gives={"v": [1, 3, 3, 3], "i": [0, 0, 1, 2]},
    data="gaps",
)
SORTED = ("sort", {"team": "asc", "name": "asc", "floor": "asc"})
case(
    ("join", Table("teams")),
    SORTED,
    gives=rows(1, 4, 2, 3, 0) | {"floor": [1, 1, 1, N, N]},
    name="left-join",
)
case(
    ("join", Table("teams"), O(type="inner", commonColumn="team")),
    SORTED,
    gives=rows(1, 4, 2) | {"floor": [1] * 3},
    name="inner-join",
)
case(
    ("join", Table("teams"), O(type="full")),
    SORTED,
    ("getValues", "team"),
    gives=[*"aaabbc", N],
    empty=["a", "c", N],
    name="full-join",
)
case(
    ("join", Table("teams"), O(type="right")),
    SORTED,
    ("getValues", "team"),
    gives=[*"aaac", N],
    empty=["a", "c", N],
    name="right-join",
)
case(("join", Table("more")), gives=Fails("value", "share 3 columns"))
case(
    ("join", Table("more"), O(commonColumn="team")),
    gives=Fails("value", 'Both tables have "name", "age"'),
    name="shared",
)
case(
    ("selectColumns", "age"),
    ("skip", 3),
    ("crossJoin", Table("towns")),
    gives={"age": [N, N, 10, 10], "town": ["Toronto", "Montreal QC"] * 2},
)
case(
    ("fuzzyJoin", Table("towns"), "city", "town", 80, O(similarityColumn="s")),
    gives={
        "city": ["Montreal", "Montreal", "Montréal", "Toronto", "Torontoo", N],
        "town": ["Montreal QC"] * 2 + [N, "Toronto", "Toronto", N],
        "s": [84.21, 84.21, N, 100, 93.33, N],
    },
    data="cities",
)
for method, text, score in [
    ("partial_ratio", "real Q", 100),
    ("token_sort_ratio", "QC Montreal", 100),
    ("token_set_ratio", "QC QC Montreal x", 100),
]:
    case(
        ("loadArray", [{"c": text}]),
        ("fuzzyJoin", Table("towns"), "c", "town", 95, O(method=method, similarityColumn="s")),
        gives={"c": [text], "town": ["Montreal QC"], "s": [score]},
        empty=None,
        name=method,
    )
