"""The five output formats."""

import csv
import io
import json
import unicodedata
from decimal import Decimal

import pytest

from terminal import Terminal

FORMATS = ["table", "csv", "json", "jsonl", "markdown"]


def printed(lakelet, sql, form, *options):
    return lakelet.run("sql", sql, "--format", form, *options).stdout


def strict_json(text):
    return json.loads(text, parse_float=Decimal, parse_constant=pytest.fail)


def width(line):
    visible = [letter for letter in line if not unicodedata.combining(letter)]
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in visible)


@pytest.mark.parametrize(
    ("form", "one_row", "no_rows"),
    [
        ("csv", "n,s\n1,a\n", "n,s\n"),
        ("json", '[\n{"n":1,"s":"a"}\n]\n', "[]\n"),
        ("jsonl", '{"n":1,"s":"a"}\n', ""),
        ("markdown", "| n | s |\n| ---: | --- |\n| 1 | a |\n", "| n | s |\n| ---: | --- |\n"),
    ],
)
def test_exact_bytes(lakelet, form, one_row, no_rows):
    assert printed(lakelet, "SELECT 1 n, 'a' s", form) == one_row
    assert printed(lakelet, "SELECT 1 n, 'a' s WHERE false", form) == no_rows


def test_csv_tells_null_from_empty_text(lakelet):
    sql = """SELECT NULL::TEXT "a,b", '' e, 'say "x"' q, e'1\\n2' n, e'\\r' r, [1, 2] l"""
    expected = '"a,b",e,q,n,r,l\n,"","say ""x""","1\n2","\r","[1, 2]"\n'
    assert printed(lakelet, sql, "csv") == expected


@pytest.mark.parametrize("threads", [1, 4])
def test_many_rows_keep_their_order(lakelet, threads):
    sql = "SELECT i, repeat('x,', i % 40) AS s FROM range(200000) t(i)"
    expected = [[i, "x," * (i % 40)] for i in range(200000)]
    rows = list(csv.reader(io.StringIO(printed(lakelet, sql, "csv", "--threads", threads))))
    assert [[int(i), s] for i, s in rows[1:]] == expected
    assert [list(row) for row in lakelet.rows(sql, "--threads", threads)] == expected


def test_csv_has_the_text_of_a_cast_for_every_type(lakelet):
    as_text = "SELECT COLUMNS(*)::VARCHAR FROM test_all_types()"
    assert printed(lakelet, "FROM test_all_types()", "csv") == printed(lakelet, as_text, "csv")


ANY_SIZE = "(hash(i) >> (1 + i % 63)::UBIGINT)::BIGINT"


@pytest.mark.parametrize(
    "value",
    [
        f"{ANY_SIZE} / 10 ** (hash(-i) % 24) * (1 - i % 3)",
        f"{ANY_SIZE} * (1 - i % 3)",
        "DATE '0001-01-01' + (hash(i) % 3652059)::INT",
        "DATE '0001-01-01' + (i * 37 - 5000)::INT",
        "TIMESTAMP '0001-01-01' + to_microseconds((hash(i) % 315537897600000000)::BIGINT"
        " // (10 ** (i % 8))::BIGINT * (10 ** (i % 8))::BIGINT)",
        "left(md5(i::VARCHAR), i % 33)",
    ],
)
def test_values_have_the_text_of_a_cast(lakelet, value):
    values = f"SELECT if(i % 9000 = 7, NULL, {value}) AS v FROM range(100000) t(i)"
    text = printed(lakelet, f"SELECT v, v::VARCHAR FROM ({values})", "csv")
    rows = list(csv.reader(io.StringIO(text)))[1:]
    assert len(rows) == 100000
    assert [row for row in rows if row[0] != row[1]] == []


