"""What Lakelet writes as CSV reads back the same, and what it writes for a spreadsheet is inert."""

import csv
import io

import pytest

TABLES = {
    "text": """(1, NULL), (2, ''), (3, 'a,"b"'), (NULL, NULL), (4, ' pad '), (5, E'x\\r\\ny'),
               (6, '=1+1'), (7, '#red'), (8, '02134'), (9, 'NULL'), (NULL, NULL)""",
    "one column": "('a;b'), (NULL), (''), ('c'), ('e,f'), (NULL)",
    "numbers": "(1.5::DOUBLE, DATE '2024-05-06'), (NULL, NULL), (1.234, NULL), (-1e300, NULL)",
    "rows of NULLs alone": "(NULL, NULL), (1, 'a'), (NULL, NULL), (NULL, NULL), (2, 'b')",
    "a last row of NULLs": "(1, 'a'), (NULL, NULL)",
    "semicolons": "('a;b'), ('c;d')",
    "tabs and bars": "(E'a\\tb'), (E'c\\td'), ('e|f')",
    "apostrophes": "('''a'''), ('''b''')",
    "apostrophes beside numbers": "(1, '''a'''), (2, '''b''')",
    "only NULLs": "(NULL::TEXT, NULL::TEXT)",
}


@pytest.mark.parametrize("by_copy", [False, True])
@pytest.mark.parametrize("name", TABLES)
def test_reads_back_the_same(lakelet, tmp_path, name, by_copy):
    sql = f"FROM (VALUES {TABLES[name]})"
    if by_copy:
        lakelet.run("sql", f"COPY ({sql}) TO 'a.csv'")
    else:
        (tmp_path / "a.csv").write_bytes(lakelet.run("sql", sql, "--format", "csv").stdout.encode())
    assert lakelet.json("sql", "FROM 'a.csv'") == lakelet.json("sql", sql)


def test_copy_quotes_nested_values_and_names_but_no_partition(lakelet, tmp_path):
    rows = """SELECT 'x,y' AS p, [1, 2] AS "a;b", 'c' AS d, 1.5 AS e"""
    lakelet.run("sql", f"COPY ({rows}) TO 'out' (FORMAT csv, PARTITION_BY p)")
    assert (tmp_path / "out/p=x%2Cy/data_0.csv").read_text() == '"a;b",d,e\n"[1, 2]",c,1.5\n'


def test_a_spreadsheet_quotes_plain_texts_and_leaves_nulls_empty(lakelet):
    sql = """FROM (VALUES ('a', 'a', 1), (NULL, 'b"c', NULL), ('', NULL, 3)) t(plain, mixed, n)"""
    lines = lakelet.run("sql", sql, "--format", "spreadsheet").stdout.splitlines()
    assert lines[1:] == ['"a","a",1', ',"b""c",', '"",,3']


def test_a_spreadsheet_runs_no_text_and_a_program_gets_it_unchanged(lakelet):
    texts = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "\uff1d1"]
    values = ", ".join(f"('{text}', -1.5)" for text in [*texts, "a=b"])
    sql = f'FROM (VALUES {values}) t("=name", n)'

    def rows(name):
        text = lakelet.run("sql", sql, "--format", name).stdout
        return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""))), text

    assert rows("csv")[0] == [["=name", "n"], *([text, "-1.5"] for text in [*texts, "a=b"])]
    guarded, text = rows("spreadsheet")
    assert guarded == [["'=name", "n"], *([f"'{each}", "-1.5"] for each in texts), ["a=b", "-1.5"]]
    assert text.startswith("\ufeff")