def test_json_is_valid_for_every_type(lakelet):
    least, most, nulls = strict_json(printed(lakelet, "FROM test_all_types()", "json"))
    assert (least["hugeint"], most["uhugeint"]) == (-(2**127), 2**128 - 1)
    assert most["dec38_10"] == Decimal("9" * 28 + "." + "9" * 10)
    assert set(nulls.values()) == {None}


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("['nan'::DOUBLE, 'inf', '-inf', NULL]", ["NaN", "Infinity", "-Infinity", None]),
        ("'-inf'::FLOAT", "-Infinity"),
        ("(-0.5)::DECIMAL(1, 1)", Decimal("-0.5")),
        ("repeat('9', 60)::BIGNUM", 10**60 - 1),
        ("{'a\"b': [{c: NULL}, NULL], d: true}", {'a"b': [{"c": None}, None], "d": True}),
        ("MAP {1: [DATE '2024-02-29'], 2: []}", {"1": ["2024-02-29"], "2": []}),
        ("(1, 'a')", [1, "a"]),
        ("[[1, 2], NULL]::INT[2][2]", [[1, 2], None]),
        ("'x'::UNION(n INT, s TEXT)", {"s": "x"}),
        ('e\'{"a":\\n[NaN, 1e400, " ,]",], }\'::JSON', {"a": ["NaN", Decimal("1e400"), " ,]"]}),
        ("{n: 1, s: 'a'}::VARIANT", {"n": 1, "s": "a"}),
        ("chr(0) || chr(27) || '\\\"é😀'", '\0\x1b\\"é😀'),
    ],
)
def test_json_values(lakelet, sql, expected):
    (line,) = printed(lakelet, f"SELECT {sql} AS v", "jsonl").splitlines()
    assert strict_json(line) == {"v": expected}


def test_nested_json_after_a_filter(lakelet):
    sql = "SELECT [{n: range(i % 4)}] FROM range(9000) t(i) WHERE i % 3 = 0"
    assert lakelet.rows(sql) == [([{"n": list(range(i % 4))}],) for i in range(0, 9000, 3)]


def test_json_keeps_columns_of_the_same_name(lakelet):
    assert lakelet.json("sql", "SELECT 1 a, 2 a, 3 a_1") == [{"a": 1, "a_2": 2, "a_1": 3}]


def test_markdown_keeps_text_as_text(lakelet):
    sql = "SELECT e'a|b\\n<i>*c* _d_ [e](f)' AS min_temp, NULL AS n"
    header, _, row = printed(lakelet, sql, "markdown").splitlines()
    assert header == "| min_temp | n |"
    assert row == r"| a\|b<br>\<i>\*c\* \_d\_ \[e\](f) | NULL |"


def test_table_lines_up_wide_characters(lakelet):
    sql = "FROM (VALUES ('東京', 1), ('e' || chr(769), 22), ('😀', NULL), (e'a\\nb', 4)) t(都市, n)"
    assert printed(lakelet, sql, "table").splitlines() == [
        "┌─────────┬─────────┐",
        "│ 都市    │       n │",
        "│ VARCHAR │ INTEGER │",
        "├─────────┼─────────┤",
        "│ 東京    │       1 │",
        "│ e\u0301       │      22 │",
        "│ 😀      │    NULL │",
        "│ a\\nb    │       4 │",
        "└─────────┴─────────┘",
    ]


@pytest.mark.parametrize("rows", [5, 2049, 100000])
def test_table_keeps_both_ends_and_counts_the_rest(lakelet, rows):
    *lines, _, count = printed(
        lakelet, f"FROM range({rows})", "table", "--max-rows", 4
    ).splitlines()
    assert [line.strip("│ ") for line in lines[4:]] == ["0", "1", "⋮", str(rows - 2), str(rows - 1)]
    assert count == f"{rows:,} rows (4 shown)"


def test_table_fits_the_terminal_without_cutting_numbers(lakelet):
    texts = ", ".join(f"repeat('語', 50) AS c{n}" for n in range(9))
    with Terminal(lakelet, "sql", f"SELECT {10**30} AS n, {texts}", columns=70) as terminal:
        *lines, count = terminal.read_to_end().splitlines()
    assert len({width(line) for line in lines}) == 1
    assert width(lines[0]) <= 70
    assert str(10**30) in lines[4]
    assert count == "1 row, 10 columns (2 shown)"


@pytest.mark.parametrize("form", FORMATS)
def test_no_control_code_reaches_a_terminal(lakelet, form):
    text = "\x1b[2J\x07\r\x7f\x9b\u202e"
    sql = f"SELECT '{text}' AS \"{text}\", ['{text}'] AS l; SELECT error('{text}')"
    with Terminal(lakelet, "sql", sql, "--format", form, columns=300) as terminal:
        shown = terminal.read_to_end().replace("\r\x1b[K", "")
    assert shown.count("\\u001b") >= 4
    assert set(shown).isdisjoint(text.replace("[2J", ""))


def test_data_sent_elsewhere_keeps_its_control_codes(lakelet):
    assert printed(lakelet, "SELECT chr(27) AS a", "csv") == "a\n\x1b\n"
